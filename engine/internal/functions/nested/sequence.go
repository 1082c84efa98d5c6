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
	element, fill := b.args[0].Type, b.integerSteps
	if element.Kind().IsDatetime() {
		fill = b.timeSteps
	}
	// Counting first refuses a batch that is too large before any of it is built.
	total := 0
	err := b.each(func(row int) error {
		steps, err := b.countSteps(row)
		total += int(steps) + 1
		return cmp.Or(err, column.CheckElements(total))
	})
	if err != nil {
		return nil, err
	}
	spans, values, err := layout(b, column.Alloc[int64](b.s, total)[:0], fill)
	return b.list(spans, column.Of(element, values, nil, b.s)), err
}

// course gives a row's start, stop and step as integers. For times they are microseconds,
// and a month is as short as one can be, so that no more steps fit than this suggests.
func (b *batch) course(row int) (start, stop, step int64) {
	start, stop = b.args[0].IntAt(row)*b.unit(), b.args[1].IntAt(row)*b.unit()
	switch {
	case b.args[0].Type.Kind().IsDatetime():
		by := b.step(row)
		return start, stop, (28*int64(by.Months)+int64(by.Days))*types.MicrosPerDay + by.Microseconds
	case len(b.args) == 3:
		return start, stop, b.args[2].IntAt(row)
	}
	return start, stop, int64(cmp.Compare(stop, start))
}

func (b *batch) unit() int64 {
	if b.args[0].Type == types.Date {
		return types.MicrosPerDay
	}
	return 1
}

func (b *batch) integerSteps(values []int64, row int) ([]int64, error) {
	start, _, step := b.course(row)
	steps, err := b.countSteps(row)
	for i := range steps + 1 {
		values = append(values, start+i*step)
	}
	return values, err
}

// countSteps returns how many steps fit from a row's start to its stop, if they lead there.
func (b *batch) countSteps(row int) (int64, error) {
	start, stop, step := b.course(row)
	if len(b.args) == 3 && max(step, -step) < b.unit() && b.unit() > 1 {
		return 0, sqlerr.New("INVALID_PARAMETER_VALUE.STEP", "The step of a sequence of dates must be at least a day.")
	}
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
	return int64(distance / stride), nil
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

// timeSteps adds multiples of the step to the start, so that a short month does not shorten the later ones.
func (b *batch) timeSteps(values []int64, row int) ([]int64, error) {
	start, stop, _ := b.course(row)
	step, zone := b.step(row), time.UTC
	if b.args[0].Type == types.Timestamp {
		zone = b.env.TimeZone
	}
	values = append(values, b.args[0].IntAt(row))
	for i := int32(1); start != stop; i++ {
		by := types.Interval{Months: i * step.Months, Days: i * step.Days, Microseconds: int64(i) * step.Microseconds}
		next, ok := calendar.AddInterval(start, by, zone)
		if !ok || next < min(start, stop) || next > max(start, stop) {
			break
		}
		values = append(values, calendar.FloorDiv(next, b.unit()))
	}
	return values, nil
}
