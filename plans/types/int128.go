package types

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// Int128 is a two's-complement integer, laid out as Arrow's decimal128 is.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128Of widens v.
func Int128Of(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Int128OfBig narrows v, and reports whether it fits in 127 bits and a sign.
func Int128OfBig(v *big.Int) (Int128, bool) {
	if v.BitLen() > 127 {
		return Int128{}, false
	}
	magnitude := new(big.Int).Abs(v)
	result := Int128{Lo: magnitude.Uint64()}
	result.Hi = magnitude.Rsh(magnitude, 64).Int64()
	if v.Sign() < 0 {
		result = result.Neg()
	}
	return result, true
}

// IsInt64 reports whether int64(a.Lo) is the whole value.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add wraps on overflow.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{Lo: ^a.Lo, Hi: ^a.Hi}.Add(Int128{Lo: 1}) }

// Compare returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	result := big.NewInt(a.Hi)
	return result.Lsh(result, 64).Add(result, new(big.Int).SetUint64(a.Lo))
}

// DecimalString prints a with scale digits after the point.
func (a Int128) DecimalString(scale int) string {
	return string(a.AppendDecimal(make([]byte, 0, 48), scale))
}

// AppendDecimal appends what DecimalString gives.
func (a Int128) AppendDecimal(text []byte, scale int) []byte {
	firstDigit := len(text) + int(uint64(a.Hi)>>63)
	if a.IsInt64() {
		text = strconv.AppendInt(text, int64(a.Lo), 10)
	} else {
		text = append(text, a.Big().String()...)
	}
	if scale <= 0 {
		return text
	}
	for len(text)-firstDigit <= scale {
		text = slices.Insert(text, firstDigit, '0')
	}
	text = append(text, 0)
	point := len(text) - 1 - scale
	for i := len(text) - 1; i > point; i-- {
		text[i] = text[i-1]
	}
	text[point] = '.'
	return text
}
