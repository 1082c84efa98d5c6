package rdd

import (
	"cmp"
	"reflect"
	"slices"

	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
)

// MapPartitions calls a func with an iterator over a partition of each dependency, after its number if WithIndex is set.
type MapPartitions struct {
	Func      *Func
	WithIndex bool
}

// MapPartitionsOf gives an RDD of the elements of the iterators that the func returns.
func MapPartitionsOf(call Call, op *MapPartitions, keepsPartitioner bool, first *RDD, more ...*RDD) *RDD {
	dependencies, class := []Dependency{OneToOne(first)}, mapPartitionsRDD
	for _, other := range more {
		dependencies, class = append(dependencies, OneToOne(other)), "ZippedPartitionsRDD2"
	}
	n := first.context.newRDD(class, call, objects.ElementOf(op.Func.signature().Out(0)), op, dependencies...)
	if keepsPartitioner {
		n.Partitioner = first.Partitioner
	}
	return n
}

func (m *MapPartitions) funcs() []*Func                            { return []*Func{m.Func} }
func (m *MapPartitions) partitions(_ *Driver, n *RDD) (int, error) { return equalPartitions(n) }

func (m *MapPartitions) open(r *run, _ *RDD, inputs []reader) (reader, error) {
	f := r.prepare(m.Func)
	return func(t *task, partition int, emit emitter) error {
		var arguments []reflect.Value
		if m.WithIndex {
			arguments = append(arguments, reflect.ValueOf(partition))
		}
		for _, input := range inputs {
			arguments = append(arguments, t.sequence(f.signature.In(len(arguments)), t.sourceOf(input, partition)))
		}
		return t.iterate(f, arguments, emit)
	}, nil
}

// sequence makes an iterator of a source. If that fails it panics, so that its reader does not take the rows so far for all.
func (t *task) sequence(seq reflect.Type, rows source) reflect.Value {
	return objects.Sequence(seq, func(yield func(objects.Slice) bool) {
		var err error
		if t.slicesOf(rows, objects.ElementOf(seq), &err)(yield); err != nil {
			panic(t.failed(err))
		}
	})
}

// iterate calls f, and emits the values of the iterator that it returns, if it returns one.
func (t *task) iterate(f *bound, arguments []reflect.Value, emit emitter) error {
	if !f.Concurrent() {
		if err := t.runAlone(); err != nil {
			return err
		}
	}
	var stopped error
	err := f.Call(t.Context, func(fn any) error {
		for _, seq := range reflect.ValueOf(fn).Call(arguments) {
			stopped = t.drain(seq, emit)
		}
		return nil
	})
	return cmp.Or(t.failed(nil), t.interrupted(), err, stopped)
}

func (t *task) drain(seq reflect.Value, emit emitter) (err error) {
	var paced pacer
	objects.Batches(seq, func() int { return min(t.batchRows(), paced.rows()) })(func(values objects.Slice) bool {
		if err = t.interrupted(); err == nil {
			paced.observe(batchOf(values))
			err = emit(batchOf(values))
		}
		return err == nil
	})
	return err
}

// Custom is an RDD that a user defined. Its Compute takes a partition and a *TaskContext.
type Custom struct {
	Compute *Func
	// Locations has the preferred ones of each partition, or is nil.
	Locations [][]string
}

// Custom gives an RDD that is called by the name class.
func (c *Context) Custom(call Call, class string, op *Custom, partitions int, partitioner Partitioner, dependencies []Dependency) *RDD {
	n := c.newRDD(class, call, objects.ElementOf(op.Compute.signature().Out(0)), &custom{op, partitions}, dependencies...)
	n.Partitioner = partitioner
	return n
}

type custom struct {
	*Custom
	count int
}

func (c *custom) funcs() []*Func { return []*Func{c.Compute} }

func (c *custom) partitions(_ *Driver, n *RDD) (int, error) {
	for _, dependency := range n.Recipe().Dependencies {
		for partition := range c.count {
			count := dependency.Parent.count()
			if slices.ContainsFunc(dependency.Parents(partition), func(parent int) bool { return parent < 0 || parent >= count }) {
				return 0, invalid("Partition %d of %s depends on %v of %s, which has %d.", partition, n, dependency.Parents(partition), dependency.Parent, count)
			}
		}
	}
	return c.count, nil
}

func (c *custom) open(r *run, n *RDD, _ []reader) (reader, error) {
	f, isSource := r.prepare(c.Compute), len(n.Recipe().Dependencies) == 0
	return func(t *task, partition int, emit emitter) error {
		return t.iterate(f, []reflect.Value{reflect.ValueOf(partition), reflect.ValueOf(t.context())}, func(b *batch) error {
			if isSource {
				t.InputRows += int64(b.rows)
			}
			return emit(b)
		})
	}, nil
}

// PreferredLocations gives a custom RDD's own for a partition, or nil.
func (n *RDD) PreferredLocations(partition int) []string {
	if op, ok := n.Recipe().Operator.(*custom); ok && op.Locations != nil && len(op.Locations[partition]) > 0 {
		return op.Locations[partition]
	}
	return nil
}

// Iterator returns an iterator of the type seq over a partition, for a custom RDD's Compute.
func (n *RDD) Iterator(seq reflect.Type, partition int, context *TaskContext) reflect.Value {
	t := context.checked()
	return t.sequence(seq, func(emit emitter) error {
		in := t.run.streams[n]
		switch {
		case in == nil:
			// It is not among the declared dependencies, so its shuffles have yet to run.
			return &scheduler.FetchFailed{Recompute: func() (err error) {
				if _, err = n.NumPartitions(t.run.Driver); err == nil {
					_, err = t.run.open(n)
				}
				return err
			}}
		case partition < 0 || partition >= n.count():
			return invalid("%s has no partition %d: it has %d.", n, partition, n.count())
		}
		return in.read(t, partition, emit)
	})
}
