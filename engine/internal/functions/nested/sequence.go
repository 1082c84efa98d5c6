package nested

import (
	"cmp"
	"math"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func sequenceType(b *binder) types.DataType {
	b.MayFail = true
	ts := expr.TypesOf(b.args)
	interval := len(ts) == 3 && ts[2].Kind().IsInterval()
	if interval {
		ts = ts[:2]
	}
	t, ok := types.Common(ts...)
	if ok = ok && (t.Kind().IsIntegral() && !interval || t.Kind().IsDatetime() && len(ts) == 2); !ok {
		b.mismatch("SEQUENCE_WRONG_INPUT_TYPES", "`sequence` takes integers of one type, or two dates or timestamps and an interval.")
		return arrayOf(types.Null, false)
	}
	for i := range ts {
		b.Params[i] = t
	}
	return arrayOf(t, false)
}

func sequence(b *batch) (*column.Vector, error) {
	element, appendRow := b.args[0].Type, b.appendIntegers
	if element.Kind().IsDatetime() {
		appendRow = b.appendTimes
	}
	spans, values, err := layout(b, appendRow)
	if err != nil {
		return nil, err
	}
	return b.list(spans, column.Of(element, values, nil, b.s)), nil
}

func (b *batch) appendIntegers(values []int64, row int) ([]int64, error) {
	start, stop := b.args[0].IntAt(row), b.args[1].IntAt(row)
	step := int64(cmp.Compare(stop, start))
	if len(b.args) == 3 {
		step = b.args[2].IntAt(row)
	}
	steps, err := b.countSteps(start, stop, step, len(values), row)
	for i := int64(0); err == nil && i <= steps; i++ {
		values = append(values, start+i*step)
	}
	return values, err
}

// countSteps returns how many steps fit from start to stop, if they lead there and the batch has room.
func (b *batch) countSteps(start, stop, step int64, used, row int) (int64, error) {
	if start == stop {
		return 0, nil
	}
	if cmp.Compare(stop, start) != cmp.Compare(step, 0) {
		text := func(index int) string {
			return types.Format(b.args[index].Value(row), b.args[index].Type, b.env.TimeZone)
		}
		return 0, sqlerr.New("INVALID_PARAMETER_VALUE.STEP", "Illegal sequence boundaries: %s to %s by %s.", text(0), text(1), text(2))
	}
	distance, stride := uint64(stop-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if distance/stride >= math.MaxInt32 {
		return 0, sqlerr.New("COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", "A sequence cannot have more than %d elements.", math.MaxInt32)
	}
	return int64(distance / stride), column.CheckElements(used + int(distance/stride))
}

// step gives the interval between a row's times, which is a day unless the call says.
func (b *batch) step(row int) types.Interval {
	if len(b.args) < 3 {
		return types.Interval{Days: int32(cmp.Compare(b.args[1].IntAt(row), b.args[0].IntAt(row)))}
	}
	switch v := b.args[2]; v.Type.Kind() {
	case types.YearMonthInterval:
		return types.Interval{Months: int32(v.IntAt(row))}
	case types.DayTimeInterval:
		return types.Interval{Days: int32(v.IntAt(row) / types.MicrosPerDay), Microseconds: v.IntAt(row) % types.MicrosPerDay}
	}
	return types.UnpackInterval(b.args[2].Int128At(row))
}

// appendTimes adds multiples of the step to the start, so that a short month does not shorten the later ones.
func (b *batch) appendTimes(values []int64, row int) ([]int64, error) {
	step, zone, unit := b.step(row), time.UTC, int64(1)
	switch b.args[0].Type {
	case types.Timestamp:
		zone = b.env.TimeZone
	case types.Date:
		if unit = types.MicrosPerDay; step.Months == 0 && step.Days == 0 && len(b.args) == 3 {
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.STEP", "The step of a sequence of dates must be at least a day.")
		}
	}
	start, stop := b.args[0].IntAt(row)*unit, b.args[1].IntAt(row)*unit
	// With the shortest months, this gives the direction and about the most steps.
	stride := (28*int64(step.Months)+int64(step.Days))*types.MicrosPerDay + step.Microseconds
	if _, err := b.countSteps(start, stop, stride, len(values), row); err != nil {
		return nil, err
	}
	values = append(values, b.args[0].IntAt(row))
	for i := int32(1); start != stop; i++ {
		by := types.Interval{Months: i * step.Months, Days: i * step.Days, Microseconds: int64(i) * step.Microseconds}
		next, ok := calendar.AddInterval(start, by, zone)
		if !ok || next < min(start, stop) || next > max(start, stop) {
			break
		}
		values = append(values, calendar.FloorDiv(next, unit))
	}
	return values, nil
}
