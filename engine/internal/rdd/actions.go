package rdd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/files"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
)

// Count returns the number of elements.
func (d *Driver) Count(call Call, n *RDD) (total int64, err error) {
	counts, err := perPartition(d, call, n, countRows)
	for _, count := range counts {
		total += count
	}
	return total, err
}

// collector gathers the partitions of a result, within the limit on its size.
type collector struct {
	element *objects.Type
	limit   int64
	bytes   atomic.Int64
}

// gather returns at most that many elements.
func (c *collector) gather(t *task, rows source, most int) (gathered gathering, err error) {
	var bytes int64
	err = unlessEnough(rows(func(b *batch) error {
		values := b.whole(t, c.element).owned(t).Cut(0, min(b.rows, most-gathered.rows))
		gathered.add(values)
		size := values.Bytes()
		if bytes += size; c.bytes.Add(size) > c.limit && c.limit > 0 {
			return sqlerr.New("RESULT_TOO_LARGE", "The elements take more than the %d MB that spark.driver.maxResultSize allows. "+
				"Use Take, ToLocalIterator or SaveAsTextFile, or raise that setting.", c.limit>>20)
		} else if gathered.rows == most {
			return errEnough
		}
		return nil
	}))
	if err != nil {
		c.bytes.Add(-bytes)
	}
	return gathered, err
}

func (r *run) collect(call Call, n *RDD, partitions []int, most int) (gathering, error) {
	c, results := &collector{element: n.Element, limit: r.MaxResult}, make([]gathering, n.count())
	err := r.runStage(stage{call: call, rdd: n, partitions: partitions, work: func(t *task, rows source) (err error) {
		t.sipping = most < math.MaxInt
		results[t.partition], err = c.gather(t, rows, most)
		if failure, ok := errors.AsType[*sqlerr.Error](err); ok && failure.Condition == "FAILED_EXECUTE_UDF" && t.sipped > singleSips && t.failed(nil) == nil {
			// The func may have failed on a row that was read ahead, and that is not needed.
			t.exact = true
			results[t.partition], err = c.gather(t, rows, most)
		}
		return err
	}})
	all := gathering{of: n.Element}
	for _, result := range results {
		all.parts, all.rows = append(all.parts, result.parts...), all.rows+result.rows
	}
	return all, err
}

// Collect returns all the elements.
func (d *Driver) Collect(call Call, n *RDD) (objects.Slice, error) {
	all := gathering{of: n.Element}
	err := d.job(call, n, func(r *run) (err error) {
		all, err = r.collect(call, n, nil, math.MaxInt)
		return err
	})
	return all.sliceUnless(err)
}

func (g *gathering) sliceUnless(err error) (objects.Slice, error) {
	if err != nil {
		return objects.Slice{}, err
	}
	return g.slice(), nil
}

// takeGrowth is how many times more partitions each stage of a Take reads than those before it.
const takeGrowth = 4

// Take returns the first elements, and computes few others.
func (d *Driver) Take(call Call, n *RDD, count int) (objects.Slice, error) {
	var all gathering
	err := d.job(call, n, func(r *run) error {
		all = gathering{of: n.Element}
		for from, to := 0, 0; from < n.count() && all.rows < count; from = to {
			if to = from + max(1, takeGrowth*from); all.rows > 0 {
				to = min(to, from+int(math.Ceil(min(float64(count-all.rows)*float64(from)/float64(all.rows), MaxPartitions))))
			}
			to = min(to, n.count())
			more, err := r.collect(call, n, sequence(from, to), min(count-all.rows, math.MaxInt-1))
			if err != nil {
				return err
			}
			all.parts, all.rows = append(all.parts, more.parts...), all.rows+more.rows
		}
		return nil
	})
	taken, err := all.sliceUnless(err)
	return taken.Cut(0, min(count, taken.Len)), err
}

// Stream hands yield each partition in turn, until it returns false. yield runs outside any task.
func (d *Driver) Stream(call Call, n *RDD, yield func(objects.Slice) bool) error {
	var panicked any
	err := d.jobOnce(call, n, func(r *run) error {
		for partition := range n.count() {
			rows, err := r.collect(call, n, []int{partition}, math.MaxInt)
			if err != nil || !goesOn(func() bool { return yield(rows.slice()) }, &panicked) {
				return err
			}
		}
		return nil
	})
	if panicked != nil {
		panic(panicked)
	}
	return err
}

// goesOn takes a panic in a user's loop round the job, which would count it a fault of ours.
func goesOn(body func() bool, panicked *any) bool {
	defer func() { *panicked = recover() }()
	return body()
}

// Match keeps the pairs whose key equals Key's only element.
type Match struct{ Key objects.Slice }

func (m *Match) open(_ *run, _ *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		wanted := m.Key.Keys(new(column.Scratch))
		var s column.Scratch
		return func(b *batch) error {
			s.Reset()
			keys, _ := b.split(t)
			compare, kept := column.Comparer(keys.objects(t).Keys(&s), wanted), column.Alloc[int32](&s, b.rows)[:0]
			for row := range b.rows {
				if compare(row, 0) == 0 {
					kept = append(kept, int32(row))
				}
			}
			return t.emitAll(b.take(kept, &s), emit)
		}, nil
	}), nil
}

// Lookup gives an RDD of one key's values, which reads only that key's partition if n has a partitioner.
func (d *Driver) Lookup(call Call, n *RDD, key objects.Slice) (*RDD, error) {
	if p := n.Partitioner; p != nil {
		at, err := place(d.Context, p, p.NumPartitions(), d.occasional(partitionFunc(p)), key, new(column.Scratch))
		if err != nil {
			return nil, err
		}
		n = n.context.newRDD("PartitionPruningRDD", call, n.Element, &Concatenate{count: func() int { return 1 }}, Narrow(n, func(int) []int { return []int{int(at[0])} }))
	}
	return n.ValuesOf(call, key), nil
}

// ValuesOf is Lookup through all the partitions.
func (n *RDD) ValuesOf(call Call, key objects.Slice) *RDD {
	return n.derive(call, n.Element, &Match{key}, false).Select(call, Values)
}

// Totals gives an RDD of the total of each partition. With a depth, shuffles merge
// neighbouring totals in a tree of about that many levels, so that few are left.
func (n *RDD) Totals(call Call, c *Combiner, partitions, depth int) *RDD {
	totals := n.derive(call, c.Total, &Total{c}, false)
	scale := max(2, int(math.Ceil(math.Pow(float64(partitions), 1/float64(depth)))))
	for ; depth > 1 && partitions > scale+(partitions+scale-1)/scale; partitions /= scale {
		keyed := totals.derive(call, pairOf(typeFor[int64](), c.Total), keyByPartition(partitions/scale), false)
		totals = keyed.CombineByKey(call, keyed.Element.Go, c.merging(), HashPartitioner(partitions/scale)).Select(call, Values)
	}
	return totals
}

// keyByPartition gives the elements of neighbouring partitions the same one of that many keys.
type keyByPartition int

func (k keyByPartition) open(_ *run, n *RDD, inputs []reader) (reader, error) {
	return stepping(inputs[0], func(t *task, partition int, emit emitter) (emitter, error) {
		return func(b *batch) error {
			keys := slices.Repeat([]int64{int64(partition * int(k) / n.count())}, b.rows)
			return emit(&batch{b.rows, []field{fieldOf(objects.View(n.keyType(), keys)), *b.whole(t, n.valueType())}})
		}, nil
	}), nil
}

// Merge makes one of some totals, starting from the zero if there is one. It gives none if there is neither.
func (d *Driver) Merge(c *Combiner, totals objects.Slice) (objects.Slice, error) {
	if c.Zero.Len > 0 {
		totals = c.Total.Concat([]objects.Slice{c.Zero.Clone(), totals})
	}
	if totals.Len < 2 {
		return totals, nil
	}
	return totals.Cut(0, 1), d.occasional(c.Merge).fold(d.Context, totals.Cut(0, 1), nil, totals.Cut(1, totals.Len))
}

// Leading gives an RDD of the first elements of each partition in an order.
func (n *RDD) Leading(call Call, op *Leading) *RDD { return n.derive(call, n.Element, op, false) }

// Rank returns the first of some elements in an order.
func (d *Driver) Rank(op *Leading, values objects.Slice) (objects.Slice, error) {
	ranked := &ranking{Leading: op, ctx: d.Context, pool: memory.NewPool(math.MaxInt64), key: d.occasional(op.Key), compare: d.occasional(op.Compare)}
	defer ranked.pool.Shrink(0)
	err := cmp.Or(ranked.add(values), ranked.trim())
	return ranked.values, err
}

// Foreach calls a func for each element.
func (d *Driver) Foreach(call Call, n *RDD, given *Func, reads Part) error {
	return d.job(call, n, func(r *run) error {
		f := r.prepare(given)
		return r.runStage(stage{call: call, rdd: n, effects: true, serial: !f.Concurrent(), work: func(t *task, rows source) error {
			return rows(func(b *batch) error {
				_, err := f.call(t.Context, b.rows, owned(t, b.parts(t, reads, n.Element))...)
				return err
			})
		}})
	})
}

// ForeachPartition calls a func with an iterator over each partition.
func (d *Driver) ForeachPartition(call Call, n *RDD, given *Func) error {
	return d.job(call, n, func(r *run) error {
		f := r.prepare(given)
		return r.runStage(stage{call: call, rdd: n, effects: true, serial: !f.Concurrent(), work: func(t *task, rows source) error {
			return t.iterate(f, []reflect.Value{t.sequence(f.signature.In(0), rows)}, nil)
		}})
	})
}

// Text gives an RDD of the elements as fmt prints them.
func (n *RDD) Text(call Call) *RDD {
	if n.Element == typeFor[string]() {
		return n
	}
	return n.derive(call, typeFor[string](), Text{}, false)
}

// Text prints each element.
type Text struct{}

func (Text) open(r *run, n *RDD, inputs []reader) (reader, error) {
	// It is prepared as a user's func is, since it calls their String methods.
	format := (&Func{n.Call.Method, host.Native{Func: func(values reflect.Value) (lines []string) {
		for _, value := range values.Seq2() {
			lines = append(lines, fmt.Sprint(value.Interface()))
		}
		return lines
	}}}).bind(r.Environment)
	return stepping(inputs[0], func(t *task, _ int, emit emitter) (emitter, error) {
		return func(b *batch) error {
			lines, err := format.call(t.Context, 1, objects.Of(reflect.ValueOf([]reflect.Value{b.whole(t, n.parent(0).Element).objects(t).Reflect()})))
			if err != nil {
				return err
			}
			return emit(batchOf(lines[0].Inner(0)))
		}, nil
	}), nil
}

// Lines gives the query that writes an RDD of strings. It fails, where other actions start again, if what it read turns out stale.
func (d *Driver) Lines(call Call, n *RDD) files.Query {
	return func(_ context.Context, each func(partition int, read func(emit func(*column.Batch) error) error) error) error {
		write := func(t *task, rows source) error {
			var s column.Scratch
			return each(t.partition, func(emit func(*column.Batch) error) error {
				return rows(func(b *batch) error {
					s.Reset()
					return emit(&column.Batch{Rows: b.rows, Columns: []*column.Vector{b.fields[0].column(&s)}})
				})
			})
		}
		if err := d.jobOnce(call, n, func(r *run) error { return r.runStage(stage{call: call, rdd: n, work: write}) }); err != nil {
			return err
		}
		return d.writeCheckpoints(call, n)
	}
}
