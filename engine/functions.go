package engine

import (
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
func CountDistinct(columns ...any) Column {
	return Column{&expr.FunctionCall{Name: "count", Args: asColumns(columns), Distinct: true}}
}

// SumDistinct adds up the distinct values of a column in a group.
func SumDistinct(column any) Column {
	return Column{&expr.FunctionCall{Name: "sum", Args: []expr.Expr{asColumn(column)}, Distinct: true}}
}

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
