package eval

import (
	"gospark/engine/internal/column"
	"gospark/plans/expr"
)

func buildLogic(n *node) {
	n.swift = true
	switch e := n.source.(type) {
	case *expr.And:
		n.name, n.args, n.control = "and", fuseRanges(n.args), junction(false)
	case *expr.Or:
		n.name, n.control = "or", junction(true)
	case *expr.Not:
		n.use("not", func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			return column.OfBools(args[0].Bools(s).Not(rows, s), rows, args[0].Valid, s), nil
		})
	case *expr.IsNull:
		if n.name, n.control = "is_null", isNull(e.Negated); e.Negated {
			n.name = "is_not_null"
		}
	}
}

func isNull(negated bool) func(*machine, *node) (*column.Vector, error) {
	return func(m *machine, n *node) (*column.Vector, error) {
		arg, s := n.args[0], m.scratch()
		if arg.value != nil && arg.value.Valid == nil {
			// A column without nulls need not be gathered.
			return column.OfBools(s.Bitmap(m.rows(), negated), m.rows(), nil, s), nil
		}
		v, err := m.value(arg)
		if err != nil {
			return nil, err
		}
		bits := v.Valid
		if bits == nil {
			bits = s.Bitmap(v.Len, negated)
		} else if !negated {
			bits = bits.Not(v.Len, s)
		}
		return column.OfBools(bits, v.Len, nil, s), nil
	}
}

// junction is AND or OR: the first operand that has the value decisive settles a row.
func junction(decisive bool) func(*machine, *node) (*column.Vector, error) {
	var flip uint64
	if !decisive {
		flip = ^flip
	}
	return func(m *machine, n *node) (*column.Vector, error) {
		rows, s := m.rows(), m.scratch()
		open := s.Bitmap(rows, true)
		var known column.Bitmap
		for _, arg := range n.args {
			v, err := m.among(arg, open)
			if err != nil {
				return nil, err
			}
			for i, word := range v.Bools(s)[:len(open)] {
				if word ^= flip; v.Valid != nil {
					word &= v.Valid[i]
				}
				open[i] &^= word
			}
			if known = column.Intersect(known, v.Valid, rows, s); open.Count(rows) == 0 {
				break
			}
		}
		if known != nil {
			known = without(open, known, rows, s).Not(rows, s)
		}
		if decisive {
			open = open.Not(rows, s)
		}
		return column.OfBools(open, rows, known, s), nil
	}
}

// without returns the rows of a that b lacks.
func without(a, b column.Bitmap, rows int, s *column.Scratch) column.Bitmap {
	rest := newBitmap(rows, s)
	for i := range rest {
		rest[i] = a[i] &^ b[i]
	}
	return rest
}
