package optimizer

import (
	"slices"

	"gospark/plans/expr"
)

// factorDisjunctions turns (a AND b) OR (a AND c) into a AND (b OR c), so that a
// can be pushed down or become a join's key. An a that can fail stays behind its guards.
func factorDisjunctions(_ *optimizer, e expr.Expr) expr.Expr {
	or, ok := e.(*expr.Or)
	if !ok {
		return e
	}
	left, right := expr.Conjuncts(or.Left), expr.Conjuncts(or.Right)
	common, leftOnly := partition(left, func(conjunct expr.Expr) bool {
		return expr.Index(right, conjunct) >= 0 && isSafe(conjunct)
	})
	if len(common) == 0 {
		return e
	}
	rightOnly := slices.DeleteFunc(right, func(conjunct expr.Expr) bool { return expr.Index(common, conjunct) >= 0 })
	if len(leftOnly) > 0 && len(rightOnly) > 0 {
		common = append(common, &expr.Or{Left: expr.Conjunction(leftOnly), Right: expr.Conjunction(rightOnly)})
	}
	return expr.Conjunction(common)
}
