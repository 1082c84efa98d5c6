package decimal

import (
	"errors"
	"math"
	"math/bits"
	"strconv"

	"gospark/plans/types"
)

// The ways in which Parse fails.
var (
	ErrSyntax = errors.New("not a decimal number")
	// ErrRange is for a number that has more than 38 digits at the scale asked for.
	ErrRange = errors.New("too many digits for a decimal")
)

// Parse reads a number such as -12.50 or 1e3, and rounds it half up to scale.
func Parse(text string, scale int) (types.Int128, error) {
	negative := text != "" && text[0] == '-'
	if negative || text != "" && text[0] == '+' {
		text = text[1:]
	}
	whole, rest := leadingDigits(text)
	var fraction string
	if rest != "" && rest[0] == '.' {
		fraction, rest = leadingDigits(rest[1:])
	}
	if len(whole)+len(fraction) == 0 {
		return types.Int128{}, ErrSyntax
	}
	if rest != "" {
		exponent, err := strconv.ParseInt(rest[1:], 10, 32)
		if rest[0]|0x20 != 'e' || err != nil {
			return types.Int128{}, ErrSyntax
		}
		scale += int(exponent)
	}
	value, ok := readDigits(whole, fraction, len(whole)+scale)
	if !ok {
		return types.Int128{}, ErrRange
	}
	if negative {
		value = value.Neg()
	}
	return value, nil
}

func leadingDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// readDigits reads the first count digits of whole, fraction and endless zeros, rounded by the next.
func readDigits(whole, fraction string, count int) (types.Int128, bool) {
	var value types.Int128
	for i := 0; i <= count; i++ {
		var digit uint64
		switch {
		case i < len(whole):
			digit = uint64(whole[i] - '0')
		case i < len(whole)+len(fraction):
			digit = uint64(fraction[i-len(whole)] - '0')
		case value == types.Int128{}:
			return value, true
		}
		switch {
		case i == count:
			value = value.Add(types.Int128{Lo: digit / 5})
		case i < MaxInt64Digits:
			value.Lo = value.Lo*10 + digit
		case Fits(value, types.MaxPrecision-1):
			shifted, _ := magnitudeOf(value).times(magnitude{lo: 10})
			value = shifted.signed(false).Add(types.Int128{Lo: digit})
		default:
			return value, false
		}
	}
	return value, Fits(value, types.MaxPrecision)
}

// exactPowers is the number of powers of ten that a float64 holds exactly.
const exactPowers = 23

// FromFloat rounds the shortest decimal form of f half up to scale. NaN and the infinities are not ok.
func FromFloat(f float64, scale int) (types.Int128, bool) {
	if scale >= 0 && scale < exactPowers {
		// The product's error is far too small to carry it across a half from this distance.
		scaled := f * math.Pow10(scale)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1<<44 && math.Abs(scaled-nearest) < 0.49 {
			return types.Int128Of(int64(nearest)), true
		}
	}
	value, err := Parse(strconv.FormatFloat(f, 'e', -1, 64), scale)
	return value, err == nil
}

// ToFloat returns the float64 nearest to v.
func ToFloat(v types.Int128, scale int) float64 {
	m := magnitudeOf(v)
	if m.hi == 0 && m.lo <= 1<<53 && scale >= 0 && scale < exactPowers {
		return float64(int64(v.Lo)) / math.Pow10(scale)
	}
	if scale >= 0 && scale <= MaxInt64Digits+1 && m.hi>>63 == 0 {
		return math.Copysign(floatQuotient(m, powers[scale].lo), float64(v.Hi))
	}
	f, _ := strconv.ParseFloat(v.DecimalString(0)+"e"+strconv.Itoa(-scale), 64)
	return f
}

// floatQuotient divides to 63 bits or more, the last of which says whether anything was left, and so rounds only once.
func floatQuotient(m magnitude, divisor uint64) float64 {
	raised, lowered := bits.LeadingZeros64(m.hi)-1, bits.LeadingZeros64(divisor)
	if m.hi == 0 {
		raised += bits.LeadingZeros64(m.lo)
	}
	high, low := m.hi<<raised|m.lo>>(64-min(raised, 64))<<max(raised-64, 0), m.lo<<raised
	quotient, rest := bits.Div64(high, low, divisor<<lowered)
	return math.Ldexp(float64(quotient|min(rest, 1)), lowered-raised)
}
