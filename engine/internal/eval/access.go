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
	entries, find := column.Alloc[int32](s, maps.Len), Finder(maps, keys)
	for row := range entries {
		if entries[row] = -1; !maps.IsNull(row) && !keys.IsNull(row) {
			entries[row] = find(row)
		}
	}
	return maps.Children[1].TakeOrNull(entries, s)
}

// Finder returns a function that gives the first of the elements of a row of the flat lists,
// or of its keys, that equals that row of wanted, or -1.
func Finder(lists, wanted *column.Vector) func(row int) int32 {
	compare := column.Comparer(lists.Children[0], wanted)
	return func(row int) int32 {
		span := lists.Spans[row]
		for at := span.Start; at < span.Start+span.Len; at++ {
			if compare(int(at), row) == 0 {
				return at
			}
		}
		return -1
	}
}
