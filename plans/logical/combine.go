package logical

import (
	"slices"

	"gospark/plans/expr"
)

// JoinType says which rows a join keeps.
type JoinType uint8

// The join types. Existence keeps every left row, with a column that says whether it matched.
const (
	Inner JoinType = iota
	Cross
	LeftOuter
	RightOuter
	FullOuter
	LeftSemi
	LeftAnti
	Existence
)

func (t JoinType) String() string {
	return [...]string{"Inner", "Cross", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "ExistenceJoin"}[t]
}

// Output gives the columns of a join of that type. Only Existence uses exists.
func (t JoinType) Output(left, right []*expr.Attribute, exists *expr.Attribute) []*expr.Attribute {
	switch t {
	case LeftSemi, LeftAnti:
		return left
	case Existence:
		return append(slices.Clip(left), exists)
	}
	if t == RightOuter || t == FullOuter {
		left = allNullable(left)
	}
	if t == LeftOuter || t == FullOuter {
		right = allNullable(right)
	}
	return slices.Concat(left, right)
}

func allNullable(attributes []*expr.Attribute) []*expr.Attribute {
	nullable, _ := expr.MapSlice(attributes, func(a *expr.Attribute) *expr.Attribute { return a.WithNullable(true) })
	return nullable
}

// Join pairs rows. Once resolved, its sides have no column ID in common.
type Join struct {
	Type        JoinType
	Left, Right Plan
	// Condition may be nil.
	Condition expr.Expr
	// Lateral lets Right read Left's columns, through OuterReferences.
	Lateral bool
	Exists  *expr.Attribute
	// LeftHint and RightHint are taken from Hint nodes by the optimizer.
	LeftHint, RightHint JoinStrategy
}

func (p *Join) Children() []Plan { return []Plan{p.Left, p.Right} }

func (p *Join) WithChildren(c []Plan) Plan {
	n := *p
	n.Left, n.Right = c[0], c[1]
	return &n
}

func (p *Join) Output() []*expr.Attribute {
	return p.Type.Output(p.Left.Output(), p.Right.Output(), p.Exists)
}

func (p *Join) Expressions() []expr.Expr {
	if p.Condition == nil {
		return nil
	}
	return []expr.Expr{p.Condition}
}

func (p *Join) WithExpressions(es []expr.Expr) Plan {
	n := *p
	if len(es) > 0 {
		n.Condition = es[0]
	}
	return &n
}

// Union is UNION ALL, by position. Its columns have the IDs of the first input's.
type Union struct {
	NoExpressions
	Inputs []Plan
}

func (p *Union) Children() []Plan                 { return p.Inputs }
func (p *Union) WithChildren(c []Plan) Plan       { return &Union{Inputs: c} }
func (p *Union) WithExpressions([]expr.Expr) Plan { return p }
func (p *Union) Output() []*expr.Attribute        { return UnionOutput(p.Inputs) }

// UnionOutput gives the first input's columns, nullable where any input's is.
func UnionOutput[P expr.Plan](inputs []P) []*expr.Attribute {
	output := slices.Clone(inputs[0].Output())
	for _, input := range inputs[1:] {
		for i, attribute := range input.Output() {
			if attribute.CanBeNull {
				output[i] = output[i].WithNullable(true)
			}
		}
	}
	return output
}

// SetOperation is INTERSECT or EXCEPT, which the optimizer rewrites as other nodes.
type SetOperation struct {
	NoExpressions
	Except, All bool
	Left, Right Plan
}

func (p *SetOperation) Children() []Plan                 { return []Plan{p.Left, p.Right} }
func (p *SetOperation) WithExpressions([]expr.Expr) Plan { return p }

func (p *SetOperation) WithChildren(c []Plan) Plan {
	return &SetOperation{Except: p.Except, All: p.All, Left: c[0], Right: c[1]}
}

func (p *SetOperation) Output() []*expr.Attribute {
	output := slices.Clone(p.Left.Output())
	for i, attribute := range p.Right.Output() {
		if !p.Except && !attribute.CanBeNull {
			output[i] = output[i].WithNullable(false)
		}
	}
	return output
}

// Recursion is a recursive CTE: Anchor's rows, then Step's over the rows of
// the round before, until a round gives none. More than MaxRounds is an error.
type Recursion struct {
	NoExpressions
	ID           expr.ID
	Anchor, Step Plan
	MaxRounds    int
	// EnoughRows, unless zero, ends the rounds once they have given that many: a limit above needs no more.
	EnoughRows int64
}

func (p *Recursion) Children() []Plan                 { return []Plan{p.Anchor, p.Step} }
func (p *Recursion) WithExpressions([]expr.Expr) Plan { return p }
func (p *Recursion) Output() []*expr.Attribute        { return UnionOutput(p.Children()) }

func (p *Recursion) WithChildren(c []Plan) Plan {
	n := *p
	n.Anchor, n.Step = c[0], c[1]
	return &n
}
