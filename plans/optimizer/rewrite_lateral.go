package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

func (o *optimizer) rewriteLateral(p *logical.Join) logical.Plan {
	conjuncts := expr.Conjuncts(p.Condition)
	if result, ok := applyToEachRow(p.Right, p.Left); ok && isInner(p) {
		return rewriteSubqueries(o, filtered(result, conjuncts))
	}
	if result, ok := generateOuter(p); ok {
		return result
	}
	right, links := o.decorrelate(p.Right, p.Left)
	join := rejoined(p, p.Left, right, append(links, conjuncts...))
	if join.Lateral = false; join.Type == logical.Cross && join.Condition != nil {
		join.Type = logical.Inner
	}
	return projected(rewriteSubqueries(o, join), p.Output())
}

// applyToEachRow runs p, a query without FROM such as explode(outer.items), on the rows of outer and with no join.
func applyToEachRow(p, outer logical.Plan) (logical.Plan, bool) {
	switch p := p.(type) {
	case *logical.LocalRelation:
		return outer, isOneRow(p)
	case *logical.Project, *logical.Filter, *logical.Generate:
		child, ok := applyToEachRow(p.Children()[0], outer)
		if !ok {
			return nil, false
		}
		columns := outer.Output()
		bound := logical.MapExpressions(p, func(e expr.Expr) expr.Expr { return readOuter(e, expr.SetOf(columns)) })
		if project, ok := bound.(*logical.Project); ok {
			return &logical.Project{List: append(expr.Exprs(columns), project.List...), Child: child}, true
		}
		return withChild(bound, child), true
	}
	return nil, false
}

// generateOuter runs LEFT JOIN LATERAL explode(…), whose columns may be renamed, as an outer Generate.
func generateOuter(p *logical.Join) (logical.Plan, bool) {
	right, names := p.Right, substitution{}
	if project, ok := right.(*logical.Project); ok && all(project.List, func(item expr.Expr) bool { return isColumn(expr.Unalias(item)) }) {
		right, names = project.Child, aliasesOf(project.List)
	}
	generate, ok := right.(*logical.Generate)
	if !ok || p.Type != logical.LeftOuter || p.Condition != nil && !isValue(p.Condition, true) || !isOneRow(generate.Child) {
		return nil, false
	}
	outer := &logical.Generate{Generator: readOuter(generate.Generator, columnsOf(p.Left)), Outer: true, Child: p.Left}
	outer.Generated, _ = expr.MapSlice(generate.Generated, func(a *expr.Attribute) *expr.Attribute { return a.WithNullable(true) })
	nullable := renaming(outer.Generated, outer.Generated)
	var list []expr.Expr
	for _, column := range p.Output() {
		list = append(list, named(nullable.apply(names.apply(column)), column))
	}
	return &logical.Project{List: list, Child: outer}, true
}

// isOneRow reports whether p is what a query without FROM reads.
func isOneRow(p logical.Plan) bool {
	relation, ok := p.(*logical.LocalRelation)
	return ok && len(relation.Rows) == 1 && len(relation.Attributes) == 0
}
