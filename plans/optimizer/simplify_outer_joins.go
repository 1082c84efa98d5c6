package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// simplifyOuterJoins stops a join from padding rows with NULLs when a test above it would remove them all.
func simplifyOuterJoins(_ *optimizer, plan logical.Plan) logical.Plan {
	return simplifyJoinsUnder(plan, nil)
}

// simplifyJoinsUnder simplifies p, whose rows matter only if they meet tests.
func simplifyJoinsUnder(p logical.Plan, tests []expr.Expr) logical.Plan {
	switch p := p.(type) {
	case *logical.Join:
		return simplifyJoin(p, tests)
	case *logical.Filter:
		if tests = append(slices.Clip(tests), p.Condition); expr.Volatile(p.Condition) {
			tests = nil
		}
	case *logical.Project:
		if len(tests) > 0 && slices.ContainsFunc(p.List, expr.Volatile) {
			tests = nil
		}
	default:
		tests = nil
	}
	return logical.MapChildren(p, func(child logical.Plan) logical.Plan { return simplifyJoinsUnder(child, tests) })
}

func simplifyJoin(p *logical.Join, tests []expr.Expr) logical.Plan {
	padded := func(side logical.Plan, joinType logical.JoinType) bool {
		if p.Type != joinType && p.Type != logical.FullOuter {
			return false
		}
		columns := columnsOf(side)
		return !slices.ContainsFunc(tests, func(test expr.Expr) bool { return rejectsNulls(test, columns) })
	}
	result := *p
	if p.Type == logical.LeftOuter || p.Type == logical.RightOuter || p.Type == logical.FullOuter {
		switch padsLeft, padsRight := padded(p.Left, logical.RightOuter), padded(p.Right, logical.LeftOuter); {
		case padsLeft && padsRight:
		case padsLeft:
			result.Type = logical.RightOuter
		case padsRight:
			result.Type = logical.LeftOuter
		default:
			result.Type = logical.Inner
		}
	}
	// A side's rows must meet the condition if the join drops them when they don't.
	leftTests, rightTests := tests, tests
	toLeft, toRight := filterableSides(&result)
	if p.Condition != nil && toLeft {
		leftTests = append(slices.Clip(tests), p.Condition)
	}
	if p.Condition != nil && toRight {
		rightTests = append(slices.Clip(tests), p.Condition)
	}
	result.Left, result.Right = simplifyJoinsUnder(p.Left, leftTests), simplifyJoinsUnder(p.Right, rightTests)
	if result == *p {
		return p
	}
	return &result
}

// rejectsNulls reports whether test cannot be true when all these columns are NULL.
func rejectsNulls(test expr.Expr, columns expr.IDSet) bool {
	switch test := test.(type) {
	case *expr.And:
		return rejectsNulls(test.Left, columns) || rejectsNulls(test.Right, columns)
	case *expr.Or:
		return rejectsNulls(test.Left, columns) && rejectsNulls(test.Right, columns)
	case *expr.IsNull:
		return test.Negated && isNullWith(test.Child, columns)
	}
	return isNullWith(test, columns)
}

// isNullWith reports whether e is NULL when all these columns are.
func isNullWith(e expr.Expr, columns expr.IDSet) bool {
	if attribute, ok := e.(*expr.Attribute); ok {
		return columns.Has(attribute.ID)
	}
	return slices.ContainsFunc(expr.StrictOperands(e), func(operand expr.Expr) bool { return isNullWith(operand, columns) })
}
