package engine

import (
	"gospark/engine/internal/aggregate"
	"gospark/plans/expr"
	"gospark/plans/parser"
)

// Col refers to a column by name. Dots reach into structs and aliases, as in "address.city";
// backticks quote a name that has dots of its own; "*" is every column.
func Col(name string) Column { return Column{must(parser.Column(name, nil))} }

// Lit makes a constant column of a Go value, with nil for NULL. As in PySpark, an int is an INT if it fits, and else a BIGINT.
func Lit(value any) Column { return Column{asValue(value)} }

// Expr makes a column of an expression in SQL, such as "price * (1 - discount) AS net".
func Expr(sql string) Column { return Column{&expr.SQLText{Text: sql}} }

// When gives value where condition holds. Chain more branches with When, and end with Otherwise.
func When(condition Column, value any) Column { return Column{&expr.CaseWhen{}}.When(condition, value) }

// Not negates a boolean column.
func Not(column any) Column { return Column{asColumn(column)}.Not() }

// Broadcast marks a DataFrame as the side of a join that becomes one hash table for all tasks.
func Broadcast(df dataFrameOrDataset) DataFrame { return frameOf(df).Hint("broadcast") }

// CallFunction calls a SQL function by name. A string among the arguments names a column.
func CallFunction(name string, columns ...any) Column { return call(name, asColumns(columns)...) }

// Asc sorts by a column upwards, with NULL first.
func Asc(column any) Column { return Column{asColumn(column)}.Asc() }

// AscNullsFirst sorts by a column upwards, with NULL first.
func AscNullsFirst(column any) Column { return Column{asColumn(column)}.AscNullsFirst() }

// AscNullsLast sorts by a column upwards, with NULL last.
func AscNullsLast(column any) Column { return Column{asColumn(column)}.AscNullsLast() }

// Desc sorts by a column downwards, with NULL last.
func Desc(column any) Column { return Column{asColumn(column)}.Desc() }

// DescNullsFirst sorts by a column downwards, with NULL first.
func DescNullsFirst(column any) Column { return Column{asColumn(column)}.DescNullsFirst() }

// DescNullsLast sorts by a column downwards, with NULL last.
func DescNullsLast(column any) Column { return Column{asColumn(column)}.DescNullsLast() }

// Count counts the rows of a group where a column is not NULL. Count("*") counts all of them.
func Count(column any) Column { return call("count", asColumn(column)) }

// CountDistinct counts the distinct combinations of the columns in a group, leaving out those with a NULL.
func CountDistinct(columns ...any) Column { return distinct(CallFunction("count", columns...)) }

// SumDistinct adds up the distinct values of a column in a group.
func SumDistinct(column any) Column { return distinct(Sum(column)) }

// First is a column's first value in a group or, if true follows, its first that is not NULL.
func First(column any, ignoreNulls ...bool) Column {
	return Column{&expr.FunctionCall{Name: "first", Args: []expr.Expr{asColumn(column)}, IgnoreNulls: optional("First", ignoreNulls, false)}}
}

// Last is a column's last value in a group or, if true follows, its last that is not NULL.
func Last(column any, ignoreNulls ...bool) Column {
	return Column{&expr.FunctionCall{Name: "last", Args: []expr.Expr{asColumn(column)}, IgnoreNulls: optional("Last", ignoreNulls, false)}}
}

// TimeWindow puts each row in windows of time, as a struct of start and end to group by.
// The durations, such as "10 minutes", are the windows' length, and optionally their slide and their offset.
func TimeWindow(timeColumn any, duration string, slideAndStart ...string) Column {
	return Column{asColumn(timeColumn)}.apply("window", append([]any{duration}, spread([]any{slideAndStart})...)...)
}

// NthValue is a column's value in the frame's row at offset, from 1. If true follows, rows where it is NULL do not count.
func NthValue(column, offset any, ignoreNulls ...bool) Column {
	args := []expr.Expr{asColumn(column), asValue(offset)}
	return Column{&expr.FunctionCall{Name: "nth_value", Args: args, IgnoreNulls: optional("NthValue", ignoreNulls, false)}}
}

// UnixTimestamp counts the seconds since 1970 to a column's timestamp, date or text; by default, to now. The text's format may follow.
func UnixTimestamp(columnAndFormat ...any) Column {
	if len(columnAndFormat) == 0 {
		return call("unix_timestamp")
	}
	return Column{asColumn(columnAndFormat[0])}.apply("unix_timestamp", given(columnAndFormat[1:])...)
}

// Product multiplies the values of a column in a group, as doubles.
func Product(column any) Column {
	return Column{&expr.FunctionCall{Name: "product", Function: aggregate.Product(), Args: []expr.Expr{asColumn(column)}}}
}

// ListaggDistinct joins the distinct values of a column in a group. A delimiter may follow.
func ListaggDistinct(column any, delimiter ...any) Column {
	return distinct(Listagg(column, delimiter...))
}

// StringAggDistinct is ListaggDistinct.
func StringAggDistinct(column any, delimiter ...any) Column {
	return distinct(StringAgg(column, delimiter...))
}

func distinct(aggregation Column) Column {
	changed := *aggregation.node.(*expr.FunctionCall)
	changed.Distinct = true
	return Column{&changed}
}

// CallUDF is CallFunction.
func CallUDF(name string, columns ...any) Column { return CallFunction(name, columns...) }
