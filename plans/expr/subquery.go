package expr

import "gospark/plans/types"

// Plan is a subquery's plan: logical at first, physical once planned.
type Plan interface {
	Output() []*Attribute
}

// SubqueryKind says how a subquery's rows become a value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	InSubquery
)

// Subquery is a query inside an expression. Only uncorrelated scalar ones are
// left after optimization; the rest become joins.
type Subquery struct {
	Kind SubqueryKind
	Plan Plan
	ID   ID
	// Values are the left side of IN, one for each column of Plan and of the same type.
	Values []Expr
	// Outer lists the columns of the enclosing plan that Plan reads through OuterReferences.
	Outer []Expr
}

func (e *Subquery) Children() []Expr {
	return append(append([]Expr{}, e.Values...), e.Outer...)
}

func (e *Subquery) WithChildren(c []Expr) Expr {
	n := *e
	n.Values, n.Outer = c[:len(e.Values)], c[len(e.Values):]
	return &n
}

func (e *Subquery) Type() types.DataType {
	if e.Kind == ScalarSubquery {
		return e.Plan.Output()[0].DataType
	}
	return types.Boolean
}

func (e *Subquery) Nullable() bool {
	if e.Kind == InSubquery {
		return anyNullable(e.Values...) || anyNullable(Exprs(e.Plan.Output())...)
	}
	return e.Kind == ScalarSubquery
}

// OuterReference is a column of the query that encloses a subquery or a lateral join's right side.
type OuterReference struct {
	Leaf
	Attribute *Attribute
}

func (e *OuterReference) WithChildren([]Expr) Expr { return e }
func (e *OuterReference) Type() types.DataType     { return e.Attribute.DataType }
func (e *OuterReference) Nullable() bool           { return e.Attribute.CanBeNull }
