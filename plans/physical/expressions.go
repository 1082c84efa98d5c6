package physical

import (
	"slices"

	"gospark/plans/expr"
)

// Expressions lists what the operator p evaluates.
func Expressions(p Plan) []expr.Expr {
	switch p := p.(type) {
	case *Scan:
		return p.Filters
	case *Filter:
		return []expr.Expr{p.Condition}
	case *Project:
		return p.List
	case *Expand:
		return slices.Concat(p.Projections...)
	case *Generate:
		return []expr.Expr{p.Generator}
	case *Sort:
		return expr.Exprs(p.Order)
	case *Window:
		return p.Calls
	case *WindowGroupLimit:
		return slices.Concat(p.PartitionBy, expr.Exprs(p.OrderBy))
	case *TakeOrderedAndProject:
		return slices.Concat(expr.Exprs(p.Order), p.List)
	case *Aggregate:
		es := slices.Concat(p.Keys, p.List)
		for _, function := range p.Functions {
			if !function.Mode.ReadsStates() {
				es = append(es, function.Call)
			}
		}
		return es
	case *Join:
		return slices.Concat(p.LeftKeys, p.RightKeys, expr.Conjuncts(p.Condition))
	case *Exchange:
		return p.Partitioning.Keys
	case *BroadcastExchange:
		return p.Keys
	}
	return nil
}

// Subqueries lists the scalar subqueries in p's own expressions, each plan once.
func Subqueries(p Plan) []*expr.Subquery {
	var distinct []*expr.Subquery
	for _, subquery := range expr.Collect[*expr.Subquery](Expressions(p)...) {
		if !slices.ContainsFunc(distinct, func(seen *expr.Subquery) bool { return seen.Plan == subquery.Plan }) {
			distinct = append(distinct, subquery)
		}
	}
	return distinct
}
