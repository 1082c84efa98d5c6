package parser

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// atQuery reports whether a query starts n places on. In ((SELECT 1) + 2), the inner parenthesis starts none.
func (p *parser) atQuery(n int) bool {
	for end := n + MaxNesting; p.ahead(n).key == "(" && n < end; n++ {
		after := p.afterGroup(n)
		if after.kind != endToken && !after.is(")", ";", "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "SORT", "LIMIT", "OFFSET", "|>") {
			return false
		}
	}
	t, after := p.ahead(n), p.ahead(n+1)
	return t.key == "SELECT" ||
		t.is("WITH", "VALUES", "TABLE", "FROM") && (after.kind != symbolToken || after.is("(", "-", "+", "?", ":"))
}

func (p *parser) atSubquery() bool { return p.at("(") && p.atQuery(1) }

func (p *parser) subquery() logical.Plan {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

func (p *parser) query() logical.Plan {
	p.enter()
	defer p.leave()
	if !p.accept("WITH") {
		return p.pipeline(p.organize(p.setOperations(p.intersections())))
	}
	with := &logical.With{Recursive: p.ahead(1).key != "AS" && p.accept("RECURSIVE")}
	seen := map[string]bool{}
	with.CTEs = list(p, func() logical.CTE {
		at, cte := p.peek(), p.cte()
		if seen[strings.ToLower(cte.Name)] {
			p.fail(at, "DUPLICATED_CTE_NAMES", "CTE definition can't have duplicate names: `%s`.", cte.Name)
		}
		seen[strings.ToLower(cte.Name)] = true
		return cte
	})
	with.Child = p.query()
	return with
}

func (p *parser) cte() logical.CTE {
	cte := logical.CTE{Name: p.definedName()}
	if p.at("(") && !p.atSubquery() {
		cte.Columns = parenthesized(p, p.definedName)
	}
	if p.accept("MAX", "RECURSION", "LEVEL") {
		cte.MaxRounds = p.integer()
	}
	p.accept("AS")
	cte.Query = p.subquery()
	return cte
}

func (p *parser) setOperations(left logical.Plan) logical.Plan {
	for links := 1; p.peek().is("UNION", "EXCEPT", "MINUS"); links++ {
		p.checkChain(links)
		left = p.setOperation(left, p.intersections)
	}
	return left
}

func (p *parser) intersections() logical.Plan {
	left := p.queryPrimary()
	for links := 1; p.at("INTERSECT"); links++ {
		p.checkChain(links)
		left = p.setOperation(left, p.queryPrimary)
	}
	return left
}

func (p *parser) setOperation(left logical.Plan, operand func() logical.Plan) logical.Plan {
	keyword := p.advance().key
	all := p.acceptAny("ALL", "DISTINCT") == "ALL"
	if keyword != "UNION" {
		return &logical.SetOperation{Except: keyword != "INTERSECT", All: all, Left: left, Right: operand()}
	}
	inputs := []logical.Plan{left}
	if union, ok := left.(*logical.Union); ok {
		inputs = union.Inputs
	}
	union := &logical.Union{Inputs: append(inputs, operand())}
	if all {
		return union
	}
	return &logical.Distinct{Child: union}
}

func (p *parser) queryPrimary() logical.Plan {
	switch {
	case p.at("SELECT"):
		return p.selectQuery(nil)
	case p.accept("FROM"):
		from := p.from()
		if p.at("SELECT") {
			return p.selectQuery(from)
		}
		return from
	case p.accept("TABLE"):
		return p.table()
	case p.at("VALUES"):
		return p.inlineTable()
	case p.at("("):
		return p.subquery()
	case p.peek().is("INSERT", "UPDATE", "DELETE", "MERGE"):
		p.unsupported(p.peek(), p.peek().key+" statements")
	}
	p.unexpected("expected a query")
	return nil
}

// selectQuery parses from SELECT to HAVING. from is nil unless the FROM clause came first.
func (p *parser) selectQuery(from logical.Plan) logical.Plan {
	p.expect("SELECT")
	if p.at("TRANSFORM", "(") && p.afterGroup(1).is("USING", "ROW") {
		p.unsupported(p.peek(), "SELECT TRANSFORM")
	}
	hints := p.hints()
	distinct := !p.ahead(1).is(",", "FROM") && p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	items := list(p, p.selectItem)
	if from == nil {
		from = logical.OneRow()
		if p.accept("FROM") {
			from = p.from()
		}
	}
	plan := p.lateralViews(from)
	if p.accept("WHERE") {
		plan = &logical.Filter{Condition: p.expression(), Child: plan}
	}
	plan = p.project(items, plan)
	if distinct {
		plan = &logical.Distinct{Child: plan}
	}
	for _, hint := range slices.Backward(hints) {
		hint.Child, plan = plan, hint
	}
	if p.at("QUALIFY") {
		p.unexpected("Spark SQL has no QUALIFY, so filter in an outer query")
	}
	return p.namedWindows(plan)
}

func (p *parser) selectItem() expr.Expr {
	if p.at("FROM") && p.tokens[p.next-1].key == "," && !p.ahead(1).is(",", "FROM", "AS") {
		p.fail(p.peek(), "TRAILING_COMMA_IN_SELECT", "Trailing comma detected in SELECT clause. Remove the trailing comma before the FROM clause.")
	}
	return p.namedExpression()
}

// project parses GROUP BY and HAVING, and computes items.
func (p *parser) project(items []expr.Expr, child logical.Plan) logical.Plan {
	if !p.at("GROUP") && !p.at("HAVING") {
		return &logical.Project{List: items, Child: child}
	}
	aggregate := &logical.Aggregate{List: items, Child: child}
	if p.accept("GROUP") {
		p.expect("BY")
		aggregate.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		return &logical.Having{Condition: p.expression(), Child: aggregate}
	}
	return aggregate
}

func (p *parser) hints() []*logical.UnresolvedHint {
	var hints []*logical.UnresolvedHint
	for p.accept("/*+") {
		for !p.accept("*/") {
			hint := &logical.UnresolvedHint{Name: p.name()}
			if p.at("(") {
				hint.Args = parenthesized(p, p.expression)
			}
			hints = append(hints, hint)
			p.accept(",")
		}
	}
	return hints
}

func (p *parser) groupBy() []expr.Expr {
	items := list(p, func() expr.Expr {
		if sets := p.groupingSets(); sets != nil {
			return sets
		}
		return p.groupingColumn()
	})
	if p.at("GROUPING", "SETS") {
		sets := p.groupingSets()
		sets.Columns = items
		return []expr.Expr{sets}
	}
	if !p.accept("WITH") {
		return items
	}
	sets := &expr.GroupingSets{Kind: groupingKind(p.expectAny("ROLLUP", "CUBE"))}
	for _, item := range items {
		sets.Sets = append(sets.Sets, []expr.Expr{item})
	}
	return []expr.Expr{sets}
}

func groupingKind(keyword string) expr.GroupingKind {
	if keyword == "CUBE" {
		return expr.Cube
	}
	return expr.Rollup
}

func (p *parser) groupingColumn() expr.Expr { return p.ordinal(p.peek(), p.expression()) }

// groupingSets gives nil unless ROLLUP, CUBE or GROUPING SETS comes next.
func (p *parser) groupingSets() *expr.GroupingSets {
	p.enter()
	defer p.leave()
	if p.at("ROLLUP", "(") || p.at("CUBE", "(") {
		return &expr.GroupingSets{Kind: groupingKind(p.advance().key), Sets: parenthesized(p, p.groupingSet)}
	}
	if !p.accept("GROUPING", "SETS") {
		return nil
	}
	listed := parenthesized(p, func() [][]expr.Expr {
		at, nested := p.peek(), p.groupingSets()
		if nested == nil {
			return [][]expr.Expr{p.groupingSet()}
		}
		sets, err := expr.ExpandSets(nested.Kind, nested.Sets)
		p.check(at, err)
		return sets
	})
	return &expr.GroupingSets{Sets: slices.Concat(listed...)}
}

func (p *parser) groupingSet() []expr.Expr {
	if p.at("(") && p.afterGroup(0).is(",", ")") {
		return optionalList(p, p.groupingColumn)
	}
	return []expr.Expr{p.groupingColumn()}
}

func (p *parser) namedWindows(child logical.Plan) logical.Plan {
	if !p.accept("WINDOW") {
		return child
	}
	windows := map[string]*expr.WindowCall{}
	for more := true; more; more = p.accept(",") {
		at, name := p.peek(), strings.ToLower(p.definedName())
		if windows[name] != nil {
			p.fail(at, "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "The definition of window `%s` is repetitive.", name)
		}
		p.expect("AS")
		windows[name] = p.window()
	}
	return &logical.NamedWindows{Windows: windows, Child: child}
}

// organize parses the clauses from ORDER BY to OFFSET.
func (p *parser) organize(plan logical.Plan) logical.Plan {
	if windows, ok := plan.(*logical.NamedWindows); ok {
		return &logical.NamedWindows{Windows: windows.Windows, Child: p.organize(windows.Child)}
	}
	plan = p.namedWindows(p.arrange(plan))
	limit := &logical.UnresolvedLimit{Child: plan}
	if !p.accept("LIMIT", "ALL") && p.accept("LIMIT") {
		limit.Count = p.expression()
	}
	if p.accept("OFFSET") {
		limit.Offset = p.expression()
	}
	if limit.Count == nil && limit.Offset == nil {
		return plan
	}
	return limit
}

func (p *parser) arrange(plan logical.Plan) logical.Plan {
	sortItem := func() *expr.SortOrder {
		at, order := p.peek(), p.sortOrder()
		order.Child = p.ordinal(at, order.Child)
		return order
	}
	if p.accept("ORDER") {
		p.expect("BY")
		return &logical.Sort{Order: list(p, sortItem), Global: true, Child: plan}
	}
	if p.accept("CLUSTER", "BY") {
		keys := list(p, p.expression)
		sort := &logical.Sort{Child: &logical.Repartition{By: keys, Shuffle: true, Child: plan}}
		for _, key := range keys {
			sort.Order = append(sort.Order, expr.Ascending(key))
		}
		return sort
	}
	if p.accept("DISTRIBUTE", "BY") {
		plan = &logical.Repartition{By: list(p, p.expression), Shuffle: true, Child: plan}
	}
	if p.accept("SORT", "BY") {
		plan = &logical.Sort{Order: list(p, sortItem), Child: plan}
	}
	return plan
}
