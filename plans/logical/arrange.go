package logical

import "gospark/plans/expr"

// Sort orders all rows or, when not Global, those of each partition.
type Sort struct {
	Order  []*expr.SortOrder
	Global bool
	Child  Plan
}

func (p *Sort) Children() []Plan           { return []Plan{p.Child} }
func (p *Sort) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Sort) Output() []*expr.Attribute  { return p.Child.Output() }
func (p *Sort) Expressions() []expr.Expr   { return expr.Exprs(p.Order) }
func (p *Sort) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Order = expr.SortOrders(es)
	return &n
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	NoExpressions
	Count, Offset int64
	// Local counts in each partition. The optimizer adds such limits below the one that decides.
	Local bool
	Child Plan
}

func (p *Limit) Children() []Plan                 { return []Plan{p.Child} }
func (p *Limit) WithChildren(c []Plan) Plan       { n := *p; n.Child = c[0]; return &n }
func (p *Limit) Output() []*expr.Attribute        { return p.Child.Output() }
func (p *Limit) WithExpressions([]expr.Expr) Plan { return p }

// Sample keeps the rows whose random draw is in [Lower, Upper) or, with
// replacement, each row Upper-Lower times on average.
type Sample struct {
	NoExpressions
	Lower, Upper    float64
	WithReplacement bool
	Seed            int64
	Child           Plan
}

func (p *Sample) Children() []Plan                 { return []Plan{p.Child} }
func (p *Sample) WithChildren(c []Plan) Plan       { n := *p; n.Child = c[0]; return &n }
func (p *Sample) Output() []*expr.Attribute        { return p.Child.Output() }
func (p *Sample) WithExpressions([]expr.Expr) Plan { return p }

// Repartition moves rows into Partitions partitions, zero meaning the default:
// by ranges if By holds SortOrders, by hash if it holds other expressions, and
// else in turn. Without Shuffle it only joins neighbouring partitions.
type Repartition struct {
	Partitions int
	By         []expr.Expr
	Shuffle    bool
	// ByID says that By is one INT, never NULL, which is each row's partition.
	ByID  bool
	Child Plan
}

func (p *Repartition) Children() []Plan           { return []Plan{p.Child} }
func (p *Repartition) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
func (p *Repartition) Output() []*expr.Attribute  { return p.Child.Output() }
func (p *Repartition) Expressions() []expr.Expr   { return p.By }
func (p *Repartition) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.By = es
	return &n
}
