// Package rdd owns the graph of RDDs, which only describes them, and runs it on the scheduler as
// batches of Go values or of columns. It may import objects, closure, the column packages, files, host and plans.
package rdd

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"gospark/engine/host"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
)

// Context numbers RDDs, and knows those that are persisted. The zero Context is ready.
type Context struct {
	nextID atomic.Int64
	// pendingCheckpoints spares a job the search for them.
	pendingCheckpoints atomic.Int64

	mu            sync.Mutex
	persisted     []weak.Pointer[RDD]
	checkpointDir string
}

// Call is the use of the API that made an RDD or started a job.
type Call struct {
	// Method has Spark's spelling, as in "reduceByKey".
	Method   string
	Position string
}

func (c Call) String() string { return c.Method + " at " + c.Position }

// RDD is a node of the graph. An RDD of pairs has elements of a struct type with two fields.
type RDD struct {
	ID int
	// Class is the name that Spark gives such an RDD.
	Class       string
	Call        Call
	Element     *objects.Type
	Partitioner Partitioner

	// Carried is for the API to remember what the RDD is on a cluster.
	Carried atomic.Value

	context *Context
	// recipe changes once, if a checkpoint cuts the lineage.
	recipe atomic.Pointer[Recipe]
	// partitions is one more than their number, or zero while that is not known.
	partitions atomic.Int64

	mu         sync.Mutex
	name       string
	cache      *store
	checkpoint checkpointState
}

// Recipe says how an RDD is computed.
type Recipe struct {
	Operator     Operator
	Dependencies []Dependency
}

// Operator is what an RDD does with the rows of its dependencies.
type Operator interface {
	// open takes a reader for each dependency.
	open(r *run, n *RDD, inputs []reader) (reader, error)
}

// counted is an Operator that has not simply the partitions of its first dependency.
type counted interface {
	partitions(d *Driver, n *RDD) (int, error)
}

// calling is an Operator that calls a user's funcs, some of which may be nil.
type calling interface{ funcs() []*Func }

// Func is a user's func.
type Func struct {
	// Name is the operation that was given the func.
	Name string
	host.Native
}

func (f *Func) signature() reflect.Type { return reflect.TypeOf(f.Func) }

// Dependency is an edge of the graph.
type Dependency struct {
	Parent *RDD
	// Class is the name that Spark gives such a dependency.
	Class string
	// Shuffle is nil unless the rows are shuffled here.
	Shuffle *Shuffle
	// parents gives the parent's partitions that a partition reads. If it is nil, that is the one with the same number.
	parents func(partition int) []int
	// described marks the operators of a DataFrame, which its query runs.
	described bool
}

// The classes of dependency.
const (
	OneToOneDependency = "OneToOneDependency"
	RangeDependency    = "RangeDependency"
	NarrowDependency   = "NarrowDependency"
	ShuffleDependency  = "ShuffleDependency"
)

const mapPartitionsRDD = "MapPartitionsRDD"

// OneToOne makes each partition read the parent's that has its number.
func OneToOne(parent *RDD) Dependency { return Dependency{Parent: parent, Class: OneToOneDependency} }

// Narrow makes each partition read those of the parent's that parents gives.
func Narrow(parent *RDD, parents func(partition int) []int) Dependency {
	return Dependency{Parent: parent, Class: NarrowDependency, parents: parents}
}

// Parents returns the parent's partitions that a partition reads, once NumPartitions has counted them.
func (d Dependency) Parents(partition int) []int {
	switch {
	case d.Class == ShuffleDependency:
		return sequence(0, d.Parent.count())
	case d.parents == nil:
		return []int{partition}
	}
	return d.parents(partition)
}

func sequence(from, to int) []int {
	numbers := make([]int, to-from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

func (c *Context) newRDD(class string, call Call, element *objects.Type, op Operator, dependencies ...Dependency) *RDD {
	n := &RDD{ID: int(c.nextID.Add(1) - 1), Class: class, Call: call, Element: element, context: c}
	n.recipe.Store(&Recipe{op, dependencies})
	for _, dependency := range dependencies {
		if shuffle := dependency.Shuffle; shuffle != nil {
			runtime.AddCleanup(shuffle, (*store).clear, shuffle.output)
		}
	}
	return n
}

// derive makes an RDD whose partitions each come from one of n's.
func (n *RDD) derive(call Call, element *objects.Type, op Operator, keepsPartitioner bool) *RDD {
	derived := n.context.newRDD(mapPartitionsRDD, call, element, op, OneToOne(n))
	if keepsPartitioner {
		derived.Partitioner = n.Partitioner
	}
	return derived
}

func (n *RDD) classed(class string) *RDD {
	n.Class = class
	return n
}

// Recipe says how the RDD is computed now.
func (n *RDD) Recipe() *Recipe { return n.recipe.Load() }

func (n *RDD) parent(index int) *RDD { return n.Recipe().Dependencies[index].Parent }

// NumPartitions counts the partitions of n and of all that it depends on, each of them once.
func (n *RDD) NumPartitions(d *Driver) (count int, err error) {
	if n.partitions.Load() > 0 {
		return n.count(), nil
	}
	recipe := n.Recipe()
	for _, dependency := range slices.Backward(recipe.Dependencies) {
		if count, err = dependency.Parent.NumPartitions(d); err != nil {
			return 0, err
		}
		if dependency.Shuffle != nil {
			count = dependency.Shuffle.partitions
		}
	}
	if op, ok := recipe.Operator.(counted); ok {
		if count, err = op.partitions(d, n); err != nil {
			return 0, err
		}
	}
	if count > MaxPartitions {
		return 0, invalid("%s would have %d partitions, and the limit is %d.", n, count, MaxPartitions)
	}
	n.partitions.CompareAndSwap(0, int64(count)+1)
	return n.count(), nil
}

// MaxPartitions bounds the partitions of an RDD.
const MaxPartitions = 1 << 20

// KnownPartitions is -1 until NumPartitions has been called.
func (n *RDD) KnownPartitions() int { return n.count() }

func (n *RDD) count() int { return int(n.partitions.Load()) - 1 }

func (n *RDD) withCount(partitions int) *RDD {
	n.partitions.Store(int64(partitions) + 1)
	return n
}

// Name is empty unless SetName gave one.
func (n *RDD) Name() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.name
}

// SetName names the RDD in lineages and in the list of what is stored.
func (n *RDD) SetName(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.name = name
}

func (n *RDD) String() string {
	text := fmt.Sprintf("%s[%d] at %s", n.Class, n.ID, n.Call)
	if name := n.Name(); name != "" {
		return name + " " + text
	}
	return text
}

// walk visits n and each RDD that it depends on once, going on past those for which visit is true.
func (n *RDD) walk(seen map[*RDD]bool, visit func(*RDD) bool) {
	if seen[n] {
		return
	}
	if seen[n] = true; visit(n) {
		for _, dependency := range n.Recipe().Dependencies {
			dependency.Parent.walk(seen, visit)
		}
	}
}

func pairOf(key, value *objects.Type) *objects.Type {
	return objects.TypeOf(reflect.StructOf([]reflect.StructField{{Name: "Key", Type: key.Go}, {Name: "Value", Type: value.Go}}))
}

func sliceOf(t *objects.Type) *objects.Type { return objects.TypeOf(reflect.SliceOf(t.Go)) }

func typeFor[T any]() *objects.Type { return objects.TypeOf(reflect.TypeFor[T]()) }

func (n *RDD) keyType() *objects.Type   { return n.Element.Field(0) }
func (n *RDD) valueType() *objects.Type { return n.Element.Field(1) }

func invalid(format string, args ...any) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE", format, args...)
}

func largest(rdds []*RDD) *RDD {
	return slices.MaxFunc(rdds, func(a, b *RDD) int { return cmp.Compare(a.count(), b.count()) })
}
