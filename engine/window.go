package engine

import (
	"math"

	"gospark/plans/expr"
)

// WindowSpec says which rows a function sees in Column.Over. Window starts one.
type WindowSpec struct {
	partitionBy []expr.Expr
	orderBy     []*expr.SortOrder
	frame       *expr.Frame
}

type windowStart struct {
	WindowSpec
	// UnboundedPreceding, CurrentRow and UnboundedFollowing are bounds for RowsBetween and RangeBetween.
	UnboundedPreceding, CurrentRow, UnboundedFollowing int
}

// Window starts a WindowSpec, and holds the bounds of frames:
//
//	Window.PartitionBy("dept").OrderBy("pay").RowsBetween(Window.UnboundedPreceding, Window.CurrentRow)
var Window = windowStart{UnboundedPreceding: math.MinInt, UnboundedFollowing: math.MaxInt}

// PartitionBy gives each row a window of the rows that agree with it in these columns.
func (w WindowSpec) PartitionBy(columns ...any) WindowSpec {
	w.partitionBy = columnList("PartitionBy", columns)
	return w
}

// OrderBy orders the window. Unless a frame is given, each row then sees the rows up to itself and its ties.
func (w WindowSpec) OrderBy(columns ...any) WindowSpec {
	w.orderBy = mapSlice(columnList("OrderBy", columns), sortOrder)
	return w
}

// RowsBetween limits the window to the rows from start to end, counted from the current row: -1 is the one before it.
func (w WindowSpec) RowsBetween(start, end int) WindowSpec {
	w.frame = &expr.Frame{Lower: frameBound(start), Upper: frameBound(end)}
	return w
}

// RangeBetween limits the window to the rows whose sort key lies from start to end away from the current row's.
func (w WindowSpec) RangeBetween(start, end int) WindowSpec {
	w.frame = &expr.Frame{Range: true, Lower: frameBound(start), Upper: frameBound(end)}
	return w
}

func frameBound(offset int) expr.Bound {
	switch {
	case offset <= -math.MaxInt:
		return expr.Bound{Kind: expr.UnboundedPreceding}
	case offset == math.MaxInt:
		return expr.Bound{Kind: expr.UnboundedFollowing}
	case offset < 0:
		return expr.Bound{Kind: expr.Preceding, Offset: asValue(-offset), Signed: true}
	case offset > 0:
		return expr.Bound{Kind: expr.Following, Offset: asValue(offset)}
	}
	return expr.Bound{Kind: expr.CurrentRow}
}
