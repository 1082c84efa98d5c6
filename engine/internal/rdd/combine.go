package rdd

import (
	"reflect"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/types"
)

// Combiner says how values become a total. With no func and no Count, the total is the first value.
type Combiner struct {
	// Total is the type of the totals.
	Total *objects.Type
	// A total starts as a copy of Zero if that has an element, or else as the first value, through Create if that is set.
	Zero   objects.Slice
	Create *Func
	// Add takes a value into a total, and Merge another total.
	Add, Merge *Func
	// Count makes totals that count the values.
	Count bool
	// ofTotals says that the values are totals already.
	ofTotals bool
}

func (c *Combiner) funcs() []*Func {
	if c == nil {
		return nil
	}
	return []*Func{c.Create, c.Add, c.Merge}
}

// merging combines the totals that c gave.
func (c *Combiner) merging() *Combiner {
	return &Combiner{Total: c.Total, Add: c.Merge, Merge: c.Merge, Count: c.Count, ofTotals: true}
}

// Combine gives each key's total. Its dependency has combined the values already if it is a shuffle.
type Combine struct {
	Combiner *Combiner
	merging  *Combiner
}

// CombineByKey gives an RDD of pairs of the type element.
func (n *RDD) CombineByKey(call Call, element reflect.Type, c *Combiner, p Partitioner) *RDD {
	return n.byKey(call, objects.TypeOf(element), &Combine{c, c.merging()}, p, c)
}

// Distinct keeps the first of equal elements.
func (n *RDD) Distinct(call Call, p Partitioner) *RDD {
	keyed := n.asKeys(call)
	return keyed.CombineByKey(call, keyed.Element.Go, &Combiner{Total: keyed.valueType()}, p).Select(call, Keys)
}

// CountBy gives pairs of the type element that count each of the Keys, or each Whole element.
func (n *RDD) CountBy(call Call, element reflect.Type, part Part, p Partitioner) *RDD {
	if part == Whole {
		n = n.asKeys(call)
	}
	return n.CombineByKey(call, element, &Combiner{Total: typeFor[int64](), Count: true}, p)
}

func (c *Combine) funcs() []*Func { return c.Combiner.funcs() }

func (c *Combine) open(r *run, n *RDD, inputs []reader) (reader, error) {
	merging := r.bindCombiner(c.merging)
	first := merging
	if n.Recipe().Dependencies[0].Shuffle == nil {
		first = r.bindCombiner(c.Combiner)
	}
	return func(t *task, partition int, emit emitter) error {
		return first.combineAll(t, t.sourceOf(inputs[0], partition), n.keyType(), merging, 0, emit)
	}, nil
}

// combineAll emits one total for each key. Totals that outgrow memory go to buckets, which are then merged one at a time.
func (c *combiner) combineAll(t *task, rows source, key *objects.Type, merging *combiner, splits int, emit emitter) error {
	if splits == maxSplits {
		return c.combine(t, rows, key, nil, emit)
	}
	w, spilled := t.newWriter(spillable, buckets), false
	defer w.abandon()
	toBucket := w.bucketer(splits)
	err := c.combine(t, rows, key, func(b *batch) error { spilled = true; return toBucket(b) }, func(b *batch) error {
		if spilled {
			return toBucket(b)
		}
		return emit(b)
	})
	if err == nil {
		err = w.flush()
	}
	for bucket := 0; bucket < buckets && spilled && err == nil; bucket++ {
		err = merging.combineAll(t, w.block.section(t, bucket), key, merging, splits+1, emit)
	}
	return err
}

// combine emits the totals of pairs. Whenever they pass the task's budget it hands them to overflow, unless that is nil, and starts again.
func (c *combiner) combine(t *task, rows source, key *objects.Type, overflow, emit emitter) error {
	arena, held := t.memory().NewArena(), working{t: t}
	defer arena.Free()
	defer held.release()
	var index *keyIndex
	var state totals
	flush := func(emit emitter) error {
		results, err := state.results()
		out := batchOf(index.keys, results)
		index, state = nil, nil
		if arena.Free(); err == nil {
			err = t.emitAll(out, emit)
		}
		held.release()
		return err
	}
	var s column.Scratch
	err := t.gulp(rows, func(b *batch) (err error) {
		if s.Reset(); index == nil {
			index = newKeyIndex(key, arena)
			if state, err = c.newTotals(t, arena); err != nil {
				return err
			}
		}
		keys, values := b.split(t)
		groups, fresh, keyBytes := index.insert(t, keys, b.rows, &s)
		totalBytes, err := state.add(values, b.rows, groups, fresh, &s)
		if err != nil {
			return err
		}
		over, err := held.add(keyBytes + totalBytes)
		if over && err == nil && overflow != nil {
			err = flush(overflow)
		}
		return err
	})
	if err != nil || index == nil {
		return err
	}
	return flush(emit)
}

// keyIndex numbers distinct keys in the order in which they first come.
type keyIndex struct {
	table *keys.Table
	keys  objects.Slice
}

// indexBytes is about what a key takes in a table, beside a copy of itself.
const indexBytes = 32

func newKeyIndex(key *objects.Type, arena *memory.Arena) *keyIndex {
	return &keyIndex{keys.NewTable(arena, []types.DataType{key.KeyType()}, 0), objects.Slice{Type: key}}
}

// insert gives the number of each row's key, the rows whose keys are new, and the bytes that those take.
func (x *keyIndex) insert(t *task, f *field, rows int, s *column.Scratch) (groups, fresh []int32, bytes int64) {
	groups, fresh = x.table.Insert([]*column.Vector{f.keyVector(t, s)}, rows, s)
	if len(fresh) > 0 {
		added := f.take(fresh, s)
		values := added.objects(t)
		values.Compact()
		x.keys.Append(values)
		bytes = 2*values.Bytes() + indexBytes*int64(len(fresh))
	}
	return groups, fresh, bytes
}

// keyVector builds no objects if the field is a column that compares as they would.
func (f *field) keyVector(t *task, s *column.Scratch) *column.Vector {
	if kind := f.of.Go.Kind(); f.vector != nil && (kind >= reflect.Int && kind <= reflect.Int64 || kind == reflect.Float64 || kind == reflect.String) {
		return f.column(s)
	}
	return f.objects(t).Keys(s)
}

// Total gives the total of each partition that has elements or a zero.
type Total struct{ Combiner *Combiner }

func (op *Total) funcs() []*Func { return op.Combiner.funcs() }

func (op *Total) open(r *run, n *RDD, inputs []reader) (reader, error) {
	c, element := r.bindCombiner(op.Combiner), n.parent(0).Element
	return func(t *task, partition int, emit emitter) error {
		arena := t.memory().NewArena()
		defer arena.Free()
		state, err := c.newTotals(t, arena)
		if err != nil {
			return err
		}
		var s column.Scratch
		fresh := []int32{0}
		err = t.gulp(t.sourceOf(inputs[0], partition), func(b *batch) error {
			s.Reset()
			_, err := state.add(b.whole(t, element), b.rows, nil, fresh, &s)
			fresh = nil
			return err
		})
		if err != nil || fresh != nil {
			if err == nil && c.Zero.Len > 0 {
				err = emit(batchOf(c.Zero).sharedIf(true))
			}
			return err
		}
		total, err := state.results()
		if err != nil {
			return err
		}
		return emit(batchOf(total))
	}, nil
}
