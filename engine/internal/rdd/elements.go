package rdd

import (
	"math"
	"math/rand/v2"
	"reflect"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
)

// step is an operator's work on one partition. It returns what takes its input.
type step func(t *task, partition int, emit emitter) (emitter, error)

func stepping(input reader, next step) reader {
	return func(t *task, partition int, emit emitter) error {
		push, err := next(t, partition, emit)
		if err != nil {
			return err
		}
		return input(t, partition, push)
	}
}

// Keeps names what an element brings to a func's result, to make a pair.
type Keeps uint8

// With KeepsKey the result is the new value, and with KeepsElement the key of the element.
const (
	KeepsNothing Keeps = iota
	KeepsKey
	KeepsElement
)

// Map calls a func for each element. Two results are a key and a value. If it is Flat, the result is a slice of new elements or values.
type Map struct {
	Func  *Func
	Reads Part
	Keeps Keeps
	Flat  bool
}

// Map gives an RDD of the type element.
func (n *RDD) Map(call Call, element reflect.Type, op *Map) *RDD {
	return n.derive(call, objects.TypeOf(element), op, op.Keeps == KeepsKey)
}

func (m *Map) funcs() []*Func { return []*Func{m.Func} }

func (m *Map) open(r *run, n *RDD, inputs []reader) (reader, error) {
	f, input := r.prepare(m.Func), n.parent(0).Element
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		apply, err := f.applier(t)
		var s column.Scratch
		var paced pacer
		push := func(b *batch) error {
			s.Reset()
			results, err := apply(b.rows, b.parts(t, m.Reads, input), &s)
			if err != nil {
				return err
			}
			out := &batch{rows: b.rows, fields: results}
			switch paced.observe(out); m.Keeps {
			case KeepsKey:
				out.fields = []field{b.fields[0], results[0]}
			case KeepsElement:
				out.fields = []field{results[0], *b.whole(t, input)}
			}
			if m.Flat {
				return t.emitAll(flatten(out, &s), emit)
			}
			return emit(out)
		}
		if _, notLifted := f.lifted(); notLifted == nil || n.Element.Flat() && !m.Flat {
			return push, err
		}
		return func(b *batch) error { return t.inBatches(b, paced.rows, push) }, err
	}), nil
}

// pacer sizes the batches of a func whose results may be large, by those that it gave last.
type pacer struct{ next int }

const (
	pacedBytes  = 4 << 20
	pacedGrowth = 8
	// pacedSample is how many of a batch's rows are measured.
	pacedSample = 16
)

func (p *pacer) rows() int { return max(1, p.next) }

func (p *pacer) observe(b *batch) {
	bytes, rows := int64(1), int64(min(b.rows, pacedSample))
	for _, f := range b.fields {
		if f.values.Type != nil && !f.of.Flat() {
			bytes += f.values.Cut(b.rows-int(rows), b.rows).Bytes()
		}
	}
	p.next = int(min(pacedBytes*rows/bytes, int64(pacedGrowth*p.rows())))
}

// flatten gives a row for each element of the slices in the last field.
func flatten(b *batch, s *column.Scratch) *batch {
	lists := b.fields[len(b.fields)-1]
	elements := field{of: lists.of.Elem(), shared: lists.shared}
	var parents []int32
	switch {
	case lists.vector != nil && lists.vector.Class() == column.Lists:
		packed := lists.vector.Packed(s)
		elements.vector, parents = packed.Children[0], packed.Parents(s)
	case lists.vector != nil:
		lists.values = decode(lists.of, lists.vector)
		fallthrough
	default:
		var starts []int32
		elements.values, starts = concatInner(lists.values)
		parents = column.Alloc[int32](s, elements.values.Len)
		for row := range b.rows {
			for i := starts[row]; i < starts[row+1]; i++ {
				parents[i] = int32(row)
			}
		}
	}
	flat := b.take(parents, s)
	flat.fields[len(flat.fields)-1] = elements
	return flat
}

// concatInner joins a slice of slices, and gives where each starts and the last one ends.
func concatInner(lists objects.Slice) (objects.Slice, []int32) {
	parts, starts := make([]objects.Slice, lists.Len), make([]int32, lists.Len+1)
	for row := range parts {
		parts[row] = lists.Inner(row)
		starts[row+1] = int32(column.ElementCount(int(starts[row]) + parts[row].Len))
	}
	return lists.Type.Elem().Concat(parts), starts
}

// Filter keeps the elements that pass a test.
type Filter struct {
	Func  *Func
	Reads Part
}

// Filter gives an RDD of the elements that pass.
func (n *RDD) Filter(call Call, op *Filter) *RDD { return n.derive(call, n.Element, op, true) }

func (f *Filter) funcs() []*Func { return []*Func{f.Func} }

func (f *Filter) open(r *run, n *RDD, inputs []reader) (reader, error) {
	test := r.prepare(f.Func)
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		choose, err := test.selector(t)
		var s column.Scratch
		return func(b *batch) error {
			s.Reset()
			kept, err := choose(b.rows, b.parts(t, f.Reads, n.Element), &s)
			switch {
			case err != nil || len(kept) == 0:
				return err
			case len(kept) == b.rows:
				return emit(b)
			}
			return emit(b.take(kept, &s))
		}, err
	}), nil
}

// Select keeps the Keys or the Values of pairs.
type Select struct{ Part Part }

// Select gives an RDD of the Keys or the Values.
func (n *RDD) Select(call Call, part Part) *RDD {
	return n.derive(call, n.Element.Field(int(part-Keys)), &Select{part}, false)
}

func (s *Select) open(_ *run, _ *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		return func(b *batch) error { return emit(&batch{b.rows, []field{*b.parts(t, s.Part, nil)[0]}}) }, nil
	}), nil
}

// AsKeys pairs each element with an empty value.
type AsKeys struct{}

func (n *RDD) asKeys(call Call) *RDD {
	return n.derive(call, pairOf(n.Element, typeFor[struct{}]()), AsKeys{}, false)
}

func (AsKeys) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		return func(b *batch) error {
			return emit(&batch{b.rows, []field{*b.whole(t, n.keyType()), fieldOf(n.valueType().Make(b.rows))}})
		}, nil
	}), nil
}

// Sample draws a number for each element. Without replacement it keeps those whose number is from Low up to High.
type Sample struct {
	WithReplacement bool
	Low, High       float64
	Seed            int64
	// Fractions, if it is set, is a map that gives each key its High.
	Fractions reflect.Value
}

// Sample gives an RDD of the elements that are drawn.
func (n *RDD) Sample(call Call, op *Sample) *RDD {
	return n.derive(call, n.Element, op, true).classed("PartitionwiseSampledRDD")
}

func (p *Sample) open(_ *run, _ *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, partition int, emit emitter) (emitter, error) {
		random := rand.New(rand.NewPCG(objects.Mix(uint64(p.Seed)), objects.Mix(uint64(partition))))
		var s column.Scratch
		var kept []int32
		return func(b *batch) error {
			s.Reset()
			kept = kept[:0]
			for row := range b.rows {
				high, err := p.fraction(t, b, row)
				if err != nil {
					return err
				}
				for range p.copies(random, high) {
					if kept = append(kept, int32(row)); len(kept) > b.rows {
						if err := t.emitAll(b.take(kept, &s), emit); err != nil {
							return err
						}
						s.Reset()
						kept = kept[:0]
					}
				}
			}
			return t.emitAll(b.take(kept, &s), emit)
		}, nil
	}), nil
}

func (p *Sample) fraction(t *task, b *batch, row int) (float64, error) {
	if !p.Fractions.IsValid() {
		return p.High, nil
	}
	keys, _ := b.split(t)
	key := keys.objects(t).Value(row)
	fraction := p.Fractions.MapIndex(key)
	if !fraction.IsValid() {
		return 0, invalid("SampleByKey was given no fraction for the key %v.", key)
	}
	return fraction.Float(), nil
}

func (p *Sample) copies(random *rand.Rand, high float64) (count int) {
	if !p.WithReplacement {
		if x := random.Float64(); x >= p.Low && x < high {
			return 1
		}
		return 0
	}
	for waited := random.ExpFloat64(); waited < high && count < math.MaxInt32; waited += random.ExpFloat64() {
		count++
	}
	return count
}

// Glom makes one slice of each partition.
type Glom struct{}

// Glom gives an RDD of slices.
func (n *RDD) Glom(call Call) *RDD { return n.derive(call, sliceOf(n.Element), Glom{}, false) }

func (Glom) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		all := gathering{of: n.Element.Elem()}
		if err := t.gulp(t.sourceOf(inputs[0], partition), all.taker(t)); err != nil {
			return err
		}
		lists := n.Element.Make(1)
		lists.SetInner(0, all.slice())
		return emit(batchOf(lists))
	}, nil
}

func (t *task) sourceOf(input reader, partition int) source {
	return func(emit emitter) error { return input(t, partition, emit) }
}

// gathering collects elements that a user may change.
type gathering struct {
	of    *objects.Type
	parts []objects.Slice
	rows  int
}

func (g *gathering) taker(t *task) emitter {
	var bytes int64
	return func(b *batch) error {
		values := b.whole(t, g.of).owned(t)
		g.add(values)
		bytes += values.Bytes()
		return t.checkHeld(bytes)
	}
}

func (g *gathering) add(values objects.Slice) {
	g.parts, g.rows = append(g.parts, values), g.rows+values.Len
}

func (g *gathering) slice() objects.Slice { return g.of.Concat(g.parts) }
