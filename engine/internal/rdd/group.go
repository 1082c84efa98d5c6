package rdd

import (
	"reflect"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
)

// Group gives each key a slice of its values or, with two dependencies, a pair of slices.
type Group struct{}

// GroupByKey gives an RDD of pairs of the type element.
func (n *RDD) GroupByKey(call Call, element reflect.Type, p Partitioner) *RDD {
	return n.byKey(call, objects.TypeOf(element), Group{}, p, nil)
}

// CoGroup gives an RDD of pairs of the type element.
func (n *RDD) CoGroup(call Call, element reflect.Type, other *RDD, p Partitioner) *RDD {
	grouped := n.context.newRDD("CoGroupedRDD", call, objects.TypeOf(element), Group{}, n.placedBy(p, nil), other.placedBy(p, nil))
	grouped.Partitioner = p
	return grouped
}

func (Group) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		sides := make([]source, len(inputs))
		for i, input := range inputs {
			sides[i] = t.sourceOf(input, partition)
		}
		return t.group(n, sides, 0, emit)
	}, nil
}

// pairBuffer holds pairs in memory until overflow is set, and from then on hands them to that.
type pairBuffer struct {
	keys, values []objects.Slice
	shared       bool
	overflow     emitter
}

// fill calls spill once held is over budget, unless that is nil.
func (p *pairBuffer) fill(rows source, held *working, spill func() error) error {
	return held.t.gulp(rows, func(b *batch) error {
		if b.split(held.t); p.overflow != nil {
			return p.overflow(b)
		}
		columns, shared := b.columns(held.t)
		p.keys, p.values, p.shared = append(p.keys, columns[0]), append(p.values, columns[1]), p.shared || shared
		over, err := held.add(bytesOf(columns) + indexBytes*int64(b.rows)/2)
		if !over || err != nil {
			return err
		} else if spill == nil {
			return held.t.checkHeld(held.bytes)
		}
		defer held.release()
		return spill()
	})
}

func (p *pairBuffer) spillTo(overflow emitter) error {
	for i := range p.keys {
		if err := overflow(batchOf(p.keys[i], p.values[i])); err != nil {
			return err
		}
	}
	*p = pairBuffer{overflow: overflow}
	return nil
}

// valuesAt returns some values that a user may change.
func (p *pairBuffer) valuesAt(of *objects.Type, rows []int32) objects.Slice {
	values := of.Concat(p.values).Take(rows)
	if p.values = nil; p.shared {
		values.Detach()
	}
	return values
}

func (t *task) group(n *RDD, sides []source, splits int, emit emitter) (err error) {
	held, buffers := working{t: t}, make([]pairBuffer, len(sides))
	defer held.release()
	var writers []*blockWriter
	defer func() {
		for _, w := range writers {
			w.abandon()
		}
	}()
	spill := func() (err error) {
		for i := 0; i < len(buffers) && err == nil; i++ {
			writers = append(writers, t.newWriter(spillable, buckets))
			err = buffers[i].spillTo(writers[i].bucketer(splits))
		}
		return err
	}
	if splits == maxSplits {
		spill = nil
	}
	for i, side := range sides {
		if err := buffers[i].fill(side, &held, spill); err != nil {
			return err
		}
	}
	if writers == nil {
		return t.emitAll(t.grouped(n, buffers), emit)
	}
	for bucket := 0; bucket < buckets && err == nil; bucket++ {
		parts := make([]source, len(sides))
		for i, w := range writers {
			if err := w.flush(); err != nil {
				return err
			}
			parts[i] = w.block.section(t, bucket)
		}
		err = t.group(n, parts, splits+1, emit)
	}
	return err
}

func (t *task) grouped(n *RDD, buffers []pairBuffer) *batch {
	arena := t.memory().NewArena()
	defer arena.Free()
	index, groups := newKeyIndex(n.keyType(), arena), make([][]int32, len(buffers))
	var s column.Scratch
	for side := range buffers {
		for _, part := range buffers[side].keys {
			s.Reset()
			keys := fieldOf(part)
			numbers, _, _ := index.insert(t, &keys, part.Len, &s)
			groups[side] = append(groups[side], numbers...)
		}
		buffers[side].keys = nil
	}
	lists := func(side int, of *objects.Type) objects.Slice {
		rows, starts := byGroup(groups[side], index.keys.Len)
		values, lists := buffers[side].valuesAt(of.Elem(), rows), of.Make(index.keys.Len)
		for group := range lists.Len {
			lists.SetInner(group, values.Cut(int(starts[group]), int(starts[group+1])))
		}
		return lists
	}
	if len(buffers) == 1 {
		return batchOf(index.keys, lists(0, n.valueType()))
	}
	both := n.valueType().Make(index.keys.Len)
	for side := range buffers {
		both.SetField(side, lists(side, both.Type.Field(side)))
	}
	return batchOf(index.keys, both)
}

// JoinKind says what is made of the two slices of each key.
type JoinKind uint8

// The outer joins give pointers for the values that may be missing. Anti keeps the pairs
// of the left side whose keys the right lacks, and Common one pair for each key that both have.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Anti
	Common
)

// Join takes the rows of a Group of two dependencies.
type Join struct{ Kind JoinKind }

// Join gives an RDD of pairs of the type element.
func (n *RDD) Join(call Call, element reflect.Type, other *RDD, kind JoinKind, p Partitioner) *RDD {
	grouped := pairOf(n.keyType(), pairOf(sliceOf(n.valueType()), sliceOf(other.valueType())))
	return n.CoGroup(call, grouped.Go, other, p).derive(call, objects.TypeOf(element), &Join{kind}, true)
}

// Compare gives the elements that an Anti or a Common join of them keeps.
func (n *RDD) Compare(call Call, other *RDD, kind JoinKind, p Partitioner) *RDD {
	keyed := n.asKeys(call)
	return keyed.Join(call, keyed.Element.Go, other.asKeys(call), kind, p).Select(call, Keys)
}

func (j *Join) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		out := &joining{t: t, kind: j.Kind, value: n.valueType(), emit: emit}
		return out.join, nil
	}), nil
}

type joining struct {
	t     *task
	kind  JoinKind
	value *objects.Type
	emit  emitter

	keys  objects.Slice
	sides [2]objects.Slice
	// The next batch has a row of the keys and of each side, or -1.
	keyRows  []int32
	sideRows [2][]int32
}

func (j *joining) join(b *batch) error {
	keys, both := b.split(j.t)
	j.keys = keys.owned(j.t)
	var starts [2][]int32
	for side := range starts {
		j.sides[side], starts[side] = concatInner(both.owned(j.t).Field(side))
	}
	for row := range int32(b.rows) {
		from, to := j.kind.matches([2]int32{starts[0][row], starts[1][row]}, [2]int32{starts[0][row+1], starts[1][row+1]})
		for left := from[0]; left < to[0]; left++ {
			for right := from[1]; right < to[1]; right++ {
				j.keyRows, j.sideRows = append(j.keyRows, row), [2][]int32{append(j.sideRows[0], left), append(j.sideRows[1], right)}
				if len(j.keyRows) < j.t.run.Settings.BatchSize {
					continue
				}
				if err := j.flush(); err != nil {
					return err
				}
			}
		}
	}
	return j.flush()
}

// matches takes the rows that a key has on each side, and gives those that are paired.
func (k JoinKind) matches(from, to [2]int32) (_, _ [2]int32) {
	noLeft, noRight := from[0] == to[0], from[1] == to[1]
	switch {
	case k == Anti && !noRight, k == Common && (noLeft || noRight):
		return from, from
	case k == Common:
		return from, [2]int32{from[0] + 1, from[1] + 1}
	case noRight && (k == LeftOuter || k == FullOuter || k == Anti):
		from[1], to[1] = -1, 0
	case noLeft && (k == RightOuter || k == FullOuter):
		from[0], to[0] = -1, 0
	}
	return from, to
}

func (j *joining) flush() error {
	var values objects.Slice
	if j.kind >= Anti {
		values = j.sides[0].Take(j.sideRows[0])
	} else {
		values = j.value.Make(len(j.keyRows))
		values.SetField(0, j.side(0, j.kind == RightOuter || j.kind == FullOuter))
		values.SetField(1, j.side(1, j.kind == LeftOuter || j.kind == FullOuter))
	}
	b := batchOf(j.keys.Take(j.keyRows), values)
	j.keyRows, j.sideRows = j.keyRows[:0], [2][]int32{j.sideRows[0][:0], j.sideRows[1][:0]}
	return j.t.emitAll(b, j.emit)
}

func (j *joining) side(side int, optional bool) objects.Slice {
	if !optional {
		return j.sides[side].Take(j.sideRows[side])
	}
	var present []int32
	for _, row := range j.sideRows[side] {
		if row >= 0 {
			present = append(present, row)
		}
	}
	values, pointers, next := j.sides[side].Take(present), j.value.Field(side).Make(len(j.keyRows)), 0
	for i, row := range j.sideRows[side] {
		if row >= 0 {
			pointers.SetPointer(i, values, next)
			next++
		}
	}
	return pointers
}
