package logical

import (
	"gospark/plans/expr"
	"gospark/plans/types"
)

// The unresolved nodes of DataFrame methods that depend on their input's
// columns. A name here is a whole column name: dots in it mean nothing.

// WithColumns replaces the columns that have the Aliases' names, and appends the rest.
type WithColumns struct {
	Unresolved
	Columns []*expr.Alias
	// Existing, if set, is a column that Child must have.
	Existing expr.Expr
	Child    Plan
}

func (p *WithColumns) Children() []Plan           { return []Plan{p.Child} }
func (p *WithColumns) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// Drop leaves out columns, given by name or by reference. Missing ones are ignored.
type Drop struct {
	Unresolved
	Names   []string
	Columns []expr.Expr
	Child   Plan
}

func (p *Drop) Children() []Plan           { return []Plan{p.Child} }
func (p *Drop) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// Rename renames From[i] to To[i], one after another. Missing columns are ignored.
type Rename struct {
	Unresolved
	From, To []string
	Child    Plan
}

func (p *Rename) Children() []Plan           { return []Plan{p.Child} }
func (p *Rename) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// ToDF renames all columns by position, as t(a, b) does in SQL.
type ToDF struct {
	Unresolved
	Names []string
	// DefinesView is set in CREATE VIEW, where Names may be nil and no name may come twice.
	DefinesView bool
	Child       Plan
}

func (p *ToDF) Children() []Plan           { return []Plan{p.Child} }
func (p *ToDF) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// ToSchema picks columns by name and casts them to Schema, as df.To does.
type ToSchema struct {
	Unresolved
	Schema *types.StructType
	Child  Plan
}

func (p *ToSchema) Children() []Plan           { return []Plan{p.Child} }
func (p *ToSchema) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// Distinct keeps one row for each value of the named columns, or of all columns if Names is nil.
type Distinct struct {
	Unresolved
	Names []string
	Child Plan
}

func (p *Distinct) Children() []Plan           { return []Plan{p.Child} }
func (p *Distinct) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// UnionByName matches columns by name. AllowMissing fills those that one side lacks with NULL.
type UnionByName struct {
	Unresolved
	Left, Right  Plan
	AllowMissing bool
}

func (p *UnionByName) Children() []Plan { return []Plan{p.Left, p.Right} }
func (p *UnionByName) WithChildren(c []Plan) Plan {
	return &UnionByName{Left: c[0], Right: c[1], AllowMissing: p.AllowMissing}
}

// GroupedAggregate is df.GroupBy(…).Agg(…): the grouping columns, then Aggregates.
// For Rollup, Cube and GroupingSets, GroupBy is one expr.GroupingSets.
type GroupedAggregate struct {
	Unresolved
	GroupBy, Aggregates []expr.Expr
	Child               Plan
}

func (p *GroupedAggregate) Children() []Plan           { return []Plan{p.Child} }
func (p *GroupedAggregate) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// Pivot gives a column for each aggregate and each of Values, which are
// constants or Aliases of them. The caller finds Values if the user gave none.
type Pivot struct {
	Unresolved
	GroupBy []expr.Expr
	// GroupByRest groups by every column that Column and Aggregates do not read, as SQL does.
	GroupByRest        bool
	Column             expr.Expr
	Values, Aggregates []expr.Expr
	Child              Plan
}

func (p *Pivot) Children() []Plan           { return []Plan{p.Child} }
func (p *Pivot) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// UnpivotGroup is the columns that become one row. Without a Label, their names label it.
type UnpivotGroup struct {
	Columns []expr.Expr
	Label   string
}

// Unpivot turns columns into rows: IDs, then LabelName, then ValueNames.
type Unpivot struct {
	Unresolved
	IDs []expr.Expr
	// KeepRest takes as IDs every column that Groups do not read, as SQL does.
	KeepRest bool
	// Groups, if nil, has a group for each column that IDs do not read.
	Groups       []UnpivotGroup
	LabelName    string
	ValueNames   []string
	ExcludeNulls bool
	Child        Plan
}

func (p *Unpivot) Children() []Plan           { return []Plan{p.Child} }
func (p *Unpivot) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
