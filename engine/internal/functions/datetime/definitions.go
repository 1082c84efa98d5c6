// Package datetime holds the functions on dates, timestamps and intervals. It
// may import define, timeformat, calendar, decimal, cast, column, eval and plans.
package datetime

import (
	"slices"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/timeformat"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	str       = types.String
	integer   = types.Integer
	long      = types.Long
	date      = types.Date
	timestamp = types.Timestamp
	ntz       = types.TimestampNTZ
)

// Definitions lists the functions on time.
func Definitions() []define.Definition {
	return slices.Concat(clockReadings(), fieldDefinitions(), arithmetic(), epochCounts(), conversions(), zoneShifts(), constructors())
}

// zoned makes a body for the session's time zone, or for UTC if an argument is a TIMESTAMP_NTZ.
func zoned(body func(zone *time.Location) define.Body) define.Body {
	return define.Prepare(func(call *expr.Call, env *eval.Env) (define.Body, error) {
		if slices.Contains(expr.TypesOf(call.Args), types.DataType(ntz)) {
			return body(time.UTC), nil
		}
		return body(env.TimeZone), nil
	})
}

// split gives the date and the time of day that the clocks of zone show.
func split(micros int64, zone *time.Location) (days, clock int64) {
	local := calendar.ToLocal(micros, zone)
	return calendar.FloorDiv(local, types.MicrosPerDay), calendar.FloorMod(local, types.MicrosPerDay)
}

func overflow(what string) error {
	return sqlerr.New("ARITHMETIC_OVERFLOW", "The result of %s is out of range.", what)
}

func clockReadings() []define.Definition {
	reading := func(t types.DataType, read func(now int64, zone *time.Location) types.Value) *define.Function {
		return define.Takes().Gives(t, define.Vectors(func(_ *expr.Call, env *eval.Env) (eval.Kernel, error) {
			value := column.FromValues(t, read(env.Now.UnixMicro(), env.TimeZone))
			return func(_ []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
				return value.Repeat(0, rows, s), nil
			}, nil
		})).NeverFails()
	}
	return []define.Definition{
		define.New("current_date curdate", "", "returns the date on which the query started.",
			reading(date, func(now int64, zone *time.Location) types.Value { days, _ := split(now, zone); return days }).Spelled(define.As("current_date"))),
		define.New("current_timestamp now", "", "returns the instant at which the query started.",
			reading(timestamp, func(now int64, _ *time.Location) types.Value { return now })),
		define.New("localtimestamp", "", "returns the wall-clock time at which the query started, without a zone.",
			reading(ntz, func(now int64, zone *time.Location) types.Value { return calendar.ToLocal(now, zone) })),
		define.New("current_timezone", "", "returns the session's time zone.",
			reading(str, func(_ int64, zone *time.Location) types.Value { return timeformat.ZoneID(zone) })),
	}
}

func zoneShifts() []define.Definition {
	shift := func(move func(int64, *time.Location) int64) *define.Function {
		return define.Takes(timestamp, str).Gives(timestamp, define.Prepare(func(*expr.Call, *eval.Env) (define.Body, error) {
			find := define.Memo(findZone)
			return define.Try2(func(micros int64, name string) (int64, error) {
				zone, err := find(name)
				return move(micros, zone), err
			}), nil
		}))
	}
	return []define.Definition{
		define.New("from_utc_timestamp", "timestamp, 'zone", "reads timestamp as a time in UTC and returns what the clocks of zone show then.", shift(calendar.ToLocal)),
		define.New("to_utc_timestamp", "timestamp, 'zone", "reads timestamp as a time in zone and returns what clocks in UTC show then.", shift(calendar.FromLocal)),
		define.New("convert_timezone", "'source, 'target, timestamp", "moves a wall-clock time from one zone to another. In SQL source may be left out, for the session's.",
			define.Takes(str, str, ntz).Gives(ntz, define.Prepare(convertZone)).Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
				if len(args) != 2 {
					return nil, nil
				}
				return expr.CallNamed(name, expr.CallNamed("current_timezone"), args[0], args[1]), nil
			})),
	}
}

// findZone gives UTC along with an error.
func findZone(name string) (*time.Location, error) {
	if zone, ok := calendar.ParseZone(name); ok {
		return zone, nil
	}
	return time.UTC, sqlerr.New("INVALID_TIMEZONE", "The time zone '%s' is invalid. Use a region such as 'America/Los_Angeles' or an offset such as '+02:00'.", name)
}

func convertZone(_ *expr.Call, env *eval.Env) (define.Body, error) {
	findTarget, findSource := define.Memo(findZone), define.Memo(func(name string) (*time.Location, error) {
		if name == timeformat.ZoneID(env.TimeZone) {
			return env.TimeZone, nil
		}
		return findZone(name)
	})
	return define.Try3(func(from, to string, local int64) (int64, error) {
		source, err := findSource(from)
		if err != nil {
			return 0, err
		}
		target, err := findTarget(to)
		return calendar.ToLocal(calendar.FromLocal(local, source), target), err
	}), nil
}
