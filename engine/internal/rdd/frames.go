package rdd

import (
	"context"
	"reflect"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scan"
	"gospark/engine/internal/scheduler"
	"gospark/plans/sqlerr"
)

// Outline is one of the RDDs that a DataFrame's operators amount to.
type Outline struct {
	Class, Name string
	Partitions  int
	// Shuffles says that its inputs reach it through an exchange.
	Shuffles bool
	Inputs   []*Outline
	// Exists, if it is set, is an RDD that the query scans, and stands for all the rest.
	Exists *RDD
}

// Query reads the rows of a DataFrame.
type Query struct {
	// Open runs the query's earlier stages in a job.
	Open func(ctx context.Context, job *scheduler.Job) (scan.Running, error)
	// Version identifies the funcs that the query calls.
	Version func() uint64
	// Decode gives a slice of the RDD's elements for a dense batch.
	Decode func(*column.Batch) (reflect.Value, error)
	// Frame is for whoever made the RDD.
	Frame any
}

// Query gives an RDD of the type element. outline is nil if another engine runs the query.
func (c *Context) Query(call Call, element reflect.Type, op *Query, outline *Outline) *RDD {
	if outline == nil {
		return c.newRDD(mapPartitionsRDD, call, objects.TypeOf(element), op)
	}
	operators := Dependency{Parent: c.outlined(call, outline), Class: OneToOneDependency, described: true}
	return c.newRDD(mapPartitionsRDD, call, objects.TypeOf(element), op, operators)
}

func (q *Query) partitions(_ *Driver, n *RDD) (int, error) {
	if q.Open == nil {
		return 0, sqlerr.New("SESSION_CHANGED", "The RDD was made of a DataFrame on a cluster. Run the cell that made it again.")
	}
	return n.parent(0).count(), nil
}

// planned is the operator of an RDD that only describes part of a query.
type planned struct{}

func (planned) open(_ *run, n *RDD, _ []reader) (reader, error) {
	return nil, invalid("%s is part of a DataFrame's query, and runs only with the RDD that the DataFrame gave.", n)
}

func (c *Context) outlined(call Call, o *Outline) *RDD {
	if o.Exists != nil {
		return o.Exists
	}
	var dependencies []Dependency
	for _, input := range o.Inputs {
		dependency := Dependency{Parent: c.outlined(call, input), Class: OneToOneDependency, described: true}
		if o.Shuffles {
			dependency.Class = ShuffleDependency
		} else if count := dependency.Parent.count(); count != o.Partitions {
			dependency.Class, dependency.parents = NarrowDependency, func(int) []int { return sequence(0, count) }
		}
		dependencies = append(dependencies, dependency)
	}
	n := c.newRDD(o.Class, call, typeFor[struct{}](), planned{}, dependencies...).withCount(o.Partitions)
	n.name = o.Name
	return n
}

func (q *Query) open(r *run, n *RDD, _ []reader) (reader, error) {
	running, err := q.Open(r.Context, r.job)
	if err != nil {
		return nil, err
	}
	r.cleanups, r.serialQueries[q] = append(r.cleanups, running.Close), running.Serial
	return func(t *task, partition int, emit emitter) error {
		// A plan that adapts as it runs may have other partitions than were foreseen.
		total := uint64(running.Partitions)
		var s column.Scratch
		for inner := scan.Share(total, partition, n.count()); inner < scan.Share(total, partition+1, n.count()); inner++ {
			err := running.Read(t.Task, int(inner), func(b *column.Batch) error {
				s.Reset()
				values, err := q.Decode(b.Compact(&s))
				if err != nil {
					return err
				}
				return t.emitAll(batchOf(objects.Of(values)), emit)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// Encode gives the rows of a DataFrame for a slice of elements, as a vector of structs that is valid until s is reset.
type Encode func(values reflect.Value, s *column.Scratch) (*column.Vector, error)

// Scan runs in a query's job the stages that n depends on, and gives its partitions as batches of the columns at some positions.
func (d *Driver) Scan(job *scheduler.Job, n *RDD, encode Encode, positions []int) (scan.Running, error) {
	if _, err := n.NumPartitions(d); err != nil {
		return scan.Running{}, err
	}
	r, updated := d.newRun(job), new(updates)
	running := scan.Running{Partitions: n.count(), Close: func() { r.close(); updated.settle() }}
	if job == nil {
		return running, nil
	}
	in, err := r.open(n)
	if err != nil {
		return running, err
	}
	running.Serial = in.serial
	running.Read = func(scheduled *scheduler.Task, partition int, emit func(*column.Batch) error) error {
		var s column.Scratch
		return r.runTask(scheduled, partition, updated, func(t *task) error {
			return in.read(t, partition, func(b *batch) error {
				s.Reset()
				rows, err := encode(b.whole(t, n.Element).objects(t).Reflect(), &s)
				if err != nil {
					return err
				}
				out := &column.Batch{Rows: b.rows, Columns: s.Vectors(len(positions))}
				for i, position := range positions {
					out.Columns[i] = rows.Field(position, &s)
				}
				return emit(out)
			})
		})
	}
	return running, nil
}

// Version identifies the funcs behind the rows that n would give now.
func (d *Driver) Version(n *RDD) uint64 {
	r := d.newRun(nil)
	defer r.close()
	return r.version(n)
}
