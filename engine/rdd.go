package engine

import (
	"iter"
	"reflect"

	"gospark/engine/internal/typed"
)

// RDD is a collection of values of any Go type, cut into partitions. It never changes, and it is lazy:
// its transformations give new RDDs, and only an action, such as Count or Collect, computes anything.
//
// Elements and keys are compared by value, through pointers, slices and maps. They are ordered as numbers,
// strings and times are, structs field by field and slices element by element.
type RDD[T any] struct{ UntypedRDD }

// Map gives f's result for each element.
func (r RDD[T]) Map[U any](f func(T) U) RDD[U] {
	return RDD[U]{r.mapped("Map", reflect.TypeFor[U](), f, func() typed.Loops { return typed.MapLoops(f) })}
}

// FlatMap gives all the values that f returns for each element.
func (r RDD[T]) FlatMap[U any](f func(T) []U) RDD[U] {
	return RDD[U]{r.flatMapped("FlatMap", f, func() typed.Loops { return typed.MapLoops(f) })}
}

// Filter keeps the elements that pass f.
func (r RDD[T]) Filter(f func(T) bool) RDD[T] {
	return RDD[T]{r.filtered(f, func() typed.Loops { return typed.MapLoops(f) })}
}

// MapToPair gives the key and the value that f returns for each element.
func (r RDD[T]) MapToPair[K comparable, V any](f func(T) (K, V)) PairRDD[K, V] {
	return PairRDD[K, V]{r.mapped("MapToPair", reflect.TypeFor[Pair[K, V]](), f, func() typed.Loops { return typed.SplitLoops(f) })}
}

// FlatMapToPair gives all the pairs that f returns for each element.
func (r RDD[T]) FlatMapToPair[K comparable, V any](f func(T) []Pair[K, V]) PairRDD[K, V] {
	return PairRDD[K, V]{r.flatMapped("FlatMapToPair", f, func() typed.Loops { return typed.MapLoops(f) })}
}

// KeyBy gives each element the key that f returns for it.
func (r RDD[T]) KeyBy[K comparable](f func(T) K) PairRDD[K, T] {
	return PairRDD[K, T]{r.keyed("KeyBy", reflect.TypeFor[Pair[K, T]](), f, func() typed.Loops { return typed.MapLoops(f) })}
}

// GroupBy gathers the elements for which f returns the same key. It takes GroupByKey's partitioning.
func (r RDD[T]) GroupBy[K comparable, S []T](f func(T) K, partitioning ...any) PairRDD[K, S] {
	keyed := r.keyed("GroupBy", reflect.TypeFor[Pair[K, T]](), f, func() typed.Loops { return typed.MapLoops(f) })
	return PairRDD[K, S]{keyed.grouped("GroupBy", reflect.TypeFor[Pair[K, S]](), partitioning)}
}

// MapPartitions calls f once for each partition, with its elements, and gives all that f's iterators yield.
// For pairs whose keys f leaves as they are, true may follow, which keeps the partitioner.
func (r RDD[T]) MapPartitions[U any](f func(iter.Seq[T]) iter.Seq[U], preservesPartitioning ...bool) RDD[U] {
	return RDD[U]{r.partitionsMapped("MapPartitions", f, preservesPartitioning)}
}

// MapPartitionsWithIndex is MapPartitions for a func that also takes the partition's number.
func (r RDD[T]) MapPartitionsWithIndex[U any](f func(int, iter.Seq[T]) iter.Seq[U], preservesPartitioning ...bool) RDD[U] {
	return RDD[U]{r.partitionsMapped("MapPartitionsWithIndex", f, preservesPartitioning)}
}

// ZipPartitions calls f with the elements of each partition of two RDDs that have equally many.
func (r RDD[T]) ZipPartitions[U, R any](other RDD[U], f func(iter.Seq[T], iter.Seq[U]) iter.Seq[R]) RDD[R] {
	return RDD[R]{r.partitionsMapped("ZipPartitions", f, nil, other.UntypedRDD)}
}

// Iterator gives a partition's elements, from the cache if they are there. It is for a custom RDD's Compute.
func (r RDD[T]) Iterator(partition int, task *TaskContext) (elements iter.Seq[T]) {
	r.iteratorInto(&elements, partition, task)
	return elements
}

// Glom gives one slice for each partition.
func (r RDD[T]) Glom[S []T]() RDD[S] { return RDD[S]{r.glommed()} }

// Distinct drops repeated elements. The number of partitions may follow.
func (r RDD[T]) Distinct(numPartitions ...int) RDD[T] { return RDD[T]{r.distinct(numPartitions)} }

// Union gives the partitions of both RDDs, without a shuffle and with any repeats.
func (r RDD[T]) Union(other RDD[T]) RDD[T] { return RDD[T]{r.union(other.UntypedRDD)} }

// Intersection gives once each element that both RDDs have.
func (r RDD[T]) Intersection(other RDD[T], numPartitions ...int) RDD[T] {
	return RDD[T]{r.intersection(other.UntypedRDD, numPartitions)}
}

// Subtract keeps the elements that other lacks.
func (r RDD[T]) Subtract(other RDD[T], numPartitions ...int) RDD[T] {
	return RDD[T]{r.subtract(other.UntypedRDD, numPartitions)}
}

// Cartesian pairs each element with each of other's.
func (r RDD[T]) Cartesian[U any, P Pair[T, U]](other RDD[U]) RDD[P] {
	return RDD[P]{r.cartesian(reflect.TypeFor[P](), other.UntypedRDD)}
}

// Zip pairs the elements of two RDDs by position. They must have equally many partitions, and elements in each.
func (r RDD[T]) Zip[U any, P Pair[T, U]](other RDD[U]) RDD[P] {
	return RDD[P]{r.zipped(reflect.TypeFor[P](), other.UntypedRDD)}
}

// ZipWithIndex pairs each element with its position. That takes a stage to count the partitions.
func (r RDD[T]) ZipWithIndex[P Pair[T, int64]]() RDD[P] {
	return RDD[P]{r.numbered("ZipWithIndex", reflect.TypeFor[P]())}
}

// ZipWithUniqueID pairs the elements of partition k of n with k, n+k, 2n+k and so on.
func (r RDD[T]) ZipWithUniqueID[P Pair[T, int64]]() RDD[P] {
	return RDD[P]{r.numbered("ZipWithUniqueID", reflect.TypeFor[P]())}
}

// Sample keeps about a fraction of the elements, at random. A seed may follow.
func (r RDD[T]) Sample(withReplacement bool, fraction float64, seed ...any) RDD[T] {
	return RDD[T]{r.sampled(withReplacement, fraction, seed)}
}

// RandomSplit deals each element to one of several RDDs, at random in proportion to weights. A seed may follow.
func (r RDD[T]) RandomSplit(weights []float64, seed ...any) (splits []RDD[T]) {
	r.splitInto(&splits, weights, seed)
	return splits
}

// SortBy orders the elements by the keys that f returns, equal ones as they came. Whether they ascend,
// and then the number of partitions, may follow. As in Spark, it runs a job at once to sample the keys.
func (r RDD[T]) SortBy[K any](f func(T) K, ascendingAndPartitions ...any) RDD[T] {
	return RDD[T]{r.sortedBy(f, func() typed.Loops { return typed.MapLoops(f) }, ascendingAndPartitions)}
}

// Coalesce joins neighbouring partitions until there are at most that many. With true it is Repartition.
func (r RDD[T]) Coalesce(numPartitions int, shuffle ...bool) RDD[T] {
	return RDD[T]{r.coalesced(numPartitions, shuffle)}
}

// Repartition deals the elements evenly to that many partitions, through a shuffle.
func (r RDD[T]) Repartition(numPartitions int) RDD[T] { return RDD[T]{r.repartitioned(numPartitions)} }

// Cache is Persist(MemoryOnly).
func (r RDD[T]) Cache() RDD[T] { return RDD[T]{r.persist("Cache", nil)} }

// Persist keeps each partition from when it is next computed, at a level that is MemoryOnly unless one is given.
func (r RDD[T]) Persist(level ...StorageLevel) RDD[T] { return RDD[T]{r.persist("Persist", level)} }

// Unpersist frees what Persist kept.
func (r RDD[T]) Unpersist(blocking ...bool) RDD[T] { return RDD[T]{r.unpersist(blocking)} }

// LocalCheckpoint has the next action cache the RDD and cut its lineage. It cannot be recomputed if an executor is then lost.
func (r RDD[T]) LocalCheckpoint() RDD[T] { return RDD[T]{r.localCheckpoint()} }

// SetName names the RDD in lineages and in %storage.
func (r RDD[T]) SetName(name string) RDD[T] { return RDD[T]{r.named(name)} }

// ToDS gives the elements as a Dataset.
func (r RDD[T]) ToDS() Dataset[T] { return r.typedFrame().As[T]() }

// Collect returns all the elements, in order.
func (r RDD[T]) Collect() (elements []T) {
	r.collectInto(&elements)
	return elements
}

// Take returns the first n elements, and computes few others.
func (r RDD[T]) Take(n int) (elements []T) {
	r.takeInto(&elements, n)
	return elements
}

// First returns the first element. An empty RDD is an error.
func (r RDD[T]) First() (element T) {
	r.firstInto(&element)
	return element
}

// Top returns the n greatest elements, the greatest first. A func(T) K that
// gives their keys may follow, or a func(a, b T) int that compares them.
func (r RDD[T]) Top(n int, order ...any) (elements []T) {
	r.leadingInto("Top", &elements, n, order)
	return elements
}

// TakeOrdered returns the n least elements, the least first. It takes Top's order.
func (r RDD[T]) TakeOrdered(n int, order ...any) (elements []T) {
	r.leadingInto("TakeOrdered", &elements, n, order)
	return elements
}

// Max returns the greatest element. It takes Top's order. An empty RDD is an error.
func (r RDD[T]) Max(order ...any) (element T) {
	r.extremeInto("Max", &element, order)
	return element
}

// Min returns the least element. It takes Top's order. An empty RDD is an error.
func (r RDD[T]) Min(order ...any) (element T) {
	r.extremeInto("Min", &element, order)
	return element
}

// TakeSample returns n elements at random, or all if there are fewer and none may repeat. A seed may follow.
func (r RDD[T]) TakeSample(withReplacement bool, n int, seed ...any) (elements []T) {
	r.takeSampleInto(&elements, withReplacement, n, seed)
	return elements
}

// ToLocalIterator gives the elements in order for a range loop, and holds only one partition at a time.
func (r RDD[T]) ToLocalIterator() iter.Seq[T] { return rowsOf[T](r.stream) }

// Reduce combines the elements with f, which should be associative: those of each partition in order, and then the partitions' results.
// An empty RDD is an error.
func (r RDD[T]) Reduce(f func(T, T) T) (result T) {
	r.totalInto(&result, r.reducing("Reduce", nil, f, func() typed.Loops { return typed.FoldLoops(f) }), nil)
	return result
}

// TreeReduce is Reduce that merges the partitions' results in a tree of shuffles. Its depth is 2 unless one follows.
func (r RDD[T]) TreeReduce(f func(T, T) T, depth ...int) (result T) {
	r.totalInto(&result, r.reducing("TreeReduce", nil, f, func() typed.Loops { return typed.FoldLoops(f) }), depth)
	return result
}

// Fold is Reduce from a copy of zero: one for each partition, and one more for their results.
func (r RDD[T]) Fold(zero T, f func(T, T) T) (result T) {
	r.totalInto(&result, r.reducing("Fold", &zero, f, func() typed.Loops { return typed.FoldLoops(f) }), nil)
	return result
}

// Aggregate adds each partition's elements to a copy of zero with seqOp, and the results to another with combOp.
func (r RDD[T]) Aggregate[U any](zero U, seqOp func(U, T) U, combOp func(U, U) U) (result U) {
	r.totalInto(&result, aggregatingOf(r.UntypedRDD, "Aggregate", &zero, seqOp, combOp), nil)
	return result
}

// TreeAggregate is Aggregate that merges as TreeReduce does.
func (r RDD[T]) TreeAggregate[U any](zero U, seqOp func(U, T) U, combOp func(U, U) U, depth ...int) (result U) {
	r.totalInto(&result, aggregatingOf(r.UntypedRDD, "TreeAggregate", &zero, seqOp, combOp), depth)
	return result
}

// CountByValue returns each distinct element with the number of times that it occurs.
func (r RDD[T]) CountByValue() (counts []Pair[T, int64]) {
	r.countByValue(&counts)
	return counts
}

// Foreach calls f with each element, on the executors. Unless f is proven to
// write to nothing but accumulators, the calls are made one at a time and in order.
func (r RDD[T]) Foreach(f func(T)) { r.foreach(f, func() typed.Loops { return typed.ForeachLoops(f) }) }

// ForeachPartition is Foreach with one call for each partition.
func (r RDD[T]) ForeachPartition(f func(iter.Seq[T])) { r.foreachPartition(f) }

// Sum adds up an RDD of numbers. A sum of integers that T cannot hold is an error.
func (r RDD[T]) Sum() (sum T) {
	r.sumInto(&sum)
	return sum
}

// Stats summarizes an RDD of numbers in one pass.
func (r RDD[T]) Stats() StatCounter { return r.stats("Stats") }

// Mean is that of Stats.
func (r RDD[T]) Mean() float64 { return r.stats("Mean").Mean() }

// Variance is that of Stats.
func (r RDD[T]) Variance() float64 { return r.stats("Variance").Variance() }

// SampleVariance is that of Stats.
func (r RDD[T]) SampleVariance() float64 { return r.stats("SampleVariance").SampleVariance() }

// Stdev is that of Stats.
func (r RDD[T]) Stdev() float64 { return r.stats("Stdev").Stdev() }

// SampleStdev is that of Stats.
func (r RDD[T]) SampleStdev() float64 { return r.stats("SampleStdev").SampleStdev() }

// Histogram counts the numbers in that many even buckets, or between the edges in a slice.
// Each bucket has its lower edge, and the last its upper one too.
func (r RDD[T]) Histogram(bucketsOrEdges any) (edges []float64, counts []int64) {
	return r.histogram(bucketsOrEdges)
}
