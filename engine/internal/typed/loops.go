package typed

import (
	"context"
	"reflect"
)

// Loops call a func with its own types, and so without reflection. Any of them may be missing.
type Loops struct {
	// Map and Fold are those of host.Native.
	Map  func(ctx context.Context, parameters, results []reflect.Value)
	Fold func(ctx context.Context, totals reflect.Value, groups []int32, values reflect.Value)
	// Iterators has an entry for each iter.Seq in the func's signature, from left to right.
	Iterators []Iterators
}

func sliceOf[T any](v reflect.Value) []T { return v.Interface().([]T) }

// MapLoops gives the Loops of a func of one value.
func MapLoops[T, U any](f func(T) U) Loops {
	return Loops{Map: func(_ context.Context, parameters, results []reflect.Value) {
		out := sliceOf[U](results[0])
		for i, value := range sliceOf[T](parameters[0]) {
			out[i] = f(value)
		}
	}}
}

// ForeachLoops gives the Loops of a func with no result.
func ForeachLoops[T any](f func(T)) Loops {
	return Loops{Map: func(_ context.Context, parameters, _ []reflect.Value) {
		for _, value := range sliceOf[T](parameters[0]) {
			f(value)
		}
	}}
}

// PairLoops gives the Loops of a func of two values.
func PairLoops[A, B, U any](f func(A, B) U, iterators ...Iterators) Loops {
	return Loops{Iterators: iterators, Map: func(_ context.Context, parameters, results []reflect.Value) {
		second, out := sliceOf[B](parameters[1]), sliceOf[U](results[0])
		for i, first := range sliceOf[A](parameters[0]) {
			out[i] = f(first, second[i])
		}
	}}
}

// TripleLoops gives the Loops of a func of three values.
func TripleLoops[A, B, C, U any](f func(A, B, C) U, iterators ...Iterators) Loops {
	return Loops{Iterators: iterators, Map: func(_ context.Context, parameters, results []reflect.Value) {
		second, third, out := sliceOf[B](parameters[1]), sliceOf[C](parameters[2]), sliceOf[U](results[0])
		for i, first := range sliceOf[A](parameters[0]) {
			out[i] = f(first, second[i], third[i])
		}
	}}
}

// FoldLoops gives the Loops of a func that adds a value to a total.
func FoldLoops[A, V any](f func(A, V) A) Loops {
	return Loops{Fold: func(_ context.Context, totalSlice reflect.Value, groups []int32, values reflect.Value) {
		totals, group := sliceOf[A](totalSlice), int32(0)
		for i, value := range sliceOf[V](values) {
			if groups != nil {
				group = groups[i]
			}
			totals[group] = f(totals[group], value)
		}
	}}
}

// commonLoops gives the Loops of a UDF, whose type no generic method knows, if it has one of the commonest signatures.
func commonLoops(f any) Loops {
	for _, find := range [...]func(any) Loops{loopsOver[string], loopsOver[int], loopsOver[int32], loopsOver[int64], loopsOver[float64]} {
		if loops := find(f); loops.Map != nil {
			return loops
		}
	}
	return Loops{}
}

func loopsOver[T any](f any) Loops {
	for _, find := range [...]func(any) Loops{loopsTo[T, string], loopsTo[T, bool], loopsTo[T, int], loopsTo[T, int32], loopsTo[T, int64], loopsTo[T, float64]} {
		if loops := find(f); loops.Map != nil {
			return loops
		}
	}
	return Loops{}
}

func loopsTo[T, U any](f any) Loops {
	switch f := f.(type) {
	case func(T) U:
		return MapLoops(f)
	case func(T, T) U:
		return PairLoops(f)
	}
	return Loops{}
}
