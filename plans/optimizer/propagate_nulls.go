package optimizer

import (
	"slices"

	"gospark/plans/expr"
)

// propagateNulls uses what is known to be NULL, or never to be.
func propagateNulls(o *optimizer, e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.IsNull:
		if !e.Child.Nullable() {
			return boolean(e.Negated)
		}
	case *expr.Coalesce:
		return trimCoalesce(e)
	case *expr.Comparison:
		if e.Op == expr.EqNullSafe && isNull(e.Left) {
			return &expr.IsNull{Child: e.Right}
		} else if e.Op == expr.EqNullSafe && isNull(e.Right) {
			return &expr.IsNull{Child: e.Left}
		}
	case *expr.AggregateCall:
		if expr.BuiltinName(e.Function) == "count" && !e.Distinct && len(e.Args) == 1 && isColumn(e.Args[0]) && !e.Args[0].Nullable() {
			count := o.countRows()
			count.Filter = e.Filter
			return count
		}
	}
	if slices.ContainsFunc(expr.StrictOperands(e), isNull) {
		return null(e.Type())
	}
	return e
}

func isNull(e expr.Expr) bool { return isValue(e, nil) }

func trimCoalesce(e *expr.Coalesce) expr.Expr {
	args := slices.DeleteFunc(slices.Clone(e.Args), isNull)
	if last := slices.IndexFunc(args, func(arg expr.Expr) bool { return !arg.Nullable() }); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return null(e.Type())
	case 1:
		return args[0]
	case len(e.Args):
		return e
	}
	return &expr.Coalesce{Args: args}
}
