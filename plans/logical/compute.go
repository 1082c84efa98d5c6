package logical

import (
	"slices"

	"gospark/plans/expr"
)

// Project computes columns. Once resolved, each of List is an Alias or an Attribute.
type Project struct {
	List  []expr.Expr
	Child Plan
	// MergedKeys, above a USING join, are the keys that List leaves out but a qualified name can still reach.
	MergedKeys []expr.ID
}

func (p *Project) Children() []Plan           { return []Plan{p.Child} }
func (p *Project) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Project) Output() []*expr.Attribute  { return expr.ToAttributes(p.List) }
func (p *Project) Expressions() []expr.Expr   { return p.List }
func (p *Project) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.List = es
	return &n
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Condition expr.Expr
	Child     Plan
}

func (p *Filter) Children() []Plan           { return []Plan{p.Child} }
func (p *Filter) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Filter) Output() []*expr.Attribute  { return p.Child.Output() }
func (p *Filter) Expressions() []expr.Expr   { return []expr.Expr{p.Condition} }
func (p *Filter) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Condition = es[0]
	return &n
}

// Aggregate gives a row for each group. Once resolved, each of List is an Alias
// or an Attribute, built from grouping expressions and AggregateCalls.
type Aggregate struct {
	GroupBy, List []expr.Expr
	Child         Plan
}

func (p *Aggregate) Children() []Plan           { return []Plan{p.Child} }
func (p *Aggregate) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Aggregate) Output() []*expr.Attribute  { return expr.ToAttributes(p.List) }
func (p *Aggregate) Expressions() []expr.Expr   { return slices.Concat(p.GroupBy, p.List) }
func (p *Aggregate) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.GroupBy, n.List = es[:len(p.GroupBy)], es[len(p.GroupBy):]
	return &n
}

// Window adds a column for each of Calls: Aliases of WindowCalls that share
// their PartitionBy and OrderBy.
type Window struct {
	Calls []expr.Expr
	Child Plan
}

func (p *Window) Children() []Plan           { return []Plan{p.Child} }
func (p *Window) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Window) Output() []*expr.Attribute {
	return slices.Concat(p.Child.Output(), expr.ToAttributes(p.Calls))
}
func (p *Window) Expressions() []expr.Expr { return p.Calls }
func (p *Window) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Calls = es
	return &n
}

// Expand gives a row for each projection of each input row, for grouping sets and unpivot.
type Expand struct {
	Projections [][]expr.Expr
	Attributes  []*expr.Attribute
	Child       Plan
}

func (p *Expand) Children() []Plan           { return []Plan{p.Child} }
func (p *Expand) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Expand) Output() []*expr.Attribute  { return p.Attributes }
func (p *Expand) Expressions() []expr.Expr   { return slices.Concat(p.Projections...) }
func (p *Expand) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Projections = make([][]expr.Expr, len(p.Projections))
	for i := range n.Projections {
		n.Projections[i], es = es[:len(p.Attributes)], es[len(p.Attributes):]
	}
	return &n
}

// Generate joins each row with those that a generator function gives for it.
type Generate struct {
	Generator expr.Expr
	// Outer keeps a row for which the generator gives none.
	Outer     bool
	Generated []*expr.Attribute
	Child     Plan
}

func (p *Generate) Children() []Plan           { return []Plan{p.Child} }
func (p *Generate) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Generate) Output() []*expr.Attribute  { return slices.Concat(p.Child.Output(), p.Generated) }
func (p *Generate) Expressions() []expr.Expr   { return []expr.Expr{p.Generator} }
func (p *Generate) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Generator = es[0]
	return &n
}

// Deduplicate keeps the first row for each value of Keys; all columns as keys make DISTINCT.
type Deduplicate struct {
	Keys  []expr.Expr
	Child Plan
}

func (p *Deduplicate) Children() []Plan           { return []Plan{p.Child} }
func (p *Deduplicate) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Deduplicate) Output() []*expr.Attribute  { return p.Child.Output() }
func (p *Deduplicate) Expressions() []expr.Expr   { return p.Keys }
func (p *Deduplicate) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Keys = es
	return &n
}
