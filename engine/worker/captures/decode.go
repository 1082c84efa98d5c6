package captures

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// Program is what a worker knows of the values that it is sent.
type Program struct {
	// Variables holds the address of each that was added to the Encoder, in order.
	Variables []any
	Types     []reflect.Type
	// Makers each return a new func, and the addresses of the variables that it captures.
	Makers []func() (fn any, captured []any)
}

type decoder struct {
	Program
	data       []byte
	references []reflect.Value
	pending    []func()
}

// Decode sets the program's variables.
func (p Program) Decode(data []byte) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the values that the funcs captured cannot be read: %v", problem)
		}
	}()
	d := &decoder{Program: p, data: data}
	for _, address := range p.Variables {
		for d.value(reflect.ValueOf(address).Elem()); len(d.pending) > 0; d.pending = d.pending[1:] {
			d.pending[0]()
		}
	}
	if len(d.data) > 0 {
		panic("they are for another program")
	}
	return nil
}

func (d *decoder) take(count int) (taken []byte) {
	taken, d.data = d.data[:count], d.data[count:]
	return taken
}

func (d *decoder) number() int {
	n, width := binary.Varint(d.data)
	if width <= 0 {
		panic("they are cut short")
	}
	d.take(width)
	return int(n)
}

func (d *decoder) text() string { return string(d.take(d.number())) }

func (d *decoder) fill(memory []byte) { copy(memory, d.take(len(memory))) }

func (d *decoder) value(v reflect.Value) {
	switch t := v.Type(); {
	case isScalar(t):
		d.fill(memoryOf(v))
	case t.Kind() == reflect.String:
		v.SetString(d.text())
	case t.Kind() == reflect.Array:
		d.elements(v)
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			d.value(field(v, i))
		}
	default:
		switch mark := d.number(); {
		case mark == isNil:
			v.SetZero()
		case mark == isUTC:
			v.Set(reflect.ValueOf(time.UTC))
		case mark > 0:
			v.Set(d.references[mark-1])
		case t.Kind() == reflect.Interface:
			held := reflect.New(d.dynamicType()).Elem()
			d.value(held)
			v.Set(held)
		default:
			made := d.reference(t).Convert(t)
			d.references = append(d.references, made)
			v.Set(made)
		}
	}
}

func (d *decoder) elements(v reflect.Value) {
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

//go:linkname typesBySpelling reflect.typesByString
func typesBySpelling(spelling string) []unsafe.Pointer

// dynamicType finds one that is private to a library, such as that of errors.New, among those linked into the program.
func (d *decoder) dynamicType() reflect.Type {
	if index := d.number(); index >= 0 {
		return d.Types[index]
	}
	typeAt := func(descriptor unsafe.Pointer) reflect.Type {
		return reflect.TypeOf(*(*any)(unsafe.Pointer(&[2]unsafe.Pointer{descriptor})))
	}
	spelling := d.text()
	if found := typesBySpelling(spelling); len(found) == 1 {
		return typeAt(found[0])
	}
	if found := typesBySpelling("*" + spelling); len(found) == 1 {
		return typeAt(found[0]).Elem()
	}
	panic(fmt.Sprintf("one has the private type %s; make it inside the func", spelling))
}

func (d *decoder) reference(t reflect.Type) (made reflect.Value) {
	later := func(read func()) { d.pending = append(d.pending, read) }
	switch t.Kind() {
	case reflect.Pointer:
		made = reflect.New(t.Elem())
		later(func() { d.value(made.Elem()) })
	case reflect.Slice:
		length := d.number()
		if made = reflect.MakeSlice(t, length, length); isScalar(t.Elem()) {
			d.fill(memoryOf(made))
		} else {
			later(func() { d.elements(made) })
		}
	case reflect.Map:
		length := d.number()
		made = reflect.MakeMapWithSize(t, length)
		later(func() {
			key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			for range length {
				d.value(key)
				d.value(element)
				made.SetMapIndex(key, element)
			}
		})
	default:
		fn, captured := d.Makers[d.number()]()
		made = reflect.ValueOf(fn)
		for _, address := range captured {
			later(func() { d.value(reflect.ValueOf(address).Elem()) })
		}
	}
	return made
}
