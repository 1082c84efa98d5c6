package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

func (r *run) openSort(p *physical.Sort, in stream) (stream, error) {
	input, err := r.withKeys(p, in, p.Child.Output(), expr.Exprs(p.Order))
	r.report.list(p, "buffer the partition, and radix sort it by %s", columnNames(expr.Exprs(p.Order)))
	return in.reading(func(t *task, partition int, emit emitter) error {
		arena := t.pool.NewArena()
		defer arena.Free()
		all, err := input.whole(t, partition, input.types, arena)
		if err != nil {
			return err
		}
		var s column.Scratch
		rows, err := sorting.Order(p.Order).Sort(t.Context, arena, input.keysOf(all, &s))
		if err != nil {
			return err
		}
		return t.emitRows(all.Columns[:input.width], rows, emit)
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
	best := topRows(input, p.Order, end)
	if best.partitions > 1 {
		candidates, err := r.store(p.Child, "top rows", best, r.arena)
		if err != nil {
			return stream{}, err
		}
		input.stream = r.replay(partitioned{candidates.all()})
		best = topRows(input, p.Order, end)
	}
	return r.projected(p, limited(best, p.Offset, end), p.List, p.Child.Output())
}

// topRows gives the first count rows of each partition in order, with their keys.
func topRows(input keyed, order sorting.Order, count int64) stream {
	return input.reading(func(t *task, partition int, emit emitter) error {
		if count == 0 {
			return nil
		}
		top := &topKeeper{task: t, input: input, order: order, count: count}
		top.use(t.pool.NewArena())
		defer func() { top.arena.Free() }()
		if err := input.read(t, partition, top.push); err != nil {
			return err
		}
		if err := top.trim(); err != nil {
			return err
		}
		return t.emitAll(&top.scratch, emit, top.kept...)
	})
}

// topKeeper buffers rows, and now and then drops all but the best. The last of those then turns most later rows away.
type topKeeper struct {
	task    *task
	input   keyed
	order   sorting.Order
	count   int64
	arena   *memory.Arena
	store   *column.Store
	kept    []*column.Batch
	rows    int
	scratch column.Scratch
	// last holds the keys of the last row that made the count, and cutoff its prefix.
	last   []*column.Vector
	cutoff uint64
}

func (k *topKeeper) use(arena *memory.Arena) {
	k.arena, k.store, k.kept, k.rows = arena, column.NewStore(arena), nil, 0
}

func (k *topKeeper) add(b *column.Batch) {
	k.kept, k.rows = append(k.kept, k.store.Keep(b)), k.rows+b.Len()
}

func (k *topKeeper) push(b *column.Batch) error {
	if k.scratch.Reset(); k.last != nil {
		if b = k.contenders(b); b.Len() == 0 {
			return nil
		}
	}
	if k.add(b); int64(k.rows/2) < max(k.count, column.BatchRows/4) {
		return nil
	}
	return k.trim()
}

func (k *topKeeper) contenders(b *column.Batch) *column.Batch {
	s := &k.scratch
	var keys []*column.Vector
	positions := column.Alloc[int32](s, b.Len())[:0]
	for i, prefix := range k.order.Prefixes(b.Dense(k.input.keys[0], s), s) {
		if prefix == k.cutoff && keys == nil {
			keys = k.input.keysOf(b, s)
		}
		if prefix < k.cutoff || prefix == k.cutoff && k.order.Compare(keys, i, k.last, 0) < 0 {
			positions = append(positions, int32(i))
		}
	}
	return b.Select(positions, s)
}

func (k *topKeeper) trim() error {
	old := k.arena
	defer old.Free()
	s := &k.scratch
	all := concat(old, k.input.types, k.kept)
	rows, err := k.order.Sort(k.task.Context, old, k.input.keysOf(all, s))
	if err != nil {
		return err
	}
	k.use(k.task.pool.NewArena())
	err = k.task.emitRows(all.Columns, rows[:min(int64(len(rows)), k.count)], func(b *column.Batch) error {
		k.add(b)
		return nil
	})
	if err == nil && int64(k.rows) == k.count {
		var lasting column.Scratch
		final := k.kept[len(k.kept)-1]
		k.last = k.input.keysOf(final.Slice(final.Rows-1, final.Rows, &lasting), &lasting)
		k.cutoff = k.order.Prefixes(k.last[0], s)[0]
	}
	return err
}
