package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// statistic is an aggregate of doubles whose state is a few doubles, the first of them the count of rows.
type statistic struct {
	args  int
	state []string
	// update takes in a row without nulls. With one argument, y is x.
	update func(state []float64, x, y float64)
	merge  func(state, other []float64)
}

// outcome is a statistic's result for a group that has rows.
type outcome struct {
	value float64
	null  bool
	// undefined is a division by zero that Spark does not guard.
	undefined bool
}

// ratio is NULL when the divisor is zero.
func ratio(dividend, divisor float64) outcome {
	return outcome{value: dividend / divisor, null: divisor == 0}
}

func (st statistic) giving(result func(state []float64) outcome) *function {
	return &function{
		least: st.args, most: st.args,
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			params, err := castTo(name, args, types.Double)
			return expr.Signature{Params: params, Result: types.Double, Nullable: true, State: state(types.Double, st.state...)}, err
		},
		start: func(_ *expr.AggregateCall, arena *memory.Arena) Accumulator {
			return &statisticStates{statistic: st, result: result, arena: arena}
		},
	}
}

type statisticStates struct {
	statistic
	result func(state []float64) outcome
	arena  *memory.Arena
	values []float64
}

func (a *statisticStates) of(group int) []float64 {
	return a.values[group*len(a.state):][:len(a.state)]
}

func (a *statisticStates) Grow(groups int) {
	a.values = memory.Grow(a.arena, a.values, groups*len(a.state))
}

func (a *statisticStates) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	rows, args = rows.withoutNulls(args, len(args), s)
	ys := args[len(args)-1].Float64s(s)
	for row, x := range args[0].Float64s(s) {
		a.update(a.of(rows.Group(row)), x, ys[row])
	}
	return nil
}

func (a *statisticStates) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	other := column.Alloc[float64](s, len(states))
	for row := range rows.Len {
		for i, v := range states {
			other[i] = v.FloatAt(row)
		}
		if other[0] > 0 {
			a.merge(a.of(rows.Group(row)), other)
		}
	}
	return nil
}

func (a *statisticStates) States(from, to int, s *column.Scratch) []*column.Vector {
	states := s.Vectors(len(a.state))
	for i := range states {
		values := column.Alloc[float64](s, to-from)
		for k := range values {
			values[k] = a.of(from + k)[i]
		}
		states[i] = column.Of(types.Double, values, nil, s)
	}
	return states
}

func (a *statisticStates) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	values, valid := column.Alloc[float64](s, to-from), s.Bitmap(to-from, false)
	for i := range values {
		if state := a.of(from + i); state[0] > 0 {
			result := a.result(state)
			if result.undefined {
				return nil, sqlerr.New("DIVIDE_BY_ZERO", "Division by zero: a column of the aggregate does not vary.")
			}
			if values[i] = result.value; !result.null {
				valid.Set(i)
			}
		}
	}
	return column.Of(types.Double, values, valid, s), nil
}
