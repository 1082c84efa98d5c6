package scalar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/decimal"
	"gospark/plans/types"
)

const (
	// exactDigits is the number of decimal digits that always survive a trip through a double.
	exactDigits = 15
	int64Digits = 18
)

var powers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// shortNumber reads the usual spelling, such as -12.50, if it has at most 18 digits. scale is -1 without a point.
func shortNumber(text string) (unscaled int64, scale int, ok bool) {
	if n := len(text); n >= 4 && n <= 8 && text[0] != '-' {
		return wordNumber(text)
	}
	negative := len(text) > 1 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	point := -1
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 {
			unscaled = unscaled*10 + int64(digit)
		} else if text[i] == '.' && point < 0 && len(text) > 1 {
			point = i
		} else {
			return 0, 0, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	if scale = -1; point >= 0 {
		scale = len(text) - 1 - point
	}
	return unscaled, scale, uint(len(text)-1) < int64Digits
}

// wordNumber is shortNumber for four to eight bytes without a sign. It takes them
// as one word, since a loop over them would mispredict its end at most values.
func wordNumber(text string) (unscaled int64, scale int, ok bool) {
	const zeros, ones = 0x30303030, 0x0101010101010101
	n := len(text)
	head, tail := binary.LittleEndian.Uint32([]byte(text[:4])), binary.LittleEndian.Uint32([]byte(text[n-4:]))
	digits := uint64(head^zeros)<<(8*uint(8-n)&63) | uint64(tail^zeros)<<32
	if others := (digits | (digits + ones*(0x80-10))) & (ones * 0x80); others == 0 {
		scale = -1
	} else {
		point := uint(bits.TrailingZeros64(others)) &^ 7 & 63
		if others&(others-1) != 0 || byte(digits>>point) != '.'^'0' {
			return 0, 0, false
		}
		before := uint64(1)<<point - 1
		digits, scale = digits&before<<8|digits&^(before<<8|0xFF), 7-int(point/8)
	}
	digits = (digits*10 + digits>>8) & 0x00FF00FF00FF00FF
	digits = (digits*100 + digits>>16) & 0x0000FFFF0000FFFF
	return int64(uint32(digits*10000 + digits>>32)), scale, true
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

func unsigned(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// ungroup removes one of the marks from a whole number that has it between groups of three digits.
func ungroup(whole string, marks ...string) string {
	for _, mark := range marks {
		if !strings.Contains(whole, mark) {
			continue
		}
		for i, group := range strings.Split(unsigned(whole), mark) {
			if !isDigits(group) || len(group) > 3 || i > 0 && len(group) < 3 || i == 0 && group[0] == '0' {
				return whole
			}
		}
		return strings.ReplaceAll(whole, mark, "")
	}
	return whole
}

// mayBeGrouped reports whether text has one mark, which may be for decimals or for thousands.
func mayBeGrouped(text, mark string) bool {
	return strings.Count(text, mark) == 1 && ungroup(text, mark) != text
}

// respelled gives a number ASCII digits, and its sign in front. Brackets and a minus at the end are
// an account's negatives only around a number with a point or a comma: (212) may be an area code.
func respelled(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = strings.Replace(width.Fold.String(text), "\u2212", "-", 1)
	}
	size, negative := strings.CutSuffix(text, "-")
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		size, negative = text[1:len(text)-1], true
	}
	if negative && strings.ContainsAny(size, ".,") && isDigits(size[:1]) {
		return "-" + size
	}
	return text
}

// plain respells a number the Plain way. What is no number stays none.
func (n Numbers) plain(text string) string {
	text = respelled(strings.TrimSpace(text))
	switch n {
	case PointWithGroups:
		whole, _, _ := strings.Cut(text, ".")
		return ungroup(whole, ",", "'", "’") + text[len(whole):]
	case CommaWithGroups:
		whole, fraction, found := strings.Cut(text, ",")
		if whole = ungroup(whole, ".", " ", "\u00a0", "\u202f"); strings.Contains(whole, ".") {
			return ""
		} else if found {
			return whole + "." + fraction
		}
		return whole
	case PointOrComma, PointOrClearComma:
		if n == PointOrComma || !mayBeGrouped(text, ",") {
			return strings.Replace(text, ",", ".", 1)
		}
	}
	return text
}

func (s *Style) integer(text string) (int64, bool) {
	if value, scale, ok := shortNumber(text); ok && scale < 0 {
		return value, true
	}
	return cast.ParseInt(s.Numbers.plain(text))
}

func (s *Style) float(text string, bits int) (float64, bool) {
	if bits == 64 && len(text) <= exactDigits && s.Numbers != CommaWithGroups {
		if value, scale, ok := shortNumber(text); ok && value != 0 {
			return float64(value) / float64(powers[max(scale, 0)]), true
		}
	}
	if value, ok := s.special(text); ok {
		return value, true
	}
	text = s.Numbers.plain(text)
	value, err := strconv.ParseFloat(text, bits)
	return value, err == nil && !strings.ContainsAny(text, "_xX")
}

// special reads the words for numbers that are not finite.
func (s *Style) special(text string) (float64, bool) {
	switch text {
	case s.nan, "NaN", "nan":
		return math.NaN(), true
	case s.infinity, "Infinity", "+Infinity", "inf":
		return math.Inf(1), true
	case s.minusInfinity, "-Infinity", "-inf":
		return math.Inf(-1), true
	}
	return 0, false
}

func (s *Style) decimal(text string, t types.DecimalType) (types.Int128, bool) {
	value, err := decimal.Parse(s.Numbers.plain(text), t.Scale)
	return value, err == nil && decimal.Fits(value, t.Precision)
}

func (s *Style) narrowDecimal(text string, t types.DecimalType) (int64, bool) {
	if value, scale, ok := shortNumber(text); ok && scale <= t.Scale && s.Numbers != CommaWithGroups {
		shift := t.Scale - max(scale, 0)
		limit := powers[t.Precision-shift]
		return value * powers[shift], -limit < value && value < limit
	}
	value, ok := s.decimal(text, t)
	return int64(value.Lo), ok
}

// SurvivesDouble reports whether a double keeps every digit of a number spelt the Plain way.
func SurvivesDouble(text string) bool {
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(unsigned(text)), "e")
	if !hasExponent && len(mantissa) <= exactDigits {
		return true
	}
	value, err := strconv.ParseFloat(text, 64)
	digits := strings.Trim(strings.Replace(mantissa, ".", "", 1), "0")
	if err != nil || value == 0 {
		return err == nil && digits == ""
	}
	for _, precision := range [...]int{-1, len(digits) - 1} {
		printed, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', precision, 64), "e")
		if strings.Replace(printed, ".", "", 1) == digits {
			return true
		}
	}
	return false
}
