// Package aggregate holds the aggregate functions. It may import eval, column,
// memory and plans.
package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
)

// Function is an expr.Function of the class AggregateFunction.
type Function interface {
	expr.Function
	// NewAccumulator keeps what it can of its state in arena. The operator
	// applies the call's Filter and Distinct.
	NewAccumulator(call *expr.AggregateCall, arena *memory.Arena) (Accumulator, error)
}

// Rows says which group each row of a batch belongs to.
type Rows struct {
	Len int
	// Groups is nil when every row belongs to group 0.
	Groups []int32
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
	// Merge takes in rows of what States gave. It and States are never called
	// if the call's Signature.State is empty.
	Merge(rows Rows, states []*column.Vector, s *column.Scratch) error
	// States gives the columns of Signature.State for the groups from and up to those given.
	States(from, to int, s *column.Scratch) []*column.Vector
	// Results leaves the state as it is: a window goes on updating it.
	Results(from, to int, s *column.Scratch) (*column.Vector, error)
}
