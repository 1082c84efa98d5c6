package vm

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"gospark/interp/internal/abi"
)

// Type is a Go type as compiled code sees it. When a later cell gives it a
// method it gets a new version, because the runtime and packages such as fmt
// and json cache what they have learned about a descriptor. All versions have
// one layout, and interpreted code takes them for the same type.
type Type struct {
	versions atomic.Pointer[[]version]
}

type version struct {
	reflect.Type
	generation int
}

var (
	lineages    sync.Map // descriptor -> *Type, for types with several versions
	anyReplaced atomic.Bool
)

// NewType returns a type with one version.
func NewType(first reflect.Type) *Type {
	t := new(Type)
	t.versions.Store(&[]version{{Type: first}})
	return t
}

// Current returns the newest version.
func (t *Type) Current() reflect.Type {
	versions := *t.versions.Load()
	return versions[len(versions)-1].Type
}

// Replace adds a version. Types that change together share a generation, and generations increase.
func (t *Type) Replace(next reflect.Type, generation int) {
	if next == t.Current() {
		return
	}
	lineages.Store(abi.Descriptor(t.Current()), t)
	lineages.Store(abi.Descriptor(next), t)
	anyReplaced.Store(true)
	t.versions.Store(new(append(slices.Clip(*t.versions.Load()), version{next, generation})))
}

func (t *Type) at(generation int) reflect.Type {
	versions := *t.versions.Load()
	index := len(versions) - 1
	for versions[index].generation > generation {
		index--
	}
	return versions[index].Type
}

func lineageOf(descriptor unsafe.Pointer) *Type {
	if anyReplaced.Load() {
		if t, ok := lineages.Load(descriptor); ok {
			return t.(*Type)
		}
	}
	return nil
}

// newest returns the current version of a type.
func newest(t reflect.Type) reflect.Type {
	if lineage := lineageOf(abi.Descriptor(t)); lineage != nil {
		return lineage.Current()
	}
	return t
}

// UpgradeArguments lets compiled code see the newest methods of what it is
// given in empty interfaces. Other interfaces start with no descriptor, and stay.
func UpgradeArguments(arguments []reflect.Value) {
	if !anyReplaced.Load() {
		return
	}
	for _, argument := range arguments {
		var values []abi.Interface
		switch argument.Type() {
		case reflect.TypeFor[abi.Interface]():
			values = unsafe.Slice((*abi.Interface)(abi.Address(argument)), 1)
		case reflect.TypeFor[[]abi.Interface]():
			values = *(*[]abi.Interface)(abi.Address(argument))
		}
		for i, value := range values {
			if lineage := lineageOf(value.Tab); lineage != nil && value.Tab != abi.Descriptor(lineage.Current()) {
				values[i].Tab = abi.Descriptor(lineage.Current())
			}
		}
	}
}

// sameType reports whether a and b are versions of one type. Compiled code may
// have built either from an old version, with reflect.SliceOf or its like.
func sameType(a, b reflect.Type) bool {
	switch {
	case a == b:
		return true
	case !anyReplaced.Load() || a.Kind() != b.Kind():
		return false
	case newest(a) == newest(b):
		return true
	case a.Name() != "" || b.Name() != "":
		return false
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Slice:
		return sameType(a.Elem(), b.Elem())
	case reflect.Map:
		return sameType(a.Key(), b.Key()) && sameType(a.Elem(), b.Elem())
	}
	return false
}

// withVersions returns a copy of a comparable value in which each interface
// holds the version of its dynamic type that pick chooses.
func withVersions(value reflect.Value, pick func(*Type) reflect.Type) reflect.Value {
	result := reflect.New(value.Type()).Elem()
	result.Set(value)
	setVersions(result, pick)
	return result
}

func setVersions(value reflect.Value, pick func(*Type) reflect.Type) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			field := value.Field(i)
			setVersions(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), pick)
		}
	case reflect.Array:
		for i := range value.Len() {
			setVersions(value.Index(i), pick)
		}
	case reflect.Interface:
		if value.IsNil() {
			return
		}
		held := value.Elem()
		if lineage := lineageOf(abi.Descriptor(held.Type())); lineage != nil {
			held = abi.Cast(held, pick(lineage))
		}
		if held.Type().AssignableTo(value.Type()) {
			value.Set(withVersions(held, pick))
		}
	}
}

// storedKey returns key as the map holds it, which may be with older versions
// of the types in its interfaces.
func storedKey(m, key reflect.Value) reflect.Value {
	if kind := key.Kind(); !anyReplaced.Load() || kind != reflect.Interface && kind != reflect.Struct && kind != reflect.Array {
		return key
	}
	var generations []int
	withVersions(key, func(t *Type) reflect.Type {
		for _, v := range *t.versions.Load() {
			generations = append(generations, v.generation)
		}
		return t.Current()
	})
	for _, generation := range generations {
		candidate := withVersions(key, func(t *Type) reflect.Type { return t.at(generation) })
		if m.MapIndex(candidate).IsValid() {
			return candidate
		}
	}
	return key
}
