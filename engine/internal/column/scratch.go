package column

import (
	"unsafe"

	"gospark/plans/types"
)

// Scratch hands out the short-lived memory of one batch's work, and takes it all
// back at Reset, so that the same few cache lines serve every batch. The zero
// value is ready. It belongs to one goroutine.
type Scratch struct {
	words    slab[uint64]
	strings  slab[string]
	vectors  slab[Vector]
	pointers slab[*Vector]
}

type slab[T any] struct {
	items []T
	used  int
}

func (s *slab[T]) take(n int) []T {
	if s.used+n > len(s.items) || s.items == nil {
		// What was handed out keeps the old array alive. Doubling soon fits a whole batch.
		s.items, s.used = make([]T, max(2*len(s.items), n, 8)), 0
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

// Reset ends the life of all that the scratch handed out.
func (s *Scratch) Reset() {
	s.words.used, s.strings.used, s.vectors.used, s.pointers.used = 0, 0, 0, 0
}

// Used returns at least half of the bytes of values that were handed out since Reset.
func (s *Scratch) Used() int { return 8*s.words.used + 16*s.strings.used }

// Fixed is a value without pointers.
type Fixed interface {
	~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | types.Int128 | Span
}

// Alloc returns n values of unspecified content. It is never nil.
func Alloc[T Fixed](s *Scratch, n int) []T {
	var zero T
	words := s.words.take(n*int(unsafe.Sizeof(zero))/8 + 1)
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), n)
}

// Strings returns n strings, each of which the caller must set.
func (s *Scratch) Strings(n int) []string { return s.strings.take(n) }

// Vectors returns n pointers, each of which the caller must set.
func (s *Scratch) Vectors(n int) []*Vector { return s.pointers.take(n) }

// String copies bytes into the scratch.
func (s *Scratch) String(bytes []byte) string {
	kept := Alloc[byte](s, len(bytes))
	copy(kept, bytes)
	return unsafe.String(unsafe.SliceData(kept), len(kept))
}

// Bitmap returns a bitmap with every bit equal to set.
func (s *Scratch) Bitmap(rows int, set bool) Bitmap {
	bitmap := Bitmap(Alloc[uint64](s, Words(rows)))
	if set {
		fill(bitmap, ^uint64(0))
	} else {
		clear(bitmap)
	}
	return bitmap
}

// Vector returns a copy of v's header, without its identity.
func (s *Scratch) Vector(v *Vector) *Vector {
	header := &s.vectors.take(1)[0]
	*header = *v
	header.ID, header.Lasting = 0, false
	return header
}

// Sequence returns from, from+1, … up to to.
func (s *Scratch) Sequence(from, to int) []int32 {
	rows := Alloc[int32](s, to-from)
	for i := range rows {
		rows[i] = int32(from + i)
	}
	return rows
}

// fill doubles what it has written, since copying is vectorised and a loop is not.
func fill[T any](values []T, value T) {
	const looped = 32
	for i := range values[:min(len(values), looped)] {
		values[i] = value
	}
	for done := looped; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}
