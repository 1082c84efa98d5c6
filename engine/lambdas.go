package engine

import (
	"fmt"
	"sync/atomic"

	"gospark/plans/expr"
)

var lastLambdaVariable atomic.Int64

// lambda builds the expression that a Go function of one, two or three Columns stands for.
func lambda(function string, f any) expr.Expr {
	built := &expr.Lambda{}
	next := func() Column {
		name := fmt.Sprintf("%c_%d", 'x'+len(built.Params), lastLambdaVariable.Add(1))
		built.Params = append(built.Params, &expr.LambdaVariable{Name: name})
		return quotedCol(name)
	}
	switch f := f.(type) {
	case func(Column) Column:
		built.Body = f(next()).expression()
	case func(Column, Column) Column:
		built.Body = f(next(), next()).expression()
	case func(Column, Column, Column) Column:
		built.Body = f(next(), next(), next()).expression()
	default:
		panic(wrongType(function, "a func of Columns that returns a Column", f))
	}
	return built
}

// Transform maps an array's elements with a func(element Column) Column, or a func(element, index Column) Column.
func Transform(array, f any) Column {
	return call("transform", asColumn(array), lambda("Transform", f))
}

// Filter keeps the elements of an array that pass a func(element Column) Column, or a func(element, index Column) Column.
func Filter(array, f any) Column { return call("filter", asColumn(array), lambda("Filter", f)) }

// Exists is true where some element of an array passes test.
func Exists(array any, test func(element Column) Column) Column {
	return call("exists", asColumn(array), lambda("Exists", test))
}

// Forall is true where every element of an array passes test.
func Forall(array any, test func(element Column) Column) Column {
	return call("forall", asColumn(array), lambda("Forall", test))
}

// Aggregate folds an array's elements into initial with merge, and then applies finish if it is given.
func Aggregate(array, initial any, merge func(total, element Column) Column, finish ...func(total Column) Column) Column {
	return fold("aggregate", array, initial, merge, finish)
}

// Reduce is Aggregate.
func Reduce(array, initial any, merge func(total, element Column) Column, finish ...func(total Column) Column) Column {
	return fold("reduce", array, initial, merge, finish)
}

func fold(function string, array, initial, merge any, finish []func(Column) Column) Column {
	args := []expr.Expr{asColumn(array), asColumn(initial), lambda(function, merge)}
	for _, f := range finish {
		args = append(args, lambda(function, f))
	}
	return call(function, args...)
}

// ZipWith merges two arrays element by element, padding the shorter with NULL.
func ZipWith(left, right any, merge func(left, right Column) Column) Column {
	return call("zip_with", asColumn(left), asColumn(right), lambda("ZipWith", merge))
}

// TransformKeys gives a map's entries new keys.
func TransformKeys(entries any, f func(key, value Column) Column) Column {
	return call("transform_keys", asColumn(entries), lambda("TransformKeys", f))
}

// TransformValues gives a map's entries new values.
func TransformValues(entries any, f func(key, value Column) Column) Column {
	return call("transform_values", asColumn(entries), lambda("TransformValues", f))
}

// MapFilter keeps the entries of a map that pass test.
func MapFilter(entries any, test func(key, value Column) Column) Column {
	return call("map_filter", asColumn(entries), lambda("MapFilter", test))
}

// MapZipWith merges two maps key by key.
func MapZipWith(left, right any, merge func(key, left, right Column) Column) Column {
	return call("map_zip_with", asColumn(left), asColumn(right), lambda("MapZipWith", merge))
}

// ArraySort sorts an array upwards with NULL last, or by a comparator that gives a negative, zero or positive integer.
func ArraySort(array any, comparator ...func(a, b Column) Column) Column {
	args := []expr.Expr{asColumn(array)}
	for _, f := range comparator {
		args = append(args, lambda("ArraySort", f))
	}
	return call("array_sort", args...)
}
