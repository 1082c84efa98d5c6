package physical

import (
	"slices"

	"gospark/plans/expr"
)

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Unary
	Condition expr.Expr
}

// Project computes List, each an Alias or an Attribute.
type Project struct {
	Unary
	List []expr.Expr
}

func (p *Project) Output() []*expr.Attribute { return expr.ToAttributes(p.List) }

// Expand gives a row for each projection of each input row.
type Expand struct {
	Unary
	Projections [][]expr.Expr
	Attributes  []*expr.Attribute
}

func (p *Expand) Output() []*expr.Attribute { return p.Attributes }

// Generate gives the Kept columns of each row beside each row that Generator gives for it.
type Generate struct {
	Unary
	Generator       *expr.Call
	Outer           bool
	Kept, Generated []*expr.Attribute
}

func (p *Generate) Output() []*expr.Attribute { return slices.Concat(p.Kept, p.Generated) }

// Sample is logical.Sample.
type Sample struct {
	Unary
	Lower, Upper    float64
	WithReplacement bool
	Seed            int64
}

// Sort orders each partition, keeping equal rows in the order they came.
type Sort struct {
	Unary
	Order  []*expr.SortOrder
	Global bool
}

// Window adds a column for each of Calls, Aliases of WindowCalls. Its input is
// clustered by PartitionBy, and sorted by PartitionBy and then OrderBy.
type Window struct {
	Unary
	Calls       []expr.Expr
	PartitionBy []expr.Expr
	OrderBy     []*expr.SortOrder
}

func (p *Window) Output() []*expr.Attribute {
	return slices.Concat(p.Child.Output(), expr.ToAttributes(p.Calls))
}

// WindowGroupLimit drops, from rows in any order, some of those whose rank in a Window above would be past Limit.
type WindowGroupLimit struct {
	Unary
	PartitionBy  []expr.Expr
	OrderBy      []*expr.SortOrder
	RankFunction string
	Limit        int
}

// LimitKind says which rows a Limit counts.
type LimitKind uint8

// The kinds of limit.
const (
	// LocalLimit counts in each partition.
	LocalLimit LimitKind = iota
	// GlobalLimit counts in its input's only partition.
	GlobalLimit
	// CollectLimit reads its input's partitions in order, no more than it needs, and gives one.
	CollectLimit
)

// Limit skips Offset rows and keeps the next Count, which may be logical.NoLimit.
type Limit struct {
	Unary
	Kind          LimitKind
	Count, Offset int64
}

// TakeOrderedAndProject gives one partition: List over the Count rows that follow the first Offset in Order.
type TakeOrderedAndProject struct {
	Unary
	Count, Offset int64
	Order         []*expr.SortOrder
	List          []expr.Expr
}

func (p *TakeOrderedAndProject) Output() []*expr.Attribute { return expr.ToAttributes(p.List) }
