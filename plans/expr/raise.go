package expr

import "gospark/plans/types"

// Raise fails, with one of Spark's error conditions, for any row that reaches it.
type Raise struct {
	Leaf
	Condition, Message string
	DataType           types.DataType
}

func (e *Raise) WithChildren([]Expr) Expr { return e }
func (e *Raise) Type() types.DataType     { return e.DataType }
func (e *Raise) Nullable() bool           { return true }
func (e *Raise) mayFail() bool            { return true }
