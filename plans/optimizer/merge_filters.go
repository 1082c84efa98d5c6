package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// mergeFilters makes one filter of a stack of them, with the lower ones' tests first.
func mergeFilters(_ *optimizer, p logical.Plan) logical.Plan {
	top, ok := p.(*logical.Filter)
	if !ok || expr.IsBarrier(top.Condition) {
		return p
	}
	stack := []*logical.Filter{top}
	for {
		lower, ok := stack[len(stack)-1].Child.(*logical.Filter)
		if !ok || expr.Volatile(lower.Condition) {
			break
		}
		stack = append(stack, lower)
	}
	if len(stack) == 1 {
		return p
	}
	var conjuncts []expr.Expr
	for _, filter := range slices.Backward(stack) {
		conjuncts = append(conjuncts, expr.Conjuncts(filter.Condition)...)
	}
	return filtered(stack[len(stack)-1].Child, conjuncts)
}
