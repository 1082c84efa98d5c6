package optimizer

import (
	"slices"

	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

const (
	// minTotalledRows is the least input for which a window is worth turning into a join.
	minTotalledRows = 100_000
	// rowsPerTotal is how many rows its partitions must average.
	rowsPerTotal = 4
)

// joinWindowTotals computes aggregates over whole partitions by grouping a second scan
// of a large table and joining that back, which neither shuffles nor sorts its rows.
func joinWindowTotals(_ *optimizer, p logical.Plan) logical.Plan {
	window, ok := p.(*logical.Window)
	if !ok || slices.ContainsFunc(window.Calls, func(call expr.Expr) bool { return !isTotal(call) }) || !isPlainScan(window.Child) {
		return p
	}
	keys, estimator := expr.Unalias(window.Calls[0]).(*expr.WindowCall).PartitionBy, estimate.New()
	if rows := estimator.Rows(window.Child); rows < minTotalledRows || estimator.Groups(keys, rows) > rows/rowsPerTotal {
		return p
	}
	var list, named []expr.Expr
	for _, key := range keys {
		list = append(list, expr.NewAlias(key, expr.SQL(key)))
	}
	for _, call := range window.Calls {
		list = append(list, expr.NewAlias(expr.Unalias(call).(*expr.WindowCall).Function, expr.ToAttribute(call).Name))
	}
	totals := logical.Renew(&logical.Aggregate{GroupBy: keys, List: list, Child: window.Child}, func(bool) {})
	columns := totals.Output()
	for i, call := range window.Calls {
		named = append(named, call.WithChildren([]expr.Expr{columns[len(keys)+i]}))
	}
	join := &logical.Join{
		Type: logical.Inner, Left: window.Child, Right: totals,
		Condition: expr.Conjunction(sameValues(expr.ToAttributes(keys), columns[:len(keys)])),
	}
	return &logical.Project{List: slices.Concat(expr.Exprs(window.Child.Output()), named), Child: join}
}

// isTotal is true of an aggregate that does not depend on order, over whole partitions by plain columns.
func isTotal(call expr.Expr) bool {
	over := expr.Unalias(call).(*expr.WindowCall)
	function, ok := over.Function.(*expr.AggregateCall)
	return ok && len(over.OrderBy) == 0 && over.Frame.Lower.Kind == expr.UnboundedPreceding && over.Frame.Upper.Kind == expr.UnboundedFollowing &&
		slices.Contains([]string{"count", "sum", "avg", "mean", "min", "max", "stddev", "stddev_samp", "stddev_pop"}, expr.BuiltinName(function.Function)) &&
		!slices.ContainsFunc(function.Children(), isCostly) &&
		!slices.ContainsFunc(over.PartitionBy, func(key expr.Expr) bool { _, isColumn := key.(*expr.Attribute); return !isColumn })
}

// isPlainScan is true of a plan that gives the same rows when it is run again, at little cost.
func isPlainScan(p logical.Plan) bool {
	switch p := p.(type) {
	case *logical.Range:
		return true
	case *logical.Relation:
		source := p.Source.Describe()
		return source.Kind == logical.CacheSource || source.Format == "parquet" || source.Format == "orc"
	case *logical.Project, *logical.Filter:
		return !slices.ContainsFunc(p.Expressions(), isCostly) && isPlainScan(p.Children()[0])
	}
	return false
}

func isCostly(e expr.Expr) bool {
	return expr.Volatile(e) || expr.Contains[*expr.Call](e) || expr.Contains[*expr.Subquery](e)
}
