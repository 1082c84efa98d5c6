package expr

import (
	"sync/atomic"

	"gospark/plans/types"
)

// ID tells columns apart when their names do not.
type ID int64

var lastID atomic.Int64

// NewID returns an ID that nothing else in the process has.
func NewID() ID { return ID(lastID.Add(1)) }

// Attribute is a resolved reference to a column of a child plan.
type Attribute struct {
	Leaf
	ID        ID
	Name      string
	DataType  types.DataType
	CanBeNull bool
	Qualifier []string
}

// NewAttribute returns a new column.
func NewAttribute(name string, t types.DataType, nullable bool) *Attribute {
	return &Attribute{ID: NewID(), Name: name, DataType: t, CanBeNull: nullable}
}

func (e *Attribute) WithChildren([]Expr) Expr { return e }
func (e *Attribute) Type() types.DataType     { return e.DataType }
func (e *Attribute) Nullable() bool           { return e.CanBeNull }

// WithNullable returns the same column with that nullability.
func (e *Attribute) WithNullable(nullable bool) *Attribute {
	if e.CanBeNull == nullable {
		return e
	}
	changed := *e
	changed.CanBeNull = nullable
	return &changed
}

// Alias makes a column of its child. The analyzer gives it an ID if it has none.
type Alias struct {
	Child Expr
	Name  string
	ID    ID
}

// NewAlias names child as a new column.
func NewAlias(child Expr, name string) *Alias { return &Alias{Child: child, Name: name, ID: NewID()} }

func (e *Alias) Children() []Expr           { return []Expr{e.Child} }
func (e *Alias) WithChildren(c []Expr) Expr { return &Alias{Child: c[0], Name: e.Name, ID: e.ID} }
func (e *Alias) Type() types.DataType       { return e.Child.Type() }
func (e *Alias) Nullable() bool             { return e.Child.Nullable() }

// ToAttribute gives the column that a resolved Alias or Attribute produces.
func ToAttribute(named Expr) *Attribute {
	if alias, ok := named.(*Alias); ok {
		return &Attribute{ID: alias.ID, Name: alias.Name, DataType: alias.Type(), CanBeNull: alias.Nullable()}
	}
	return named.(*Attribute)
}

// ToAttributes applies ToAttribute to each of named.
func ToAttributes(named []Expr) []*Attribute {
	attributes := make([]*Attribute, len(named))
	for i, e := range named {
		attributes[i] = ToAttribute(e)
	}
	return attributes
}

// Unalias returns the child of an Alias, and any other expression as it is.
func Unalias(e Expr) Expr {
	if alias, ok := e.(*Alias); ok {
		return alias.Child
	}
	return e
}

// IndexOf returns the position of the column id, or -1.
func IndexOf(attributes []*Attribute, id ID) int {
	for i, attribute := range attributes {
		if attribute.ID == id {
			return i
		}
	}
	return -1
}

// SchemaOf describes attributes as a struct.
func SchemaOf(attributes []*Attribute) *types.StructType {
	fields := make([]types.StructField, len(attributes))
	for i, a := range attributes {
		fields[i] = types.StructField{Name: a.Name, DataType: a.DataType, Nullable: a.CanBeNull}
	}
	return &types.StructType{Fields: fields}
}

// AttributesOf makes a new column for each field.
func AttributesOf(schema *types.StructType) []*Attribute {
	attributes := make([]*Attribute, len(schema.Fields))
	for i, field := range schema.Fields {
		attributes[i] = NewAttribute(field.Name, field.DataType, field.Nullable)
	}
	return attributes
}

// Spelled evaluates as Child but names its column as SQL: nvl(a, b) runs as a
// coalesce and keeps its own name. The optimizer removes it.
type Spelled struct {
	Child Expr
	SQL   string
}

func (e *Spelled) Children() []Expr           { return []Expr{e.Child} }
func (e *Spelled) WithChildren(c []Expr) Expr { return &Spelled{Child: c[0], SQL: e.SQL} }
func (e *Spelled) Type() types.DataType       { return e.Child.Type() }
func (e *Spelled) Nullable() bool             { return e.Child.Nullable() }
