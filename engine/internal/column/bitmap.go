package column

import (
	"iter"
	"math/bits"

	"gospark/engine/internal/simd"
)

// Bitmap has a bit for each row, lowest first, as Arrow's do. Bits past the
// last row are unspecified.
type Bitmap []uint64

// Words returns the length of a Bitmap of that many rows.
func Words(rows int) int { return (rows + 63) >> 6 }

// Get returns a row's bit.
func (b Bitmap) Get(row int) bool { return b[row>>6]>>(uint(row)&63)&1 != 0 }

// Set sets a row's bit.
func (b Bitmap) Set(row int) { b[row>>6] |= 1 << (uint(row) & 63) }

// Clear clears a row's bit.
func (b Bitmap) Clear(row int) { b[row>>6] &^= 1 << (uint(row) & 63) }

// word returns the i-th word without the bits past rows.
func (b Bitmap) word(i, rows int) uint64 {
	if rest := rows - i<<6; rest < 64 {
		return b[i] & (1<<uint(rest) - 1)
	}
	return b[i]
}

// Count returns the number of set bits among the first rows.
func (b Bitmap) Count(rows int) int {
	count := 0
	for _, word := range b[:rows>>6] {
		count += bits.OnesCount64(word)
	}
	if rows&63 != 0 {
		count += bits.OnesCount64(b.word(rows>>6, rows))
	}
	return count
}

// CountNulls returns the number of clear bits among the first rows. A nil bitmap has none.
func (b Bitmap) CountNulls(rows int) int {
	if b == nil {
		return 0
	}
	return rows - b.Count(rows)
}

// Nulls gives the rows that CountNulls counts.
func (b Bitmap) Nulls(rows int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range min(len(b), Words(rows)) {
			for nulls := ^b[i]; nulls != 0; nulls &= nulls - 1 {
				if row := i<<6 + bits.TrailingZeros64(nulls); row >= rows || !yield(row) {
					return
				}
			}
		}
	}
}

// Selection lists the set bits among the first rows. It is never nil.
func (b Bitmap) Selection(rows int, s *Scratch) []int32 {
	selection := Alloc[int32](s, rows)
	return selection[:simd.Selection(selection, b, rows)]
}

// Intersect returns the rows that are valid in both, nil meaning all. It may return a or b.
func Intersect(a, b Bitmap, rows int, s *Scratch) Bitmap {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	both := Bitmap(Alloc[uint64](s, Words(rows)))
	for i := range both {
		both[i] = a[i] & b[i]
	}
	return both
}

func (b Bitmap) slice(from, to int, s *Scratch) Bitmap {
	if b == nil {
		return nil
	}
	first, shift := from>>6, uint(from)&63
	if shift == 0 {
		return b[first : first+Words(to-from)]
	}
	sliced := Bitmap(Alloc[uint64](s, Words(to-from)))
	for i := range sliced {
		sliced[i] = b[first+i] >> shift
		if first+i+1 < len(b) {
			sliced[i] |= b[first+i+1] << (64 - shift)
		}
	}
	return sliced
}

func (b Bitmap) take(rows []int32, s *Scratch) Bitmap {
	if b == nil {
		return nil
	}
	taken := Bitmap(Alloc[uint64](s, Words(len(rows))))
	simd.Lookup(taken, simd.Of(rows), b)
	return taken
}

// put copies the first rows of source, or set bits if it is nil, to the clear bits from at.
func (b Bitmap) put(at int, source Bitmap, rows int) {
	first, shift := at>>6, uint(at)&63
	for i := range Words(rows) {
		word := Bitmap{^uint64(0)}.word(0, rows-i<<6)
		if source != nil {
			word &= source[i]
		}
		b[first+i] |= word << shift
		if carried := word >> (64 - shift); carried != 0 {
			b[first+i+1] |= carried
		}
	}
}

// ZeroNulls sets the values of the rows that valid leaves out to zero.
func ZeroNulls[T Fixed](values []T, valid Bitmap) {
	var zero T
	FillNulls(values, valid, zero)
}

// FillNulls sets the values of the rows that valid leaves out.
func FillNulls[T Fixed](values []T, valid Bitmap, filler T) {
	for row := range valid.Nulls(len(values)) {
		values[row] = filler
	}
}
