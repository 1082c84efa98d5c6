package objects

import (
	"iter"
	"reflect"
	"unsafe"
)

// shape moves values in and out of iterators. Types that calls pass in the same registers share one.
type shape struct {
	sequence func(t reflect.Type, batches iter.Seq[Slice]) reflect.Value
	drain    func(seq reflect.Value, take func(unsafe.Pointer) bool)
}

func (t *Type) shape() shape {
	switch t.kind {
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64:
		return shapeOf[int64]()
	case reflect.Int32:
		return shapeOf[int32]()
	case reflect.Float64:
		return shapeOf[float64]()
	case reflect.String:
		return shapeOf[string]()
	case reflect.Slice:
		return shapeOf[[]byte]()
	case reflect.Pointer, reflect.Map:
		return shapeOf[unsafe.Pointer]()
	}
	return shape{reflectSequence, t.reflectDrain}
}

func shapeOf[T any]() shape {
	return shape{
		sequence: func(t reflect.Type, batches iter.Seq[Slice]) reflect.Value {
			seq := func(yield func(T) bool) {
				batches(func(batch Slice) bool {
					for _, value := range As[T](batch) {
						if !yield(value) {
							return false
						}
					}
					return true
				})
			}
			return reflect.NewAt(t, unsafe.Pointer(&seq)).Elem()
		},
		drain: func(seq reflect.Value, take func(unsafe.Pointer) bool) {
			var typed func(func(T) bool)
			var held T
			reflect.NewAt(seq.Type(), unsafe.Pointer(&typed)).Elem().Set(seq)
			typed(func(value T) bool { held = value; return take(unsafe.Pointer(&held)) })
		},
	}
}

func reflectSequence(t reflect.Type, batches iter.Seq[Slice]) reflect.Value {
	return reflect.MakeFunc(t, func(yield []reflect.Value) []reflect.Value {
		var argument [1]reflect.Value
		batches(func(batch Slice) bool {
			for i, values := 0, batch.Reflect(); i < batch.Len; i++ {
				if argument[0] = values.Index(i); !yield[0].Call(argument[:])[0].Bool() {
					return false
				}
			}
			return true
		})
		return nil
	})
}

func (t *Type) reflectDrain(seq reflect.Value, take func(unsafe.Pointer) bool) {
	held := t.allocate()
	place, answers := t.value(held), map[bool][]reflect.Value{true: {reflect.ValueOf(true)}, false: {reflect.ValueOf(false)}}
	seq.Call([]reflect.Value{reflect.MakeFunc(seq.Type().In(0), func(value []reflect.Value) []reflect.Value {
		place.Set(value[0])
		return answers[take(held)]
	})})
}

// ElementOf returns the T of an iter.Seq[T].
func ElementOf(seq reflect.Type) *Type { return TypeOf(seq.In(0).In(0)) }

// Sequence returns an iterator of the type seq over the elements of batches.
func Sequence(seq reflect.Type, batches iter.Seq[Slice]) reflect.Value {
	return ElementOf(seq).shape().sequence(seq, batches)
}

// Batches ranges over an iterator, which may be nil, and gives its values in new slices of up to
// size of them. They are copied as they come, since an iterator may reuse what it yields.
func Batches(seq reflect.Value, size func() int) iter.Seq[Slice] {
	t := ElementOf(seq.Type())
	return func(yield func(Slice) bool) {
		if seq.IsNil() {
			return
		}
		batch, full, more := Slice{Type: t}, size(), true
		t.shape().drain(seq, func(value unsafe.Pointer) bool {
			if !more {
				panic("an iterator went on after yield returned false")
			}
			batch.Extend(1)
			t.move(batch.At(batch.Len-1), value, 1)
			if batch.Cut(batch.Len-1, batch.Len).Detach(); batch.Len == full {
				more = yield(batch)
				full = size()
				batch = t.Make(full)
				batch.Len = 0
			}
			return more
		})
		if more && batch.Len > 0 {
			yield(batch)
		}
	}
}
