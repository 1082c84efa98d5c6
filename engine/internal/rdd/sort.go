package rdd

import (
	"cmp"
	"context"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
)

// Sort orders each partition by its keys, equal ones as they came.
type Sort struct{ Descending bool }

// Sort places pairs by p, and orders each partition.
func (n *RDD) Sort(call Call, p Partitioner, descending bool) *RDD {
	return n.byKey(call, n.Element, &Sort{descending}, p, nil)
}

func (op *Sort) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		return op.sort(t, n, t.sourceOf(inputs[0], partition), emit)
	}, nil
}

func (op *Sort) sort(t *task, n *RDD, rows source, emit emitter) error {
	held, buffer := working{t: t}, new(pairBuffer)
	defer held.release()
	w, sample := t.newWriter(spillable, 1), &keySample{most: sampledKeys * buckets}
	defer w.abandon()
	err := buffer.fill(rows, &held, func() error {
		return buffer.spillTo(func(b *batch) error {
			columns, _ := b.columns(t)
			sample.add(columns[0])
			return w.add(columns, nil)
		})
	})
	if err != nil {
		return err
	} else if buffer.overflow != nil {
		return op.sortRanges(t, n, w, boundsOf([]*keySample{sample}, buckets), emit)
	}
	keys := n.keyType().Concat(buffer.keys)
	buffer.keys = nil
	order, err := sorted(t.Context, t.memory(), keys, op.Descending)
	if err != nil {
		return err
	}
	out := batchOf(keys.Take(order), buffer.valuesAt(n.valueType(), order))
	out.fields[0].shared = buffer.shared
	return t.emitAll(out, emit)
}

// sortRanges sorts what did not fit a range of keys at a time. The keys that equal a bound have a section
// of their own, which needs no sorting, so that even one key with most of the rows ends the splitting.
func (op *Sort) sortRanges(t *task, n *RDD, all *blockWriter, bounds []string, emit emitter) error {
	ranges := t.newWriter(spillable, 2*len(bounds)+1)
	defer ranges.abandon()
	var s column.Scratch
	err := all.flush()
	if err == nil {
		err = t.gulp(all.block.section(t, 0), func(b *batch) error {
			s.Reset()
			columns, _ := b.columns(t)
			targets := column.Alloc[int32](&s, b.rows)
			for row, key := range columns[0].KeyBytes(&s) {
				at, isBound := slices.BinarySearch(bounds, key)
				if targets[row] = int32(2 * at); isBound {
					targets[row]++
				}
			}
			return ranges.add(columns, targets)
		})
	}
	if all.abandon(); err == nil {
		err = ranges.flush()
	}
	for i := 0; i < ranges.sections && err == nil; i++ {
		section := i
		if op.Descending {
			section = ranges.sections - 1 - i
		}
		if rows := ranges.block.section(t, section); section%2 == 1 {
			err = rows(emit)
		} else {
			err = op.sort(t, n, rows, emit)
		}
	}
	return err
}

// sorted lists the rows of keys in order, equal ones as they came.
func sorted(ctx context.Context, pool *memory.Pool, keys objects.Slice, descending bool) ([]int32, error) {
	if keys.Len == 0 {
		return nil, nil
	}
	arena := pool.NewArena()
	defer arena.Free()
	order := sorting.Order{{Child: expr.NewAttribute("key", keys.Type.KeyType(), false), Descending: descending}}
	rows, err := order.Sort(ctx, arena, []*column.Vector{keys.Keys(new(column.Scratch))})
	return slices.Clone(rows), err
}

// Order says how elements are ranked: by a func that gives their keys, by one that compares two, or else by themselves.
type Order struct {
	Key, Compare *Func
	Descending   bool
}

// Leading gives the first Count elements of each partition in an Order.
type Leading struct {
	Order
	Count int
}

func (op *Leading) funcs() []*Func { return []*Func{op.Key, op.Compare} }

func (op *Leading) open(r *run, n *RDD, inputs []reader) (reader, error) {
	key, compare := r.prepare(op.Key), r.prepare(op.Compare)
	return func(t *task, partition int, emit emitter) error {
		ranked := &ranking{Leading: op, ctx: t.Context, pool: t.memory(), key: key, compare: compare}
		var bytes int64
		err := t.gulp(t.sourceOf(inputs[0], partition), func(b *batch) error {
			values := b.whole(t, n.Element).owned(t)
			if !ranked.full {
				bytes += values.Bytes()
			}
			return cmp.Or(t.checkHeld(bytes), ranked.add(values))
		})
		if err == nil {
			err = ranked.trim()
		}
		if err != nil {
			return err
		}
		return t.emitAll(batchOf(ranked.values), emit)
	}, nil
}

// ranking keeps the leading elements of those that it is given, and some more.
type ranking struct {
	*Leading
	ctx          context.Context
	pool         *memory.Pool
	key, compare *bound
	values, keys objects.Slice
	// full says that the first Count of the values are in order.
	full bool
}

func (r *ranking) add(values objects.Slice) error {
	keys := values
	if r.key != nil {
		arguments := []objects.Slice{values}
		if r.key.signature.NumIn() == 2 {
			arguments = []objects.Slice{values.Field(0), values.Field(1)}
		}
		results, err := r.key.call(r.ctx, values.Len, arguments...)
		if err != nil {
			return err
		}
		keys = results[0]
	}
	if r.full {
		ahead, err := r.ahead(keys)
		if err != nil {
			return err
		}
		values, keys = values.Take(ahead), keys.Take(ahead)
	}
	r.values.Type, r.keys.Type = values.Type, keys.Type
	r.values.Append(values)
	if r.keys.Append(keys); r.values.Len/2 < r.Count {
		return nil
	}
	return r.trim()
}

// ahead lists the rows that rank before the last of the leading elements.
func (r *ranking) ahead(keys objects.Slice) (rows []int32, err error) {
	last := r.keys.Cut(r.Count-1, r.Count)
	var comparison func(row int) int
	if r.compare != nil {
		results, err := r.compare.call(r.ctx, keys.Len, keys, last.Take(make([]int32, keys.Len)))
		if err != nil {
			return nil, err
		}
		comparison = func(row int) int { return objects.As[int](results[0])[row] }
	} else {
		var s column.Scratch
		compare := column.Comparer(keys.Keys(&s), last.Keys(&s))
		comparison = func(row int) int { return compare(row, 0) }
	}
	for row := range keys.Len {
		if c := comparison(row); c != 0 && c > 0 == r.Descending {
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}

func (r *ranking) trim() error {
	if r.values.Len == 0 {
		return nil
	}
	order, err := r.order()
	if err != nil {
		return err
	}
	order = order[:min(len(order), r.Count)]
	r.values, r.keys, r.full = r.values.Take(order), r.keys.Take(order), len(order) == r.Count
	return nil
}

func (r *ranking) order() (order []int32, err error) {
	if r.compare == nil {
		return sorted(r.ctx, r.pool, r.keys, r.Descending)
	}
	order = new(column.Scratch).Sequence(0, r.keys.Len)
	slices.SortStableFunc(order, func(a, b int32) int {
		if r.Descending {
			a, b = b, a
		}
		if err != nil {
			return 0
		}
		var results []objects.Slice
		results, err = r.compare.call(r.ctx, 1, r.keys.Cut(int(a), int(a)+1), r.keys.Cut(int(b), int(b)+1))
		return objects.As[int](results[0])[0]
	})
	return order, err
}
