// Package numberformat holds the functions that write and read numbers by a
// format. It may import define, number, decimal, cast, column, eval and plans.
package numberformat

import (
	"math"
	"strconv"
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const str = types.String

// Definitions lists the formatting functions.
func Definitions() []define.Definition {
	printf := define.Takes(str, define.Any).Repeated().Optional(1).Gives(str, define.Prepare(formatString)).Lenient().
		Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
			signature.Nullable = args[0].Nullable()
			return nil
		})
	numbers := define.Exactly(types.Double, types.Float, types.Long, types.Integer, types.Short, types.Byte, types.Decimal)
	return []define.Definition{
		define.New("format_number", "col, 'digits", "writes a number with commas and that many digits after the point, or by a pattern such as '#,##0.0#'.",
			define.Takes(numbers, define.Exactly(types.Integer, str)).Gives(str, define.Prepare(formatNumber)).Nullable()),
		define.New("format_string", "'format, cols...", "fills in a format as Java's String.format does.", printf),
		define.New("printf", "format, cols...", "is format_string.", printf),
		define.New("to_char to_varchar", "col, format", "writes a number by a picture such as '$9,999.00', a time by a datetime pattern, or bytes as 'hex', 'base64' or 'utf-8'.", toChar()),
		define.New("to_number", "str, format", "reads a decimal by a picture such as 'S9,999.99'.", toNumber(define.Prepare(readByPicture))),
		define.New("try_to_number", "str, format", "is to_number, but gives NULL for text that does not fit.", toNumber(define.OrNull(define.Prepare(readByPicture))).Nullable()),
	}
}

// plain is the digits of a number on each side of the point. The whole part has no leading zero.
type plain struct {
	negative        bool
	whole, fraction string
}

func plainOf(text string) plain {
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	return plain{negative, strings.TrimLeft(whole, "0"), fraction}
}

// rounded keeps exactly count digits after the point. A half goes up, or else to the even neighbor.
func (p plain) rounded(count int, halfUp bool) plain {
	if len(p.fraction) <= count {
		p.fraction += strings.Repeat("0", count-len(p.fraction))
		return p
	}
	kept, dropped := []byte("0"+p.whole+p.fraction[:count]), strings.TrimRight(p.fraction[count:], "0")
	if last := len(kept) - 1; dropped > "5" || dropped == "5" && (halfUp || kept[last]&1 == 1) {
		for ; kept[last] == '9'; last-- {
			kept[last] = '0'
		}
		kept[last]++
	}
	point := len(kept) - count
	return plain{p.negative, strings.TrimLeft(string(kept[:point]), "0"), string(kept[point:])}
}

// layout is a pattern of Java's DecimalFormat.
type layout struct {
	prefix, suffix                           string
	group, leastWhole, leastAfter, mostAfter int
}

func parseLayout(pattern string) (layout, error) {
	if pattern == "" {
		return layout{group: 3, leastWhole: 1}, nil
	}
	start, end := strings.IndexAny(pattern, "#0,."), strings.LastIndexAny(pattern, "#0,.")+1
	whole, fraction, hasPoint := strings.Cut(pattern[max(start, 0):end], ".")
	if start < 0 || strings.ContainsAny(pattern, ";'¤‰") || strings.Trim(strings.TrimLeft(whole, "#,"), "0,") != "" ||
		strings.Trim(strings.TrimLeft(fraction, "0"), "#") != "" || hasPoint && fraction == "" || strings.HasSuffix(whole, ",") {
		return layout{}, sqlerr.Unsupported("the pattern '%s' in format_number", pattern)
	}
	l := layout{
		prefix: pattern[:start], suffix: pattern[end:],
		leastWhole: strings.Count(whole, "0"), leastAfter: strings.Count(fraction, "0"), mostAfter: len(fraction),
	}
	if at := strings.LastIndexByte(whole, ','); at >= 0 {
		l.group = len(whole) - at - 1
	}
	// Without any zero, the digit beside the point counts as one.
	if hasPoint && l.leastWhole+l.leastAfter == 0 && whole != "" {
		l.leastWhole = 1
	} else if hasPoint && l.leastWhole+l.leastAfter == 0 {
		l.leastAfter = 1
	}
	return l, nil
}

func formatNumber(*expr.Call, *eval.Env) (define.Body, error) {
	const mostDigits = 340
	parse := define.Memo(parseLayout)
	return define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		if args[1].Class() == column.Strings {
			l, err := parse(args[1].StringAt(row))
			return l.append(out, args[0], row), err
		}
		digits := int(min(args[1].IntAt(row), mostDigits))
		if digits < 0 {
			return nil, define.ErrNull
		}
		return layout{group: 3, leastWhole: 1, leastAfter: digits, mostAfter: digits}.append(out, args[0], row), nil
	}), nil
}

func (l layout) append(out []byte, v *column.Vector, row int) []byte {
	percent := strings.Contains(l.prefix+l.suffix, "%")
	var p plain
	if v.Class() == column.Floats {
		x := v.FloatAt(row)
		if percent {
			x *= 100
		}
		if p = plainOf(strconv.FormatFloat(x, 'f', -1, 64)); math.IsNaN(x) {
			return append(out, "NaN"...)
		} else if math.IsInf(x, 0) {
			return append(appendSign(out, p.negative), l.prefix+"∞"+l.suffix...)
		} else if len(p.fraction) > l.mostAfter {
			p = plainOf(strconv.FormatFloat(x, 'f', l.mostAfter, 64))
		}
	} else if p = plainOf(v.Int128At(row).DecimalString(cast.ScaleOf(v.Type))); percent {
		p.fraction += "00"
		p.whole, p.fraction = strings.TrimLeft(p.whole+p.fraction[:2], "0"), p.fraction[2:]
	}
	p = p.rounded(l.mostAfter, false)
	p.fraction = p.fraction[:max(l.leastAfter, len(strings.TrimRight(p.fraction, "0")))]
	if p.whole = strings.Repeat("0", max(l.leastWhole-len(p.whole), 0)) + p.whole; p.whole+p.fraction == "" {
		p.whole = "0"
	}
	return append(p.appendDigits(append(appendSign(out, p.negative), l.prefix...), l.group), l.suffix...)
}

func appendSign(out []byte, negative bool) []byte {
	if negative {
		return append(out, '-')
	}
	return out
}

// appendDigits puts commas between groups of that size, unless it is zero.
func (p plain) appendDigits(out []byte, group int) []byte {
	for i := range len(p.whole) {
		if group > 0 && i > 0 && (len(p.whole)-i)%group == 0 {
			out = append(out, ',')
		}
		out = append(out, p.whole[i])
	}
	if p.fraction == "" {
		return out
	}
	return append(append(out, '.'), p.fraction...)
}
