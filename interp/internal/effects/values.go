// Package effects finds what a func reads and writes outside itself: whether
// tasks may call it at once, and a fingerprint of all that its results depend
// on. Its callers hold the interpreter's lock. It may import abi, link, reify and vm.
package effects

import (
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/link"
	"gospark/interp/internal/vm"
)

// walker visits all the memory that some values lead to.
type walker struct {
	// hashes is false to pass over what can hold no func or interface.
	hashes     bool
	foundFunc  func(link.Func, reflect.Type)
	foundBoxed func(reflect.Type)
	sum        uint64
	// isPartial says that funcs may lie in memory that was left out.
	isPartial bool

	seen    map[region]bool
	pending []reflect.Value
	dynamic map[reflect.Type]bool
}

// region is what a pointer, slice, map or func leads to.
type region struct {
	start  unsafe.Pointer
	length int
	t      reflect.Type
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// add takes in a variable.
func (w *walker) add(at unsafe.Pointer, t reflect.Type) { w.include(reflect.NewAt(t, at)) }

// include hashes v, and adds to sum the regions that it leads to. Those are hashed with their addresses, and so in any order.
func (w *walker) include(v reflect.Value) uint64 {
	if w.seen == nil {
		w.seen, w.dynamic = map[region]bool{}, map[reflect.Type]bool{}
	}
	hash := w.value(v)
	for len(w.pending) > 0 {
		v := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		w.sum += mix(uint64(uintptr(v.UnsafePointer())), w.contents(v))
	}
	return hash
}

func (w *walker) refer(v reflect.Value) uint64 {
	r := region{start: v.UnsafePointer(), t: v.Type()}
	if v.Kind() == reflect.Slice {
		r.length = v.Len()
	}
	if r.start != nil && !w.seen[r] && !isShared(v.Type()) {
		w.seen[r], w.pending = true, append(w.pending, v)
	}
	return mix(uint64(uintptr(r.start)), uint64(r.length))
}

func (w *walker) contents(v reflect.Value) (hash uint64) {
	if !w.hashes && !w.mayHoldCode(v.Type()) {
		return 0
	}
	switch v.Kind() {
	case reflect.Pointer:
		return w.value(v.Elem())
	case reflect.Map:
		for _, entry := range vm.Entries(abi.View(v.Type(), abi.Address(v))) {
			hash += mix(w.value(entry[0]), w.value(entry[1]))
		}
		return hash
	}
	if element := v.Type().Elem(); element.Kind() <= reflect.Complex128 {
		return maphash.Bytes(seed, unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(element.Size())))
	}
	return w.elements(v)
}

func (w *walker) elements(v reflect.Value) (hash uint64) {
	for i := range v.Len() {
		hash = mix(hash, w.value(v.Index(i)))
	}
	return hash
}

func (w *walker) value(v reflect.Value) uint64 {
	switch v.Kind() {
	case reflect.String:
		return maphash.String(seed, v.String())
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return w.refer(v)
	case reflect.Array:
		return w.elements(v)
	case reflect.Struct:
		return w.fields(v)
	case reflect.Interface:
		if v.IsNil() {
			return 0
		}
		w.foundBoxed(v.Elem().Type())
		return mix(maphash.String(seed, v.Elem().Type().String()), w.value(v.Elem()))
	case reflect.Func:
		// v.UnsafePointer would give its code, which many funcs share.
		if r := (region{start: abi.Box(v)}); r.start != nil && !w.seen[r] {
			w.seen[r] = true
			w.foundFunc(link.FuncOf(r.start), v.Type())
		}
	}
	return bytesOf(v)
}

func bytesOf(v reflect.Value) uint64 {
	return maphash.Bytes(seed, unsafe.Slice((*byte)(abi.Address(v)), v.Type().Size()))
}

func (w *walker) fields(v reflect.Value) (hash uint64) {
	t := v.Type()
	if isBroadcast(t) && !w.mayHoldCode(t) { // Its value may be large, and never changes.
		return bytesOf(v)
	}
	isClosed := keepsOwnState(t)
	for i := range v.NumField() {
		if !isClosed || t.Field(i).IsExported() {
			hash = mix(hash, w.value(v.Field(i)))
		} else {
			hash, w.isPartial = mix(hash, bytesOf(v.Field(i))), w.isPartial || w.mayHoldCode(t.Field(i).Type)
		}
	}
	return hash
}

// plainPackages are those of the library whose structs are just data.
var plainPackages = []string{
	"bytes", "container/list", "container/ring", "errors", "fmt", "math/big", "math/rand", "math/rand/v2", "net/netip", "net/url",
	"strings", "sync/atomic", "time", valuesPath,
}

// keepsOwnState reports whether a struct's unexported fields are the library's
// business. They may change by themselves, and reading a map there could end the process.
func keepsOwnState(t reflect.Type) bool {
	path := t.PkgPath()
	return path != "" && path != "main" && !slices.Contains(plainPackages, path) && !isBroadcast(t)
}

func isBroadcast(t reflect.Type) bool {
	return t.PkgPath() == enginePath && strings.HasPrefix(t.Name(), "BroadcastVar[")
}

// isShared recognises pointers to what counts by its identity alone, and is made to be used by all tasks.
func isShared(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return false
	}
	name, _, _ := strings.Cut(t.Elem().Name(), "[")
	return slices.Contains(sharedTypes, t.Elem().PkgPath()+"."+name)
}

func (w *walker) mayHoldCode(t reflect.Type) bool {
	holds, known := w.dynamic[t]
	if known {
		return holds
	}
	w.dynamic[t] = true // Within a type that contains itself, assume so.
	switch t.Kind() {
	case reflect.Func, reflect.Interface, reflect.UnsafePointer:
		holds = true
	case reflect.Map:
		holds = w.mayHoldCode(t.Key()) || w.mayHoldCode(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		holds = !isShared(t) && w.mayHoldCode(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			holds = holds || w.mayHoldCode(field.Type)
		}
	}
	w.dynamic[t] = holds
	return holds
}
