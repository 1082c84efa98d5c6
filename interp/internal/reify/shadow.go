// Package reify turns go/types' types into reflect's, in two forms. A shadow
// type has only the layout, and is all that yaegi sees. A real type has the
// name, tags and methods too, and is what compiled code finds in an interface.
// It may import abi, gotypes and vm.
package reify

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/vm"
)

// Types holds a session's types. It is not safe for concurrent use.
type Types struct {
	// method returns the function behind a method of a type's method set.
	method           func(*types.Selection) *vm.Function
	shadows, layouts typeutil.Map // -> reflect.Type
	reals            typeutil.Map // -> *realType
	sources          map[reflect.Type]types.Type
	generation       int
	// depth counts the real types being built.
	depth int
	speller
}

// New returns an empty set of types, whose methods come from method.
func New(method func(*types.Selection) *vm.Function) *Types {
	return &Types{
		method: method, sources: map[reflect.Type]types.Type{},
		speller: speller{numbers: map[token.Pos]int{}, enclosing: map[*types.TypeName][]types.Type{}},
	}
}

// recursiveSlice shadows a slice whose element type contains itself.
type recursiveSlice = []struct{}

// Shadow returns the type in which lowered code holds a t. Pointers, maps,
// channels and funcs are all unsafe.Pointer, and interfaces are two of them.
func (r *Types) Shadow(t types.Type) reflect.Type {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return basicType(t)
	case *types.Interface:
		return reflect.TypeFor[abi.Interface]()
	case *types.Slice, *types.Array, *types.Struct:
		return memoized(&r.shadows, t, r.compositeShadow)
	}
	return reflect.TypeFor[unsafe.Pointer]()
}

func memoized(known *typeutil.Map, t types.Type, build func(types.Type) reflect.Type) reflect.Type {
	if found, ok := known.At(t).(reflect.Type); ok {
		return found
	}
	built := build(t)
	known.Set(t, built)
	return built
}

func (r *Types) compositeShadow(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Slice:
		if isRecursive(t.Elem(), nil) {
			return reflect.TypeFor[recursiveSlice]()
		}
		return reflect.SliceOf(r.Shadow(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), r.Shadow(t.Elem()))
	}
	return numberedStruct(t.(*types.Struct), r.Shadow)
}

// isRecursive reports whether t's fields and elements lead to a type that contains itself.
func isRecursive(t types.Type, enclosing []types.Type) bool {
	if slices.ContainsFunc(enclosing, func(outer types.Type) bool { return types.Identical(outer, t) }) {
		return true
	}
	switch underlying := t.Underlying().(type) {
	case *types.Slice, *types.Array, *types.Struct:
		return slices.ContainsFunc(gotypes.Parts(underlying), func(part types.Type) bool {
			return isRecursive(part, append(enclosing, t))
		})
	}
	return false
}

// numberedStruct has fields F0, F1 and so on.
func numberedStruct(t *types.Struct, convert func(types.Type) reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: convert(t.Field(i).Type())}
	}
	return reflect.StructOf(fields)
}

// Shadows returns the shadow of each of a tuple's types.
func (r *Types) Shadows(tuple *types.Tuple) []reflect.Type { return convertAll(tuple, r.Shadow) }

func convertAll(tuple *types.Tuple, convert func(types.Type) reflect.Type) []reflect.Type {
	converted := make([]reflect.Type, tuple.Len())
	for i := range converted {
		converted[i] = convert(tuple.At(i).Type())
	}
	return converted
}

// Signature returns a func type of shadows, which takes receiver first unless that is nil.
func (r *Types) Signature(receiver types.Type, signature *types.Signature) reflect.Type {
	parameters := r.Shadows(signature.Params())
	if receiver != nil {
		parameters = slices.Insert(parameters, 0, r.Shadow(receiver))
	}
	return reflect.FuncOf(parameters, r.Shadows(signature.Results()), false)
}

// layout returns a type that has t's kind, size and equality, and refers to no
// other named type. A recursive type starts out as a copy of it.
func (r *Types) layout(t types.Type) reflect.Type {
	return memoized(&r.layouts, t.Underlying(), func(t types.Type) reflect.Type {
		switch t := t.(type) {
		case *types.Pointer:
			return reflect.TypeFor[*byte]()
		case *types.Slice:
			return reflect.TypeFor[[]byte]()
		case *types.Map:
			return reflect.TypeFor[map[int]int]()
		case *types.Chan:
			return reflect.TypeFor[chan int]()
		case *types.Array:
			return reflect.ArrayOf(int(t.Len()), r.layout(t.Elem()))
		case *types.Signature:
			word := func(types.Type) reflect.Type { return reflect.TypeFor[int]() }
			return reflect.FuncOf(convertAll(t.Params(), word), convertAll(t.Results(), word), false)
		case *types.Interface:
			if t.NumMethods() == 0 {
				return reflect.TypeFor[any]()
			}
			return reflect.TypeFor[error]()
		case *types.Struct:
			layout, fields := numberedStruct(t, r.layout), structFields(t, r.layout)
			if slices.ContainsFunc(fields, func(field abi.Field) bool { return field.Name == "_" }) {
				return abi.IgnoreBlanks(layout, fields)
			}
			return layout
		}
		return basicType(t.(*types.Basic))
	})
}

var basicValues = [...]any{
	types.Bool: false, types.String: "", types.Uintptr: uintptr(0),
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
	types.UnsafePointer: unsafe.Pointer(nil), types.UntypedNil: unsafe.Pointer(nil),
}

func basicType(t *types.Basic) reflect.Type {
	return reflect.TypeOf(basicValues[types.Default(t).(*types.Basic).Kind()])
}
