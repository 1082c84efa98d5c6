package eval

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// conditional runs a CASE or a COALESCE.
type conditional struct {
	// parts is kept only for its memory.
	parts []column.Part
	// labels has the result of each branch of a CASE that chooses among constant strings.
	labels *column.Vector
}

func buildConditional(n *node) {
	c := new(conditional)
	if _, ok := n.source.(*expr.Coalesce); ok {
		n.name, n.control = "coalesce", c.coalesce
	} else if c.labels = labelsOf(n); c.labels != nil {
		n.name, n.control = "case_label", c.label
	} else {
		n.name, n.control = "case", c.caseWhen
	}
}

func labelsOf(n *node) *column.Vector {
	t := n.source.Type()
	if column.ClassOf(t) != column.Strings {
		return nil
	}
	values := make([]types.Value, len(n.args)/2+1)
	for pair := range slices.Chunk(n.args, 2) {
		if _, ok := pair[len(pair)-1].source.(*expr.Literal); !ok {
			return nil
		}
	}
	for i := range (len(n.args) + 1) / 2 {
		values[i] = n.args[min(2*i+1, len(n.args)-1)].literal()
	}
	labels := column.FromValues(t, values...)
	labels.ID = column.NewID()
	return labels
}

// branches calls visit with each branch of a CASE that some rows take, its result and those rows.
func (m *machine) branches(n *node, visit func(branch int, result *node, rows column.Bitmap) error) error {
	rows, s := m.rows(), m.scratch()
	open := s.Bitmap(rows, true)
	for i := 0; i < len(n.args) && open.Count(rows) > 0; i += 2 {
		if i+1 == len(n.args) {
			return visit(i/2, n.args[i], open)
		}
		condition, err := m.among(n.args[i], open)
		if err != nil {
			return err
		}
		if taken := column.Intersect(open, truth(condition, s), rows, s); taken.Count(rows) > 0 {
			if err := visit(i/2, n.args[i+1], taken); err != nil {
				return err
			}
			open = without(open, taken, rows, s)
		}
	}
	return nil
}

func (c *conditional) caseWhen(m *machine, n *node) (*column.Vector, error) {
	c.parts = c.parts[:0]
	err := m.branches(n, func(branch int, result *node, rows column.Bitmap) error {
		if isElse := 2*branch+1 == len(n.args); isElse && m.ignoresGuard(result, rows.Count(m.rows())) {
			// The other branches overwrite it, which spares picking out its rows.
			v, err := m.value(result)
			c.parts = slices.Insert(c.parts, 0, column.Part{Values: v})
			return err
		}
		part, err := m.part(result, rows)
		c.parts = append(c.parts, part)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.merged(m, n), nil
}

// label gives a dictionary, which a later grouping or function handles by its codes.
func (c *conditional) label(m *machine, n *node) (*column.Vector, error) {
	s := m.scratch()
	codes := column.Alloc[int32](s, m.rows())
	for row := range codes {
		codes[row] = int32(c.labels.Len - 1)
	}
	err := m.branches(n, func(branch int, _ *node, rows column.Bitmap) error {
		if branch < c.labels.Len-1 {
			for _, row := range rows.Selection(len(codes), s) {
				codes[row] = int32(branch)
			}
		}
		return nil
	})
	return column.OfDictionary(c.labels, codes, nil, s), err
}

func (c *conditional) coalesce(m *machine, n *node) (*column.Vector, error) {
	rows, s := m.rows(), m.scratch()
	first, err := m.value(n.args[0])
	if err != nil || first.Valid == nil {
		return first, err
	}
	c.parts = append(c.parts[:0], column.Part{Values: first})
	open := first.Valid.Not(rows, s)
	for i := 1; i < len(n.args) && open.Count(rows) > 0; i++ {
		part, err := m.part(n.args[i], open)
		if err != nil {
			return nil, err
		}
		if c.parts = append(c.parts, part); part.Values.Valid == nil {
			break
		}
		for _, at := range part.Values.Valid.Selection(len(part.Rows), s) {
			open.Clear(int(part.Rows[at]))
		}
	}
	return c.merged(m, n), nil
}

func (c *conditional) merged(m *machine, n *node) *column.Vector {
	if len(c.parts) == 1 && c.parts[0].Values.Len == m.rows() {
		return c.parts[0].Values
	}
	return column.Merge(n.source.Type(), m.rows(), c.parts, m.scratch())
}
