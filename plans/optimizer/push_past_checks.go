package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pushPastCheck moves tests below a lifted func's check, widened to let through
// the rows that fail it. Were x <> 0 moved as it is, 10 / x would never panic.
func pushPastCheck(p, checked *logical.Filter) logical.Plan {
	moved, kept := splitMovable(expr.Conjuncts(p.Condition), isSafe)
	failures := checked.Condition.(*expr.Check).Conditions()
	if len(moved) == 0 || !all(failures, isSafe) {
		return p
	}
	var widened []expr.Expr
	for _, tests := range byOperand(moved) {
		either := slices.DeleteFunc(slices.Clone(failures), func(failure expr.Expr) bool { return implies(failure, tests) })
		widened = append(widened, expr.Disjunction(append(either, expr.Conjunction(tests))))
	}
	return filtered(withChild(checked, filtered(checked.Child, widened)), kept)
}

// byOperand groups the neighbours that compare one operand, which a kernel tests as one range.
func byOperand(tests []expr.Expr) [][]expr.Expr {
	var groups [][]expr.Expr
	var previous *expr.Comparison
	for _, test := range tests {
		next, _ := test.(*expr.Comparison)
		if previous != nil && next != nil && expr.Equal(previous.Left, next.Left) {
			groups[len(groups)-1] = append(groups[len(groups)-1], test)
		} else {
			groups = append(groups, []expr.Expr{test})
		}
		previous = next
	}
	return groups
}

func implies(condition expr.Expr, tests []expr.Expr) bool {
	known := expr.Conjuncts(condition)
	return all(tests, func(test expr.Expr) bool { return expr.Index(known, test) >= 0 })
}

// simplifyCheck drops the failures that never happen, and a check that has none left.
func simplifyCheck(e *expr.Check) expr.Expr {
	possible, _ := partition(e.Failures, func(failure expr.Failure) bool { return !isValue(failure.When, false) && !isNull(failure.When) })
	switch {
	case len(possible) == 0 && !slices.ContainsFunc(e.Inputs, expr.MayFail):
		return e.Value
	case len(possible) == len(e.Failures):
		return e
	}
	simpler := *e
	simpler.Failures = possible
	return &simpler
}
