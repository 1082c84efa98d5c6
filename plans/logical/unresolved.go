package logical

import (
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
)

// Unresolved marks a node that only the parser and the API build, and that the
// analyzer replaces. Rewrites do not reach its expressions.
//
// Those two also build Project, Filter, Sort, Limit, Sample, Repartition, Join,
// Union, SetOperation, SubqueryAlias, Hint and the leaves, over unresolved
// children and expressions. A Range may leave its ID nil.
type Unresolved struct{ NoExpressions }

// Output implements Plan.
func (Unresolved) Output() []*expr.Attribute { return nil }

// WithExpressions is never called, since there are no Expressions to replace.
func (Unresolved) WithExpressions([]expr.Expr) Plan {
	panic(sqlerr.Internal("An unresolved plan was rewritten."))
}

// SQLQuery is a query kept as written, with the values of its parameter markers.
type SQLQuery struct {
	Unresolved
	Leaf
	Text       string
	Positional []expr.Expr
	Named      map[string]expr.Expr
}

func (p *SQLQuery) WithChildren([]Plan) Plan { return p }

// WithParameters gives values to the parameter markers in Child.
type WithParameters struct {
	Unresolved
	Positional []expr.Expr
	Named      map[string]expr.Expr
	Child      Plan
}

func (p *WithParameters) Children() []Plan           { return []Plan{p.Child} }
func (p *WithParameters) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// AnonymousSubquery is the alias of a subquery in FROM that has none.
const AnonymousSubquery = "__auto_generated_subquery_name"

// Table reads a CTE, a view or a table, or files as in parquet.`/path`.
type Table struct {
	Unresolved
	Leaf
	Name []string
	// NameFrom is the argument of IDENTIFIER(…), whose value gives Name.
	NameFrom expr.Expr
	At       sqlerr.Position
}

func (p *Table) WithChildren([]Plan) Plan { return p }

// TableFunction is range(…) or a generator in a FROM clause.
type TableFunction struct {
	Unresolved
	Leaf
	Call *expr.FunctionCall
}

func (p *TableFunction) WithChildren([]Plan) Plan { return p }

// InlineTable is VALUES. Without Names its columns are col1, col2 and so on.
type InlineTable struct {
	Unresolved
	Leaf
	Names []string
	Rows  [][]expr.Expr
	At    sqlerr.Position
}

func (p *InlineTable) WithChildren([]Plan) Plan { return p }

// UsingJoin joins on the named Columns or, if Natural, on all that both sides have.
type UsingJoin struct {
	Unresolved
	Type        JoinType
	Left, Right Plan
	Columns     []string
	Natural     bool
	At          sqlerr.Position
}

func (p *UsingJoin) Children() []Plan { return []Plan{p.Left, p.Right} }
func (p *UsingJoin) WithChildren(c []Plan) Plan {
	n := *p
	n.Left, n.Right = c[0], c[1]
	return &n
}

// Having is the HAVING clause of the Aggregate below it. An unresolved
// Aggregate is SQL's: its List is the whole select list.
type Having struct {
	Unresolved
	Condition expr.Expr
	Child     Plan
}

func (p *Having) Children() []Plan           { return []Plan{p.Child} }
func (p *Having) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// CTE is one named query of a WITH clause.
type CTE struct {
	Name    string
	Columns []string
	Query   Plan
	// MaxRounds is MAX RECURSION LEVEL, or zero.
	MaxRounds int
}

// With lets Child, and each later CTE, read the CTEs by name.
type With struct {
	Unresolved
	CTEs      []CTE
	Recursive bool
	Child     Plan
}

func (p *With) Children() []Plan           { return []Plan{p.Child} }
func (p *With) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// NamedWindows is a WINDOW clause. Its WindowCalls have no Function, and its keys are in lower case.
type NamedWindows struct {
	Unresolved
	Windows map[string]*expr.WindowCall
	Child   Plan
}

func (p *NamedWindows) Children() []Plan           { return []Plan{p.Child} }
func (p *NamedWindows) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// LateralView is LATERAL VIEW [OUTER] Generator Alias AS Names.
type LateralView struct {
	Unresolved
	Generator *expr.FunctionCall
	Outer     bool
	Alias     string
	Names     []string
	Child     Plan
}

func (p *LateralView) Children() []Plan           { return []Plan{p.Child} }
func (p *LateralView) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// UnresolvedLimit is LIMIT Count OFFSET Offset. Either may be nil.
type UnresolvedLimit struct {
	Unresolved
	Count, Offset expr.Expr
	Child         Plan
}

func (p *UnresolvedLimit) Children() []Plan           { return []Plan{p.Child} }
func (p *UnresolvedLimit) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }

// UnresolvedHint is /*+ Name(Args) */ or df.Hint. A join hint without Args is
// about Child, and with them about the tables that they name.
type UnresolvedHint struct {
	Unresolved
	Name  string
	Args  []expr.Expr
	Child Plan
}

func (p *UnresolvedHint) Children() []Plan           { return []Plan{p.Child} }
func (p *UnresolvedHint) WithChildren(c []Plan) Plan { n := *p; n.Child = c[0]; return &n }
