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
		return outer, len(p.Rows) == 1 && len(p.Attributes) == 0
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
