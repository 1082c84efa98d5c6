package numberformat

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// directive is literal text and then, unless verb is zero, one %[index$][flags][width][.precision]verb.
type directive struct {
	text             string
	argument         int
	flags            string
	width, precision int
	verb             byte
}

func invalidFormat(format, why string) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE.FORMAT", "The format '%s' is invalid: %s.", format, why)
}

// cutNumber gives -1 if s begins with no digit.
func cutNumber(s string) (int, string) {
	rest := strings.TrimLeft(s, "0123456789")
	if len(rest) == len(s) {
		return -1, s
	}
	value, _ := strconv.ParseInt(s[:len(s)-len(rest)], 10, 32) // Too large a number gives the greatest.
	return int(value), rest
}

func parseFormat(format string) ([]directive, error) {
	var directives []directive
	next, previous := 1, 0
	for rest := format; ; {
		d, found := directive{precision: -1}, false
		if d.text, rest, found = strings.Cut(rest, "%"); !found {
			return append(directives, d), nil
		}
		if index, after := cutNumber(rest); index == 0 && strings.HasPrefix(after, "$") {
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.ZERO_INDEX", "The arguments of a format count from 1$, not 0$.")
		} else if index > 0 && strings.HasPrefix(after, "$") {
			d.argument, rest = index, after[1:]
		}
		d.flags = rest[:len(rest)-len(strings.TrimLeft(rest, "-#+ 0,(<"))]
		if d.width, rest = cutNumber(rest[len(d.flags):]); strings.HasPrefix(rest, ".") {
			d.precision, rest = cutNumber(rest[1:])
		}
		if err := d.setVerb(format, rest); err != nil {
			return nil, err
		}
		switch rest = rest[1:]; {
		case d.verb == '%' || d.verb == 'n':
			d.argument = 0
		case d.has('<'):
			d.argument = previous
		case d.argument == 0:
			d.argument, next = next, next+1
		}
		directives, previous = append(directives, d), cmp.Or(d.argument, previous)
	}
}

func (d *directive) setVerb(format, rest string) error {
	switch {
	case rest == "" || !strings.Contains("sSbBcCdoxXeEf%ngGaAhHtT", rest[:1]):
		return invalidFormat(format, "a % has no known conversion")
	case strings.Contains("gGaAhHtT", rest[:1]):
		return sqlerr.Unsupported("the conversion %%%s in format_string", rest[:1])
	case max(d.width, d.precision) > define.MaxValueBytes:
		return define.TooLong("format_string")
	case d.width < 0 && strings.ContainsAny(d.flags, "-0"):
		return invalidFormat(format, "the flags - and 0 need a width")
	}
	d.verb = rest[0]
	return nil
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func formatString(*expr.Call, *eval.Env) (define.Body, error) {
	parse := define.Memo(parseFormat)
	return define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		if args[0].IsNull(row) {
			return nil, define.ErrNull
		}
		format, start := args[0].StringAt(row), len(out)
		directives, err := parse(format)
		for i := range directives {
			d := &directives[i]
			if out = append(out, d.text...); d.verb == 0 {
				break
			}
			if d.argument >= len(args) {
				return nil, invalidFormat(format, "it needs more arguments")
			}
			text, ok := d.convert(args[d.argument], row)
			if !ok {
				return nil, invalidFormat(format, fmt.Sprintf("%%%c cannot write a value of the type %s", d.verb, types.SQLName(args[d.argument].Type)))
			}
			if out = d.appendPadded(out, text); len(out)-start > define.MaxValueBytes {
				return nil, define.TooLong("format_string")
			}
		}
		return out, err
	}), nil
}

func (d *directive) appendPadded(out []byte, text string) []byte {
	if d.verb >= 'A' && d.verb <= 'Z' {
		text = strings.ToUpper(text)
	}
	if d.width <= 0 {
		return append(out, text...)
	}
	padding := strings.Repeat(" ", max(d.width-utf8.RuneCountInString(text), 0))
	if d.has('-') {
		return append(append(out, text...), padding...)
	}
	return append(append(out, padding...), text...)
}

// convert sees values as Spark holds them: dates, timestamps and intervals are integers.
func (d *directive) convert(v *column.Vector, row int) (text string, ok bool) {
	isInteger := v.Class() == column.Ints && v.Type.Kind() != types.Decimal
	switch verb := d.verb | 0x20; {
	case verb == '%':
		return "%", true
	case verb == 'n':
		return "\n", true
	case verb == 'b':
		text = strconv.FormatBool(!v.IsNull(row) && (v.Type != types.Boolean || v.BoolAt(row)))
	case v.IsNull(row):
		text = "null"
	case verb == 's' && v.Type == types.String:
		text = v.StringAt(row)
	case verb == 's' && isInteger:
		text = strconv.FormatInt(v.IntAt(row), 10)
	case verb == 's' && !v.Type.Kind().IsNested() && v.Type != types.Binary:
		text = types.Format(v.Value(row), v.Type, time.UTC)
	case verb == 'c' && isInteger:
		return string(rune(v.IntAt(row))), v.Type != types.Long
	case strings.IndexByte("dox", verb) >= 0 && isInteger:
		return d.integer(v.IntAt(row), v.Type.Kind()), d.precision < 0
	case strings.IndexByte("ef", verb) >= 0 && v.Class() == column.Floats:
		return d.float(v.FloatAt(row)), true
	default:
		return "", false
	}
	if d.precision >= 0 {
		text = fmt.Sprintf("%.*s", min(d.precision, len(text)), text)
	}
	return text, true
}

func (d *directive) integer(x int64, kind types.Kind) string {
	if d.verb == 'd' && d.flags == "" {
		return strconv.FormatInt(x, 10)
	}
	if d.verb == 'd' {
		return d.signed(plainOf(strconv.FormatInt(x, 10)), "")
	}
	_, high := cast.IntegerRange(kind)
	base, prefix := 16, "0x"
	if d.verb == 'o' {
		base, prefix = 8, "0"
	}
	if !d.has('#') {
		prefix = ""
	}
	return d.zeroFilled(prefix, strconv.FormatUint(uint64(x)&(uint64(high)<<1|1), base))
}

// float rounds the shortest decimal text of x half up, as Java does.
func (d *directive) float(x float64) string {
	digits := d.precision
	if digits < 0 {
		digits = 6
	}
	var point string
	if d.has('#') && digits == 0 {
		point = "."
	}
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 0):
		unfilled := directive{flags: strings.ReplaceAll(d.flags, ",", "")}
		return unfilled.signed(plain{negative: x < 0, whole: "Infinity"}, "")
	case d.verb == 'f':
		return d.signed(plainOf(strconv.FormatFloat(x, 'f', -1, 64)).rounded(digits, true), point)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	p := plainOf(mantissa).rounded(digits, true)
	power, _ := strconv.Atoi(exponent)
	if p.whole == "10" {
		p.whole, power = "1", power+1
	}
	return d.signed(p, fmt.Sprintf("%se%+03d", point, power))
}

func (d *directive) signed(p plain, suffix string) string {
	var sign string
	switch {
	case p.negative && d.has('('):
		sign, suffix = "(", suffix+")"
	case p.negative:
		sign = "-"
	case d.has('+'):
		sign = "+"
	case d.has(' '):
		sign = " "
	}
	group := 0
	if d.has(',') {
		group = 3
	}
	p.whole = cmp.Or(p.whole, "0")
	return d.zeroFilled(sign, string(p.appendDigits(nil, group))+suffix)
}

func (d *directive) zeroFilled(sign, digits string) string {
	if d.has('0') {
		sign += strings.Repeat("0", max(d.width-len(sign)-len(digits), 0))
	}
	return sign + digits
}
