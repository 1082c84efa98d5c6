// Package captures carries the values that closures read from a session to a
// worker program that was built from the same source. Both sides walk the
// values by their types, unexported fields included, so the bytes hold only
// data. It imports only the standard library.
package captures

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// Variable is a value that can be addressed, and what to call it in an error.
type Variable struct {
	Name  string
	Value reflect.Value
}

// Encoder writes variables, and all that they lead to. Equal values give equal bytes.
type Encoder struct {
	// Type returns the place of a type in Program.Types, or -1 if the program cannot name it.
	Type func(reflect.Type) int
	// Func returns the place of a func's maker in Program.Makers, and the variables that it captured.
	Func func(reflect.Value) (maker int, captured []Variable, err error)

	data []byte
	// numbers counts the pointers, slices, maps and funcs. What they lead to waits in pending, so that no chain is too long.
	numbers map[reference]int
	pending []func() error
}

type reference struct {
	address unsafe.Pointer
	length  int
	t       reflect.Type
}

// What a reference is written as, if it is not the number of an earlier one.
const (
	isNil = -iota
	isNew
	isUTC
)

// Bytes returns what has been written.
func (e *Encoder) Bytes() []byte { return e.data }

// Add writes a variable. An error names one that holds what cannot travel.
func (e *Encoder) Add(variable Variable) error {
	err := e.value(variable.Value, variable.Name)
	for ; err == nil && len(e.pending) > 0; e.pending = e.pending[1:] {
		err = e.pending[0]()
	}
	return err
}

func (e *Encoder) number(n int) { e.data = binary.AppendVarint(e.data, int64(n)) }

func (e *Encoder) text(s string) {
	e.number(len(s))
	e.data = append(e.data, s...)
}

func isScalar(t reflect.Type) bool { return t.Kind() <= reflect.Complex128 }

// memoryOf returns the bytes of a scalar or of a slice of them. Every platform of ours lays them out alike.
func memoryOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), uintptr(v.Len())*v.Type().Elem().Size())
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// field is Field without the limits on unexported ones.
func field(v reflect.Value, index int) reflect.Value {
	limited := v.Field(index)
	return reflect.NewAt(limited.Type(), limited.Addr().UnsafePointer()).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}

func (e *Encoder) value(v reflect.Value, name string) (err error) {
	switch t := v.Type(); {
	case isScalar(t):
		e.data = append(e.data, memoryOf(v)...)
	case t.Kind() == reflect.String:
		e.text(v.String())
	case t.Kind() == reflect.Array:
		return e.elements(v, name)
	case t.Kind() == reflect.Struct:
		if what := stationary(t); what != "" && !v.IsZero() {
			return fmt.Errorf("%s holds %s, which cannot leave this process", name, what)
		}
		for i := 0; i < t.NumField() && err == nil; i++ {
			err = e.value(field(v, i), name)
		}
	case v.IsNil():
		e.number(isNil)
	case t.Kind() == reflect.Chan:
		return fmt.Errorf("%s holds a channel, which cannot leave this process", name)
	case t.Kind() == reflect.UnsafePointer:
		return fmt.Errorf("%s holds an unsafe.Pointer, as a sync.Map or an atomic.Pointer does, which cannot leave this process", name)
	case t.Kind() == reflect.Interface:
		e.number(isNew)
		held := v.Elem().Type()
		index := e.Type(held)
		if e.number(index); index < 0 {
			e.text(held.String())
		}
		return e.value(addressable(v.Elem()), name)
	default:
		return e.reference(v, name)
	}
	return err
}

// stationary describes a struct that stands for something in this process, or gives "".
func stationary(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	switch path := t.PkgPath(); {
	case path == "os":
		return "an open file or process"
	case path == "internal/poll" || path == "database/sql" && !strings.HasPrefix(name, "Null"):
		return "a connection"
	case !strings.HasPrefix(path, "gospark/engine") || strings.HasSuffix(path, "/values") || name == "Pair" || name == "BroadcastVar":
		return ""
	case strings.HasSuffix(name, "Accumulator"):
		return "an accumulator"
	}
	return "a " + name
}

func (e *Encoder) elements(v reflect.Value, name string) (err error) {
	for i := 0; i < v.Len() && err == nil; i++ {
		err = e.value(v.Index(i), name)
	}
	return err
}

func (e *Encoder) reference(v reflect.Value, name string) error {
	key := reference{*(*unsafe.Pointer)(v.Addr().UnsafePointer()), 0, v.Type()}
	if v.Kind() == reflect.Slice {
		key.length = v.Len()
	}
	if zone, ok := v.Interface().(*time.Location); ok && zone == time.UTC {
		e.number(isUTC)
		return nil
	} else if ok {
		_ = zone.String() // It loads the local zone.
	}
	if number := e.numbers[key]; number > 0 {
		e.number(number)
		return nil
	}
	if e.numbers == nil {
		e.numbers = map[reference]int{}
	}
	e.numbers[key] = len(e.numbers) + 1
	e.number(isNew)
	later := func(write func() error) { e.pending = append(e.pending, write) }
	switch v.Kind() {
	case reflect.Pointer:
		later(func() error { return e.value(v.Elem(), name) })
	case reflect.Slice:
		if e.number(v.Len()); isScalar(v.Type().Elem()) {
			e.data = append(e.data, memoryOf(v)...)
		} else {
			later(func() error { return e.elements(v, name) })
		}
	case reflect.Map:
		e.number(v.Len())
		later(func() error { return e.entries(v, name) })
	default:
		maker, captured, err := e.Func(v)
		if err != nil {
			return err
		}
		e.number(maker)
		for _, variable := range captured {
			later(func() error { return e.value(variable.Value, variable.Name) })
		}
	}
	return nil
}

func (e *Encoder) entries(m reflect.Value, name string) (err error) {
	keys, elements := reflect.MakeSlice(reflect.SliceOf(m.Type().Key()), m.Len(), m.Len()), reflect.MakeSlice(reflect.SliceOf(m.Type().Elem()), m.Len(), m.Len())
	order := make([]int, 0, m.Len())
	for iterator := m.MapRange(); iterator.Next(); order = append(order, len(order)) {
		keys.Index(len(order)).SetIterKey(iterator)
		elements.Index(len(order)).SetIterValue(iterator)
	}
	sortKeys := make([][]byte, len(order))
	for i := range sortKeys {
		alone := Encoder{Type: func(reflect.Type) int { return -1 }, Func: func(reflect.Value) (int, []Variable, error) { return 0, nil, nil }}
		err = cmp.Or(err, alone.Add(Variable{name, keys.Index(i)}))
		sortKeys[i] = alone.data
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(sortKeys[a], sortKeys[b]) })
	for _, i := range order {
		if err = cmp.Or(err, e.value(keys.Index(i), name), e.value(elements.Index(i), name)); err != nil {
			break
		}
	}
	return err
}
