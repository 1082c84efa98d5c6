// Package keys hashes and numbers the keys of groups, joins and shuffles. It
// may import column, memory, simd and plans.
//
// A key of any types is first turned into a few integers, its lanes, so that one
// table serves them all and can pack them into a single word when their ranges allow.
package keys

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// lane is one integer for each row. Nil values are all zero, and cost nothing.
type lane struct {
	values    []int64
	low, high int64
	// valid is nil without nulls. What lies under a null is unspecified, and may be outside low and high.
	valid column.Bitmap
}

// filled returns the values with filler under the nulls.
func (l lane) filled(filler int64, s *column.Scratch) []int64 {
	if l.valid == nil {
		return l.values
	}
	values := append(column.Alloc[int64](s, len(l.values))[:0], l.values...)
	column.FillNulls(values, l.valid, filler)
	return values
}

// within has a bit for each row that is from low to high, or null.
func (l lane) within(low, high int64, rows int, s *column.Scratch) column.Bitmap {
	bits := column.Bitmap(column.Alloc[uint64](s, column.Words(rows)))
	simd.Range(bits, simd.Of(l.orZeros(rows, s)), low, high)
	for i := range l.valid[:min(len(l.valid), len(bits))] {
		bits[i] |= ^l.valid[i]
	}
	return bits
}

// without has a bit for each row but those that hold value, and is nil if that is all of them.
func (l lane) without(value int64, s *column.Scratch) column.Bitmap {
	if value < l.low || value > l.high {
		return nil
	}
	rows := len(l.values)
	holding := column.Intersect(l.within(value, value, rows, s), l.valid, rows, s)
	if holding.Count(rows) == 0 {
		return nil
	}
	return holding.Not(rows, s)
}

// The lanes of one column.
const (
	valueLane = iota
	// highLane is what a 128-bit value has beyond its low word's sign.
	highLane
	lanesPerColumn
)

// numbering gives strings their value lane.
type numbering struct {
	number column.Numbering
	// count, if not nil, says that the numbers run from 0 up to it.
	count func() int
}

// toLanes fills the lanes of one column.
func toLanes(lanes []lane, v *column.Vector, interner *column.Interner, strings numbering, s *column.Scratch) {
	clear(lanes)
	value := lane{low: math.MinInt64, high: math.MaxInt64}
	switch v.Class() {
	case column.Bools:
		value = lane{values: v.OrderKeys(s), high: 1}
	case column.Floats:
		value.values = v.OrderKeys(s)
	case column.Ints, column.Wides:
		if v = v.Narrowed(s); v.IsNarrow() {
			value = integerLane(v, s)
		} else {
			value.values, lanes[highLane] = splitWides(v, s)
		}
	default:
		value.values = stringIDs(v, interner, strings.number, s)
		if strings.count != nil {
			value.low, value.high = 0, int64(max(0, strings.count()-1))
		}
	}
	if v.Valid != nil && v.Valid.Count(v.Len) < v.Len {
		value.valid = v.Valid
	}
	lanes[valueLane] = value
}

func integerLane(v *column.Vector, s *column.Scratch) lane {
	result := lane{values: v.Int64s(s)}
	result.low, result.high = v.Bounds(s)
	return result
}

func splitWides(v *column.Vector, s *column.Scratch) (low []int64, high lane) {
	low = column.Alloc[int64](s, v.Len)
	high = lane{values: column.Alloc[int64](s, v.Len), low: math.MinInt64, high: math.MaxInt64}
	for row, value := range v.Int128s(s) {
		low[row], high.values[row] = int64(value.Lo), value.Hi-int64(value.Lo)>>63
	}
	column.ZeroNulls(high.values, v.Valid)
	return low, high
}

// stringIDs numbers strings, and arrays and maps by their key bytes.
func stringIDs(v *column.Vector, interner *column.Interner, number column.Numbering, s *column.Scratch) []int64 {
	if v.Class() == column.Strings {
		return interner.IDs(v, number, s)
	}
	encoded := s.Strings(v.Len)
	var key []byte
	for row := range encoded {
		key = column.AppendKey(key[:0], v, row)
		encoded[row] = s.String(key)
	}
	return number(encoded, s)
}

// fromLanes is the inverse of toLanes for the classes that need no numbering.
func fromLanes(t types.DataType, values, high []int64, s *column.Scratch) *column.Vector {
	switch class := column.ClassOf(t); {
	case class == column.Bools:
		vector := column.OfBools(nonZero(values, s), len(values), nil, s)
		vector.Type = t
		return vector
	case class == column.Floats:
		numbers := column.Alloc[float64](s, len(values))
		for row, key := range values {
			numbers[row] = column.FloatOfKey(key)
		}
		return column.Of(t, numbers, nil, s)
	case high != nil:
		wides := column.Alloc[types.Int128](s, len(values))
		for row, low := range values {
			wides[row] = types.Int128{Lo: uint64(low), Hi: high[row] + low>>63}
		}
		return column.Of(t, wides, nil, s)
	}
	return column.Of(t, values, nil, s)
}

func nonZero(values []int64, s *column.Scratch) column.Bitmap {
	bits := s.Bitmap(len(values), false)
	for row, value := range values {
		bits[row>>6] |= uint64(value) << (uint(row) & 63)
	}
	return bits
}
