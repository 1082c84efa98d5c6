// Package abi holds everything the interpreter knows about the Go runtime's
// memory layouts: reflect values, type descriptors, method tables and func
// values. Its tests guard each layout against the pinned toolchain. It imports
// only the standard library.
package abi

import (
	"reflect"
	"sync"
	"unsafe"
)

// Interface is the layout of every interface value. Tab is a type descriptor
// in an empty interface and a method table in any other.
type Interface struct {
	Tab, Data unsafe.Pointer
}

// Slice is the layout of every slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// value mirrors reflect.Value.
type value struct {
	descriptor, pointer unsafe.Pointer
	flags               uintptr
}

const (
	valueKindMask = 1<<5 - 1
	valueIndirect = 1 << 7
)

func valueOf(v *reflect.Value) *value { return (*value)(unsafe.Pointer(v)) }

// Words takes an empty interface apart.
func Words(x any) Interface { return *(*Interface)(unsafe.Pointer(&x)) }

// Any is the inverse of Words.
func (i Interface) Any() any { return *(*any)(unsafe.Pointer(&i)) }

// Descriptor returns the runtime's descriptor of t.
func Descriptor(t reflect.Type) unsafe.Pointer { return Words(t).Data }

// TypeOf is the inverse of Descriptor.
func TypeOf(descriptor unsafe.Pointer) reflect.Type {
	return reflect.TypeOf(Interface{Tab: descriptor}.Any())
}

// Cast relabels v with a type of the same layout.
func Cast(v reflect.Value, t reflect.Type) reflect.Value {
	raw := valueOf(&v)
	raw.descriptor = Descriptor(t)
	raw.flags = raw.flags&^valueKindMask | uintptr(headerOf(t).kind)
	return v
}

// View returns the value of type t at address, without copying it.
func View(t reflect.Type, address unsafe.Pointer) (v reflect.Value) {
	*valueOf(&v) = value{Descriptor(t), address, valueIndirect | uintptr(headerOf(t).kind)}
	return v
}

// Address returns where v's bytes can be read.
func Address(v reflect.Value) unsafe.Pointer {
	raw := valueOf(&v)
	if raw.flags&valueIndirect != 0 {
		return raw.pointer
	}
	return unsafe.Pointer(new(raw.pointer))
}

// Box returns the data word of an interface that holds v, which must never change again.
func Box(v reflect.Value) unsafe.Pointer {
	raw := valueOf(&v)
	if raw.flags&valueIndirect != 0 && (*header)(raw.descriptor).flags&flagDirect != 0 {
		return *(*unsafe.Pointer)(raw.pointer)
	}
	return raw.pointer
}

// Unbox returns the value of type t that an interface's data word stands for.
func Unbox(t reflect.Type, data unsafe.Pointer) reflect.Value {
	v := View(t, data)
	if IsDirect(t) {
		valueOf(&v).flags &^= valueIndirect
	}
	return v
}

// IsDirect reports whether an interface holds a t in its data word itself.
func IsDirect(t reflect.Type) bool { return headerOf(t).flags&flagDirect != 0 }

// madeFunc mirrors what a func value from reflect.MakeFunc points to.
type madeFunc struct {
	code           uintptr
	_              unsafe.Pointer
	_, _           uintptr
	_              unsafe.Pointer
	implementation func([]reflect.Value) []reflect.Value
}

var madeFuncCode = sync.OnceValue(func() uintptr {
	return (*madeFunc)(Box(reflect.MakeFunc(reflect.TypeFor[func()](), nil))).code
})

// Implementation returns the function that was given to reflect.MakeFunc to
// make a func value, or nil if the value was made some other way.
func Implementation(funcValue unsafe.Pointer) func([]reflect.Value) []reflect.Value {
	if *(*uintptr)(funcValue) != madeFuncCode() {
		return nil
	}
	return (*madeFunc)(funcValue).implementation
}

// BoundReceiver returns r if f is the method value r.m, and like is the same
// method bound to any other *T.
func BoundReceiver[T any](f, like func([]reflect.Value) []reflect.Value) *T {
	code := func(f any) uintptr { return *(*uintptr)(Words(f).Data) }
	if f == nil || code(f) != code(like) {
		return nil
	}
	return (*[2]*T)(Words(f).Data)[1]
}

// FuncValue returns a func value that runs code which captures nothing.
func FuncValue(code unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(&code) }

// Goroutine identifies the calling goroutine for as long as it lives.
func Goroutine() uintptr
