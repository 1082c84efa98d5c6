package logical

import (
	"gospark/plans/expr"
	"gospark/plans/types"
)

// Source is data that the engine can scan. Planning sees only this much of it.
type Source interface {
	Schema() *types.StructType
	Describe() SourceDescription
	Statistics() Statistics
}

// SourceKind says where a Source's data is.
type SourceKind uint8

// The kinds of source.
const (
	FileSource SourceKind = iota
	CacheSource
	// LocalSource is data that the user's program handed over.
	LocalSource
	RDDSource
)

// SourceDescription is what plans print of a Source.
type SourceDescription struct {
	Kind SourceKind
	// Format is a file format's short name, such as "parquet".
	Format string
	Paths  []string
	// PartitionColumns names the columns that come from key=value folders.
	PartitionColumns []string
}

// Statistics are estimates, for choosing between plans that give the same rows.
type Statistics struct {
	Rows, Bytes float64
	// Columns is nil, or has an entry for each column of the schema.
	Columns []ColumnStatistics
}

// ColumnStatistics holds zero values for what is not known.
type ColumnStatistics struct {
	Distinct, Nulls float64
	Min, Max        types.Value
	// NeverNull is no estimate: it is set only where the source is known to hold no NULL.
	NeverNull bool
}

// Relation scans a Source. Attributes has a column for each field of its schema.
type Relation struct {
	Leaf
	NoExpressions
	Source     Source
	Attributes []*expr.Attribute
}

func (p *Relation) WithChildren([]Plan) Plan         { return p }
func (p *Relation) WithExpressions([]expr.Expr) Plan { return p }
func (p *Relation) Output() []*expr.Attribute        { return p.Attributes }

// LocalRelation holds its rows in the plan. One row of no columns is SELECT without FROM.
type LocalRelation struct {
	Leaf
	NoExpressions
	Attributes []*expr.Attribute
	Rows       [][]types.Value
}

func (p *LocalRelation) WithChildren([]Plan) Plan         { return p }
func (p *LocalRelation) WithExpressions([]expr.Expr) Plan { return p }
func (p *LocalRelation) Output() []*expr.Attribute        { return p.Attributes }

// OneRow gives the input of a SELECT without FROM.
func OneRow() *LocalRelation { return &LocalRelation{Rows: [][]types.Value{{}}} }

// Range counts from Start towards End, which it leaves out. Zero Slices means the default.
type Range struct {
	Leaf
	NoExpressions
	Start, End, Step int64
	Slices           int
	ID               *expr.Attribute
}

func (p *Range) WithChildren([]Plan) Plan         { return p }
func (p *Range) WithExpressions([]expr.Expr) Plan { return p }
func (p *Range) Output() []*expr.Attribute        { return []*expr.Attribute{p.ID} }

// Count returns the number of rows.
func (p *Range) Count() uint64 {
	switch {
	case p.Step > 0 && p.Start < p.End:
		return (uint64(p.End-p.Start)-1)/uint64(p.Step) + 1
	case p.Step < 0 && p.Start > p.End:
		return (uint64(p.Start-p.End)-1)/uint64(-p.Step) + 1
	}
	return 0
}

// RecursionRef reads the rows that the last round of the Recursion with that ID gave.
type RecursionRef struct {
	Leaf
	NoExpressions
	ID         expr.ID
	Attributes []*expr.Attribute
}

func (p *RecursionRef) WithChildren([]Plan) Plan         { return p }
func (p *RecursionRef) WithExpressions([]expr.Expr) Plan { return p }
func (p *RecursionRef) Output() []*expr.Attribute        { return p.Attributes }
