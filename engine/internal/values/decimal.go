package values

import (
	"math/big"
	"strconv"
	"strings"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Decimal is an exact number of up to 38 digits. Compare two with Cmp: == also compares their scales.
type Decimal struct {
	unscaled types.Int128
	scale    int
}

// NewDecimal returns unscaled × 10^-scale.
func NewDecimal(unscaled types.Int128, scale int) Decimal { return Decimal{unscaled, scale} }

// Unscaled is the inverse of NewDecimal.
func Unscaled(d Decimal) types.Int128 { return d.unscaled }

// ParseDecimal reads digits with an optional sign and point, and keeps their scale.
func ParseDecimal(text string) (Decimal, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	digits, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || strings.ContainsAny(fraction, "+-") {
		return Decimal{}, sqlerr.New("CANNOT_PARSE_DECIMAL", "%q is not a decimal number such as -12.50.", text)
	}
	if len(fraction) > types.MaxPrecision || digits.CmpAbs(types.PowerOfTen(types.MaxPrecision)) >= 0 {
		return Decimal{}, sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "%s has more than %d digits.", text, types.MaxPrecision)
	}
	unscaled, _ := types.Int128OfBig(digits)
	return Decimal{unscaled, len(fraction)}, nil
}

// Scale returns the number of digits after the point.
func (d Decimal) Scale() int { return d.scale }

// Precision returns the number of digits, which is at least the scale.
func (d Decimal) Precision() int {
	return max(d.scale, len(strings.TrimPrefix(d.unscaled.DecimalString(0), "-")))
}

// Unscaled returns the digits without the point.
func (d Decimal) Unscaled() *big.Int { return d.unscaled.Big() }

// Rat returns the exact value, for arithmetic.
func (d Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(d.unscaled.Big(), types.PowerOfTen(d.scale))
}

// Float64 returns the nearest float64.
func (d Decimal) Float64() float64 {
	nearest, _ := strconv.ParseFloat(d.String(), 64)
	return nearest
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int { return d.Rat().Cmp(other.Rat()) }

// String writes every digit of the scale, as in 12.50.
func (d Decimal) String() string { return d.unscaled.DecimalString(d.scale) }

// MarshalJSON writes the decimal as a JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON reads what MarshalJSON writes.
func (d *Decimal) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		*d, err = ParseDecimal(string(text))
	}
	return err
}
