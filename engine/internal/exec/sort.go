package exec

import (
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

func (r *run) openSort(p *physical.Sort, in stream) (stream, error) {
	input, err := r.withKeys(p, in, p.Child.Output(), expr.Exprs(p.Order))
	r.report.list(p, "buffer the partition, and radix sort it by %s", columnNames(expr.Exprs(p.Order)))
	return in.reading(func(t *task, partition int, emit emitter) error {
		space := t.newWorkspace(p)
		defer space.close()
		s := newSorter(space, input, p.Order)
		if err := input.read(t, partition, s.push); err != nil {
			return err
		}
		return s.finish(input.width, emit)
	}), err
}

// emitRows emits those rows of columns, in that order.
func (t *task) emitRows(columns []*column.Vector, rows []int32, emit emitter) error {
	var s column.Scratch
	return t.inBatches(len(rows), &s, func(from, to int) error {
		return emit(&column.Batch{Columns: column.TakeAll(columns, rows[from:to], &s), Rows: to - from})
	})
}

func (r *run) openTakeOrdered(p *physical.TakeOrderedAndProject, in stream) (stream, error) {
	input, err := r.withKeys(p, in, p.Child.Output(), expr.Exprs(p.Order))
	if err != nil {
		return stream{}, err
	}
	end := limitEnd(p.Offset, p.Count)
	best := topRows(p, input, end)
	if best.partitions > 1 {
		candidates, err := r.store(p.Child, "top rows", best)
		if err != nil {
			return stream{}, err
		}
		input.stream = candidates.single()
		best = topRows(p, input, end)
	}
	return r.projected(p, limited(best, p.Offset, end), p.List, p.Child.Output())
}

// topRows gives the first count rows of each partition in order, with their keys.
func topRows(p *physical.TakeOrderedAndProject, input keyed, count int64) stream {
	return limited(input.reading(func(t *task, partition int, emit emitter) error {
		space := t.newWorkspace(p)
		defer space.close()
		top := &topKeeper{sorter: newSorter(space, input, p.Order), count: count}
		if err := input.read(t, partition, top.push); err != nil {
			return err
		}
		return top.finish(len(input.types), emit)
	}), 0, count)
}

// topKeeper is a sorter that now and then drops all but the best rows. The last of those then turns most later rows away.
type topKeeper struct {
	*sorter
	count   int64
	scratch column.Scratch
	// last holds the keys of the last row that made the count, and cutoff its prefix.
	last   []*column.Vector
	cutoff uint64
}

func (k *topKeeper) push(b *column.Batch) error {
	if k.scratch.Reset(); k.last != nil {
		if b = k.contenders(b); b.Len() == 0 {
			return nil
		}
	}
	k.Add(b)
	crowded := k.crowded()
	switch surplus := int64(k.Rows/2) >= k.count; {
	case surplus && (crowded || k.Rows >= column.BatchRows/2):
		return k.trim()
	case crowded:
		return k.writeRun()
	}
	return nil
}

func (k *topKeeper) contenders(b *column.Batch) *column.Batch {
	s := &k.scratch
	prefixes := memory.Cast[int64](k.order.Prefixes(b.Dense(k.input.keys[0], s), s))
	// The kernels compare signed numbers.
	simd.Affine(prefixes, simd.Of(prefixes), 1, math.MinInt64)
	cutoff, near := int64(k.cutoff)+math.MinInt64, s.Bitmap(len(prefixes), false)
	simd.Range(near, simd.Of(prefixes), math.MinInt64, cutoff)
	var compare func(i, j int) int
	positions := slices.DeleteFunc(near.Selection(len(prefixes), s), func(i int32) bool {
		if prefixes[i] == cutoff && compare == nil {
			compare = k.order.Comparer(k.input.keysOf(b, s), k.last)
		}
		return prefixes[i] == cutoff && compare(int(i), 0) >= 0
	})
	return b.Select(positions, s)
}

func (k *topKeeper) trim() error {
	err := k.emitBuffer(len(k.input.types), int(k.count), func(b *column.Batch) error {
		k.Add(b)
		return nil
	})
	if err != nil {
		return err
	}
	s, final := &k.scratch, k.Kept[len(k.Kept)-1]
	k.last = slices.Clone(k.input.keysOf(final.Slice(final.Rows-1, final.Rows, s), s))
	for i, key := range k.last {
		k.last[i] = key.Detached()
	}
	k.cutoff = k.order.Prefixes(k.last[0], s)[0]
	return nil
}
