package engine

import (
	"iter"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/encoder"
	"gospark/engine/internal/typed"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// KeyValueGroupedDataset is values of V in groups, by keys of K. Dataset.GroupByKey makes one.
// Keys are equal as their columns are in GroupBy, so pointers, slices and times count by what they hold.
type KeyValueGroupedDataset[K, V any] struct{ groups keyedRows }

// keyedRows is rows whose last columns are those of their key.
type keyedRows struct {
	rows    DataFrame
	keyType reflect.Type
	// result has the Encoder, if one was given, of what the next func returns.
	result []Encoder
}

// GroupByKey groups the rows by what f returns for each.
func (ds Dataset[T]) GroupByKey[K any](f func(T) K) KeyValueGroupedDataset[K, T] {
	return KeyValueGroupedDataset[K, T]{ds.groupByKey(f, func() typed.Loops { return typed.MapLoops(f) })}
}

// GroupByKey groups the Rows by what f returns for each.
func (df DataFrame) GroupByKey[K any](f func(Row) K) KeyValueGroupedDataset[K, Row] {
	return Dataset[Row]{df}.GroupByKey(f)
}

func (df DataFrame) groupByKey(f any, loops func() typed.Loops) keyedRows {
	key := newFunc("GroupByKey", logical.AppendResult, f, loops)
	g := keyedRows{keyType: reflect.TypeOf(f).Out(0)}
	if schema := g.keySchema(); !types.Orderable(schema) {
		panic(sqlerr.New("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "A %s cannot be a key, since it holds a map or an Interval, which have no order.", g.keyType))
	}
	g.rows = df.derive(&logical.Apply{Func: key, Inputs: []logical.Plan{df.plan()}, Names: g.keyNames(df.Columns())})
	return g
}

func (g keyedRows) keySchema() *StructType {
	if g.keyType == nil {
		panic(invalidArgument("The KeyValueGroupedDataset is its zero value. GroupByKey makes one."))
	}
	return must(encoder.SchemaOf(g.keyType))
}

func (g keyedRows) keyCount() int { return len(g.keySchema().Fields) }

// keyNames names the key's columns so that none of the values' has the same name.
func (g keyedRows) keyNames(values []string) []string {
	if !encoder.IsRecord(g.keyType) {
		return freeNames([]string{"key"}, values)
	}
	return freeNames(mapSlice(g.keySchema().FieldNames(), func(name string) string { return "key_" + name }), values)
}

// freeNames puts underscores before each of wanted that is taken, in any letter case.
func freeNames(wanted, taken []string) []string {
	return mapSlice(wanted, func(name string) string {
		for slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(name, other) }) {
			name = "_" + name
		}
		taken = append(slices.Clip(taken), name)
		return name
	})
}

// keyColumns refers to the key's columns in rows, whose last they are.
func (g keyedRows) keyColumns(rows DataFrame) []Column {
	return mapSlice(rows.Columns()[len(rows.fields())-g.keyCount():], quotedCol)
}

// MapValues gives the groups with f's result in place of each value.
func (g KeyValueGroupedDataset[K, V]) MapValues[W any](f func(V) W) KeyValueGroupedDataset[K, W] {
	return KeyValueGroupedDataset[K, W]{g.groups.mapValues(f, func() typed.Loops { return typed.MapLoops(f) })}
}

func (g keyedRows) mapValues(f any, loops func() typed.Loops) keyedRows {
	function := newFunc("MapValues", logical.AppendResult, f, loops)
	names, keys := must(function.Result().Schema()).FieldNames(), g.keyColumns(g.rows)
	appended := freeNames(names, g.rows.Columns())
	both := g.rows.derive(&logical.Apply{Func: function, Inputs: []logical.Plan{g.rows.plan()}, Keys: len(keys), Names: appended})
	g.rows = both.Select(append(mapSlice(appended, quotedCol), keys...)).ToDF(slices.Concat(names, g.keyNames(names)))
	return g
}

// Keys gives each key once.
func (g KeyValueGroupedDataset[K, V]) Keys() Dataset[K] { return Dataset[K]{g.groups.keys()} }

func (g keyedRows) keys() DataFrame {
	return g.rows.Select(g.keyColumns(g.rows)).Distinct().ToDF(g.keySchema().FieldNames())
}

// Agg gives a row for each group: its "key", and then aggregates of the values' columns, such as Sum("goals").
// As[Pair[K, U]] types the result of one aggregate, and As of a struct that of several.
func (g KeyValueGroupedDataset[K, V]) Agg(aggregates ...any) DataFrame {
	return g.groups.aggregate(g.groups.rows, aggregates)
}

func (g keyedRows) aggregate(rows DataFrame, aggregates []any) DataFrame {
	keys := g.keyColumns(rows)
	grouped := rows.GroupBy(keys).Agg(aggregates...)
	source, columns := grouped.byPosition()
	key := columns[0]
	if encoder.IsRecord(g.keyType) {
		var fields []any
		for i, name := range g.keySchema().FieldNames() {
			fields = append(fields, Lit(name), columns[i])
		}
		key = NamedStruct(fields...)
	}
	return source.Select(append([]Column{key}, columns[len(keys):]...)).ToDF(append([]string{"key"}, grouped.Columns()[len(keys):]...))
}

// Count pairs each key with the number of its values, in the columns "key" and "count(1)".
func (g KeyValueGroupedDataset[K, V]) Count[P Pair[K, int64]]() Dataset[P] {
	return Dataset[P]{g.groups.count()}
}

func (g keyedRows) count() DataFrame { return g.aggregate(g.rows, []any{Count(1)}) }

// ReduceGroups pairs each key with its values combined by f, in the columns "key" and "value".
// Each partition combines its own values before the shuffle, so f must be associative.
func (g KeyValueGroupedDataset[K, V]) ReduceGroups[P Pair[K, V]](f func(V, V) V) Dataset[P] {
	return Dataset[P]{g.groups.reduce(f, func() typed.Loops { return typed.FoldLoops(f) })}
}

func (g keyedRows) reduce(f any, loops func() typed.Loops) DataFrame {
	source, reduced := g.rows.reducer("ReduceGroups", g.keyCount(), f, loops)
	return g.aggregate(source, []any{reduced.Alias("value")})
}

// MapGroups gives f's result for each key and all of its values, which are shuffled and then held in memory together.
func (g KeyValueGroupedDataset[K, V]) MapGroups[U any](f func(K, iter.Seq[V]) U, result ...Encoder) Dataset[U] {
	return Dataset[U]{g.groups.giving(result).apply("MapGroups", logical.MapGroup, f, func() typed.Loops { return typed.PairLoops(f, typed.IteratorsOf[V]()) })}
}

// FlatMapGroups is MapGroups with any number of results for each group.
func (g KeyValueGroupedDataset[K, V]) FlatMapGroups[U any](f func(K, iter.Seq[V]) []U, result ...Encoder) Dataset[U] {
	return Dataset[U]{g.groups.giving(result).apply("FlatMapGroups", logical.FlatMapGroup, f, func() typed.Loops { return typed.PairLoops(f, typed.IteratorsOf[V]()) })}
}

// CoGroup is FlatMapGroups for each key that either side has, with the values of both.
func (g KeyValueGroupedDataset[K, V]) CoGroup[W, U any](other KeyValueGroupedDataset[K, W], f func(K, iter.Seq[V], iter.Seq[W]) []U, result ...Encoder) Dataset[U] {
	return Dataset[U]{g.groups.giving(result).apply("CoGroup", logical.CoGroupPair, f, func() typed.Loops {
		return typed.TripleLoops(f, typed.IteratorsOf[V](), typed.IteratorsOf[W]())
	}, other.groups)}
}

// Cogroup is CoGroup.
func (g KeyValueGroupedDataset[K, V]) Cogroup[W, U any](other KeyValueGroupedDataset[K, W], f func(K, iter.Seq[V], iter.Seq[W]) []U, result ...Encoder) Dataset[U] {
	return g.CoGroup(other, f, result...)
}

func (g keyedRows) giving(result []Encoder) keyedRows {
	g.result = result
	return g
}

func (g keyedRows) apply(method string, operation logical.Operation, f any, loops func() typed.Loops, others ...keyedRows) DataFrame {
	plan := &logical.Apply{Func: newFunc(method, operation, f, loops, g.result...), Keys: g.keyCount(), Inputs: []logical.Plan{g.rows.plan()}}
	for _, other := range others {
		plan.Inputs = append(plan.Inputs, other.rows.plan())
	}
	return g.rows.derive(plan)
}

// String describes the keys and values. It reads no rows.
func (g KeyValueGroupedDataset[K, V]) String() string { return g.groups.String() }

func (g keyedRows) String() string {
	if g.keyType == nil {
		return "KeyValueGroupedDataset(unassigned)"
	}
	values := StructType{Fields: g.rows.fields()[:len(g.rows.fields())-g.keyCount()]}
	return "KeyValueGroupedDataset[key: " + must(encoder.TypeOf(g.keyType)).SimpleString() + ", value: " + values.SimpleString() + "]"
}
