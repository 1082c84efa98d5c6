package exec

import (
	"slices"
	"sort"

	"gospark/engine/internal/column"
	"gospark/engine/internal/window"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

// windowRows is how many rows a window takes at once, and then the rest of the last one's partition. It does
// not follow the memory limit, since a sum over a long frame is added as a tree over those rows.
const windowRows = 1 << 14

// windowing is an opened physical.Window.
type windowing struct {
	*physical.Window
	// The keys of input are the window's own, and then the operands of each call, from starts on.
	input  keyed
	calls  []*expr.WindowCall
	starts []int
}

func (r *run) openWindow(p *physical.Window, in stream) (_ stream, err error) {
	keys := slices.Concat(p.PartitionBy, expr.Exprs(p.OrderBy))
	w := &windowing{Window: p, starts: []int{len(keys)}}
	for _, call := range p.Calls {
		call := expr.Unalias(call).(*expr.WindowCall)
		keys = append(keys, window.Operands(call)...)
		w.calls, w.starts = append(w.calls, call), append(w.starts, len(keys))
	}
	w.input, err = r.withKeys(p, in, p.Child.Output(), keys)
	return in.reading(w.read), err
}

func (w *windowing) read(t *task, partition int, emit emitter) error {
	space, s := t.newWorkspace(w.Window), t.newScratch()
	defer space.close()
	pending := &column.Buffer{Arena: space.newArena()}
	err := w.input.read(t, partition, func(b *column.Batch) error {
		for s.Reset(); ; {
			count := min(b.Len(), windowRows-pending.Rows)
			if count <= 0 {
				count = w.continuing(pending.Kept[len(pending.Kept)-1], b, s)
			}
			if count == b.Len() {
				pending.Add(b)
				break
			}
			if count > 0 {
				pending.Add(b.Slice(0, count, s))
				b = b.Slice(count, b.Len(), s)
			} else if err := w.compute(space, pending, emit); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || pending.Rows == 0 {
		return err
	}
	return w.compute(space, pending, emit)
}

// continuing returns how many of the first rows of b are in the partition of the last row of before.
func (w *windowing) continuing(before, b *column.Batch, s *column.Scratch) int {
	positions := w.input.keys[:len(w.PartitionBy)]
	last, keys := column.Pick(before.Columns, positions, s), column.Pick(b.Columns, positions, s)
	return sort.Search(b.Len(), func(row int) bool {
		if b.Sel != nil {
			row = int(b.Sel[row])
		}
		return column.CompareRows(last, before.Rows-1, keys, row) != 0
	})
}

// compute empties pending, which holds whole partitions. One that is too large for memory is paged.
func (w *windowing) compute(space *workspace, pending *column.Buffer, emit emitter) (err error) {
	arena := space.own.NewArena()
	defer arena.Free()
	all := pending.Drain(arena, w.input.types)
	operands := w.input.keysOf(all, new(column.Scratch))
	rows := window.NewInput(space.Context, arena, all.Rows, operands[:len(w.PartitionBy)], operands[len(w.PartitionBy):w.starts[0]])
	results := make([]window.Result, len(w.calls))
	for i, call := range w.calls {
		if results[i], err = rows.Compute(call, operands[w.starts[i]:w.starts[i+1]]); err != nil {
			return err
		}
	}
	defer space.releaseScratches(len(space.scratches))
	s := space.newScratch()
	return space.inBatches(all.Rows, s, func(from, to int) error {
		columns := w.input.own(all).Slice(from, to, s).Columns
		for _, result := range results {
			columns = append(columns, result.Slice(from, to, s))
		}
		return emit(&column.Batch{Columns: columns, Rows: to - from})
	})
}
