package eval

import (
	"math"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// temporal computes with dates, timestamps and intervals. What is moved or scaled is on the left.
func (x *arithmetic) temporal(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	left, right := a.Type.Kind(), b.Type.Kind()
	var f func(row int) (int64, bool)
	switch {
	case left == types.CalendarInterval:
		return computed(x.Result, a.Len, valid, s, x.calendarIntervals(a, b))
	case left.IsDatetime() && right.IsDatetime():
		f = x.difference(a, b, s)
	case left.IsDatetime() && right.IsInterval():
		f = x.shift(a, b, s)
	case left.IsInterval() && right.IsNumeric():
		f = x.scaleInterval(a, b)
	default:
		return x.integers(a, b, valid, s)
	}
	return integerResults(x.Result, a.Len, valid, s, f)
}

// zoneOf gives the zone whose wall clock arithmetic on v follows.
func (x *arithmetic) zoneOf(v *column.Vector) *time.Location {
	if v.Type == types.Timestamp {
		return x.env.TimeZone
	}
	return time.UTC
}

func (x *arithmetic) difference(a, b *column.Vector, s *column.Scratch) func(int) (int64, bool) {
	ends, starts, zone := a.Int64s(s), b.Int64s(s), x.zoneOf(a)
	if a.Type == types.Date {
		return func(row int) (int64, bool) { return multiply(ends[row]-starts[row], types.MicrosPerDay) }
	}
	return func(row int) (int64, bool) {
		return subtract(calendar.ToLocal(ends[row], zone), calendar.ToLocal(starts[row], zone))
	}
}

// shift moves dates or timestamps by intervals.
func (x *arithmetic) shift(a, b *column.Vector, s *column.Scratch) func(int) (int64, bool) {
	starts, zone, kind := a.Int64s(s), x.zoneOf(a), b.Type.Kind()
	return func(row int) (int64, bool) {
		var by types.Interval
		switch kind {
		case types.YearMonthInterval:
			by.Months = int32(b.IntAt(row))
		case types.DayTimeInterval:
			by.Days, by.Microseconds = int32(b.IntAt(row)/types.MicrosPerDay), b.IntAt(row)%types.MicrosPerDay
		default:
			by = types.UnpackInterval(b.Int128At(row))
		}
		if x.Op == expr.Subtract {
			by = types.Interval{Months: -by.Months, Days: -by.Days, Microseconds: -by.Microseconds}
		}
		if a.Type != types.Date {
			return calendar.AddInterval(starts[row], by, zone)
		}
		days := starts[row]
		if by.Months != 0 {
			days = calendar.AddMonths(days, int64(by.Months))
		}
		return days + int64(by.Days), by.Microseconds == 0
	}
}

func hasMicroseconds(value types.Value) bool {
	packed, ok := value.(types.Int128)
	return ok && types.UnpackInterval(packed).Microseconds != 0
}

// scaleInterval multiplies or divides months or microseconds by a number, and rounds half up.
func (x *arithmetic) scaleInterval(a, b *column.Vector) func(int) (int64, bool) {
	if b.Class() == column.Floats {
		return func(row int) (int64, bool) {
			return cast.Truncate(math.Round(x.scaled(a.IntAt(row), b.FloatAt(row))))
		}
	}
	operator, scale := decimalOperators[x.Op], cast.ScaleOf(b.Type)
	return func(row int) (int64, bool) {
		value, ok := operator(a.Int128At(row), 0, b.Int128At(row), scale, 0)
		return int64(value.Lo), ok && value.IsInt64()
	}
}

// scaled multiplies or divides, as the operator says.
func (x *arithmetic) scaled(amount int64, by float64) float64 {
	if x.Op == expr.Divide {
		return float64(amount) / by
	}
	return float64(amount) * by
}

func (x *arithmetic) calendarIntervals(a, b *column.Vector) func(int) (types.Int128, bool) {
	if b.Class() != column.Floats {
		return func(row int) (types.Int128, bool) {
			return combineIntervals(a.Int128At(row), b.Int128At(row), integerOperators[x.Op])
		}
	}
	return func(row int) (types.Int128, bool) {
		interval, by := types.UnpackInterval(a.Int128At(row)), b.FloatAt(row)
		months, monthsOK := cast.Truncate(x.scaled(int64(interval.Months), by))
		days, partOfDay := math.Modf(x.scaled(int64(interval.Days), by))
		wholeDays, daysOK := cast.Truncate(days)
		micros, microsOK := cast.Truncate(math.Floor(x.scaled(interval.Microseconds, by) + partOfDay*types.MicrosPerDay + 0.5))
		return packInterval(months, wholeDays, micros, monthsOK && daysOK && microsOK)
	}
}

// combineIntervals adds or subtracts two calendar intervals, field by field.
func combineIntervals(a, b types.Int128, operator func(a, b int64) (int64, bool)) (types.Int128, bool) {
	left, right := types.UnpackInterval(a), types.UnpackInterval(b)
	months, _ := operator(int64(left.Months), int64(right.Months))
	days, _ := operator(int64(left.Days), int64(right.Days))
	micros, ok := operator(left.Microseconds, right.Microseconds)
	return packInterval(months, days, micros, ok)
}

func packInterval(months, days, micros int64, ok bool) (types.Int128, bool) {
	interval := types.Interval{Months: int32(months), Days: int32(days), Microseconds: micros}
	return interval.Pack(), ok && int64(interval.Months) == months && int64(interval.Days) == days
}
