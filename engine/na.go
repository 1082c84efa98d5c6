package engine

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// DataFrameNaFunctions deals with missing values: NULL, and NaN in a column of floats.
type DataFrameNaFunctions struct{ df DataFrame }

// Na gives the methods for missing values.
func (df DataFrame) Na() DataFrameNaFunctions { return DataFrameNaFunctions{df} }

// Dropna is Na().Drop.
func (df DataFrame) Dropna(args ...any) DataFrame { return df.Na().Drop(args...) }

// Fillna is Na().Fill.
func (df DataFrame) Fillna(value any, subset ...any) DataFrame { return df.Na().Fill(value, subset...) }

// Replace is Na().Replace.
func (df DataFrame) Replace(old any, replacementAndSubset ...any) DataFrame {
	return df.Na().Replace(old, replacementAndSubset...)
}

// Drop leaves out rows with missing values: Drop(how, threshold, subset), each of which may be left out.
//
// how is "any" (the default) or "all". A threshold keeps the rows with at least that many
// values instead. subset is a []string of the columns to look at.
func (na DataFrameNaFunctions) Drop(args ...any) DataFrame {
	how, threshold, subset := "", -1, []any(nil)
	for i, arg := range args {
		switch text, isText := arg.(string); {
		case arg == nil:
		case isText && i == 0:
			how = strings.ToLower(text)
		case isText, isList(arg):
			subset = append(append([]any{}, subset...), spread([]any{arg})...)
		default:
			threshold = max(0, argument[int]("Drop", arg))
		}
	}
	if how != "" && how != "any" && how != "all" {
		panic(sqlerr.New("VALUE_NOT_ANY_OR_ALL", `Drop's first argument is "any" or "all", not %q. Name columns in a []string.`, how))
	}
	source, present := na.df.presence(subset)
	switch {
	case threshold >= 0:
		counts := mapSlice(present, func(test Column) Column { return test.Cast(IntegerType) })
		source = source.Filter(balanced(counts, Lit(0), Column.Add).Ge(threshold))
	case how == "all":
		source = source.Filter(balanced(present, Lit(false), Column.Or))
	default:
		source = source.Filter(balanced(present, Lit(true), Column.And))
	}
	return source.withNamesOf(na.df)
}

// presence tests that each column of subset, or of all if that is nil, has a value.
func (df DataFrame) presence(subset []any) (DataFrame, []Column) {
	source, columns := df, mapSlice(stringList("Drop", subset), Col)
	if subset == nil {
		source, columns = df.byPosition()
	}
	for i, field := range source.Select(columns).fields() {
		if field.DataType.Kind().IsFloating() {
			columns[i] = columns[i].IsNotNull().And(columns[i].IsNaN().Not())
		} else {
			columns[i] = columns[i].IsNotNull()
		}
	}
	return source, columns
}

// balanced joins columns in a tree that stays shallow however many they are.
func balanced(columns []Column, none Column, join func(Column, any) Column) Column {
	switch half := len(columns) / 2; len(columns) {
	case 0:
		return none
	case 1:
		return columns[0]
	default:
		return join(balanced(columns[:half], none, join), balanced(columns[half:], none, join))
	}
}

// Fill puts a number, a string or a bool in place of the missing values in the columns of that
// sort, or in those of them that are named. A map gives each of its keys, a column, its own value.
func (na DataFrameNaFunctions) Fill(value any, subset ...any) DataFrame {
	if entries, ok := mapEntries(value); ok {
		names := mapSlice(entries, func(e entry) any { return e.key })
		position := na.df.chooser("Fill", []any{names})
		return na.df.replaceColumns(func(field StructField, column Column) Column {
			if i := position(field); i >= 0 {
				return filled(field, column, entries[i].value)
			}
			return column
		})
	}
	family, position := valueFamily("Fill", value), na.df.chooser("Fill", subset)
	if whole, ok := value.(int); ok && int(float64(whole)) == whole {
		value = float64(whole) // as PySpark does, which leaves a column of integers nullable
	}
	return na.df.replaceColumns(func(field StructField, column Column) Column {
		if position(field) >= 0 && typeFamily(field.DataType) == family {
			return filled(field, column, value)
		}
		return column
	})
}

func filled(field StructField, column Column, value any) Column {
	if value == nil {
		panic(invalidArgument("Fill needs a value for %s, not nil.", field.Name))
	}
	if field.DataType.Kind().IsFloating() {
		column = column.apply("nanvl", Lit(nil).Cast(field.DataType))
	}
	return column.apply("coalesce", Lit(value).Cast(field.DataType))
}

// chooser checks the names of a subset, and gives a field's position in it, or -1. No subset has every field.
func (df DataFrame) chooser(method string, subset []any) func(StructField) int {
	if len(subset) == 0 || len(subset) == 1 && subset[0] == nil {
		return func(StructField) int { return 0 }
	}
	names := stringList(method, subset)
	for i, name := range names {
		if !slices.Contains(df.Columns(), name) {
			df.Col(name) // fails if there is no such column
			parts := must(parser.ColumnName(name))
			if len(parts) > 1 {
				panic(sqlerr.Unsupported("%s in a nested or qualified column such as %s", method, name))
			}
			names[i] = parts[0]
		}
	}
	return func(field StructField) int {
		return slices.IndexFunc(names, func(name string) bool { return df.SparkSession().sameName(name, field.Name) })
	}
}

// typeFamily gives all numeric types one Kind.
func typeFamily(t DataType) types.Kind {
	if t.Kind().IsNumeric() {
		return types.Double
	}
	return t.Kind()
}

func valueFamily(method string, value any) types.Kind {
	if literal, ok := asValue(value).(*expr.Literal); ok {
		if family := typeFamily(literal.DataType); family == types.Double || family == types.String || family == types.Boolean {
			return family
		}
	}
	panic(wrongType(method, "a number, a string or a bool", value))
}

// Replace changes numbers, strings or bools in the columns of that sort, or in those of them that are named:
// Replace(old, new, subset) with two values or two slices, or Replace(map, subset). A new nil is NULL.
func (na DataFrameNaFunctions) Replace(old any, replacementAndSubset ...any) DataFrame {
	pairs, subset := replacements(old, replacementAndSubset)
	if len(pairs) == 0 {
		return na.df
	}
	family, position := valueFamily("Replace", pairs[0].key), na.df.chooser("Replace", subset)
	for _, pair := range pairs {
		if valueFamily("Replace", pair.key) != family || pair.value != nil && valueFamily("Replace", pair.value) != family {
			panic(sqlerr.New("MIXED_TYPE_REPLACEMENT", "Replace takes all numbers, all strings or all bools."))
		}
	}
	return na.df.replaceColumns(func(field StructField, column Column) Column {
		if position(field) < 0 || typeFamily(field.DataType) != family {
			return column
		}
		cases := &expr.CaseWhen{Else: column.node}
		for _, pair := range pairs {
			cases.Branches = append(cases.Branches, expr.Branch{When: column.Eq(pair.key).node, Then: Lit(pair.value).Cast(field.DataType).node})
		}
		return Column{cases}
	})
}

func replacements(old any, rest []any) (pairs []entry, subset []any) {
	if pairs, ok := mapEntries(old); ok {
		if len(rest) > 0 && rest[0] == nil {
			rest = rest[1:]
		}
		return pairs, rest
	}
	if len(rest) == 0 {
		panic(sqlerr.New("ARGUMENT_REQUIRED", "Replace needs the new value, unless it is given a map."))
	}
	olds, news := spread([]any{old}), spread(rest[:1])
	if !isList(rest[0]) {
		news = slices.Repeat(news, len(olds))
	}
	if len(olds) != len(news) {
		panic(sqlerr.New("LENGTH_SHOULD_BE_THE_SAME", "Replace has %d old values but %d new ones.", len(olds), len(news)))
	}
	for i := range olds {
		pairs = append(pairs, entry{olds[i], news[i]})
	}
	return pairs, rest[1:]
}
