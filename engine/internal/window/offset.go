package window

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func offsetDefinitions() []define.Definition {
	return []define.Definition{
		define.New("lag", "col, 'offset?, 'default?", "returns col of the row that is offset rows earlier.", shifting(-1)),
		define.New("lead", "col, 'offset?, 'default?", "returns col of the row that is offset rows later.", shifting(1)),
		define.New("nth_value", "col, 'offset", "returns col of the frame's row at offset, from 1.", &function{
			least: 2, most: 2, compute: computeNth,
			bind: func(name string, args []expr.Expr) (expr.Signature, error) {
				_, err := countArgument(name, args, 1, 1)
				return expr.Signature{Result: args[0].Type(), Nullable: true}, err
			},
		}),
	}
}

// counted numbers the rows that an offset counts: all of them, or those whose value is not NULL.
type counted struct {
	// before says how many counted rows precede each row, and rows lists them. Both are nil if all count.
	before, rows []int32
}

func (c callSite) counted(ignoreNulls bool) counted {
	if !ignoreNulls || c.args[0].Valid == nil {
		return counted{}
	}
	result := counted{before: memory.MakeZeroed[int32](c.arena, c.rows+1), rows: memory.Make[int32](c.arena, c.rows)[:0]}
	for row := range c.rows {
		if !c.args[0].IsNull(row) {
			result.rows = append(result.rows, int32(row))
		}
		result.before[row+1] = int32(len(result.rows))
	}
	return result
}

// step returns the counted row that is that many past the first one at or after from, or -1 if it is not within.
func (c counted) step(from int32, steps int64, within run) int32 {
	if c.before != nil {
		from, within = c.before[from], run{c.before[within.start], c.before[within.end]}
	}
	target := int64(from) + steps
	switch {
	case target < int64(within.start) || target >= int64(within.end):
		return -1
	case c.before != nil:
		return c.rows[target]
	}
	return int32(target)
}

func computeNth(c callSite, call *expr.Call) (Result, error) {
	offset, err := constantInt(call.Args[1])
	if err != nil {
		return Result{}, err
	}
	frames, err := c.frames()
	rows, counted := memory.Make[int32](c.arena, c.rows), c.counted(call.IgnoreNulls)
	for row, frame := range frames {
		rows[row] = counted.step(frame.start, offset-1, frame)
	}
	return Result{values: c.args[0], rows: rows}, err
}

func shiftOffset(name string, args []expr.Expr) (int64, error) {
	if len(args) < 2 {
		return 1, nil
	}
	return countArgument(name, args, 1, math.MinInt32)
}

// shifting returns lead for a direction of 1, and lag for -1.
func shifting(direction int64) *function {
	return &function{
		least: 1, most: 3, defaults: []string{"1", "NULL"},
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			offset, err := shiftOffset(name, args)
			t := args[0].Type()
			bound := expr.Bound{Kind: expr.Following, Offset: define.Int(direction * offset)}
			signature := expr.Signature{Result: t, Nullable: true, Frame: &expr.Frame{Lower: bound, Upper: bound}}
			if len(args) == 3 {
				if _, ok := types.ImplicitCast(args[2].Type(), t); !ok {
					return signature, expr.UnexpectedInput(name, args, 2, types.SQLName(t))
				}
				signature.Params, signature.Nullable = []types.DataType{nil, nil, t}, args[0].Nullable() || args[2].Nullable()
			}
			return signature, err
		},
		compute: func(c callSite, call *expr.Call) (Result, error) {
			offset, err := shiftOffset(call.Function.Name(), call.Args)
			return c.shifted(call, direction*offset), err
		},
	}
}

func (c callSite) shifted(call *expr.Call, offset int64) Result {
	result, counted := Result{values: c.args[0], rows: memory.Make[int32](c.arena, c.rows)}, c.counted(call.IgnoreNulls)
	hasDefault := len(c.args) == 3
	if hasDefault {
		result.values = column.Concat(c.arena, call.Type(), []*column.Vector{c.args[0], c.args[2]})
	}
	for partition := range c.partitionRuns() {
		for row := partition.start; row < partition.end; row++ {
			source := row
			if offset > 0 {
				source = counted.step(row+1, offset-1, partition)
			} else if offset < 0 {
				source = counted.step(row, offset, partition)
			}
			if source < 0 && hasDefault {
				source = int32(c.rows) + row
			}
			result.rows[row] = source
		}
	}
	return result
}
