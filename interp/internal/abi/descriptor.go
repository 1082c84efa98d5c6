package abi

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// header mirrors the part that all of the runtime's type descriptors share.
type header struct {
	size, pointerBytes    uintptr
	hash                  uint32
	flags                 uint8
	align, fieldAlign     uint8
	kind                  uint8
	equal                 func(a, b unsafe.Pointer) bool
	gcData                *byte
	spelling, pointerType int32
}

const (
	flagUncommon = 1 << iota
	flagExtraStar
	flagNamed
	flagRegularMemory
	_
	flagDirect
)

// uncommon follows the descriptor of a type that has a name or methods.
type uncommon struct {
	packagePath       int32
	methods, exported uint16
	methodsOffset, _  uint32
}

type structDescriptor struct {
	header
	packagePath *byte
	fields      []fieldDescriptor
}

type fieldDescriptor struct {
	name   *byte
	typ    *header
	offset uintptr
}

type interfaceDescriptor struct {
	header
	packagePath *byte
	methods     []struct{ name, typ int32 }
}

const wordSize = unsafe.Sizeof(uintptr(0))

func headerOf(t reflect.Type) *header { return (*header)(Descriptor(t)) }

// kindSize is the size of a descriptor up to its uncommon part.
func kindSize(kind reflect.Kind) uintptr {
	var words uintptr
	switch kind {
	case reflect.Pointer, reflect.Slice, reflect.Func:
		words = 1
	case reflect.Chan:
		words = 2
	case reflect.Array:
		words = 3
	case reflect.Struct, reflect.Interface:
		words = 4
	case reflect.Map:
		words = 11
	}
	return unsafe.Sizeof(header{}) + words*wordSize
}

func uncommonOf(t reflect.Type) *uncommon {
	if headerOf(t).flags&flagUncommon == 0 {
		return nil
	}
	return (*uncommon)(unsafe.Add(Descriptor(t), kindSize(t.Kind())))
}

// signatureOf returns the parameter and result types that trail a func type's descriptor.
func signatureOf(t reflect.Type) []*header {
	if t.Kind() != reflect.Func || t.NumIn()+t.NumOut() == 0 {
		return nil
	}
	offset := kindSize(reflect.Func)
	if uncommonOf(t) != nil {
		offset += unsafe.Sizeof(uncommon{})
	}
	return unsafe.Slice((**header)(unsafe.Add(Descriptor(t), offset)), t.NumIn()+t.NumOut())
}

// offsetOf registers a pointer with the runtime, which keeps it alive for
// good, and returns the number that stands for it in a descriptor.
//
//go:linkname offsetOf reflect.addReflectOff
func offsetOf(pointer unsafe.Pointer) int32

//go:linkname typesBySpelling reflect.typesByString
func typesBySpelling(spelling string) []*header

// name is an identifier as descriptors hold it.
type name struct {
	text, tag, packagePath string
	embedded               bool
}

var encodedNames sync.Map // name -> *byte

func (n name) encode() *byte {
	if known, ok := encodedNames.Load(n); ok {
		return known.(*byte)
	}
	const exported, tagged, qualified, embedded = 1, 2, 4, 8
	data := append(binary.AppendUvarint([]byte{0}, uint64(len(n.text))), n.text...)
	if token.IsExported(n.text) {
		data[0] |= exported
	}
	if n.embedded {
		data[0] |= embedded
	}
	if n.tag != "" {
		data[0] |= tagged
		data = append(binary.AppendUvarint(data, uint64(len(n.tag))), n.tag...)
	}
	if n.packagePath != "" {
		data[0] |= qualified
		data = binary.NativeEndian.AppendUint32(data, uint32(name{text: n.packagePath}.offset()))
	}
	known, _ := encodedNames.LoadOrStore(n, &data[0])
	return known.(*byte)
}

func (n name) offset() int32 { return offsetOf(unsafe.Pointer(n.encode())) }

// Declaration describes a type to create.
type Declaration struct {
	// Spelling is what reflect's String gives.
	Spelling string
	// PackagePath is empty for a type without a name.
	PackagePath string
	// Layout has the new type's kind, size, pointers and equality.
	Layout reflect.Type
	// ValueMethods and PointerMethods are the sizes of the method sets of T and *T.
	ValueMethods, PointerMethods int
}

// Declare creates a type with its layout's structure. Other types may refer to
// it at once; SetStructure, SetFields or SetInterfaceMethods then complete it.
func Declare(d Declaration) reflect.Type {
	t := clone(d.Layout, d.Spelling, d.PackagePath, d.ValueMethods)
	if d.PackagePath != "" {
		headerOf(t).flags |= flagNamed
	}
	pointer := clone(reflect.TypeFor[*byte](), "*"+d.Spelling, "", d.PointerMethods)
	*(**header)(unsafe.Add(Descriptor(pointer), unsafe.Sizeof(header{}))) = headerOf(t)
	headerOf(t).pointerType = offsetOf(Descriptor(pointer))
	return t
}

// clone copies a descriptor into memory with room for methods. The collector
// does not scan that memory, so all it points to is registered with offsetOf.
func clone(model reflect.Type, spelling, packagePath string, methods int) reflect.Type {
	fixed := kindSize(model.Kind())
	methodsOffset := unsafe.Sizeof(uncommon{}) + uintptr(len(signatureOf(model)))*wordSize
	size := fixed + methodsOffset + uintptr(methods)*unsafe.Sizeof(methodDescriptor{})
	memory := unsafe.Pointer(&make([]uintptr, size/wordSize+1)[0])

	h := (*header)(memory)
	*h = *headerOf(model)
	h.flags = h.flags&^(flagExtraStar|flagNamed) | flagUncommon
	h.hash = uint32(offsetOf(memory)) * 0x9e3779b1
	h.spelling, h.pointerType = name{text: spelling}.offset(), 0
	t := TypeOf(memory)
	*uncommonOf(t) = uncommon{packagePath: name{text: packagePath}.offset(), methodsOffset: uint32(methodsOffset)}
	SetStructure(t, model)
	return t
}

// SetStructure gives t the elements, keys, fields or signature of model.
func SetStructure(t, model reflect.Type) {
	offsetOf(Descriptor(model))
	part := func(t reflect.Type) []byte {
		return unsafe.Slice((*byte)(Descriptor(t)), kindSize(t.Kind()))[unsafe.Sizeof(header{}):]
	}
	copy(part(t), part(model))
	copy(signatureOf(t), signatureOf(model))
}

// Field is a field of a struct type.
type Field struct {
	Name, Tag string
	Embedded  bool
	Type      reflect.Type
}

// SetFields names the fields of a declared struct type and gives them their
// types. The unexported ones belong to packagePath.
func SetFields(t reflect.Type, packagePath string, fields []Field) {
	if len(fields) == 0 {
		return
	}
	descriptor := (*structDescriptor)(Descriptor(t))
	described := slices.Clone(descriptor.fields)
	for i, field := range fields {
		described[i].name = name{text: field.Name, tag: field.Tag, embedded: field.Embedded}.encode()
		described[i].typ = headerOf(field.Type)
	}
	offsetOf(unsafe.Pointer(&described[0]))
	descriptor.packagePath, descriptor.fields = name{text: packagePath}.encode(), described
}

// IgnoreBlanks returns a struct type like layout, but with the given fields
// and an equality that passes over those named "_".
func IgnoreBlanks(layout reflect.Type, fields []Field) reflect.Type {
	t := Declare(Declaration{Spelling: layout.String(), Layout: layout})
	SetFields(t, "main", fields)
	descriptor := (*structDescriptor)(Descriptor(t))
	descriptor.flags &^= flagRegularMemory
	if descriptor.equal == nil {
		return t
	}
	descriptor.equal = func(a, b unsafe.Pointer) bool {
		for i, field := range descriptor.fields {
			if fields[i].Name != "_" && !field.typ.equal(unsafe.Add(a, field.offset), unsafe.Add(b, field.offset)) {
				return false
			}
		}
		return true
	}
	offsetOf(Words(descriptor.equal).Data)
	return t
}

// Compiled returns the types in this binary that have the given spelling.
func Compiled(spelling string) []reflect.Type {
	// The linker lists no named types, but it does list the pointers to them.
	var found []reflect.Type
	for _, pointer := range typesBySpelling("*" + spelling) {
		found = append(found, TypeOf(unsafe.Pointer(pointer)).Elem())
	}
	for _, unnamed := range typesBySpelling(spelling) {
		found = append(found, TypeOf(unsafe.Pointer(unnamed)))
	}
	return found
}
