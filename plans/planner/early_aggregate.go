package planner

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

const (
	// minEarlyRows is the least input for which an aggregate is worth starting early.
	minEarlyRows = 100_000
	// fewStrings is a number of different strings that group as cheaply as integers, by their dictionary codes.
	fewStrings = 256
)

// earlyStart is a place, below some joins or an Expand, where an aggregate's partial step could run.
// There it groups by a join's narrow key instead of the columns that the key leads to, and each row only once.
type earlyStart struct {
	input logical.Plan
	// read holds the columns that the operators above read, apart from the functions.
	read      expr.IDSet
	functions aggregateFunctions
	// restore puts those operators back over a plan that gives the read columns and the functions' states.
	restore func(logical.Plan) logical.Plan
}

// startEarly returns node's input with the partial step inside it, if estimates say that this is much cheaper.
func (p *planner) startEarly(node *logical.Aggregate, functions aggregateFunctions) (logical.Plan, bool) {
	rows := p.estimator.Rows(node.Child)
	if rows < minEarlyRows || len(node.GroupBy) == 0 || slices.ContainsFunc(functions, mustStayOnTop) {
		return nil, false
	}
	rowCost := p.groupingCost(node.GroupBy, functions)
	var best *earlyStart
	var bestStep *logical.Aggregate
	bestCost := 0.7 * rows * rowCost
	start := &earlyStart{
		input: node.Child, read: expr.References(node.GroupBy...), functions: functions,
		restore: func(input logical.Plan) logical.Plan { return input },
	}
	for start = p.descend(start); start != nil; start = p.descend(start) {
		keys := expr.Exprs(start.read.Keep(start.input.Output()))
		step := &logical.Aggregate{GroupBy: keys, List: slices.Concat(keys, statesOf(functions)), Child: start.input}
		input := p.estimator.Rows(start.input)
		// Several partitions have each group, so about twice as many rows are left.
		left := min(1, 2*p.estimator.Rows(step)/input)
		if cost := input*p.groupingCost(keys, functions) + left*rows*rowCost; len(keys) > 0 && cost < bestCost {
			best, bestStep, bestCost = start, step, cost
		}
	}
	if best == nil {
		return nil, false
	}
	p.earlySteps[bestStep] = inMode(best.functions, physical.Partial)
	return best.restore(bestStep), true
}

// mustStayOnTop is true of a function that depends on order, or whose state may be large.
func mustStayOnTop(f physical.AggregateFunction) bool {
	return !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, expr.BuiltinName(f.Call.Function))
}

// mayFail is true of a function that must not meet the rows which a join drops.
func mayFail(f physical.AggregateFunction) bool {
	return expr.MayFail(f.Call) || expr.BuiltinName(f.Call.Function) == "sum" && f.Call.Args[0].Type() == types.Long
}

func statesOf(functions aggregateFunctions) []expr.Expr {
	var states []expr.Expr
	for _, function := range functions {
		states = append(states, expr.Exprs(function.State)...)
	}
	return states
}

// groupingCost compares the work that aggregates do for a row.
func (p *planner) groupingCost(keys []expr.Expr, functions aggregateFunctions) float64 {
	cost := float64(len(keys) + len(functions))
	for i, key := range keys {
		if key.Type() == types.String && p.estimator.Groups(keys[i:i+1], fewStrings+1) > fewStrings {
			cost += 3
		}
	}
	return cost
}

// descend moves a start below one more operator, or returns nil.
func (p *planner) descend(from *earlyStart) *earlyStart {
	var next *earlyStart
	states := statesOf(from.functions)
	switch node := from.input.(type) {
	case *logical.Project:
		list := slices.DeleteFunc(slices.Clone(node.List), func(item expr.Expr) bool { return !from.read.Has(expr.ColumnID(item)) })
		next = from.below(node.Child, list, node.List, func(child logical.Plan) logical.Plan {
			return &logical.Project{List: slices.Concat(list, states), Child: child}
		})
	case *logical.Expand:
		next = from.belowExpand(node, states)
	case *logical.Join:
		next = p.belowJoin(from, node)
	}
	if next == nil || slices.ContainsFunc(from.input.Expressions(), expr.Volatile) {
		return nil
	}
	return next
}

// below moves a start to input, under an operator that still reads reads, and that computed list.
func (from *earlyStart) below(input logical.Plan, reads, list []expr.Expr, restore func(logical.Plan) logical.Plan) *earlyStart {
	next := &earlyStart{
		input: input, read: expr.References(reads...), functions: slices.Clone(from.functions),
		restore: func(child logical.Plan) logical.Plan { return from.restore(restore(child)) },
	}
	available, columns := expr.SetOf(input.Output()), expr.ToAttributes(list)
	for i, function := range next.functions {
		call := expr.Replace(function.Call, func(e expr.Expr) expr.Expr {
			if column, ok := e.(*expr.Attribute); ok {
				if position := expr.IndexOf(columns, column.ID); position >= 0 {
					return expr.Unalias(list[position])
				}
			}
			return nil
		})
		if !available.Covers(call) || expr.Volatile(call) || expr.Contains[*expr.Subquery](call) {
			return nil
		}
		next.functions[i].Call = call.(*expr.AggregateCall)
	}
	return next
}

// belowExpand counts on the columns that an Expand passes on unchanged keeping their IDs.
func (from *earlyStart) belowExpand(node *logical.Expand, states []expr.Expr) *earlyStart {
	narrowed := &logical.Expand{Attributes: slices.Concat(from.read.Keep(node.Attributes), expr.ToAttributes(states))}
	var reads []expr.Expr
	for _, projection := range node.Projections {
		var kept []expr.Expr
		for i, column := range node.Attributes {
			if from.read.Has(column.ID) {
				kept = append(kept, projection[i])
			}
		}
		reads, narrowed.Projections = append(reads, kept...), append(narrowed.Projections, slices.Concat(kept, states))
	}
	return from.below(node.Child, reads, nil, func(child logical.Plan) logical.Plan { return narrowed.WithChildren([]logical.Plan{child}) })
}

// belowJoin moves to the larger side, unless the join pads that with NULLs. A state that
// the join repeats or drops counts as its rows would have.
func (p *planner) belowJoin(from *earlyStart, node *logical.Join) *earlyStart {
	side, padding := 0, logical.RightOuter
	if node.Type <= logical.FullOuter && p.estimator.Rows(node.Right) > p.estimator.Rows(node.Left) {
		side, padding = 1, logical.LeftOuter
	}
	if node.Type == padding || node.Type == logical.FullOuter || slices.ContainsFunc(from.functions, mayFail) {
		return nil
	}
	sides := node.Children()
	reads := append(expr.Exprs(from.read.Keep(sides[side].Output())), node.Expressions()...)
	return from.below(sides[side], reads, nil, func(child logical.Plan) logical.Plan {
		sides[side] = child
		return node.WithChildren(sides)
	})
}
