package eval

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// The longest lists for which a test of each item beats one look-up.
const (
	maxShortNumbers = 16
	maxShortTexts   = 4
)

// compileIn makes a set of a list of literals, and a chain of equalities of any other.
func (c *compiler) compileIn(e *expr.In) (*node, error) {
	if !slices.ContainsFunc(e.List, func(item expr.Expr) bool { _, ok := item.(*expr.Literal); return !ok }) {
		return c.shared(e, []expr.Expr{e.Value})
	}
	var anyEqual expr.Expr = expr.NewLiteral(false, types.Boolean)
	for _, item := range e.List {
		anyEqual = &expr.Or{Left: anyEqual, Right: &expr.Comparison{Op: expr.Eq, Left: e.Value, Right: item}}
	}
	return c.compile(anyEqual)
}

// membership gives the rows of v that are in a set.
type membership func(v *column.Vector, s *column.Scratch) column.Bitmap

func buildIn(n *node, e *expr.In) {
	var values []types.Value
	var keys []int64
	for _, item := range e.List {
		if value := item.(*expr.Literal).Value; value != nil {
			values = append(values, value)
			if key, ok := keyOf(value); ok {
				keys = append(keys, key)
			}
		}
	}
	var contains membership
	name, t := "in_set", e.Value.Type()
	switch class := column.ClassOf(t); {
	case len(keys) == len(values) && len(keys) <= maxShortNumbers:
		name, contains, n.swift = "in_list", shortList(keys), true
	case class == column.Ints && uint64(slices.Max(keys)-slices.Min(keys)) < maxBitmapSpan:
		name, contains, n.swift = "in_bitmap", bitmapOf(keys), true
	case class == column.Ints:
		contains = setOf(keys, (*column.Vector).Int64s)
	case class == column.Strings && len(values) <= maxShortTexts:
		name, contains = "in_list", anyOf(values, func(text types.Value, v *column.Vector, s *column.Scratch) column.Bitmap {
			return equalText(v, text.(string), s)
		})
	case class == column.Strings:
		contains = setOf(column.FromValues(t, values...).Strings(new(column.Scratch)), (*column.Vector).Strings)
	default:
		contains = setOf(sortKeys(column.FromValues(t, values...), new(column.Scratch)), sortKeys)
	}
	hasNull := len(values) < len(e.List)
	n.use(name, func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		found, valid := contains(args[0], s), args[0].Valid
		if hasNull {
			valid = column.Intersect(valid, found, rows, s)
		}
		return column.OfBools(found, rows, valid, s), nil
	})
}

// shortList tests each run of consecutive keys as a range.
func shortList(keys []int64) membership {
	slices.Sort(keys)
	var runs []interval
	for _, key := range slices.Compact(keys) {
		if last := len(runs) - 1; last >= 0 && runs[last].high == key-1 {
			runs[last].high = key
		} else {
			runs = append(runs, interval{key, key})
		}
	}
	return anyOf(runs, interval.test)
}

func anyOf[T any](items []T, test func(T, *column.Vector, *column.Scratch) column.Bitmap) membership {
	return func(v *column.Vector, s *column.Scratch) column.Bitmap {
		found := s.Bitmap(v.Len, false)
		v = v.Flatten(s)
		for _, item := range items {
			for i, word := range test(item, v, s) {
				found[i] |= word
			}
		}
		return found
	}
}

// maxBitmapSpan is how far apart integers may lie for a set of them to have a bit for each one between.
const maxBitmapSpan = 1 << 21

func bitmapOf(keys []int64) membership {
	low := slices.Min(keys)
	// One more bit, which is clear, stands for every value outside.
	outside := uint64(slices.Max(keys)-low) + 1
	members := make(column.Bitmap, column.Words(int(outside)+1))
	for _, key := range keys {
		members.Set(int(key - low))
	}
	return func(v *column.Vector, s *column.Scratch) column.Bitmap {
		codes, found := column.Alloc[int32](s, v.Len), newBitmap(v.Len, s)
		for row, value := range v.Int64s(s)[:len(codes)] {
			codes[row] = int32(min(uint64(value-low), outside))
		}
		simd.Lookup(found, simd.Of(codes), members)
		return found
	}
}

func setOf[T comparable](items []T, read func(*column.Vector, *column.Scratch) []T) membership {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return func(v *column.Vector, s *column.Scratch) column.Bitmap {
		values := read(v, s)
		return column.Test(v.Len, v.Valid, s, func(row int) bool { return set[values[row]] })
	}
}

// sortKeys gives strings that are equal where the rows of v are.
func sortKeys(v *column.Vector, s *column.Scratch) []string {
	keys := s.Strings(v.Len)
	var key []byte
	for row := range keys {
		key = column.AppendKey(key[:0], v, row)
		keys[row] = s.String(key)
	}
	return keys
}
