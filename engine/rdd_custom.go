package engine

import (
	"iter"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/rdd"
)

// Partitioner says in which partition each key is. Methods that shuffle also take a value whose GetPartition
// has the keys' own type. Two partitioners are the same if an Equals method says so or, without one, if their values are equal.
type Partitioner = rdd.Partitioner

// HashPartitioner places keys among that many partitions by their hash, as in HashPartitioner(4).
type HashPartitioner = rdd.HashPartitioner

// NewHashPartitioner returns HashPartitioner(partitions).
func NewHashPartitioner(partitions int) HashPartitioner {
	return HashPartitioner(partitionCount("A HashPartitioner", partitions))
}

// RangePartitioner places keys in their order, between bounds that were sampled from an RDD.
type RangePartitioner = rdd.RangePartitioner

// NewRangePartitioner runs a job that samples the keys of a PairRDD. Whether they ascend may follow.
func NewRangePartitioner(partitions int, pairs AnyRDD, ascending ...bool) *RangePartitioner {
	const method = "NewRangePartitioner"
	r := untypedOf(method, pairs)
	if !sameKeys(r.element(), r.element()) {
		panic(wrongType(method, "a PairRDD", pairs))
	}
	return must(r.driver(method).RangePartitioner(r.call(method), r.node(), partitionCount(method, partitions), !optional(method, ascending, true)))
}

// partitioner reads a shuffle's trailing arguments: none, a number of partitions, a partitioner, or a number and a func from a key to an int.
func (r UntypedRDD) partitioner(method string, args []any, others ...UntypedRDD) Partitioner {
	given, sc := trailing(method, args, 2), r.Context()
	switch first := given.at(0); {
	case first == nil && sc.session.isRemote():
		return HashPartitioner(1)
	case first == nil:
		rdds := mapSlice(append([]UntypedRDD{r}, others...), UntypedRDD.node)
		return must(r.driver(method).DefaultPartitioner(sc.session.settings().DefaultParallelism, rdds...))
	case given.at(1) != nil:
		sc.local(method + " with a partitioning func")
		return r.funcPartitioner(method, argument[int](method, first), reflect.ValueOf(given.at(1)), nil)
	case reflect.ValueOf(first).MethodByName("GetPartition").IsValid():
		if _, hashes := first.(HashPartitioner); !hashes {
			sc.local(method + " with a Partitioner")
		}
		return r.ownPartitioner(method, first)
	case reflect.ValueOf(first).CanInt():
		return HashPartitioner(partitionCount(method, argument[int](method, first)))
	}
	panic(wrongType(method, "a number of partitions, or a value with the methods NumPartitions and GetPartition,", given.at(0)))
}

func (r UntypedRDD) ownPartitioner(method string, given any) Partitioner {
	counted, ok := given.(interface{ NumPartitions() int })
	if !ok {
		panic(wrongType(method, "a partitioner with a method NumPartitions() int", given))
	}
	if p, ok := given.(Partitioner); ok {
		partitionCount(method, p.NumPartitions())
		return p
	}
	return r.funcPartitioner(method, counted.NumPartitions(), reflect.ValueOf(given).MethodByName("GetPartition"), given)
}

func (r UntypedRDD) funcPartitioner(method string, count int, f reflect.Value, owner any) Partitioner {
	key := r.element().Field(0).Type
	if t := f.Type(); t.Kind() != reflect.Func || f.IsNil() || t.NumIn() != 1 || t.NumOut() != 1 || !key.AssignableTo(t.In(0)) || t.Out(0) != reflect.TypeFor[int]() {
		panic(wrongType(method, "a func("+typeName(key)+") int to place the keys", f.Interface()))
	}
	return &rdd.FuncPartitioner{Count: partitionCount(method, count), Func: f, Owner: owner}
}

// Dependency says how an RDD reads another.
type Dependency struct {
	parent UntypedRDD
	edge   rdd.Dependency
}

// OneToOneDependency is for a custom RDD whose partitions each read the parent's that has their number.
func OneToOneDependency(parent AnyRDD) Dependency {
	r := untypedOf("OneToOneDependency", parent)
	return Dependency{r, rdd.OneToOne(r.node())}
}

// NarrowDependency is for a custom RDD whose partitions each read those of the parent's that getParents gives.
func NarrowDependency(parent AnyRDD, getParents func(partition int) []int) Dependency {
	r := untypedOf("NarrowDependency", parent)
	return Dependency{r, rdd.Narrow(r.node(), getParents)}
}

// RDD returns the RDD that is read.
func (d Dependency) RDD() UntypedRDD { return d.parent }

// IsShuffle reports whether the dependency cuts a stage, because a partition reads part of every one of the parent's.
func (d Dependency) IsShuffle() bool { return d.edge.Class == rdd.ShuffleDependency }

// IsNarrow is the opposite of IsShuffle.
func (d Dependency) IsNarrow() bool { return !d.IsShuffle() }

// GetParents lists the parent's partitions that a partition reads.
func (d Dependency) GetParents(partition int) []int { return d.edge.Parents(partition) }

// String gives Spark's name for the kind of dependency, and the parent.
func (d Dependency) String() string { return d.edge.Class + "(" + d.parent.String() + ")" }

// TaskContext is what a func knows of the task that calls it.
type TaskContext = rdd.TaskContext

// GetTaskContext returns the task that is calling, or nil outside the funcs of RDDs.
func GetTaskContext() *TaskContext { return rdd.CurrentTask() }

// CustomRDD is what NewRDD needs. It may also have these methods, each of which is called only by NewRDD:
//
//	Dependencies() []Dependency
//	Partitioner() Partitioner
//	PreferredLocations(partition int) []string // executors' IDs, hosts or racks
type CustomRDD[T any] interface {
	// NumPartitions is called once.
	NumPartitions() int
	// Compute gives a partition's elements. It reads those of a dependency with RDD.Iterator.
	Compute(partition int, task *TaskContext) iter.Seq[T]
}

// NewRDD makes an RDD of a value that can compute its partitions.
func (sc *SparkContext) NewRDD[T any](custom CustomRDD[T]) RDD[T] {
	return RDD[T]{sc.newRDD(custom, custom.NumPartitions(), custom.Compute)}
}

func (sc *SparkContext) newRDD(custom any, partitions int, compute any) UntypedRDD {
	const method = "NewRDD"
	if sc.local(method); partitions != 0 {
		partitionCount(method, partitions)
	}
	op := &rdd.Custom{Compute: sc.wrap(nil).funcOf("Compute", compute, nil)}
	if located := methodOf[func(int) []string](custom, "PreferredLocations"); located != nil {
		for partition := range partitions {
			op.Locations = append(op.Locations, slices.Clone(located(partition)))
		}
	}
	var dependencies []rdd.Dependency
	if list := methodOf[func() []Dependency](custom, "Dependencies"); list != nil {
		dependencies = mapSlice(list(), func(d Dependency) rdd.Dependency { return d.tabulated(partitions) })
	}
	var partitioner Partitioner
	if get := methodOf[func() Partitioner](custom, "Partitioner"); get != nil {
		partitioner = get()
	}
	if partitioner != nil && partitioner.NumPartitions() != partitions {
		panic(invalidArgument("The RDD has %d partitions, but its partitioner has %d.", partitions, partitioner.NumPartitions()))
	}
	class, _, _ := strings.Cut(strings.TrimPrefix(typeName(reflect.TypeOf(custom)), "*"), "[")
	return sc.wrap(sc.graph.Custom(sc.call(method), class, op, partitions, partitioner, dependencies))
}

// methodOf gives nil for a method that is not there, and refuses one with another signature, which would silently do nothing.
func methodOf[F any](value any, name string) (method F) {
	found := reflect.ValueOf(value).MethodByName(name)
	if !found.IsValid() {
		return method
	}
	method, ok := found.Interface().(F)
	if !ok {
		panic(invalidArgument("The method %s of a custom RDD must be a %s, not a %s.", name, typeName(reflect.TypeFor[F]()), typeName(found.Type())))
	}
	return method
}

// tabulated calls a user's getParents now, so that no job has to.
func (d Dependency) tabulated(partitions int) rdd.Dependency {
	parent := d.parent.node()
	if d.IsShuffle() {
		panic(invalidArgument("A custom RDD's dependencies are narrow. For a shuffle, depend on the result of PartitionBy."))
	} else if d.edge.Class == rdd.OneToOneDependency {
		return rdd.OneToOne(parent)
	}
	parents := make([][]int, partitions)
	for partition := range parents {
		parents[partition] = slices.Clone(d.GetParents(partition))
	}
	return rdd.Narrow(parent, func(partition int) []int { return parents[partition] })
}

func (r UntypedRDD) iteratorInto(target any, partition int, task *TaskContext) {
	seq := reflect.ValueOf(target).Elem()
	seq.Set(r.node().Iterator(seq.Type(), partition, task))
}
