package encoder

import (
	"reflect"
	"slices"
)

// Detacher gives a func that makes a settable value of a type with a TypeOf stop sharing memory
// that could change. It is nil if the type has none.
func Detacher(t reflect.Type) func(reflect.Value) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		inner := Detacher(t.Elem())
		return unlessNil(func(v reflect.Value) { v.Set(detached(v.Elem(), inner).Addr()) })
	case kind == reflect.Slice:
		elements := detachElements(t)
		return unlessNil(func(v reflect.Value) {
			if v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v)); elements != nil {
				elements(v)
			}
		})
	case kind == reflect.Array:
		return detachElements(t)
	case kind == reflect.Map:
		keys, values := Detacher(t.Key()), Detacher(t.Elem())
		return unlessNil(func(v reflect.Value) {
			entries := reflect.MakeMapWithSize(t, v.Len())
			for key, value := range v.Seq2() {
				entries.SetMapIndex(detached(key, keys), detached(value, values))
			}
			v.Set(entries)
		})
	case HasColumns(t):
		return detachFields(t)
	}
	return nil
}

func unlessNil(detach func(reflect.Value)) func(reflect.Value) {
	return func(v reflect.Value) {
		if !v.IsNil() {
			detach(v)
		}
	}
}

func detached(v reflect.Value, detach func(reflect.Value)) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	if copied.Set(v); detach != nil {
		detach(copied)
	}
	return copied
}

func detachElements(t reflect.Type) func(reflect.Value) {
	element := Detacher(t.Elem())
	if element == nil {
		return nil
	}
	return func(v reflect.Value) {
		for i := range v.Len() {
			element(v.Index(i))
		}
	}
}

func detachFields(t reflect.Type) func(reflect.Value) {
	fields := slices.DeleteFunc(fieldsOf(t), func(field reflect.StructField) bool { return Detacher(field.Type) == nil })
	if len(fields) == 0 {
		return nil
	}
	detachers := make([]func(reflect.Value), len(fields))
	for i, field := range fields {
		detachers[i] = Detacher(field.Type)
	}
	return func(v reflect.Value) {
		for i, detach := range detachers {
			detach(fieldValue(v, &fields[i]))
		}
	}
}
