package rdd

import (
	"errors"
	"iter"
	"reflect"
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
)

// Identity passes on the rows of its one dependency.
type Identity struct{}

func (Identity) open(_ *run, _ *RDD, inputs []reader) (reader, error) { return inputs[0], nil }

// Concatenate gives each partition those that its dependencies name, one after another.
type Concatenate struct {
	// Most is the number of partitions that Coalesce was given, or zero.
	Most  int
	count func() int
}

func (c *Concatenate) partitions(*Driver, *RDD) (int, error) { return c.count(), nil }

func (*Concatenate) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	dependencies := n.Recipe().Dependencies
	return func(t *task, partition int, emit emitter) error {
		for i, dependency := range dependencies {
			for _, parent := range dependency.Parents(partition) {
				if err := inputs[i](t, parent, emit); err != nil {
					return err
				}
			}
		}
		return nil
	}, nil
}

// Union joins RDDs of one type. If all have the same partitioner, so has the result.
func Union(call Call, rdds []*RDD) *RDD {
	first, dependencies := rdds[0], make([]Dependency, len(rdds))
	if !slices.ContainsFunc(rdds, func(n *RDD) bool { return !samePartitioner(n.Partitioner, first.Partitioner) }) {
		for i, parent := range rdds {
			dependencies[i] = OneToOne(parent)
		}
		union := first.context.newRDD("PartitionerAwareUnionRDD", call, first.Element, &Concatenate{count: first.count}, dependencies...)
		union.Partitioner = first.Partitioner
		return union
	}
	starts := make([]int, len(rdds)+1)
	for i, parent := range rdds {
		dependencies[i] = Dependency{Parent: parent, Class: RangeDependency, parents: func(partition int) []int {
			if partition < starts[i] || partition >= starts[i+1] {
				return nil
			}
			return []int{partition - starts[i]}
		}}
	}
	return first.context.newRDD("UnionRDD", call, first.Element, &Concatenate{count: sync.OnceValue(func() int {
		for i, parent := range rdds {
			starts[i+1] = starts[i] + parent.count()
		}
		return starts[len(rdds)]
	})}, dependencies...)
}

// Coalesce joins neighbouring partitions, to leave at most that many.
func (n *RDD) Coalesce(call Call, partitions int) *RDD {
	count := func() int { return min(partitions, n.count()) }
	return n.context.newRDD("CoalescedRDD", call, n.Element, &Concatenate{partitions, count}, Narrow(n, func(partition int) []int {
		return sequence(partition*n.count()/count(), (partition+1)*n.count()/count())
	}))
}

// Cartesian pairs each element of one RDD with each of another.
type Cartesian struct{}

// Cartesian gives an RDD of pairs of the type element.
func (n *RDD) Cartesian(call Call, element reflect.Type, other *RDD) *RDD {
	return n.context.newRDD("CartesianRDD", call, objects.TypeOf(element), Cartesian{},
		Narrow(n, func(partition int) []int { return []int{partition / other.count()} }),
		Narrow(other, func(partition int) []int { return []int{partition % other.count()} }))
}

func (Cartesian) partitions(_ *Driver, n *RDD) (int, error) {
	return n.parent(0).count() * n.parent(1).count(), nil
}

func (Cartesian) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	across := n.parent(1).count()
	return func(t *task, partition int, emit emitter) error {
		second := gathering{of: n.valueType()}
		if err := t.gulp(t.sourceOf(inputs[1], partition%across), second.taker(t)); err != nil {
			return err
		}
		out := pairing{t: t, emit: emit, right: fieldOf(second.slice())}
		out.right.shared = true
		return inputs[0](t, partition/across, func(b *batch) error {
			out.left = *b.whole(t, n.keyType())
			for row := range b.rows {
				if err := out.add(int32(row), 0, int32(second.rows)); err != nil {
					return err
				}
			}
			return out.flush()
		})
	}, nil
}

// pairing emits pairs of rows of two fields.
type pairing struct {
	t                   *task
	emit                emitter
	left, right         field
	leftRows, rightRows []int32
	scratch             column.Scratch
}

// add pairs a row of the left field with a run of the right one's.
func (p *pairing) add(left, from, to int32) error {
	for right := from; right < to; right++ {
		if p.leftRows, p.rightRows = append(p.leftRows, left), append(p.rightRows, right); len(p.leftRows) == p.t.run.Settings.BatchSize {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pairing) flush() error {
	p.scratch.Reset()
	b := &batch{len(p.leftRows), []field{p.left.take(p.leftRows, &p.scratch), p.right.take(p.rightRows, &p.scratch)}}
	p.leftRows, p.rightRows = p.leftRows[:0], p.rightRows[:0]
	return p.t.emitAll(b, p.emit)
}

// Zip pairs the elements of two RDDs by their positions.
type Zip struct{}

// Zip gives an RDD of pairs of the type element.
func (n *RDD) Zip(call Call, element reflect.Type, other *RDD) *RDD {
	return n.context.newRDD("ZippedPartitionsRDD2", call, objects.TypeOf(element), Zip{}, OneToOne(n), OneToOne(other))
}

func (Zip) partitions(_ *Driver, n *RDD) (int, error) { return equalPartitions(n) }

func equalPartitions(n *RDD) (int, error) {
	count := n.parent(0).count()
	for _, other := range n.Recipe().Dependencies {
		if other.Parent.count() != count {
			return 0, invalid("Can't zip RDDs with unequal numbers of partitions: %d and %d.", count, other.Parent.count())
		}
	}
	return count, nil
}

// errEnough ends a source whose reader wants no more rows.
var errEnough = errors.New("no more rows are wanted")

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// slicesOf ranges over the elements of a source, which a user may change, and leaves its error in *err.
func (t *task) slicesOf(rows source, element *objects.Type, err *error) iter.Seq[objects.Slice] {
	return func(yield func(objects.Slice) bool) {
		*err = unlessEnough(rows(func(b *batch) error {
			if !yield(b.whole(t, element).owned(t)) {
				return errEnough
			}
			return nil
		}))
	}
}

func (Zip) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		var secondErr error
		next, stop := iter.Pull(t.slicesOf(t.sourceOf(inputs[1], partition), n.valueType(), &secondErr))
		defer stop()
		var second objects.Slice
		hasSecond := func() bool {
			if second.Len == 0 {
				second, _ = next()
			}
			return second.Len > 0
		}
		unequal := sqlerr.New("INVALID_PARAMETER_VALUE", "Can only zip RDDs with the same number of elements in each partition.")
		err := inputs[0](t, partition, func(b *batch) error {
			for first := b.whole(t, n.keyType()).owned(t); first.Len > 0; {
				if !hasSecond() {
					return unequal
				}
				rows := min(first.Len, second.Len)
				if err := emit(batchOf(first.Cut(0, rows), second.Cut(0, rows))); err != nil {
					return err
				}
				first, second = first.Cut(rows, first.Len), second.Cut(rows, second.Len)
			}
			return nil
		})
		if err == nil && hasSecond() {
			err = unequal
		}
		if secondErr != nil {
			return secondErr
		}
		return err
	}, nil
}

// Number pairs each element with its index or, if it is Unique, with a number that needs no count of the other partitions.
type Number struct{ Unique bool }

// Number gives an RDD of pairs of the type element.
func (n *RDD) Number(call Call, element reflect.Type, unique bool) *RDD {
	numbered := n.derive(call, objects.TypeOf(element), &Number{unique}, false)
	if !unique {
		numbered.Class = "ZippedWithIndexRDD"
	}
	return numbered
}

func (op *Number) open(r *run, n *RDD, inputs []reader) (reader, error) {
	firsts, stride := make([]int64, n.count()), int64(1)
	if op.Unique {
		for partition := range firsts {
			firsts[partition], stride = int64(partition), int64(len(firsts))
		}
	} else if err := r.countBefore(n, firsts); err != nil {
		return nil, err
	}
	return stepping(inputs[0], func(t *task, partition int, emit emitter) (emitter, error) {
		next := firsts[partition]
		return func(b *batch) error {
			numbers := make([]int64, b.rows)
			for i := range numbers {
				numbers[i], next = next, next+stride
			}
			return emit(&batch{b.rows, []field{*b.whole(t, n.keyType()), fieldOf(objects.View(n.valueType(), numbers))}})
		}, nil
	}), nil
}

// countBefore runs a stage that counts the elements before each partition.
func (r *run) countBefore(n *RDD, firsts []int64) error {
	err := r.runStage(stage{call: n.Call, rdd: n.parent(0), partitions: sequence(0, max(0, len(firsts)-1)), work: func(t *task, rows source) (err error) {
		firsts[t.partition+1], err = countRows(t, rows)
		return err
	}})
	for partition := 1; partition < len(firsts); partition++ {
		firsts[partition] += firsts[partition-1]
	}
	return err
}

func countRows(_ *task, rows source) (count int64, err error) {
	err = rows(func(b *batch) error {
		count += int64(b.rows)
		return nil
	})
	return count, err
}
