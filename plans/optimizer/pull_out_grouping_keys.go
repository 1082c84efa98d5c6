package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pullOutGroupingKeys computes an aggregate's keys below it. Otherwise a rule
// could rewrite NOT (a IS NULL) in the select list, and lose its match with the key a IS NULL.
func pullOutGroupingKeys(_ *optimizer, p logical.Plan) logical.Plan {
	aggregate, ok := p.(*logical.Aggregate)
	if !ok || all(aggregate.GroupBy, isColumn) {
		return p
	}
	var keys, computed, aliases []expr.Expr
	for _, key := range aggregate.GroupBy {
		if key = expr.Unalias(key); isColumn(key) {
			keys = append(keys, key)
		} else if expr.Index(computed, key) < 0 {
			alias := expr.NewAlias(key, "_groupingexpression")
			keys, computed, aliases = append(keys, expr.ToAttribute(alias)), append(computed, key), append(aliases, alias)
		}
	}
	list, _ := expr.MapSlice(aggregate.List, func(item expr.Expr) expr.Expr {
		return expr.Replace(item, func(e expr.Expr) expr.Expr {
			switch e.(type) {
			case *expr.AggregateCall, *expr.Literal:
				return e
			}
			if i := expr.Index(computed, e); i >= 0 {
				return expr.ToAttribute(aliases[i])
			}
			return nil
		})
	})
	return &logical.Aggregate{GroupBy: keys, List: list, Child: extended(aggregate.Child, aliases...)}
}
