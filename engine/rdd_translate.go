package engine

import (
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/encoder"
	"gospark/engine/internal/files"
	"gospark/engine/internal/rdd"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// On a cluster an RDD is the Dataset of its elements: a struct's fields are its columns, so that pairs have Key and Value.
const (
	valueColumn = "value"
	pairKey     = "Key"
	pairValue   = "Value"
	// The spaces keep these apart from the names of fields.
	sideColumn, resultPrefix = "rdd side", "rdd result "
)

// carried is an RDD's DataFrame, which is of no use once the session has moved.
type carried struct {
	engine any
	frame  DataFrame
}

// frame translates each RDD once, so that Spark finds its cache again.
func (c carrier) frame(n *rdd.RDD) DataFrame {
	if known, ok := n.Carried.Load().(carried); ok && known.engine == c.session.engine() {
		return known.frame
	}
	df := c.translate(n)
	n.Carried.Store(carried{c.session.engine(), df})
	return df
}

func (c carrier) translate(n *rdd.RDD) DataFrame {
	recipe := n.Recipe()
	if _, isQuery := recipe.Operator.(*rdd.Query); isQuery || len(recipe.Dependencies) == 0 {
		return c.source(n, recipe.Operator)
	}
	first := recipe.Dependencies[0]
	switch op := recipe.Operator.(type) {
	case *rdd.Join:
		return c.join(first.Parent, op.Kind)
	case rdd.Group:
		return c.group(n)
	case rdd.Cartesian:
		return c.whole(first.Parent, pairKey).CrossJoin(c.whole(recipe.Dependencies[1].Parent, pairValue))
	case *rdd.Concatenate:
		df := c.frame(first.Parent)
		for _, other := range recipe.Dependencies[1:] {
			df = df.Union(c.frame(other.Parent))
		}
		if op.Most > 0 {
			return df.Coalesce(op.Most)
		}
		return df
	case rdd.Identity:
		if first.Shuffle != nil && first.Shuffle.Partitioner == nil {
			return c.frame(first.Parent).Repartition(first.Shuffle.Partitions())
		}
	}
	return c.unary(n, recipe.Operator, first.Parent)
}

func refuseRDD(n *rdd.RDD) *Error {
	return notOnCluster(strings.ToUpper(n.Call.Method[:1]) + n.Call.Method[1:])
}

func (c carrier) source(n *rdd.RDD, op rdd.Operator) DataFrame {
	read := func() *DataFrameReader { return c.session.Read().Option("recursiveFileLookup", true) }
	switch op := op.(type) {
	case *rdd.Collection:
		return named(c.session.createTyped(op.Values.Reflect().Interface()), n.Element.Go)
	case rdd.Range:
		return c.session.newDataFrame(op.Range).ToDF(valueColumn)
	case *rdd.TextFile:
		return read().Format("text").Load(files.SplitPaths(op.Path))
	case *rdd.WholeFiles:
		df := read().Format("binaryFile").Load(files.SplitPaths(op.Path))
		return df.Select(Col("path").Alias(pairKey), Col("content").Cast(must(encoder.TypeOf(n.Element.Field(1).Go))).Alias(pairValue))
	case *rdd.Query:
		return arranged(op.Frame.(DataFrame), n.Element.Go)
	}
	panic(refuseRDD(n))
}

func columnsOf(t reflect.Type) []string { return must(encoder.SchemaOf(t)).FieldNames() }

// named gives the columns of the values of a type the names that it has for them.
func named(df DataFrame, t reflect.Type) DataFrame {
	if t == reflect.TypeFor[Row]() {
		return df
	}
	return df.ToDF(columnsOf(t))
}

// arranged gives a Dataset's columns the order and the types that the fields of t have.
func arranged(df DataFrame, t reflect.Type) DataFrame {
	if t == reflect.TypeFor[Row]() {
		return df
	}
	source, columns := df.byPosition()
	if encoder.IsRecord(t) {
		fields := must(encoder.MatchFields(df.checked().schema, plainStruct(t), encoder.Place{}))
		columns = mapSlice(fields, func(field encoder.Field) Column { return columns[field.Column] })
	}
	for i, field := range must(encoder.SchemaOf(t)).Fields {
		if !field.DataType.Kind().IsNested() {
			columns[i] = columns[i].Cast(field.DataType)
		}
	}
	return named(source.Select(columns), t)
}

// plainStruct refuses a pointer, since no row is nil.
func plainStruct(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		panic(notOnCluster("a " + typeName(t) + " as a whole element or value, in place of a struct that holds it,"))
	}
	return t
}

// packed gives one column for a value of the type t that is spread over some.
func packed(t reflect.Type, columns []string) Column {
	if !encoder.IsRecord(t) {
		return quotedCol(columns[0])
	}
	var fields []any
	for i, name := range columnsOf(t) {
		fields = append(fields, Lit(name), quotedCol(columns[i]))
	}
	return NamedStruct(fields...)
}

// unpacked is the inverse of packed.
func unpacked(t reflect.Type, value Column) []Column {
	if !encoder.IsRecord(t) {
		return []Column{value.Alias(valueColumn)}
	}
	return mapSlice(columnsOf(plainStruct(t)), func(name string) Column { return value.GetField(name).Alias(name) })
}

// whole gives each element as one column.
func (c carrier) whole(n *rdd.RDD, name string) DataFrame {
	df := c.frame(n)
	return df.Select(packed(n.Element.Go, df.Columns()).Alias(name))
}

// appended adds the columns of a func's result, and gives that as one. The func reads all the columns but the last unread.
func appended(df DataFrame, f *rdd.Func, unread int) (DataFrame, Column) {
	result := reflect.TypeOf(f.Func).Out(0)
	names := mapSlice(columnsOf(result), func(name string) string { return resultPrefix + name })
	plan := &logical.Apply{Func: newPairFunc(logical.AppendResult, f), Inputs: []logical.Plan{df.plan()}, Keys: unread, Names: names}
	return df.derive(plan), packed(result, names)
}

func pairs(df DataFrame, key, value Column) DataFrame {
	return df.Select(key.Alias(pairKey), value.Alias(pairValue))
}

// valuesThenKey spreads the values of pairs over their columns, and puts the key after those.
func valuesThenKey(df DataFrame, value reflect.Type) DataFrame {
	return df.Select(append(unpacked(value, Col(pairValue)), Col(pairKey).Alias(sideColumn)))
}

func mapValues(df DataFrame, f *rdd.Func) DataFrame {
	df, result := appended(valuesThenKey(df, reflect.TypeOf(f.Func).In(0)), f, 1)
	return pairs(df, quotedCol(sideColumn), result)
}

func (c carrier) unary(n *rdd.RDD, op rdd.Operator, parent *rdd.RDD) DataFrame {
	df := c.frame(parent)
	switch op := op.(type) {
	case *rdd.Map:
		return mapOnCluster(df, op, parent.Element.Go, n.Element.Go)
	case *rdd.Filter:
		return applyFunc(df, logical.FilterRows, op.Func)
	case *rdd.MapPartitions:
		if !op.WithIndex && len(n.Recipe().Dependencies) == 1 {
			return named(df.apply(op.Func.Name, logical.MapPartition, op.Func.Func, nil), n.Element.Go)
		}
	case *rdd.Select:
		return df.Select(unpacked(n.Element.Go, Col(map[rdd.Part]string{rdd.Keys: pairKey, rdd.Values: pairValue}[op.Part])))
	case rdd.AsKeys:
		return pairs(df, packed(parent.Element.Go, df.Columns()), Lit(true))
	case *rdd.Sample:
		if !op.Fractions.IsValid() && op.Low == 0 {
			return df.Sample(op.WithReplacement, op.High, op.Seed)
		}
	case *rdd.Sort:
		return df.OrderBy(ordered(Col(pairKey), op.Descending))
	case *rdd.Match:
		key := c.session.createTyped(op.Key.Reflect().Interface())
		return df.Join(key.Select(packed(op.Key.Type.Go, key.Columns()).Alias(sideColumn)), Col(pairKey).EqNullSafe(quotedCol(sideColumn)), "left_semi")
	case *rdd.Combine:
		return combineOnCluster(df, op.Combiner, parent.Element.Field(1).Go)
	case *rdd.Total:
		total := c.whole(parent, pairValue).Select(Lit(true).Alias(pairKey), pairValue)
		return combineOnCluster(total, op.Combiner, parent.Element.Go).Select(unpacked(n.Element.Go, Col(pairValue)))
	case *rdd.Leading:
		return leadingOnCluster(df, op, n)
	}
	panic(refuseRDD(n))
}

func ordered(key Column, descending bool) Column {
	if descending {
		return key.Desc()
	}
	return key.Asc()
}

func mapOnCluster(df DataFrame, op *rdd.Map, from, to reflect.Type) DataFrame {
	switch {
	case op.Keeps == rdd.KeepsElement:
		keyed, key := appended(df, op.Func, 0)
		return pairs(keyed, key, packed(from, df.Columns()))
	case op.Keeps == rdd.KeepsKey && op.Flat:
		return pairs(mapValues(df, op.Func), Col(pairKey), Explode(pairValue))
	case op.Keeps == rdd.KeepsKey:
		return mapValues(df, op.Func)
	case op.Flat:
		return named(applyFunc(df, logical.FlatMapRows, op.Func), to)
	}
	return named(applyFunc(df, logical.MapRows, op.Func), to)
}

func leadingOnCluster(df DataFrame, op *rdd.Leading, n *rdd.RDD) DataFrame {
	if op.Compare != nil {
		panic(notOnCluster(op.Compare.Name + " with a func that compares, in place of one that gives keys,"))
	}
	var key Column
	keyed := df
	if op.Key != nil {
		keyed, key = appended(df, op.Key, 0)
	} else {
		key = packed(n.Element.Go, df.Columns())
	}
	return keyed.OrderBy(ordered(key, op.Descending)).Limit(op.Count).Select(mapSlice(df.Columns(), quotedCol))
}

func combineOnCluster(df DataFrame, c *rdd.Combiner, value reflect.Type) DataFrame {
	switch {
	case c.Count:
		return df.GroupBy(pairKey).Agg(Count(1).Alias(pairValue))
	case c.Add == nil:
		return df.Distinct()
	case c.Zero.Len > 0:
		total := must(typed.NewUDAF(c.Add.Name, c.Zero.Value(0).Interface(), typed.Given{Func: c.Add.Func}, typed.Given{Func: c.Merge.Func}, typed.Given{}))
		call := Column{&expr.FunctionCall{Name: total.Name(), Function: total, Args: []expr.Expr{Col(pairValue).node}}}
		return df.GroupBy(pairKey).Agg(call.Alias(pairValue))
	case c.Create != nil:
		// Each value becomes a total, which by the laws of these funcs comes to the same.
		df, value = mapValues(df, c.Create), c.Total.Go
	}
	source, reduced := valuesThenKey(df, value).reducer(c.Merge.Name, 1, c.Merge.Func, nil)
	return source.GroupBy(quotedCol(source.Columns()[len(source.Columns())-1])).Agg(reduced.Alias(pairValue)).ToDF(pairKey, pairValue)
}

// gathered gives each key with the list of its values, in columns that end in a suffix.
func (c carrier) gathered(n *rdd.RDD, suffix string) DataFrame {
	// A list of structs keeps the values that are NULL.
	lists := c.frame(n).GroupBy(pairKey).Agg(CollectList(Struct(pairValue)).Alias(pairValue))
	return pairs(lists, Col(pairKey), Col(pairValue).GetField(pairValue)).ToDF(pairKey+suffix, pairValue+suffix)
}

func (c carrier) group(n *rdd.RDD) DataFrame {
	sides := n.Recipe().Dependencies
	if len(sides) == 1 {
		return c.gathered(sides[0].Parent, "")
	}
	return joinSides(c.gathered(sides[0].Parent, "1"), c.gathered(sides[1].Parent, "2"), "full")
}

// joinSides takes pairs in the columns Key1 and Value1, and Key2 and Value2.
func joinSides(left, right DataFrame, how string) DataFrame {
	joined := left.Join(right, Col("Key1").EqNullSafe(Col("Key2")), how)
	if slices.Contains([]string{"left_semi", "left_anti"}, how) {
		return joined.ToDF(pairKey, pairValue)
	}
	return pairs(joined, Coalesce("Key1", "Key2"), NamedStruct(Lit(pairKey), Col("Value1"), Lit(pairValue), Col("Value2")))
}

// join pairs the rows of a cogroup's two sides, without gathering them first.
func (c carrier) join(cogroup *rdd.RDD, kind rdd.JoinKind) DataFrame {
	sides := cogroup.Recipe().Dependencies
	how := [...]string{rdd.Inner: "inner", rdd.LeftOuter: "left", rdd.RightOuter: "right", rdd.FullOuter: "full", rdd.Anti: "left_anti", rdd.Common: "left_semi"}[kind]
	joined := joinSides(c.frame(sides[0].Parent).ToDF("Key1", "Value1"), c.frame(sides[1].Parent).ToDF("Key2", "Value2"), how)
	if kind == rdd.Common {
		return joined.Distinct()
	}
	return joined
}
