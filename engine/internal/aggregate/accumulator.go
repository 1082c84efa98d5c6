// Package aggregate holds the aggregate functions. It may import eval, keys, sorting, column,
// memory and plans.
package aggregate

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// Function is an expr.Function of the class AggregateFunction.
type Function interface {
	expr.Function
	// NewAccumulator keeps what it can of its state in arena. The operator
	// applies the call's Filter and Distinct.
	NewAccumulator(call *expr.AggregateCall, arena *memory.Arena) Accumulator
}

// Rows says which group each row of a batch belongs to.
type Rows struct {
	Len int
	// Groups is nil when every row belongs to group 0.
	Groups []int32
	// few is set when the batch has few groups.
	few *fewGroups
}

// NewRows describes rows that fall into groups, of which there are count in all.
func NewRows(rows int, groups []int32, count int, s *column.Scratch) Rows {
	switch {
	case count == 1:
		return Rows{Len: rows}
	case count <= maxFewGroups && rows >= bankSlots:
		return Rows{Len: rows, Groups: groups, few: newFewGroups(groups, count, s)}
	}
	return Rows{Len: rows, Groups: groups}
}

// Vector returns the group of each row as a column.
func (r Rows) Vector(s *column.Scratch) *column.Vector {
	groups := r.Groups
	if groups == nil {
		groups = column.Alloc[int32](s, r.Len)
		clear(groups)
	}
	return column.Of(types.Integer, groups, nil, s)
}

// Take returns the rows at those positions.
func (r Rows) Take(positions []int32, s *column.Scratch) Rows {
	if r.Groups == nil {
		return Rows{Len: len(positions)}
	}
	groups := column.Raw[int32](r.Vector(s).Take(positions, s))
	return Rows{Len: len(positions), Groups: groups}
}

// withoutNulls drops the rows in which one of the first count of columns is null.
func (r Rows) withoutNulls(columns []*column.Vector, count int, s *column.Scratch) (Rows, []*column.Vector) {
	var valid column.Bitmap
	for _, v := range columns[:count] {
		valid = column.Intersect(valid, v.Valid, r.Len, s)
	}
	if valid == nil || valid.Count(r.Len) == r.Len {
		return r, columns
	}
	kept := valid.Selection(r.Len, s)
	return r.Take(kept, s), column.TakeAll(columns, kept, s)
}

// Group returns the group of a row.
func (r Rows) Group(row int) int {
	if r.Groups == nil {
		return 0
	}
	return int(r.Groups[row])
}

// Accumulator holds one function's state for every group. Rows and states
// reach it in their order in the input.
type Accumulator interface {
	// Grow makes room for that many groups in all.
	Grow(groups int)
	Update(rows Rows, args []*column.Vector, s *column.Scratch) error
	// Results gives the groups from and up to those given.
	Results(from, to int, s *column.Scratch) (*column.Vector, error)
}

// Caller is an Accumulator that calls a user's funcs.
type Caller interface {
	// RunIn gives it the context that stops them, and what to tell of the Go values that it builds.
	RunIn(ctx context.Context, built func(objects int))
}

// Merger is the Accumulator of a call whose Signature.State is not empty.
type Merger interface {
	Accumulator
	// States gives the columns of Signature.State for the groups from and up to those given.
	States(from, to int, s *column.Scratch) []*column.Vector
	// Merge takes in rows of what States gave.
	Merge(rows Rows, states []*column.Vector, s *column.Scratch) error
}
