// Package optimizer rewrites a resolved logical plan as a cheaper one that
// gives the same rows. It may import estimate, logical, expr, conf, types and sqlerr.
package optimizer

import (
	"slices"
	"strings"

	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Environment is what the optimizer needs of the engine.
type Environment struct {
	Settings conf.Settings
	// Evaluate computes an expression that reads no column.
	Evaluate func(expr.Expr) (types.Value, error)
	// Function finds a built-in function by name.
	Function func(name string) (expr.Function, bool)
	// Trace, if set, is told of each change to the plan.
	Trace func(Rewrite)
}

// Rewrite is one change to a plan, or to the plan of one of its subqueries.
type Rewrite struct {
	// Rules has several names where rules on expressions worked together.
	Rules         []string
	Before, After logical.Plan
}

// Optimize rewrites a resolved plan, in which no two nodes define one column ID. The result has the same columns by
// position, though their names and IDs may differ.
func Optimize(plan logical.Plan, env Environment) (logical.Plan, error) {
	o := &optimizer{Environment: env, simplest: map[expr.Expr]bool{}}
	for _, rule := range expressionRules() {
		if o.enabled(rule.name) {
			o.expressionRules = append(o.expressionRules, rule)
		}
	}
	plan = o.optimize(o.run(plan, normalization()))
	if o.err != nil {
		return nil, o.err
	}
	return plan, nil
}

// RuleNames lists the rules that Settings.ExcludedRules can switch off.
func RuleNames() []string {
	var names []string
	for _, rule := range expressionRules() {
		names = append(names, rule.name)
	}
	for _, batch := range batches() {
		for _, rule := range batch.rules {
			if !rule.required && !slices.Contains(names, rule.name) {
				names = append(names, rule.name)
			}
		}
	}
	return names
}

type optimizer struct {
	Environment
	expressionRules []expressionRule
	// simplest holds the Ands and Ors that no rule can improve, so that a change at the end of a long chain does not walk it again.
	simplest map[expr.Expr]bool
	// fired names the rules on expressions that have changed something in this pass.
	fired []string
	err   error
}

// maxRounds ends a batch whose rules still find work. The plan is right after any round.
const maxRounds = 50

func (o *optimizer) optimize(plan logical.Plan) logical.Plan {
	for _, batch := range batches() {
		plan = o.run(plan, batch)
	}
	return o.optimizeSubqueries(plan)
}

// run applies the rules of b in turn: once or, if it repeats, until each has seen the plan and left it alone.
func (o *optimizer) run(plan logical.Plan, b batch) logical.Plan {
	steps := len(b.rules)
	if b.repeat {
		steps *= maxRounds
	}
	for step, idle := 0, 0; step < steps && idle < len(b.rules) && o.err == nil; step++ {
		before := plan
		if plan = o.apply(b.rules[step%len(b.rules)], plan); plan == before {
			idle++
		} else {
			idle = 0
		}
	}
	return plan
}

func (o *optimizer) apply(r rule, plan logical.Plan) logical.Plan {
	if !r.required && !o.enabled(r.name) {
		return plan
	}
	o.fired = nil
	result := r.apply(o, plan)
	if result != plan && o.Trace != nil {
		if o.fired == nil {
			o.fired = []string{r.name}
		}
		o.Trace(Rewrite{Rules: o.fired, Before: plan, After: result})
	}
	return result
}

// enabled accepts our name for a rule or Spark's, with or without its package.
func (o *optimizer) enabled(name string) bool {
	return !slices.ContainsFunc(o.Settings.ExcludedRules, func(excluded string) bool {
		excluded = strings.TrimSpace(excluded[strings.LastIndex(excluded, ".")+1:])
		return excluded == name || sparkNames[excluded] == name
	})
}

// optimizeSubqueries optimizes the uncorrelated scalar subqueries, which are the only ones left by now.
func (o *optimizer) optimizeSubqueries(plan logical.Plan) logical.Plan {
	optimized := map[expr.Plan]logical.Plan{}
	return logical.TransformUp(plan, func(p logical.Plan) logical.Plan {
		return mapSubqueries(p, func(subquery *expr.Subquery) logical.Plan {
			if optimized[subquery.Plan] == nil {
				optimized[subquery.Plan] = o.optimize(subquery.Plan.(logical.Plan))
			}
			return optimized[subquery.Plan]
		})
	})
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// bind calls a built-in function whose parameters take args as they are.
func (o *optimizer) bind(name string, args ...expr.Expr) (expr.Function, expr.Signature) {
	function, ok := o.Function(name)
	if !ok {
		o.fail(sqlerr.Internal("The optimizer needs the function %s.", name))
		return nil, expr.Signature{Result: types.Long}
	}
	signature, err := function.Bind(args)
	if err != nil {
		o.fail(err)
		signature.Result = types.Long
	}
	return function, signature
}

func (o *optimizer) aggregateCall(name string, args ...expr.Expr) *expr.AggregateCall {
	function, signature := o.bind(name, args...)
	return &expr.AggregateCall{Function: function, Args: args, Signature: signature}
}

func (o *optimizer) countRows() *expr.AggregateCall {
	return o.aggregateCall("count", expr.NewLiteral(int64(1), types.Integer))
}

// numberRows adds a column that numbers the rows of each partition from 1.
func (o *optimizer) numberRows(p logical.Plan, partitionBy []expr.Expr, order []*expr.SortOrder) (logical.Plan, *expr.Attribute) {
	function, signature := o.bind("row_number")
	number := expr.NewAlias(&expr.WindowCall{
		Function:    &expr.Call{Function: function, Signature: signature},
		PartitionBy: partitionBy,
		OrderBy:     order,
		Frame:       &expr.Frame{Upper: expr.Bound{Kind: expr.CurrentRow}},
	}, "_row_number")
	return &logical.Window{Calls: []expr.Expr{number}, Child: p}, expr.ToAttribute(number)
}
