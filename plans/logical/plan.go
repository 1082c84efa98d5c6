// Package logical holds immutable logical plans. It may import expr, types and sqlerr.
package logical

import "gospark/plans/expr"

// Plan is a node of a logical plan. Nodes are pointers and never change.
// Output means something only once the plan is resolved.
type Plan interface {
	Children() []Plan
	WithChildren(children []Plan) Plan
	Expressions() []expr.Expr
	// WithExpressions returns a copy with these expressions, in Expressions' order.
	WithExpressions(es []expr.Expr) Plan
	Output() []*expr.Attribute
}

// Leaf gives a node without children its Children method.
type Leaf struct{}

// Children implements Plan.
func (Leaf) Children() []Plan { return nil }

// NoExpressions gives a node without expressions its Expressions method.
type NoExpressions struct{}

// Expressions implements Plan.
func (NoExpressions) Expressions() []expr.Expr { return nil }

// MapChildren applies f to each child of p, and returns p itself if none changed.
func MapChildren(p Plan, f func(Plan) Plan) Plan {
	if mapped, changed := expr.MapSlice(p.Children(), f); changed {
		return p.WithChildren(mapped)
	}
	return p
}

// MapExpressions applies f to each expression of p, and returns p itself if none changed.
func MapExpressions(p Plan, f func(expr.Expr) expr.Expr) Plan {
	if mapped, changed := expr.MapSlice(p.Expressions(), f); changed {
		return p.WithExpressions(mapped)
	}
	return p
}

// TransformUp rewrites p from the leaves, and returns p itself if nothing
// changed. It does not enter subqueries.
func TransformUp(p Plan, f func(Plan) Plan) Plan {
	return f(MapChildren(p, func(child Plan) Plan { return TransformUp(child, f) }))
}

// TransformDown rewrites p from the root, going on into what f returns.
func TransformDown(p Plan, f func(Plan) Plan) Plan {
	return MapChildren(f(p), func(child Plan) Plan { return TransformDown(child, f) })
}
