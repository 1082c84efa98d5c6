package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// removeMarkers drops what only served to resolve and name columns.
func removeMarkers(_ *optimizer, p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.SubqueryAlias:
		return p.Child
	case *logical.Frame:
		return p.Child
	}
	return transformExpressions(p, func(e expr.Expr) expr.Expr {
		if spelled, ok := e.(*expr.Spelled); ok {
			return spelled.Child
		}
		return e
	})
}
