package format

import (
	"cmp"
	"slices"

	"gospark/engine/internal/scan"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// Range is what is known of a column's values in some rows. The zero value knows nothing.
type Range struct {
	// Min and Max, where not nil, are limits on the values that are not null.
	Min, Max types.Value
	AllNull  bool
	// CountsNoNulls says that the writer counted the NULLs, and found none.
	CountsNoNulls bool
}

// MayMatch reports whether a row might pass the request's filters, given the range of each of its columns.
func MayMatch(request scan.Request, rangeOf func(requested int) Range) bool {
	p := pruner{attributes: request.Attributes, rangeOf: rangeOf}
	return !slices.ContainsFunc(request.Filters, p.excludes)
}

type pruner struct {
	attributes []*expr.Attribute
	rangeOf    func(requested int) Range
}

// excludes reports whether filter is true of no row.
func (p pruner) excludes(filter expr.Expr) bool {
	switch e := filter.(type) {
	case *expr.And:
		return p.excludes(e.Left) || p.excludes(e.Right)
	case *expr.Or:
		return p.excludes(e.Left) && p.excludes(e.Right)
	case *expr.IsNull:
		return e.Negated && p.values(e.Child).AllNull || e.Asserted && p.values(e.Child).CountsNoNulls
	case *expr.In:
		values := p.values(e.Value)
		return !slices.ContainsFunc(e.List, func(item expr.Expr) bool { return !never(expr.Eq, values, p.values(item)) })
	case *expr.Comparison:
		return e.Op != expr.EqNullSafe && never(e.Op, p.values(e.Left), p.values(e.Right))
	}
	return false
}

func (p pruner) values(e expr.Expr) Range {
	switch e := e.(type) {
	case *expr.Literal:
		return Range{Min: e.Value, Max: e.Value, AllNull: e.Value == nil}
	case *expr.Attribute:
		if i := slices.IndexFunc(p.attributes, func(a *expr.Attribute) bool { return a.ID == e.ID }); i >= 0 {
			return p.rangeOf(i)
		}
	case *expr.Cast:
		if from, to := e.Child.Type().Kind(), e.To.Kind(); from.IsIntegral() && to.IsIntegral() && from <= to {
			return p.values(e.Child)
		}
	}
	return Range{}
}

func never(op expr.ComparisonOp, left, right Range) bool {
	if left.AllNull || right.AllNull {
		return true
	}
	switch op {
	case expr.Eq:
		return never(expr.Le, left, right) || never(expr.Le, right, left)
	case expr.Gt, expr.Ge:
		return never(op.Flip(), right, left)
	}
	order, known := Order(left.Min, right.Max)
	return known && (order > 0 || order == 0 && op == expr.Lt)
}

// Order compares two values of one type, if they are numbers other than NaN, or strings.
func Order(a, b types.Value) (order int, known bool) {
	switch a := a.(type) {
	case int64:
		b, ok := b.(int64)
		return cmp.Compare(a, b), ok
	case float64:
		b, ok := b.(float64)
		return cmp.Compare(a, b), ok && (a <= b || a > b)
	case string:
		b, ok := b.(string)
		return cmp.Compare(a, b), ok
	case types.Int128:
		b, ok := b.(types.Int128)
		return a.Compare(b), ok
	}
	return 0, false
}
