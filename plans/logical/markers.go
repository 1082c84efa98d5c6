package logical

import (
	"slices"

	"gospark/plans/expr"
)

// SubqueryAlias qualifies its child's columns.
type SubqueryAlias struct {
	NoExpressions
	// Database is where the view Name is, if the query said so.
	Database []string
	Name     string
	Child    Plan
}

func (p *SubqueryAlias) Children() []Plan           { return []Plan{p.Child} }
func (p *SubqueryAlias) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *SubqueryAlias) Output() []*expr.Attribute {
	output := make([]*expr.Attribute, 0, 8)
	qualifier := append(slices.Clip(p.Database), p.Name)
	for _, attribute := range p.Child.Output() {
		qualified := *attribute
		qualified.Qualifier = qualifier
		output = append(output, &qualified)
	}
	return output
}
func (p *SubqueryAlias) WithExpressions([]expr.Expr) Plan { return p }

// JoinStrategy is a way to run a join.
type JoinStrategy uint8

// The strategies that a hint can ask for.
const (
	AnyStrategy JoinStrategy = iota
	BroadcastStrategy
	SortMergeStrategy
	ShuffleHashStrategy
	NestedLoopStrategy
)

// Hint asks for a strategy in the nearest join above it.
type Hint struct {
	NoExpressions
	Strategy JoinStrategy
	Child    Plan
}

func (p *Hint) Children() []Plan                 { return []Plan{p.Child} }
func (p *Hint) WithChildren(c []Plan) Plan       { n := *p; n.Child = c[0]; return &n }
func (p *Hint) Output() []*expr.Attribute        { return p.Child.Output() }
func (p *Hint) WithExpressions([]expr.Expr) Plan { return p }

// Frame marks the plan of one DataFrame, so that its df.Col references can be
// told apart. Plans print without it, and the optimizer removes it.
type Frame struct {
	NoExpressions
	ID int64
	// Analyzed is the analysis of Child, if known, which the analyzer then uses as it is.
	Analyzed Plan
	Child    Plan
}

func (p *Frame) Children() []Plan                 { return []Plan{p.Child} }
func (p *Frame) WithChildren(c []Plan) Plan       { n := *p; n.Child = c[0]; return &n }
func (p *Frame) Output() []*expr.Attribute        { return p.Child.Output() }
func (p *Frame) WithExpressions([]expr.Expr) Plan { return p }
