package keys

import (
	"math"
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

const (
	// A sieve has a bit for each integer in its range while that takes no more than these.
	smallSieveBits = 1 << 23
	bitsPerKey     = 64
	bloomPerKey    = 16
	sparseShare    = 16
)

// Sieve passes every integer of a set, and few others. It is far smaller than
// a Table, so testing a scan's rows against it before a join is cheap.
type Sieve struct {
	least, greatest int64
	// An exact bitmap covers the integers from low to low+span.
	low  int64
	span uint64
	bits []uint64
	// shift is zero for an exact bitmap, and otherwise picks a Bloom filter's word from a hash.
	shift uint
}

// NewSieve returns a sieve of the values of v, a vector of Ints.
func NewSieve(arena *memory.Arena, v *column.Vector) *Sieve {
	var s column.Scratch
	least, greatest := v.Bounds(&s)
	low, high := least, greatest
	if low >= 0 && high < smallSieveBits {
		// With room for the values around the set too, a column's own values can index the bits.
		low, high = 0, 1<<bits.Len64(uint64(high))-1
	}
	sieve := &Sieve{least: least, greatest: greatest, low: low, span: uint64(high - low)}
	// A clear bit past the range stands for all that is outside it.
	words := int(sieve.span>>6) + 2
	if sieve.span > uint64(max(smallSieveBits, bitsPerKey*v.Len)) {
		sieve.shift = uint(bits.LeadingZeros64(uint64(v.Len*bloomPerKey/64 + 1)))
		words = 1 << (64 - sieve.shift)
	}
	sieve.bits = memory.MakeZeroed[uint64](arena, words)
	for from := 0; from < v.Len; from += column.BatchRows {
		s.Reset()
		piece := v.Slice(from, min(from+column.BatchRows, v.Len), &s)
		for row, value := range piece.Int64s(&s) {
			if !piece.IsNull(row) {
				word, mask := sieve.place(value)
				sieve.bits[word] |= mask
			}
		}
	}
	return sieve
}

// IsSparse reports whether the sieve of v, whose bounds are known, is a small bitmap with few of its bits set.
func IsSparse(v *column.Vector) bool {
	return v.Min >= 0 && v.Max < smallSieveBits && int64(v.Len)*sparseShare < v.Max-v.Min
}

// exact reports whether the sieve passes nothing outside its set.
func (f *Sieve) exact() bool { return f.shift == 0 }

func (f *Sieve) place(value int64) (word, mask uint64) {
	if f.exact() {
		offset := uint64(value - f.low)
		return offset >> 6, 1 << (offset & 63)
	}
	hash := mix(uint64(value)) * golden
	return hash >> (f.shift & 63), 1<<(hash>>8&63) | 1<<(hash>>14&63) | 1<<(hash>>20&63)
}

// Select returns those of rows, or of all if that is nil, whose values in v pass. What lies under a null may pass too.
func (f *Sieve) Select(v *column.Vector, rows []int32, s *column.Scratch) []int32 {
	if v.Bounded && (v.Max < f.least || v.Min > f.greatest) {
		return []int32{}
	}
	if v = v.Flatten(s); rows == nil && f.exact() && f.span < math.MaxInt32 {
		passed := column.Bitmap(column.Alloc[uint64](s, column.Words(v.Len)))
		simd.Lookup(passed, f.bitNumbers(v, s), f.bits)
		return passed.Selection(v.Len, s)
	}
	if rows == nil {
		rows = s.Sequence(0, v.Len)
	}
	passed := column.Alloc[int32](s, len(rows))
	switch v.Width {
	case 1:
		return sift(f, column.Raw[int8](v), rows, passed)
	case 2:
		return sift(f, column.Raw[int16](v), rows, passed)
	case 4:
		return sift(f, column.Raw[int32](v), rows, passed)
	}
	return sift(f, column.Raw[int64](v), rows, passed)
}

// bitNumbers gives the bit of each row of a flat vector. Often that is its own value.
func (f *Sieve) bitNumbers(v *column.Vector, s *column.Scratch) simd.Ints {
	if f.low == 0 && v.Width <= 4 {
		low, high := v.Min, v.Max
		if !v.Bounded || v.Valid != nil {
			low, high = simd.MinMax(v.Integers())
		}
		if low >= 0 && uint64(high) <= f.span {
			return v.Integers()
		}
	}
	numbers, low, outside := column.Alloc[int32](s, v.Len), f.low, f.span+1
	for row, value := range v.Int64s(s)[:len(numbers)] {
		numbers[row] = int32(min(uint64(value-low), outside))
	}
	return simd.Of(numbers)
}

func sift[T column.Integer](f *Sieve, values []T, rows, passed []int32) []int32 {
	n := 0
	if !f.exact() {
		for _, row := range rows {
			word, mask := f.place(int64(values[row]))
			passed[n] = row
			if f.bits[word]&mask == mask {
				n++
			}
		}
		return passed[:n]
	}
	low, span, set := f.low, f.span, f.bits
	for _, row := range rows {
		if offset := uint64(int64(values[row]) - low); offset <= span {
			passed[n] = row
			n += int(set[offset>>6] >> (offset & 63) & 1)
		}
	}
	return passed[:n]
}
