package vm

import (
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"gospark/interp/internal/abi"
)

// Slice makes the operations on one slice type.
type Slice struct {
	// Shadow is the type that lowered code holds. Typed is a slice of the
	// element's shadow; the two differ when the element type is recursive.
	Shadow, Typed reflect.Type
}

func sliceOf(v reflect.Value) abi.Slice { return *(*abi.Slice)(abi.Address(v)) }

func intOf(v reflect.Value) int {
	if v.CanInt() {
		return int(v.Int())
	}
	return int(v.Uint())
}

func (s Slice) elementSize() uintptr { return s.Typed.Elem().Size() }

// view returns a slice or string operand in the form that reflect can copy from.
func (s Slice) view(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.String {
		return reflect.ValueOf(unsafe.Slice(unsafe.StringData(v.String()), v.Len()))
	}
	return abi.Cast(v, s.Typed)
}

func (s Slice) result(v reflect.Value) []reflect.Value { return []reflect.Value{abi.Cast(v, s.Shadow)} }

func (s Slice) of(header abi.Slice) []reflect.Value {
	return []reflect.Value{abi.View(s.Shadow, unsafe.Pointer(&header))}
}

// Make is make.
func (s Slice) Make() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		length, capacity := intOf(arguments[0]), intOf(arguments[1])
		if !isAddressable(length, s.elementSize()) {
			panic(runtimeError("runtime error: makeslice: len out of range"))
		}
		if capacity < length || !isAddressable(capacity, s.elementSize()) {
			panic(runtimeError("runtime error: makeslice: cap out of range"))
		}
		reserve(capacity, s.elementSize())
		return s.result(reflect.MakeSlice(s.Typed, length, capacity))
	}
}

// Append is append.
func (s Slice) Append() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		head, tail := s.view(arguments[0]), s.view(arguments[1])
		if length := head.Len() + tail.Len(); length < 0 {
			panic(runtimeError("runtime error: growslice: len out of range"))
		} else if length > head.Cap() {
			reserve(length+length/4, s.elementSize())
		}
		return s.result(reflect.AppendSlice(head, tail))
	}
}

// Copy is copy.
func (s Slice) Copy() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return one(reflect.Copy(s.view(arguments[0]), s.view(arguments[1])))
	}
}

// Clear is clear.
func (s Slice) Clear() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		s.view(arguments[0]).Clear()
		return nil
	}
}

// Element is &s[i], for an index that has been checked.
func (s Slice) Element() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return one(unsafe.Add(sliceOf(arguments[0]).Data, uintptr(intOf(arguments[1]))*s.elementSize()))
	}
}

// Bounds says which of s[low:high:max] are written. Those follow s as operands.
type Bounds struct{ Low, High, Max bool }

// resolve checks the bounds against a sequence, whose capacity a message calls limit.
func (b Bounds) resolve(operands []reflect.Value, length, capacity int, limit string) (low, high, most int) {
	bounds := [...]reflect.Value{reflect.ValueOf(0), reflect.ValueOf(length), reflect.ValueOf(capacity)}
	for i, written := range [...]bool{b.Low, b.High, b.Max} {
		if written {
			bounds[i], operands = operands[0], operands[1:]
		}
	}
	low, high, most = intOf(bounds[0]), intOf(bounds[1]), intOf(bounds[2])
	fail := func(bound reflect.Value, ceiling int, ifNegative, ifLarge string) {
		if bound.CanInt() && bound.Int() < 0 {
			panic(runtimeError(fmt.Sprintf("runtime error: slice bounds out of range "+ifNegative, bound)))
		}
		panic(runtimeError(fmt.Sprintf("runtime error: slice bounds out of range "+ifLarge, bound, ceiling)))
	}
	switch {
	case uint(most) > uint(capacity):
		fail(bounds[2], capacity, "[::%d]", "[::%d] with "+limit+" %d")
	case uint(high) > uint(most) && b.Max:
		fail(bounds[1], most, "[:%d:]", "[:%d:%d]")
	case uint(high) > uint(most):
		fail(bounds[1], most, "[:%d]", "[:%d] with "+limit+" %d")
	case uint(low) > uint(high) && b.Max:
		fail(bounds[0], high, "[%d::]", "[%d:%d:]")
	case uint(low) > uint(high):
		fail(bounds[0], high, "[%d:]", "[%d:%d]")
	}
	return low, high, most
}

func (s Slice) cut(whole abi.Slice, bounds Bounds, operands []reflect.Value, limit string) []reflect.Value {
	low, high, most := bounds.resolve(operands, whole.Len, whole.Cap, limit)
	if most > low { // An empty slice must not point past its array.
		whole.Data = unsafe.Add(whole.Data, uintptr(low)*s.elementSize())
	}
	return s.of(abi.Slice{Data: whole.Data, Len: high - low, Cap: most - low})
}

// Reslice slices a slice.
func (s Slice) Reslice(bounds Bounds) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return s.cut(sliceOf(arguments[0]), bounds, arguments[1:], "capacity")
	}
}

// SliceArray slices the array behind a pointer that is not nil.
func (s Slice) SliceArray(length int, bounds Bounds) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return s.cut(abi.Slice{Data: arguments[0].UnsafePointer(), Len: length, Cap: length}, bounds, arguments[1:], "length")
	}
}

// Substring slices a string.
func Substring(bounds Bounds) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		text := arguments[0].String()
		low, high, _ := bounds.resolve(arguments[1:], len(text), len(text), "length")
		return one(text[low:high])
	}
}

// ArrayPointer converts a slice to a pointer to an array.
func ArrayPointer(length int) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		slice := sliceOf(arguments[0])
		if slice.Len < length {
			panic(runtimeError(fmt.Sprintf("runtime error: cannot convert slice with length %d to array or pointer to array with length %d", slice.Len, length)))
		}
		return one(slice.Data)
	}
}

// FromPointer is unsafe.Slice, and unsafe.String if the shadow type is string.
func (s Slice) FromPointer() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		data, length := arguments[0].UnsafePointer(), intOf(arguments[1])
		if length < 0 || data == nil && length > 0 {
			panic(runtimeError("runtime error: unsafe.Slice: len out of range"))
		}
		return s.of(abi.Slice{Data: data, Len: length, Cap: length})
	}
}

// DataPointer is unsafe.SliceData and unsafe.StringData.
func DataPointer(_ *Frame, arguments []reflect.Value) []reflect.Value {
	return one(arguments[0].UnsafePointer())
}

// AddToPointer is unsafe.Add.
func AddToPointer(_ *Frame, arguments []reflect.Value) []reflect.Value {
	return one(unsafe.Add(arguments[0].UnsafePointer(), intOf(arguments[1])))
}

type stringIterator struct {
	text   string
	offset int
}

// RangeString starts a range loop over a string.
func RangeString(_ *Frame, arguments []reflect.Value) []reflect.Value {
	return one(unsafe.Pointer(&stringIterator{text: arguments[0].String()}))
}

// NextRune returns whether a range loop goes on, and its offset and rune.
func NextRune(_ *Frame, arguments []reflect.Value) []reflect.Value {
	iterator := (*stringIterator)(arguments[0].UnsafePointer())
	start := iterator.offset
	r, width := utf8.DecodeRuneInString(iterator.text[start:])
	iterator.offset += width
	return []reflect.Value{reflect.ValueOf(width > 0), reflect.ValueOf(start), reflect.ValueOf(r)}
}
