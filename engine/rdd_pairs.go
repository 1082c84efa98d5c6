package engine

import (
	"iter"
	"reflect"

	"gospark/engine/internal/typed"
)

// PairRDD is an RDD of keys and their values. Its funcs take a key and a value, and its actions give Pairs.
//
// The partitioning that a shuffle may be given is a number of partitions, a Partitioner, or a number and a func(K) int.
// Without one it has its input's partitioner, or hashes into as many partitions as that has. An input
// whose partitioner is already the one that is wanted is not shuffled.
type PairRDD[K comparable, V any] struct{ UntypedRDD }

// PairRDDOf views an RDD of Pairs as a PairRDD. It is the same RDD, with the same partitioner and cache.
func PairRDDOf[K comparable, V any](pairs RDD[Pair[K, V]]) PairRDD[K, V] {
	return PairRDD[K, V](pairs)
}

// RDD views the pairs as an RDD of Pairs, which has all of RDD's methods.
func (r PairRDD[K, V]) RDD[P Pair[K, V]]() RDD[P] { return RDD[P](r) }

// Keys gives the key of each pair.
func (r PairRDD[K, V]) Keys() RDD[K] { return RDD[K]{r.keysOnly()} }

// Values gives the value of each pair.
func (r PairRDD[K, V]) Values() RDD[V] { return RDD[V]{r.valuesOnly()} }

// Map gives f's result for each pair.
func (r PairRDD[K, V]) Map[U any](f func(K, V) U) RDD[U] {
	return RDD[U]{r.mapped("Map", reflect.TypeFor[U](), f, func() typed.Loops { return typed.PairLoops(f) })}
}

// FlatMap gives all the values that f returns for each pair.
func (r PairRDD[K, V]) FlatMap[U any](f func(K, V) []U) RDD[U] {
	return RDD[U]{r.flatMapped("FlatMap", f, func() typed.Loops { return typed.PairLoops(f) })}
}

// MapToPair gives the key and the value that f returns for each pair. It loses the partitioner, since f may change the keys.
func (r PairRDD[K, V]) MapToPair[L comparable, W any](f func(K, V) (L, W)) PairRDD[L, W] {
	return PairRDD[L, W]{r.mapped("MapToPair", reflect.TypeFor[Pair[L, W]](), f, func() typed.Loops { return typed.PairSplitLoops(f) })}
}

// FlatMapToPair gives all the pairs that f returns for each pair.
func (r PairRDD[K, V]) FlatMapToPair[L comparable, W any](f func(K, V) []Pair[L, W]) PairRDD[L, W] {
	return PairRDD[L, W]{r.flatMapped("FlatMapToPair", f, func() typed.Loops { return typed.PairLoops(f) })}
}

// MapValues gives each key f's result for its value. It keeps the partitioner.
func (r PairRDD[K, V]) MapValues[W any](f func(V) W) PairRDD[K, W] {
	return PairRDD[K, W]{r.valuesMapped("MapValues", reflect.TypeFor[Pair[K, W]](), false, f, func() typed.Loops { return typed.MapLoops(f) })}
}

// FlatMapValues pairs each key with all that f returns for its value. It keeps the partitioner.
func (r PairRDD[K, V]) FlatMapValues[W any](f func(V) []W) PairRDD[K, W] {
	return PairRDD[K, W]{r.valuesMapped("FlatMapValues", reflect.TypeFor[Pair[K, W]](), true, f, func() typed.Loops { return typed.MapLoops(f) })}
}

// Filter keeps the pairs that pass f, and the partitioner.
func (r PairRDD[K, V]) Filter(f func(K, V) bool) PairRDD[K, V] {
	return PairRDD[K, V]{r.filtered(f, func() typed.Loops { return typed.PairLoops(f) })}
}

// MapPartitions is RDD's, over Pairs. If f gives Pairs, PairRDDOf makes a PairRDD of the result.
func (r PairRDD[K, V]) MapPartitions[U any](f func(iter.Seq[Pair[K, V]]) iter.Seq[U], preservesPartitioning ...bool) RDD[U] {
	return RDD[U]{r.partitionsMapped("MapPartitions", f, preservesPartitioning)}
}

// MapPartitionsWithIndex is RDD's, over Pairs.
func (r PairRDD[K, V]) MapPartitionsWithIndex[U any](f func(int, iter.Seq[Pair[K, V]]) iter.Seq[U], preservesPartitioning ...bool) RDD[U] {
	return RDD[U]{r.partitionsMapped("MapPartitionsWithIndex", f, preservesPartitioning)}
}

// Iterator is RDD's.
func (r PairRDD[K, V]) Iterator(partition int, task *TaskContext) (pairs iter.Seq[Pair[K, V]]) {
	r.iteratorInto(&pairs, partition, task)
	return pairs
}

// PartitionBy moves each pair to the partition of its key.
func (r PairRDD[K, V]) PartitionBy(partitioning ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.partitionBy(partitioning)}
}

// ReduceByKey combines each key's values with f, which should be associative: first within each partition, and then after a shuffle.
func (r PairRDD[K, V]) ReduceByKey(f func(V, V) V, partitioning ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.combined(r.element(), r.reducing("ReduceByKey", nil, f, func() typed.Loops { return typed.FoldLoops(f) }), partitioning)}
}

// FoldByKey is ReduceByKey from a copy of zero for each key in each partition.
func (r PairRDD[K, V]) FoldByKey(zero V, f func(V, V) V, partitioning ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.combined(r.element(), r.reducing("FoldByKey", &zero, f, func() typed.Loops { return typed.FoldLoops(f) }), partitioning)}
}

// AggregateByKey adds a key's values in each partition to a copy of zero with seqOp, and merges the results with combOp.
func (r PairRDD[K, V]) AggregateByKey[U any](zero U, seqOp func(U, V) U, combOp func(U, U) U, partitioning ...any) PairRDD[K, U] {
	return PairRDD[K, U]{r.combined(reflect.TypeFor[Pair[K, U]](), aggregatingOf(r.UntypedRDD, "AggregateByKey", &zero, seqOp, combOp), partitioning)}
}

// CombineByKey is AggregateByKey that starts from what create makes of a key's first value in each partition.
func (r PairRDD[K, V]) CombineByKey[C any](create func(V) C, mergeValue func(C, V) C, mergeCombiners func(C, C) C, partitioning ...any) PairRDD[K, C] {
	c := r.creating(aggregatingOf(r.UntypedRDD, "CombineByKey", nil, mergeValue, mergeCombiners), create, func() typed.Loops { return typed.MapLoops(create) })
	return PairRDD[K, C]{r.combined(reflect.TypeFor[Pair[K, C]](), c, partitioning)}
}

// GroupByKey gathers each key's values, in order. Every value is shuffled, and those of one key must fit in memory.
func (r PairRDD[K, V]) GroupByKey[S []V](partitioning ...any) PairRDD[K, S] {
	return PairRDD[K, S]{r.grouped("GroupByKey", reflect.TypeFor[Pair[K, S]](), partitioning)}
}

// Cogroup gives each key of either RDD a Pair of its values here and in other.
func (r PairRDD[K, V]) Cogroup[W any, P Pair[[]V, []W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.cogrouped(reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// CoGroup is Cogroup.
func (r PairRDD[K, V]) CoGroup[W any, P Pair[[]V, []W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.cogrouped(reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// Join gives a Pair for each value here and each value of the same key in other.
func (r PairRDD[K, V]) Join[W any, P Pair[V, W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.joined("Join", reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// LeftOuterJoin is Join that also pairs with nil the values whose key other lacks.
func (r PairRDD[K, V]) LeftOuterJoin[W any, P Pair[V, *W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.joined("LeftOuterJoin", reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// RightOuterJoin is Join that also pairs with nil the values of other whose key is not here.
func (r PairRDD[K, V]) RightOuterJoin[W any, P Pair[*V, W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.joined("RightOuterJoin", reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// FullOuterJoin is Join that also pairs with nil the values of either side that have no match.
func (r PairRDD[K, V]) FullOuterJoin[W any, P Pair[*V, *W]](other PairRDD[K, W], partitioning ...any) PairRDD[K, P] {
	return PairRDD[K, P]{r.joined("FullOuterJoin", reflect.TypeFor[Pair[K, P]](), other.UntypedRDD, partitioning)}
}

// SubtractByKey keeps the pairs whose key other lacks.
func (r PairRDD[K, V]) SubtractByKey[W any](other PairRDD[K, W], partitioning ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.joined("SubtractByKey", r.element(), other.UntypedRDD, partitioning)}
}

// SortByKey orders the pairs by their keys. It takes RDD.SortBy's arguments, and gives a RangePartitioner.
func (r PairRDD[K, V]) SortByKey(ascendingAndPartitions ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.sortedByKey("SortByKey", ascendingAndPartitions)}
}

// SortBy is RDD's.
func (r PairRDD[K, V]) SortBy[S any](f func(K, V) S, ascendingAndPartitions ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.sortedBy(f, func() typed.Loops { return typed.PairLoops(f) }, ascendingAndPartitions)}
}

// RepartitionAndSortWithinPartitions is PartitionBy that also orders each partition by key. Whether they ascend may follow.
func (r PairRDD[K, V]) RepartitionAndSortWithinPartitions(partitioner any, ascending ...bool) PairRDD[K, V] {
	return PairRDD[K, V]{r.sortedWithin(partitioner, ascending)}
}

// Sample is RDD's. It keeps the partitioner.
func (r PairRDD[K, V]) Sample(withReplacement bool, fraction float64, seed ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.sampled(withReplacement, fraction, seed)}
}

// SampleByKey is Sample with a fraction for each key.
func (r PairRDD[K, V]) SampleByKey(withReplacement bool, fractions map[K]float64, seed ...any) PairRDD[K, V] {
	return PairRDD[K, V]{r.sampledByKey(withReplacement, fractions, seed)}
}

// Glom is RDD's.
func (r PairRDD[K, V]) Glom[S []Pair[K, V]]() RDD[S] { return RDD[S]{r.glommed()} }

// ZipWithIndex is RDD's.
func (r PairRDD[K, V]) ZipWithIndex[P Pair[Pair[K, V], int64]]() RDD[P] {
	return RDD[P]{r.numbered("ZipWithIndex", reflect.TypeFor[P]())}
}

// Distinct is RDD's.
func (r PairRDD[K, V]) Distinct(numPartitions ...int) PairRDD[K, V] {
	return PairRDD[K, V]{r.distinct(numPartitions)}
}

// Union is RDD's. If both have the same partitioner, it joins their partitions and keeps it.
func (r PairRDD[K, V]) Union(other PairRDD[K, V]) PairRDD[K, V] {
	return PairRDD[K, V]{r.union(other.UntypedRDD)}
}

// Intersection is RDD's.
func (r PairRDD[K, V]) Intersection(other PairRDD[K, V], numPartitions ...int) PairRDD[K, V] {
	return PairRDD[K, V]{r.intersection(other.UntypedRDD, numPartitions)}
}

// Subtract is RDD's.
func (r PairRDD[K, V]) Subtract(other PairRDD[K, V], numPartitions ...int) PairRDD[K, V] {
	return PairRDD[K, V]{r.subtract(other.UntypedRDD, numPartitions)}
}

// Coalesce is RDD's.
func (r PairRDD[K, V]) Coalesce(numPartitions int, shuffle ...bool) PairRDD[K, V] {
	return PairRDD[K, V]{r.coalesced(numPartitions, shuffle)}
}

// Repartition is RDD's.
func (r PairRDD[K, V]) Repartition(numPartitions int) PairRDD[K, V] {
	return PairRDD[K, V]{r.repartitioned(numPartitions)}
}

// Cache is RDD's.
func (r PairRDD[K, V]) Cache() PairRDD[K, V] { return PairRDD[K, V]{r.persist("Cache", nil)} }

// Persist is RDD's.
func (r PairRDD[K, V]) Persist(level ...StorageLevel) PairRDD[K, V] {
	return PairRDD[K, V]{r.persist("Persist", level)}
}

// Unpersist is RDD's.
func (r PairRDD[K, V]) Unpersist(blocking ...bool) PairRDD[K, V] {
	return PairRDD[K, V]{r.unpersist(blocking)}
}

// LocalCheckpoint is RDD's.
func (r PairRDD[K, V]) LocalCheckpoint() PairRDD[K, V] { return PairRDD[K, V]{r.localCheckpoint()} }

// SetName is RDD's.
func (r PairRDD[K, V]) SetName(name string) PairRDD[K, V] { return PairRDD[K, V]{r.named(name)} }

// ToDS gives the pairs as a Dataset.
func (r PairRDD[K, V]) ToDS[P Pair[K, V]]() Dataset[P] { return r.typedFrame().As[P]() }

// Collect returns all the pairs, in order.
func (r PairRDD[K, V]) Collect() (pairs []Pair[K, V]) {
	r.collectInto(&pairs)
	return pairs
}

// CollectAsMap returns the last value of each key.
func (r PairRDD[K, V]) CollectAsMap() (values map[K]V) {
	r.collectAsMap("CollectAsMap", &values)
	return values
}

// ReduceByKeyLocally is ReduceByKey and CollectAsMap.
func (r PairRDD[K, V]) ReduceByKeyLocally(f func(V, V) V) map[K]V {
	return r.ReduceByKey(f).CollectAsMap()
}

// CountByKey returns the number of pairs that each key has.
func (r PairRDD[K, V]) CountByKey() (counts map[K]int64) {
	r.countByKey(&counts, reflect.TypeFor[Pair[K, int64]]())
	return counts
}

// CountByValue is RDD's: it counts whole pairs.
func (r PairRDD[K, V]) CountByValue() (counts []Pair[Pair[K, V], int64]) {
	r.countByValue(&counts)
	return counts
}

// Lookup returns a key's values. With a partitioner it reads only that key's partition.
func (r PairRDD[K, V]) Lookup(key K) (values []V) {
	r.lookupInto(&values, &key)
	return values
}

// Take is RDD's.
func (r PairRDD[K, V]) Take(n int) (pairs []Pair[K, V]) {
	r.takeInto(&pairs, n)
	return pairs
}

// First is RDD's.
func (r PairRDD[K, V]) First() (pair Pair[K, V]) {
	r.firstInto(&pair)
	return pair
}

// Top is RDD's. Its order may also be a func(K, V) S.
func (r PairRDD[K, V]) Top(n int, order ...any) (pairs []Pair[K, V]) {
	r.leadingInto("Top", &pairs, n, order)
	return pairs
}

// TakeOrdered is RDD's. It takes Top's order.
func (r PairRDD[K, V]) TakeOrdered(n int, order ...any) (pairs []Pair[K, V]) {
	r.leadingInto("TakeOrdered", &pairs, n, order)
	return pairs
}

// Max is RDD's. It takes Top's order.
func (r PairRDD[K, V]) Max(order ...any) (pair Pair[K, V]) {
	r.extremeInto("Max", &pair, order)
	return pair
}

// Min is RDD's. It takes Top's order.
func (r PairRDD[K, V]) Min(order ...any) (pair Pair[K, V]) {
	r.extremeInto("Min", &pair, order)
	return pair
}

// TakeSample is RDD's.
func (r PairRDD[K, V]) TakeSample(withReplacement bool, n int, seed ...any) (pairs []Pair[K, V]) {
	r.takeSampleInto(&pairs, withReplacement, n, seed)
	return pairs
}

// Reduce is RDD's, over Pairs.
func (r PairRDD[K, V]) Reduce(f func(a, b Pair[K, V]) Pair[K, V]) (pair Pair[K, V]) {
	r.totalInto(&pair, r.reducing("Reduce", nil, f, func() typed.Loops { return typed.FoldLoops(f) }), nil)
	return pair
}

// ToLocalIterator is RDD's.
func (r PairRDD[K, V]) ToLocalIterator() iter.Seq[Pair[K, V]] { return rowsOf[Pair[K, V]](r.stream) }

// Foreach is RDD's.
func (r PairRDD[K, V]) Foreach(f func(K, V)) {
	r.foreach(f, func() typed.Loops { return typed.ForeachPairLoops(f) })
}

// ForeachPartition is RDD's, over Pairs.
func (r PairRDD[K, V]) ForeachPartition(f func(iter.Seq[Pair[K, V]])) { r.foreachPartition(f) }
