package objects

import (
	"reflect"
	"unsafe"
)

// Slice is a Go slice whose element type is known only at run time. The zero Slice has no type.
type Slice struct {
	Type     *Type
	data     unsafe.Pointer
	Len, cap int
}

// Make returns n zero values.
func (t *Type) Make(n int) Slice {
	return Slice{t, reflect.MakeSlice(t.slice, n, n).UnsafePointer(), n, n}
}

// One returns a slice of a single value.
func (t *Type) One(v reflect.Value) Slice { return Slice{t, t.copyOf(v), 1, 1} }

// Of views a Go slice.
func Of(slice reflect.Value) Slice {
	return Slice{TypeOf(slice.Type().Elem()), slice.UnsafePointer(), slice.Len(), slice.Len()}
}

// View reads values as those of a type with the same layout.
func View[T any](t *Type, values []T) Slice {
	return Slice{t, unsafe.Pointer(unsafe.SliceData(values)), len(values), len(values)}
}

// As is the inverse of View.
func As[T any](s Slice) []T { return unsafe.Slice((*T)(s.data), s.Len) }

// Reflect returns the Go slice.
func (s Slice) Reflect() reflect.Value {
	if s.data == nil {
		return reflect.MakeSlice(s.Type.slice, 0, 0)
	}
	return reflect.SliceAt(s.Type.Go, s.data, s.Len)
}

// At returns the address of an element.
func (s Slice) At(index int) unsafe.Pointer { return s.Type.at(s.data, index) }

// Value returns an element, which can be set.
func (s Slice) Value(index int) reflect.Value { return s.Type.value(s.At(index)) }

// Cut returns s[from:to:to].
func (s Slice) Cut(from, to int) Slice {
	if from == to {
		return Slice{Type: s.Type}
	}
	return Slice{s.Type, s.At(from), to - from, to - from}
}

// Extend adds n zero values.
func (s *Slice) Extend(n int) {
	if s.Len+n > s.cap {
		grown := s.Type.Make(max(s.Len+n, 2*s.Len))
		grown.CopyFrom(0, *s)
		s.data, s.cap = grown.data, grown.cap
	}
	s.Len += n
}

// Append adds the elements of more.
func (s *Slice) Append(more Slice) {
	s.Extend(more.Len)
	s.CopyFrom(s.Len-more.Len, more)
}

// CopyFrom overwrites the elements from an index on.
func (s Slice) CopyFrom(index int, from Slice) {
	if from.Len > 0 {
		s.Type.move(s.At(index), from.data, from.Len)
	}
}

// manyValues is how many values with pointers are worth the runtime's bulk copy.
const manyValues = 32

func (t *Type) move(to, from unsafe.Pointer, n int) {
	switch {
	case t.pointers == nil:
		copy(unsafe.Slice((*byte)(to), n*int(t.size)), unsafe.Slice((*byte)(from), n*int(t.size)))
	case n >= manyValues:
		reflect.Copy(reflect.SliceAt(t.Go, to, n), reflect.SliceAt(t.Go, from, n))
	default:
		offset := uintptr(0)
		for range n {
			for _, isPointer := range t.pointers {
				if isPointer {
					*(*unsafe.Pointer)(unsafe.Add(to, offset)) = *(*unsafe.Pointer)(unsafe.Add(from, offset))
				} else {
					*(*uintptr)(unsafe.Add(to, offset)) = *(*uintptr)(unsafe.Add(from, offset))
				}
				offset += wordSize
			}
		}
	}
}

// Concat joins slices of the type in a new one.
func (t *Type) Concat(parts []Slice) Slice {
	total := 0
	for _, part := range parts {
		total += part.Len
	}
	joined := t.Make(total)
	joined.Len = 0
	for _, part := range parts {
		joined.Append(part)
	}
	return joined
}

// Take returns the given elements in a new slice.
func (s Slice) Take(rows []int32) Slice {
	taken := s.Type.Make(len(rows))
	switch t := s.Type; {
	case t.kind == reflect.String:
		gather[string](taken, s, rows)
	case t.kind == reflect.Slice:
		gather[sliceHeader](taken, s, rows)
	case t.pointers == nil && t.size == 4:
		gather[[4]byte](taken, s, rows)
	case t.pointers == nil && t.size == 8:
		gather[[8]byte](taken, s, rows)
	case t.pointers == nil && t.size == 16:
		gather[[16]byte](taken, s, rows)
	case t.size > 0:
		for i, row := range rows {
			t.move(taken.At(i), s.At(int(row)), 1)
		}
	}
	return taken
}

func gather[T any](into, from Slice, rows []int32) {
	taken, values := As[T](into), As[T](from)
	for i, row := range rows {
		taken[i] = values[row]
	}
}

// Field returns one field of each struct in a new slice.
func (s Slice) Field(index int) Slice {
	field := s.Type.fields[index]
	values := field.Make(s.Len)
	if s.Len > 0 && field.size > 0 {
		field.moveStrided(values.data, field.size, unsafe.Add(s.data, field.offset), s.Type.size, s.Len)
	}
	return values
}

// SetField sets one field of each struct.
func (s Slice) SetField(index int, values Slice) {
	if field := s.Type.fields[index]; s.Len > 0 && field.size > 0 {
		field.moveStrided(unsafe.Add(s.data, field.offset), s.Type.size, values.data, field.size, s.Len)
	}
}

func (t *Type) moveStrided(to unsafe.Pointer, toStride uintptr, from unsafe.Pointer, fromStride uintptr, n int) {
	switch {
	case t.kind == reflect.String:
		strided[string](to, toStride, from, fromStride, n)
	case t.pointers == nil && t.size == 8:
		strided[[8]byte](to, toStride, from, fromStride, n)
	default:
		for i := range uintptr(n) {
			t.move(unsafe.Add(to, i*toStride), unsafe.Add(from, i*fromStride), 1)
		}
	}
}

func strided[T any](to unsafe.Pointer, toStride uintptr, from unsafe.Pointer, fromStride uintptr, n int) {
	for i := range uintptr(n) {
		*(*T)(unsafe.Add(to, i*toStride)) = *(*T)(unsafe.Add(from, i*fromStride))
	}
}

// Inner returns an element of a slice of slices.
func (s Slice) Inner(index int) Slice {
	inner := (*sliceHeader)(s.At(index))
	return Slice{s.Type.elem, inner.data, inner.len, inner.len}
}

// SetInner sets an element of a slice of slices. Appending to it then never overwrites what follows inner.
func (s Slice) SetInner(index int, inner Slice) {
	*(*sliceHeader)(s.At(index)) = sliceHeader{inner.data, inner.Len, inner.Len}
}

// SetPointer makes an element of a slice of pointers point to an element of targets.
func (s Slice) SetPointer(index int, targets Slice, target int) {
	*(*unsafe.Pointer)(s.At(index)) = targets.At(target)
}
