package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// removeDistincts drops a DISTINCT below another, as each UNION of a chain but the last is.
func removeDistincts(_ *optimizer, p logical.Plan) logical.Plan {
	if !isDistinct(p) {
		return p
	}
	return logical.MapChildren(p, withDuplicates)
}

func isDistinct(p logical.Plan) bool {
	aggregate, ok := p.(*logical.Aggregate)
	return ok && len(aggregate.GroupBy) > 0 &&
		!slices.ContainsFunc(aggregate.List, func(item expr.Expr) bool { return expr.Contains[*expr.AggregateCall](item) || expr.Volatile(item) })
}

func withDuplicates(p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Aggregate:
		if isDistinct(p) {
			return &logical.Project{List: p.List, Child: withDuplicates(p.Child)}
		}
	case *logical.Union:
		return logical.MapChildren(p, withDuplicates)
	case *logical.Project:
		if all(p.List, func(item expr.Expr) bool { return isColumn(expr.Unalias(item)) }) {
			return logical.MapChildren(p, withDuplicates)
		}
	}
	return p
}
