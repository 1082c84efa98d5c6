package typed

import (
	"cmp"
	"context"
	"reflect"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
)

// accumulator holds the buffers of an Aggregator's groups, on the Go heap.
type accumulator struct {
	*Aggregator
	ctx        context.Context
	built      func(objects int)
	takers     []reflect.Type
	readValues func(*column.Batch) (reflect.Value, error)
	readBuffer *encoder.Deserializer
	totals     reflect.Value
	// started says of each group whether a row has reached it.
	started []bool
	// err is the first failure of a method that cannot return one.
	err error
}

// NewAccumulator implements aggregate.Function.
func (a *Aggregator) NewAccumulator(call *expr.AggregateCall, _ *memory.Arena) aggregate.Accumulator {
	c := &accumulator{
		Aggregator: a, ctx: context.Background(), built: func(int) {},
		takers: a.arguments(call.Args).takers, totals: reflect.New(reflect.SliceOf(a.bufferType())).Elem(),
	}
	if c.readValues, c.err = a.reader(call.Args, a.zone); c.err == nil {
		c.readBuffer, c.err = encoder.NewDeserializer(a.buffers.Type(), a.bufferType(), "the buffer of "+a.name, a.zone)
	}
	return c
}

// RunIn implements aggregate.Caller.
func (c *accumulator) RunIn(ctx context.Context, built func(objects int)) {
	c.ctx, c.built = ctx, built
}

// Grow implements aggregate.Accumulator. Each group of a UDAF gets its own copy of the zero value.
func (c *accumulator) Grow(groups int) {
	added := groups - len(c.started)
	if added <= 0 || c.err != nil {
		return
	}
	fresh := newSlice(c.bufferType(), added)
	if !c.isReducer() {
		fresh, c.err = c.readBuffer.Slice(c.zero.Repeat(0, added, new(column.Scratch)))
	}
	c.totals, c.started = reflect.AppendSlice(c.totals, fresh), append(c.started, make([]bool, added)...)
}

// Update implements aggregate.Accumulator.
func (c *accumulator) Update(rows aggregate.Rows, args []*column.Vector, s *column.Scratch) error {
	b := &column.Batch{Columns: args, Rows: rows.Len, Sel: rowsToCall(args, c.takers, rows.Len, s)}
	return c.fold(c.step, c.isReducer(), rows, b, c.readValues, s)
}

// Merge implements aggregate.Merger.
func (c *accumulator) Merge(rows aggregate.Rows, states []*column.Vector, s *column.Scratch) error {
	b := &column.Batch{Columns: states[:1], Rows: rows.Len, Sel: states[1].Bools(s).Selection(rows.Len, s)}
	return c.fold(c.merge, true, rows, b, func(b *column.Batch) (reflect.Value, error) { return c.readBuffer.Slice(b.Columns[0]) }, s)
}

// fold adds the selected rows of b to their groups with f. If adopts is set, a group's first value becomes its buffer instead.
func (c *accumulator) fold(
	f callable, adopts bool, rows aggregate.Rows, b *column.Batch, read func(*column.Batch) (reflect.Value, error), s *column.Scratch,
) error {
	if c.err != nil {
		return c.err
	}
	firsts, rest := c.begin(rows, b, adopts, s)
	c.built(b.Len())
	if len(firsts) > 0 {
		values, err := read((&column.Batch{Columns: b.Columns, Rows: b.Rows, Sel: firsts}).Compact(s))
		if err != nil {
			return err
		}
		for i, row := range firsts {
			c.totals.Index(rows.Group(int(row))).Set(values.Index(i))
		}
	}
	if len(rest) == 0 {
		return nil
	} else if len(rest) < b.Rows {
		rows, b = rows.Take(rest, s), (&column.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rest}).Compact(s)
	}
	values, err := read(b)
	if err != nil {
		return err
	}
	return f.prepared.Fold(c.ctx, c.totals, rows.Groups, values)
}

// begin marks the groups of b's selected rows as started. If asked to, it sets apart the rows that start one.
func (c *accumulator) begin(rows aggregate.Rows, b *column.Batch, setsApart bool, s *column.Scratch) (firsts, rest []int32) {
	selected := b.Sel
	if selected == nil {
		selected = s.Sequence(0, b.Rows)
	}
	rest = column.Alloc[int32](s, len(selected))[:0]
	for _, row := range selected {
		started := &c.started[rows.Group(int(row))]
		if setsApart && !*started {
			firsts = append(firsts, row)
		} else {
			rest = append(rest, row)
		}
		*started = true
	}
	return firsts, rest
}

// serialize gives the buffers of some groups, with NULL for those that have not started.
func (c *accumulator) serialize(from, to int, s *column.Scratch) (buffers *column.Vector, started column.Bitmap, err error) {
	started = column.Test(to-from, nil, s, func(row int) bool { return c.started[from+row] })
	totals, listed := c.totals.Slice(from, to), started.Selection(to-from, s)
	if len(listed) == to-from {
		buffers, err = c.buffers.Vector(totals, s)
		return buffers, started, err
	}
	if buffers, err = c.buffers.Vector(Pick(totals, listed), s); err != nil {
		return nil, nil, err
	}
	return scatter(buffers, listed, to-from, s), started, nil
}

// Pick gives a new slice of the values at those positions.
func Pick(values reflect.Value, positions []int32) reflect.Value {
	picked := reflect.MakeSlice(values.Type(), len(positions), len(positions))
	for i, position := range positions {
		picked.Index(i).Set(values.Index(int(position)))
	}
	return picked
}

// States implements aggregate.Merger. It panics, as running out of memory does, if a buffer fits no column.
func (c *accumulator) States(from, to int, s *column.Scratch) []*column.Vector {
	buffers, started, err := c.serialize(from, to, s)
	if err = cmp.Or(c.err, err); err != nil {
		panic(err)
	}
	return []*column.Vector{buffers, column.OfBools(started, to-from, nil, s)}
}

// Results implements aggregate.Accumulator.
func (c *accumulator) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	switch {
	case c.err != nil:
		return nil, c.err
	case c.isReducer():
		buffers, _, err := c.serialize(from, to, s)
		return buffers, err
	}
	if !c.finishes() {
		return c.result.Vector(c.totals.Slice(from, to), s)
	}
	results, err := c.finish.mapRows(c.ctx, nil, to-from, c.totals.Slice(from, to))
	if err != nil {
		return nil, err
	}
	return c.result.Vector(results, s)
}
