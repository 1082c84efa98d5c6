package parser

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"gospark/plans/expr"
	"gospark/plans/types"
)

func stringLiteral(text string) *expr.Literal { return expr.NewLiteral(text, types.String) }

// stringValue joins the strings that come next.
func (p *parser) stringValue() string {
	if p.peek().kind != stringToken {
		p.unexpected("expected a string")
	}
	var value strings.Builder
	for p.peek().kind == stringToken {
		unquoteString(&value, p.source(p.advance()))
	}
	return value.String()
}

func unquoteString(value *strings.Builder, quoted string) {
	quote, text := quoted[0], quoted[1:len(quoted)-1]
	if quote|0x20 == 'r' {
		value.WriteString(text[1:])
		return
	}
	for {
		i := strings.IndexAny(text, string([]byte{'\\', quote}))
		if i < 0 {
			value.WriteString(text)
			return
		}
		meaning, length := unescape(text[i+1:])
		value.WriteString(text[:i])
		value.WriteString(meaning)
		text = text[i+1+length:]
	}
}

// unescape gives the meaning and length of what follows a backslash or the first of two quotes.
func unescape(text string) (string, int) {
	code := func(text, prefix string, digits, base int) (rune, bool) {
		if !strings.HasPrefix(text, prefix) || len(text) < len(prefix)+digits {
			return 0, false
		}
		n, err := strconv.ParseUint(text[len(prefix):][:digits], base, 31)
		return rune(n), err == nil
	}
	if r, ok := code(text, "u", 4, 16); ok {
		if low, ok := code(text[5:], `\u`, 4, 16); ok && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, low)), 11
		}
		return string(r), 5
	}
	if r, ok := code(text, "U", 8, 16); ok {
		return string(r), 9
	}
	if r, ok := code(text, "", 3, 8); ok && r <= unicode.MaxASCII {
		return string(r), 3
	}
	if i := strings.IndexByte("0bnrtZ%_", text[0]); i >= 0 {
		return [...]string{"\x00", "\b", "\n", "\r", "\t", "\x1a", `\%`, `\_`}[i], 1
	}
	return text[:1], 1
}

// number parses a number token, whose sign has been taken already.
func (p *parser) number(sign string) *expr.Literal {
	t := p.advance()
	written := sign + strings.ToUpper(p.source(t))
	text := strings.TrimRight(written, "LSYFDB")
	kind := types.Decimal
	switch suffix := written[len(text):]; {
	case suffix == "BD":
	case suffix != "":
		kind = [...]types.Kind{types.Byte, types.Short, types.Long, types.Float, types.Double}[strings.Index("YSLFD", suffix)]
	case strings.Contains(text, "E"):
		kind = types.Double
	default:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n == int64(int32(n)) {
			kind = types.Integer
		} else if err == nil {
			kind = types.Long
		}
	}
	var value types.Value
	var err error
	switch {
	case kind.IsIntegral():
		value, err = strconv.ParseInt(text, 10, 8<<(kind-types.Byte))
	case kind.IsFloating():
		value, err = strconv.ParseFloat(text, 32<<(kind-types.Float))
	default:
		return p.decimal(t, text)
	}
	if err != nil {
		p.fail(t, "INVALID_NUMERIC_LITERAL_RANGE", "Numeric literal %s is outside the valid range for %v.", text, kind)
	}
	return expr.NewLiteral(value, kind)
}

func (p *parser) decimal(at token, text string) *expr.Literal {
	mantissa, exponentText, _ := strings.Cut(text, "E")
	// An exponent that is missing or too large becomes 0 or the largest int16.
	exponent, _ := strconv.ParseInt(exponentText, 10, 16)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	scale := len(fraction) - int(exponent)
	digits := whole + fraction + strings.Repeat("0", max(0, -scale))
	decimal := types.DecimalType{Precision: max(1, scale, len(strings.TrimLeft(digits, "-0"))), Scale: max(0, scale)}
	p.checkDecimal(at, decimal)
	unscaled, _ := new(big.Int).SetString(digits, 10)
	value, _ := types.Int128OfBig(unscaled)
	return expr.NewLiteral(value, decimal)
}

// typedLiteral parses a word and a string, such as DATE '2024-02-29'.
func (p *parser) typedLiteral() expr.Expr {
	t := p.advance()
	text := p.stringValue()
	if t.key == "X" {
		bytes, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text)
		if err != nil {
			p.fail(t, "INVALID_TYPED_LITERAL", "The value of the typed literal \"X\" is invalid: '%s'.", text)
		}
		return expr.NewLiteral(string(bytes), types.Binary)
	}
	dataType := simpleType(t.key)
	if t.key == "TIME" {
		p.unsupported(t, "the TIME type")
	}
	if dataType == nil || !dataType.Kind().IsDatetime() {
		p.fail(t, "UNSUPPORTED_TYPED_LITERAL", "Literals of the type %q are not supported. "+
			"Supported types are DATE, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP, INTERVAL and X.", t.key)
	}
	return &expr.TypedLiteral{Text: text, DataType: dataType, At: p.position(t)}
}

// atIntervalAmount reports whether an amount and a unit start n places on.
func (p *parser) atIntervalAmount(n int) bool {
	if p.ahead(n).is("+", "-") {
		n++
	}
	kind := p.ahead(n).kind
	return (kind == numberToken || kind == stringToken) && types.IsIntervalUnit(p.ahead(n+1).key)
}

// interval parses INTERVAL '1 day', INTERVAL 1 DAY 2 HOURS or INTERVAL '1 02' DAY TO HOUR.
func (p *parser) interval() expr.Expr {
	start := p.advance()
	if !p.atIntervalAmount(0) {
		return p.intervalOf(start, p.stringValue(), "INVALID_TYPED_LITERAL")
	}
	var words []string
	for p.atIntervalAmount(0) {
		negated := p.acceptAny("+", "-") == "-"
		var amount string
		if p.peek().kind == stringToken {
			amount = p.stringValue()
		} else {
			amount = p.source(p.advance())
		}
		if p.ahead(1).key == "TO" && words == nil {
			return &expr.TypedLiteral{Text: amount, DataType: p.intervalFields(), Negated: negated, At: p.position(start)}
		}
		if strings.ContainsFunc(amount, unicode.IsLetter) {
			p.fail(start, "INVALID_INTERVAL_FORMAT", "The amount of an interval must be a number, and '%s' is not.", amount)
		}
		if negated {
			amount = strings.TrimPrefix("-"+strings.TrimSpace(amount), "--")
		}
		words = append(words, amount, p.source(p.advance()))
	}
	return p.intervalOf(start, strings.Join(words, " "), "INVALID_INTERVAL_FORMAT")
}

func (p *parser) intervalOf(at token, text, condition string) expr.Expr {
	interval, fields, err := types.ParseInterval(text)
	if err != nil {
		p.fail(at, condition, "'%s' is not a valid interval. Write amounts and units, as in '1 day 2 hours'.", text)
	}
	if fields.End <= types.Month {
		return expr.NewLiteral(int64(interval.Months), fields)
	}
	if fields.Start <= types.Month {
		p.fail(at, "INVALID_INTERVAL_FORMAT", "Cannot mix year-month and day-time fields: %s.", text)
	}
	micros := big.NewInt(int64(interval.Days))
	micros.Mul(micros, big.NewInt(types.MicrosPerDay)).Add(micros, big.NewInt(interval.Microseconds))
	if !micros.IsInt64() {
		p.fail(at, "INTERVAL_ARITHMETIC_OVERFLOW", "The interval '%s' is too long.", text)
	}
	return expr.NewLiteral(micros.Int64(), fields)
}
