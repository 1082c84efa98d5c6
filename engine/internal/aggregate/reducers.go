package aggregate

import (
	"cmp"
	"math"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

var reducers = sync.OnceValue(func() map[string]*function {
	all := map[string]*function{
		expr.GoSum:          folding(0, math.Copysign(0, -1), addByGroup[int64, int64], addByGroup[float64, float64], func(a, b float64) float64 { return a + b }),
		expr.GoProduct:      folding(1, 1, each(multiply[int64]), each(multiply[float64]), multiply[float64]),
		expr.GoLeast:        folding(0, math.Inf(1), nil, each(func(a, b float64) float64 { return min(a, b) }), nil),
		expr.GoGreatest:     folding(0, math.Inf(-1), nil, each(func(a, b float64) float64 { return max(a, b) }), nil),
		expr.GoMathLeast:    folding(0, math.Inf(1), nil, each(math.Min), nil),
		expr.GoMathGreatest: folding(0, math.Inf(-1), nil, each(math.Max), nil),
		expr.GoPick:         {bind: bindPick, start: newPicker},
	}
	for name, f := range all {
		f.name = name
	}
	return all
})

// Reducer finds an aggregate that lifted Go reducers are made of, by the name that package expr gives it.
func Reducer(name string) (expr.Function, bool) {
	f, ok := reducers()[name]
	return f, ok
}

// fold takes values into the totals of their rows' groups, in order.
type fold[T any] func(totals []T, rows Rows, values []T)

func multiply[T int64 | float64](a, b T) T { return a * b }

func each[T any](combine func(a, b T) T) fold[T] {
	return func(totals []T, rows Rows, values []T) {
		for row, value := range values {
			group := rows.Group(row)
			totals[group] = combine(totals[group], value)
		}
	}
}

// folding returns an aggregate that starts from a value which changes no other.
// inexact, if not nil, is the operator of floats, whose every result a float32 must round.
func folding(intStart int64, floatStart float64, ints fold[int64], floats fold[float64], inexact func(a, b float64) float64) *function {
	return &function{
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			return expr.Signature{Result: args[0].Type(), Nullable: true, State: state(args[0].Type(), name)}, nil
		},
		start: func(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
			f := &folder{cells: newCells(arena, call.Type()), intStart: intStart, floatStart: floatStart, foldInts: ints, foldFloats: floats}
			if call.Type() == types.Float && inexact != nil {
				f.foldFloats = each(func(a, b float64) float64 { return float64(float32(inexact(a, b))) })
			}
			return f
		},
	}
}

type folder struct {
	*cells
	intStart   int64
	floatStart float64
	foldInts   fold[int64]
	foldFloats fold[float64]
	// absent counts the groups that have had no value.
	absent int
}

func (f *folder) Grow(groups int) {
	known := len(f.present)
	f.grow(groups)
	for group := known; group < len(f.present); group++ {
		if f.absent++; f.class == column.Floats {
			f.floats[group] = f.floatStart
		} else {
			f.ints[group] = f.intStart
		}
	}
}

func (f *folder) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	rows, args = rows.withoutNulls(args, 1, s)
	for row := 0; row < rows.Len && f.absent > 0; row++ {
		if group := rows.Group(row); !f.present[group] {
			f.present[group] = true
			f.absent--
		}
	}
	if f.class == column.Floats {
		f.foldFloats(f.floats, rows, args[0].Float64s(s))
	} else {
		f.foldInts(f.ints, rows, args[0].Int64s(s))
	}
	return nil
}

func (f *folder) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	return f.Update(rows, states, s)
}

func (f *folder) States(from, to int, s *column.Scratch) []*column.Vector {
	if f.class == column.Floats {
		return []*column.Vector{f.vector(from, to, s)}
	}
	return []*column.Vector{eval.Wrapped(f.dataType, f.ints[from:to], bitsOf(f.present[from:to], s), s)}
}

func (f *folder) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return f.States(from, to, s)[0], nil
}

func bindPick(name string, args []expr.Expr) (expr.Signature, error) {
	return expr.Signature{Result: args[0].Type(), Nullable: true, State: append(state(args[0].Type(), name), state(args[1].Type(), "key")...)}, nil
}

// picker is extreme with the caller's own rule for ties and NaN.
type picker struct {
	extreme
	keeps expr.Order
}

func newPicker(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	columns := []*cells{newCells(arena, call.Signature.State[0].DataType), newCells(arena, call.Signature.State[1].DataType)}
	return &picker{extreme{columns: columns}, expr.Order(call.Args[2].(*expr.Literal).Value.(int64))}
}

func (p *picker) Update(rows Rows, args []*column.Vector, _ *column.Scratch) error {
	values, keys := p.columns[0], p.columns[1]
	for row := range rows.Len {
		if group := rows.Group(row); !args[1].IsNull(row) && (!keys.present[group] || p.keeps&keys.order(group, args[1], row) == 0) {
			values.set(group, args[0], row)
			keys.set(group, args[1], row)
		}
	}
	return nil
}

func (p *picker) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	return p.Update(rows, states, s)
}

// order says how a group's value stands to a row's in Go.
func (c *cells) order(group int, v *column.Vector, row int) expr.Order {
	switch c.class {
	case column.Floats:
		return orderOf(c.floats[group], v.FloatAt(row))
	case column.Ints:
		return orderOf(c.ints[group], v.IntAt(row))
	case column.Strings:
		return orderOf(c.texts[group].String(), v.StringAt(row))
	case column.Bools:
		return orderOf(c.ints[group], flagAt(v, row))
	}
	return orderOf(0, c.compare(v, row, group))
}

func orderOf[T cmp.Ordered](a, b T) expr.Order {
	isNaN := func(x T) bool { return x != x } //nolint:staticcheck // It is the one test for any type.
	switch {
	case a < b:
		return expr.Below
	case a > b:
		return expr.Above
	case a == b:
		return expr.Level
	case !isNaN(b):
		return expr.FirstIsNaN
	case !isNaN(a):
		return expr.SecondIsNaN
	}
	return expr.BothAreNaN
}
