package decimal

import (
	"cmp"
	"math/bits"

	"gospark/plans/types"
)

// magnitude is an unsigned 128-bit integer.
type magnitude struct{ hi, lo uint64 }

func magnitudeOf(v types.Int128) magnitude {
	v = Abs(v)
	return magnitude{hi: uint64(v.Hi), lo: v.Lo}
}

func (m magnitude) signed(negative bool) types.Int128 {
	v := types.Int128{Lo: m.lo, Hi: int64(m.hi)}
	if negative {
		return v.Neg()
	}
	return v
}

func (m magnitude) compare(other magnitude) int {
	if m.hi != other.hi {
		return cmp.Compare(m.hi, other.hi)
	}
	return cmp.Compare(m.lo, other.lo)
}

// times multiplies, and reports whether the product fits in 127 bits.
func (m magnitude) times(other magnitude) (magnitude, bool) {
	if other.hi != 0 {
		m, other = other, m
	}
	hi, lo := bits.Mul64(m.lo, other.lo)
	over, middle := bits.Mul64(m.hi, other.lo)
	hi, carry := bits.Add64(hi, middle, 0)
	return magnitude{hi: hi, lo: lo}, other.hi|over|carry|hi>>63 == 0
}
