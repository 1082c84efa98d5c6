package engine

import (
	"math"
	"math/rand/v2"
	"reflect"

	"gospark/engine/host"
	"gospark/engine/internal/rdd"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/typed"
)

// A cell interprets the body of a generic method, so each only hands its arguments to one of these.

// loops gives a func's typed loops. It is called only in a compiled program.
type loops = func() typed.Loops

func (r UntypedRDD) funcOf(method string, f any, typedLoops loops) *rdd.Func {
	if reflect.ValueOf(f).IsNil() {
		panic(invalidArgument("%s was given a nil func.", method))
	}
	given := host.Native{Func: f}
	if _, inCells := r.Context().session.host.(host.ClosureResolver); !inCells && typedLoops != nil {
		made := typedLoops()
		given.Map, given.Fold = made.Map, made.Fold
	}
	return &rdd.Func{Name: method, Native: given}
}

// partOf says whether a func takes each element whole, or a pair's key and value.
func partOf(f any) rdd.Part {
	if reflect.TypeOf(f).NumIn() == 2 {
		return rdd.Both
	}
	return rdd.Whole
}

func (r UntypedRDD) mapWith(method string, element reflect.Type, op rdd.Map, f any, typedLoops loops) UntypedRDD {
	op.Func = r.funcOf(method, f, typedLoops)
	return r.with(r.node().Map(r.call(method), element, &op))
}

func (r UntypedRDD) mapped(method string, element reflect.Type, f any, typedLoops loops) UntypedRDD {
	return r.mapWith(method, element, rdd.Map{Reads: partOf(f)}, f, typedLoops)
}

func (r UntypedRDD) flatMapped(method string, f any, typedLoops loops) UntypedRDD {
	return r.mapWith(method, reflect.TypeOf(f).Out(0).Elem(), rdd.Map{Reads: partOf(f), Flat: true}, f, typedLoops)
}

func (r UntypedRDD) keyed(method string, element reflect.Type, f any, typedLoops loops) UntypedRDD {
	return r.mapWith(method, element, rdd.Map{Reads: partOf(f), Keeps: rdd.KeepsElement}, f, typedLoops)
}

func (r UntypedRDD) valuesMapped(method string, element reflect.Type, flat bool, f any, typedLoops loops) UntypedRDD {
	return r.mapWith(method, element, rdd.Map{Reads: rdd.Values, Keeps: rdd.KeepsKey, Flat: flat}, f, typedLoops)
}

func (r UntypedRDD) filtered(f any, typedLoops loops) UntypedRDD {
	return r.with(r.node().Filter(r.call("Filter"), &rdd.Filter{Func: r.funcOf("Filter", f, typedLoops), Reads: partOf(f)}))
}

func (r UntypedRDD) partitionsMapped(method string, f any, preservesPartitioning []bool, others ...UntypedRDD) UntypedRDD {
	op := &rdd.MapPartitions{Func: r.funcOf(method, f, nil), WithIndex: reflect.TypeOf(f).In(0).Kind() == reflect.Int}
	if op.WithIndex || others != nil {
		r.localNode(method)
	}
	element := objects.ElementOf(reflect.TypeOf(f).Out(0)).Go
	keeps := optional(method, preservesPartitioning, false) && sameKeys(element, r.element())
	return r.with(rdd.MapPartitionsOf(r.call(method), op, keeps, r.node(), mapSlice(others, UntypedRDD.node)...))
}

// sameKeys reports whether two types are pairs with one type of key.
func sameKeys(a, b reflect.Type) bool {
	isPair := func(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.NumField() == 2 }
	return isPair(a) && isPair(b) && a.Field(0).Type == b.Field(0).Type
}

func (r UntypedRDD) glommed() UntypedRDD { return r.with(r.localNode("Glom").Glom(r.call("Glom"))) }

func (r UntypedRDD) selected(method string, part rdd.Part) UntypedRDD {
	return r.with(r.node().Select(r.call(method), part))
}

func (r UntypedRDD) keysOnly() UntypedRDD   { return r.selected("Keys", rdd.Keys) }
func (r UntypedRDD) valuesOnly() UntypedRDD { return r.selected("Values", rdd.Values) }

func (r UntypedRDD) union(others ...UntypedRDD) UntypedRDD {
	return r.with(rdd.Union(r.call("Union"), mapSlice(append([]UntypedRDD{r}, others...), UntypedRDD.node)))
}

func (r UntypedRDD) coalesced(partitions int, shuffle []bool) UntypedRDD {
	if partitionCount("Coalesce", partitions); optional("Coalesce", shuffle, false) {
		return r.with(r.node().Repartition(r.call("Coalesce"), partitions))
	}
	return r.with(r.node().Coalesce(r.call("Coalesce"), partitions))
}

func (r UntypedRDD) repartitioned(partitions int) UntypedRDD {
	return r.with(r.node().Repartition(r.call("Repartition"), partitionCount("Repartition", partitions)))
}

func (r UntypedRDD) cartesian(element reflect.Type, other UntypedRDD) UntypedRDD {
	return r.with(r.node().Cartesian(r.call("Cartesian"), element, other.node()))
}

func (r UntypedRDD) zipped(element reflect.Type, other UntypedRDD) UntypedRDD {
	return r.with(r.localNode("Zip").Zip(r.call("Zip"), element, other.node()))
}

func (r UntypedRDD) numbered(method string, element reflect.Type) UntypedRDD {
	return r.with(r.localNode(method).Number(r.call(method), element, method != "ZipWithIndex"))
}

func seedOf(method string, seed []any) int64 {
	return keyword(trailing(method, seed, 1), 0, rand.Int64())
}

func checkFraction(fraction float64, withReplacement bool) float64 {
	if !(fraction >= 0) || math.IsInf(fraction, 1) || fraction > 1 && !withReplacement {
		panic(invalidArgument("The fraction of a sample is from 0 to 1, or more with replacement, not %v.", fraction))
	}
	return fraction
}

func (r UntypedRDD) sampled(withReplacement bool, fraction float64, seed []any) UntypedRDD {
	op := &rdd.Sample{WithReplacement: withReplacement, High: checkFraction(fraction, withReplacement), Seed: seedOf("Sample", seed)}
	return r.with(r.node().Sample(r.call("Sample"), op))
}

func (r UntypedRDD) sampledByKey(withReplacement bool, fractions any, seed []any) UntypedRDD {
	copied := objects.TypeOf(reflect.TypeOf(fractions)).One(reflect.ValueOf(fractions)).Clone().Value(0)
	for _, fraction := range copied.Seq2() {
		checkFraction(fraction.Float(), withReplacement)
	}
	op := &rdd.Sample{WithReplacement: withReplacement, Fractions: copied, Seed: seedOf("SampleByKey", seed)}
	return r.with(r.localNode("SampleByKey").Sample(r.call("SampleByKey"), op))
}

// splitInto fills the slice of RDDs that target points to.
func (r UntypedRDD) splitInto(target any, weights []float64, seed []any) {
	bounds, drawn, splits := splitBounds(weights), seedOf("RandomSplit", seed), reflect.ValueOf(target).Elem()
	splits.Set(reflect.MakeSlice(splits.Type(), len(weights), len(weights)))
	for i := range weights {
		node := r.localNode("RandomSplit").Sample(r.call("RandomSplit"), &rdd.Sample{Low: bounds[i], High: bounds[i+1], Seed: drawn})
		splits.Index(i).Field(0).Set(reflect.ValueOf(r.with(node)))
	}
}

// hashed reads the optional number of partitions of an operation on whole elements.
func (r UntypedRDD) hashed(method string, numPartitions []int, rdds ...UntypedRDD) Partitioner {
	if len(numPartitions) > 0 {
		return HashPartitioner(partitionCount(method, optional(method, numPartitions, 0)))
	}
	return HashPartitioner(r.partitioner(method, nil, rdds...).NumPartitions())
}

func (r UntypedRDD) distinct(numPartitions []int) UntypedRDD {
	return r.with(r.node().Distinct(r.call("Distinct"), r.hashed("Distinct", numPartitions)))
}

func (r UntypedRDD) subtract(other UntypedRDD, numPartitions []int) UntypedRDD {
	return r.with(r.node().Compare(r.call("Subtract"), other.node(), rdd.Anti, r.hashed("Subtract", numPartitions)))
}

func (r UntypedRDD) intersection(other UntypedRDD, numPartitions []int) UntypedRDD {
	return r.with(r.node().Compare(r.call("Intersection"), other.node(), rdd.Common, r.hashed("Intersection", numPartitions, other)))
}

func (r UntypedRDD) partitionBy(partitioning []any) UntypedRDD {
	if len(partitioning) == 0 {
		panic(invalidArgument("PartitionBy needs a Partitioner or a number of partitions."))
	}
	return r.with(r.localNode("PartitionBy").PartitionBy(r.call("PartitionBy"), r.partitioner("PartitionBy", partitioning)))
}

// reducing describes totals that are values, and start from what zero points to unless that is nil.
func (r UntypedRDD) reducing(method string, zero, f any, typedLoops loops) *rdd.Combiner {
	return r.aggregating(method, zero, f, typedLoops, f, typedLoops)
}

func (r UntypedRDD) aggregating(method string, zero, add any, addLoops loops, merge any, mergeLoops loops) *rdd.Combiner {
	c := &rdd.Combiner{Total: objects.TypeOf(reflect.TypeOf(add).Out(0)), Add: r.funcOf(method, add, addLoops), Merge: r.funcOf(method, merge, mergeLoops)}
	if zero != nil {
		c.Zero = copyOf(zero)
	}
	return c
}

// copyOf copies what a pointer points to, with all that it refers to.
func copyOf(pointer any) objects.Slice {
	value := reflect.ValueOf(pointer).Elem()
	return objects.TypeOf(value.Type()).One(value).Clone()
}

func (r UntypedRDD) creating(c *rdd.Combiner, create any, typedLoops loops) *rdd.Combiner {
	c.Create = r.funcOf(c.Add.Name, create, typedLoops)
	return c
}

func (r UntypedRDD) combined(element reflect.Type, c *rdd.Combiner, partitioning []any) UntypedRDD {
	return r.with(r.node().CombineByKey(r.call(c.Add.Name), element, c, r.partitioner(c.Add.Name, partitioning)))
}

func (r UntypedRDD) grouped(method string, element reflect.Type, partitioning []any) UntypedRDD {
	return r.with(r.node().GroupByKey(r.call(method), element, r.partitioner(method, partitioning)))
}

func (r UntypedRDD) cogrouped(element reflect.Type, other UntypedRDD, partitioning []any) UntypedRDD {
	return r.with(r.node().CoGroup(r.call("Cogroup"), element, other.node(), r.partitioner("Cogroup", partitioning, other)))
}

func (r UntypedRDD) joined(method string, element reflect.Type, other UntypedRDD, partitioning []any) UntypedRDD {
	kind := map[string]rdd.JoinKind{
		"Join": rdd.Inner, "LeftOuterJoin": rdd.LeftOuter, "RightOuterJoin": rdd.RightOuter, "FullOuterJoin": rdd.FullOuter, "SubtractByKey": rdd.Anti,
	}[method]
	sides := []UntypedRDD{other}
	if kind == rdd.Anti {
		sides = nil
	}
	return r.with(r.node().Join(r.call(method), element, other.node(), kind, r.partitioner(method, partitioning, sides...)))
}

// sortedByKey takes Spark's ascending and numPartitions.
func (r UntypedRDD) sortedByKey(method string, args []any) UntypedRDD {
	options, call := trailing(method, args, 2), r.call(method)
	descending, p := !keyword(options, 0, true), Partitioner(HashPartitioner(1))
	if !r.Context().session.isRemote() {
		partitions := partitionCount(method, keyword(options, 1, max(1, r.GetNumPartitions())))
		p = must(r.driver(method).RangePartitioner(call, r.node(), partitions, descending))
	}
	return r.with(r.node().Sort(call, p, descending))
}

func (r UntypedRDD) sortedBy(f any, typedLoops loops, args []any) UntypedRDD {
	pair := typed.PairOf(reflect.TypeOf(f).Out(0), r.element())
	return r.keyed("SortBy", pair, f, typedLoops).sortedByKey("SortBy", args).selected("SortBy", rdd.Values)
}

func (r UntypedRDD) sortedWithin(partitioner any, ascending []bool) UntypedRDD {
	const method = "RepartitionAndSortWithinPartitions"
	return r.with(r.localNode(method).Sort(r.call(method), r.partitioner(method, []any{partitioner}), !optional(method, ascending, true)))
}

func aggregatingOf[A, V any](r UntypedRDD, method string, zero any, add func(A, V) A, merge func(A, A) A) *rdd.Combiner {
	return r.aggregating(method, zero, add, func() typed.Loops { return typed.FoldLoops(add) }, merge, func() typed.Loops { return typed.FoldLoops(merge) })
}
