// Package sorting orders rows by their keys. It may import column, memory, simd and plans.
package sorting

import (
	"encoding/binary"
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
)

// Order is the direction and null placement of each key.
type Order []*expr.SortOrder

// Compare orders row i of the keys a and row j of the keys b.
func (o Order) Compare(a []*column.Vector, i int, b []*column.Vector, j int) int {
	for k, key := range o {
		order := column.Compare(a[k], i, b[k], j)
		if order == 0 {
			continue
		}
		reversed := key.Descending
		if a[k].IsNull(i) || b[k].IsNull(j) {
			reversed = !key.NullsFirst
		}
		if reversed {
			return -order
		}
		return order
	}
	return 0
}

// Comparer returns Compare for the first key alone.
func (o Order) Comparer(a, b *column.Vector) func(i, j int) int {
	compare := column.Comparer(a, b)
	if !o[0].Descending && o[0].NullsFirst {
		return compare
	}
	return func(i, j int) int {
		if hasNull := a.IsNull(i) || b.IsNull(j); hasNull && !o[0].NullsFirst || !hasNull && o[0].Descending {
			return -compare(i, j)
		}
		return compare(i, j)
	}
}

// Prefixes returns a word for each row of the first key. A row with a lesser
// word sorts first; equal words decide nothing.
func (o Order) Prefixes(first *column.Vector, s *column.Scratch) []uint64 {
	words := column.Alloc[uint64](s, first.Len)
	switch first.Class() {
	case column.Wides:
		for row, value := range first.Int128s(s) {
			words[row] = uint64(int64(value.Lo)) ^ signBit
			if !value.IsInt64() {
				words[row] = ^uint64(value.Hi >> 63)
			}
		}
	case column.Lists, column.Structs:
		clear(words)
	case column.Strings:
		for row, value := range first.Strings(s) {
			words[row] = stringWord(value)
		}
	default:
		simd.Affine(memory.Cast[int64](words), simd.Of(first.OrderKeys(s)), 1, math.MinInt64)
	}
	if o[0].Descending {
		invert(words)
	}
	nullWord := ^uint64(0)
	if o[0].NullsFirst {
		nullWord = 0
	}
	column.FillNulls(words, first.Valid, nullWord)
	return words
}

const (
	signBit = 1 << 63
	// wordBytes of a string fit in a word, above a byte that says how many there were.
	wordBytes = 7
)

func stringWord(rest string) uint64 {
	if len(rest) > wordBytes {
		return binary.BigEndian.Uint64([]byte(rest[:8]))&^0xff | (wordBytes + 1)
	}
	var bytes [8]byte
	copy(bytes[:wordBytes], rest)
	bytes[wordBytes] = byte(len(rest))
	return binary.BigEndian.Uint64(bytes[:])
}

func invert(words []uint64) {
	for i := range words {
		words[i] = ^words[i]
	}
}
