// Package bridge is the compiled side of the standard generic functions whose
// own bodies reach into the runtime, or would be slow to interpret. The
// generator's overrides call it. It imports only the standard library.
package bridge

import (
	"cmp"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"encoding/json/jsontext"
	"hash"
	"hash/maphash"
	"iter"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"
)

// Instances that do for any type argument.
var (
	ExtractHKDF   = hkdf.Extract[hash.Hash]
	ExpandHKDF    = hkdf.Expand[hash.Hash]
	DeriveHKDF    = hkdf.Key[hash.Hash]
	DerivePBKDF2  = pbkdf2.Key[hash.Hash]
	AppendQuote   = jsontext.AppendQuote[[]byte]
	AppendUnquote = jsontext.AppendUnquote[[]byte]
	AppendFormat  = jsontext.AppendFormat[[]byte]
)

// Pull2 is iter.Pull2.
func Pull2(sequence func(func(any, any) bool)) (next func() (any, any, bool), stop func()) {
	return iter.Pull2(sequence)
}

// CloneMap is maps.Clone for a map that is not nil.
func CloneMap(m any) any {
	source := reflect.ValueOf(m)
	clone := reflect.MakeMapWithSize(source.Type(), source.Len())
	for key, element := range source.Seq2() {
		clone.SetMapIndex(key, element)
	}
	return clone.Interface()
}

// Sort is slices.Sort for the commonest element types, and reports whether it knew the type.
func Sort(slice any) bool {
	value := reflect.ValueOf(slice)
	switch value.Type().Elem().Kind() {
	case reflect.Int, reflect.Int64:
		sortAs[int64](value)
	case reflect.Int32:
		sortAs[int32](value)
	case reflect.Float64:
		sortAs[float64](value)
	case reflect.String:
		sortAs[string](value)
	default:
		return false
	}
	return true
}

func sortAs[E cmp.Ordered](slice reflect.Value) {
	slices.Sort(unsafe.Slice((*E)(slice.UnsafePointer()), slice.Len()))
}

// SortFunc is slices.SortFunc or SortStableFunc. It sorts the indexes with the
// same algorithm, so equal elements end up where compiled code puts them.
func SortFunc(slice, compare any, isStable bool) {
	target, function := reflect.ValueOf(slice), reflect.ValueOf(compare)
	original := reflect.AppendSlice(reflect.Zero(target.Type()), target)
	order := make([]int, target.Len())
	for i := range order {
		order[i] = i
	}
	sortIndexes := slices.SortFunc[[]int]
	if isStable {
		sortIndexes = slices.SortStableFunc
	}
	sortIndexes(order, func(i, j int) int {
		return int(function.Call([]reflect.Value{original.Index(i), original.Index(j)})[0].Int())
	})
	for i, from := range order {
		target.Index(i).Set(original.Index(from))
	}
}

var canonical sync.Map // [type, value] -> pointer

// Canonical returns the first pointer that it was given to an equal value of the same type.
func Canonical(pointer any) any {
	target := reflect.ValueOf(pointer).Elem()
	first, _ := canonical.LoadOrStore([2]any{target.Type(), target.Interface()}, pointer)
	return first
}

// Weaken is weak.Make, and returns the handle inside the weak pointer.
func Weaken(pointer unsafe.Pointer) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(new(weak.Make((*byte)(pointer)))))
}

// Strengthen is the Value method of the weak pointer with that handle.
func Strengthen(handle unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer((*weak.Pointer[byte])(unsafe.Pointer(&handle)).Value())
}

// AddCleanup is runtime.AddCleanup, and returns a runtime.Cleanup.
func AddCleanup(pointer unsafe.Pointer, cleanup func()) any {
	return runtime.AddCleanup((*byte)(pointer), func(struct{}) { cleanup() }, struct{}{})
}

// Hash is maphash.Comparable, and takes a maphash.Seed.
func Hash(seed, value any) uint64 { return maphash.Comparable(seed.(maphash.Seed), value) }

// WriteHash is maphash.WriteComparable, and takes a *maphash.Hash.
func WriteHash(hash, value any) { maphash.WriteComparable(hash.(*maphash.Hash), value) }
