package column

import (
	"math"

	"gospark/plans/types"
)

// Part is some rows of a vector being merged: row i of Values goes to row Rows[i]. Nil Rows means every row.
type Part struct {
	Rows   []int32
	Values *Vector
}

// Merge returns a flat vector made of parts. Rows that no part has are null. Parts
// may overlap only if the first has every row, and then later ones overwrite earlier ones.
func Merge(t types.DataType, rows int, parts []Part, s *Scratch) *Vector {
	var merged *Vector
	switch ClassOf(t) {
	case Bools:
		merged = OfBools(mergeBits(rows, parts, s, func(v *Vector) Bitmap { return v.Bools(s) }), rows, nil, s)
	case Floats:
		merged = Of(t, scatter(Alloc[float64](s, rows), parts, s, (*Vector).Float64s), nil, s)
	case Strings:
		merged = OfStrings(t, scatter(s.Strings(rows), parts, s, (*Vector).Strings), nil, s)
	case Lists:
		merged = mergeLists(t, rows, parts, s)
	case Structs:
		merged = s.Vector(&Vector{Len: rows, Children: mergeChildren(t, rows, parts, s)})
	default:
		merged = mergeIntegers(t, rows, parts, s)
	}
	merged.Type = t
	covered, mayBeNull := 0, false
	for _, part := range parts {
		covered, mayBeNull = covered+part.Values.Len, mayBeNull || part.Values.Valid != nil
	}
	if covered < rows || mayBeNull {
		if valid := mergeBits(rows, parts, s, func(v *Vector) Bitmap { return v.Valid }); valid.Count(rows) < rows {
			merged.Valid = valid
		}
	}
	return merged
}

// Chain returns the rows of vectors, one vector after another. Unlike Concat, it copies no strings.
func Chain(t types.DataType, vectors []*Vector, s *Scratch) *Vector {
	parts, rows := make([]Part, len(vectors)), 0
	for i, v := range vectors {
		parts[i] = Part{Rows: s.Sequence(rows, ElementCount(rows+v.Len)), Values: v}
		rows += v.Len
	}
	return Merge(t, rows, parts, s)
}

func scatter[T any](out []T, parts []Part, s *Scratch, read func(*Vector, *Scratch) []T) []T {
	if len(parts) > 0 && parts[0].Rows == nil {
		copy(out, read(parts[0].Values, s))
		parts = parts[1:]
	} else {
		clear(out)
	}
	for _, part := range parts {
		if part.Values.Encoding == Constant {
			value := read(part.Values.Base, s)[0]
			for _, row := range part.Rows {
				out[row] = value
			}
			continue
		}
		values := read(part.Values, s)[:len(part.Rows)]
		for i, row := range part.Rows {
			out[row] = values[i]
		}
	}
	return out
}

// mergeBits takes a nil bitmap for one with every bit set.
func mergeBits(rows int, parts []Part, s *Scratch, read func(*Vector) Bitmap) Bitmap {
	merged := s.Bitmap(rows, false)
	for _, part := range parts {
		bits := read(part.Values)
		if part.Rows == nil {
			merged.put(0, bits, rows)
		}
		for i, row := range part.Rows {
			shift := uint(row) & 63
			merged[row>>6] = merged[row>>6]&^(1<<shift) | uint64(bit(bits == nil || bits.Get(i)))<<shift
		}
	}
	return merged
}

func mergeIntegers(t types.DataType, rows int, parts []Part, s *Scratch) *Vector {
	bounded, low, high := len(parts) > 0, int64(math.MaxInt64), int64(math.MinInt64)
	for _, part := range parts {
		v := part.Values
		if !v.IsNarrow() {
			return Of(t, scatter(Alloc[types.Int128](s, rows), parts, s, (*Vector).Int128s), nil, s)
		}
		bounded, low, high = bounded && v.Bounded, min(low, v.Min), max(high, v.Max)
	}
	merged := Of(t, scatter(Alloc[int64](s, rows), parts, s, (*Vector).Int64s), nil, s)
	merged.Bounded, merged.Min, merged.Max = bounded, low, high
	return merged
}

func mergeLists(t types.DataType, rows int, parts []Part, s *Scratch) *Vector {
	spans, elements, total := Alloc[Span](s, rows), make([]Part, len(parts)), 0
	clear(spans)
	for i, part := range parts {
		packed := part.Values.Packed(s)
		if part.Rows == nil {
			copy(spans, packed.Spans)
		}
		for k, row := range part.Rows {
			spans[row] = Span{Start: int32(total) + packed.Spans[k].Start, Len: packed.Spans[k].Len}
		}
		end := ElementCount(total + packed.Children[0].Len)
		elements[i], total = Part{Rows: s.Sequence(total, end), Values: packed}, end
	}
	return s.Vector(&Vector{Len: rows, Spans: spans, Children: mergeChildren(t, total, elements, s)})
}

func mergeChildren(t types.DataType, rows int, parts []Part, s *Scratch) []*Vector {
	childTypes := types.Children(t)
	children, childParts := s.Vectors(len(childTypes)), make([]Part, len(parts))
	for i, childType := range childTypes {
		for k, part := range parts {
			childParts[k] = Part{Rows: part.Rows, Values: part.Values.Flatten(s).Children[i]}
		}
		children[i] = Merge(childType, rows, childParts, s)
	}
	return children
}
