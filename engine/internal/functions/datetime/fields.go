package datetime

import (
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func yearOf(days int64) int64    { y, _, _ := calendar.Civil(days); return int64(y) }
func monthOf(days int64) int64   { _, m, _ := calendar.Civil(days); return int64(m) }
func dayOf(days int64) int64     { _, _, d := calendar.Civil(days); return int64(d) }
func quarterOf(days int64) int64 { return (monthOf(days) + 2) / 3 }
func dayOfYear(days int64) int64 { return days - calendar.Days(int(yearOf(days)), 1, 0) }
func weekday(days int64) int64   { return calendar.FloorMod(days+3, 7) }
func dayOfWeek(days int64) int64 { return calendar.FloorMod(days+4, 7) + 1 }

// An ISO week belongs to the year of its Thursday.
func thursdayOf(days int64) int64 { return days - weekday(days) + 3 }
func weekOfYear(days int64) int64 { return (dayOfYear(thursdayOf(days)) + 6) / 7 }

// clockField counts hours, minutes or seconds within the next larger unit, or microseconds within the minute.
func clockField(unit int64) define.Body {
	return zoned(func(zone *time.Location) define.Body {
		return define.Map1(func(micros int64) int64 {
			// A processor divides by constants several times faster.
			switch clock := uint64(calendar.FloorMod(calendar.ToLocal(micros, zone), types.MicrosPerDay)); unit {
			case types.MicrosPerHour:
				return int64(clock / types.MicrosPerHour)
			case types.MicrosPerMinute:
				return int64(clock / types.MicrosPerMinute % 60)
			case types.MicrosPerSecond:
				return int64(clock / types.MicrosPerSecond % 60)
			default:
				return int64(clock % types.MicrosPerMinute)
			}
		})
	})
}

func fieldDefinitions() []define.Definition {
	ofDate := func(field func(int64) int64) *define.Function {
		return define.Takes(date).Gives(integer, define.Map1(field))
	}
	ofClock := func(unit int64) *define.Function {
		return define.Takes(define.OneOf(timestamp, ntz)).Gives(integer, clockField(unit)).NeverFails()
	}
	return []define.Definition{
		define.New("year", "date", "returns the year.", ofDate(yearOf)),
		define.New("quarter", "date", "returns the quarter of the year, from 1 to 4.", ofDate(quarterOf)),
		define.New("month", "date", "returns the month, from 1 to 12.", ofDate(monthOf)),
		define.New("day dayofmonth", "date", "returns the day of the month.", ofDate(dayOf)),
		define.New("dayofyear", "date", "returns the day of the year, from 1.", ofDate(dayOfYear)),
		define.New("dayofweek", "date", "returns the day of the week, from 1 for Sunday.", ofDate(dayOfWeek)),
		define.New("weekday", "date", "returns the day of the week, from 0 for Monday.", ofDate(weekday)),
		define.New("weekofyear", "date", "returns the ISO week number.", ofDate(weekOfYear)),
		define.New("dayname", "date", "returns the day of the week in three letters.",
			define.Takes(date).Gives(str, define.Map1(func(days int64) string { return time.Weekday(dayOfWeek(days) - 1).String()[:3] }))),
		define.New("monthname", "date", "returns the month in three letters.",
			define.Takes(date).Gives(str, define.Map1(func(days int64) string { return time.Month(monthOf(days)).String()[:3] }))),
		define.New("hour", "timestamp", "returns the hour, from 0 to 23.", ofClock(types.MicrosPerHour)),
		define.New("minute", "timestamp", "returns the minute of the hour.", ofClock(types.MicrosPerMinute)),
		define.New("second", "timestamp", "returns the whole second of the minute.", ofClock(types.MicrosPerSecond)),
		define.New("extract", "'field, source", "returns a field, such as YEAR, DOW or SECOND, of a date, a timestamp or an interval.",
			extractFunction()),
		define.New("date_part datepart", "'field, source", "is extract, written as an ordinary call.", extractFunction()),
	}
}

// extraction is how one field is read from one type.
type extraction struct {
	source, result types.DataType
	body           define.Body
}

func extractFunction() *define.Function {
	body := define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		e, err := findExtraction(call.Args)
		return e.body, err
	})
	return define.Takes(str, define.Any).Gives(integer, body).Folds(0).NeverFails().
		Spelled(func(name string, args []string) string {
			if name == "date_part" {
				return define.CallText(name, args)
			}
			return name + "(" + strings.Join(args, " FROM ") + ")"
		}).
		Check(func(name string, args []expr.Expr, signature *expr.Signature) error {
			if !expr.Foldable(args[0]) {
				return define.NeedConstant(name, "field", str)
			}
			e, err := findExtraction(args)
			signature.Params[1], signature.Result = e.source, e.result
			return err
		})
}

// fieldNames has the spellings of each field, its own first.
func fieldNames() []string {
	return []string{
		"YEAR Y YEARS YR YRS", "QUARTER QTR", "MONTH MON MONS MONTHS", "WEEK W WEEKS", "DAY D DAYS", "DOW DAYOFWEEK",
		"DOW_ISO DAYOFWEEK_ISO", "HOUR H HOURS HR HRS", "MINUTE M MIN MINS MINUTES", "SECOND S SEC SECONDS SECS",
	}
}

func findExtraction(args []expr.Expr) (extraction, error) {
	source := args[1].Type()
	written, ok := define.Literal[string](args[0])
	if !ok {
		return extraction{source, types.Double, define.Map1(func(string) float64 { return 0 })}, nil
	}
	field := strings.ToUpper(written)
	for _, spellings := range fieldNames() {
		if names := strings.Fields(spellings); slices.Contains(names, field) {
			field = names[0]
		}
	}
	var found extraction
	if source.Kind().IsInterval() {
		found, ok = intervalField(field, source)
	} else if _, casts := types.ImplicitCast(source, date); casts {
		found, ok = datetimeField(field, source)
	} else {
		return found, expr.UnexpectedInput("extract", args, 1, "DATE, TIMESTAMP or INTERVAL")
	}
	if !ok {
		return found, sqlerr.New("INVALID_EXTRACT_FIELD", "Cannot extract %s from %s.", types.QuoteName(written), expr.Quote(args[1]))
	}
	return found, nil
}

var secondsType = types.DecimalType{Precision: 8, Scale: 6}

func datetimeField(field string, source types.DataType) (extraction, bool) {
	if source != ntz {
		source = timestamp
	}
	switch field {
	case "HOUR":
		return extraction{source, integer, ofSource(types.MicrosPerHour)}, true
	case "MINUTE":
		return extraction{source, integer, ofSource(types.MicrosPerMinute)}, true
	case "SECOND":
		return extraction{source, secondsType, ofSource(1)}, true
	}
	read, ok := map[string]func(int64) int64{
		"YEAR": yearOf, "QUARTER": quarterOf, "MONTH": monthOf, "WEEK": weekOfYear, "DAY": dayOf, "DOW": dayOfWeek, "DOY": dayOfYear,
		"YEAROFWEEK": func(days int64) int64 { return yearOf(thursdayOf(days)) },
		"DOW_ISO":    func(days int64) int64 { return weekday(days) + 1 },
	}[field]
	return extraction{date, integer, define.Skip(1, define.Map1(read))}, ok
}

func ofSource(unit int64) define.Body { return define.Skip(1, clockField(unit)) }

func intervalField(name string, source types.DataType) (extraction, bool) {
	field := types.IntervalField(slices.Index([]string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}, name))
	if field > types.Second {
		return extraction{}, false
	}
	result := [...]types.DataType{integer, types.Byte, integer, types.Byte, types.Byte, secondsType}[field]
	read := func(amount int64) int64 {
		if field != types.Year && field != types.Day {
			amount %= (field - 1).Unit()
		}
		if field == types.Second {
			return amount
		}
		return amount / field.Unit()
	}
	if t, ok := source.(types.IntervalType); ok {
		return extraction{source, result, define.Skip(1, define.Map1(read))}, field >= t.Start && field <= t.End
	}
	return extraction{source, result, define.Skip(1, define.Map1(func(packed types.Int128) int64 {
		switch interval := types.UnpackInterval(packed); {
		case field <= types.Month:
			return read(int64(interval.Months))
		case field == types.Day:
			return int64(interval.Days) + read(interval.Microseconds)
		default:
			return read(interval.Microseconds)
		}
	}))}, true
}
