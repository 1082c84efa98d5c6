package engine

import (
	"reflect"

	"gospark/engine/internal/rdd"
)

// UntypedRDD has the methods that every RDD and PairRDD has, whatever its elements.
type UntypedRDD struct{ state *rddState }

type rddState struct {
	sc   *SparkContext
	node *rdd.RDD
}

// AnyRDD is an RDD or a PairRDD of any type.
type AnyRDD interface {
	// Untyped forgets the type of the elements.
	Untyped() UntypedRDD
}

// Untyped forgets the type of the elements.
func (r UntypedRDD) Untyped() UntypedRDD { return r }

func untypedOf(method string, x any) UntypedRDD {
	if r, ok := asUntyped(x); ok {
		return r
	}
	panic(wrongType(method, "an RDD", x))
}

func asUntyped(x any) (UntypedRDD, bool) {
	r, ok := x.(AnyRDD)
	if !ok || reflect.ValueOf(x).Kind() == reflect.Pointer && reflect.ValueOf(x).IsNil() {
		return UntypedRDD{}, false
	}
	return r.Untyped(), true
}

func (r UntypedRDD) checked() *rddState {
	if r.state == nil {
		panic(invalidArgument("The RDD is its zero value: nothing has been assigned to it."))
	}
	return r.state
}

func (r UntypedRDD) node() *rdd.RDD                   { return r.checked().node }
func (r UntypedRDD) element() reflect.Type            { return r.node().Element.Go }
func (r UntypedRDD) call(method string) rdd.Call      { return r.Context().call(method) }
func (r UntypedRDD) with(node *rdd.RDD) UntypedRDD    { return r.Context().wrap(node) }
func (r UntypedRDD) driver(method string) *rdd.Driver { return r.Context().driver(method) }

// localNode is node for a method that a cluster cannot carry.
func (r UntypedRDD) localNode(method string) *rdd.RDD {
	r.Context().local(method)
	return r.node()
}

// Context returns the SparkContext that made the RDD.
func (r UntypedRDD) Context() *SparkContext { return r.checked().sc }

// ID is the number in brackets in a lineage.
func (r UntypedRDD) ID() int { return r.node().ID }

// Name is empty unless SetName or a file's path gave one.
func (r UntypedRDD) Name() string { return r.node().Name() }

func (r UntypedRDD) named(name string) UntypedRDD {
	r.node().SetName(name)
	return r
}

// String says what made the RDD, as in "MapPartitionsRDD[1] at map at In[2]:1". It computes nothing.
func (r UntypedRDD) String() string {
	if r.state == nil {
		return "RDD(unassigned)"
	}
	return r.node().String()
}

// GetNumPartitions counts the partitions. It lists files if that has not been done, and runs no job.
func (r UntypedRDD) GetNumPartitions() int {
	return must(r.node().NumPartitions(r.driver("GetNumPartitions")))
}

// Partitioner is nil unless the RDD is known to have each key in the partition that a Partitioner gives.
func (r UntypedRDD) Partitioner() Partitioner { return r.localNode("Partitioner").Partitioner }

// PreferredLocations names where a partition would best be computed: the executors
// that have it cached, or else what it or the partitions that it reads prefer.
func (r UntypedRDD) PreferredLocations(partition int) []string {
	r.localNode("PreferredLocations")
	if count := r.GetNumPartitions(); partition < 0 || partition >= count {
		panic(invalidArgument("The RDD has no partition %d: it has %d.", partition, count))
	}
	return r.node().Locations(partition)
}

// Dependencies lists the RDDs that this one is computed from, and how.
func (r UntypedRDD) Dependencies() []Dependency {
	return mapSlice(r.localNode("Dependencies").Recipe().Dependencies, func(d rdd.Dependency) Dependency { return Dependency{r.with(d.Parent), d} })
}

// ToDebugString gives the lineage as Spark prints it: a line for each RDD, indented at each shuffle.
func (r UntypedRDD) ToDebugString() string {
	must(r.node().NumPartitions(r.driver("ToDebugString")))
	return r.node().DebugString()
}

func (r UntypedRDD) persist(method string, level []StorageLevel) UntypedRDD {
	if level := optional(method, level, MemoryOnly); level != NotPersisted {
		check(r.node().Persist(level.described()))
		if session := r.Context().session; session.isRemote() {
			carrier{session}.frame(r.node()).Persist(level)
		}
	}
	return r
}

func (r UntypedRDD) unpersist(blocking []bool) UntypedRDD {
	checkCount("Unpersist", len(blocking), 1)
	if session := r.Context().session; session.isRemote() && r.IsCached() {
		carrier{session}.frame(r.node()).Unpersist()
	}
	r.node().Unpersist()
	return r
}

// GetStorageLevel is NotPersisted unless Cache or Persist was called, and Unpersist not since.
func (r UntypedRDD) GetStorageLevel() StorageLevel {
	if name := r.node().Storage().Level.Name; name != "" {
		return StorageLevel(name)
	}
	return NotPersisted
}

// IsCached reports whether the RDD has a storage level.
func (r UntypedRDD) IsCached() bool { return r.GetStorageLevel() != NotPersisted }

// Checkpoint has the next action on the RDD, or on one made from it, write it under the folder that
// SetCheckpointDir named. Those files then replace its lineage. That computes it again, unless it is cached.
func (r UntypedRDD) Checkpoint() { check(r.localNode("Checkpoint").Checkpoint()) }

func (r UntypedRDD) localCheckpoint() UntypedRDD {
	r.localNode("LocalCheckpoint").LocalCheckpoint(MemoryAndDisk.described())
	return r
}

// IsCheckpointed reports whether a checkpoint, local or not, has cut the lineage.
func (r UntypedRDD) IsCheckpointed() bool {
	done, _ := r.node().Checkpointed()
	return done
}

// GetCheckpointFile gives the folder of the RDD's checkpoint, or nothing.
func (r UntypedRDD) GetCheckpointFile() string {
	_, folder := r.node().Checkpointed()
	return folder
}
