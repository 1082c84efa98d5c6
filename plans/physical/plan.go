// Package physical holds the operators that the engine runs, under Spark's
// names. It may import logical, expr and types.
package physical

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// Plan is an operator. An Exchange or BroadcastExchange that several parents
// point to runs once.
type Plan interface {
	Children() []Plan
	Output() []*expr.Attribute
}

// Unary gives an operator its child, and that child's columns unless it has its own.
type Unary struct{ Child Plan }

func (p Unary) Children() []Plan          { return []Plan{p.Child} }
func (p Unary) Output() []*expr.Attribute { return p.Child.Output() }

// Leaf gives an operator without children its columns.
type Leaf struct{ Attributes []*expr.Attribute }

func (Leaf) Children() []Plan            { return nil }
func (p Leaf) Output() []*expr.Attribute { return p.Attributes }

// Range counts, in Range.Slices partitions.
type Range struct {
	Leaf
	Range *logical.Range
}

// LocalTableScan reads rows held in the plan.
type LocalTableScan struct {
	Leaf
	Rows [][]types.Value
}

// Scan reads some columns of a Source: FileScan, InMemoryTableScan or LocalTableScan by its kind.
type Scan struct {
	Leaf
	Source logical.Source
	// Columns are the positions of Attributes in the source's schema.
	Columns []int
	// Filters let the source skip data. A Filter above still tests every row.
	Filters []expr.Expr
}

// CachedSource is a Source of the kind CacheSource.
type CachedSource interface {
	logical.Source
	// CachedPlan is the plan that fills the cache.
	CachedPlan() Plan
}

// RecursionRef reads the last round of the Recursion with that ID.
type RecursionRef struct {
	Leaf
	ID expr.ID
}

// Recursion runs a recursive CTE. Spark calls it UnionLoop.
type Recursion struct {
	ID           expr.ID
	Anchor, Step Plan
	MaxRounds    int
	// EnoughRows, unless zero, ends the rounds once they have given that many.
	EnoughRows int64
}

func (p *Recursion) Children() []Plan          { return []Plan{p.Anchor, p.Step} }
func (p *Recursion) Output() []*expr.Attribute { return logical.UnionOutput(p.Children()) }

// Union has the partitions of each input in turn.
type Union struct{ Inputs []Plan }

func (p *Union) Children() []Plan          { return p.Inputs }
func (p *Union) Output() []*expr.Attribute { return logical.UnionOutput(p.Inputs) }
