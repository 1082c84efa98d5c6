package vm

import (
	"reflect"
	"sync"
	"unsafe"

	"gospark/interp/internal/abi"
)

// The operations that native code leaves to the machine, without reflect's calls.

// Reserve panics if the heap has no room for so many values of a size.
func Reserve(count int, size uintptr) { reserveRepeats(int(size), count) }

// AnyReplaced reports whether any type has more than one version.
func AnyReplaced() bool { return anyReplaced.Load() }

// Upgrade gives the value in an empty interface its type's newest methods.
func Upgrade(value abi.Interface) abi.Interface {
	if lineage := lineageOf(value.Tab); lineage != nil {
		value.Tab = abi.Descriptor(lineage.Current())
	}
	return value
}

// KeyAsStored returns a function that gives the key at an address the versions of its types that a map holds it with.
func KeyAsStored(mapType *Type) func(m, key unsafe.Pointer) {
	return func(m, address unsafe.Pointer) {
		key := reflect.NewAt(mapType.Current().Key(), address).Elem()
		key.Set(storedKey(abi.Unbox(mapType.Current(), m), key))
	}
}

// TableFor returns the first word of an interface of this type that holds a concrete value.
func (t InterfaceType) TableFor(concrete *Type) unsafe.Pointer {
	return t.convert(abi.Interface{Tab: abi.Descriptor(concrete.Current())}).Tab
}

// Converter is ChangeInterface.
func Converter(from, to InterfaceType) func(abi.Interface) abi.Interface {
	return func(value abi.Interface) abi.Interface { return to.convert(from.emptied(value)) }
}

// Test returns the assertion as a function, whose result is still in an interface.
func (a Assertion) Test() func(abi.Interface) (abi.Interface, bool) {
	toInterface := a.To.Current().Kind() == reflect.Interface
	target := InterfaceType{a.To, toInterface && a.To.Current().NumMethod() == 0}
	return func(operand abi.Interface) (result abi.Interface, ok bool) {
		value := a.From.emptied(operand)
		if toInterface {
			result, ok = target.pack(value)
		} else {
			result, ok = value, value.Tab != nil && sameType(abi.TypeOf(value.Tab), a.To.Current())
		}
		if !ok && !a.CommaOk {
			panic(a.failure(value.Tab))
		}
		return result, ok
	}
}

// InterfaceEquality compares the values of two interface types.
func InterfaceEquality(left, right InterfaceType) func(a, b abi.Interface) bool {
	return func(a, b abi.Interface) bool {
		x, y := left.emptied(a).Any(), right.emptied(b).Any()
		if isEqual := x == y; isEqual || !anyReplaced.Load() {
			return isEqual
		}
		return equal(reflect.ValueOf(new(x)).Elem(), reflect.ValueOf(new(y)).Elem())
	}
}

// Equality compares the structs or arrays at two addresses.
func Equality(t *Type) func(a, b unsafe.Pointer) bool {
	return func(a, b unsafe.Pointer) bool { return equal(abi.View(t.Current(), a), abi.View(t.Current(), b)) }
}

// BoxedMethod returns the interpreted function that takes the data word of an interface
// with a value of type t, or nil.
func BoxedMethod(t reflect.Type, id string) *Function {
	if _, isInterpreted := methodSets.Load(abi.Descriptor(t)); !isInterpreted {
		return nil
	}
	if !abi.IsDirect(t) {
		t = reflect.PointerTo(t)
	}
	methods, _ := methodSets.Load(abi.Descriptor(t))
	return methods.(map[string]*Function)[id]
}

// Dispatcher returns a function from a method table to a func value that
// takes the data word first. choose gives that of an interpreted method.
func (m *Machine) Dispatcher(method InterfaceMethod, choose func(*Function) unsafe.Pointer) func(table unsafe.Pointer) unsafe.Pointer {
	var known sync.Map // table -> func value
	return func(table unsafe.Pointer) unsafe.Pointer {
		if table == nil {
			panic(errNilDereference)
		}
		if funcValue, ok := known.Load(table); ok {
			return funcValue.(unsafe.Pointer)
		}
		dynamic, funcValue := abi.TypeOf(abi.DynamicType(table)), abi.TableFunc(table, method.Index)
		if f := BoxedMethod(dynamic, method.ID); f != nil {
			funcValue = choose(f)
		} else if op := method.intrinsic(dynamic); op != nil {
			funcValue = m.Native(method.Signature, op).Value()
		}
		known.Store(table, funcValue)
		return funcValue
	}
}

// CheckPrinting does for native code what GuardPrinting adds to a function.
func CheckPrinting(values []any, format string) {
	for i, value := range values {
		if upgraded := Upgrade(abi.Words(value)); upgraded != abi.Words(value) {
			values[i] = upgraded.Any()
		}
	}
	if message := printingHazard(values, format); message != "" {
		panic(&Failure{Kind: Fatal, Value: message})
	}
}

// MapElements returns up to limit elements of a map that interpreted code may be writing to.
func MapElements(m reflect.Value, limit int) (elements []reflect.Value) {
	defer lockMap(m.UnsafePointer()).Unlock()
	for iterator := m.MapRange(); len(elements) < limit && iterator.Next(); {
		elements = append(elements, iterator.Value())
	}
	return elements
}
