package parser

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pipeline parses the |> operators that follow a query.
func (p *parser) pipeline(plan logical.Plan) logical.Plan {
	for links := 1; p.accept("|>"); links++ {
		p.checkChain(links)
		plan = p.pipeOperator(plan)
	}
	return plan
}

func (p *parser) pipeOperator(input logical.Plan) logical.Plan {
	start := p.next
	switch {
	case p.at("SELECT"):
		return p.selectQuery(input)
	case p.accept("EXTEND"):
		return &logical.Project{List: append([]expr.Expr{&expr.Star{}}, list(p, p.namedExpression)...), Child: input}
	case p.accept("SET"):
		return p.pipeSet(input)
	case p.accept("DROP"):
		return &logical.Project{List: []expr.Expr{&expr.Star{At: p.here(), Except: list(p, p.qualifiedName)}}, Child: input}
	case p.accept("AS"):
		return &logical.SubqueryAlias{Name: p.definedName(), Child: input}
	case p.accept("WHERE"):
		return &logical.Filter{Condition: p.expression(), Child: input}
	case p.accept("AGGREGATE"):
		return p.pipeAggregate(input)
	case p.peek().is("UNION", "EXCEPT", "MINUS", "INTERSECT"):
		return p.setOperation(input, p.queryPrimary)
	}
	output := p.organize(p.relationSuffixes(p.sample(input)))
	if p.next == start {
		p.unexpected("expected a pipe operator")
	}
	return output
}

func (p *parser) pipeSet(plan logical.Plan) logical.Plan {
	for more := true; more; more = p.accept(",") {
		column := &expr.UnresolvedAttribute{At: p.here(), Parts: []string{p.name()}}
		p.expect("=")
		plan = &logical.WithColumns{Columns: []*expr.Alias{{Child: p.expression(), Name: column.Parts[0]}}, Existing: column, Child: plan}
	}
	return plan
}

func (p *parser) pipeAggregate(input logical.Plan) logical.Plan {
	aggregate := &logical.GroupedAggregate{Child: input}
	if !p.at("GROUP", "BY") {
		aggregate.Aggregates = list(p, p.namedExpression)
	}
	if p.accept("GROUP", "BY") {
		aggregate.GroupBy = list(p, p.namedExpression)
	}
	return aggregate
}
