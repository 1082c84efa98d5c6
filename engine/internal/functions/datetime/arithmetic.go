package datetime

import (
	"math"
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func arithmetic() []define.Definition {
	addDays := func(sign int64) *define.Function {
		return define.Takes(date, define.Exactly(integer, types.Short, types.Byte, str)).
			Gives(date, dayArithmetic(sign)).NeverFails().
			Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
				signature.Params[1] = integer
				return nil
			})
	}
	either := define.OneOf(timestamp, ntz)
	return []define.Definition{
		define.New("date_add dateadd", "start, days", "returns the date that many days after start.", addDays(1).Spelled(define.As("date_add"))),
		define.New("date_sub", "start, days", "returns the date that many days before start.", addDays(-1)),
		define.New("datediff date_diff", "end, start", "counts the days from start to end.",
			define.Takes(date, date).Gives(integer, dayArithmetic(-1)).NeverFails()),
		define.New("add_months", "start, months", "moves start by months, to the month's last day if it is too short.",
			define.Takes(date, integer).Gives(date, define.Try2(addMonths))),
		define.New("months_between", "end, start, 'roundOff?", "counts the months from start to end, with days as 31sts of a month, to 8 digits unless roundOff is false.",
			define.Takes(timestamp, timestamp, types.Boolean).Gives(types.Double, zoned(monthsBetween)).
				Defaults(expr.NewLiteral(true, types.Boolean)).NeverFails()),
		define.New("last_day", "date", "returns the last day of the month.", define.Takes(date).Gives(date, define.Map1(lastDay))),
		define.New("next_day", "date, 'weekday", "returns the first later date that is that day of the week, such as 'Mon'.",
			define.Takes(date, str).Gives(date, define.Try2(nextDay)).Nullable()),
		define.New("trunc", "date, 'unit", "returns the first day of the year, quarter, month or week, or NULL for another unit.",
			define.Takes(date, str).Gives(date, define.Prepare(truncateDate)).Nullable().NeverFails()),
		define.New("date_trunc", "'unit, timestamp", "returns the start of the unit, from 'year' to 'microsecond', or NULL for an unknown one.",
			define.Takes(str, timestamp).Gives(timestamp, define.Prepare(truncateTimestamp)).Nullable().NeverFails()),
		define.New("timestampadd", "'unit, count, timestamp", "adds count units, from YEAR to MICROSECOND.",
			define.Takes(str, long, either).Gives(timestamp, zoned(addUnits)).Constant(0).Check(checkUnit).
				Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
					signature.Result = signature.Params[2]
					return nil
				})),
		define.New("timestampdiff", "'unit, start, end", "counts the whole units, from YEAR to MICROSECOND, from start to end.",
			define.Takes(str, timestamp, timestamp).Gives(long, zoned(countUnits)).Constant(0).Check(checkUnit).NeverFails()),
		define.New("window_time", "window", "returns the last microsecond of a time window.", define.Macro(1, 1, func(args []expr.Expr) (expr.Expr, error) {
			tick := expr.NewLiteral(int64(1), types.IntervalType{Start: types.Second, End: types.Second})
			return expr.Operation("-", &expr.Extract{Child: args[0], Key: define.Text("end")}, tick), nil
		})),
	}
}

// dayArithmetic adds the second argument to the first, or with a sign of -1 subtracts it. As in Spark, the result wraps at 32 bits.
func dayArithmetic(sign int64) define.Body {
	return define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			sums, wrapped := column.Alloc[int64](s, rows), column.Alloc[int32](s, rows)
			simd.Sum(sums, args[0].Int64s(s), args[1].Flatten(s).Integers(), sign)
			for row, sum := range sums[:len(wrapped)] {
				wrapped[row] = int32(sum)
			}
			return column.Of(call.Type(), wrapped, column.Intersect(args[0].Valid, args[1].Valid, rows, s), s), nil
		}, nil
	})
}

func addMonths(start, months int64) (int64, error) {
	if days := calendar.AddMonths(start, months); calendar.IsDate(days) {
		return days, nil
	}
	return 0, overflow("add_months")
}

func lastDay(days int64) int64 {
	year, month, day := calendar.Civil(days)
	return days + int64(calendar.DaysInMonth(year, month)-day)
}

func nextDay(days int64, name string) (int64, error) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if full := day.String(); strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) || strings.EqualFold(name, full[:2]) {
			return days + 1 + calendar.FloorMod(int64(day)-dayOfWeek(days), 7), nil
		}
	}
	return 0, sqlerr.New("ILLEGAL_DAY_OF_WEEK", "Illegal input for day of week: %s.", name)
}

func monthsBetween(zone *time.Location) define.Body {
	return define.Map3(func(end, start int64, roundOff bool) float64 {
		endDays, _ := split(end, zone)
		startDays, _ := split(start, zone)
		endYear, endMonth, endDay := calendar.Civil(endDays)
		startYear, startMonth, startDay := calendar.Civil(startDays)
		months := float64((endYear-startYear)*12 + endMonth - startMonth)
		if endDay == startDay || endDay == calendar.DaysInMonth(endYear, endMonth) && startDay == calendar.DaysInMonth(startYear, startMonth) {
			return months
		}
		secondsInMonth := func(micros, days int64, day int) int64 {
			return int64(day)*86400 + (micros-calendar.FromLocal(days*types.MicrosPerDay, zone))/types.MicrosPerSecond
		}
		months += float64(secondsInMonth(end, endDays, endDay)-secondsInMonth(start, startDays, startDay)) / (31 * 86400)
		if roundOff {
			return float64(int64(math.Floor(float64(months*1e8)+0.5))) / 1e8
		}
		return months
	})
}

// unit is a number of months, or else of microseconds.
type unit struct{ months, micros int64 }

const microsPerWeek = 7 * types.MicrosPerDay

func findUnit(name string) (unit, bool) {
	names := []string{"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND"}
	at := slices.IndexFunc(names, func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, name) })
	return [...]unit{
		{}, {months: 12}, {months: 3}, {months: 1}, {micros: microsPerWeek}, {micros: types.MicrosPerDay}, {micros: types.MicrosPerDay},
		{micros: types.MicrosPerHour}, {micros: types.MicrosPerMinute}, {micros: types.MicrosPerSecond}, {micros: 1000}, {micros: 1},
	}[at+1], at >= 0
}

func checkUnit(function string, args []expr.Expr, _ *expr.Signature) error {
	name, _ := define.Literal[string](args[0])
	if _, ok := findUnit(name); !ok {
		return sqlerr.New("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"The unit of `%s` should be YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND, not %s.", function, name)
	}
	return nil
}

func truncationUnit(name string) (unit, error) {
	switch name = strings.ToUpper(name); name {
	case "YYYY", "YY":
		name = "YEAR"
	case "MON", "MM":
		name = "MONTH"
	case "DD":
		name = "DAY"
	}
	if u, ok := findUnit(name); ok && name != "DAYOFYEAR" {
		return u, nil
	}
	return unit{}, define.ErrNull
}

// firstDay gives the date on which a unit of a day or more began.
func (u unit) firstDay(days int64) int64 {
	if u.micros == microsPerWeek {
		return days - weekday(days)
	}
	if u.months == 0 {
		return days
	}
	year, month, _ := calendar.Civil(days)
	return calendar.Days(year, month-(month-1)%int(u.months), 1)
}

func truncateDate(*expr.Call, *eval.Env) (define.Body, error) {
	find := define.Memo(truncationUnit)
	return define.Try2(func(days int64, name string) (int64, error) {
		u, _ := find(name)
		if u.months == 0 && u.micros != microsPerWeek {
			return 0, define.ErrNull
		}
		return u.firstDay(days), nil
	}), nil
}

// dayStart is where the unit that holds a date starts.
type dayStart struct {
	days, micros int64
	known        bool
}

func truncateTimestamp(call *expr.Call, env *eval.Env) (define.Body, error) {
	find, zone := define.Memo(truncationUnit), calendar.Plain(env.TimeZone)
	name, _ := define.Literal[string](call.Args[0])
	if u, err := find(name); err == nil && (u.micros == 0 || u.micros >= types.MicrosPerDay) {
		starts := new([4096]dayStart)
		return define.Skip(1, define.Map1(func(micros int64) int64 {
			days, _ := split(micros, zone)
			start := &starts[uint64(days)%uint64(len(starts))]
			if !start.known || start.days != days {
				*start = dayStart{days, calendar.FromLocal(u.firstDay(days)*types.MicrosPerDay, zone), true}
			}
			return start.micros
		})), nil
	}
	return define.Try2(func(name string, micros int64) (int64, error) {
		u, err := find(name)
		days, clock := split(micros, zone)
		if u.micros == 0 || u.micros >= types.MicrosPerDay {
			return calendar.FromLocal(u.firstDay(days)*types.MicrosPerDay, zone), err
		}
		past := clock % u.micros
		// Some clocks change by half an hour, and so within the unit.
		if local := days*types.MicrosPerDay + clock - past; calendar.ToLocal(micros-past, zone) != local {
			return calendar.FromLocal(local, zone), nil
		}
		return micros - past, nil
	}), nil
}

func multiply(a, b int64) (int64, bool) {
	product := a * b
	return product, product/b == a
}

func addUnits(zone *time.Location) define.Body {
	return define.Try3(func(name string, count, micros int64) (int64, error) {
		u, _ := findUnit(name)
		var step types.Interval
		amount, ok := multiply(count, max(u.months, u.micros))
		if u.months > 0 {
			step.Months, ok = int32(amount), ok && amount == int64(int32(amount))
		} else if u.micros >= types.MicrosPerDay {
			step.Days = int32(amount / types.MicrosPerDay)
		} else {
			step.Microseconds = amount
		}
		if sum, fits := calendar.AddInterval(micros, step, zone); ok && fits {
			return sum, nil
		}
		return 0, sqlerr.New("DATETIME_OVERFLOW", "Adding %d %s to a timestamp overflows.", count, name)
	})
}

func countUnits(zone *time.Location) define.Body {
	return define.Map3(func(name string, start, end int64) int64 {
		u, _ := findUnit(name)
		if u.months == 0 {
			return (calendar.ToLocal(end, zone) - calendar.ToLocal(start, zone)) / u.micros
		}
		startDays, startClock := split(start, zone)
		endDays, endClock := split(end, zone)
		if endDays > startDays && endClock < startClock {
			endDays--
		} else if endDays < startDays && endClock > startClock {
			endDays++
		}
		return (inLongMonths(endDays) - inLongMonths(startDays)) / 32 / u.months
	})
}

func epochCounts() []define.Definition {
	count := func(unit int64) *define.Function {
		return define.Takes(define.Exactly(timestamp)).Gives(long, define.Map1(func(micros int64) int64 { return calendar.FloorDiv(micros, unit) }))
	}
	whole := define.Exactly(long, integer, types.Short, types.Byte)
	scaled := func(unit int64) *define.Function {
		return define.Takes(whole).Gives(timestamp, define.Try1(func(count int64) (int64, error) {
			if micros, ok := multiply(count, unit); ok {
				return micros, nil
			}
			return 0, overflow("a count of seconds or milliseconds as a timestamp")
		}))
	}
	same := define.Map1(func(count int64) int64 { return count })
	return []define.Definition{
		define.New("unix_date", "date", "counts the days since 1970-01-01.", define.Takes(define.Exactly(date)).Gives(integer, same)),
		define.New("date_from_unix_date", "days", "returns the date that many days after 1970-01-01.", define.Takes(integer).Gives(date, same)),
		define.New("unix_seconds", "timestamp", "counts the whole seconds since 1970 began in UTC.", count(types.MicrosPerSecond)),
		define.New("unix_millis", "timestamp", "counts the whole milliseconds since 1970 began in UTC.", count(1000)),
		define.New("unix_micros", "timestamp", "counts the microseconds since 1970 began in UTC.", count(1)),
		define.New("timestamp_seconds", "seconds", "returns the instant that many seconds, which may have a fraction, after 1970 began in UTC.",
			scaled(types.MicrosPerSecond).Or(define.Takes(define.Exactly(types.Decimal)).Gives(timestamp, define.Prepare(decimalSeconds))).
				Or(define.Takes(define.Exactly(types.Double, types.Float)).Gives(timestamp, define.Try1(floatSeconds))).
				Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
					signature.Nullable = signature.Params[0].Kind().IsFloating()
					return nil
				})),
		define.New("timestamp_millis", "milliseconds", "returns the instant that many milliseconds after 1970 began in UTC.", scaled(1000)),
		define.New("timestamp_micros", "microseconds", "returns the instant that many microseconds after 1970 began in UTC.", define.Takes(whole).Gives(timestamp, same)),
	}
}

func decimalSeconds(call *expr.Call, _ *eval.Env) (define.Body, error) {
	scale := call.Args[0].Type().(types.DecimalType).Scale
	return define.Try1(func(seconds types.Int128) (int64, error) {
		low, ok := decimal.Rescale(seconds, scale, 6, decimal.Floor)
		if high, _ := decimal.Rescale(seconds, scale, 6, decimal.Ceiling); !ok || !low.IsInt64() || low != high {
			return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "A timestamp cannot hold %s seconds exactly.", seconds.DecimalString(scale))
		}
		return int64(low.Lo), nil
	}), nil
}

func floatSeconds(seconds float64) (int64, error) {
	switch micros := seconds * types.MicrosPerSecond; {
	case math.IsNaN(seconds) || math.IsInf(seconds, 0):
		return 0, define.ErrNull
	case micros >= math.MaxInt64:
		return math.MaxInt64, nil
	default:
		return int64(max(micros, math.MinInt64)), nil
	}
}

// inLongMonths counts the days to a date as if every month had 32.
func inLongMonths(days int64) int64 {
	year, month, day := calendar.Civil(days)
	return int64((year*12+month)*32 + day)
}
