package expr

import (
	"slices"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Unresolved marks a node that only the parser and the API build, and that the
// analyzer replaces. Those two also build operators, Cast, CaseWhen, In,
// SortOrder, WindowCall, Lambda, Alias and Subquery over unresolved children.
type Unresolved struct{}

// Type implements Expr.
func (Unresolved) Type() types.DataType { return types.Null }

// Nullable implements Expr.
func (Unresolved) Nullable() bool { return true }

// UnresolvedAttribute names a column or a lambda's parameter: qualifier, name, then nested fields.
type UnresolvedAttribute struct {
	Unresolved
	Leaf
	Parts []string
	// Frame, unless zero, is the ID of the logical.Frame whose column this is.
	Frame int64
	// Origin, if set, is that Frame. It lets a DataFrame that has the same column, but is not made from the Frame, read it.
	Origin Plan
	// Outer says that the column may be an enclosing query's, so that its plan cannot be analyzed alone.
	Outer bool
	At    sqlerr.Position
}

func (e *UnresolvedAttribute) WithChildren([]Expr) Expr { return e }

// Star stands for all columns, or for those of the table or struct Target.
type Star struct {
	Unresolved
	Leaf
	Target []string
	Except [][]string
	// Pattern, unless empty, keeps the columns whose whole name matches that regular expression.
	Pattern string
	// Frame, unless zero, keeps the columns of the logical.Frame with that ID.
	Frame int64
	At    sqlerr.Position
}

func (e *Star) WithChildren([]Expr) Expr { return e }

// FunctionCall calls a function by its Spark SQL name.
type FunctionCall struct {
	Unresolved
	Name string
	// Function, if set, is called without looking Name up: a user's function that is not registered.
	Function    Function
	Args        []Expr
	Distinct    bool
	IgnoreNulls bool
	// Filter is the FILTER (WHERE …) condition, or nil.
	Filter      Expr
	WithinGroup []*SortOrder
	At          sqlerr.Position
}

// The Names of the FunctionCalls that only syntax stands for: (a, b) and IS [NOT] UNKNOWN.
const (
	RowConstructor = "(row)"
	IsUnknown      = "(is unknown)"
	IsNotUnknown   = "(is not unknown)"
	// LikeList is LIKE ANY or LIKE ALL. It takes the test, then the function and the argument that name its column.
	LikeList = "(like list)"
)

// Operation builds the arithmetic or comparison that symbol names, and gives nil for any other symbol.
func Operation(symbol string, left, right Expr) Expr {
	switch symbol {
	case "==":
		symbol = "="
	case "<>", "!=":
		return &Not{Child: Operation("=", left, right)}
	}
	for op := Add; op <= BitwiseXor; op++ {
		if op.String() == symbol {
			return &Arithmetic{Op: op, Left: left, Right: right}
		}
	}
	for op := Eq; op <= Ge; op++ {
		if op.String() == symbol {
			return &Comparison{Op: op, Left: left, Right: right}
		}
	}
	return nil
}

// CallNamed returns an unresolved call of the function name.
func CallNamed(name string, args ...Expr) *FunctionCall { return &FunctionCall{Name: name, Args: args} }

func (e *FunctionCall) Children() []Expr {
	children := append(slices.Clip(e.Args), Exprs(e.WithinGroup)...)
	if e.Filter != nil {
		children = append(children, e.Filter)
	}
	return children
}

func (e *FunctionCall) WithChildren(c []Expr) Expr {
	n := *e
	n.Args, c = c[:len(e.Args)], c[len(e.Args):]
	n.WithinGroup = SortOrders(c[:len(e.WithinGroup)])
	if e.Filter != nil {
		n.Filter = c[len(c)-1]
	}
	return &n
}

// Extract is child[key] or child.key: a struct's field, an array's element or a map's value.
type Extract struct {
	Unresolved
	Child, Key Expr
}

func (e *Extract) Children() []Expr           { return []Expr{e.Child, e.Key} }
func (e *Extract) WithChildren(c []Expr) Expr { return &Extract{Child: c[0], Key: c[1]} }

// UpdateField sets the field at Path in a struct to Value, or drops it if Value is nil.
type UpdateField struct {
	Unresolved
	Struct Expr
	Path   []string
	Value  Expr
}

func (e *UpdateField) Children() []Expr {
	if e.Value == nil {
		return []Expr{e.Struct}
	}
	return []Expr{e.Struct, e.Value}
}

func (e *UpdateField) WithChildren(c []Expr) Expr {
	n := &UpdateField{Struct: c[0], Path: e.Path}
	if e.Value != nil {
		n.Value = c[1]
	}
	return n
}

// Parameter is :Name or, without a name, the ? that Index others come before.
type Parameter struct {
	Unresolved
	Leaf
	Name  string
	Index int
	At    sqlerr.Position
}

func (e *Parameter) WithChildren([]Expr) Expr { return e }

// MultiAlias names the columns of a generator.
type MultiAlias struct {
	Unresolved
	Child Expr
	Names []string
}

func (e *MultiAlias) Children() []Expr           { return []Expr{e.Child} }
func (e *MultiAlias) WithChildren(c []Expr) Expr { return &MultiAlias{Child: c[0], Names: e.Names} }

// SQLText is an expression kept as written, which the analyzer parses. It may end in an alias.
type SQLText struct {
	Unresolved
	Leaf
	Text string
}

func (e *SQLText) WithChildren([]Expr) Expr { return e }

// TypedLiteral is a constant such as DATE '2024-02-29', whose value is Text cast to DataType.
type TypedLiteral struct {
	Unresolved
	Leaf
	Text     string
	DataType types.DataType
	// Negated is the minus sign in INTERVAL -'1-2' YEAR TO MONTH.
	Negated bool
	At      sqlerr.Position
}

func (e *TypedLiteral) WithChildren([]Expr) Expr { return e }

// Ordinal is the number in GROUP BY 2 or ORDER BY 2: a position in the select list, from 1.
type Ordinal struct {
	Unresolved
	Leaf
	Position int
	At       sqlerr.Position
}

func (e *Ordinal) WithChildren([]Expr) Expr { return e }

// GroupingKind says how GroupingSets derives its sets.
type GroupingKind uint8

// The kinds of GroupingSets.
const (
	// ListedSets are the sets as given.
	ListedSets GroupingKind = iota
	// Rollup joins each prefix of the given sets.
	Rollup
	// Cube joins each subset of the given sets.
	Cube
)

// GroupingSets is an item of a GROUP BY list. ROLLUP(a, b) has the Sets {a} and {b}.
type GroupingSets struct {
	Unresolved
	Leaf
	Kind GroupingKind
	Sets [][]Expr
	// Columns, if set, lists the grouping columns in order, as in GROUP BY a, b GROUPING SETS (…).
	Columns []Expr
}

func (e *GroupingSets) WithChildren([]Expr) Expr { return e }

// Located says where in SQL text the operator Child is, for errors.
type Located struct {
	Unresolved
	Child Expr
	At    sqlerr.Position
}

func (e *Located) Children() []Expr           { return []Expr{e.Child} }
func (e *Located) WithChildren(c []Expr) Expr { return &Located{Child: c[0], At: e.At} }
