// Package objects moves, copies, measures, orders and serializes slices of any Go type by
// their memory layout. It may import column, values and plans.
package objects

import (
	"math/big"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	wordSize = unsafe.Sizeof(uintptr(0))
	// maxDepth ends the walk of a slice or a key that contains itself.
	maxDepth = 10_000
)

// Type is the layout of a Go type.
type Type struct {
	Go    reflect.Type
	slice reflect.Type
	kind  reflect.Kind
	size  uintptr
	// pointers says which words the collector follows. It is nil if there are none.
	pointers []bool
	// handle marks a reference to something that is not data, such as a file or a func. It is never followed.
	handle bool
	// mutable says that a func which is given a copy of a value could still change the original.
	mutable   bool
	key, elem *Type
	fields    []structField
	// ownKey, if set, replaces the ordering by fields.
	ownKey func(key []byte, value unsafe.Pointer) []byte
}

type structField struct {
	*Type
	offset uintptr
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

var known sync.Map

// TypeOf returns the layout of t.
func TypeOf(t reflect.Type) *Type {
	if found, ok := known.Load(t); ok {
		return found.(*Type)
	}
	stored, _ := known.LoadOrStore(t, describe(t, map[reflect.Type]*Type{}))
	return stored.(*Type)
}

func describe(t reflect.Type, begun map[reflect.Type]*Type) *Type {
	if d := begun[t]; d != nil {
		return d
	}
	d := &Type{Go: t, slice: reflect.SliceOf(t), kind: t.Kind(), size: t.Size(), handle: isHandle(t), mutable: isMutable(t), ownKey: ownKeyOf(t)}
	begun[t] = d
	markPointers(t, 0, func(offset uintptr) {
		if d.pointers == nil {
			d.pointers = make([]bool, d.size/wordSize)
		}
		d.pointers[offset/wordSize] = true
	})
	switch {
	case d.handle:
	case d.kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				d.fields = append(d.fields, structField{describe(field.Type, begun), field.Offset})
			}
		}
	case d.kind == reflect.Map:
		d.key, d.elem = describe(t.Key(), begun), describe(t.Elem(), begun)
	case d.kind == reflect.Pointer, d.kind == reflect.Slice, d.kind == reflect.Array:
		d.elem = describe(t.Elem(), begun)
	}
	return d
}

func markPointers(t reflect.Type, offset uintptr, mark func(uintptr)) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			markPointers(field.Type, offset+field.Offset, mark)
		}
	case reflect.Array:
		for i := 0; i < t.Len() && t.Elem().Kind() > reflect.Complex128; i++ {
			markPointers(t.Elem(), offset+uintptr(i)*t.Elem().Size(), mark)
		}
	case reflect.Interface:
		mark(offset)
		mark(offset + wordSize)
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		mark(offset)
	}
}

func isHandle(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Pointer:
		return t == reflect.TypeFor[*time.Location]() || t == reflect.TypeFor[*types.StructType]() ||
			t.Implements(reflect.TypeFor[error]()) || hasIdentity(t.Elem())
	}
	return false
}

// hasIdentity reports whether a copy of a value would be a different thing, as that of a lock or an open file is.
func hasIdentity(t reflect.Type) bool {
	switch t.PkgPath() {
	case "sync", "sync/atomic", "os", "net", "net/netip", "reflect", "regexp", "unique", "internal/abi":
		return t.Kind() == reflect.Struct
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Type.Kind() == reflect.Chan || hasIdentity(field.Type) {
				return true
			}
		}
	}
	return false
}

func isMutable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if isMutable(field.Type) {
				return true
			}
		}
	case reflect.Array:
		return isMutable(t.Elem())
	case reflect.Slice, reflect.Map, reflect.Interface, reflect.Pointer:
		return !isHandle(t)
	}
	return false
}

func ownKeyOf(t reflect.Type) func([]byte, unsafe.Pointer) []byte {
	switch t {
	case reflect.TypeFor[values.Decimal]():
		return keyOf(decimalKey)
	case reflect.TypeFor[time.Time]():
		return keyOf(timeKey)
	case reflect.TypeFor[big.Int]():
		return keyOf(bigKey)
	case reflect.TypeFor[big.Rat]():
		return keyOf(ratKey)
	case reflect.TypeFor[big.Float]():
		return keyOf(bigFloatKey)
	case reflect.TypeFor[*types.StructType]():
		// Rows are equal by their values.
		return func(key []byte, _ unsafe.Pointer) []byte { return key }
	}
	return nil
}

// Mutable reports whether values of the type refer to memory that can be written to.
func (t *Type) Mutable() bool { return t.mutable }

// Flat reports whether values of the type refer to nothing.
func (t *Type) Flat() bool { return t.pointers == nil }

// Size returns the bytes of one value, without what it refers to.
func (t *Type) Size() int { return int(t.size) }

// Field returns the layout of a struct's field.
func (t *Type) Field(index int) *Type { return t.fields[index].Type }

// Elem returns the layout of what a slice holds or a pointer points to.
func (t *Type) Elem() *Type { return t.elem }

func (t *Type) at(p unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(p, uintptr(index)*t.size)
}

func (t *Type) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }

func (t *Type) allocate() unsafe.Pointer { return reflect.New(t.Go).UnsafePointer() }

// copyOf puts a value where it can be addressed.
func (t *Type) copyOf(v reflect.Value) unsafe.Pointer {
	p := t.allocate()
	t.value(p).Set(v)
	return p
}

// inInterface gives the type and the address of what an interface holds, or nil. Nothing may be written there.
func (t *Type) inInterface(p unsafe.Pointer) (*Type, unsafe.Pointer) {
	held := t.value(p).Elem()
	if !held.IsValid() {
		return nil, nil
	}
	dynamic := TypeOf(held.Type())
	if dynamic.size == wordSize && dynamic.pointers != nil {
		return dynamic, dynamic.copyOf(held)
	}
	return dynamic, (*[2]unsafe.Pointer)(p)[1]
}

// eachEntry hands visit copies of a map's keys and values, which are valid during the call.
func (t *Type) eachEntry(p unsafe.Pointer, visit func(key, value unsafe.Pointer)) {
	key, value := t.key.allocate(), t.elem.allocate()
	keyValue, valueValue := t.key.value(key), t.elem.value(value)
	for entries := t.value(p).MapRange(); entries.Next(); {
		keyValue.SetIterKey(entries)
		valueValue.SetIterValue(entries)
		visit(key, value)
	}
}

// eachPart visits the fields of a struct or the elements of an array.
func (t *Type) eachPart(p unsafe.Pointer, visit func(*Type, unsafe.Pointer)) {
	for _, field := range t.fields {
		visit(field.Type, unsafe.Add(p, field.offset))
	}
	if t.kind == reflect.Array {
		for i := range t.Go.Len() {
			visit(t.elem, t.elem.at(p, i))
		}
	}
}

// tracked says that a walk remembers the pointers or maps of this type, since they may be large or form a cycle.
func (t *Type) tracked() bool { return t.kind == reflect.Map || t.elem.mutable || t.elem.size > 256 }

// reference is a pointer or a map that a walk has met.
type reference struct {
	address unsafe.Pointer
	t       reflect.Type
}

// nesting counts how deep a walk is.
type nesting int

func (n *nesting) enter(t *Type) {
	if *n++; *n > maxDepth {
		panic(sqlerr.New("CANNOT_HAVE_CIRCULAR_REFERENCES_IN_CLASS", "A value of the type %s contains itself, or is nested over %d deep.", t.Go, maxDepth))
	}
}

func (n *nesting) leave() { *n-- }
