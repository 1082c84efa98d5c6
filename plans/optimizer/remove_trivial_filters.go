package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// removeTrivialFilters drops the tests that all rows pass, and the input of those that none do.
func removeTrivialFilters(_ *optimizer, p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Filter:
		if isValue(p.Condition, true) {
			return p.Child
		}
		if neverHolds(p.Condition) {
			return emptied(p)
		}
	case *logical.Join:
		if isValue(p.Condition, true) {
			return rejoined(p, p.Left, p.Right, nil)
		}
	}
	return p
}

func neverHolds(condition expr.Expr) bool {
	return slices.ContainsFunc(expr.Conjuncts(condition), func(e expr.Expr) bool { return isValue(e, false) || isNull(e) })
}
