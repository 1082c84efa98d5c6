package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// Spark gives a decimal sum ten more digits, and a decimal average four more after the point.
const (
	sumDigits     = 10
	averageDigits = 4
)

func sumDefinitions() []define.Definition {
	return []define.Definition{
		define.New("sum", "col", "returns the total of col.", summing(sumOptions{})),
		define.New("try_sum", "col", "is sum, with NULL for an overflow.", summing(sumOptions{try: true})),
		define.New("avg mean", "col", "returns the mean of col.", summing(sumOptions{average: true})),
		define.New("try_avg", "col", "is avg, with NULL for an overflow.", summing(sumOptions{average: true, try: true})),
	}
}

type sumOptions struct{ average, try bool }

func summing(options sumOptions) *function {
	return &function{least: 1, most: 1, bind: options.bind, start: func(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
		if call.Signature.Params[0] == types.Double {
			return &floatSum{counter: counter{arena: arena, upToOne: !options.average}, average: options.average}
		}
		return &exactSum{counter: counter{arena: arena, upToOne: !options.average}, sumOptions: options, signature: &call.Signature}
	}}
}

func (o sumOptions) bind(name string, args []expr.Expr) (expr.Signature, error) {
	t := args[0].Type()
	if _, isInterval := t.(types.IntervalType); !isInterval {
		var ok bool
		if t, ok = types.ImplicitNumber(t); !ok {
			return expr.Signature{}, expr.UnexpectedInput(name, args, 0, "NUMERIC\" or \"ANSI INTERVAL")
		}
	}
	result, total := t, types.DataType(types.DecimalType{Precision: types.MaxPrecision})
	switch kind := t.Kind(); {
	case kind.IsFloating():
		t, result, total = types.Double, types.Double, types.Double
	case kind == types.Decimal:
		d := t.(types.DecimalType)
		total = types.DecimalType{Precision: types.MaxPrecision, Scale: d.Scale}
		if result = bounded(d.Precision+sumDigits, d.Scale); o.average {
			result = bounded(d.Precision+averageDigits, d.Scale+averageDigits)
		}
	case !o.average && kind.IsIntegral():
		result = types.Long
	case kind.IsIntegral():
		result = types.Double
	case o.average && kind == types.YearMonthInterval:
		result = types.IntervalType{Start: types.Year, End: types.Month}
	case o.average:
		result = types.IntervalType{Start: types.Day, End: types.Second}
	}
	return expr.Signature{
		Params: []types.DataType{t}, Result: result, Nullable: true,
		State: append(state(total, "sum"), state(types.Long, "count")...),
	}, nil
}

func bounded(precision, scale int) types.DataType {
	return types.DecimalType{Precision: min(precision, types.MaxPrecision), Scale: min(scale, types.MaxPrecision)}
}

// floatSum adds in row order, as Spark does, since another order would round differently.
type floatSum struct {
	counter
	sums    []float64
	average bool
}

func (f *floatSum) Grow(groups int) {
	f.counter.Grow(groups)
	f.sums = memory.Grow(f.arena, f.sums, groups)
}

func (f *floatSum) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	f.add(rows, args[0].Valid, s)
	addByGroup(f.sums, rows, zeroUnderNulls(args[0].Float64s(s), args[0].Valid, s))
	return nil
}

func zeroUnderNulls[T column.Fixed](values []T, valid column.Bitmap, s *column.Scratch) []T {
	if valid != nil {
		values = append(column.Alloc[T](s, len(values))[:0], values...)
		column.ZeroNulls(values, valid)
	}
	return values
}

func (f *floatSum) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	addByGroup(f.sums, rows, states[0].Float64s(s))
	return f.counter.Merge(rows, states[1:], s)
}

func (f *floatSum) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{column.Of(types.Double, f.sums[from:to], nil, s), f.vector(from, to, s)}
}

func (f *floatSum) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	results := f.sums[from:to]
	if f.average {
		results = column.Alloc[float64](s, to-from)
		for i := range results {
			results[i] = f.sums[from+i] / float64(f.counts[from+i])
		}
	}
	return column.Of(types.Double, results, f.counted(from, to, s), s), nil
}
