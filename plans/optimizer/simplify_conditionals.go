package optimizer

import (
	"slices"

	"gospark/plans/expr"
)

// simplifyConditionals drops the branches of a CASE that can never be taken.
func simplifyConditionals(_ *optimizer, e expr.Expr) expr.Expr {
	if check, ok := e.(*expr.Check); ok {
		return simplifyCheck(check)
	}
	choice, ok := e.(*expr.CaseWhen)
	if !ok || !slices.ContainsFunc(choice.Branches, func(branch expr.Branch) bool { return isLiteral(branch.When) }) {
		return e
	}
	result := &expr.CaseWhen{Else: choice.Else}
	for _, branch := range choice.Branches {
		if isValue(branch.When, true) {
			result.Else = branch.Then
			break
		}
		if !isLiteral(branch.When) {
			result.Branches = append(result.Branches, branch)
		}
	}
	switch {
	case len(result.Branches) > 0:
		return result
	case result.Else != nil:
		return result.Else
	}
	return null(e.Type())
}
