package scalar

import (
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Parser reads texts as the values of one column.
type Parser struct {
	Style
	Type types.DataType
	// Bad lists the rows of the last call whose text is no value of the type. They came out null.
	Bad []int
}

// Parse reads the valid rows of texts, and clears in valid those that are blank or bad, unless
// the type is a string. Texts under nulls are empty.
func (p *Parser) Parse(texts []string, valid column.Bitmap, s *column.Scratch) *column.Vector {
	p.Bad = p.Bad[:0]
	var v *column.Vector
	switch kind := p.Type.Kind(); kind {
	case types.String, types.Binary:
		v = column.OfStrings(p.Type, texts, nil, s)
	case types.Boolean:
		v = p.booleans(texts, valid, s)
	case types.Byte, types.Short, types.Integer, types.Long:
		v = p.integers(texts, valid, s)
	case types.Float:
		v = parseAll(p, texts, valid, s, func(text string) (float64, bool) { return p.float(text, 32) })
	case types.Double:
		v = parseAll(p, texts, valid, s, func(text string) (float64, bool) { return p.float(text, 64) })
	case types.Decimal:
		v = p.decimals(texts, valid, s)
	case types.Date:
		v = parseAll(p, texts, valid, s, p.day)
	case types.Timestamp, types.TimestampNTZ:
		v = parseAll(p, texts, valid, s, func(text string) (int64, bool) { return p.instant(text, kind) })
	case types.YearMonthInterval, types.DayTimeInterval:
		v = parseAll(p, texts, valid, s, func(text string) (int64, bool) {
			value, err := cast.ParseInterval(text, p.Type.(types.IntervalType))
			return value, err == nil
		})
	default:
		for row, text := range texts {
			p.reject(row, text, valid)
		}
		return column.Nulls(p.Type, len(texts), s)
	}
	if valid.Count(len(texts)) < len(texts) {
		v.Valid = valid
	}
	return v
}

func (p *Parser) reject(row int, text string, valid column.Bitmap) {
	if valid.Clear(row); strings.TrimSpace(text) != "" {
		p.Bad = append(p.Bad, row)
	}
}

func parseAll[T int64 | float64 | types.Int128](p *Parser, texts []string, valid column.Bitmap, s *column.Scratch,
	parse func(string) (T, bool),
) *column.Vector {
	values := column.Alloc[T](s, len(texts))
	for row, text := range texts {
		var value T
		ok := text != ""
		if ok {
			value, ok = parse(text)
		}
		if values[row] = value; !ok {
			values[row] = *new(T)
			p.reject(row, text, valid)
		}
	}
	return column.Of(p.Type, values, nil, s)
}

func (p *Parser) integers(texts []string, valid column.Bitmap, s *column.Scratch) *column.Vector {
	low, high := cast.IntegerRange(p.Type.Kind())
	return parseAll(p, texts, valid, s, func(text string) (int64, bool) {
		value, ok := p.integer(text)
		return value, ok && low <= value && value <= high
	})
}

func (p *Parser) decimals(texts []string, valid column.Bitmap, s *column.Scratch) *column.Vector {
	t := p.Type.(types.DecimalType)
	if column.ClassOf(t) == column.Ints {
		return parseAll(p, texts, valid, s, func(text string) (int64, bool) { return p.narrowDecimal(text, t) })
	}
	return parseAll(p, texts, valid, s, func(text string) (types.Int128, bool) { return p.decimal(text, t) }).Narrowed(s)
}

func (p *Parser) booleans(texts []string, valid column.Bitmap, s *column.Scratch) *column.Vector {
	bits := s.Bitmap(len(texts), false)
	for row, text := range texts {
		if value, ok := cast.ParseBool(text); !ok {
			p.reject(row, text, valid)
		} else if value {
			bits.Set(row)
		}
	}
	return column.OfBools(bits, len(texts), nil, s)
}

// Cure returns a sentence that names the option which may make a bad text readable, or nothing.
func (p *Parser) Cure(text string) string {
	switch kind := p.Type.Kind(); {
	case kind == types.Date:
		return "If dates are spelt that way, set the option dateFormat."
	case kind == types.Timestamp:
		return "If timestamps are spelt that way, set the option timestampFormat."
	case kind == types.TimestampNTZ:
		return "If timestamps are spelt that way, set the option timestampNTZFormat."
	case kind.IsNumeric() && strings.Contains(text, ","):
		return "If numbers are spelt that way, set the option locale, such as en-US or de-DE."
	}
	return ""
}
