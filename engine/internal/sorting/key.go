// Package sorting orders rows by their keys. It may import column, memory, simd and plans.
package sorting

import (
	"math"
	"math/bits"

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

// Comparer returns Compare for two lists of keys, with the choices that do not depend on the rows made once.
func (o Order) Comparer(a, b []*column.Vector) func(i, j int) int {
	key, left, right, ascending := o[0], a[0], b[0], column.Comparer(a[0], b[0])
	first := ascending
	if key.Descending || !key.NullsFirst {
		first = func(i, j int) int {
			if hasNull := left.IsNull(i) || right.IsNull(j); hasNull && !key.NullsFirst || !hasNull && key.Descending {
				return -ascending(i, j)
			}
			return ascending(i, j)
		}
	}
	if len(o) == 1 {
		return first
	}
	rest := o[1:].Comparer(a[1:], b[1:])
	return func(i, j int) int {
		if order := first(i, j); order != 0 {
			return order
		}
		return rest(i, j)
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
		if part := firstPart(first.Flatten(s), s); part != nil {
			words = Order{{NullsFirst: true}}.Prefixes(part, s)
		} else {
			clear(words)
		}
	case column.Strings:
		words = first.Prefixes(s)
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

// firstPart gives the first field of structs, or the first element of lists, which is NULL in an empty one.
func firstPart(v *column.Vector, s *column.Scratch) *column.Vector {
	switch {
	case len(v.Children) == 0:
		return nil
	case v.Class() == column.Structs:
		return v.Children[0]
	}
	elements := column.Alloc[int32](s, v.Len)
	for row, span := range v.Spans[:v.Len] {
		elements[row] = span.Start | (span.Len-1)>>31
	}
	return v.Children[0].TakeOrNull(elements, s)
}

const signBit = 1 << 63

func invert(words []uint64) {
	for i := range words {
		words[i] = ^words[i]
	}
}

// CountUpTo is a binary search without branches on the data, which would be mispredicted half the time.
func CountUpTo(sorted []uint64, word uint64) int {
	at := 0
	for size := len(sorted); size > 0; size /= 2 {
		_, above := bits.Sub64(word, sorted[at+size/2], 0)
		at += (size - size/2) & (int(above) - 1)
	}
	return at
}
