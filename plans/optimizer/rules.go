package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pass rewrites a plan, and returns that same plan if it has nothing to do.
type pass = func(*optimizer, logical.Plan) logical.Plan

type rule struct {
	name  string
	apply pass
	// required rules leave the plan in a form that later rules and the planner count on.
	required bool
}

type batch struct {
	rules  []rule
	repeat bool
}

// expressionRule rewrites one node, whose children are already as simple as they get.
type expressionRule struct {
	name  string
	apply func(*optimizer, expr.Expr) expr.Expr
}

// normalization runs once, on the plan and its subqueries together.
func normalization() batch {
	return batch{rules: []rule{
		{"RemoveMarkers", everywhere(removeMarkers), true},
		{"EliminateSerialization", everywhere(eliminateSerialization), false},
		{"DropNullChecks", everywhere(dropNullChecks), false},
		{"PullOutGroupingKeys", everywhere(pullOutGroupingKeys), true},
		{"ReplaceSetOperations", everywhere(replaceSetOperations), true},
		{"ReplaceDeduplicate", everywhere(replaceDeduplicate), true},
		{"FoldConstants", everywhere(foldEarly), false},
		{"RewriteSubqueries", everywhere(rewriteSubqueries), true},
		{"AttachHints", attachHints, true},
	}}
}

// batches run on the plan, and then on each subquery that is left.
func batches() []batch {
	var (
		simplify  = rule{"SimplifyExpressions", upward(simplifyExpressions), true}
		collapse  = rule{"CollapseProjects", upward(collapseProjects), false}
		push      = rule{"PushFilters", downward(pushFilters), false}
		merge     = rule{"MergeFilters", downward(mergeFilters), false}
		prune     = rule{"PruneColumns", pruneColumns, false}
		trivial   = rule{"RemoveTrivialFilters", upward(removeTrivialFilters), false}
		propagate = rule{"PropagateEmptyRelations", upward(propagateEmptyRelations), false}
	)
	return []batch{
		{repeat: true, rules: []rule{
			collapse, simplify, merge,
			{"SimplifyOuterJoins", simplifyOuterJoins, false},
			push, trivial, propagate,
			{"RemoveDistincts", downward(removeDistincts), false},
			{"MergeUnions", upward(mergeUnions), false},
			{"PushLimits", downward(pushLimits), false},
			{"RemoveSorts", downward(removeSorts), false},
			prune,
		}},
		{rules: []rule{
			{"DeriveFilters", deriveFilters, false},
			{"InferFilters", inferFilters, false},
			{"PushSemiJoins", pushSemiJoins, false},
			{"ReorderJoins", reorderJoins, false},
			{"JoinWindowTotals", downward(joinWindowTotals), false},
		}},
		{repeat: true, rules: []rule{push, merge, simplify, trivial, propagate, prune, collapse}},
		{rules: []rule{{"ExtractCommonExpressions", downward(extractCommonExpressions), false}}},
	}
}

// expressionRules run together, as SimplifyExpressions.
func expressionRules() []expressionRule {
	return []expressionRule{
		{"FoldConstants", foldConstants},
		{"PropagateNulls", propagateNulls},
		{"SimplifyBooleans", simplifyBooleans},
		{"FactorDisjunctions", factorDisjunctions},
		{"SimplifyConditionals", simplifyConditionals},
		{"UnwrapCasts", unwrapCasts},
	}
}

// sparkNames gives the rule that does the work of each of these rules of Spark.
var sparkNames = map[string]string{
	"BooleanSimplification": "SimplifyBooleans", "CollapseProject": "CollapseProjects",
	"ColumnPruning": "PruneColumns", "CombineFilters": "MergeFilters", "CombineUnions": "MergeUnions",
	"ConstantFolding": "FoldConstants", "CostBasedJoinReorder": "ReorderJoins",
	"EliminateOuterJoin": "SimplifyOuterJoins", "EliminateSorts": "RemoveSorts",
	"InferFiltersFromConstraints": "InferFilters", "LimitPushDown": "PushLimits",
	"NullPropagation": "PropagateNulls", "PropagateEmptyRelation": "PropagateEmptyRelations",
	"PruneFilters": "RemoveTrivialFilters", "PushDownLeftSemiAntiJoin": "PushSemiJoins",
	"PushDownPredicates": "PushFilters", "PushExtraPredicateThroughJoin": "DeriveFilters",
	"RemoveRedundantAggregates": "RemoveDistincts", "ReorderJoin": "ReorderJoins", "UnwrapCastInBinaryComparison": "UnwrapCasts",
}
