package planner

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

type aggregateFunctions = []physical.AggregateFunction

// aggregate plans node, whose keys the optimizer has made plain columns.
func (p *planner) aggregate(node *logical.Aggregate) planned {
	keys := node.GroupBy
	if functions, ok := p.earlySteps[node]; ok {
		return p.firstStep(p.plan(node.Child), node.Child, keys, functions)
	}
	functions, list := splitAggregates(p.expressions(node.List))
	distinct := slices.DeleteFunc(slices.Clone(functions), func(f physical.AggregateFunction) bool { return !f.Call.Distinct })
	hasNoPartial := slices.ContainsFunc(functions, func(f physical.AggregateFunction) bool { return len(f.State) == 0 })
	input, first, last := node.Child, physical.Partial, physical.Complete
	if len(distinct) == 0 && !hasNoPartial {
		if started, ok := p.startEarly(node, functions); ok {
			input, first, last = started, physical.PartialMerge, physical.Final
		}
	}
	in := p.plan(input)
	switch {
	case len(keys) > 0 && in.layout.clusters(keys), hasNoPartial, len(distinct) > 0 && !p.deduplicatesFirst(node, distinct):
		return p.aggregateStep(p.clustered(in, keys), keys, inMode(functions, last), list)
	case len(distinct) > 0:
		in, functions = p.deduplicate(in, input, keys, functions, distinct[0].Call.Args)
		in = p.partialStep(in, keys, functions)
	default:
		in = p.firstStep(in, input, keys, inMode(functions, first))
	}
	calls := expr.Exprs(expr.Collect[*expr.AggregateCall](node.List...))
	in = p.shared(p.clustered(in, keys), &logical.Aggregate{GroupBy: keys, List: calls, Child: node.Child})
	return p.aggregateStep(in, keys, inMode(functions, physical.Final), list)
}

// splitAggregates finds each different call in list, and rewrites list over their results.
func splitAggregates(list []expr.Expr) (functions aggregateFunctions, rewritten []expr.Expr) {
	// Calls are sought only among those that read the same first column, so that wide tables stay linear.
	byColumn := map[expr.ID][]int{}
	result := func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.AggregateCall)
		if !ok {
			return nil
		}
		var first expr.ID
		if read := expr.Collect[*expr.Attribute](call); len(read) > 0 {
			first = read[0].ID
		}
		for _, i := range byColumn[first] {
			if expr.Equal(functions[i].Call, call) {
				return functions[i].Result
			}
		}
		function := physical.AggregateFunction{
			Call:   call,
			State:  expr.AttributesOf(&types.StructType{Fields: call.Signature.State}),
			Result: expr.NewAttribute(expr.SQL(call), call.Type(), call.Nullable()),
		}
		byColumn[first], functions = append(byColumn[first], len(functions)), append(functions, function)
		return function.Result
	}
	rewritten, _ = expr.MapSlice(list, func(item expr.Expr) expr.Expr { return expr.Replace(item, result) })
	return functions, rewritten
}

// manyGroups is enough for an exchange by their keys to keep every core busy.
const manyGroups = 10_000

// perCoreRows is the least input for which perCore matters.
const perCoreRows = 1 << 20

// perCore joins the partitions of in, which has the rows of node, into one for each core if many groups would
// otherwise come out of every one of them, to be shuffled and grouped again.
func (p *planner) perCore(in planned, node logical.Plan, keys []expr.Expr) planned {
	if !p.mayJoinPartitions(in, node) || p.settings.SortAggregate {
		return in
	}
	rows := p.estimator.Rows(node)
	if groups := p.estimator.Groups(keys, rows); groups < manyGroups || groups > rows/2 || slices.ContainsFunc(keys, expr.Volatile) {
		return in
	}
	return p.coalescedPerCore(in)
}

// mayJoinPartitions reports whether in, which has the rows of node, is large, and in no layout that is worth keeping.
func (p *planner) mayJoinPartitions(in planned, node logical.Plan) bool {
	return (!in.layout.known || in.layout.kind == physical.RoundRobinPartitioning) && p.estimator.Rows(node) >= perCoreRows
}

func (p *planner) coalescedPerCore(in planned) planned {
	return planned{Plan: &physical.Coalesce{Unary: in.unary(), Partitions: p.settings.Parallelism}}
}

// deduplicatesFirst reports whether one grouping by their arguments can deduplicate the input of all the
// distinct functions, and is worth it: that it removes rows, or spreads the work of few groups.
func (p *planner) deduplicatesFirst(node *logical.Aggregate, distinct aggregateFunctions) bool {
	args, rows := distinct[0].Call.Args, p.estimator.Rows(node.Child)
	if p.estimator.Groups(node.GroupBy, rows) >= manyGroups && p.estimator.Groups(slices.Concat(node.GroupBy, args), rows) > rows/2 {
		return false
	}
	return !slices.ContainsFunc(distinct, func(f physical.AggregateFunction) bool {
		return f.Call.Filter != nil || !slices.EqualFunc(f.Call.Args, args, expr.Equal)
	})
}

// deduplicate groups by the arguments of the distinct functions as well as by
// keys. It returns the functions of the next step, which starts the distinct ones and merges the rest.
func (p *planner) deduplicate(in planned, input logical.Plan, keys []expr.Expr, functions aggregateFunctions, args []expr.Expr) (planned, aggregateFunctions) {
	wider, columns := slices.Clone(keys), slices.Clone(args)
	for i, arg := range args {
		if _, isConstant := arg.(*expr.Literal); isConstant && (len(wider) > len(keys) || i < len(args)-1) {
			continue
		}
		if _, isColumn := arg.(*expr.Attribute); !isColumn {
			arg = expr.NewAlias(arg, expr.SQL(arg))
		}
		if columns[i] = expr.ToAttribute(arg); expr.Index(wider, arg) < 0 {
			wider = append(wider, arg)
		}
	}
	plain := slices.DeleteFunc(slices.Clone(functions), func(f physical.AggregateFunction) bool { return f.Call.Distinct })
	in = p.firstStep(in, input, wider, inMode(plain, physical.Partial))
	if wider = expr.Exprs(expr.ToAttributes(wider)); !in.layout.clusters(wider) {
		in = p.partialStep(p.clustered(in, wider), wider, inMode(plain, physical.PartialMerge))
	}
	in.Plan.(*physical.Aggregate).Deduplicates = true
	next := inMode(functions, physical.PartialMerge)
	for i, function := range next {
		if function.Call.Distinct {
			next[i].Mode, next[i].Call = physical.Partial, function.Call.WithChildren(columns).(*expr.AggregateCall)
		}
	}
	return in, next
}

func inMode(functions aggregateFunctions, mode physical.AggregateMode) aggregateFunctions {
	functions = slices.Clone(functions)
	for i := range functions {
		functions[i].Mode = mode
	}
	return functions
}

// firstStep is partialStep over the rows of node as they come.
func (p *planner) firstStep(in planned, node logical.Plan, keys []expr.Expr, functions aggregateFunctions) planned {
	values, _ := expr.MapSlice(keys, expr.Unalias)
	out := p.partialStep(p.perCore(in, node, values), keys, functions)
	out.Plan.(*physical.Aggregate).FewRepeats = p.estimator.SeldomRepeat(values, p.estimator.Rows(node))
	return out
}

// partialStep adds an operator that gives its keys and its functions' states.
func (p *planner) partialStep(in planned, keys []expr.Expr, functions aggregateFunctions) planned {
	grouped := (&physical.Aggregate{Keys: keys, Functions: functions}).Grouped()
	return p.aggregateStep(in, keys, functions, expr.Exprs(grouped))
}

func (p *planner) aggregateStep(in planned, keys []expr.Expr, functions aggregateFunctions, list []expr.Expr) planned {
	step := &physical.Aggregate{Sorted: p.settings.SortAggregate, Keys: keys, Functions: functions, List: list}
	if step.Sorted {
		values, _ := expr.MapSlice(keys, expr.Unalias)
		in = sorted(in, ascending(values), false)
	} else {
		in.order = nil
	}
	step.Unary = in.unary()
	return in.through(step, keys).through(step, list)
}
