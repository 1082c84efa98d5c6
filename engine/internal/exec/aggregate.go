package exec

import (
	"slices"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

// trial says that a partial aggregate whose first rows make more than a share of
// as many groups stops grouping, since the final one will have to do it all again.
type trial struct {
	rows  int
	share float64
}

// Keys that come in turns repeat only late, so the early trial needs statistics on its side.
var earlyTrial, lateTrial = trial{1 << 14, 0.9}, trial{1 << 19, 0.8}

// nestedBytes is a guess at the Go heap that a nested key or state takes.
const nestedBytes = 512

// aggregation is an opened physical.Aggregate.
type aggregation struct {
	*physical.Aggregate
	// inputs computes the keys, and then the inputs of the functions that have no filter.
	inputs    compiler[*eval.Program]
	functions []aggregateFunction
	// repeatsAllowed says that a later aggregate merges groups that come out twice.
	repeatsAllowed bool
	// rawWidth is the number of the input's columns if a function with a filter reads them, and else zero.
	rawWidth int
	// heapBytes is about what a group keeps on the Go heap.
	heapBytes int64
}

type aggregateFunction struct {
	physical.AggregateFunction
	implementation aggregate.Function
	// from and to are its columns of aggregation.inputs.
	from, to int
	// A function with a filter computes its own inputs, since they may fail on the other rows.
	filter compiler[*eval.Filter]
	inputs compiler[*eval.Program]
}

func (f *aggregateFunction) deduplicates() bool {
	return f.Call.Distinct && f.Mode == physical.Complete
}

func (r *run) openAggregate(p *physical.Aggregate, sieves []*sieve) (stream, error) {
	if exchange, ok := p.Child.(*physical.Exchange); ok && len(p.Functions) == 0 {
		if _, reused := r.shuffles[exchange]; !reused {
			r.deduplicated[exchange.Child] = true
		}
	}
	if expand, ok := p.Child.(*physical.Expand); ok {
		r.separated[expand] = separates(p.Keys, expand)
	}
	in, err := r.open(p.Child, sieves)
	if err != nil {
		return stream{}, err
	}
	a, err := r.newAggregation(p)
	if err != nil {
		return stream{}, err
	}
	return r.projected(p, in.reading(func(t *task, partition int, emit emitter) error {
		return a.aggregate(t, in, partition, emit)
	}), p.List, p.Grouped())
}

// separates reports whether one of keys is another constant in each projection, as a grouping id is.
func separates(keys []expr.Expr, expand *physical.Expand) bool {
	return slices.ContainsFunc(columnPositions(keys, expand.Attributes), func(position int) bool {
		seen := map[int64]bool{}
		for _, projection := range expand.Projections {
			if id, ok := define.Literal[int64](expr.Unalias(projection[position])); ok {
				seen[id] = true
			}
		}
		return len(seen) == len(expand.Projections)
	})
}

func (r *run) newAggregation(p *physical.Aggregate) (_ *aggregation, err error) {
	a := &aggregation{Aggregate: p}
	a.repeatsAllowed = len(p.Functions) == 0 && r.deduplicated[p] || !p.Deduplicates &&
		slices.ContainsFunc(p.Functions, func(f physical.AggregateFunction) bool { return f.Mode == physical.Partial })
	input, inputs := p.Child.Output(), slices.Clone(p.Keys)
	for _, planned := range p.Functions {
		f := aggregateFunction{AggregateFunction: planned, from: len(inputs)}
		f.Call = aggregate.WithDistinctShown(f.Call)
		var ok bool
		if f.implementation, ok = f.Call.Function.(aggregate.Function); !ok {
			return nil, sqlerr.Internal("%s is not an aggregate.", f.Call.Function.Name())
		}
		switch {
		case f.Mode.ReadsStates():
			inputs = append(inputs, expr.Exprs(f.State)...)
		case f.Call.Filter == nil:
			inputs = append(inputs, unordered(f.Call.Args)...)
		default:
			a.rawWidth = len(input)
			if f.filter, err = r.filter(p, f.Call.Filter, input); err != nil {
				return nil, err
			}
			if f.inputs, err = r.program(p, unordered(f.Call.Args), input); err != nil {
				return nil, err
			}
		}
		f.to = len(inputs)
		a.functions = append(a.functions, f)
	}
	for _, attribute := range p.Grouped() {
		if attribute.DataType.Kind().IsNested() {
			a.heapBytes += nestedBytes
		}
	}
	a.inputs, err = r.program(p, inputs, input)
	r.listAggregate(p)
	return a, err
}

func (r *run) listAggregate(p *physical.Aggregate) {
	if r.job != nil {
		return
	}
	if len(p.Keys) > 0 {
		r.report.list(p, "number each row's group by %s", columnNames(p.Keys))
	}
	for _, f := range p.Functions {
		verb := "update"
		if f.Mode.ReadsStates() {
			verb = "merge"
		}
		r.report.list(p, "%s %s", verb, expr.SQL(f.Call))
	}
}

// groupIndex numbers groups. keys.Table is the usual one.
type groupIndex interface {
	Insert(keys []*column.Vector, rows int, s *column.Scratch) (ids, fresh []int32)
	Len() int
	Keys(from, to int, s *column.Scratch) []*column.Vector
}

// oneGroup is the index of an aggregate without keys.
type oneGroup struct{}

func (oneGroup) Insert([]*column.Vector, int, *column.Scratch) (_, _ []int32) { return nil, nil }
func (oneGroup) Len() int                                                     { return 1 }
func (oneGroup) Keys(int, int, *column.Scratch) []*column.Vector              { return nil }

// eachRowAGroup is the index of one batch that is not worth grouping.
type eachRowAGroup struct{ keys column.Batch }

func (e *eachRowAGroup) Insert(keys []*column.Vector, rows int, s *column.Scratch) (ids, fresh []int32) {
	e.keys = column.Batch{Columns: keys, Rows: rows}
	ids = s.Sequence(0, rows)
	return ids, ids
}

func (e *eachRowAGroup) Len() int { return e.keys.Rows }

func (e *eachRowAGroup) Keys(from, to int, s *column.Scratch) []*column.Vector {
	return slices.Clip(e.keys.Slice(from, to, s).Columns)
}
