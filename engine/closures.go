package engine

import (
	"iter"
	"reflect"

	"gospark/engine/host"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// A cell interprets the body of a generic method, so each here only hands its func to a compiled core.
// The loops that it hands over too are made only in a compiled program.

// apply is the core of the typed methods that have one input.
func (df DataFrame) apply(method string, operation logical.Operation, f any, loops func() typed.Loops, result ...Encoder) DataFrame {
	return df.derive(&logical.Apply{Func: newFunc(method, operation, f, loops, result...), Inputs: []logical.Plan{df.plan()}})
}

func newFunc(method string, operation logical.Operation, f any, loops func() typed.Loops, result ...Encoder) *typed.Func {
	function := must(typed.NewFunc(method, operation, typed.Given{Func: f, Loops: loops}))
	if len(result) == 0 {
		return function
	}
	given, wanted := optional(method, result, Encoder{}).assigned(), function.Result().(typed.Encoder).Type
	if given.goType != wanted {
		panic(invalidArgument("The func of %s gives values of %s, but the Encoder is that of %s.", method, wanted, given.goType))
	} else if wanted == reflect.TypeFor[Row]() {
		return function.GivingRows(given.schema)
	}
	return function
}

func isFunc(x any) bool { return reflect.ValueOf(x).Kind() == reflect.Func }

// filter is Filter, with the loops for a func of rows of one type.
func (df DataFrame) filter(condition any, loops func() typed.Loops) DataFrame {
	if isFunc(condition) {
		return df.apply("Filter", logical.FilterRows, condition, loops)
	}
	return df.Filter(condition)
}

func filterLoops[T any](condition any) typed.Loops {
	if test, ok := condition.(func(T) bool); ok {
		return typed.MapLoops(test)
	}
	return typed.Loops{}
}

// Filter keeps the rows for which a condition is true: a Column, SQL such as "age > 30", or a func(T) bool.
func (ds Dataset[T]) Filter[C Column | string | func(T) bool](condition C) Dataset[T] {
	return Dataset[T]{ds.filter(condition, func() typed.Loops { return filterLoops[T](condition) })}
}

// Where is Filter.
func (ds Dataset[T]) Where[C Column | string | func(T) bool](condition C) Dataset[T] {
	return ds.Filter(condition)
}

// Map gives a Dataset of f's result for each row. Here and in the other methods, an Encoder need follow only if U is Row.
func (ds Dataset[T]) Map[U any](f func(T) U, result ...Encoder) Dataset[U] {
	return Dataset[U]{ds.apply("Map", logical.MapRows, f, func() typed.Loops { return typed.MapLoops(f) }, result...)}
}

// Map gives a Dataset of f's result for each row.
func (df DataFrame) Map[U any](f func(Row) U, result ...Encoder) Dataset[U] {
	return Dataset[Row]{df}.Map(f, result...)
}

// FlatMap gives a Dataset of all the values that f returns for each row.
func (ds Dataset[T]) FlatMap[U any](f func(T) []U, result ...Encoder) Dataset[U] {
	return Dataset[U]{ds.apply("FlatMap", logical.FlatMapRows, f, func() typed.Loops { return typed.MapLoops(f) }, result...)}
}

// FlatMap gives a Dataset of all the values that f returns for each row.
func (df DataFrame) FlatMap[U any](f func(Row) []U, result ...Encoder) Dataset[U] {
	return Dataset[Row]{df}.FlatMap(f, result...)
}

// MapPartitions calls f once for each partition, with its rows, and gives a Dataset of all that f's iterators yield.
// The rows can be ranged over once.
func (ds Dataset[T]) MapPartitions[U any](f func(iter.Seq[T]) iter.Seq[U], result ...Encoder) Dataset[U] {
	return Dataset[U]{ds.apply("MapPartitions", logical.MapPartition, f, func() typed.Loops {
		return typed.Loops{Iterators: []typed.Iterators{typed.IteratorsOf[T](), typed.IteratorsOf[U]()}}
	}, result...)}
}

// MapPartitions is Dataset.MapPartitions over Rows.
func (df DataFrame) MapPartitions[U any](f func(iter.Seq[Row]) iter.Seq[U], result ...Encoder) Dataset[U] {
	return Dataset[Row]{df}.MapPartitions(f, result...)
}

// runFor runs a plan that gives no rows, for what its funcs do.
func (df DataFrame) runFor(action string) { df.values(action) }

// Foreach calls f with each row, on the executors. Unless f is proven to write to nothing but accumulators, the
// calls are made one at a time and in order. An f that might run an action, which no task can, is called on the caller's goroutine.
func (ds Dataset[T]) Foreach(f func(T)) {
	if ds.mayQueryHere(f) {
		for row := range ds.ToLocalIterator() {
			f(row)
		}
		return
	}
	ds.apply("Foreach", logical.ForeachRow, f, func() typed.Loops { return typed.ForeachLoops(f) }).runFor("foreach")
}

// mayQueryHere reports whether f might run an action in a session on this machine. Of a compiled program's funcs, any might.
func (df DataFrame) mayQueryHere(f any) bool {
	session := df.checked().session
	if session.isRemote() || reflect.ValueOf(f).IsNil() {
		return false
	}
	var known host.Closure
	if resolver, ok := session.host.(host.ClosureResolver); ok {
		known = resolver.ResolveClosure(f)
	}
	return known.MayQuery == nil || known.MayQuery()
}

// Foreach is Dataset.Foreach over Rows.
func (df DataFrame) Foreach(f func(Row)) { Dataset[Row]{df}.Foreach(f) }

// ForeachPartition is Foreach with one call for each partition, whose rows can be ranged over once.
func (ds Dataset[T]) ForeachPartition(f func(iter.Seq[T])) {
	ds.apply("ForeachPartition", logical.ForeachPartition, f, func() typed.Loops {
		return typed.Loops{Iterators: []typed.Iterators{typed.IteratorsOf[T]()}}
	}).runFor("foreachPartition")
}

// ForeachPartition is Dataset.ForeachPartition over Rows.
func (df DataFrame) ForeachPartition(f func(iter.Seq[Row])) { Dataset[Row]{df}.ForeachPartition(f) }

// Reduce combines the rows with f: those of each partition on the executors, and then the partitions'
// results, all in order. So f must be associative. An empty Dataset is an error.
func (ds Dataset[T]) Reduce(f func(T, T) T) T {
	var result []T
	ds.reduceInto(&result, f, func() typed.Loops { return typed.FoldLoops(f) })
	return result[0]
}

// reduceInto sets the slice that target points to to the one result.
func (df DataFrame) reduceInto(target, f any, loops func() typed.Loops) {
	result := reflect.ValueOf(target).Elem()
	if _, err := encoder.TypeOf(result.Type().Elem()); err != nil {
		df.reduceHere(result, f)
	} else {
		source, reduced := df.reducer("Reduce", 0, f, loops)
		total := source.Agg(Count(1).Alias("rows"), reduced.Alias("value")).Filter(Col("rows").Gt(0)).Select("value")
		if encoder.IsRecord(result.Type().Elem()) {
			total = total.Select("value.*")
		}
		total.collectInto("reduce", target)
	}
	if result.Len() == 0 {
		panic(sqlerr.New("NO_SUCH_ELEMENT", "Reduce needs at least one row: the Dataset is empty."))
	}
}

// reduceHere combines, on the caller's goroutine, values such as Rows, whose types do not say what columns would hold them.
func (df DataFrame) reduceHere(result reflect.Value, f any) {
	batch := reflect.New(result.Type())
	df.streamAll()(batch.Interface(), func() bool {
		for _, row := range batch.Elem().Seq2() {
			if result.Len() == 0 {
				result.Set(reflect.Append(result, row))
			} else {
				result.Index(0).Set(reflect.ValueOf(f).Call([]reflect.Value{result.Index(0), row})[0])
			}
		}
		return true
	})
}

// reducer gives the aggregate that combines rows with f, and the DataFrame to use it on. The last keys columns are no part of a row.
func (df DataFrame) reducer(method string, keys int, f any, loops func() typed.Loops) (DataFrame, Column) {
	given := typed.Given{Func: f, Loops: loops}
	values := &StructType{Fields: df.fields()[:len(df.fields())-keys]}
	source, columns := df.byPosition()
	var names []string
	var args []expr.Expr
	for _, position := range must(encoder.ColumnsRead(values, reflect.TypeOf(f).In(0))) {
		names, args = append(names, values.Fields[position].Name), append(args, columns[position].node)
	}
	var rows *StructType
	if reflect.TypeOf(f).In(0) == reflect.TypeFor[Row]() {
		rows = types.AsNullable(values).(*StructType)
	}
	function := must(typed.NewReducer(method, given, names, rows))
	return source, Column{&expr.FunctionCall{Name: function.Name(), Function: function, Args: args}}
}

// JoinWith pairs the values of the rows for which a condition is true, in the columns _1 and _2. how is "inner"
// (the default), "left", "right", "full" or "cross". For a side that may have no match, take a Dataset of pointers:
//
//	teams.JoinWith(players.As[*Player](), teams.Col("striker").Eq(players.Col("name")), "left")
func (ds Dataset[T]) JoinWith[U any, P Pair[T, U]](other Dataset[U], condition Column, how ...string) Dataset[P] {
	return Dataset[P]{ds.joinWith(other.DataFrame, reflect.TypeFor[T](), reflect.TypeFor[U](), condition, how)}
}

func (df DataFrame) joinWith(other DataFrame, left, right reflect.Type, condition Column, how []string) DataFrame {
	kind := optional("JoinWith", how, "inner")
	if t := joinType(kind); t == logical.LeftSemi || t == logical.LeftAnti {
		panic(sqlerr.New("INVALID_JOIN_TYPE_FOR_JOINWITH", "A %s join has only one side's rows, so JoinWith has no pairs to give. Use Join.", kind))
	}
	// Each side's value is packed before the join, so that it is NULL as a whole where there is no match.
	const first, second = "_joinwith_1", "_joinwith_2"
	joined := df.withValue(left, first).Join(other.withValue(right, second), condition, kind)
	return joined.Select(Col(first).Alias("_1"), Col(second).Alias("_2"))
}

// withValue adds a column that holds the whole of each row as a Go value of type t.
func (df DataFrame) withValue(t reflect.Type, name string) DataFrame {
	value := quotedCol(df.Columns()[0])
	if encoder.IsRecord(t) {
		value = Col("*").apply("struct")
	}
	return df.Select(Col("*"), value.Alias(name))
}
