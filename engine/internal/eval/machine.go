package eval

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
)

// node is one step of a program. Equal expressions share one.
type node struct {
	source expr.Expr
	// name is the kernel's in a Listing.
	name string
	// operands are the nodes of the source's children; args differ from them where a kernel fuses several steps.
	operands, args []*node
	// A node has either a kernel, which gets the values of args, or a control,
	// which asks for those it needs. A column and a lambda's parameter have neither.
	kernel  Kernel
	control func(m *machine, n *node) (*column.Vector, error)

	// strict kernels give NULL when an argument is NULL.
	strict bool
	// These three speak for the whole tree below.
	constant, mayFail, volatile bool
	// swift kernels take a small fraction of a nanosecond for a row.
	swift bool
	// size counts the tree's nodes, up to just past maxCheapSize.
	size int

	// within is set if the kernel tests its only argument for being in a range.
	within     *interval
	arithmetic *arithmetic
	distinct   distinctValues
	// days is set if the node is a costly function of one date.
	days *dayTable
	held
}

// held is a node's value for the rows of the frame at depth.
type held struct {
	value *column.Vector
	depth int
}

// frame is the rows that are being evaluated: a batch, its selection, those that reach a branch, or a lambda's.
type frame struct {
	rows int
	// selection has the row of the enclosing frame for each row.
	selection []int32
	s         *column.Scratch
	// undo is how long the machine's undo list was on entry.
	undo int
	// origins caches the rows of the frame at originDepth.
	origins     []int32
	originDepth int
}

// machine runs nodes in a stack of frames. A value that was computed in a frame serves all those within it.
type machine struct {
	columns []inputColumn
	frames  []frame
	undo    []replaced
	// careful is set once an argument has failed: see arguments.
	careful bool
}

type inputColumn struct {
	node  *node
	index int
}

// replaced is what a node held before the current frame gave it a value.
type replaced struct {
	node *node
	held
}

func (m *machine) start(b *column.Batch, s *column.Scratch) {
	m.rewind(0)
	m.frames = append(m.frames[:0], frame{rows: b.Rows, s: s})
	for _, c := range m.columns {
		m.hold(c.node, b.Columns[c.index])
	}
	if b.Sel != nil {
		m.enter(b.Sel, s)
	}
}

func (m *machine) depth() int               { return len(m.frames) - 1 }
func (m *machine) rows() int                { return m.frames[m.depth()].rows }
func (m *machine) scratch() *column.Scratch { return m.frames[m.depth()].s }

func (m *machine) enter(selection []int32, s *column.Scratch) {
	m.frames = append(m.frames, frame{rows: len(selection), selection: selection, s: s, undo: len(m.undo)})
}

func (m *machine) leave() {
	m.rewind(m.frames[m.depth()].undo)
	m.frames = m.frames[:m.depth()]
}

func (m *machine) rewind(length int) {
	for _, r := range slices.Backward(m.undo[length:]) {
		r.node.held = r.held
	}
	m.undo = m.undo[:length]
}

func (m *machine) hold(n *node, v *column.Vector) {
	m.undo = append(m.undo, replaced{node: n, held: n.held})
	n.held = held{value: v, depth: m.depth()}
}

// origins gives, for each row of the frame at depth, its row in the frame at outer.
func (m *machine) origins(depth, outer int) []int32 {
	f := &m.frames[depth]
	if depth == outer+1 {
		return f.selection
	}
	if f.origins == nil || f.originDepth != outer {
		enclosing := m.origins(depth-1, outer)
		f.origins, f.originDepth = column.Alloc[int32](f.s, f.rows), outer
		for i, row := range f.selection {
			f.origins[i] = enclosing[row]
		}
	}
	return f.origins
}

// value gives n's values for the rows of the current frame.
func (m *machine) value(n *node) (v *column.Vector, err error) {
	switch {
	case n.value != nil && n.depth == m.depth():
		return n.value, nil
	case n.value != nil:
		v = n.value.Take(m.origins(m.depth(), n.depth), m.scratch())
	case m.rows() == 0:
		v = column.FromValues(n.source.Type())
	case n.distinct.fixed != nil:
		v = resized(n.distinct.fixed, m.rows(), m.scratch())
	case n.control != nil:
		v, err = n.control(m, n)
	default:
		v, err = m.apply(n)
	}
	if err == nil {
		m.hold(n, v)
	}
	return v, err
}

func (m *machine) apply(n *node) (*column.Vector, error) {
	args, err := m.kernelArguments(n)
	if err != nil {
		return nil, err
	}
	if v := n.overDistinct(args, m.rows(), m.scratch()); v != nil {
		return v, nil
	}
	if v := n.overDays(args, m.scratch()); v != nil {
		return v, nil
	}
	return n.kernel(args, m.rows(), m.scratch())
}

func (m *machine) kernelArguments(n *node) ([]*column.Vector, error) {
	if n.arithmetic == nil || !n.arithmetic.divides() {
		return m.arguments(n.args, n.strict)
	}
	// Spark evaluates a divisor first, so a NULL there guards the dividend.
	args, err := m.arguments([]*node{n.args[1], n.args[0]}, true)
	slices.Reverse(args)
	return args, err
}

// arguments evaluates nodes in order. Spark skips a strict function's later arguments
// where an earlier one is NULL, which matters only if they fail, so we start to when one has.
func (m *machine) arguments(nodes []*node, strict bool) ([]*column.Vector, error) {
	s, rows := m.scratch(), m.rows()
	args := s.Vectors(len(nodes))
	var valid column.Bitmap
	for i, arg := range nodes {
		var err error
		guarded := valid != nil && arg.mayFail
		if !guarded || !m.careful && !arg.volatile {
			args[i], err = m.value(arg)
			guarded = guarded && err != nil && !m.careful
		}
		if guarded {
			m.careful = true
			args[i], err = m.among(arg, valid)
		}
		if err != nil {
			return nil, err
		}
		if strict && i+1 < len(nodes) {
			valid = column.Intersect(valid, args[i].Valid, rows, s)
		}
	}
	return args, nil
}

// part evaluates n for the rows that live has.
func (m *machine) part(n *node, live column.Bitmap) (column.Part, error) {
	rows := live.Selection(m.rows(), m.scratch())
	if len(rows) < m.rows() {
		m.enter(rows, m.scratch())
		defer m.leave()
	}
	v, err := m.value(n)
	return column.Part{Rows: rows, Values: v}, err
}

// among gives a value for every row of the frame, but n's only for those that live has.
func (m *machine) among(n *node, live column.Bitmap) (*column.Vector, error) {
	if m.ignoresGuard(n, live.Count(m.rows())) {
		return m.value(n)
	}
	part, err := m.part(n, live)
	if err != nil {
		return nil, err
	}
	return column.Merge(part.Values.Type, m.rows(), []column.Part{part}, m.scratch()), nil
}

// ignoresGuard reports whether n is better evaluated for the whole frame than for the live rows that need it.
func (m *machine) ignoresGuard(n *node, live int) bool {
	// Testing a row in place costs far less than picking one out, but within a selection both gather.
	ratio := 32
	if m.depth() > 0 {
		ratio = 3
	}
	return live == m.rows() || live*ratio >= m.rows() && n.cheap()
}

func (n *node) needsGuard() bool { return n.mayFail || n.volatile }

const maxCheapSize = 64

// cheap reports whether n is safe to evaluate for any row, and was all swift kernels and look-ups the last time.
func (n *node) cheap() bool {
	if n.needsGuard() || n.size > maxCheapSize || !n.swift && !n.constant && !n.distinct.lookedUp {
		return false
	}
	for _, arg := range n.args {
		if !arg.cheap() {
			return false
		}
	}
	return true
}

// truth returns the rows that are true, rather than false or NULL.
func truth(v *column.Vector, s *column.Scratch) column.Bitmap {
	return column.Intersect(v.Bools(s), v.Valid, v.Len, s)
}

func newBitmap(rows int, s *column.Scratch) column.Bitmap {
	return column.Alloc[uint64](s, column.Words(rows))
}

// integers gives the values of Ints or narrow Wides in their own width.
func integers(v *column.Vector, s *column.Scratch) simd.Ints { return v.Flatten(s).Integers() }
