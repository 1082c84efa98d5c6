// Package expr holds immutable expression trees. It may import types and sqlerr.
package expr

import (
	"slices"

	"gospark/plans/types"
)

// Expr is a node of an expression tree. Nodes are pointers and never change.
// Type and Nullable mean something only once the tree is resolved.
type Expr interface {
	Children() []Expr
	// WithChildren returns a copy whose children are these, in Children's order.
	WithChildren(children []Expr) Expr
	Type() types.DataType
	Nullable() bool
}

// Leaf gives a node without children its Children method.
type Leaf struct{}

// Children implements Expr.
func (Leaf) Children() []Expr { return nil }

// MapChildren applies f to each child of e, and returns e itself if none changed.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	if left, right, ok := Operands(e); ok {
		if newLeft, newRight := f(left), f(right); newLeft != left || newRight != right {
			return e.WithChildren([]Expr{newLeft, newRight})
		}
		return e
	}
	if mapped, changed := MapSlice(e.Children(), f); changed {
		return e.WithChildren(mapped)
	}
	return e
}

// MapSlice applies f to each item, copying items only if one changes.
func MapSlice[T comparable](items []T, f func(T) T) (mapped []T, changed bool) {
	mapped = items
	for i, item := range items {
		if result := f(item); result != item {
			if !changed {
				mapped, changed = slices.Clone(items), true
			}
			mapped[i] = result
		}
	}
	return mapped, changed
}

// TransformUp rewrites e from the leaves, and returns e itself if nothing changed.
func TransformUp(e Expr, f func(Expr) Expr) Expr {
	return f(MapChildren(e, func(child Expr) Expr { return TransformUp(child, f) }))
}

// TransformDown rewrites e from the root, going on into what f returns.
func TransformDown(e Expr, f func(Expr) Expr) Expr {
	return MapChildren(f(e), func(child Expr) Expr { return TransformDown(child, f) })
}

// Any reports whether test holds for e or a node below it.
func Any(e Expr, test func(Expr) bool) bool {
	if test(e) {
		return true
	}
	if left, right, ok := Operands(e); ok {
		return Any(left, test) || Any(right, test)
	}
	return slices.ContainsFunc(e.Children(), func(child Expr) bool { return Any(child, test) })
}

// Operands gives the children of a binary operator without the slice that Children makes, which much of planning would go on.
func Operands(e Expr) (left, right Expr, ok bool) {
	switch e := e.(type) {
	case *Comparison:
		return e.Left, e.Right, true
	case *Arithmetic:
		return e.Left, e.Right, true
	case *And:
		return e.Left, e.Right, true
	case *Or:
		return e.Left, e.Right, true
	}
	return nil, nil, false
}

// Contains reports whether e has a node of type T.
func Contains[T Expr](e Expr) bool {
	return Any(e, func(node Expr) bool { _, ok := node.(T); return ok })
}

// Collect lists the nodes of type T in es, parents first.
func Collect[T Expr](es ...Expr) []T {
	var found []T
	for _, e := range es {
		Any(e, func(node Expr) bool {
			if match, ok := node.(T); ok {
				found = append(found, match)
			}
			return false
		})
	}
	return found
}

// Exprs widens a slice of one node type.
func Exprs[T Expr](nodes []T) []Expr {
	es := make([]Expr, len(nodes))
	for i, node := range nodes {
		es[i] = node
	}
	return es
}

// fallible is a node that can raise an error for some operands.
type fallible interface{ mayFail() bool }

// MayFail reports whether evaluating e can raise an error. Such an expression
// is never moved ahead of a filter, join or branch that guarded it.
func MayFail(e Expr) bool {
	return Any(e, MayFailItself)
}

// MayFailItself is MayFail for one node, whatever its children do.
func MayFailItself(e Expr) bool { f, ok := e.(fallible); return ok && f.mayFail() }

// Volatile reports whether e can give different results for the same row.
func Volatile(e Expr) bool {
	return Any(e, func(node Expr) bool {
		call, ok := node.(*Call)
		return ok && call.Signature.Volatile || IsBarrier(node)
	})
}

func anyNullable(es ...Expr) bool { return slices.ContainsFunc(es, Expr.Nullable) }

// StrictOperands lists the children of e that make it NULL when they are.
func StrictOperands(e Expr) []Expr {
	switch e := e.(type) {
	case *Arithmetic, *Negate, *Cast, *Not, *GetField, *GetItem:
		return e.Children()
	case *Comparison:
		if e.Op != EqNullSafe {
			return e.Children()
		}
	case *In:
		if len(e.List) > 0 {
			return []Expr{e.Value}
		}
	case *Call:
		if e.Signature.Strict && e.Function.Class() == ScalarFunction {
			return e.Args
		}
	}
	return nil
}
