package objects

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// Codec serializes values of any type without loss, for this process to read again.
// What has no bytes, such as a func or the type in an interface, stays in the Codec.
// Goroutines may Decode at once, but not while one Encodes.
type Codec struct {
	handles []unsafe.Pointer
	numbers map[unsafe.Pointer]int
}

// Encode appends the elements of s.
func (c *Codec) Encode(bytes []byte, s Slice) []byte {
	w := writer{Codec: c, bytes: bytes}
	w.all(s.Type, s.data, s.Len)
	return w.bytes
}

// Decode reads n values that Encode wrote, and returns the bytes after them. Its strings
// point into bytes, which must therefore be on the Go heap and never change.
func (c *Codec) Decode(bytes []byte, t *Type, n int) (Slice, []byte) {
	r, s := reader{Codec: c, bytes: bytes}, t.Make(n)
	r.all(t, s.data, n)
	return s, r.bytes
}

// The marks before a pointer or a map. A greater one counts the references that came before the one it repeats.
const (
	nilReference = iota
	newReference
	firstRepeat
)

type writer struct {
	*Codec
	nesting
	bytes []byte
	seen  map[reference]int
}

func (w *writer) number(n int) { w.bytes = binary.AppendUvarint(w.bytes, uint64(n)) }

func (w *writer) handle(p unsafe.Pointer) {
	number, ok := w.numbers[p]
	if !ok {
		if w.numbers == nil {
			w.numbers = map[unsafe.Pointer]int{}
		}
		number = len(w.handles)
		w.numbers[p], w.handles = number, append(w.handles, p)
	}
	w.number(number)
}

func (w *writer) all(t *Type, p unsafe.Pointer, n int) {
	if t.pointers == nil {
		w.bytes = append(w.bytes, unsafe.Slice((*byte)(p), n*int(t.size))...)
		return
	}
	for i := range n {
		w.one(t, t.at(p, i))
	}
}

func (w *writer) one(t *Type, p unsafe.Pointer) {
	switch {
	case t.pointers == nil:
		w.all(t, p, 1)
	case t.handle:
		w.handle(*(*unsafe.Pointer)(p))
	case t.kind == reflect.String:
		w.number(len(*(*string)(p)))
		w.bytes = append(w.bytes, *(*string)(p)...)
	case t.kind == reflect.Slice:
		w.slice(t, (*sliceHeader)(p))
	case t.kind == reflect.Interface:
		dynamic, held := t.inInterface(p)
		if w.handle(unsafe.Pointer(dynamic)); dynamic != nil {
			w.one(dynamic, held)
		}
	case t.kind == reflect.Pointer, t.kind == reflect.Map:
		w.reference(t, p)
	default:
		t.eachPart(p, w.one)
	}
}

func (w *writer) slice(t *Type, slice *sliceHeader) {
	if slice.data == nil {
		w.number(0)
		return
	}
	w.enter(t)
	w.number(slice.len + 1)
	w.all(t.elem, slice.data, slice.len)
	w.leave()
}

func (w *writer) reference(t *Type, p unsafe.Pointer) {
	target := *(*unsafe.Pointer)(p)
	if earlier, ok := w.seen[reference{target, t.Go}]; ok {
		w.number(firstRepeat + earlier)
		return
	} else if target == nil {
		w.number(nilReference)
		return
	}
	if w.number(newReference); t.tracked() {
		if w.seen == nil {
			w.seen = map[reference]int{}
		}
		w.seen[reference{target, t.Go}] = len(w.seen)
	}
	if t.kind == reflect.Pointer {
		w.one(t.elem, target)
		return
	}
	w.number(t.value(p).Len())
	t.eachEntry(p, func(key, value unsafe.Pointer) {
		w.one(t.key, key)
		w.one(t.elem, value)
	})
}

type reader struct {
	*Codec
	bytes []byte
	seen  []unsafe.Pointer
}

func (r *reader) number() int {
	n, size := binary.Uvarint(r.bytes)
	r.bytes = r.bytes[size:]
	return int(n)
}

func (r *reader) next(n int) []byte {
	next := r.bytes[:n]
	r.bytes = r.bytes[n:]
	return next
}

func (r *reader) all(t *Type, p unsafe.Pointer, n int) {
	if t.pointers == nil {
		copy(unsafe.Slice((*byte)(p), n*int(t.size)), r.next(n*int(t.size)))
		return
	}
	for i := range n {
		r.one(t, t.at(p, i))
	}
}

func (r *reader) one(t *Type, p unsafe.Pointer) {
	switch {
	case t.pointers == nil:
		r.all(t, p, 1)
	case t.handle:
		*(*unsafe.Pointer)(p) = r.handles[r.number()]
	case t.kind == reflect.String:
		if text := r.next(r.number()); len(text) > 0 {
			*(*string)(p) = unsafe.String(&text[0], len(text))
		}
	case t.kind == reflect.Slice:
		if n := r.number() - 1; n >= 0 {
			elements := t.elem.Make(n)
			r.all(t.elem, elements.data, n)
			*(*sliceHeader)(p) = sliceHeader{elements.data, n, n}
		}
	case t.kind == reflect.Interface:
		if dynamic := (*Type)(r.handles[r.number()]); dynamic != nil {
			held := dynamic.allocate()
			r.one(dynamic, held)
			t.value(p).Set(dynamic.value(held))
		}
	case t.kind == reflect.Pointer, t.kind == reflect.Map:
		r.reference(t, (*unsafe.Pointer)(p))
	default:
		t.eachPart(p, r.one)
	}
}

func (r *reader) reference(t *Type, place *unsafe.Pointer) {
	if mark := r.number(); mark >= firstRepeat {
		*place = r.seen[mark-firstRepeat]
		return
	} else if mark == nilReference {
		return
	}
	if *place = t.newReferent(); t.tracked() {
		r.seen = append(r.seen, *place)
	}
	if t.kind == reflect.Pointer {
		r.one(t.elem, *place)
		return
	}
	entries := t.value(unsafe.Pointer(place))
	for range r.number() {
		key, value := t.key.allocate(), t.elem.allocate()
		r.one(t.key, key)
		r.one(t.elem, value)
		entries.SetMapIndex(t.key.value(key), t.elem.value(value))
	}
}
