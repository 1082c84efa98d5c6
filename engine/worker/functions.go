package worker

import (
	"cmp"
	"slices"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/parser"
	"gospark/plans/types"
)

// mostGroups is how many groups Combine holds before it sends their states on.
const mostGroups = 1 << 18

// bind gives a function's call for the columns that Spark sent, and the program of what pick takes from that call.
func (r *run) bind(f typed.Function, columns []*column.Vector, pick func(*expr.Call) []expr.Expr) (*expr.Call, *eval.Program, error) {
	input := make([]*expr.Attribute, len(columns))
	for i, v := range columns {
		input[i] = expr.NewAttribute("", v.Type, true)
	}
	call, err := typed.Bound(f, expr.Exprs(input))
	if err != nil {
		return nil, nil, err
	}
	program, err := eval.Compile(pick(call), input, &eval.Env{TimeZone: r.zone, Context: r.ctx, Partition: r.partition})
	return call, program, err
}

// call runs a UDF.
func (r *run) call() error {
	result, err := parser.DataType(r.Result)
	if err != nil {
		return err
	}
	udf, err := r.Recipe.UDF(r.parts(), result)
	if err != nil {
		return err
	}
	var program *eval.Program
	return r.read(func(b *column.Batch) (err error) {
		if b.Columns = b.Columns[:r.Arguments]; program == nil {
			if _, program, err = r.bind(udf.Prepare(r.environment()), b.Columns, func(call *expr.Call) []expr.Expr { return []expr.Expr{call} }); err != nil {
				return err
			}
		}
		results, err := program.Run(b, &r.scratch)
		if err != nil {
			return err
		}
		return r.write(results, b.Rows)
	})
}

// aggregation is an Aggregator's call.
type aggregation struct {
	*typed.Aggregator
	call      *expr.AggregateCall
	arguments *eval.Program
}

func (r *run) newAggregation(columns []*column.Vector) (*aggregation, error) {
	aggregator, err := r.Recipe.Aggregator(r.parts())
	if err != nil {
		return nil, err
	}
	a := &aggregation{Aggregator: aggregator.Prepare(r.environment())}
	call, arguments, err := r.bind(a.Aggregator, columns, func(call *expr.Call) []expr.Expr { return call.Args })
	if err != nil {
		return nil, err
	}
	a.call, a.arguments = &expr.AggregateCall{Function: a.Aggregator, Args: call.Args, Signature: call.Signature}, arguments
	return a, nil
}

func (a *aggregation) start() aggregate.Merger {
	return a.NewAccumulator(a.call, nil).(aggregate.Merger)
}

func (a *aggregation) update(totals aggregate.Merger, groups []int32, columns []*column.Vector, s *column.Scratch) error {
	if len(groups) == 0 {
		return nil
	}
	args, err := a.arguments.Run(&column.Batch{Columns: columns, Rows: len(groups)}, s)
	if err != nil {
		return err
	}
	return totals.Update(aggregate.Rows{Len: len(groups), Groups: groups}, args, s)
}

// finishGroups gives a result for each list of arguments or states. Beside states, Spark sends a NULL of each argument's type.
func (r *run) finishGroups() error {
	var a *aggregation
	return r.read(func(b *column.Batch) (err error) {
		columns, groups := r.elements(b.Columns[0])
		if a == nil {
			if r.Kind == task.Fold {
				a, err = r.newAggregation(columns)
			} else {
				a, err = r.newAggregation(b.Columns[1:])
			}
			if err != nil {
				return err
			}
		}
		totals := a.start()
		if totals.Grow(b.Rows); r.Kind == task.Fold {
			err = a.update(totals, groups, columns, &r.scratch)
		} else if len(groups) > 0 {
			err = totals.Merge(aggregate.Rows{Len: len(groups), Groups: groups}, columns[1:], &r.scratch)
		}
		if err != nil {
			return err
		}
		results, err := totals.Results(0, b.Rows, &r.scratch)
		if err != nil {
			return err
		}
		return r.write([]*column.Vector{results}, b.Rows)
	})
}

// elements gives the fields of the structs in some lists, and the list that each came from. It puts states in their order.
func (r *run) elements(lists *column.Vector) (fields []*column.Vector, groups []int32) {
	fields = lists.Children[0].Children
	positions := []int32{}
	for group, span := range lists.Spans[:lists.Len] {
		for position := span.Start; position < span.Start+span.Len; position++ {
			positions, groups = append(positions, position), append(groups, int32(group))
		}
		if r.Kind == task.Merge {
			slices.SortFunc(positions[len(positions)-int(span.Len):], func(a, b int32) int {
				return cmp.Compare(fields[0].IntAt(int(a)), fields[0].IntAt(int(b)))
			})
		}
	}
	return column.TakeAll(fields, positions, &r.scratch), groups
}

// combiner holds the groups of a partition.
type combiner struct {
	*aggregation
	totals  aggregate.Merger
	numbers map[string]int32
	keys    []*column.Builder
	counts  []int64
	// order is the same for the states that are sent together, and grows as the rows do.
	order int64
}

// combine folds each partition's rows before the shuffle.
func (r *run) combine() error {
	c := &combiner{numbers: map[string]int32{}, order: int64(r.partition) << 32}
	var s column.Scratch
	err := r.read(func(b *column.Batch) (err error) {
		defer s.Reset()
		if c.aggregation == nil {
			if c.aggregation, err = r.newAggregation(b.Columns[r.Keys:]); err != nil {
				return err
			}
			c.totals = c.start()
			for _, key := range b.Columns[:r.Keys] {
				c.keys = append(c.keys, column.NewBuilder(key.Type))
			}
		}
		groups := c.number(b.Columns[:r.Keys], b.Rows, &s)
		c.totals.Grow(len(c.counts))
		if err := c.update(c.totals, groups, b.Columns[r.Keys:], &s); err != nil || len(c.counts) < mostGroups {
			return err
		}
		return c.send(r)
	})
	if err != nil || len(c.counts) == 0 {
		return err
	}
	return c.send(r)
}

// number gives the group of each row.
func (c *combiner) number(keys []*column.Vector, rows int, s *column.Scratch) []int32 {
	groups := column.Alloc[int32](s, rows)
	var key []byte
	for row := range groups {
		key = column.AppendRowKey(key[:0], keys, row)
		group, known := c.numbers[string(key)]
		if !known {
			group = int32(len(c.counts))
			c.numbers[string(key)], c.counts = group, append(c.counts, 0)
			for i, v := range keys {
				c.keys[i].AppendRow(v, row)
			}
		}
		groups[row] = group
		c.counts[group]++
	}
	return groups
}

func (c *combiner) send(r *run) error {
	// States panics with the error of a buffer that fits no column.
	return closure.Guard(c.Name(), func() error {
		var columns []*column.Vector
		for _, keys := range c.keys {
			columns = append(columns, keys.Vector())
			defer keys.Reset()
		}
		rows, s := len(c.counts), &r.scratch
		order := column.Of(types.Long, slices.Repeat([]int64{c.order}, rows), nil, s)
		states := &column.Vector{
			Type: task.StateType(c.call.Signature.State), Len: rows, Children: append([]*column.Vector{order}, c.totals.States(0, rows, s)...),
		}
		columns = append(columns, column.Of(types.Long, c.counts, nil, s), states)
		c.totals, c.numbers, c.counts, c.order = c.start(), map[string]int32{}, nil, c.order+1
		return r.write(columns, rows)
	})
}
