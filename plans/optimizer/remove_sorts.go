package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// removeSorts drops a sort whose order is lost or replaced above it. One below a
// limit stays, and so does one that first, collect_list or a sum of floats would notice.
func removeSorts(_ *optimizer, p logical.Plan) logical.Plan {
	ignoresOrder := false
	switch p := p.(type) {
	case *logical.Sort:
		ignoresOrder = p.Global
	case *logical.Join:
		ignoresOrder = true
	case *logical.Aggregate:
		ignoresOrder = all(expr.Collect[*expr.AggregateCall](p.List...), isOrderFree)
	}
	if !ignoresOrder || slices.ContainsFunc(p.Expressions(), expr.Volatile) {
		return p
	}
	return logical.MapChildren(p, unsorted)
}

func isOrderFree(call *expr.AggregateCall) bool {
	switch expr.BuiltinName(call.Function) {
	case "count", "min", "max":
		return true
	case "sum", "avg":
		return !call.Args[0].Type().Kind().IsFloating()
	}
	return false
}

func unsorted(p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Sort:
		return unsorted(p.Child)
	case *logical.Project, *logical.Filter:
		if child := unsorted(p.Children()[0]); child != p.Children()[0] && !slices.ContainsFunc(p.Expressions(), expr.Volatile) {
			return withChild(p, child)
		}
	}
	return p
}
