package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gospark/engine/internal/config"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Filter keeps the rows for which a condition is true: a Column, SQL such as "age > 30", or a func(Row) bool.
func (df DataFrame) Filter(condition any) DataFrame {
	var test Column
	switch condition := condition.(type) {
	case Column:
		test = condition
	case string:
		test = Expr(condition)
	default:
		if isFunc(condition) {
			return df.filter(condition, func() typed.Loops { return filterLoops[Row](condition) })
		}
		panic(sqlerr.New("NOT_COLUMN_OR_STR", "Filter takes a Column, SQL text or a func, not %s.", describe(condition)))
	}
	return df.derive(&logical.Filter{Condition: test.expression(), Child: df.plan()})
}

// Where is Filter.
func (df DataFrame) Where(condition any) DataFrame { return df.Filter(condition) }

// Distinct keeps one of each set of equal rows.
func (df DataFrame) Distinct() DataFrame { return df.DropDuplicates() }

// DropDuplicates keeps one row for each value of the named columns, or of all columns if none is named.
func (df DataFrame) DropDuplicates(names ...any) DataFrame {
	return df.derive(&logical.Distinct{Names: stringList("DropDuplicates", given(names)), Child: df.plan()})
}

// Limit keeps the first n rows.
func (df DataFrame) Limit(n int) DataFrame {
	return df.derive(&logical.UnresolvedLimit{Count: asValue(n), Child: df.plan()})
}

// Offset skips the first n rows.
func (df DataFrame) Offset(n int) DataFrame {
	return df.derive(&logical.UnresolvedLimit{Offset: asValue(n), Child: df.plan()})
}

// OrderBy sorts the rows by columns, each a name, a Column such as Col("pay").Desc(), or a
// position counted from 1. A trailing false, or a []bool with one for each column, sorts downwards.
func (df DataFrame) OrderBy(columns ...any) DataFrame {
	return df.derive(&logical.Sort{Order: df.sortKeys("OrderBy", columns), Global: true, Child: df.plan()})
}

// Sort is OrderBy.
func (df DataFrame) Sort(columns ...any) DataFrame { return df.OrderBy(columns...) }

// SortWithinPartitions is OrderBy for each partition on its own, with no shuffle.
func (df DataFrame) SortWithinPartitions(columns ...any) DataFrame {
	return df.derive(&logical.Sort{Order: df.sortKeys("SortWithinPartitions", columns), Child: df.plan()})
}

func (df DataFrame) sortKeys(method string, args []any) []*expr.SortOrder {
	var ascending any
	if last := len(args) - 1; last > 0 {
		switch args[last].(type) {
		case bool, []bool:
			args, ascending = args[:last], args[last]
		}
	}
	keys := mapSlice(df.keyColumns(method, args, true), sortOrder)
	if len(keys) == 0 {
		panic(sqlerr.New("CANNOT_BE_EMPTY", "%s needs at least one column.", method))
	}
	upwards, isList := ascending.([]bool)
	if !isList {
		upwards = slices.Repeat([]bool{ascending != false}, len(keys))
	}
	if len(upwards) != len(keys) {
		panic(invalidArgument("%s has %d columns but %d directions.", method, len(keys), len(upwards)))
	}
	for i, key := range keys {
		if !upwards[i] {
			keys[i] = &expr.SortOrder{Child: key.Child, Descending: true}
		}
	}
	return keys
}

// keyColumns reads columns that may also be given by position. If signed, a negative position sorts downwards.
func (df DataFrame) keyColumns(method string, args []any, signed bool) []expr.Expr {
	return columnList(method, mapSlice(spread(args), func(arg any) any {
		position, ok := arg.(int)
		switch count := len(df.fields()); {
		case !ok:
			return arg
		case position > 0 && position <= count:
			return quotedCol(df.fields()[position-1].Name)
		case signed && position < 0 && position >= -count:
			return quotedCol(df.fields()[-position-1].Name).Desc()
		}
		panic(invalidArgument("%s was given the position %d, but the columns count from 1 to %d.", method, position, len(df.fields())))
	}))
}

// Repartition shuffles the rows into partitions. It takes their number, columns to hash, or the number and then columns.
func (df DataFrame) Repartition(countAndColumns ...any) DataFrame {
	count, columns := splitCount("Repartition", countAndColumns)
	if slices.ContainsFunc(columns, expr.Contains[*expr.SortOrder]) {
		panic(invalidArgument("Repartition takes no sort order. Use RepartitionByRange."))
	}
	return df.derive(&logical.Repartition{Partitions: count, By: columns, Shuffle: true, Child: df.plan()})
}

// RepartitionByRange shuffles the rows so that each partition has a range of the columns' values. Their number may come first.
func (df DataFrame) RepartitionByRange(countAndColumns ...any) DataFrame {
	count, columns := splitCount("RepartitionByRange", countAndColumns)
	if len(columns) == 0 {
		panic(sqlerr.New("CANNOT_BE_EMPTY", "RepartitionByRange needs at least one column."))
	}
	return df.derive(&logical.Repartition{Partitions: count, By: expr.Exprs(mapSlice(columns, sortOrder)), Shuffle: true, Child: df.plan()})
}

// RepartitionById shuffles each row into the partition that an INT column names, modulo their number. NULL names the first.
func (df DataFrame) RepartitionById(count int, id any) DataFrame { //nolint:revive,staticcheck // Spark's spelling; RepartitionByID is Go's
	return df.RepartitionByID(count, id)
}

// RepartitionByID is RepartitionById.
func (df DataFrame) RepartitionByID(count int, id any) DataFrame {
	count, column := partitionCount("RepartitionById", count), Column{asColumn(id)}
	if t := df.Select(column).fields()[0].DataType; t != IntegerType {
		panic(sqlerr.New("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "RepartitionById needs an INT column, not %s. Cast it.", types.SQLName(t)))
	}
	partition := column.apply("pmod", count).apply("coalesce", 0)
	return df.derive(&logical.Repartition{Partitions: count, By: []expr.Expr{partition.node}, Shuffle: true, ByID: true, Child: df.plan()})
}

func splitCount(method string, args []any) (count int, columns []expr.Expr) {
	if len(args) > 0 {
		switch args[0].(type) {
		case nil:
			args = args[1:]
		case int, int32, int64:
			count, args = partitionCount(method, argument[int](method, args[0])), args[1:]
		}
	}
	return count, columnList(method, args)
}

func partitionCount(method string, count int) int {
	if count < 1 || count > config.MaxPartitions {
		panic(invalidArgument("%s needs from 1 to %d partitions, not %d.", method, config.MaxPartitions, count))
	}
	return count
}

// Coalesce joins neighbouring partitions until there are at most n, with no shuffle.
func (df DataFrame) Coalesce(n int) DataFrame {
	return df.derive(&logical.Repartition{Partitions: partitionCount("Coalesce", n), Child: df.plan()})
}

// Hint asks the planner for a join strategy ("broadcast", "merge", "shuffle_hash",
// "shuffle_replicate_nl") or a partitioning ("coalesce", "repartition", "repartition_by_range").
func (df DataFrame) Hint(name string, parameters ...any) DataFrame {
	return df.derive(&logical.UnresolvedHint{Name: name, Args: asColumns(parameters), Child: df.plan()})
}

// Sample keeps about a fraction of the rows, at random: Sample(fraction), Sample(fraction, seed)
// or Sample(withReplacement, fraction, seed).
func (df DataFrame) Sample(args ...any) DataFrame {
	sample := &logical.Sample{Child: df.plan()}
	if len(args) > 0 {
		if withReplacement, ok := args[0].(bool); ok || args[0] == nil {
			sample.WithReplacement, args = withReplacement, args[1:]
		}
	}
	rest := trailing("Sample", args, 2)
	sample.Upper, sample.Seed = argument[float64]("Sample", rest.at(0)), keyword(rest, 1, rand.Int64())
	checkFraction(sample.Upper, sample.WithReplacement)
	return df.derive(sample)
}

// RandomSplit deals each row to one of several DataFrames, at random in proportion to weights. A seed may follow.
func (df DataFrame) RandomSplit(weights []float64, seed ...any) []DataFrame {
	bounds := splitBounds(weights)
	// Each split reads the rows again, so they must come in the same order each time.
	source, columns := df.byPosition()
	var keys []Column
	for i, field := range df.fields() {
		if types.Orderable(field.DataType) {
			keys = append(keys, columns[i])
		}
	}
	if keys != nil {
		source = source.SortWithinPartitions(keys)
	}
	source = source.withNamesOf(df)
	drawn := seedOf("RandomSplit", seed)
	splits := make([]DataFrame, len(weights))
	for i := range splits {
		splits[i] = df.derive(&logical.Sample{Lower: bounds[i], Upper: bounds[i+1], Seed: drawn, Child: source.plan()})
	}
	return splits
}

// splitBounds cuts the numbers from 0 to 1 in proportion to weights.
func splitBounds(weights []float64) []float64 {
	bounds := []float64{0}
	for i, weight := range weights {
		bounds = append(bounds, bounds[i]+weight)
	}
	total := bounds[len(weights)]
	if !(total > 0) || math.IsInf(total, 1) || !slices.IsSorted(bounds) {
		panic(invalidArgument("The weights of RandomSplit cannot be negative, and their sum must be positive: %v.", weights))
	}
	return mapSlice(bounds, func(bound float64) float64 { return bound / total })
}
