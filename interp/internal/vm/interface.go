package vm

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"gospark/interp/internal/abi"
)

func interfaceOf(shadow reflect.Value) abi.Interface { return *(*abi.Interface)(abi.Address(shadow)) }

func boxed(value any) reflect.Value { return reflect.ValueOf(abi.Words(value)) }

// InterfaceType is an interface type as the operations on its values need it.
type InterfaceType struct {
	*Type
	IsEmpty bool
}

// unpack returns a value of this type as an empty interface.
func (t InterfaceType) unpack(shadow reflect.Value) abi.Interface {
	return t.emptied(interfaceOf(shadow))
}

func (t InterfaceType) emptied(value abi.Interface) abi.Interface {
	if !t.IsEmpty && value.Tab != nil {
		value.Tab = abi.DynamicType(value.Tab)
	}
	return value
}

// pack is the inverse of unpack, and fails if value is nil or lacks a method.
func (t InterfaceType) pack(value abi.Interface) (abi.Interface, bool) {
	if value.Tab == nil {
		return value, false
	}
	if value = Upgrade(value); t.IsEmpty {
		return value, true
	}
	if table := abi.MethodTable(t.Current(), value.Tab); table != nil {
		return abi.Interface{Tab: table, Data: value.Data}, true
	}
	return abi.Interface{}, false
}

// convert is pack for a conversion that was checked when its cell ran. If a
// method has changed its signature since, an older version still fits.
func (t InterfaceType) convert(value abi.Interface) abi.Interface {
	packed, ok := t.pack(value)
	if ok || value.Tab == nil {
		return packed
	}
	if lineage := lineageOf(value.Tab); lineage != nil {
		for _, old := range slices.Backward(*lineage.versions.Load()) {
			if table := abi.MethodTable(t.at(old.generation), abi.Descriptor(old.Type)); table != nil {
				return abi.Interface{Tab: table, Data: value.Data}
			}
		}
	}
	panic(runtimeError(fmt.Sprintf("%v no longer implements %v: run the cell that converts it again", abi.TypeOf(value.Tab), t.Current())))
}

// MakeInterface puts a value of a concrete type in an interface.
func MakeInterface(concrete *Type, to InterfaceType) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return one(to.convert(abi.Interface{Tab: abi.Descriptor(concrete.Current()), Data: abi.Box(arguments[0])}))
	}
}

// ChangeInterface converts between interface types.
func ChangeInterface(from, to InterfaceType) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		return one(to.convert(from.unpack(arguments[0])))
	}
}

// CheckInterface fails as taking a method from a nil interface does.
func CheckInterface(_ *Frame, arguments []reflect.Value) []reflect.Value {
	if interfaceOf(arguments[0]).Tab == nil {
		panic(errNilDereference)
	}
	return nil
}

// Assertion is a type assertion.
type Assertion struct {
	From InterfaceType
	To   *Type
	// Shadow is To's shadow type.
	Shadow  reflect.Type
	CommaOk bool
}

// Op returns the operation that makes the assertion.
func (a Assertion) Op() Op {
	zero, test, toInterface := reflect.Zero(a.Shadow), a.Test(), a.To.Current().Kind() == reflect.Interface
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		value, ok := test(interfaceOf(arguments[0]))
		result := zero
		if ok && toInterface {
			result = reflect.ValueOf(value)
		} else if ok {
			result = abi.Unbox(a.Shadow, value.Data)
		}
		if a.CommaOk {
			return []reflect.Value{result, reflect.ValueOf(ok)}
		}
		return []reflect.Value{result}
	}
}

// AssertionError is a failed type assertion.
type AssertionError struct {
	runtimeError
	// Have is nil if the interface was.
	Have, Want reflect.Type
}

func (a Assertion) failure(dynamic unsafe.Pointer) *AssertionError {
	from, want := a.From.Current().String(), a.To.Current()
	if want.Kind() == reflect.Interface {
		from = "interface"
	}
	if dynamic == nil {
		return &AssertionError{runtimeError(fmt.Sprintf("interface conversion: %s is nil, not %v", from, want)), nil, want}
	}
	have := newest(abi.TypeOf(dynamic))
	text := fmt.Sprintf("%s is %v, not %v", from, have, want)
	switch {
	case want.Kind() == reflect.Interface:
		text = fmt.Sprintf("%v is not %v: missing method %s", have, want, abi.MissingMethod(have, want))
	case have.String() == want.String() && have.PkgPath() != want.PkgPath():
		text += " (types from different packages)"
	case have.String() == want.String():
		text += " (types from different scopes)"
	}
	return &AssertionError{runtimeError("interface conversion: " + text), have, want}
}

// Equal compares structs, arrays or interfaces, and returns whether the outcome is want.
func Equal(t *Type, want bool) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		current := t.Current()
		return one(equal(abi.Cast(arguments[0], current), abi.Cast(arguments[1], current)) == want)
	}
}

func equal(a, b reflect.Value) bool {
	return a.Interface() == b.Interface() ||
		anyReplaced.Load() && withVersions(a, (*Type).Current).Interface() == withVersions(b, (*Type).Current).Interface()
}
