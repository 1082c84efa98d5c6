package expr

import "gospark/plans/types"

// Predicate gives a boolean node its Type method.
type Predicate struct{}

// Type implements Expr.
func (Predicate) Type() types.DataType { return types.Boolean }

// ComparisonOp is a comparison operator. SQL's <> is Not of Eq, as in Spark.
type ComparisonOp uint8

// The comparison operators.
const (
	Eq ComparisonOp = iota
	EqNullSafe
	Lt
	Le
	Gt
	Ge
)

func (op ComparisonOp) String() string { return [...]string{"=", "<=>", "<", "<=", ">", ">="}[op] }

// Flip returns the operator that means the same with its operands swapped.
func (op ComparisonOp) Flip() ComparisonOp {
	return [...]ComparisonOp{Eq, EqNullSafe, Gt, Ge, Lt, Le}[op]
}

// Comparison compares two values of one type. NaN equals itself and is the greatest number.
type Comparison struct {
	Predicate
	Op          ComparisonOp
	Left, Right Expr
}

func (e *Comparison) Children() []Expr { return []Expr{e.Left, e.Right} }
func (e *Comparison) WithChildren(c []Expr) Expr {
	return &Comparison{Op: e.Op, Left: c[0], Right: c[1]}
}
func (e *Comparison) Nullable() bool { return e.Op != EqNullSafe && anyNullable(e.Left, e.Right) }

// And does not evaluate Right where Left is false.
type And struct {
	Predicate
	Left, Right Expr
}

func (e *And) Children() []Expr           { return []Expr{e.Left, e.Right} }
func (e *And) WithChildren(c []Expr) Expr { return &And{Left: c[0], Right: c[1]} }
func (e *And) Nullable() bool             { return anyNullable(e.Left, e.Right) }

// Or does not evaluate Right where Left is true.
type Or struct {
	Predicate
	Left, Right Expr
}

func (e *Or) Children() []Expr           { return []Expr{e.Left, e.Right} }
func (e *Or) WithChildren(c []Expr) Expr { return &Or{Left: c[0], Right: c[1]} }
func (e *Or) Nullable() bool             { return anyNullable(e.Left, e.Right) }

// Not is logical negation.
type Not struct {
	Predicate
	Child Expr
}

func (e *Not) Children() []Expr           { return []Expr{e.Child} }
func (e *Not) WithChildren(c []Expr) Expr { return &Not{Child: c[0]} }
func (e *Not) Nullable() bool             { return e.Child.Nullable() }

// IsNull is IS NULL or, when Negated, IS NOT NULL.
type IsNull struct {
	Predicate
	Child   Expr
	Negated bool
	// Asserted marks a test for a NULL that is an error. A scan may take a file's word that it has none.
	Asserted bool
}

func (e *IsNull) Children() []Expr           { return []Expr{e.Child} }
func (e *IsNull) WithChildren(c []Expr) Expr { n := *e; n.Child = c[0]; return &n }
func (e *IsNull) Nullable() bool             { return false }

// In tests Value against a list of the same type.
type In struct {
	Predicate
	Value Expr
	List  []Expr
}

func (e *In) Children() []Expr           { return append([]Expr{e.Value}, e.List...) }
func (e *In) WithChildren(c []Expr) Expr { return &In{Value: c[0], List: c[1:]} }
func (e *In) Nullable() bool             { return e.Value.Nullable() || anyNullable(e.List...) }

// Conjuncts splits e at its Ands, left to right. A nil e has none.
func Conjuncts(e Expr) []Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *And:
		return append(Conjuncts(e.Left), Conjuncts(e.Right)...)
	}
	return []Expr{e}
}

// Conjunction joins conditions with And, and gives nil for none.
func Conjunction(conditions []Expr) Expr {
	var all Expr
	for _, condition := range conditions {
		if all == nil {
			all = condition
		} else {
			all = &And{Left: all, Right: condition}
		}
	}
	return all
}
