package vm

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"gospark/interp/internal/abi"
)

// NilDereference raises Go's panic for a nil pointer.
func NilDereference(*Frame, []reflect.Value) []reflect.Value { panic(errNilDereference) }

// DivideByZero raises Go's panic for an integer division by zero.
func DivideByZero(*Frame, []reflect.Value) []reflect.Value {
	panic(runtimeError("runtime error: integer divide by zero"))
}

// NegativeShift raises Go's panic for a negative shift count.
func NegativeShift(*Frame, []reflect.Value) []reflect.Value {
	panic(runtimeError("runtime error: negative shift amount"))
}

// IndexOutOfRange raises Go's panic for an index and a length.
func IndexOutOfRange(_ *Frame, arguments []reflect.Value) []reflect.Value {
	if index := arguments[0]; index.CanInt() && index.Int() < 0 {
		panic(runtimeError(fmt.Sprintf("runtime error: index out of range [%v]", index)))
	}
	panic(runtimeError(fmt.Sprintf("runtime error: index out of range [%v] with length %v", arguments[0], arguments[1])))
}

// CheckReceiver passes on a pointer whose value a wrapper is about to call a method on.
func CheckReceiver(_ *Frame, arguments []reflect.Value) []reflect.Value {
	if arguments[0].IsNil() {
		NilReceiver(arguments[1].String(), arguments[2].String())
	}
	return arguments[:1]
}

// NilReceiver raises Go's panic for a value method that is called through a nil pointer.
func NilReceiver(receiver, method string) {
	_, bare, _ := strings.Cut(receiver, ".")
	panic(runtimeError(fmt.Sprintf("value method %s.%s called using nil *%s pointer", receiver, method, bare)))
}

// Reinterpret reads its operand's bytes as another type of the same size.
func Reinterpret(to reflect.Type) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return []reflect.Value{abi.View(to, abi.Address(arguments[0]))}
	}
}

// Convert converts between basic types, byte slices and rune slices.
func Convert(to reflect.Type) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		switch value := arguments[0]; {
		// reflect would round these twice, through float64.
		case to.Kind() == reflect.Float32 && value.CanInt():
			return one(float32(value.Int()))
		case to.Kind() == reflect.Float32 && value.CanUint():
			return one(float32(value.Uint()))
		// Compiled code goes through an int32 or an int64, which shows if the float is out of range.
		case value.CanFloat() && to.Kind() == reflect.Uint32:
			return one(uint32(value.Float()))
		case value.CanFloat() && to.Kind() < reflect.Float32 && to.Size() < 8:
			return []reflect.Value{reflect.ValueOf(int32(value.Float())).Convert(to)}
		default:
			return []reflect.Value{value.Convert(to)}
		}
	}
}

// Constant returns the same value each time.
func Constant(value reflect.Value) Op {
	return func(*Frame, []reflect.Value) []reflect.Value { return []reflect.Value{value} }
}

// Real is real.
func Real(to reflect.Type) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(real(arguments[0].Complex())).Convert(to)}
	}
}

// Imag is imag.
func Imag(to reflect.Type) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(imag(arguments[0].Complex())).Convert(to)}
	}
}

// Complex is complex.
func Complex(to reflect.Type) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(complex(arguments[0].Float(), arguments[1].Float())).Convert(to)}
	}
}

// Extreme is min or max.
func Extreme(isMin bool) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		best := reflect.New(arguments[0].Type()).Elem()
		best.Set(arguments[0])
		for _, next := range arguments[1:] {
			switch {
			case next.CanInt():
				best.SetInt(extreme(isMin, best.Int(), next.Int()))
			case next.CanUint():
				best.SetUint(extreme(isMin, best.Uint(), next.Uint()))
			case next.CanFloat():
				best.SetFloat(extreme(isMin, best.Float(), next.Float()))
			default:
				best.SetString(extreme(isMin, best.String(), next.String()))
			}
		}
		return []reflect.Value{best}
	}
}

func extreme[T int64 | uint64 | float64 | string](isMin bool, a, b T) T {
	if isMin {
		return min(a, b)
	}
	return max(a, b)
}

// Compare is cmp.Compare, which sorts call too often for it to be interpreted.
func Compare(_ *Frame, arguments []reflect.Value) []reflect.Value {
	switch a, b := arguments[0], arguments[1]; {
	case a.CanInt():
		return one(cmp.Compare(a.Int(), b.Int()))
	case a.CanUint():
		return one(cmp.Compare(a.Uint(), b.Uint()))
	case a.CanFloat():
		return one(cmp.Compare(a.Float(), b.Float()))
	default:
		return one(cmp.Compare(a.String(), b.String()))
	}
}

// Print is the built-in print, or println.
func Print(isLine bool) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		texts := make([]string, len(arguments))
		for i, argument := range arguments {
			texts[i] = printed(argument)
		}
		if isLine {
			os.Stderr.WriteString(strings.Join(texts, " ") + "\n")
		} else {
			os.Stderr.WriteString(strings.Join(texts, ""))
		}
		return nil
	}
}

func printed(v reflect.Value) string {
	address := func(pointer unsafe.Pointer) string { return fmt.Sprintf("%#x", uintptr(pointer)) }
	switch {
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.UnsafePointer:
		return address(v.UnsafePointer())
	case v.Kind() == reflect.Slice:
		return fmt.Sprintf("[%d/%d]%s", v.Len(), v.Cap(), address(v.UnsafePointer()))
	case v.Type() == reflect.TypeFor[abi.Interface]():
		return "(" + address(interfaceOf(v).Tab) + "," + address(interfaceOf(v).Data) + ")"
	}
	return fmt.Sprint(v)
}
