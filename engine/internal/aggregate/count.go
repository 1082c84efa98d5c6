package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func countDefinitions() []define.Definition {
	return []define.Definition{
		define.New("count", "col", "returns the number of rows in which no argument is NULL.", &function{
			least: 1, most: expr.Unbounded,
			bind: func(string, []expr.Expr) (expr.Signature, error) {
				return expr.Signature{Result: types.Long, State: state(types.Long, "count")}, nil
			},
			start: func(_ *expr.AggregateCall, arena *memory.Arena) Accumulator { return &counter{arena: arena} },
		}),
		define.New("count_if", "col", "returns the number of rows in which col is true.",
			macro(1, func(name string, args []expr.Expr) (expr.Expr, error) {
				_, err := castTo(name, args, types.Boolean)
				branch := expr.Branch{When: &expr.Cast{Child: args[0], To: types.Boolean}, Then: define.Int(1)}
				return expr.CallNamed("count", &expr.CaseWhen{Branches: []expr.Branch{branch}}), err
			})),
	}
}

// counter counts the rows without nulls of each group.
type counter struct {
	arena  *memory.Arena
	counts []int64
}

func (c *counter) Grow(groups int) { c.counts = memory.Grow(c.arena, c.counts, groups) }

func (c *counter) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	var valid column.Bitmap
	for _, arg := range args {
		valid = column.Intersect(valid, arg.Valid, rows.Len, s)
	}
	c.add(rows, valid)
	return nil
}

func (c *counter) add(rows Rows, valid column.Bitmap) {
	counts := c.counts
	switch {
	case rows.Groups == nil && valid != nil:
		counts[0] += int64(valid.Count(rows.Len))
	case rows.Groups == nil:
		counts[0] += int64(rows.Len)
	case valid != nil:
		for row, group := range rows.Groups {
			counts[group] += int64(valid[row>>6] >> (uint(row) & 63) & 1)
		}
	case rows.few != nil:
		addEach(counts, rows.few.counts)
	default:
		for _, group := range rows.Groups {
			counts[group]++
		}
	}
}

func (c *counter) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	addByGroup(c.counts, rows, states[0].Int64s(s))
	return nil
}

func (c *counter) vector(from, to int, s *column.Scratch) *column.Vector {
	return column.Of(types.Long, c.counts[from:to], nil, s)
}

func (c *counter) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{c.vector(from, to, s)}
}

func (c *counter) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return c.vector(from, to, s), nil
}

// atLeast has a set bit for each group that counted that many rows, and is nil if all did.
func (c *counter) atLeast(least int64, from, to int, s *column.Scratch) (enough column.Bitmap) {
	for i, count := range c.counts[from:to] {
		if count < least {
			if enough == nil {
				enough = s.Bitmap(to-from, true)
			}
			enough.Clear(i)
		}
	}
	return enough
}

// addByGroup adds each value to its group's total, in order.
func addByGroup[Total int64 | float64, Value column.Integer | float64](totals []Total, rows Rows, values []Value) {
	if rows.Groups == nil {
		total := totals[0]
		for _, value := range values {
			total += Total(value)
		}
		totals[0] = total
		return
	}
	values = values[:len(rows.Groups)]
	for row, group := range rows.Groups {
		totals[group] += Total(values[row])
	}
}
