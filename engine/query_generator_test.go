package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// queryGenerator writes queries that never fail and whose rows depend on no unspecified order.
// Every relation has the columns a INT, b INT, s STRING and d DECIMAL(9,2), so that any can stand for any other.
type queryGenerator struct {
	*rand.Rand
	aliases int
	// tables is how many more may be read before no new join is started, which bounds the rows.
	tables int
}

var generatedTables = []string{"small", "medium", "sparse"}

// generatedRows gives VALUES with repeats, NULLs and zeros.
func generatedRows(random *rand.Rand, count int) string {
	orNull := func(value string) string {
		if random.IntN(7) == 0 {
			return "NULL"
		}
		return value
	}
	rows := []string{"(0, 0, '', 0.00)"}
	for range count {
		rows = append(rows, fmt.Sprintf("(%s, %s, %s, %s)",
			orNull(fmt.Sprint(random.IntN(9)-1)), orNull(fmt.Sprint(random.IntN(12))),
			orNull([]string{"'a'", "'ab'", "'b'", "'é'", "'a string that is rather long'"}[random.IntN(5)]),
			orNull(fmt.Sprintf("%.2f", float64(random.IntN(20)-4)/4))))
	}
	return "SELECT a, b, s, CAST(d AS DECIMAL(9,2)) AS d FROM VALUES " + strings.Join(rows, ", ") + " AS t(a, b, s, d)"
}

func generateQuery(seed uint64) string {
	g := &queryGenerator{Rand: rand.New(rand.NewPCG(seed, 1)), tables: 4}
	return g.query(3)
}

func (g *queryGenerator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill picks a template and fills it: {int} is an integer expression over the aliases in scope, and so on.
func (g *queryGenerator) fill(depth int, scope []string, templates ...string) string {
	if depth <= 0 {
		templates = templates[:1]
	}
	var text strings.Builder
	for i, part := range strings.Split(strings.ReplaceAll(g.one(templates...), "}", "{"), "{") {
		if i%2 == 1 {
			part = g.hole(part, depth-1, scope)
		}
		text.WriteString(part)
	}
	return text.String()
}

func (g *queryGenerator) hole(kind string, depth int, scope []string) string {
	switch kind {
	case "n":
		return fmt.Sprint(g.IntN(8))
	case "op":
		return g.one("=", "<>", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=", "<=>")
	case "col":
		return g.one(scope...) + g.one(".a", ".b")
	case "s", "d":
		return g.one(scope...) + "." + kind
	case "int":
		return g.fill(depth, scope, "{col}", "{col}", "{n}", "({int} + {int})", "({int} * {int} % 7)", "coalesce({int}, {int})",
			"CASE WHEN {test} THEN {int} ELSE {int} END", "CASE WHEN {test} THEN {int} END", "length({s}) % 5", "abs({col} - {n})")
	case "guarded":
		return strings.ReplaceAll(g.one("(# <> 0 AND 12 DIV # > 2)", "(# = 0 OR 12 % # = 0)", "if(# = 0, 1, 12 DIV #) < 4"), "#", g.hole("col", 0, scope))
	}
	return g.fill(depth, scope, "{col} {op} {n}", "{int} {op} {int}", "{col} {op} {col}", "({test} AND {test})", "({test} OR {test})",
		"NOT ({test})", "{col} IS NULL", "{int} IS NOT NULL", "{col} IN ({n}, {n}, {n})", "{col} NOT IN ({n}, NULL)", "{s} {op} 'ab'",
		"{s} LIKE 'a%'", "{d} {op} 1.25", "{d} {op} 0.7D", "{col} {op} 2.5", "{d} {op} {col}", "{guarded}", "{n} {op} {n}",
		"(({col} = {n} AND {test}) OR ({col} = {n} AND {test}))")
}

// from gives a relation and its alias.
func (g *queryGenerator) from(depth int) (text, alias string) {
	g.aliases++
	alias = fmt.Sprint("t", g.aliases)
	if depth <= 0 || g.IntN(4) == 0 {
		g.tables--
		return g.one(generatedTables...) + " " + alias, alias
	}
	return "(" + g.query(depth) + ") " + alias, alias
}

func (g *queryGenerator) columns(scope ...string) string {
	return g.fill(1+g.IntN(2), scope, "SELECT {int} AS a, {col} AS b, {s} AS s, {d} AS d",
		"SELECT {col} AS a, {int} AS b, upper({s}) AS s, {d} AS d", "SELECT DISTINCT {col} AS a, {int} AS b, {s} AS s, {d} AS d")
}

func (g *queryGenerator) query(depth int) string {
	from, t := g.from(depth - 1)
	scope := []string{t}
	switch kind := g.IntN(18); {
	case kind < 3 && g.tables > 0:
		return g.join(depth, from, t)
	case kind < 6 && g.tables > 0:
		return g.columns(t) + " FROM " + from + " WHERE " + g.subqueryTest(depth, t)
	case kind == 6 && g.tables > 0:
		other, u := g.from(depth - 1)
		return g.columns(t) + " FROM " + from + g.one(" UNION ", " UNION ALL ", " UNION ALL ", " INTERSECT ", " INTERSECT ALL ", " EXCEPT ", " EXCEPT ALL ") +
			g.columns(u) + " FROM " + other
	case kind == 7:
		return g.fill(2, scope, "SELECT {int} AS a, "+g.aggregate(t)+" AS b, max({s}) AS s, min({d}) AS d FROM ") + from + " GROUP BY 1"
	case kind == 8:
		return "SELECT " + g.aggregate(t) + " AS a, " + g.aggregate(t) + " AS b, s, CAST(sum(d) % 100 AS DECIMAL(9,2)) AS d FROM " + from +
			g.one(" GROUP BY s", " GROUP BY s, "+t+".a", " GROUP BY ROLLUP (s)", " GROUP BY s HAVING count(*) > 1")
	case kind == 9:
		function := g.one("rank()", "dense_rank()", "count(*)", "sum(b)", "max(b)")
		return "SELECT a, CAST(" + function + " OVER (" + g.one("", "PARTITION BY a ", "PARTITION BY s ") + "ORDER BY b) % 12 AS INT) AS b, s, d FROM " + from
	case kind == 10:
		return "SELECT * FROM " + from + g.fill(1, scope, " ORDER BY b DESC, a, s, d LIMIT 1{n}", " ORDER BY s, d, a, b LIMIT {n} OFFSET {n}")
	case kind == 11 && g.tables > 0:
		return g.lateral(depth, from, t)
	case kind == 12 && g.tables > 0:
		inner, u := g.from(depth - 2)
		value := g.one("SELECT "+g.aggregate(u)+" FROM %s", "SELECT "+u+".b FROM %s ORDER BY 1 DESC LIMIT 1", "SELECT "+g.aggregate(u)+" FROM %s HAVING count(*) < 3")
		return "SELECT a, (" + strings.Replace(value, "%s", inner+" WHERE "+g.link(t, u), 1) + ") AS b, s, d FROM " + from
	case kind == 13:
		return g.fill(1, scope, "SELECT x AS a, {int} AS b, s, d FROM "+from+" LATERAL VIEW explode(array({int}, {col})) AS x WHERE {test}")
	case kind == 14 && g.tables > 1:
		second, u := g.from(0)
		third, v := g.from(0)
		return g.columns(t, u, v) + " FROM " + from + ", " + second + ", " + third + " WHERE " + g.link(t, v) + " AND " + g.link(u, g.one(t, v))
	case kind == 15 && g.tables > 0:
		g.tables--
		return g.fill(1, []string{"x", "y"}, "WITH c AS (SELECT a, "+g.aggregate(t)+" AS b, max(s) AS s, min(d) AS d FROM "+from+
			" GROUP BY a) SELECT {col} AS a, {col} AS b, {s} AS s, {d} AS d FROM c x JOIN c y ON "+g.link("x", "y"))
	}
	return g.columns(t) + " FROM " + from + g.fill(3, scope, " WHERE {test}", " WHERE {test} AND {test}")
}

func (g *queryGenerator) aggregate(t string) string {
	return "CAST(" + g.fill(1, []string{t}, "count(*)", "count({int})", "sum({int})", "min({int})", "max({col})",
		"count(DISTINCT {int})", "count(*) FILTER (WHERE {test})") + " % 12 AS INT)"
}

// link relates two relations, mostly by an equality.
func (g *queryGenerator) link(t, u string) string {
	equality := g.hole("col", 0, []string{t}) + g.one(" = ", " = ", " = ", " <=> ", " + 1 = ", " < ") + g.hole("col", 0, []string{u})
	return equality + g.fill(2, []string{t, u}, "", "", " AND {test}", " AND "+t+".s = "+u+".s")
}

func (g *queryGenerator) join(depth int, from, t string) string {
	scope := []string{t}
	for more := true; more; more = g.tables > 0 && g.IntN(2) == 0 {
		right, u := g.from(depth - 2)
		kind := g.one("", "", "", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "SEMI ", "ANTI ")
		from += " " + kind + "JOIN " + right + " ON " + g.link(g.one(scope...), u)
		if kind != "SEMI " && kind != "ANTI " {
			scope = append(scope, u)
		}
	}
	return g.columns(scope...) + " FROM " + from + g.fill(3, scope, "", " WHERE {test}")
}

func (g *queryGenerator) lateral(depth int, from, t string) string {
	inner, u := g.from(depth - 2)
	inner = " FROM " + inner + " WHERE " + g.link(t, u)
	g.aliases++
	v := fmt.Sprint("t", g.aliases)
	right := g.one(g.columns(u)+inner, g.columns(t, u)+inner, g.columns(u)+inner+" ORDER BY 1, 2, 3, 4 LIMIT 2",
		g.columns(u)+inner+" UNION SELECT * FROM sparse",
		"SELECT "+g.aggregate(u)+" AS a, "+g.aggregate(u)+" AS b, max("+u+".s) AS s, min("+u+".d) AS d"+inner+g.one("", " GROUP BY "+u+".a"))
	return g.columns(t, v) + " FROM " + from + g.one(" JOIN", " LEFT JOIN") + " LATERAL (" + right + ") " + v + g.fill(1, []string{t, v}, "", " ON {test}")
}

func (g *queryGenerator) subqueryTest(depth int, t string) string {
	inner, u := g.from(depth - 2)
	inner = " FROM " + inner + " WHERE " + g.one(g.link(t, u), g.link(t, u), g.hole("test", 1, []string{u})) + ")"
	value, column := g.hole("col", 0, []string{t}), g.hole("int", 1, []string{u})
	test := g.one("EXISTS (SELECT 1", "NOT EXISTS (SELECT 1", value+" IN (SELECT "+column, value+" NOT IN (SELECT "+column,
		value+" > (SELECT "+g.aggregate(u), value+" <=> (SELECT "+g.aggregate(u)) + inner
	return test + g.fill(2, []string{t}, "", " AND {test}", " OR {test}")
}
