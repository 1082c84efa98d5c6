package planner

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

const (
	// maxGroupLimit is the greatest rank that is worth a WindowGroupLimit, as in Spark.
	maxGroupLimit = 1000
	// minLimitedRows is the least input for which one is.
	minLimitedRows = 10_000
)

// groupLimit returns an operator, without its child, that drops early some of the rows whose rank fails condition.
// Every call of the window must be a rank, since only those do not depend on the rows that sort later.
func (p *planner) groupLimit(node *logical.Window, condition expr.Expr) *physical.WindowGroupLimit {
	conjuncts := expr.Conjuncts(condition)
	if slices.ContainsFunc(conjuncts, expr.Volatile) || p.estimator.Rows(node.Child) < minLimitedRows {
		return nil
	}
	var best *physical.WindowGroupLimit
	for _, call := range node.Calls {
		over := expr.Unalias(call).(*expr.WindowCall)
		function, ok := over.Function.(*expr.Call)
		if !ok || !slices.Contains([]string{"row_number", "rank", "dense_rank"}, expr.BuiltinName(function.Function)) ||
			len(over.OrderBy) == 0 || expr.Volatile(over.OrderBy[0]) || slices.ContainsFunc(over.PartitionBy, expr.Volatile) {
			return nil
		}
		for _, conjunct := range conjuncts {
			if limit := rankLimit(conjunct, expr.ColumnID(call)); limit > 0 && limit <= maxGroupLimit && (best == nil || int(limit) < best.Limit) {
				best = &physical.WindowGroupLimit{RankFunction: function.Function.Name(), Limit: int(limit)}
			}
		}
	}
	return best
}

// rankLimit returns the greatest value of a column that condition allows, or zero if it does not say.
func rankLimit(condition expr.Expr, rank expr.ID) int64 {
	comparison, ok := condition.(*expr.Comparison)
	if !ok {
		return 0
	}
	column, bound, below, upTo := comparison.Left, comparison.Right, expr.Lt, expr.Le
	if _, isLiteral := column.(*expr.Literal); isLiteral {
		column, bound, below, upTo = bound, column, expr.Gt, expr.Ge
	}
	attribute, isColumn := column.(*expr.Attribute)
	literal, isLiteral := bound.(*expr.Literal)
	if !isColumn || !isLiteral || attribute.ID != rank {
		return 0
	}
	switch limit, _ := literal.Value.(int64); comparison.Op {
	case below:
		return limit - 1
	case upTo, expr.Eq, expr.EqNullSafe:
		return limit
	}
	return 0
}
