package typed

import (
	"context"
	"reflect"
)

// SplitLoops gives the Loops of a func that makes a key and a value.
func SplitLoops[T, K, V any](f func(T) (K, V)) Loops {
	return Loops{Map: func(_ context.Context, parameters, results []reflect.Value) {
		keys, values := sliceOf[K](results[0]), sliceOf[V](results[1])
		for i, element := range sliceOf[T](parameters[0]) {
			keys[i], values[i] = f(element)
		}
	}}
}

// PairSplitLoops gives the Loops of a func that takes a key and a value, and makes others.
func PairSplitLoops[A, B, K, V any](f func(A, B) (K, V)) Loops {
	return Loops{Map: func(_ context.Context, parameters, results []reflect.Value) {
		second, keys, values := sliceOf[B](parameters[1]), sliceOf[K](results[0]), sliceOf[V](results[1])
		for i, first := range sliceOf[A](parameters[0]) {
			keys[i], values[i] = f(first, second[i])
		}
	}}
}

// ForeachPairLoops gives the Loops of a func of two values with no result.
func ForeachPairLoops[A, B any](f func(A, B)) Loops {
	return Loops{Map: func(_ context.Context, parameters, _ []reflect.Value) {
		second := sliceOf[B](parameters[1])
		for i, first := range sliceOf[A](parameters[0]) {
			f(first, second[i])
		}
	}}
}
