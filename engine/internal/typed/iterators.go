package typed

import (
	"iter"
	"reflect"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
)

// Iterators convert between an iter.Seq of one type and slices of its values.
type Iterators struct {
	// over gives the iter.Seq of the elements of some slices, and overSlice that of one.
	over      func(parts iter.Seq[objects.Slice]) reflect.Value
	overSlice func(values objects.Slice) reflect.Value
	// batches gives an iter.Seq's values, which are copied as they come: it may use again what it yielded.
	batches func(values reflect.Value) iter.Seq[objects.Slice]
}

// IteratorsOf gives Iterators that use no reflection for each value, whatever T is.
func IteratorsOf[T any]() Iterators {
	return Iterators{
		over: func(parts iter.Seq[objects.Slice]) reflect.Value {
			return reflect.ValueOf(iter.Seq[T](func(yield func(T) bool) {
				for part := range parts {
					for _, value := range objects.As[T](part) {
						if !yield(value) {
							return
						}
					}
				}
			}))
		},
		overSlice: func(values objects.Slice) reflect.Value { return reflect.ValueOf(slices.Values(objects.As[T](values))) },
		batches:   func(values reflect.Value) iter.Seq[objects.Slice] { return batchesOf(values.Interface().(iter.Seq[T])) },
	}
}

func batchesOf[T any](values iter.Seq[T]) iter.Seq[objects.Slice] {
	return func(yield func(objects.Slice) bool) {
		slots, used := make([]T, column.BatchRows), 0
		batch := objects.Of(reflect.ValueOf(slots))
		for value := range values {
			if slots[used] = value; batch.Type.Mutable() {
				batch.Cut(used, used+1).Detach()
			}
			if used = (used + 1) % len(slots); used == 0 && !yield(batch) {
				return
			}
		}
		if used > 0 {
			yield(batch.Cut(0, used))
		}
	}
}

// elementOf gives the T of an iter.Seq[T].
func elementOf(sequence reflect.Type) reflect.Type { return sequence.In(0).In(0) }

// iteratorsAt gives the Iterators of the func's index-th iter.Seq, which has that type.
func (c callable) iteratorsAt(index int, sequence reflect.Type) Iterators {
	if index < len(c.iterators) {
		return c.iterators[index]
	}
	over := func(parts iter.Seq[objects.Slice]) reflect.Value { return objects.Sequence(sequence, parts) }
	return Iterators{
		over:      over,
		overSlice: func(values objects.Slice) reflect.Value { return over(slices.Values([]objects.Slice{values})) },
		batches: func(values reflect.Value) iter.Seq[objects.Slice] {
			return objects.Batches(values, func() int { return column.BatchRows })
		},
	}
}
