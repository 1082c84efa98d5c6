package abi

import (
	"encoding/binary"
	"errors"
	"go/token"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// Method is a method of a declared type. Lists of methods put the exported
// ones first, and are otherwise sorted by name and then by package.
type Method struct {
	Name string
	// PackagePath is set if Name is unexported.
	PackagePath string
	// Type leaves out the receiver.
	Type reflect.Type
	// Code takes the receiver itself, and BoxedCode an interface's data word.
	Code, BoxedCode unsafe.Pointer
}

type methodDescriptor struct {
	name, typ, boxedCode, code int32
}

func (m Method) offsets() (nameOffset, typeOffset int32) {
	return name{text: m.Name, packagePath: m.PackagePath}.offset(), offsetOf(Descriptor(m.Type))
}

func (u *uncommon) table() []methodDescriptor {
	if u == nil || u.methods == 0 {
		return nil
	}
	return unsafe.Slice((*methodDescriptor)(unsafe.Add(unsafe.Pointer(u), u.methodsOffset)), u.methods)
}

// SetMethods fills the method table that Declare reserved for t.
func SetMethods(t reflect.Type, methods []Method) {
	u := uncommonOf(t)
	u.methods = uint16(len(methods))
	for i, method := range methods {
		entry := &u.table()[i]
		entry.name, entry.typ = method.offsets()
		entry.boxedCode, entry.code = offsetOf(method.BoxedCode), offsetOf(method.Code)
		if token.IsExported(method.Name) {
			u.exported++
		}
	}
}

// SetInterfaceMethods completes a declared interface type.
func SetInterfaceMethods(t reflect.Type, methods []Method) {
	described := make([]struct{ name, typ int32 }, len(methods))
	for i, method := range methods {
		described[i].name, described[i].typ = method.offsets()
	}
	offsetOf(unsafe.Pointer(unsafe.SliceData(described)))
	(*interfaceDescriptor)(Descriptor(t)).methods = described
}

//go:linkname resolveName reflect.resolveNameOff
func resolveName(descriptor unsafe.Pointer, offset int32) *byte

//go:linkname resolveCode reflect.resolveTextOff
func resolveCode(descriptor unsafe.Pointer, offset int32) unsafe.Pointer

//go:linkname resolveType reflect.resolveTypeOff
func resolveType(descriptor unsafe.Pointer, offset int32) unsafe.Pointer

// MissingMethod names the first of an interface's methods that t lacks.
func MissingMethod(t, iface reflect.Type) string {
	for wanted := range iface.Methods() {
		if !slices.ContainsFunc(uncommonOf(t).table(), func(entry methodDescriptor) bool {
			return decodeName(resolveName(Descriptor(t), entry.name)) == wanted.Name &&
				resolveType(Descriptor(t), entry.typ) == Descriptor(wanted.Type)
		}) {
			return wanted.Name
		}
	}
	return ""
}

// MethodCode returns the code of t's method, or nil if the linker dropped it.
func MethodCode(t reflect.Type, methodName string) unsafe.Pointer {
	const dropped = -1
	for _, entry := range uncommonOf(t).table() {
		if entry.code != dropped && decodeName(resolveName(Descriptor(t), entry.name)) == methodName {
			return resolveCode(Descriptor(t), entry.code)
		}
	}
	return nil
}

func decodeName(encoded *byte) string {
	start := unsafe.Add(unsafe.Pointer(encoded), 1)
	width := 1
	for *(*byte)(unsafe.Add(start, width-1))&0x80 != 0 {
		width++
	}
	length, _ := binary.Uvarint(unsafe.Slice((*byte)(start), width))
	return unsafe.String((*byte)(unsafe.Add(start, width)), length)
}

// methodTable mirrors the runtime's itab, whose code pointers follow it.
type methodTable struct {
	iface, dynamic unsafe.Pointer
	_              uintptr
}

//go:linkname findMethodTable runtime.getitab
func findMethodTable(iface, dynamic unsafe.Pointer, mayFail bool) unsafe.Pointer

// MethodTable returns the first word of a non-empty interface that holds a
// value of the dynamic type, or nil if that type lacks one of its methods.
func MethodTable(iface reflect.Type, dynamic unsafe.Pointer) unsafe.Pointer {
	return findMethodTable(Descriptor(iface), dynamic, true)
}

// DynamicType returns the descriptor that a method table was made for.
func DynamicType(table unsafe.Pointer) unsafe.Pointer { return (*methodTable)(table).dynamic }

// TableFunc returns a table's method as a func value that takes the data word first.
func TableFunc(table unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(table, unsafe.Sizeof(methodTable{})+uintptr(index)*wordSize)
}

// A method table holds bare code pointers, with no room for what a closure
// captured. So each method gets a stub: a few instructions that load a func
// value from stubTargets and jump to it. The assembly repeats these constants.
const (
	stubCount = 1 << 17
	stubSize  = 16
)

var (
	// stubTargets holds integers so that the collector need not scan it.
	stubTargets [stubCount]uintptr
	stubsTaken  atomic.Int64
)

func firstStub() unsafe.Pointer

// NewStub returns code that does what calling funcValue does.
func NewStub(funcValue unsafe.Pointer) (unsafe.Pointer, error) {
	index := stubsTaken.Add(1) - 1
	if index >= stubCount {
		return nil, errors.New("this process has no room for more methods: restart it")
	}
	offsetOf(funcValue)
	stubTargets[index] = uintptr(funcValue)
	return unsafe.Add(firstStub(), index*stubSize), nil
}
