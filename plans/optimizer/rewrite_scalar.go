package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// joinScalar joins a correlated scalar subquery, and returns its value for each row of the plan.
func (j *subqueryJoiner) joinScalar(plan logical.Plan) expr.Expr {
	if !atMost(plan, 1) {
		plan = j.onlyRow(plan)
	}
	if value, ok := j.joinGrouped(plan, plan.Output()[0]); ok {
		return value
	}
	right, links := j.decorrelate(plan, j.plan)
	j.joinOuter(right, links)
	return plan.Output()[0].WithNullable(true)
}

func (j *subqueryJoiner) joinOuter(right logical.Plan, links []expr.Expr) {
	j.plan = &logical.Join{Type: logical.LeftOuter, Left: j.plan, Right: right, Condition: expr.Conjunction(links)}
}

// onlyRow gives the value in p's one row, NULL if it has none, and an error if it has more.
func (o *optimizer) onlyRow(p logical.Plan) logical.Plan {
	column := p.Output()[0]
	value := &expr.CaseWhen{
		Branches: []expr.Branch{{
			When: compare(expr.Gt, o.countRows(), expr.NewLiteral(int64(1), types.Long)),
			Then: &expr.Raise{
				Condition: "SCALAR_SUBQUERY_TOO_MANY_ROWS", DataType: column.DataType,
				Message: "More than one row returned by a subquery used as an expression.",
			},
		}},
		Else: o.aggregateCall("first", column),
	}
	return &logical.Aggregate{List: []expr.Expr{expr.NewAlias(value, column.Name)}, Child: p}
}

// joinGrouped handles the commonest subquery: Projects and Filters over an aggregate without keys. It
// joins only the calls, and computes value above the join, for the outer rows that no group matches too.
func (j *subqueryJoiner) joinGrouped(p logical.Plan, value expr.Expr) (expr.Expr, bool) {
	if slices.ContainsFunc(p.Expressions(), expr.Volatile) {
		return nil, false
	}
	switch p := p.(type) {
	case *logical.Project:
		return j.joinGrouped(p.Child, aliasesOf(p.List).apply(value))
	case *logical.Filter:
		return j.joinGrouped(p.Child, &expr.CaseWhen{Branches: []expr.Branch{{When: p.Condition, Then: value}}})
	case *logical.Sort:
		return j.joinGrouped(p.Child, value)
	case *logical.Limit:
		if p.Count != 0 && p.Offset == 0 {
			return j.joinGrouped(p.Child, value)
		}
	case *logical.LocalRelation:
		if isOneRow(p) {
			return readOuter(value, columnsOf(j.plan)), true
		}
	case *logical.Aggregate:
		if len(p.GroupBy) == 0 {
			return j.joinCalls(p, value)
		}
	}
	return nil, false
}

func (j *subqueryJoiner) joinCalls(p *logical.Aggregate, value expr.Expr) (expr.Expr, bool) {
	grouped, list := splitAggregate(p)
	results := substitution{}
	for _, call := range grouped.List {
		result := expr.ToAttribute(call).WithNullable(true)
		switch {
		case call.Nullable():
			results[result.ID] = result
		case isCount(expr.Unalias(call).(*expr.AggregateCall)):
			results[result.ID] = &expr.Coalesce{Args: []expr.Expr{result, expr.NewLiteral(int64(0), types.Long)}}
		default:
			return nil, false
		}
	}
	outer := columnsOf(j.plan)
	right, links, ok := lifter{outer: outer}.aggregate(grouped)
	if !ok {
		return nil, false
	}
	j.joinOuter(right, readOuterAll(links, outer))
	return readOuter(results.apply(aliasesOf(list).apply(value)), outer), true
}

// isCount reports whether call gives zero for no rows.
func isCount(call *expr.AggregateCall) bool {
	return call.Function != nil && slices.Contains([]string{"count", "count_if", "approx_count_distinct"}, expr.BuiltinName(call.Function))
}
