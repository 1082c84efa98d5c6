package host

import (
	"fmt"
	"reflect"
	"unsafe"
)

// ContainsItself reports whether fmt's %v would follow a value without end.
func ContainsItself(value any) bool {
	return new(cycleFinder).visit(reflect.ValueOf(value), 0)
}

// cycleFinder holds the maps and slices that lead to the value being visited.
type cycleFinder struct{ path map[container]bool }

type container struct {
	data   unsafe.Pointer
	length int
	t      reflect.Type
}

// ordinaryDepth is how deep a value is followed before its path is worth recording.
const ordinaryDepth = 16

// visit follows what fmt follows: no pointer below the top, and nothing that formats itself.
func (c *cycleFinder) visit(v reflect.Value, depth int) bool {
	if !v.IsValid() || isFlat(v.Type()) {
		return false
	}
	if v.Kind() != reflect.Interface && v.CanInterface() && v.NumMethod() > 0 {
		switch value := v.Interface().(type) {
		case reflect.Value:
			return c.visit(value, depth)
		case fmt.Stringer, fmt.Formatter, error:
			return false
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		return depth == 0 && v.Elem().Kind() != reflect.Interface && c.visit(v.Elem(), 1)
	case reflect.Interface:
		return c.visit(v.Elem(), depth+1)
	case reflect.Struct:
		for i := range v.NumField() {
			if c.visit(v.Field(i), depth+1) {
				return true
			}
		}
		return false
	}
	return c.visitElements(v, depth)
}

func (c *cycleFinder) visitElements(v reflect.Value, depth int) bool {
	if depth > ordinaryDepth && v.Kind() != reflect.Array {
		self := container{v.UnsafePointer(), v.Len(), v.Type()}
		if c.path[self] {
			return true
		}
		if c.path == nil {
			c.path = map[container]bool{}
		}
		c.path[self] = true
		defer delete(c.path, self)
	}
	for _, element := range v.Seq2() {
		if c.visit(element, depth+1) {
			return true
		}
	}
	return false
}

// isFlat recognises scalars and the containers of them.
func isFlat(t reflect.Type) bool {
	if kind := t.Kind(); kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map {
		t = t.Elem()
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Struct, reflect.Interface, reflect.Pointer:
		return false
	}
	return true
}
