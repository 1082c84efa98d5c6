// Package scalar reads, writes and guesses the type of single values in text
// files and folder names. It may import format, cast, calendar, decimal, simd, column and plans.
package scalar

import (
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/files/format"
	"gospark/plans/conf"
)

// Numbers is a way to spell numbers.
type Numbers uint8

// The ways to spell numbers.
const (
	// Plain is 1234.5.
	Plain Numbers = iota
	// PointWithGroups also allows 1,234.5.
	PointWithGroups
	// CommaWithGroups is 1234,5 or 1.234,5 or 1 234,5.
	CommaWithGroups
	// PointOrComma is 1234.5 or 1234,5.
	PointOrComma
	// PointOrClearComma is the same without what may be a group, such as 1,234.
	PointOrClearComma
)

// Order is the order of day and month in dates that end with the year.
type Order uint8

// The orders.
const (
	UnknownOrder Order = iota
	DayFirst
	MonthFirst
)

// Style is how a column spells its values.
type Style struct {
	Zone    *time.Location
	Numbers Numbers
	Order   Order
	// fixedNumbers says that the user chose Numbers.
	fixedNumbers bool
	// The patterns are nil where the user gave none.
	date, timestamp, timestampNTZ *pattern
	nan, infinity, minusInfinity  string
}

// NewStyle takes the options that say how values are spelt.
func NewStyle(options *format.Options, settings conf.Settings) Style {
	style := Style{
		Zone:          settings.TimeZone,
		nan:           options.String("nanValue", "NaN"),
		infinity:      options.String("positiveInf", "Inf"),
		minusInfinity: options.String("negativeInf", "-Inf"),
	}
	if name, found := options.Lookup("timeZone"); found {
		if zone, ok := calendar.ParseZone(name); ok {
			style.Zone = zone
		} else {
			options.Reject("timeZone", "names no time zone: "+name)
		}
	}
	style.date, style.timestampNTZ = newPattern(options, "dateFormat", time.UTC), newPattern(options, "timestampNTZFormat", time.UTC)
	style.timestamp = newPattern(options, "timestampFormat", style.Zone)
	if locale, found := options.Lookup("locale"); found {
		if style.Numbers, style.fixedNumbers = numbersOf(locale); !style.fixedNumbers {
			options.Reject("locale", "names no locale that Go-Spark knows: "+locale)
		}
	}
	return style
}

func numbersOf(locale string) (Numbers, bool) {
	tag := strings.ToLower(strings.ReplaceAll(locale, "_", "-"))
	language, _, _ := strings.Cut(tag, "-")
	among := func(list, name string) bool { return slices.Contains(strings.Fields(list), name) }
	switch {
	case among("en ja ko zh he hi th", language), among("de-ch es-mx es-us", tag):
		return PointWithGroups, true
	case among("bg cs da de el es et fi fr hr hu id it lt lv nb nl no pl pt ro ru sk sl sr sv tr uk vi", language):
		return CommaWithGroups, true
	}
	return Plain, false
}

func (s *Style) isUsual() bool { return !s.fixedNumbers && s.date == nil && s.timestamp == nil }

// Separated returns the style for declared columns in a file with that separator.
func (s Style) Separated(separator string) Style {
	switch {
	case s.fixedNumbers, separator == ",":
	case separator == ";":
		s.Numbers = PointOrComma
	default:
		s.Numbers = PointOrClearComma
	}
	return s
}
