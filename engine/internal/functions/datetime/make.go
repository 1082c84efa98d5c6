package datetime

import (
	"cmp"
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func constructors() []define.Definition {
	const parts = "year, month, day, hour, minute, second"
	const amounts = "years?, months?, weeks?, days?, hours?, minutes?, seconds?"
	zero, seconds := define.Int(0), types.DecimalType{Precision: 18, Scale: 6}
	noSeconds := expr.NewLiteral(types.Int128{}, seconds)
	interval := func(body define.Body) *define.Function {
		return define.Takes(integer, integer, integer, integer, integer, integer, seconds).Gives(types.CalendarInterval, body).
			Defaults(zero, zero, zero, zero, zero, zero, noSeconds)
	}
	plain, forgiving := define.Prepare(makeTimestamp), define.OrNull(define.Prepare(makeTimestamp))
	return []define.Definition{
		define.New("make_date", "year, month, day", "makes a date.", define.Takes(integer, integer, integer).Gives(date, define.Try3(makeDate))),
		define.New("make_timestamp make_timestamp_ltz", parts+", zone?", "makes a timestamp, by default in the session's zone.", fromParts(timestamp, plain)),
		define.New("make_timestamp_ntz", parts, "makes a timestamp without a time zone.", fromParts(ntz, plain)),
		define.New("try_make_timestamp try_make_timestamp_ltz", parts+", zone?", "is make_timestamp, but gives NULL for fields out of range.",
			fromParts(timestamp, forgiving).Nullable()),
		define.New("try_make_timestamp_ntz", parts, "is make_timestamp_ntz, but gives NULL for fields out of range.", fromParts(ntz, forgiving).Nullable()),
		define.New("make_interval", amounts, "makes a calendar interval.", interval(define.Try(makeInterval))),
		define.New("try_make_interval", amounts, "is make_interval, but gives NULL on overflow.", interval(define.OrNull(define.Try(makeInterval))).Nullable()),
		define.New("make_ym_interval", "years?, months?", "makes a year-month interval.",
			define.Takes(integer, integer).Gives(types.IntervalType{Start: types.Year, End: types.Month}, define.Try2(makeMonths)).Defaults(zero, zero)),
		define.New("make_dt_interval", "days?, hours?, minutes?, seconds?", "makes a day-time interval.",
			define.Takes(integer, integer, integer, seconds).Gives(types.IntervalType{Start: types.Day, End: types.Second}, define.Try(makeMicros)).
				Defaults(zero, zero, zero, noSeconds)),
	}
}

func fromParts(result types.Kind, body define.Body) *define.Function {
	params := []types.DataType{integer, integer, integer, integer, integer, types.DecimalType{Precision: 16, Scale: 6}}
	takes := define.Takes(params...)
	if result == timestamp {
		takes = define.Takes(append(params, str)...).Optional(1)
	}
	return takes.Gives(result, body).Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
		switch {
		case len(args) == 1 && args[0].Type() == date && !strings.HasSuffix(name, "tz"):
			return &expr.Cast{Child: args[0], To: result}, nil
		case len(args) == 2, len(args) == 3 && result == timestamp:
			// Spark reads these as a date, a time and a zone.
			if _, ok := types.ImplicitCast(args[0].Type(), date); !ok {
				return nil, expr.UnexpectedInput(name, args, 0, "DATE")
			}
			return nil, sqlerr.Unsupported("%s of a date and a TIME", name)
		}
		return nil, nil
	}).Spelled(func(name string, args []string) string {
		if name == "try_make_timestamp" {
			args = args[:min(len(args), len(params))]
		}
		return define.CallText(name, args)
	})
}

func checkField(name string, value, least, most int64) error {
	if value < least || value > most {
		return sqlerr.New("DATETIME_FIELD_OUT_OF_BOUNDS", "Invalid value for %s (valid values %d - %d): %d.", name, least, most, value)
	}
	return nil
}

func makeDate(year, month, day int64) (int64, error) {
	if err := checkField("MonthOfYear", month, 1, 12); err != nil {
		return 0, err
	}
	days := calendar.Days(int(year), int(month), int(day))
	if !calendar.IsDate(days) {
		return 0, overflow("make_date")
	}
	return days, checkField("DayOfMonth", day, 1, int64(calendar.DaysInMonth(int(year), int(month))))
}

func makeTimestamp(call *expr.Call, env *eval.Env) (define.Body, error) {
	find := define.Memo(findZone)
	return define.Try(func(args []*column.Vector, row int) (int64, error) {
		local, err := makeLocal(args, row)
		zone := env.TimeZone
		if call.Type() == ntz {
			zone = time.UTC
		} else if len(args) == 7 && err == nil {
			zone, err = find(args[6].StringAt(row))
		}
		return calendar.FromLocal(local, zone), err
	}), nil
}

func makeLocal(args []*column.Vector, row int) (int64, error) {
	hour, minute, micros := args[3].IntAt(row), args[4].IntAt(row), args[5].IntAt(row)
	if micros > types.MicrosPerMinute && micros < types.MicrosPerMinute+types.MicrosPerSecond {
		return 0, sqlerr.New("INVALID_FRACTION_OF_SECOND", "The second 60 cannot have a fraction.")
	}
	days, err := makeDate(args[0].IntAt(row), args[1].IntAt(row), args[2].IntAt(row))
	if err = cmp.Or(err, checkField("HourOfDay", hour, 0, 23), checkField("MinuteOfHour", minute, 0, 59),
		checkField("SecondOfMinute", calendar.FloorDiv(micros, types.MicrosPerSecond), 0, 60)); err != nil {
		return 0, err
	}
	if local, ok := calendar.Micros(days, hour*types.MicrosPerHour+minute*types.MicrosPerMinute+micros); ok {
		return local, nil
	}
	return 0, overflow("make_timestamp")
}

func intervalOverflow() error {
	return sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW", "The interval is out of range.")
}

func makeMonths(years, months int64) (int64, error) {
	if months += 12 * years; months != int64(int32(months)) {
		return 0, intervalOverflow()
	}
	return months, nil
}

// sumMicros adds days to the hours, minutes and seconds that are the last three arguments.
func sumMicros(days int64, args []*column.Vector, row int) (int64, bool) {
	args = args[len(args)-3:]
	micros, ok := multiply((days*24+args[0].IntAt(row))*60+args[1].IntAt(row), types.MicrosPerMinute)
	sum := types.Int128Of(micros).Add(args[2].Int128At(row))
	return int64(sum.Lo), ok && sum.IsInt64()
}

func makeMicros(args []*column.Vector, row int) (int64, error) {
	if micros, ok := sumMicros(args[0].IntAt(row), args, row); ok {
		return micros, nil
	}
	return 0, intervalOverflow()
}

func makeInterval(args []*column.Vector, row int) (types.Int128, error) {
	months, days := args[0].IntAt(row)*12+args[1].IntAt(row), args[2].IntAt(row)*7+args[3].IntAt(row)
	micros, ok := sumMicros(0, args, row)
	if !ok || months != int64(int32(months)) || days != int64(int32(days)) {
		return types.Int128{}, overflow("make_interval")
	}
	return types.Interval{Months: int32(months), Days: int32(days), Microseconds: micros}.Pack(), nil
}
