package aggregate

import (
	"bytes"
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func countDefinitions() []define.Definition {
	return []define.Definition{
		define.New("count", "col", "returns the number of rows in which no argument is NULL.", counting()),
		define.New("count_if", "col", "returns the number of rows in which col is true.",
			macro(1, func(name string, args []expr.Expr) (expr.Expr, error) {
				_, err := castTo(name, args, types.Boolean)
				branch := expr.Branch{When: &expr.Cast{Child: args[0], To: types.Boolean}, Then: define.Int(1)}
				return expr.CallNamed("count", &expr.CaseWhen{Branches: []expr.Branch{branch}}), err
			})),
	}
}

func counting() *function {
	return &function{
		least: 1, most: expr.Unbounded,
		bind: func(string, []expr.Expr) (expr.Signature, error) {
			return expr.Signature{Result: types.Long, State: state(types.Long, "count")}, nil
		},
		start: func(_ *expr.AggregateCall, arena *memory.Arena) Accumulator { return &counter{arena: arena} },
	}
}

// WithDistinctShown gives approx_count_distinct as the count(DISTINCT) that it is, which the operator can spill.
func WithDistinctShown(call *expr.AggregateCall) *expr.AggregateCall {
	if f, ok := call.Function.(*function); !ok || f.name != "approx_count_distinct" {
		return call
	}
	return &expr.AggregateCall{Function: counting(), Args: call.Args[:1], Signature: call.Signature, Distinct: true, Filter: call.Filter}
}

// counter counts the rows without nulls of each group.
type counter struct {
	arena  *memory.Arena
	counts []int64
	// With upToOne, seen replaces counts: a sum needs to know only whether it had a row, and bytes stay in cache.
	upToOne bool
	seen    []int8
}

func (c *counter) Grow(groups int) {
	if c.upToOne {
		c.seen = memory.Grow(c.arena, c.seen, groups)
	} else {
		c.counts = memory.Grow(c.arena, c.counts, groups)
	}
}

func (c *counter) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	var valid column.Bitmap
	for _, arg := range args {
		valid = column.Intersect(valid, arg.Valid, rows.Len, s)
	}
	c.add(rows, valid, s)
	return nil
}

func (c *counter) add(rows Rows, valid column.Bitmap, s *column.Scratch) {
	if c.upToOne {
		c.see(rows, valid, s)
		return
	}
	counts := c.counts
	switch {
	case rows.Groups == nil:
		counts[0] += int64(rows.Len - valid.CountNulls(rows.Len))
		return
	case rows.few != nil:
		addEach(counts, rows.few.counts)
	default:
		for from, to := 0, 0; from < len(rows.Groups); from = to {
			to = simd.Ahead(counts, rows.Groups, from)
			for _, group := range rows.Groups[from:to] {
				counts[group]++
			}
		}
	}
	for row := range valid.Nulls(rows.Len) {
		counts[rows.Groups[row]]--
	}
}

func (c *counter) see(rows Rows, valid column.Bitmap, s *column.Scratch) {
	switch seen := c.seen; {
	case rows.Groups == nil:
		seen[0] |= int8(min(1, rows.Len-valid.CountNulls(rows.Len)))
	case len(seen) < rows.Len && bytes.IndexByte(memory.Cast[byte](seen), 0) < 0:
	default:
		groups := rows.Groups
		if valid.CountNulls(rows.Len) > 0 {
			groups = rows.Take(valid.Selection(rows.Len, s), s).Groups
		}
		for from, to := 0, 0; from < len(groups); from = to {
			to = simd.Ahead(seen, groups, from)
			for _, group := range groups[from:to] {
				seen[group] = 1
			}
		}
	}
}

func (c *counter) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	counts := states[0].Int64s(s)
	if !c.upToOne {
		addByGroup(c.counts, rows, counts)
		return nil
	}
	some := s.Bitmap(rows.Len, false)
	simd.Range(some, simd.Of(counts), 1, math.MaxInt64)
	c.see(rows, some, s)
	return nil
}

func (c *counter) vector(from, to int, s *column.Scratch) *column.Vector {
	if c.upToOne {
		return column.Of(types.Long, c.seen[from:to], nil, s)
	}
	return column.Of(types.Long, c.counts[from:to], nil, s)
}

func (c *counter) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{c.vector(from, to, s)}
}

func (c *counter) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return c.vector(from, to, s), nil
}

// counted has a set bit for each group that had a row, and is nil if all did.
func (c *counter) counted(from, to int, s *column.Scratch) column.Bitmap {
	bits := s.Bitmap(to-from, false)
	if simd.Range(bits, c.vector(from, to, s).Integers(), 1, math.MaxInt64); bits.Count(to-from) == to-from {
		return nil
	}
	return bits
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
	for from, to := 0, 0; from < len(rows.Groups); from = to {
		to = simd.Ahead(totals, rows.Groups, from)
		run := values[from:to]
		for row, group := range rows.Groups[from:to] {
			totals[group] += Total(run[row])
		}
	}
}
