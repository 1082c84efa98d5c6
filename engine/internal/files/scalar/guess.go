package scalar

import (
	"math"
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// reading is a set of ways to read a text.
type reading uint16

const (
	asInt reading = 1 << iota
	asLong
	asDouble
	asGroupedDouble
	asCommaDouble
	asBoolean
	asDate
	asDayFirstDate
	asMonthFirstDate
	asTimestamp
	asDayFirstTimestamp
	asMonthFirstTimestamp

	asAnyDouble = asDouble | asGroupedDouble | asCommaDouble
	asAnyNumber = asInt | asLong | asAnyDouble
	asAnyDate   = asDate | asDayFirstDate | asMonthFirstDate
	asAnyTime   = asTimestamp | asDayFirstTimestamp | asMonthFirstTimestamp
	asAnything  = asAnyNumber | asBoolean | asAnyDate | asAnyTime
	// timeShift turns a way to read a date into the same way to read a timestamp.
	timeShift = 3
	// phoneDigits is the length from which +123… is kept as text.
	phoneDigits = 7
)

// Guess finds the narrowest type that keeps every value of a column. The zero value has seen none.
type Guess struct {
	ruledOut reading
	// comma says that a number had a comma for its decimals, and clearComma that it cannot have been for thousands.
	comma, clearComma bool
	// clearPoint says the same of a point.
	clearPoint bool
	// misfit is the first value that has no type at all, or is empty if that is a code, such as 007.
	misfit string
}

// IsText reports whether no further value can change the guess.
func (g *Guess) IsText() bool { return g.ruledOut == asAnything }

// HasDates reports whether every value can be read as a date or a timestamp, in some order of day and month.
func (g *Guess) HasDates() bool { return g.ruledOut != 0 && g.ruledOut&asAnyTime != asAnyTime }

// Misfit returns the value that made the column text, unless that is a code.
func (g *Guess) Misfit() string { return g.misfit }

// Merge adds what another guess has seen.
func (g *Guess) Merge(other Guess) {
	if !g.IsText() {
		g.misfit = other.misfit
	}
	g.ruledOut |= other.ruledOut
	g.comma, g.clearComma, g.clearPoint = g.comma || other.comma, g.clearComma || other.clearComma, g.clearPoint || other.clearPoint
}

// AddAll takes values into account.
func (g *Guess) AddAll(texts []string, style *Style) {
	usual := style.isUsual()
	for _, text := range texts {
		if usual && g.isNothingNew(text) {
			continue
		}
		if g.Add(text, style); g.IsText() {
			return
		}
	}
}

// isNothingNew is a quick test for a value that is like those before it.
func (g *Guess) isNothingNew(text string) bool {
	switch fits := asAnything &^ g.ruledOut; {
	case fits == asAnyDate|asAnyTime:
		_, ok := isoDate(text)
		return ok
	case fits == asAnyTime && len(text) > len(time.DateOnly):
		_, isDate := isoDate(text[:len(time.DateOnly)])
		_, ok := cast.ParseTimestampNTZ(text)
		return isDate && ok && strings.Contains(text, ":")
	case fits&^asAnyNumber != 0 || len(text) > exactDigits:
		return false
	}
	value, scale, ok := shortNumber(text)
	if digits := unsigned(text); !ok || len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		return false
	} else if scale >= 0 {
		return g.clearPoint && g.ruledOut&(asLong|asCommaDouble) == asLong|asCommaDouble
	}
	return g.ruledOut&asInt != 0 || value == int64(int32(value))
}

// Add takes a value into account. A blank one says nothing.
func (g *Guess) Add(text string, style *Style) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	var fits reading
	if g.ruledOut&asAnyNumber != asAnyNumber {
		fits = g.number(respelled(text), style)
	}
	if g.ruledOut&(asAnyDate|asAnyTime) != asAnyDate|asAnyTime && (fits == 0 || style.date != nil || style.timestamp != nil) {
		fits |= style.datetime(text)
	}
	if fits == 0 && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		fits = asBoolean
	}
	if fits == 0 && !g.IsText() && !isDigits(unsigned(text)) {
		g.misfit = strings.Clone(text)
	}
	g.ruledOut |= asAnything &^ fits
}

func (g *Guess) number(text string, style *Style) reading {
	if style.fixedNumbers {
		return plainNumber(style.Numbers.plain(text))
	}
	if fits := plainNumber(text); fits != 0 {
		if point := strings.IndexByte(text, '.'); point >= 0 && (len(text)-point != 4 || !mayBeGrouped(text, ".")) {
			g.clearPoint = true
			return fits &^ asCommaDouble
		}
		return fits
	}
	if _, ok := style.special(text); ok {
		return asAnyDouble
	}
	if unsigned(text) == "" || unsigned(text)[0]-'0' > 9 {
		return 0
	}
	fits := plainNumber(PointWithGroups.plain(text))&asGroupedDouble | plainNumber(CommaWithGroups.plain(text))&asCommaDouble
	if fits&asCommaDouble != 0 && strings.Contains(text, ",") {
		g.comma, g.clearComma = true, g.clearComma || fits == asCommaDouble
	}
	g.clearPoint = g.clearPoint || fits == asGroupedDouble && strings.Contains(text, ".")
	return fits
}

// plainNumber returns the types that keep all of a number such as -1.5e3. Zeros before it make it a code.
func plainNumber(text string) reading {
	digits := unsigned(text)
	if digits == "" || len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
		return 0
	}
	value, scale, short := shortNumber(text)
	if !short {
		if value, short = cast.ParseInt(text); short {
			scale = -1
		} else if strings.Trim(digits, "0123456789.eE+-") != "" || isDigits(digits) {
			return 0
		} else if _, ok := cast.ParseFloat(text, 64); !ok {
			return 0
		}
	}
	var fits reading
	if short && len(digits) <= exactDigits || SurvivesDouble(text) {
		fits = asAnyDouble
	}
	switch {
	case !short || scale >= 0:
		return fits
	case text[0] == '+' && len(digits) >= phoneDigits:
		return 0
	case value < math.MinInt32 || value > math.MaxInt32:
		return fits | asLong
	}
	return fits | asLong | asInt
}

func (s *Style) datetime(text string) reading {
	var fits reading
	if s.date != nil {
		if _, ok := s.date.parseDate(text); ok {
			fits |= asDate
		}
	} else if _, ok := isoDate(text); ok {
		fits |= asAnyDate
	}
	if s.timestamp != nil {
		if _, ok := s.timestamp.Parse(text, s.Zone); ok {
			fits |= asTimestamp
		}
	}
	if fits == asAnyDate && s.timestamp == nil {
		return asAnyDate | asAnyTime
	}
	for order := UnknownOrder; order <= MonthFirst; order++ {
		date, clock, ok := toISO(text, order)
		if !ok {
			continue
		}
		way := asDate << order
		if order == UnknownOrder {
			way = asAnyDate
		}
		if _, ok := cast.ParseTimestampNTZ(date + clock); ok && (clock == "" || strings.Contains(clock, ":")) {
			if clock == "" && s.date == nil {
				fits |= way
			}
			if s.timestamp == nil {
				fits |= way << timeShift
			}
		}
		if order == UnknownOrder {
			break
		}
	}
	return fits
}

// Decide returns the type of each column of a table, and how to read it. The
// separator is a comma where the format has no decimal commas.
func Decide(guesses []Guess, style Style, separator string) []Parser {
	var commas, points bool
	for _, g := range guesses {
		commas = commas || g.clearComma && g.ruledOut&asCommaDouble == 0 && separator != ","
		points = points || g.clearPoint && g.ruledOut&asGroupedDouble == 0
	}
	parsers := make([]Parser, len(guesses))
	for i, g := range guesses {
		p := Parser{Style: style, Type: types.String}
		fits := asAnything &^ g.ruledOut
		switch {
		case fits == asAnything:
		case style.date != nil && fits&asDate != 0:
			p.Type = types.Date
		case style.timestamp != nil && fits&asTimestamp != 0:
			p.Type = types.Timestamp
		case fits&asInt != 0:
			p.Type = types.Integer
		case fits&asLong != 0:
			p.Type = types.Long
		case fits&asDouble != 0:
			// Among decimal commas, 1.234 may well be a whole number.
			if g.clearPoint || !commas || points || style.fixedNumbers {
				p.Type = types.Double
			}
		case fits&asCommaDouble != 0 && g.comma && separator != "," && (g.clearComma || !points && (commas || separator == ";")):
			p.Type, p.Numbers = types.Double, CommaWithGroups
		case fits&asGroupedDouble != 0 && g.clearPoint:
			p.Type, p.Numbers = types.Double, PointWithGroups
		case fits == asBoolean:
			p.Type = types.Boolean
		case fits&asAnyDate != 0:
			p.Type, p.Order = decideOrder(fits&asAnyDate, types.Date)
		case fits&asAnyTime != 0:
			p.Type, p.Order = decideOrder(fits>>timeShift&asAnyDate, types.Timestamp)
		}
		parsers[i] = p
	}
	return parsers
}

// decideOrder leaves as text the dates that can be read both ways.
func decideOrder(fits reading, t types.DataType) (types.DataType, Order) {
	switch {
	case fits&asDate != 0:
		return t, UnknownOrder
	case fits == asDayFirstDate:
		return t, DayFirst
	case fits == asMonthFirstDate:
		return t, MonthFirst
	}
	return types.String, UnknownOrder
}

// LooksLikeData reports whether text is a number or a date, and so unlikely to name a column. A year may name one.
func LooksLikeData(text string) bool {
	var g Guess
	g.Add(text, new(Style))
	isYear := len(text) == 4 && isDigits(text) && text >= "1900" && text < "2200"
	return g.ruledOut != 0 && !g.IsText() && !isYear
}

// GuessKey returns the type of a partition column. As in Spark, it is never boolean, and spellings are the usual ones only.
func GuessKey(texts []string, valid column.Bitmap, style *Style) types.DataType {
	var g Guess
	for row, text := range texts {
		if valid.Get(row) && (text == "" || text != respelled(strings.TrimSpace(text))) {
			return types.String
		}
		g.Add(text, style)
	}
	p := Decide([]Guess{g}, *style, ",")[0]
	if p.Type == types.Boolean || p.Numbers != Plain || p.Order != UnknownOrder {
		return types.String
	}
	// Versions such as 1.1 and 1.10 are one number, but they are two folders.
	values, spellings := map[types.Value]bool{}, map[string]bool{}
	parsed := p.Parse(texts, slices.Clone(valid), new(column.Scratch))
	for row, text := range texts {
		values[parsed.Value(row)], spellings[text] = true, true
	}
	if len(values) < len(spellings) {
		return types.String
	}
	return p.Type
}
