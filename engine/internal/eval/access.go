package eval

import (
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func getField(e *expr.GetField) Kernel {
	t := e.Type()
	return func(args []*column.Vector, _ int, s *column.Scratch) (*column.Vector, error) {
		if args[0].Class() == column.Structs {
			return args[0].Field(e.Ordinal, s), nil
		}
		lists := s.Vector(args[0].Flatten(s))
		lists.Type, lists.Children = t, []*column.Vector{lists.Children[0].Field(e.Ordinal, s)}
		return lists, nil
	}
}

func getItem(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	if args[0].Type.Kind() == types.Map {
		return MapValues(args[0], args[1], s), nil
	}
	lists, indexes := args[0].Flatten(s), args[1].Int64s(s)
	elements, valid := column.Alloc[int32](s, rows), column.Intersect(lists.Valid, args[1].Valid, rows, s)
	_, failed := column.Compute(elements, valid, s, func(row int) (int32, bool) {
		span := lists.Spans[row]
		return span.Start + int32(indexes[row]), uint64(indexes[row]) < uint64(span.Len)
	})
	if failed >= 0 {
		return nil, sqlerr.New("INVALID_ARRAY_INDEX", "The index %d is out of bounds. The array has %d elements. "+
			"Use the SQL function `get()` to get NULL instead.", indexes[failed], lists.Spans[failed].Len)
	}
	column.FillNulls(elements, valid, -1)
	return lists.Children[0].TakeOrNull(elements, s), nil
}

// MapValues gives the value that each map has for its row's key, or NULL.
func MapValues(maps, keys *column.Vector, s *column.Scratch) *column.Vector {
	maps = maps.Flatten(s)
	entries := column.Alloc[int32](s, maps.Len)
	for row := range entries {
		if entries[row] = -1; !maps.IsNull(row) && !keys.IsNull(row) {
			entries[row] = Find(maps.Children[0], maps.Spans[row], keys, row)
		}
	}
	return maps.Children[1].TakeOrNull(entries, s)
}

// Find returns the first of the elements in span that equals a row of wanted, or -1.
func Find(elements *column.Vector, span column.Span, wanted *column.Vector, row int) int32 {
	for at := span.Start; at < span.Start+span.Len; at++ {
		if column.Compare(elements, int(at), wanted, row) == 0 {
			return at
		}
	}
	return -1
}
