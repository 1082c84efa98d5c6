package optimizer

import (
	"cmp"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// attachHints moves each hint to the nearest join above it, and drops it if there is none.
func attachHints(_ *optimizer, plan logical.Plan) logical.Plan {
	plan, _ = takeHint(plan)
	return plan
}

// takeHint returns p without its Hints, and the outermost that no join in p has taken.
func takeHint(p logical.Plan) (logical.Plan, logical.JoinStrategy) {
	if hint, ok := p.(*logical.Hint); ok {
		child, inner := takeHint(hint.Child)
		return child, cmp.Or(hint.Strategy, inner)
	}
	var hints []logical.JoinStrategy
	p = logical.MapChildren(p, func(child logical.Plan) logical.Plan {
		child, hint := takeHint(child)
		hints = append(hints, hint)
		return child
	})
	p = mapSubqueries(p, func(subquery *expr.Subquery) logical.Plan { return attachHints(nil, subquery.Plan.(logical.Plan)) })
	if len(hints) == 1 {
		return p, hints[0]
	}
	if join, ok := p.(*logical.Join); ok && cmp.Or(hints...) != logical.AnyStrategy {
		hinted := *join
		hinted.LeftHint, hinted.RightHint = hints[0], hints[1]
		p = &hinted
	}
	return p, logical.AnyStrategy
}
