// Package decimal computes with decimals of up to 38 digits, each an unscaled
// types.Int128 and a scale. It may import plans.
//
// A result is exact before it is rounded once. One that is not ok has more than 38 digits.
package decimal

import (
	"math/big"
	"math/bits"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Rounding says where a value between two results goes.
type Rounding uint8

// The rounding modes, named as Java's are.
const (
	HalfUp Rounding = iota
	HalfEven
	Floor
	Ceiling
	Down
)

// MaxInt64Digits is the most digits that always fit an int64.
const MaxInt64Digits = 18

var powers = func() (table [types.MaxPrecision + 1]magnitude) {
	table[0].lo = 1
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].times(magnitude{lo: 10})
	}
	return table
}()

// Pow10 returns 10^n for n from 0 to 38.
func Pow10(n int) types.Int128 { return powers[n].signed(false) }

// Fits reports whether v has at most that many digits.
func Fits(v types.Int128, precision int) bool { return magnitudeOf(v).compare(powers[precision]) < 0 }

// Abs returns v without its sign.
func Abs(v types.Int128) types.Int128 {
	if v.Hi < 0 {
		return v.Neg()
	}
	return v
}

// Sign returns -1, 0 or 1.
func Sign(v types.Int128) int { return v.Compare(types.Int128{}) }

// OutOfRange is the error for a value, given as text, that t cannot hold.
func OutOfRange(text string, t types.DecimalType) error {
	return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
		"%s cannot be represented as Decimal(%d, %d). Use a wider type, or a try_ function to get NULL instead.",
		text, t.Precision, t.Scale)
}

// Rescale gives v another scale, which may be negative.
func Rescale(v types.Int128, from, to int, mode Rounding) (types.Int128, bool) {
	if result, ok := shiftAndDivide(magnitudeOf(v), magnitude{lo: 1}, to-from, v.Hi < 0, mode); ok {
		return result, Fits(result, types.MaxPrecision)
	}
	// Past this distance every value overflows, or is less than a half, alike.
	const far = 2 * types.MaxPrecision
	return divideBig(v.Big(), big.NewInt(1), min(max(to-from, -far), far), mode)
}

// Add returns a+b at scale.
func Add(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool) {
	common := max(aScale, bScale)
	if x, y, ok := align(a, aScale, b, bScale); ok {
		if sum := x.Add(y); (sum.Hi^x.Hi)&(sum.Hi^y.Hi) >= 0 {
			return Rescale(sum, common, scale, HalfUp)
		}
	}
	sum := shiftBig(a.Big(), common-aScale)
	return divideBig(sum.Add(sum, shiftBig(b.Big(), common-bScale)), big.NewInt(1), scale-common, HalfUp)
}

// Multiply returns a*b at scale.
func Multiply(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool) {
	shift := scale - aScale - bScale
	if product, ok := magnitudeOf(a).times(magnitudeOf(b)); ok {
		if result, ok := shiftAndDivide(product, magnitude{lo: 1}, shift, a.Hi^b.Hi < 0, HalfUp); ok {
			return result, Fits(result, types.MaxPrecision)
		}
	}
	product := a.Big()
	return divideBig(product.Mul(product, b.Big()), big.NewInt(1), shift, HalfUp)
}

// Divide returns a/b at scale. b is not zero.
func Divide(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool) {
	return divide(a, b, scale-aScale+bScale, HalfUp)
}

// Quotient returns the whole part of a/b. b is not zero.
func Quotient(a types.Int128, aScale int, b types.Int128, bScale int) (types.Int128, bool) {
	return divide(a, b, bScale-aScale, Down)
}

// Remainder returns a%b, with a's sign, at scale. b is not zero.
func Remainder(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool) {
	common := max(aScale, bScale)
	if x, y, ok := align(a, aScale, b, bScale); ok && x.IsInt64() && y.IsInt64() {
		return Rescale(types.Int128Of(int64(x.Lo)%int64(y.Lo)), common, scale, HalfUp)
	}
	rest := shiftBig(a.Big(), common-aScale)
	return divideBig(rest.Rem(rest, shiftBig(b.Big(), common-bScale)), big.NewInt(1), scale-common, HalfUp)
}

// align gives a and b the larger of their scales.
func align(a types.Int128, aScale int, b types.Int128, bScale int) (x, y types.Int128, ok bool) {
	switch {
	case aScale < bScale:
		a, ok = Rescale(a, aScale, bScale, Down)
	case aScale > bScale:
		b, ok = Rescale(b, bScale, aScale, Down)
	default:
		ok = true
	}
	return a, b, ok
}

func divide(a, b types.Int128, shift int, mode Rounding) (types.Int128, bool) {
	if result, ok := shiftAndDivide(magnitudeOf(a), magnitudeOf(b), shift, a.Hi^b.Hi < 0, mode); ok {
		return result, Fits(result, types.MaxPrecision)
	}
	return divideBig(a.Big(), b.Big(), shift, mode)
}

// shiftAndDivide returns a*10^shift/b, unless that needs a dividend past 127 bits or a divisor past 64.
func shiftAndDivide(a, b magnitude, shift int, negative bool, mode Rounding) (types.Int128, bool) {
	ok := max(shift, -shift) < len(powers)
	if ok && shift > 0 {
		a, ok = a.times(powers[shift])
	} else if ok && shift < 0 {
		b, ok = b.times(powers[-shift])
	}
	if !ok || b.hi != 0 {
		return types.Int128{}, false
	}
	if b.lo == 1 {
		return a.signed(negative), true
	}
	var quotient magnitude
	rest := a.hi
	if rest >= b.lo {
		quotient.hi, rest = a.hi/b.lo, a.hi%b.lo
	}
	quotient.lo, rest = bits.Div64(rest, a.lo, b.lo)
	if rest != 0 && mode.awayFromZero(magnitude{lo: rest}.compare(magnitude{lo: b.lo - rest}), negative, quotient.lo&1 == 1) {
		quotient = magnitudeOf(quotient.signed(false).Add(types.Int128{Lo: 1}))
	}
	return quotient.signed(negative), true
}

// divideBig is shiftAndDivide for operands of any size, which it overwrites.
func divideBig(a, b *big.Int, shift int, mode Rounding) (types.Int128, bool) {
	negative := a.Sign()*b.Sign() < 0
	shiftBig(a.Abs(a), shift)
	shiftBig(b.Abs(b), -shift)
	quotient, rest := a.QuoRem(a, b, new(big.Int))
	if rest.Sign() != 0 && mode.awayFromZero(rest.Lsh(rest, 1).Cmp(b), negative, quotient.Bit(0) == 1) {
		quotient.Add(quotient, big.NewInt(1))
	}
	if negative {
		quotient.Neg(quotient)
	}
	result, ok := types.Int128OfBig(quotient)
	return result, ok && Fits(result, types.MaxPrecision)
}

// shiftBig multiplies v by 10^digits if digits is positive.
func shiftBig(v *big.Int, digits int) *big.Int {
	if digits <= 0 {
		return v
	}
	return v.Mul(v, types.PowerOfTen(digits))
}

// awayFromZero decides for an inexact quotient whose remainder compares with a half as given.
func (mode Rounding) awayFromZero(half int, negative, odd bool) bool {
	switch mode {
	case HalfUp:
		return half >= 0
	case HalfEven:
		return half > 0 || half == 0 && odd
	case Floor:
		return negative
	case Ceiling:
		return !negative
	}
	return false
}
