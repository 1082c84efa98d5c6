package eval

import (
	"encoding/binary"
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func buildComparison(n *node, e *expr.Comparison) {
	if e.Op == expr.EqNullSafe {
		n.name, n.kernel = "equal_null_safe", equalNullSafe
		return
	}
	if key, ok := keyOf(n.args[1].literal()); ok {
		n.useRange(n.args[0], satisfying(e.Op, key))
		return
	}
	if key, ok := keyOf(n.args[0].literal()); ok {
		n.useRange(n.args[1], satisfying(e.Op.Flip(), key))
		return
	}
	class := column.ClassOf(e.Left.Type())
	n.swift = class == column.Ints || class == column.Bools
	name := [...]string{expr.Eq: "equal", expr.Lt: "less", expr.Le: "less_or_equal", expr.Gt: "greater", expr.Ge: "greater_or_equal"}[e.Op]
	n.use(name, func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		valid := column.Intersect(args[0].Valid, args[1].Valid, rows, s)
		return column.OfBools(compare(e.Op, args[0], args[1], s), rows, valid, s), nil
	})
}

func equalNullSafe(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	a, b := args[0], args[1]
	same := column.Intersect(equal(a, b, s), column.Intersect(a.Valid, b.Valid, rows, s), rows, s)
	if a.Valid != nil && b.Valid != nil {
		for i := range same {
			same[i] |= ^(a.Valid[i] | b.Valid[i])
		}
	}
	return column.OfBools(same, rows, nil, s), nil
}

// compare gives the rows where "a op b" holds. The bits of rows with a NULL mean nothing.
func compare(op expr.ComparisonOp, a, b *column.Vector, s *column.Scratch) column.Bitmap {
	switch op {
	case expr.Lt:
		return less(a, b, s)
	case expr.Gt:
		return less(b, a, s)
	case expr.Le:
		return less(b, a, s).Not(a.Len, s)
	case expr.Ge:
		return less(a, b, s).Not(a.Len, s)
	}
	return equal(a, b, s)
}

func areNarrow(a, b *column.Vector) bool {
	class := a.Class()
	return (class == column.Ints || class == column.Wides) && a.IsNarrow() && b.IsNarrow()
}

func less(a, b *column.Vector, s *column.Scratch) column.Bitmap {
	switch {
	case areNarrow(a, b):
		return compareIntegers(simd.Less, a, b, s)
	case a.Class() == column.Bools:
		return without(b.Bools(s), a.Bools(s), a.Len, s)
	case a.Class() == column.Floats:
		return compareIntegers(simd.Less, floatKeys(a, s), floatKeys(b, s), s)
	case a.Class() == column.Strings:
		left, right := a.Strings(s), b.Strings(s)
		return column.Test(a.Len, nil, s, func(row int) bool { return left[row] < right[row] })
	}
	return column.Test(a.Len, nil, s, func(row int) bool { return column.Compare(a, row, b, row) < 0 })
}

func equal(a, b *column.Vector, s *column.Scratch) column.Bitmap {
	switch {
	case areNarrow(a, b):
		return compareIntegers(simd.Equal, a, b, s)
	case a.Class() == column.Bools:
		same := a.Bools(s).Not(a.Len, s)
		for i, word := range b.Bools(s)[:len(same)] {
			same[i] ^= word
		}
		return same
	case a.Class() == column.Floats:
		return compareIntegers(simd.Equal, floatKeys(a, s), floatKeys(b, s), s)
	case a.Class() == column.Strings:
		return equalStrings(a, b, s)
	}
	return column.Test(a.Len, nil, s, func(row int) bool { return column.Compare(a, row, b, row) == 0 })
}

func equalStrings(a, b *column.Vector, s *column.Scratch) column.Bitmap {
	if a.Encoding == column.Constant {
		a, b = b, a
	}
	if b.Encoding == column.Constant {
		return equalText(a, b.StringAt(0), s)
	}
	left, right := a.Strings(s), b.Strings(s)
	return column.Test(a.Len, nil, s, func(row int) bool { return left[row] == right[row] })
}

// equalText gives the rows of v that are text. For stored strings it compares the
// length and the first eight bytes without a branch, which settles nearly every row.
func equalText(v *column.Vector, text string, s *column.Scratch) column.Bitmap {
	same, row := s.Bitmap(v.Len, false), 0
	if v.Encoding == column.Flat && v.Offsets != nil {
		var head [8]byte
		mask := uint64(1)<<(8*copy(head[:], text)) - 1
		want, offsets, data := binary.LittleEndian.Uint64(head[:]), v.Offsets[:v.Len+1], v.Data
		for ; row+64 <= v.Len && int(offsets[row+63])+8 <= len(data); row += 64 {
			var word uint64
			for i, start := range offsets[row : row+64] {
				difference := (binary.LittleEndian.Uint64(data[start:])&mask ^ want) | (uint64(offsets[row+i+1]-start) ^ uint64(len(text)))
				_, isZero := bits.Sub64(difference, 1, 0)
				word = word>>1 | isZero<<63
			}
			same[row>>6] = word
		}
	}
	if len(text) > 8 {
		for _, candidate := range same.Selection(row, s) {
			if v.StringAt(int(candidate)) != text {
				same.Clear(int(candidate))
			}
		}
	}
	for i, other := range v.Slice(row, v.Len, s).Strings(s) {
		if other == text {
			same.Set(row + i)
		}
	}
	return same
}

func compareIntegers(test func([]uint64, simd.Ints, simd.Ints), a, b *column.Vector, s *column.Scratch) column.Bitmap {
	left, right := integers(a, s), integers(b, s)
	passed := newBitmap(a.Len, s)
	test(passed, widened(left, right.Width, s), widened(right, left.Width, s))
	return passed
}

// widened returns v in at least that width.
func widened(v simd.Ints, width int, s *column.Scratch) simd.Ints {
	if v.Width >= width {
		return v
	}
	wider := simd.Ints{Data: column.Alloc[byte](s, v.Len()*width), Width: width}
	simd.Widen(wider, v)
	return wider
}

func floatKeys(v *column.Vector, s *column.Scratch) *column.Vector {
	return column.Of(types.Long, v.OrderKeys(s), nil, s)
}
