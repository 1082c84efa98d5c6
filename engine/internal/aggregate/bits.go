package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func bitDefinitions() []define.Definition {
	return []define.Definition{
		define.New("bit_and", "col", "returns the bits that every value of col has.", bitwise(func(a, b int64) int64 { return a & b })),
		define.New("bit_or", "col", "returns the bits that some value of col has.", bitwise(func(a, b int64) int64 { return a | b })),
		define.New("bit_xor", "col", "returns the bits that an odd number of values have.", bitwise(func(a, b int64) int64 { return a ^ b })),
	}
}

func bitwise(combine func(a, b int64) int64) *function {
	return &function{
		least: 1, most: 1,
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			t := args[0].Type()
			if t == types.Null {
				t = types.Integer
			}
			if !t.Kind().IsIntegral() {
				return expr.Signature{}, expr.UnexpectedInput(name, args, 0, "INTEGRAL")
			}
			return expr.Signature{Params: []types.DataType{t}, Result: t, Nullable: true, State: state(t, name)}, nil
		},
		start: func(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
			return &bitFolder{cells: newCells(arena, call.Type()), combine: combine}
		},
	}
}

type bitFolder struct {
	*cells
	combine func(a, b int64) int64
}

func (b *bitFolder) Grow(groups int) { b.grow(groups) }

func (b *bitFolder) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	rows, args = rows.withoutNulls(args, 1, s)
	for row, value := range args[0].Int64s(s) {
		group := rows.Group(row)
		if b.present[group] {
			value = b.combine(b.ints[group], value)
		}
		b.ints[group], b.present[group] = value, true
	}
	return nil
}

func (b *bitFolder) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	return b.Update(rows, states, s)
}

func (b *bitFolder) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{b.vector(from, to, s)}
}

func (b *bitFolder) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return b.vector(from, to, s), nil
}
