package typed

import (
	"iter"
	"reflect"
	"slices"
)

// Iterators convert between an iter.Seq of one type and slices of its values.
type Iterators struct {
	// over gives the iter.Seq of the elements of some slices.
	over func(parts iter.Seq[reflect.Value]) reflect.Value
	// overSlice is over for one slice.
	overSlice func(values reflect.Value) reflect.Value
	// drain hands an iter.Seq's values to a buffer, until that wants no more.
	drain func(values reflect.Value, into *buffer)
}

// IteratorsOf gives Iterators that use no reflection for each value.
func IteratorsOf[T any]() Iterators {
	return Iterators{
		over: func(parts iter.Seq[reflect.Value]) reflect.Value {
			return reflect.ValueOf(iter.Seq[T](func(yield func(T) bool) {
				for part := range parts {
					for _, value := range sliceOf[T](part) {
						if !yield(value) {
							return
						}
					}
				}
			}))
		},
		overSlice: func(values reflect.Value) reflect.Value { return reflect.ValueOf(slices.Values(sliceOf[T](values))) },
		drain: func(values reflect.Value, into *buffer) {
			slots := sliceOf[T](into.slots)
			values.Interface().(iter.Seq[T])(func(value T) bool {
				slots[into.used] = value
				return into.advance()
			})
		},
	}
}

func reflectedIterators(sequence reflect.Type) Iterators {
	over := func(parts iter.Seq[reflect.Value]) reflect.Value {
		return reflect.MakeFunc(sequence, func(args []reflect.Value) []reflect.Value {
			yield, value := args[0], make([]reflect.Value, 1)
			for part := range parts {
				for i := range part.Len() {
					if value[0] = part.Index(i); !yield.Call(value)[0].Bool() {
						return nil
					}
				}
			}
			return nil
		})
	}
	return Iterators{
		over:      over,
		overSlice: func(values reflect.Value) reflect.Value { return over(slices.Values([]reflect.Value{values})) },
		drain: func(values reflect.Value, into *buffer) {
			values.Call([]reflect.Value{reflect.MakeFunc(sequence.In(0), func(args []reflect.Value) []reflect.Value {
				into.slots.Index(into.used).Set(args[0])
				return []reflect.Value{reflect.ValueOf(into.advance())}
			})})
		},
	}
}

// elementOf gives the T of an iter.Seq[T].
func elementOf(sequence reflect.Type) reflect.Type { return sequence.In(0).In(0) }

// iteratorsAt gives the Iterators of the func's index-th iter.Seq, which has that type.
func (c callable) iteratorsAt(index int, sequence reflect.Type) Iterators {
	if index < len(c.iterators) {
		return c.iterators[index]
	}
	switch reflect.Zero(sequence).Interface().(type) {
	case iter.Seq[string]:
		return IteratorsOf[string]()
	case iter.Seq[int]:
		return IteratorsOf[int]()
	case iter.Seq[int64]:
		return IteratorsOf[int64]()
	case iter.Seq[float64]:
		return IteratorsOf[float64]()
	}
	return reflectedIterators(sequence)
}
