package eval

import "gospark/engine/internal/column"

// distinctValues is what a node remembers so as to run its kernel once for each distinct value.
type distinctValues struct {
	// fixed is the one row of a constant node, once it is known.
	fixed *column.Vector
	// mapped has the results for the shared dictionary id, and is nil if there are none yet or one failed.
	mapped *column.Vector
	id     uint64
	// seen counts the rows of that dictionary that went without mapped.
	seen   int
	failed bool
	// lookedUp says whether mapped served the latest batch.
	lookedUp bool
}

// fix remembers the value of a constant node.
func (d *distinctValues) fix(v *column.Vector) { d.fixed = v.Repeat(0, 1, new(column.Scratch)) }

// resized returns the constant vector of one row v, that long.
func resized(v *column.Vector, rows int, s *column.Scratch) *column.Vector {
	v = s.Vector(v)
	if v.Len = rows; v.Valid != nil {
		v.Valid = s.Bitmap(rows, v.Valid.Get(0))
	}
	return v
}

// overDistinct runs the kernel on the values in its arguments' Base, if they are constants and
// at most one dictionary. It gives nil if the rows are the better way, or the only one.
func (n *node) overDistinct(args []*column.Vector, rows int, s *column.Scratch) *column.Vector {
	n.distinct.lookedUp = false
	if n.volatile || rows == 1 {
		return nil
	}
	var dictionary *column.Vector
	var valid column.Bitmap
	repeatable := true
	for i, arg := range args {
		switch {
		case arg.Encoding == column.Flat, arg.Encoding == column.Dictionary && dictionary != nil && dictionary != arg:
			return nil
		case arg.Encoding == column.Dictionary:
			dictionary = arg
		default:
			repeatable = repeatable && n.args[i].constant
		}
		if !n.strict && !n.args[i].constant && arg.Valid != nil && arg.Valid.Count(rows) < rows {
			return nil
		}
	}
	for _, arg := range args {
		if n.strict {
			valid = column.Intersect(valid, arg.Valid, rows, s)
		}
	}
	var result *column.Vector
	switch {
	case dictionary == nil:
		result = n.overConstants(args, rows, s)
	case repeatable && dictionary.Base.ID != 0:
		result = n.overShared(args, dictionary, s)
	case dictionary.Base.Len < rows:
		if base := n.overBase(args, dictionary.Base.Len, s); base != nil {
			result = dictionary.WithBase(base, s)
		}
	}
	if result == nil {
		return nil
	}
	return result.WithValid(valid, s)
}

func (n *node) overConstants(args []*column.Vector, rows int, s *column.Scratch) *column.Vector {
	base := n.overBase(args, 1, s)
	if base == nil {
		return nil
	}
	if n.constant {
		n.distinct.fix(detached(base))
	}
	return base.Repeat(0, rows, s)
}

func (n *node) overShared(args []*column.Vector, dictionary *column.Vector, s *column.Scratch) *column.Vector {
	d, base := &n.distinct, dictionary.Base
	if d.id != base.ID {
		*d = distinctValues{id: base.ID}
	}
	if d.mapped == nil {
		// A large dictionary waits until its rows have cost half of what it will, since few more may come.
		if d.seen += dictionary.Len; d.failed || 2*d.seen < base.Len {
			return nil
		}
		mapped := n.overBase(args, base.Len, new(column.Scratch))
		if d.failed = mapped == nil; d.failed {
			return nil
		}
		d.mapped = detached(mapped)
	}
	d.lookedUp = true
	return dictionary.WithBase(d.mapped, s)
}

// overBase gives nil if the kernel fails, perhaps on a value that no row has.
func (n *node) overBase(args []*column.Vector, count int, s *column.Scratch) *column.Vector {
	bases := s.Vectors(len(args))
	for i, arg := range args {
		if arg.Encoding == column.Dictionary {
			bases[i] = s.Vector(arg.Base)
			bases[i].Valid = nil
			continue
		}
		bases[i] = resized(arg, count, s)
		if !n.args[i].constant {
			bases[i].Valid = nil
			bases[i].Bounded = bases[i].Bounded && arg.Valid == nil
		}
	}
	result, err := n.kernel(bases, count, s)
	if err != nil {
		return nil
	}
	return result
}

// detached copies v to the Go heap, as a Base that batches can share.
func detached(v *column.Vector) *column.Vector {
	kept := v.Detached()
	kept.ID = column.NewID()
	if class := kept.Class(); (class == column.Ints || class == column.Wides) && kept.IsNarrow() {
		kept.Min, kept.Max = kept.Bounds(new(column.Scratch))
		kept.Bounded = true
	}
	return kept
}
