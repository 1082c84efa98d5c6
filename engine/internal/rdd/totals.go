package rdd

import (
	"errors"
	"sync"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/expr"
)

// combiner is a Combiner as one run uses it.
type combiner struct {
	*Combiner
	create, add *bound
	// reduction gives add as aggregates, or says why not.
	reduction func() (*reduction, error)
}

// bindCombiner gives nil for nil.
func (r *run) bindCombiner(c *Combiner) *combiner {
	if c == nil {
		return nil
	}
	bound := &combiner{Combiner: c, create: r.prepare(c.Create), add: r.prepare(c.Add)}
	bound.reduction = sync.OnceValues(bound.lift)
	return bound
}

// totals has one for each group.
type totals interface {
	// add takes the group of each row, or nil if there is only one, and the first rows of the groups that are new.
	// It returns a bound on the bytes that the totals have grown by.
	add(values *field, rows int, groups, fresh []int32, s *column.Scratch) (int64, error)
	results() (objects.Slice, error)
}

func (c *combiner) newTotals(t *task, arena *memory.Arena) (totals, error) {
	if c.Count {
		return &counts{combiner: c, t: t}, nil
	}
	if reduction, err := c.reduction(); err == nil {
		return reduction.start(t, c, arena)
	}
	return &folded{combiner: c, t: t, totals: objects.Slice{Type: c.Total}}, nil
}

type counts struct {
	*combiner
	t      *task
	counts []int64
}

func (c *counts) add(values *field, _ int, groups, fresh []int32, _ *column.Scratch) (int64, error) {
	c.counts = append(c.counts, make([]int64, len(fresh))...)
	if c.ofTotals {
		for row, count := range objects.As[int64](values.objects(c.t)) {
			c.counts[groups[row]] += count
		}
	} else {
		for _, group := range groups {
			c.counts[group]++
		}
	}
	return int64(len(fresh) * c.Total.Size()), nil
}

func (c *counts) results() (objects.Slice, error) { return objects.View(c.Total, c.counts), nil }

// folded keeps totals as Go objects, and calls the funcs.
type folded struct {
	*combiner
	t      *task
	totals objects.Slice
	// measured is the size that the totals had when they were last measured, and since then unmeasured bytes were added to them.
	measured, unmeasured int64
}

func (f *folded) add(given *field, rows int, groups, fresh []int32, s *column.Scratch) (int64, error) {
	values := given.owned(f.t)
	if len(fresh) > 0 {
		first, err := f.first(values, fresh)
		if err != nil {
			return 0, err
		}
		f.totals.Append(first)
	}
	grown := f.growth(values, len(fresh))
	if len(fresh) > 0 && f.Zero.Len == 0 {
		rest := others(fresh, rows, s)
		if values = values.Take(rest); groups != nil {
			for i, row := range rest {
				groups[i] = groups[row]
			}
			groups = groups[:len(rest)]
		}
	}
	if f.combiner.add == nil {
		return grown, nil
	}
	return grown, f.combiner.add.fold(f.t.Context, f.totals, groups, values)
}

func (f *folded) first(values objects.Slice, fresh []int32) (objects.Slice, error) {
	switch {
	case f.Zero.Len > 0:
		return f.Zero.Repeat(len(fresh)), nil
	case f.create == nil:
		first := values.Take(fresh)
		first.Compact()
		return first, nil
	}
	created, err := f.create.call(f.t.Context, len(fresh), values.Take(fresh))
	// A func may start every total from one slice or map that it captured.
	for i := 0; i < len(fresh) && f.Total.Mutable(); i++ {
		created[0].Cut(i, i+1).Detach()
	}
	return created[0], err
}

// growth measures totals that can grow only each time that they may have doubled.
func (f *folded) growth(values objects.Slice, fresh int) int64 {
	if f.Total.Flat() {
		return int64(fresh * f.Total.Size())
	}
	if f.unmeasured += values.Bytes() + int64(fresh*f.Total.Size()); f.unmeasured < f.measured/2 {
		return 0
	}
	before := f.measured
	f.measured, f.unmeasured = max(before, f.totals.Bytes()), 0
	return f.measured - before
}

// others lists the rows that are not among some ascending ones.
func others(skipped []int32, rows int, s *column.Scratch) []int32 {
	rest := column.Alloc[int32](s, rows)[:0]
	for row := range int32(rows) {
		if len(skipped) > 0 && skipped[0] == row {
			skipped = skipped[1:]
		} else {
			rest = append(rest, row)
		}
	}
	return rest
}

func (f *folded) results() (objects.Slice, error) { return f.totals, nil }

// reduction is a reducer as aggregates.
type reduction struct {
	// arguments gives those of all the calls, from a column of values.
	arguments lifted
	calls     []*expr.AggregateCall
	// total is an expression over a column for each of the calls.
	total   expr.Expr
	outputs []*expr.Attribute
}

func (c *combiner) lift() (*reduction, error) {
	if c.add == nil || c.create != nil || c.add.signature.In(1) != c.Total.Go {
		return nil, errors.New("the totals are not simply values")
	}
	value, err := attributeOf(c.Total.Go)
	if err != nil {
		return nil, err
	}
	reducer, err := c.add.LiftReducer(value)
	if err != nil {
		return nil, err
	}
	r := &reduction{arguments: lifted{parameters: []*expr.Attribute{value}}}
	r.arguments.Check = reducer.Check
	r.total = expr.TransformUp(reducer.Results[0], func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.AggregateCall)
		if !ok {
			return e
		}
		r.calls, r.outputs = append(r.calls, call), append(r.outputs, expr.NewAttribute("total", call.Type(), true))
		r.arguments.Results = append(r.arguments.Results, call.Args...)
		return r.outputs[len(r.outputs)-1]
	})
	r.arguments.results = make([]*objects.Type, len(r.arguments.Results))
	return r, nil
}

// aggregated keeps totals in the engine's accumulators.
type aggregated struct {
	*reduction
	combiner     *combiner
	t            *task
	arguments    applier
	accumulators []aggregate.Accumulator
	groups       int
}

func (r *reduction) start(t *task, c *combiner, arena *memory.Arena) (_ totals, err error) {
	a := &aggregated{reduction: r, combiner: c, t: t}
	for _, call := range r.calls {
		a.accumulators = append(a.accumulators, call.Function.(aggregate.Function).NewAccumulator(call, arena))
	}
	a.arguments, err = r.arguments.applier(t)
	return a, err
}

func (a *aggregated) add(values *field, rows int, groups, fresh []int32, s *column.Scratch) (grown int64, err error) {
	if len(fresh) > 0 {
		a.groups += len(fresh)
		for _, accumulator := range a.accumulators {
			accumulator.Grow(a.groups)
		}
		if grown = int64(2 * len(fresh) * a.combiner.Total.Size()); !a.combiner.Total.Flat() {
			first := values.take(fresh, s)
			grown = 2 * first.objects(a.t).Bytes()
		}
	}
	if zero := a.combiner.Zero; zero.Len > 0 && len(fresh) > 0 {
		zeros := fieldOf(zero.Take(make([]int32, len(fresh))))
		if err := a.update(&zeros, aggregate.Rows{Len: len(fresh), Groups: s.Sequence(a.groups-len(fresh), a.groups)}, s); err != nil {
			return 0, err
		}
	}
	// Rows that name no few groups are added in their order, as the func would add them.
	return grown, a.update(values, aggregate.Rows{Len: rows, Groups: groups}, s)
}

func (a *aggregated) update(values *field, rows aggregate.Rows, s *column.Scratch) error {
	arguments, err := a.arguments(rows.Len, []*field{values}, s)
	for i := 0; i < len(a.calls) && err == nil; i++ {
		vectors := s.Vectors(len(a.calls[i].Args))
		for k := range vectors {
			vectors[k], arguments = arguments[0].vector, arguments[1:]
		}
		err = a.accumulators[i].Update(rows, vectors, s)
	}
	return err
}

func (a *aggregated) results() (objects.Slice, error) {
	totals := objects.Slice{Type: a.combiner.Total}
	program, err := eval.Compile([]expr.Expr{a.total}, a.outputs, a.t.environment())
	var s column.Scratch
	for from := 0; from < a.groups && err == nil; from += column.BatchRows {
		s.Reset()
		b := &column.Batch{Rows: min(column.BatchRows, a.groups-from), Columns: s.Vectors(len(a.calls))}
		for i := 0; i < len(a.calls) && err == nil; i++ {
			b.Columns[i], err = a.accumulators[i].Results(from, from+b.Rows, &s)
		}
		if err == nil {
			b.Columns, err = program.Run(b, &s)
		}
		if err == nil {
			totals.Append(decode(totals.Type, b.Columns[0]))
		}
	}
	return totals, err
}
