package expr

import "gospark/plans/types"

// Literal is a constant.
type Literal struct {
	Leaf
	Value    types.Value
	DataType types.DataType
	// Written, if set, is the text of the expression that was folded, for naming columns.
	Written string
}

// NewLiteral returns value, which has the Go type that types.Value gives for t.
func NewLiteral(value types.Value, t types.DataType) *Literal {
	return &Literal{Value: value, DataType: t}
}

func (e *Literal) WithChildren([]Expr) Expr { return e }
func (e *Literal) Type() types.DataType     { return e.DataType }
func (e *Literal) Nullable() bool           { return e.Value == nil }

// Cast converts its child in the session's time zone.
type Cast struct {
	Child Expr
	To    types.DataType
	// Try gives NULL where the cast would fail.
	Try bool
	// Implicit marks a cast that the analyzer added; column names leave it out.
	Implicit bool
}

func (e *Cast) Children() []Expr           { return []Expr{e.Child} }
func (e *Cast) WithChildren(c []Expr) Expr { n := *e; n.Child = c[0]; return &n }
func (e *Cast) Type() types.DataType       { return e.To }
func (e *Cast) mayFail() bool              { return !e.Try && !types.CastNeverFails(e.Child.Type(), e.To) }

func (e *Cast) Nullable() bool {
	if e.Child.Nullable() {
		return true
	}
	from := e.Child.Type()
	if from == types.Long && e.To == types.Timestamp || from == types.Timestamp && e.To == types.Long || from == types.String && e.To == types.Binary {
		return false
	}
	return types.CastAddsNull(from, e.To) || e.Try && !types.CastNeverFails(from, e.To)
}

// ArithmeticOp is a binary operator on numbers.
type ArithmeticOp uint8

// The arithmetic operators.
const (
	Add ArithmeticOp = iota
	Subtract
	Multiply
	Divide
	IntegralDivide
	Remainder
	BitwiseAnd
	BitwiseOr
	BitwiseXor
)

func (op ArithmeticOp) String() string {
	return [...]string{"+", "-", "*", "/", "div", "%", "&", "|", "^"}[op]
}

// Arithmetic applies an operator. Once resolved, its operands are numbers of
// one type, decimals of any two types, or a pair that Spark defines on dates,
// timestamps and intervals, in the order written.
type Arithmetic struct {
	Op          ArithmeticOp
	Left, Right Expr
	// Result is nil until the analyzer sets it.
	Result types.DataType
	// Try gives NULL for an overflow or a division by zero.
	Try bool
}

func (e *Arithmetic) Children() []Expr { return []Expr{e.Left, e.Right} }
func (e *Arithmetic) WithChildren(c []Expr) Expr {
	n := *e
	n.Left, n.Right = c[0], c[1]
	return &n
}
func (e *Arithmetic) Type() types.DataType { return e.Result }
func (e *Arithmetic) divides() bool        { return e.Op >= Divide && e.Op <= Remainder }

func (e *Arithmetic) Nullable() bool {
	_, givesInterval := e.Result.(types.IntervalType)
	scalesInterval := e.Op == Multiply && e.Result == types.CalendarInterval
	return e.Try || e.divides() && !givesInterval || scalesInterval || anyNullable(e.Left, e.Right)
}

func (e *Arithmetic) mayFail() bool {
	if e.Try || e.Op >= BitwiseAnd {
		return false
	}
	if e.divides() && !isSafeDivisor(e.Right) {
		return true
	}
	if decimal, ok := e.Result.(types.DecimalType); ok {
		return decimal.Precision == types.MaxPrecision
	}
	return !e.Result.Kind().IsFloating() && (!e.divides() || !e.Left.Type().Kind().IsIntegral())
}

// isSafeDivisor reports whether e is a positive constant: neither zero nor the -1 that can overflow.
func isSafeDivisor(e Expr) bool {
	literal, ok := e.(*Literal)
	if !ok {
		return false
	}
	switch value := literal.Value.(type) {
	case int64:
		return value > 0
	case float64:
		return value > 0
	case types.Int128:
		return value.Compare(types.Int128{}) > 0
	}
	return false
}

// Negate is unary minus on a number or an interval.
type Negate struct{ Child Expr }

func (e *Negate) Children() []Expr           { return []Expr{e.Child} }
func (e *Negate) WithChildren(c []Expr) Expr { return &Negate{Child: c[0]} }
func (e *Negate) Type() types.DataType       { return e.Child.Type() }
func (e *Negate) Nullable() bool             { return e.Child.Nullable() }
func (e *Negate) mayFail() bool {
	return !e.Type().Kind().IsFloating() && e.Type().Kind() != types.Decimal
}

// Branch is one WHEN … THEN … of a CaseWhen.
type Branch struct{ When, Then Expr }

// CaseWhen gives the value of the first branch whose condition is true, and
// evaluates no other. Else may be nil.
type CaseWhen struct {
	Branches []Branch
	Else     Expr
}

func (e *CaseWhen) Children() []Expr {
	children := make([]Expr, 0, 2*len(e.Branches)+1)
	for _, branch := range e.Branches {
		children = append(children, branch.When, branch.Then)
	}
	if e.Else != nil {
		children = append(children, e.Else)
	}
	return children
}

func (e *CaseWhen) WithChildren(c []Expr) Expr {
	n := &CaseWhen{Branches: make([]Branch, len(c)/2)}
	for i := range n.Branches {
		n.Branches[i] = Branch{When: c[2*i], Then: c[2*i+1]}
	}
	if len(c)%2 == 1 {
		n.Else = c[len(c)-1]
	}
	return n
}

func (e *CaseWhen) Type() types.DataType { return e.Branches[0].Then.Type() }

func (e *CaseWhen) Nullable() bool {
	for _, branch := range e.Branches {
		if branch.Then.Nullable() {
			return true
		}
		if always, ok := branch.When.(*Literal); ok && always.Value == true {
			return false
		}
	}
	return e.Else == nil || e.Else.Nullable()
}

// Coalesce gives its first argument that is not NULL, and evaluates no later one.
type Coalesce struct{ Args []Expr }

func (e *Coalesce) Children() []Expr           { return e.Args }
func (e *Coalesce) WithChildren(c []Expr) Expr { return &Coalesce{Args: c} }
func (e *Coalesce) Type() types.DataType       { return e.Args[0].Type() }

func (e *Coalesce) Nullable() bool {
	for _, arg := range e.Args {
		if !arg.Nullable() {
			return false
		}
	}
	return true
}

// GetField reads a struct's field, or that field of every struct in an array.
type GetField struct {
	Child   Expr
	Ordinal int
}

func (e *GetField) Children() []Expr           { return []Expr{e.Child} }
func (e *GetField) WithChildren(c []Expr) Expr { return &GetField{Child: c[0], Ordinal: e.Ordinal} }

// Field describes the field that is read.
func (e *GetField) Field() types.StructField {
	t := e.Child.Type()
	if array, ok := t.(*types.ArrayType); ok {
		t = array.Element
	}
	return t.(*types.StructType).Fields[e.Ordinal]
}

func (e *GetField) Type() types.DataType {
	field := e.Field()
	if array, ok := e.Child.Type().(*types.ArrayType); ok {
		return &types.ArrayType{Element: field.DataType, ContainsNull: array.ContainsNull || field.Nullable}
	}
	return field.DataType
}

func (e *GetField) Nullable() bool {
	return e.Child.Nullable() || e.Child.Type().Kind() == types.Struct && e.Field().Nullable
}

// GetItem is array[index], counting from 0, or map[key].
type GetItem struct{ Child, Key Expr }

func (e *GetItem) Children() []Expr           { return []Expr{e.Child, e.Key} }
func (e *GetItem) WithChildren(c []Expr) Expr { return &GetItem{Child: c[0], Key: c[1]} }
func (e *GetItem) mayFail() bool              { return e.Child.Type().Kind() == types.Array }

func (e *GetItem) Nullable() bool {
	array, ok := e.Child.Type().(*types.ArrayType)
	return !ok || array.ContainsNull || anyNullable(e.Child, e.Key)
}

func (e *GetItem) Type() types.DataType {
	children := types.Children(e.Child.Type())
	return children[len(children)-1]
}
