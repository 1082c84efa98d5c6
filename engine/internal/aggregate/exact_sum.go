package aggregate

import (
	"math"
	"math/bits"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// exactSum adds integers, decimals and intervals. While the bounds of all the
// rows so far prove that no total can leave 64 bits, it adds without any check.
type exactSum struct {
	counter
	sumOptions
	signature *expr.Signature
	narrow    []int64
	// reach is the most that any narrow total can be from zero.
	reach uint64
	// wide replaces narrow once that proof fails.
	wide []types.Int128
}

// overflowed is a wide total that stays as it is, and that no result type holds.
var overflowed = types.Int128{Lo: math.MaxUint64, Hi: math.MaxInt64}

func (e *exactSum) Grow(groups int) {
	e.counter.Grow(groups)
	if e.wide != nil {
		e.wide = memory.Grow(e.arena, e.wide, groups)
	} else {
		e.narrow = memory.Grow(e.arena, e.narrow, groups)
	}
}

func (e *exactSum) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	e.add(rows, args[0].Valid, s)
	e.addValues(rows, args[0], s)
	return nil
}

func (e *exactSum) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	e.addValues(rows, states[0], s)
	return e.counter.Merge(rows, states[1:], s)
}

func (e *exactSum) addValues(rows Rows, v *column.Vector, s *column.Scratch) {
	if v = v.Narrowed(s); e.wide == nil && v.IsNarrow() && e.staysNarrow(v, s) {
		addNarrow(e.narrow, rows, v, s)
		return
	}
	if e.wide == nil {
		e.wide = memory.Make[types.Int128](e.arena, len(e.narrow))
		for group, total := range e.narrow {
			e.wide[group] = types.Int128Of(total)
		}
	}
	for row, value := range zeroUnderNulls(v.Int128s(s), v.Valid, s) {
		total := &e.wide[rows.Group(row)]
		sum := total.Add(value)
		if (sum.Hi^total.Hi)&(sum.Hi^value.Hi) < 0 || *total == overflowed || value == overflowed {
			sum = overflowed
		}
		*total = sum
	}
}

func (e *exactSum) staysNarrow(v *column.Vector, s *column.Scratch) bool {
	low, high := v.Bounds(s)
	overflow, growth := bits.Mul64(max(magnitude(low), magnitude(high)), uint64(v.Len))
	if overflow != 0 || growth > math.MaxInt64-e.reach {
		return false
	}
	e.reach += growth
	return true
}

func magnitude(value int64) uint64 { return uint64(max(value, -value)) }

func addNarrow(totals []int64, rows Rows, v *column.Vector, s *column.Scratch) {
	if rows.few != nil && rows.few.totals[v] != nil {
		addEach(totals, rows.few.totals[v])
		return
	}
	switch flat := v.Flatten(s); flat.Width {
	case 1:
		addIntegers(totals, rows, v, column.Raw[int8](flat), s)
	case 2:
		addIntegers(totals, rows, v, column.Raw[int16](flat), s)
	case 4:
		addIntegers(totals, rows, v, column.Raw[int32](flat), s)
	default:
		addIntegers(totals, rows, v, column.Raw[int64](flat), s)
	}
}

func addIntegers[T column.Integer](totals []int64, rows Rows, v *column.Vector, values []T, s *column.Scratch) {
	if values = zeroUnderNulls(values, v.Valid, s); rows.few == nil {
		addByGroup(totals, rows, values)
		return
	}
	rows.few.totals[v] = sumInBanks(rows.few, values, s)
	addEach(totals, rows.few.totals[v])
}

func (e *exactSum) totals(from, to int, s *column.Scratch) *column.Vector {
	if e.wide != nil {
		return column.Of(e.signature.State[0].DataType, e.wide[from:to], nil, s)
	}
	return column.Of(e.signature.State[0].DataType, e.narrow[from:to], nil, s)
}

func (e *exactSum) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{e.totals(from, to, s), e.vector(from, to, s)}
}

func (e *exactSum) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	totals, valid, t := e.totals(from, to, s), e.counted(from, to, s), e.signature.Result
	if t == types.Double {
		means := column.Alloc[float64](s, to-from)
		for i, total := range totals.Int128s(s) {
			means[i] = decimal.ToFloat(total, 0) / float64(e.counts[from+i])
		}
		return column.Of(t, means, valid, s), nil
	}
	if !e.average && e.wide == nil && holds(t, types.Int128Of(int64(e.reach))) {
		return column.Of(t, e.narrow[from:to], valid, s), nil
	}
	results, fitting := column.Alloc[types.Int128](s, to-from), s.Bitmap(to-from, true)
	for i, total := range totals.Int128s(s) {
		// The total of intervals is an interval, even on the way to their mean.
		ok := total != overflowed && (!t.Kind().IsANSIInterval() || holds(t, total))
		if ok && e.average && e.counts[from+i] > 0 {
			total, ok = decimal.Divide(total, scaleOf(totals.Type), types.Int128Of(e.counts[from+i]), 0, scaleOf(t))
		}
		if results[i] = total; ok && holds(t, total) {
			continue
		}
		if fitting.Clear(i); !e.try {
			return nil, overflowError(t)
		}
	}
	return column.Of(t, results, column.Intersect(valid, fitting, to-from, s), s).Narrowed(s), nil
}

func scaleOf(t types.DataType) int {
	d, _ := t.(types.DecimalType)
	return d.Scale
}

func holds(t types.DataType, value types.Int128) bool {
	if d, ok := t.(types.DecimalType); ok {
		return decimal.Fits(value, d.Precision)
	}
	low, high := cast.IntegerRange(types.Long)
	if t.Kind() == types.YearMonthInterval {
		low, high = cast.IntegerRange(types.Integer)
	}
	return value.IsInt64() && int64(value.Lo) >= low && int64(value.Lo) <= high
}

func overflowError(t types.DataType) error {
	condition := "ARITHMETIC_OVERFLOW"
	if _, ok := t.(types.IntervalType); ok {
		condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	}
	return sqlerr.New(condition, "Overflow in a sum of %s. Use `try_sum` or `try_avg` to get NULL instead.", types.SQLName(t))
}
