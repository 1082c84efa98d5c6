package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pushLimits merges limits, lets a limit stand over the Project that could hide it from the root, and
// limits a recursion, the inputs of a union and the kept side of an outer join, each of whose rows gives at least one.
func pushLimits(o *optimizer, p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Project:
		if limit, ok := p.Child.(*logical.Limit); ok && all(p.List, isSafe) {
			return pushLimits(o, withChild(limit, withChild(p, limit.Child)))
		}
	case *logical.Limit:
		if inner, ok := p.Child.(*logical.Limit); ok && p.Offset+inner.Offset >= 0 && !p.Local && !inner.Local {
			return pushLimits(o, mergeLimits(p, inner))
		}
		if end := p.Offset + p.Count; p.Count != logical.NoLimit && end >= 0 {
			return withChild(p, limitInputs(p.Child, end))
		}
	}
	return p
}

func mergeLimits(outer, inner *logical.Limit) logical.Plan {
	merged := &logical.Limit{Count: outer.Count, Offset: outer.Offset + inner.Offset, Child: inner.Child}
	if left := max(0, inner.Count-outer.Offset); inner.Count != logical.NoLimit && (outer.Count == logical.NoLimit || left < outer.Count) {
		merged.Count = left
	}
	return merged
}

// limitInputs keeps from p the input that its first rows, up to count, do not need.
func limitInputs(p logical.Plan, count int64) logical.Plan {
	limited := func(input logical.Plan) logical.Plan {
		if isLimited(input, count) {
			return input
		}
		return &logical.Limit{Count: count, Local: true, Child: input}
	}
	switch p := p.(type) {
	case *logical.Project:
		if !slices.ContainsFunc(p.List, expr.Volatile) {
			return withChild(p, limitInputs(p.Child, count))
		}
	case *logical.Recursion:
		if count > 0 && (p.EnoughRows == 0 || count < p.EnoughRows) {
			ended := *p
			ended.EnoughRows = count
			return &ended
		}
	case *logical.Union:
		return logical.MapChildren(p, limited)
	case *logical.Join:
		return logical.MapChildren(p, func(side logical.Plan) logical.Plan {
			if p.Type == logical.LeftOuter && side == p.Left || p.Type == logical.RightOuter && side == p.Right {
				return limited(side)
			}
			return side
		})
	}
	return p
}

// isLimited reports whether no partition of p has more than count rows.
func isLimited(p logical.Plan, count int64) bool {
	switch p := p.(type) {
	case *logical.Project:
		return isLimited(p.Child, count)
	case *logical.Limit:
		if p.Local && p.Count <= count {
			return true
		}
	}
	return atMost(p, count)
}
