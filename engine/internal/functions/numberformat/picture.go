package numberformat

import (
	"slices"
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/functions/number"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// picture is the format of to_number and to_char: [sign][$]digits[.digits][$][sign or PR].
type picture struct {
	// before and after hold $, S, M for MI, and P for PR.
	before, after string
	// groups are the runs of 0 and 9 that commas separate. One that begins with 0 needs all its digits.
	groups   []string
	hasPoint bool
	result   types.DecimalType
}

func parsePicture(format string) (picture, error) {
	text := strings.NewReplacer("MI", "M", "PR", "P", "G", ",", "D", ".", "M", "?", "P", "?").Replace(strings.ToUpper(format))
	var p picture
	digits := strings.TrimLeft(text, "SM$")
	p.before, digits, p.after = text[:len(text)-len(digits)], strings.TrimRight(digits, "SMP"), digits[len(strings.TrimRight(digits, "SMP")):]
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if p.hasPoint = hasPoint; whole != "" {
		p.groups = strings.Split(whole, ",")
	}
	p.result = types.DecimalType{Precision: len(strings.Join(p.groups, "")) + len(fraction), Scale: len(fraction)}
	repeated := slices.ContainsFunc([]string{"S", "M", "P", "$"}, func(mark string) bool { return strings.Count(text, mark) > 1 })
	if repeated || strings.Trim(whole, "09,") != "" || strings.Trim(fraction, "09") != "" || slices.Contains(p.groups, "") ||
		strings.HasSuffix(p.before, "$S") || p.result.Precision == 0 || p.result.Precision > types.MaxPrecision {
		return p, sqlerr.New("INVALID_FORMAT", "The format '%s' is invalid. It should be [MI or S][$]digits[.digits][MI, S or PR], "+
			"where the 1 to 38 digits are 0 or 9, with commas only between those before the point.", format)
	}
	return p, nil
}

// pictureOf reads the second argument. A NULL one never reaches a row.
func pictureOf(args []expr.Expr) (picture, error) {
	if format, ok := define.Literal[string](args[1]); ok {
		return parsePicture(format)
	}
	return picture{result: types.DecimalType{Precision: 10}}, nil
}

func toNumber(body define.Body) *define.Function {
	return define.Takes(str, str).Gives(nil, body).Constant(1).Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
		p, err := pictureOf(args)
		signature.Result = p.result
		return err
	})
}

func readByPicture(call *expr.Call, _ *eval.Env) (define.Body, error) {
	p, err := pictureOf(call.Args)
	return define.Try1(func(text string) (types.Int128, error) {
		if digits, ok := p.read(text); ok {
			return decimal.Parse(digits, p.result.Scale)
		}
		return types.Int128{}, sqlerr.New("INVALID_FORMAT.MISMATCH_INPUT", "The text '%.100s' does not match the format %s.", text, expr.Quote(call.Args[1]))
	}), err
}

// read gives the number in plain digits.
func (p picture) read(text string) (digits string, ok bool) {
	negative := false
	accept := func(mark string) (found bool) { text, found = strings.CutPrefix(text, mark); return found }
	marks := func(expected string) bool {
		for _, mark := range expected {
			switch {
			case mark == '$' && !accept("$"):
				return false
			case mark == 'S' && accept("+"):
			case (mark == 'S' || mark == 'M') && accept("-"), mark == 'P' && accept(">"):
				negative = !negative
			}
		}
		return true
	}
	run := func(characters string) string {
		taken := text[:len(text)-len(strings.TrimLeft(text, characters))]
		accept(taken)
		return strings.Join(strings.Fields(taken), "")
	}
	opened := strings.Contains(p.after, "P") && accept("<")
	ok = marks(p.before) && opened == strings.HasSuffix(text, ">")
	whole, fraction := run("0123456789, \t"), ""
	if p.hasPoint && accept(".") {
		fraction = run("0123456789 \t")
	}
	ok = ok && whole+fraction != "" && p.fits(strings.Split(whole, ",")) && len(fraction) <= p.result.Scale && marks(p.after) && text == ""
	return string(appendSign(nil, negative)) + "0" + strings.ReplaceAll(whole, ",", "") + "." + fraction + "0", ok
}

func (p picture) fits(groups []string) bool {
	missing := len(p.groups) - len(groups)
	if missing < 0 {
		return len(groups) == 1 && groups[0] == ""
	}
	groups = append(make([]string, missing), groups...)
	return slices.EqualFunc(p.groups, groups, func(expected, actual string) bool {
		return len(actual) == len(expected) || len(actual) < len(expected) && expected[0] == '9'
	})
}

func toChar() *define.Function {
	body := define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		p, err := pictureOf(call.Args)
		scale := cast.ScaleOf(call.Args[0].Type())
		return define.Map1(func(v types.Int128) string { return p.write(plainOf(v.DecimalString(scale))) }), err
	})
	return define.Takes(number.Any(), str).Gives(str, body).Constant(1).Rewrites(otherToChar).NeverFails().Spelled(define.As("to_char")).
		Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
			signature.Params[0] = number.AsDecimal(args[0].Type())
			_, err := pictureOf(args)
			return err
		})
}

// otherToChar hands times and bytes to the functions that write them.
func otherToChar(name string, args []expr.Expr) (expr.Expr, error) {
	if len(args) != 2 || args[0].Type() != types.Binary && !args[0].Type().Kind().IsDatetime() {
		return nil, nil
	}
	target := expr.CallNamed("date_format", args...)
	if args[0].Type() == types.Binary {
		switch format, _ := define.Literal[string](args[1]); strings.ToLower(strings.TrimSpace(format)) {
		case "hex", "base64":
			target = expr.CallNamed(strings.ToLower(strings.TrimSpace(format)), args[0])
		case "utf-8":
			target = expr.CallNamed("decode", args[0], define.Text("utf-8"))
		default:
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "`%s` writes bytes by the constant 'base64', 'hex' or 'utf-8', not %s.", name, expr.Quote(args[1]))
		}
	}
	written := *target
	if name == "to_varchar" && args[0].Type() == types.Binary {
		written.Name = name
	}
	return &expr.Spelled{Child: target, SQL: expr.SQL(&written)}, nil
}

// write gives # for every digit of a number that does not fit.
func (p picture) write(n plain) string {
	room := p.result.Precision - p.result.Scale
	if n.fraction = strings.TrimRight(n.fraction, "0"); len(n.whole) > room || len(n.fraction) > p.result.Scale {
		n.whole, n.fraction = strings.Repeat("#", room), strings.Repeat("#", p.result.Scale)
	}
	var out []byte
	if n.negative && strings.Contains(p.after, "P") {
		out = append(out, '<')
	}
	out = p.appendWhole(appendMarks(out, p.before, n.negative), strings.Repeat(" ", room-len(n.whole))+n.whole)
	if last := len(out) - 1; p.hasPoint && last >= 0 && out[last] == ' ' {
		out[last] = '0'
	}
	if p.result.Scale > 0 {
		out = append(append(out, '.'), n.rounded(p.result.Scale, true).fraction...)
	}
	// A point with no digits after it leaves a blank at the end.
	if out = appendMarks(out, p.after, n.negative); p.hasPoint && p.result.Scale == 0 {
		out = append(out, ' ')
	}
	return string(out)
}

func (p picture) appendWhole(out []byte, digits string) []byte {
	for i, group := range p.groups {
		if last := len(out) - 1; i > 0 && out[last]-'0' < 10 {
			out = append(out, ',')
		} else if i > 0 {
			out = appendBeforeSpaces(out, ' ')
		}
		for _, digit := range []byte(digits[:len(group)]) {
			if digit == ' ' && group[0] == '0' {
				digit = '0'
			}
			out = appendBeforeSpaces(out, digit)
		}
		digits = digits[len(group):]
	}
	return out
}

// appendBeforeSpaces lets a leading sign move right past the blanks, so that it stays beside the digits.
func appendBeforeSpaces(out []byte, c byte) []byte {
	if last := len(out) - 1; c == ' ' && last >= 0 && strings.IndexByte("+-<", out[last]) >= 0 {
		out[last], c = c, out[last]
	}
	return append(out, c)
}

func appendMarks(out []byte, marks string, negative bool) []byte {
	for _, mark := range marks {
		texts := map[rune][2]string{'$': {"$", "$"}, 'S': {"+", "-"}, 'M': {" ", "-"}, 'P': {"  ", ">"}}[mark]
		if negative {
			texts[0] = texts[1]
		}
		out = append(out, texts[0]...)
	}
	return out
}
