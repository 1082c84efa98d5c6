package window

import (
	"cmp"
	"context"
	"slices"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
)

const (
	// fanout is how many rows, or nodes of the level below, a node of the tree covers.
	fanout = 4
	// directRows is how many times each row may be read, on average, before a tree is worth building.
	directRows = 16
)

// framed evaluates an aggregate with each frame as a group. Frames that overlap
// much are put together from a tree of partial results, so that any costs only the logarithm of its size.
type framed struct {
	callSite
	call *expr.AggregateCall
	// levels[0] has the arguments of each row, and each later one the states of fanout nodes of the one before.
	levels [][]*column.Vector
	// passing has a bit for each row that meets the call's filter, and is nil without one.
	passing column.Bitmap
	// slider, if not nil, replaces the tree.
	slider  *slider
	scratch column.Scratch
}

func (c callSite) aggregate(call *expr.AggregateCall) (Result, error) {
	distinct, rows, err := c.distinctFrames()
	if err != nil {
		return Result{}, err
	}
	f := &framed{callSite: c, call: call, levels: [][]*column.Vector{c.args[:len(call.Args)]}}
	reads := 0
	for _, frame := range distinct {
		reads += int(frame.len())
	}
	if call.Filter != nil {
		condition := c.args[len(call.Args)]
		f.passing = column.Intersect(condition.Bits, condition.Valid, c.rows, new(column.Scratch))
	} else if movesForward(distinct) {
		if picked := c.pickedRows(call, distinct, reads); picked != nil {
			return Result{values: c.args[0], rows: pickedByRow(picked, rows)}, nil
		}
		f.slider = f.newSlider(distinct)
	}
	if f.slider == nil && len(call.Signature.State) > 0 && reads > directRows*c.rows {
		if err := f.buildTree(); err != nil {
			return Result{}, err
		}
	}
	results, err := f.perFrame(distinct, 0, len(f.levels)-1, func(a aggregate.Accumulator, count int) ([]*column.Vector, error) {
		v, err := a.Results(0, count, &f.scratch)
		return []*column.Vector{v}, err
	})
	if err != nil {
		return Result{}, err
	}
	return Result{values: results[0], rows: rows}, nil
}

func (f *framed) buildTree() error {
	for nodes := f.rows / fanout; nodes > 0; nodes /= fanout {
		children := memory.Make[run](f.arena, nodes)
		for node := range int32(nodes) {
			children[node] = run{node * fanout, (node + 1) * fanout}
		}
		top := len(f.levels) - 1
		states, err := f.perFrame(children, top, top, func(a aggregate.Accumulator, count int) ([]*column.Vector, error) {
			return a.(aggregate.Merger).States(0, count, &f.scratch), nil
		})
		if err != nil {
			return err
		}
		f.levels = append(f.levels, states)
	}
	return nil
}

// perFrame aggregates runs of the nodes of level, using the levels up to top, and joins what read gives for them.
func (f *framed) perFrame(
	frames []run, level, top int, read func(a aggregate.Accumulator, count int) ([]*column.Vector, error),
) ([]*column.Vector, error) {
	working, kept := f.arena.Pool().NewArena(), f.arena.Pool().NewArena()
	defer working.Free()
	defer kept.Free()
	var pieces []*column.Batch
	store := column.NewStore(kept)
	for batch := range slices.Chunk(frames, column.BatchRows) {
		working.Free()
		accumulator := f.call.Function.(aggregate.Function).NewAccumulator(f.call, working)
		if caller, ok := accumulator.(aggregate.Caller); ok {
			caller.RunIn(f.ctx, func(int) {})
		}
		accumulator.Grow(len(batch))
		if err := f.cover(accumulator, batch, level, top, working); err != nil {
			return nil, err
		}
		columns, err := read(accumulator, len(batch))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, store.Keep(&column.Batch{Columns: columns, Rows: len(batch)}))
	}
	columns := make([]*column.Vector, len(pieces[0].Columns))
	for i, v := range pieces[0].Columns {
		columns[i] = column.Concat(f.arena, v.Type, column.Pieces(pieces, i))
	}
	return columns, nil
}

// cover feeds each group its run of nodes from left to right: the ragged ends from this level, and the middle from above.
func (f *framed) cover(accumulator aggregate.Accumulator, runs []run, level, top int, working *memory.Arena) error {
	if f.slider != nil {
		f.scratch.Reset()
		return cmp.Or(context.Cause(f.ctx), f.slider.merge(accumulator, runs, &f.scratch))
	}
	if level == top {
		return f.feed(accumulator, runs, level)
	}
	left, middle, right := memory.Make[run](working, len(runs)), memory.Make[run](working, len(runs)), memory.Make[run](working, len(runs))
	for i, r := range runs {
		start := min((r.start+fanout-1)/fanout*fanout, r.end)
		end := max(r.end/fanout*fanout, start)
		left[i], middle[i], right[i] = run{r.start, start}, run{start / fanout, end / fanout}, run{end, r.end}
	}
	if err := f.feed(accumulator, left, level); err != nil {
		return err
	}
	if err := f.cover(accumulator, middle, level+1, top, working); err != nil {
		return err
	}
	return f.feed(accumulator, right, level)
}

func (f *framed) feed(accumulator aggregate.Accumulator, runs []run, level int) error {
	var groups, nodes [column.BatchRows]int32
	count := 0
	for group, r := range runs {
		for node := r.start; node < r.end; node++ {
			if level == 0 && f.passing != nil && !f.passing.Get(int(node)) {
				continue
			}
			groups[count], nodes[count] = int32(group), node
			if count++; count == len(nodes) {
				if err := f.add(accumulator, groups[:], nodes[:], level); err != nil {
					return err
				}
				count = 0
			}
		}
	}
	return f.add(accumulator, groups[:count], nodes[:count], level)
}

func (f *framed) add(accumulator aggregate.Accumulator, groups, nodes []int32, level int) error {
	s := &f.scratch
	if s.Reset(); len(nodes) == 0 || f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	rows, columns := aggregate.Rows{Len: len(nodes), Groups: groups}, column.TakeAll(f.levels[level], nodes, s)
	if level == 0 {
		return accumulator.Update(rows, columns, s)
	}
	return accumulator.(aggregate.Merger).Merge(rows, columns, s)
}
