package parser

import (
	"math/rand/v2"
	"strconv"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// from parses what follows FROM. A comma binds as a join does, so a later ON sees every table before it.
func (p *parser) from() logical.Plan {
	p.accept("LATERAL")
	plan := p.relationSuffixes(p.relation())
	for links := 1; p.accept(","); links++ {
		p.checkChain(links)
		lateral := p.accept("LATERAL")
		plan = p.relationSuffixes(&logical.Join{Left: plan, Right: p.relation(), Lateral: lateral})
	}
	return p.relationSuffixes(p.lateralViews(plan))
}

// relationSuffixes parses joins, PIVOT and UNPIVOT.
func (p *parser) relationSuffixes(plan logical.Plan) logical.Plan {
	for links := 1; ; links++ {
		p.checkChain(links)
		switch {
		case p.peek().is("JOIN", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"):
			plan = p.join(plan)
		case p.accept("PIVOT"):
			plan = p.aliased(p.pivot(plan))
		case p.accept("UNPIVOT"):
			plan = p.aliased(p.unpivot(plan))
		default:
			return plan
		}
	}
}

func (p *parser) joinType() logical.JoinType {
	side := p.acceptAny("INNER", "CROSS", "LEFT", "RIGHT", "FULL")
	switch {
	case side == "CROSS":
		return logical.Cross
	case (side == "" || side == "LEFT") && p.accept("SEMI"):
		return logical.LeftSemi
	case (side == "" || side == "LEFT") && p.accept("ANTI"):
		return logical.LeftAnti
	case side == "" || side == "INNER":
		return logical.Inner
	}
	p.accept("OUTER")
	return map[string]logical.JoinType{"LEFT": logical.LeftOuter, "RIGHT": logical.RightOuter, "FULL": logical.FullOuter}[side]
}

func (p *parser) join(left logical.Plan) logical.Plan {
	at, natural, joinType := p.peek(), p.accept("NATURAL"), p.joinType()
	p.expect("JOIN")
	lateral, right := p.accept("LATERAL"), p.relation()
	switch {
	case natural && (lateral || joinType == logical.Cross):
		p.fail(at, "INCOMPATIBLE_JOIN_TYPES", "A NATURAL join cannot be CROSS or LATERAL.")
	case lateral && p.at("USING"):
		p.fail(at, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "JOIN USING with LATERAL correlation is not supported.")
	case lateral && joinType > logical.LeftOuter:
		p.fail(at, "INVALID_LATERAL_JOIN_TYPE", "The %v JOIN with LATERAL correlation is not allowed. Use an INNER or LEFT OUTER JOIN.", joinType)
	case natural:
		return &logical.UsingJoin{Type: joinType, Left: left, Right: right, Natural: true, At: p.position(at)}
	case p.accept("USING"):
		return &logical.UsingJoin{Type: joinType, Left: left, Right: right, At: p.here(), Columns: parenthesized(p, p.definedName)}
	}
	join := &logical.Join{Type: joinType, Left: left, Right: right, Lateral: lateral}
	if p.accept("ON") {
		join.Condition = p.expression()
	}
	return join
}

func (p *parser) relation() logical.Plan {
	p.enter()
	defer p.leave()
	var plan logical.Plan
	switch at := p.peek(); {
	case p.atSubquery():
		plan = p.sample(p.subquery())
		if !p.at("AS") && !p.atAlias() {
			return &logical.SubqueryAlias{Name: logical.AnonymousSubquery, Child: plan}
		}
	case p.accept("("):
		plan = p.relationSuffixes(p.relation())
		p.expect(")")
	case at.key == "VALUES" && p.ahead(1).kind != endToken:
		return p.inlineTable()
	case at.isName() && at.key != "IDENTIFIER" && p.ahead(1).key == "(":
		plan = &logical.TableFunction{Call: p.plainCall()}
	default:
		plan = p.table()
	}
	return p.aliased(p.sample(plan))
}

func (p *parser) plainCall() *expr.FunctionCall {
	at, name := p.peek(), p.name()
	return p.callAt(at, name, optionalList(p, p.argument)...)
}

func (p *parser) table() logical.Plan {
	table := &logical.Table{At: p.here()}
	if p.accept("IDENTIFIER", "(") {
		table.NameFrom = p.expression()
		p.expect(")")
		return table
	}
	table.Name = p.qualifiedName()
	if p.ahead(1).key == "AS" && p.ahead(2).key == "OF" {
		p.unsupported(p.peek(), "time travel")
	}
	return table
}

// tableAlias gives an empty name if there is no alias.
func (p *parser) tableAlias() (name string, columns []string) {
	if !p.accept("AS") && !p.atAlias() {
		return "", nil
	}
	if name = p.definedName(); p.at("(") {
		columns = parenthesized(p, p.definedName)
	}
	return name, columns
}

func (p *parser) aliased(plan logical.Plan) logical.Plan {
	name, columns := p.tableAlias()
	if columns != nil {
		plan = &logical.ToDF{Names: columns, Child: plan}
	}
	return withAlias(name, plan)
}

func withAlias(name string, plan logical.Plan) logical.Plan {
	if name == "" {
		return plan
	}
	return &logical.SubqueryAlias{Name: name, Child: plan}
}

func (p *parser) inlineTable() logical.Plan {
	table := &logical.InlineTable{At: p.here()}
	p.expect("VALUES")
	table.Rows = list(p, func() []expr.Expr { return rowItems(p.expression()) })
	var name string
	name, table.Names = p.tableAlias()
	return withAlias(name, table)
}

func (p *parser) sample(plan logical.Plan) logical.Plan {
	at := p.peek()
	if !p.accept("TABLESAMPLE", "(") {
		return plan
	}
	sample := &logical.Sample{Seed: rand.Int64(), Child: plan}
	plan = sample
	switch {
	case p.accept("BUCKET"):
		part := p.integer()
		p.expect("OUT", "OF")
		sample.Upper = float64(part) / float64(p.integer())
	case p.ahead(1).key == "PERCENT":
		percent, err := strconv.ParseFloat(p.source(p.peek()), 64)
		if err != nil {
			p.unexpected("expected a number")
		}
		sample.Upper, p.next = percent/100, p.next+2
	default:
		plan = &logical.UnresolvedLimit{Count: p.expression(), Child: sample.Child}
		p.expect("ROWS")
	}
	p.expect(")")
	if inRange := sample.Upper >= 0 && sample.Upper <= 1; !inRange {
		p.fail(at, "INVALID_FRACTION", "Sampling fraction (%v) must be on interval [0, 1].", sample.Upper)
	}
	if p.accept("REPEATABLE", "(") {
		sample.Seed = int64(p.integer())
		p.expect(")")
	}
	return plan
}

func (p *parser) lateralViews(plan logical.Plan) logical.Plan {
	for links := 1; p.accept("LATERAL", "VIEW"); links++ {
		p.checkChain(links)
		view := &logical.LateralView{Outer: p.accept("OUTER"), Generator: p.plainCall(), Child: plan}
		if !p.at("AS") && p.atAlias() {
			view.Alias = p.name()
		}
		if p.accept("AS") || p.atAlias() {
			view.Names = list(p, p.name)
		}
		plan = view
	}
	return plan
}

func (p *parser) column() expr.Expr {
	return &expr.UnresolvedAttribute{At: p.here(), Parts: p.qualifiedName()}
}

// oneOrMore parses an item, or several in parentheses.
func oneOrMore[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return parenthesized(p, item)
	}
	return []T{item()}
}

func (p *parser) pivot(child logical.Plan) logical.Plan {
	p.expect("(")
	pivot := &logical.Pivot{GroupByRest: true, Aggregates: list(p, p.namedExpression), Child: child}
	p.expect("FOR")
	columns := oneOrMore(p, p.column)
	if pivot.Column = columns[0]; len(columns) > 1 {
		pivot.Column = expr.CallNamed(expr.RowConstructor, columns...)
	}
	p.expect("IN")
	pivot.Values = parenthesized(p, p.namedExpression)
	p.expect(")")
	return pivot
}

func (p *parser) unpivot(child logical.Plan) logical.Plan {
	unpivot := &logical.Unpivot{KeepRest: true, ExcludeNulls: !p.accept("INCLUDE", "NULLS"), Child: child}
	p.accept("EXCLUDE", "NULLS")
	p.expect("(")
	unpivot.ValueNames = oneOrMore(p, p.name)
	p.expect("FOR")
	unpivot.LabelName = p.name()
	p.expect("IN")
	unpivot.Groups = parenthesized(p, func() logical.UnpivotGroup {
		group := logical.UnpivotGroup{Columns: oneOrMore(p, p.column)}
		if p.accept("AS") || p.atAlias() {
			group.Label = p.name()
		}
		return group
	})
	p.expect(")")
	return unpivot
}
