package column

import (
	"math"

	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// Narrowed returns Wides as 64-bit integers if every value fits, and otherwise v.
func (v *Vector) Narrowed(s *Scratch) *Vector {
	if v.IsNarrow() {
		return v
	}
	narrow := Alloc[int64](s, v.Len)
	for row, value := range Raw[types.Int128](v.Flatten(s)) {
		if !value.IsInt64() && !v.IsNull(row) {
			return v
		}
		narrow[row] = int64(value.Lo)
	}
	return Of(v.Type, narrow, v.Valid, s)
}

// Bounds returns limits on what Int64s reads outside nulls: the known ones, or else exact ones.
func (v *Vector) Bounds(s *Scratch) (low, high int64) {
	if v.Bounded {
		return v.Min, v.Max
	}
	return v.exactBounds(s)
}

// LooseBounds is Bounds at little cost: what lies under nulls, or unused in a dictionary, may widen them.
func (v *Vector) LooseBounds() (low, high int64) {
	switch {
	case v.Bounded:
		return v.Min, v.Max
	case v.Base != nil:
		return v.Base.LooseBounds()
	case v.Len == 0:
		return 0, 0
	}
	return simd.MinMax(v.Integers())
}

// exactBounds gives zeros for a vector without values.
func (v *Vector) exactBounds(s *Scratch) (low, high int64) {
	if v.Valid == nil && v.Encoding == Flat && v.Len > 0 {
		return simd.MinMax(v.Integers())
	}
	first := 0
	for first < v.Len && v.IsNull(first) {
		first++
	}
	if first == v.Len {
		return 0, 0
	}
	values := append(Alloc[int64](s, v.Len)[:0], v.Int64s(s)...)
	FillNulls(values, v.Valid, values[first])
	return simd.MinMax(simd.Of(values))
}

// WidthFor returns the fewest bytes that hold every integer from low to high.
func WidthFor(low, high int64) int {
	switch {
	case low >= math.MinInt8 && high <= math.MaxInt8:
		return 1
	case low >= math.MinInt16 && high <= math.MaxInt16:
		return 2
	case low >= math.MinInt32 && high <= math.MaxInt32:
		return 4
	}
	return 8
}

// WithBounds returns v with its bounds known, if it holds narrow integers.
func (v *Vector) WithBounds(s *Scratch) *Vector {
	if class := v.Class(); v.Bounded || class != Ints && class != Wides || !v.IsNarrow() {
		return v
	}
	bounded := s.Vector(v)
	bounded.Bounded = true
	if v.Len <= 2*BatchRows {
		bounded.Min, bounded.Max = v.exactBounds(s)
		return bounded
	}
	bounded.Min, bounded.Max = math.MaxInt64, math.MinInt64
	var working Scratch
	for from := 0; from < v.Len; from += BatchRows {
		working.Reset()
		low, high := v.Slice(from, min(from+BatchRows, v.Len), &working).exactBounds(&working)
		bounded.Min, bounded.Max = min(bounded.Min, low), max(bounded.Max, high)
	}
	return bounded
}
