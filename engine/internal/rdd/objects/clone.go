package objects

import (
	"reflect"
	"unsafe"
)

// Clone returns values that share nothing writable with those of s. That is s itself if its type is not Mutable.
func (s Slice) Clone() Slice {
	if !s.Type.mutable {
		return s
	}
	cloned := s.Type.Concat([]Slice{s})
	cloned.Detach()
	return cloned
}

// Detach replaces all that the elements refer to with copies.
func (s Slice) Detach() {
	var c cloner
	for i := 0; i < s.Len && s.Type.mutable; i++ {
		c.detach(s.Type, s.At(i))
	}
}

// Compact is Detach that copies strings too, so that a short one does not keep alive the long one that it was cut from.
func (s Slice) Compact() {
	c := cloner{packs: true}
	for i := 0; i < s.Len && s.Type.pointers != nil; i++ {
		c.detach(s.Type, s.At(i))
	}
}

// Repeat returns n copies of the first element, which share nothing writable.
func (s Slice) Repeat(n int) Slice {
	copies := s.Take(make([]int32, n))
	for i := 0; i < n && s.Type.mutable; i++ {
		copies.Cut(i, i+1).Detach()
	}
	return copies
}

type cloner struct {
	nesting
	copies map[reference]unsafe.Pointer
	// If packs is set, strings are copied to the end of text.
	packs bool
	text  []byte
}

// largestSlab bounds the memory that one packed string keeps alive.
const largestSlab = 16 << 10

func (c *cloner) pack(s *string) {
	if len(*s) > cap(c.text)-len(c.text) {
		c.text = make([]byte, 0, max(len(*s), min(2*cap(c.text), largestSlab)))
	}
	if start := len(c.text); *s != "" {
		c.text = append(c.text, *s...)
		*s = unsafe.String(&c.text[start], len(*s))
	}
}

func (c *cloner) visits(t *Type) bool { return t.mutable || c.packs && t.pointers != nil && !t.handle }

func (c *cloner) detach(t *Type, p unsafe.Pointer) {
	if !c.visits(t) {
		return
	}
	switch t.kind {
	case reflect.String:
		c.pack((*string)(p))
	case reflect.Slice:
		c.detachSlice(t, (*sliceHeader)(p))
	case reflect.Pointer, reflect.Map:
		c.detachReference(t, (*unsafe.Pointer)(p))
	case reflect.Interface:
		if dynamic, held := t.inInterface(p); dynamic != nil && dynamic.mutable {
			copied := dynamic.copyOf(dynamic.value(held))
			c.detach(dynamic, copied)
			t.value(p).Set(dynamic.value(copied))
		}
	default:
		t.eachPart(p, c.detach)
	}
}

func (c *cloner) detachSlice(t *Type, slice *sliceHeader) {
	if slice.len == 0 {
		slice.cap = 0
		return
	}
	c.enter(t)
	copied := t.elem.Make(slice.len)
	t.elem.move(copied.data, slice.data, slice.len)
	for i := 0; i < copied.Len && c.visits(t.elem); i++ {
		c.detach(t.elem, copied.At(i))
	}
	slice.data, slice.cap = copied.data, slice.len
	c.leave()
}

func (c *cloner) detachReference(t *Type, place *unsafe.Pointer) {
	original := *place
	if original == nil {
		return
	}
	if copied, ok := c.copies[reference{original, t.Go}]; ok {
		*place = copied
		return
	}
	if *place = t.newReferent(); t.tracked() {
		if c.copies == nil {
			c.copies = map[reference]unsafe.Pointer{}
		}
		c.copies[reference{original, t.Go}] = *place
	}
	if t.kind == reflect.Pointer {
		t.elem.move(*place, original, 1)
		c.detach(t.elem, *place)
		return
	}
	entries := t.value(unsafe.Pointer(place))
	t.eachEntry(unsafe.Pointer(&original), func(key, value unsafe.Pointer) {
		c.detach(t.key, key)
		c.detach(t.elem, value)
		entries.SetMapIndex(t.key.value(key), t.elem.value(value))
	})
}

// newReferent returns an empty map, or a pointer to a zero value.
func (t *Type) newReferent() unsafe.Pointer {
	if t.kind == reflect.Map {
		return reflect.MakeMap(t.Go).UnsafePointer()
	}
	return t.elem.allocate()
}

// Bytes measures the elements and all that they refer to.
func (s Slice) Bytes() int64 {
	var m measurer
	m.addAll(s.Type, s.data, s.Len)
	return m.bytes
}

// mapOverhead is the size of a map's header.
const mapOverhead = 48

type measurer struct {
	nesting
	bytes int64
	seen  map[reference]bool
}

func (m *measurer) addAll(t *Type, p unsafe.Pointer, n int) {
	m.bytes += int64(n) * int64(t.size)
	for i := 0; i < n && t.pointers != nil; i++ {
		m.follow(t, t.at(p, i))
	}
}

func (m *measurer) follow(t *Type, p unsafe.Pointer) {
	if t.pointers == nil || t.handle {
		return
	}
	switch t.kind {
	case reflect.String:
		m.bytes += int64(len(*(*string)(p)))
	case reflect.Slice:
		m.enter(t)
		m.addAll(t.elem, (*sliceHeader)(p).data, (*sliceHeader)(p).len)
		m.leave()
	case reflect.Interface:
		if dynamic, held := t.inInterface(p); dynamic != nil {
			m.addAll(dynamic, held, 1)
		}
	case reflect.Pointer:
		if target := *(*unsafe.Pointer)(p); m.isNew(t, target) {
			m.addAll(t.elem, target, 1)
		}
	case reflect.Map:
		if m.isNew(t, *(*unsafe.Pointer)(p)) {
			m.bytes += mapOverhead
			t.eachEntry(p, func(key, value unsafe.Pointer) {
				m.addAll(t.key, key, 1)
				m.addAll(t.elem, value, 1)
			})
		}
	default:
		t.eachPart(p, m.follow)
	}
}

func (m *measurer) isNew(t *Type, target unsafe.Pointer) bool {
	if target == nil || !t.tracked() {
		return target != nil
	}
	if m.seen[reference{target, t.Go}] {
		return false
	}
	if m.seen == nil {
		m.seen = map[reference]bool{}
	}
	m.seen[reference{target, t.Go}] = true
	return true
}
