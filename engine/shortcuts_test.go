package engine

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// scatteredRows makes a cached view with nulls, ties and skew. Its doubles are halves, whose sums are exact.
func scatteredRows(t *testing.T, rows int) *SparkSession {
	spark, _ := testSession(t)
	df := spark.Range(0, int64(rows), 1, 5).SelectExpr("id",
		"nullif(pmod(hash(id, 1), 1 + pmod(hash(id, 2), 40)), 3) AS k",
		"nullif(pmod(hash(id, 3), 20000) - 100, 7) AS wide",
		"if(pmod(hash(id, 4), 4) = 0, NULL, pmod(hash(id, 5), 50) - 20) AS n",
		"nullif(pmod(hash(id, 6), 9), 2) / 2D AS x",
		"concat('a long prefix ', nullif(pmod(hash(id, 7), 30), 0)) AS s").Cache()
	df.Count()
	df.CreateOrReplaceTempView("t")
	return spark
}

// checkShortcut compares digests of the rows of two queries. Only the first has operator in its plan, unless that is empty.
func checkShortcut(t *testing.T, spark *SparkSession, operator, quick, plain string) {
	t.Helper()
	has := func(query string) bool { return strings.Contains(spark.SQL(query).ExplainString(), operator) }
	if operator != "" && (!has(quick) || has(plain)) {
		t.Fatalf("%s should be in the plan of\n%s\nand not of\n%s", operator, quick, plain)
	}
	digest := func(query string) []any {
		return spark.SQL("SELECT count(*), bit_xor(xxhash64(*)) FROM (" + query + ")").First().Values()
	}
	if got, want := fmt.Sprint(digest(quick)), fmt.Sprint(digest(plain)); got != want {
		t.Errorf("%s gave %s, and\n%s gave %s", quick, got, plain, want)
	}
}

func TestSlidingFramesAgreeWithTheTree(t *testing.T) {
	spark, r := scatteredRows(t, 2500), rand.New(rand.NewPCG(1, 1))
	choose := func(items ...string) string { return items[r.IntN(len(items))] }
	// Each call, and an equal one that has no shortcut. @ stands for the window.
	calls := [][2]string{
		{"sum(n) @", "try_sum(n) @"}, {"avg(n) @", "try_avg(n) @"}, {"sum(x) @", "try_sum(x) @"}, {"avg(x) @", "try_avg(x) @"},
		{"avg(n * 0.1) @", "try_avg(n * 0.1) @"}, {"count(n) @", "count(n, id) @"}, {"count(*) @", "count(id, id) @"},
		{"min(n) @", "min_by(n, n) @"}, {"max(s) @", "max_by(s, s) @"}, {"min(x) @", "min_by(x, x) @"},
		{"first(s) @", "any_value(s) @"}, {"first(n, true) @", "any_value(n, true) @"},
		{"last(n, true) @", "try_element_at(collect_list(n) @, -1)"}, {"last(id) @", "try_element_at(collect_list(id) @, -1)"},
	}
	for range 120 {
		call := calls[r.IntN(len(calls))]
		frame := choose("ORDER BY id ROWS", "ORDER BY n DESC, id ROWS", "ORDER BY wide RANGE", "ORDER BY n DESC NULLS FIRST RANGE") + " BETWEEN " + choose(
			"UNBOUNDED PRECEDING AND CURRENT ROW", "3 PRECEDING AND 2 FOLLOWING", "200 PRECEDING AND 5 PRECEDING",
			"2 FOLLOWING AND 9 FOLLOWING", "CURRENT ROW AND UNBOUNDED FOLLOWING", "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
		over := "OVER (" + choose("", "PARTITION BY k ", "PARTITION BY s, k ") + frame + ")"
		query := func(call string) string { return "SELECT id, " + strings.Replace(call, "@", over, 1) + " FROM t" }
		checkShortcut(t, spark, "", query(call[0]), query(call[1]))
	}
}

func TestGroupLimitsKeepEveryLeadingRow(t *testing.T) {
	spark, r := scatteredRows(t, 20_000), rand.New(rand.NewPCG(2, 2))
	choose := func(items ...string) string { return items[r.IntN(len(items))] }
	for range 30 {
		ranked := fmt.Sprintf("SELECT * FROM (SELECT *, %s() OVER (%s ORDER BY %s) r FROM t) WHERE ", choose("row_number", "rank", "dense_rank"),
			choose("", "PARTITION BY k", "PARTITION BY s, x"), choose("n", "wide DESC", "x DESC NULLS FIRST, wide", "s, n", "wide NULLS LAST"))
		condition := choose("r = 1", "r <= 3", "r < 20", "4 >= r", "r = 2 AND n > 0")
		checkShortcut(t, spark, "WindowGroupLimit", ranked+condition, ranked+strings.Replace(condition, "r", "abs(r)", 1))
	}
}

func TestJoinedTotalsAgreeWithTheWindow(t *testing.T) {
	spark := scatteredRows(t, 120_000)
	for _, keys := range []string{"", "PARTITION BY k", "PARTITION BY s, x"} {
		query := "SELECT id, sum(n) OVER w, count(x) OVER w, max(s) OVER w FROM t WINDOW w AS (" + keys
		checkShortcut(t, spark, "Join", query+")", query+" ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)")
	}
}

// A weight sends a percentile through a full sort.
func TestSelectedPercentilesAgreeWithSortedOnes(t *testing.T) {
	spark := scatteredRows(t, 20_000)
	for _, keys := range []string{"()", "k", "wide", "id > 9000"} {
		query := "SELECT percentile(x - wide, array(0.9, 0, 0.5, 1)%[1]s), percentile(n, 0.25%[1]s) FROM t GROUP BY GROUPING SETS (" + keys + ")"
		checkShortcut(t, spark, "", fmt.Sprintf(query, ""), fmt.Sprintf(query, ", 1"))
	}
}

func TestSearchingABatchAgreesWithSearchingEachRow(t *testing.T) {
	spark, _ := testSession(t)
	spark.Range(0, 6000, 1, 2).SelectExpr("id", "if(id % 11 = 0, NULL, array_join(transform(sequence(0, pmod(hash(id), 9)), "+
		"i -> element_at(array('', 'a', 'b', 'ab', 'é', ' ', '1', 'abcdefghi'), 1 + pmod(hash(id, i), 8))), '')) AS s").Cache().CreateOrReplaceTempView("t")
	check := func(call, pattern string) {
		for _, from := range []string{" FROM t", " FROM t WHERE id % 3 > 0"} {
			query := func(pattern string) string { return "SELECT id, " + strings.Replace(call, "@", pattern, 1) + from }
			checkShortcut(t, spark, "", query("'"+pattern+"'"), query("if(id < 0, 'x', '"+pattern+"')"))
		}
	}
	for _, literal := range []string{"a", "ab", "aa", "aba", "é", "b ", "bé1", "abcd", "abcdefghi"} {
		for _, call := range []string{"replace(s, @, '<>')", "replace(s, @)", "contains(s, @)", "split(s, @)", "split_part(s, @, 1)", "split_part(s, @, 2)", "split_part(s, @, -2)"} {
			check(call, literal)
		}
	}
	for _, class := range []string{"[ab]", "[ab]+", "a+", "é+", `\\s+`, `\\W`, `\\W+`, "[^a]+", "[aé]+", "[0-9 ]"} {
		check("regexp_replace(s, @, '--')", class)
		check("split(s, @)", class)
	}
}

func TestBoundedJoinsGiveTheRowsAndTheOrderOfTestingEveryPair(t *testing.T) {
	spark, r := scatteredRows(t, 1500), rand.New(rand.NewPCG(3, 3))
	choose := func(items ...string) string { return items[r.IntN(len(items))] }
	searched := 0
	for range 60 {
		bounds := choose("a.wide BETWEEN b.wide AND b.wide + 30", "b.wide > a.wide - b.n AND a.wide + 9 >= b.wide", "a.id * 40 < b.wide",
			"a.wide < b.wide + b.n AND a.wide + 5 > b.wide", "b.x + b.id >= a.id AND b.id - 2D < a.id", "a.s <= b.s AND b.id < a.n",
			"b.wide * 0.1 <= a.id * 1.0 AND b.wide + 20 > a.id * 10", "b.n <> 0 AND a.id BETWEEN b.wide DIV b.n AND b.wide DIV b.n + 1")
		keys, kind := choose("", "a.id % 3 = b.id % 3 AND ", "a.n % 2 <=> b.n % 2 AND "), choose("INNER", "LEFT", "FULL", "LEFT SEMI", "LEFT ANTI")
		columns := "a.id, b.id"
		if strings.HasPrefix(kind, "LEFT ") {
			columns = "a.id"
		}
		from := "SELECT /*+ " + choose("BROADCAST(b)", "BROADCAST(a)", "MERGE(b)", "SHUFFLE_HASH(b)") + " */ " + columns + " FROM t a " + kind + " JOIN t b ON " + keys
		quick, plain := spark.SQL(from+bounds), spark.SQL(from+"CAST("+bounds+" AS INT) + 0 * (a.id - b.id) = 1")
		got, want := quick.Collect(), plain.Collect()
		// Estimates of the two conditions may choose other sides to build.
		if strings.Contains(quick.ExplainString(), "BuildLeft") != strings.Contains(plain.ExplainString(), "BuildLeft") {
			order := func(a, b Row) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
			slices.SortFunc(got, order)
			slices.SortFunc(want, order)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s%s gave %d rows, which are not the %d of testing every pair", from, bounds, len(got), len(want))
		}
		if strings.Contains(quick.ExplainString("analyze"), "sorted the build side") {
			searched++
		}
	}
	if searched < 30 {
		t.Errorf("only %d joins searched their build side", searched)
	}
}

func TestAnAggregateThatAloneDeduplicatesKeepsGrouping(t *testing.T) {
	spark, _ := testSession(t)
	for _, hint := range []string{"COALESCE(1)", "REPARTITION(1, x)", "REPARTITION(2, x)", "COALESCE(2)"} {
		rows := spark.SQL("SELECT /*+ " + hint + " */ id % 1100000 AS x FROM range(1200000)")
		equal(t, fmt.Sprint(rows.SelectExpr("count(DISTINCT x)", "count(x)").First().Values()), "[1100000 1200000]")
	}
}

func TestTwoLargeSidesAreJoinedOnEveryCore(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("spark.sql.autoBroadcastJoinThreshold", "1g")
	for rows, operator := range map[int64]string{3_000_000: "ShuffledHashJoin", 30_000_000: "BroadcastHashJoin"} {
		if plan := spark.Range(rows).Join(spark.Range(2_500_000), "id").ExplainString(); !strings.Contains(plan, operator) {
			t.Errorf("%d rows joined by\n%s", rows, plan)
		}
	}
}
