package expr

import "gospark/plans/types"

// SortOrder is a sort key.
type SortOrder struct {
	Child      Expr
	Descending bool
	NullsFirst bool
}

// Ascending sorts by child in Spark's default order.
func Ascending(child Expr) *SortOrder { return &SortOrder{Child: child, NullsFirst: true} }

func (e *SortOrder) Children() []Expr           { return []Expr{e.Child} }
func (e *SortOrder) WithChildren(c []Expr) Expr { n := *e; n.Child = c[0]; return &n }
func (e *SortOrder) Type() types.DataType       { return e.Child.Type() }
func (e *SortOrder) Nullable() bool             { return e.Child.Nullable() }

// SortOrders narrows expressions that are all sort keys.
func SortOrders(es []Expr) []*SortOrder {
	orders := make([]*SortOrder, len(es))
	for i, e := range es {
		orders[i] = e.(*SortOrder)
	}
	return orders
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The bounds, in the order of the rows that they name.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following. Once resolved it is constant:
	// an integer for a row frame, and for a range frame what can be added to the sort key.
	Offset Expr
	// Key is set by the analyzer for a range frame's offset: the sort key moved
	// by the offset in the direction of the bound, and cast to the key's type.
	Key Expr
	// Signed names the column as Spark does for a DataFrame's frame: -1 FOLLOWING for 1 PRECEDING.
	Signed bool
}

// Frame is the rows of a partition that a window function sees.
type Frame struct {
	Range        bool
	Lower, Upper Bound
}

// WindowCall is a function with an OVER clause. Once resolved, Function is an
// AggregateCall or a Call of a window function, and Frame is set.
type WindowCall struct {
	Function    Expr
	PartitionBy []Expr
	OrderBy     []*SortOrder
	Frame       *Frame
	// WindowName refers to a WINDOW clause until the analyzer resolves it.
	WindowName string
}

// frameExprs points at the expressions that frame has.
func frameExprs(frame *Frame) []*Expr {
	if frame == nil {
		return nil
	}
	var present []*Expr
	for _, e := range []*Expr{&frame.Lower.Offset, &frame.Lower.Key, &frame.Upper.Offset, &frame.Upper.Key} {
		if *e != nil {
			present = append(present, e)
		}
	}
	return present
}

func (e *WindowCall) Children() []Expr {
	children := append([]Expr{e.Function}, e.PartitionBy...)
	children = append(children, Exprs(e.OrderBy)...)
	for _, bound := range frameExprs(e.Frame) {
		children = append(children, *bound)
	}
	return children
}

func (e *WindowCall) WithChildren(c []Expr) Expr {
	n := *e
	n.Function, c = c[0], c[1:]
	n.PartitionBy, c = c[:len(e.PartitionBy)], c[len(e.PartitionBy):]
	n.OrderBy, c = SortOrders(c[:len(e.OrderBy)]), c[len(e.OrderBy):]
	if e.Frame != nil {
		n.Frame = new(*e.Frame)
		for i, bound := range frameExprs(n.Frame) {
			*bound = c[i]
		}
	}
	return &n
}

func (e *WindowCall) Type() types.DataType { return e.Function.Type() }
func (e *WindowCall) Nullable() bool       { return e.Function.Nullable() }
