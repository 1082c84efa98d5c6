package engine

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/rdd"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
)

// The cores of the actions. Each target points to where the result goes.

func setSlice(target any, values objects.Slice) { reflect.ValueOf(target).Elem().Set(values.Reflect()) }

func setOnly(method string, target any, values objects.Slice) {
	if values.Len == 0 {
		panic(sqlerr.New("NO_SUCH_ELEMENT", "%s needs at least one element: the RDD is empty.", method))
	}
	reflect.ValueOf(target).Elem().Set(values.Value(0))
}

func (r UntypedRDD) collect(method string) objects.Slice {
	return must(r.runner().Collect(r.call(method), r.node()))
}

func (r UntypedRDD) take(method string, count int) objects.Slice {
	return must(r.runner().Take(r.call(method), r.node(), max(0, count)))
}

func (r UntypedRDD) collectInto(target any)         { setSlice(target, r.collect("Collect")) }
func (r UntypedRDD) takeInto(target any, count int) { setSlice(target, r.take("Take", count)) }
func (r UntypedRDD) firstInto(target any)           { setOnly("First", target, r.take("First", 1)) }

func (r UntypedRDD) collectAsMap(method string, target any) {
	pairs, entries := r.collect(method), reflect.ValueOf(target).Elem()
	entries.Set(reflect.MakeMapWithSize(entries.Type(), pairs.Len))
	keys, values := pairs.Field(0).Reflect(), pairs.Field(1).Reflect()
	for i := range pairs.Len {
		entries.SetMapIndex(keys.Index(i), values.Index(i))
	}
}

func (r UntypedRDD) stream(target any, more func() bool) {
	check(r.runner().Stream(r.call("ToLocalIterator"), r.node(), func(values objects.Slice) bool {
		setSlice(target, values)
		return more()
	}))
}

// Count returns the number of elements.
func (r UntypedRDD) Count() int64 { return must(r.runner().Count(r.call("Count"), r.node())) }

// IsEmpty reports whether there are no elements. It computes no more than the first.
func (r UntypedRDD) IsEmpty() bool { return r.take("IsEmpty", 1).Len == 0 }

func (r UntypedRDD) counted(method string, element reflect.Type, part rdd.Part) UntypedRDD {
	return r.with(r.node().CountBy(r.call(method), element, part, r.hashed(method, nil)))
}

func (r UntypedRDD) countByValue(target any) {
	setSlice(target, r.counted("CountByValue", reflect.TypeOf(target).Elem().Elem(), rdd.Whole).collect("CountByValue"))
}

func (r UntypedRDD) countByKey(target any, element reflect.Type) {
	r.counted("CountByKey", element, rdd.Keys).collectAsMap("CountByKey", target)
}

func (r UntypedRDD) lookupInto(target, key any) {
	setSlice(target, r.with(must(r.runner().Lookup(r.call("Lookup"), r.node(), copyOf(key)))).collect("Lookup"))
}

// totalInto merges the totals of the partitions: on the caller's goroutine or, with a depth, in a tree of shuffles first.
func (r UntypedRDD) totalInto(target any, c *rdd.Combiner, depth []int) {
	method, levels, partitions := c.Add.Name, 1, 0
	if strings.HasPrefix(method, "Tree") {
		if levels = optional(method, depth, 2); levels < 1 {
			panic(invalidArgument("The depth of %s must be 1 or more, not %d.", method, levels))
		}
		if !r.Context().session.isRemote() {
			partitions = r.GetNumPartitions()
		}
	}
	totals := r.with(r.node().Totals(r.call(method), c, partitions, levels)).collect(method)
	setOnly(method, target, must(r.runner().Merge(c, totals)))
}

// leading takes a func that gives each element's key, one that compares two elements, or neither.
func (r UntypedRDD) leading(method string, count int, descending bool, order []any) objects.Slice {
	op := &rdd.Leading{Count: count, Order: rdd.Order{Descending: descending}}
	if f := optional(method, order, nil); f != nil {
		t, element := reflect.TypeOf(f), r.element()
		takes := func(parameters ...reflect.Type) bool {
			return t.Kind() == reflect.Func && t.NumOut() == 1 && !t.IsVariadic() && slices.Equal(slices.Collect(t.Ins()), parameters)
		}
		switch {
		case takes(element, element) && t.Out(0) == reflect.TypeFor[int]():
			op.Compare = r.funcOf(method, f, nil)
		case takes(element), sameKeys(element, element) && takes(element.Field(0).Type, element.Field(1).Type):
			op.Key = r.funcOf(method, f, nil)
		default:
			panic(wrongType(method, strings.ReplaceAll("a func(T) that gives a key, or a func(T, T) int that compares,", "T", typeName(element)), f))
		}
	}
	if count <= 0 {
		return objects.Slice{Type: r.node().Element}
	}
	return must(r.runner().Rank(op, r.with(r.node().Leading(r.call(method), op)).collect(method)))
}

func (r UntypedRDD) leadingInto(method string, target any, count int, order []any) {
	setSlice(target, r.leading(method, count, method == "Top", order))
}

func (r UntypedRDD) extremeInto(method string, target any, order []any) {
	setOnly(method, target, r.leading(method, 1, method == "Max", order))
}

func (r UntypedRDD) takeSampleInto(target any, withReplacement bool, count int, seed []any) {
	const method = "TakeSample"
	if count < 0 {
		panic(invalidArgument("TakeSample cannot take %d elements.", count))
	}
	random, drawn := rand.New(rand.NewPCG(uint64(seedOf(method, seed)), 0)), objects.Slice{Type: r.node().Element}
	total := must(r.runner().Count(r.call(method), r.node()))
	// A sample this much larger is nearly always large enough.
	fraction := (float64(count) + 5*math.Sqrt(float64(count)) + 10) / float64(total)
	for attempts := 0; total > 0 && drawn.Len < count; attempts++ {
		if fraction >= 1 && !withReplacement {
			drawn = r.collect(method)
			break
		} else if attempts == 10 {
			panic(invalidArgument("TakeSample found fewer elements than it had counted."))
		}
		drawn = r.sampled(withReplacement, fraction, []any{random.Int64()}).collect(method)
	}
	setSlice(target, drawn.Take(mapSlice(random.Perm(drawn.Len)[:min(count, drawn.Len)], func(row int) int32 { return int32(row) })))
}

func (r UntypedRDD) foreach(f any, typedLoops loops) {
	check(r.runner().Foreach(r.call("Foreach"), r.node(), r.funcOf("Foreach", f, typedLoops), partOf(f)))
}

func (r UntypedRDD) foreachPartition(f any) {
	check(r.runner().ForeachPartition(r.call("ForeachPartition"), r.node(), r.funcOf("ForeachPartition", f, nil)))
}

// SaveAsTextFile writes each element on a line, as fmt prints it, to part files in a folder that must not
// exist. The folder appears only once it is complete. A compression such as "gzip" may follow.
func (r UntypedRDD) SaveAsTextFile(path string, compression ...string) {
	const method = "SaveAsTextFile"
	call, codec := r.call(method), strings.ToLower(optional(method, compression, ""))
	// Spark names a Hadoop class, such as org.apache.hadoop.io.compress.GzipCodec.
	codec = strings.TrimSuffix(codec[strings.LastIndexByte(codec, '.')+1:], "codec")
	if session := r.Context().session; session.isRemote() {
		carrier{session}.save(r.node(), path, codec)
		return
	}
	check(r.Context().local(method).SaveLines(r.Context().session.context(), call, r.node().Text(call), path, codec))
}

// StatCounter summarizes some numbers: their Count, Mean, Stdev, Min, Max and so on.
type StatCounter = rdd.StatCounter

func (r UntypedRDD) numbers(method string) *rdd.RDD {
	if kind := r.element().Kind(); kind < reflect.Int || kind > reflect.Float64 {
		panic(sqlerr.New("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "%s needs an RDD of numbers, not of %s.", method, typeName(r.element())))
	}
	return r.node()
}

func (r UntypedRDD) sumInto(target any) {
	check(r.runner().Sum(r.call("Sum"), r.numbers("Sum"), reflect.ValueOf(target).Elem()))
}

func (r UntypedRDD) stats(method string) StatCounter {
	return must(r.runner().Stats(r.call(method), r.numbers(method)))
}

func (r UntypedRDD) histogram(buckets any) (edges []float64, counts []int64) {
	const method = "Histogram"
	r.localNode(method)
	if isList(buckets) {
		edges = mapSlice(spread([]any{buckets}), func(edge any) float64 { return argument[float64](method, edge) })
	} else {
		edges = evenEdges(r.stats(method), partitionCount(method, argument[int](method, buckets)))
	}
	if len(edges) < 2 || !slices.IsSorted(edges) || slices.ContainsFunc(edges, math.IsNaN) {
		panic(invalidArgument("Histogram needs two or more edges in ascending order, not %v.", edges))
	}
	return edges, must(r.driver(method).Histogram(r.call(method), r.numbers(method), edges))
}

func evenEdges(stats StatCounter, buckets int) []float64 {
	span := stats.Max() - stats.Min()
	if math.IsNaN(span) || math.IsInf(span, 0) {
		panic(invalidArgument("Histogram needs edges for an RDD that is empty, or has NaN or an infinity."))
	} else if span == 0 {
		buckets = 1
	}
	edges := make([]float64, buckets, buckets+1)
	for i := range edges {
		edges[i] = stats.Min() + float64(i)*span/float64(buckets)
	}
	return append(edges, stats.Max())
}
