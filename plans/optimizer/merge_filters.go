package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// mergeFilters makes one filter of two, with the lower one's tests first.
func mergeFilters(_ *optimizer, p logical.Plan) logical.Plan {
	if upper, ok := p.(*logical.Filter); ok {
		if lower, ok := upper.Child.(*logical.Filter); ok && !expr.Volatile(lower.Condition) {
			return filtered(lower.Child, append([]expr.Expr{lower.Condition}, expr.Conjuncts(upper.Condition)...))
		}
	}
	return p
}
