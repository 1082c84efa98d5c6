package optimizer

import (
	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pushSemiJoins moves a semi join that removes most rows below the inner joins,
// to the input that it tests. One that keeps most stays above, where it meets fewer.
func pushSemiJoins(_ *optimizer, plan logical.Plan) logical.Plan {
	estimator := estimate.New()
	return logical.TransformUp(plan, func(p logical.Plan) logical.Plan {
		semi, ok := p.(*logical.Join)
		if !ok || semi.Type != logical.LeftSemi || semi.Condition == nil || !isSafe(semi.Condition) || isHinted(semi) {
			return p
		}
		reads := expr.References(semi.Condition)
		tested := expr.Exprs(reads.Keep(semi.Left.Output()))
		if sunk := sinkSemiJoin(semi, semi.Left, tested, estimator, false); sunk != nil {
			return sunk
		}
		return p
	})
}

// sinkSemiJoin returns p with semi applied somewhere below an inner join, or nil if that gains nothing.
func sinkSemiJoin(semi *logical.Join, p logical.Plan, tested []expr.Expr, estimator *estimate.Estimator, belowJoin bool) logical.Plan {
	var passable []logical.Plan
	switch p := p.(type) {
	case *logical.Project:
		if all(p.List, isColumn) {
			passable = p.Children()
		}
	case *logical.Join:
		if p.Condition != nil && expr.Volatile(p.Condition) {
			break
		}
		if isInner(p) {
			passable, belowJoin = p.Children(), true
		} else if p.Type != logical.RightOuter && p.Type != logical.FullOuter {
			passable = []logical.Plan{p.Left}
		}
	}
	for _, child := range passable {
		if !all(tested, columnsOf(child).Covers) {
			continue
		}
		sunk := sinkSemiJoin(semi, child, tested, estimator, belowJoin)
		if sunk == nil {
			return nil
		}
		return logical.MapChildren(p, func(other logical.Plan) logical.Plan {
			if other == child {
				return sunk
			}
			return other
		})
	}
	applied := rejoined(semi, p, semi.Right, []expr.Expr{semi.Condition})
	if len(passable) < 2 && belowJoin && estimator.Rows(applied) <= estimator.Rows(p)/2 {
		return applied
	}
	return nil
}
