package vm

import (
	"reflect"
	"sync"
	"unsafe"

	"gospark/interp/internal/abi"
)

// Map makes the operations on one map type, whose values are bare pointers to
// lowered code. They hash with the real type, as compiled code does.
type Map struct {
	Type *Type
	// Key and Element are shadow types.
	Key, Element reflect.Type
}

// mapLocks serialise interpreted code's use of each map, because the runtime
// ends the process when it notices a data race on one.
var mapLocks [61]sync.Mutex

func lockMap(m unsafe.Pointer) *sync.Mutex {
	lock := &mapLocks[uintptr(m)%uintptr(len(mapLocks))]
	lock.Lock()
	return lock
}

// Entries copies a map's keys and elements, while no interpreted code writes to it.
func Entries(m reflect.Value) [][2]reflect.Value {
	defer lockMap(m.UnsafePointer()).Unlock()
	entries := make([][2]reflect.Value, 0, m.Len())
	for key, element := range m.Seq2() {
		entries = append(entries, [2]reflect.Value{key, element})
	}
	return entries
}

// locked returns an operation that runs with its first argument's map locked.
func (m Map) locked(op func(target reflect.Value, arguments []reflect.Value) []reflect.Value) Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		defer lockMap(arguments[0].UnsafePointer()).Unlock()
		return op(abi.Cast(arguments[0], m.Type.Current()), arguments[1:])
	}
}

func keyFor(target, shadow reflect.Value) reflect.Value {
	return storedKey(target, abi.Cast(shadow, target.Type().Key()))
}

// Make is make, without its size hint, which could only exhaust memory.
func (m Map) Make() Op {
	return func(*Frame, []reflect.Value) []reflect.Value {
		return one(reflect.MakeMap(m.Type.Current()).UnsafePointer())
	}
}

// Len is len.
func (m Map) Len() Op {
	return m.locked(func(target reflect.Value, _ []reflect.Value) []reflect.Value { return one(target.Len()) })
}

// Lookup is m[key].
func (m Map) Lookup(commaOk bool) Op {
	zero := reflect.Zero(m.Element)
	return m.locked(func(target reflect.Value, arguments []reflect.Value) []reflect.Value {
		found, element := target.MapIndex(keyFor(target, arguments[0])), zero
		if found.IsValid() {
			element = abi.Cast(found, m.Element)
		}
		if commaOk {
			return []reflect.Value{element, reflect.ValueOf(found.IsValid())}
		}
		return []reflect.Value{element}
	})
}

// Update is m[key] = element.
func (m Map) Update() Op {
	return m.locked(func(target reflect.Value, arguments []reflect.Value) []reflect.Value {
		reserve(1, m.Key.Size()+m.Element.Size())
		target.SetMapIndex(keyFor(target, arguments[0]), abi.Cast(arguments[1], target.Type().Elem()))
		return nil
	})
}

// Delete is delete.
func (m Map) Delete() Op {
	return m.locked(func(target reflect.Value, arguments []reflect.Value) []reflect.Value {
		target.SetMapIndex(keyFor(target, arguments[0]), reflect.Value{})
		return nil
	})
}

// Clear is clear.
func (m Map) Clear() Op {
	return m.locked(func(target reflect.Value, _ []reflect.Value) []reflect.Value {
		target.Clear()
		return nil
	})
}

type mapIterator struct {
	*reflect.MapIter
	target unsafe.Pointer
}

// Range starts a range loop.
func (m Map) Range() Op {
	return m.locked(func(target reflect.Value, _ []reflect.Value) []reflect.Value {
		return one(unsafe.Pointer(&mapIterator{target.MapRange(), target.UnsafePointer()}))
	})
}

// Next returns whether a range loop goes on, and its key and element.
func (m Map) Next() Op {
	end := []reflect.Value{reflect.ValueOf(false), reflect.Zero(m.Key), reflect.Zero(m.Element)}
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		iterator := (*mapIterator)(arguments[0].UnsafePointer())
		defer lockMap(iterator.target).Unlock()
		if !iterator.Next() {
			return end
		}
		return []reflect.Value{reflect.ValueOf(true), abi.Cast(iterator.Key(), m.Key), abi.Cast(iterator.Value(), m.Element)}
	}
}
