// Package sorting orders rows by their keys. It may import column, memory and plans.
package sorting

import (
	"encoding/binary"

	"gospark/engine/internal/column"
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
	default:
		readWords(words, first, 0, s)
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

// readWords gives the depth-th word of each value: values order as their words do, one after another.
func readWords(words []uint64, v *column.Vector, depth int, s *column.Scratch) {
	switch class := v.Class(); {
	case class == column.Bools:
		bits := v.Bools(s)
		for row := range words {
			words[row] = bits[row>>6] >> (uint(row) & 63) & 1
		}
	case class == column.Floats:
		for row, value := range v.Float64s(s) {
			words[row] = uint64(column.FloatKey(value)) ^ signBit
		}
	case class == column.Strings:
		for row, value := range v.Strings(s) {
			words[row] = stringWord(value[min(depth*wordBytes, len(value)):])
		}
	case v.IsNarrow():
		for row, value := range v.Int64s(s) {
			words[row] = uint64(value) ^ signBit
		}
	default:
		for row, value := range v.Int128s(s) {
			words[row] = [2]uint64{uint64(value.Hi) ^ signBit, value.Lo}[depth]
		}
	}
}

func stringWord(rest string) uint64 {
	var bytes [8]byte
	copy(bytes[:wordBytes], rest)
	bytes[wordBytes] = byte(min(len(rest), wordBytes+1))
	return binary.BigEndian.Uint64(bytes[:])
}

// hasNextWord reports whether values that share their depth-th word can still differ.
func hasNextWord(v *column.Vector, depth int, word uint64) bool {
	switch v.Class() {
	case column.Strings:
		return byte(word) > wordBytes
	case column.Wides:
		return depth == 0 && !v.IsNarrow()
	}
	return false
}

func invert(words []uint64) {
	for i := range words {
		words[i] = ^words[i]
	}
}
