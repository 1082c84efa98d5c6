package eval

import (
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Program computes expressions over batches. It belongs to one goroutine.
type Program struct {
	*machine
	// roots has nil where the input's column at that position is passed on, and nothing else reads it.
	roots []*node
}

// Compile prepares resolved expressions over the columns input.
func Compile(exprs []expr.Expr, input []*expr.Attribute, env *Env) (*Program, error) {
	c := newCompiler(input, env)
	roots := make([]*node, len(exprs))
	for i, e := range exprs {
		if attribute, ok := e.(*expr.Attribute); ok && i < len(input) && attribute.ID == input[i].ID {
			continue
		}
		var err error
		if roots[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	for _, read := range c.columns {
		if read.index < len(roots) && roots[read.index] == nil {
			roots[read.index] = read.node
		}
	}
	return &Program{machine: c.machine, roots: roots}, nil
}

// Run gives each expression's values for the selected rows of b.
func (p *Program) Run(b *column.Batch, s *column.Scratch) (_ []*column.Vector, err error) {
	defer column.RecoverElements(&err)
	p.start(b, s)
	results := s.Vectors(len(p.roots))
	for i, root := range p.roots {
		if root == nil {
			results[i] = b.Dense(i, s)
		} else if results[i], err = p.value(root); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Listing names the program's kernels in the order that they run.
func (p *Program) Listing() []string { return listing(p.roots, false) }

// maxConstantWeight keeps huge arrays out of plans. The optimizer leaves those to be computed when the query runs.
const maxConstantWeight = 1 << 20

// Constant evaluates an expression that reads no column.
func Constant(e expr.Expr, env *Env) (types.Value, error) {
	if literal, ok := e.(*expr.Literal); ok {
		return literal.Value, nil
	}
	p, err := Compile([]expr.Expr{e}, nil, env)
	if err != nil {
		return nil, err
	}
	results, err := p.Run(&column.Batch{Rows: 1}, new(column.Scratch))
	if err != nil {
		return nil, err
	}
	if e.Type().Kind().IsNested() && results[0].Weight(maxConstantWeight) > maxConstantWeight {
		return nil, sqlerr.Unsupported("a constant of more than %d elements here", maxConstantWeight)
	}
	return results[0].Value(0), nil
}

// Filter tests a condition over batches. It belongs to one goroutine.
type Filter struct {
	*machine
	conjuncts []*node
	// notNull has the column of each conjunct that only tests one for NULL. The optimizer infers many.
	notNull map[*node]int
}

// CompileFilter prepares a resolved condition over the columns input.
func CompileFilter(condition expr.Expr, input []*expr.Attribute, env *Env) (*Filter, error) {
	c := newCompiler(input, env)
	tests := operands[*expr.And](condition, nil)
	conjuncts, err := c.compileAll(tests)
	if err != nil {
		return nil, err
	}
	notNull := map[*node]int{}
	for i, test := range tests {
		if isNull, ok := test.(*expr.IsNull); ok && isNull.Negated {
			if attribute, ok := isNull.Child.(*expr.Attribute); ok {
				notNull[conjuncts[i]] = expr.IndexOf(input, attribute.ID)
			}
		}
	}
	return &Filter{machine: c.machine, notNull: notNull, conjuncts: swiftFirst(fuseRanges(conjuncts))}, nil
}

// Select returns b with only those of its selected rows for which the condition is true.
func (f *Filter) Select(b *column.Batch, s *column.Scratch) (_ *column.Batch, err error) {
	defer column.RecoverElements(&err)
	f.start(b, s)
	// Rows that fail stay in the frame, cleared in live, until a conjunct is better off without them.
	var live column.Bitmap
	for _, conjunct := range f.conjuncts {
		if position, ok := f.notNull[conjunct]; ok && b.Columns[position].Valid == nil {
			continue
		}
		if live != nil && !f.ignoresGuard(conjunct, live.Count(f.rows())) {
			f.enter(live.Selection(f.rows(), s), s)
			live = nil
		}
		if f.rows() == 0 {
			break
		}
		v, err := f.value(conjunct)
		if err != nil {
			return nil, err
		}
		live = column.Intersect(live, truth(v, s), v.Len, s)
	}
	if live != nil && live.Count(f.rows()) < f.rows() {
		f.enter(live.Selection(f.rows(), s), s)
	}
	if f.rows() == b.Len() {
		return b, nil
	}
	return &column.Batch{Columns: b.Columns, Rows: b.Rows, Sel: f.origins(f.depth(), 0)}, nil
}

// Listing names the filter's kernels in the order that they run.
func (f *Filter) Listing() []string { return listing(f.conjuncts, true) }

// swiftFirst moves the swift conjuncts ahead of slower ones, but none across one that may fail or is volatile.
func swiftFirst(conjuncts []*node) []*node {
	ordered := make([]*node, 0, len(conjuncts))
	var slow []*node
	for _, n := range conjuncts {
		switch {
		case n.needsGuard():
			ordered, slow = append(append(ordered, slow...), n), nil
		case n.cheap():
			ordered = append(ordered, n)
		default:
			slow = append(slow, n)
		}
	}
	return append(ordered, slow...)
}
