package column

import (
	"cmp"
	"math"
	"sync"
	"unsafe"

	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Concat copies pieces into one off-heap vector that shares nothing with them.
// It is flat, and as narrow as their bounds allow; strings stay a dictionary if
// every piece is one.
func Concat(arena *memory.Arena, t types.DataType, pieces []*Vector) *Vector {
	var s Scratch
	if ClassOf(t) == Strings && worthUnifying(pieces) {
		return concatDictionary(arena, t, pieces, math.MaxInt, &s)
	}
	return concatFlat(arena, t, pieces, &s)
}

func worthUnifying(pieces []*Vector) bool {
	rows, entries := 0, 0
	var last *Vector
	for _, piece := range pieces {
		if piece.Base == nil {
			return false
		}
		rows += piece.Len
		if piece.Base != last {
			last = piece.Base
			entries += last.Len
		}
	}
	return entries < rows/2
}

// concatHeader returns the joined vector without its values.
func concatHeader(arena *memory.Arena, t types.DataType, pieces []*Vector) *Vector {
	joined := &Vector{Type: t}
	hasNulls := false
	for _, piece := range pieces {
		joined.Len += piece.Len
		hasNulls = hasNulls || piece.Valid != nil && piece.Valid.Count(piece.Len) < piece.Len
	}
	if joined.Len > math.MaxInt32 {
		panic(sqlerr.Unsupported("more than %d rows in one partition of a sort, window or join", math.MaxInt32))
	}
	if hasNulls {
		joined.Valid = concatBits(arena, joined.Len, pieces, func(piece *Vector) Bitmap { return piece.Valid })
	}
	return joined
}

func concatBits(arena *memory.Arena, rows int, pieces []*Vector, bits func(*Vector) Bitmap) Bitmap {
	joined, at := Bitmap(memory.MakeZeroed[uint64](arena, Words(rows))), 0
	for _, piece := range pieces {
		joined.put(at, bits(piece), piece.Len)
		at += piece.Len
	}
	return joined
}

func concatFlat(arena *memory.Arena, t types.DataType, pieces []*Vector, s *Scratch) *Vector {
	joined := concatHeader(arena, t, pieces)
	switch ClassOf(t) {
	case Bools:
		joined.Bits = concatBits(arena, joined.Len, pieces, func(piece *Vector) Bitmap { return piece.Bools(s) })
	case Strings:
		joined.concatStrings(arena, pieces)
	case Lists, Structs:
		joined.concatNested(arena, pieces, s)
	default:
		joined.concatNumbers(arena, pieces, s)
	}
	return joined
}

func (v *Vector) concatNumbers(arena *memory.Arena, pieces []*Vector, s *Scratch) {
	floats := v.Class() == Floats
	v.Width, v.Bounded, v.Min, v.Max = 1, !floats && len(pieces) > 0, math.MaxInt64, math.MinInt64
	for _, piece := range pieces {
		flat := cmp.Or(piece.Base, piece)
		v.Width = max(v.Width, flat.Width)
		v.Bounded = v.Bounded && piece.Bounded && flat.Width <= 8
		v.Min, v.Max = min(v.Min, piece.Min), max(v.Max, piece.Max)
	}
	switch {
	case v.Bounded:
		v.Width = min(v.Width, WidthFor(v.Min, v.Max))
	case v.Type == types.Float:
		v.Width = 4
	case floats:
		v.Width = 8
	}
	v.Data = memory.Make[byte](arena, v.Len*v.Width)
	rest := v.Data
	for _, piece := range pieces {
		copyNumbers(rest[:piece.Len*v.Width], v.Width, piece.Flatten(s), s)
		rest = rest[piece.Len*v.Width:]
	}
}

func copyNumbers(to []byte, width int, from *Vector, s *Scratch) {
	switch {
	case from.Width == width:
		copy(to, from.Data)
	case from.Class() == Floats && width == 4:
		convert(memory.Cast[float32](to), Raw[float64](from))
	case from.Class() == Floats:
		convert(memory.Cast[float64](to), Raw[float32](from))
	case width == 1:
		readIntegers(memory.Cast[int8](to), from)
	case width == 2:
		readIntegers(memory.Cast[int16](to), from)
	case width == 4:
		readIntegers(memory.Cast[int32](to), from)
	case width == 8:
		readIntegers(memory.Cast[int64](to), from)
	default:
		copy(memory.Cast[types.Int128](to), from.Int128s(s))
	}
}

var copyScratches = sync.Pool{New: func() any { return new(Scratch) }}

func (v *Vector) concatStrings(arena *memory.Arena, pieces []*Vector) {
	s := copyScratches.Get().(*Scratch)
	defer copyScratches.Put(s)
	v.Offsets = memory.Make[uint32](arena, v.Len+1)
	v.Offsets[0] = 0
	size, ends := 0, v.Offsets[1:]
	for _, piece := range pieces {
		size, ends = piece.StringEnds(ends[:piece.Len], size), ends[piece.Len:]
	}
	v.Data = memory.Make[byte](arena, int(Offset(size)))
	first := 0
	for _, piece := range pieces {
		if piece.Offsets != nil {
			copy(v.Data[v.Offsets[first]:], piece.Data[piece.Offsets[0]:piece.Offsets[piece.Len]])
		}
		for from := 0; from < piece.Len && piece.Offsets == nil; from += BatchRows {
			s.Reset()
			to := min(from+BatchRows, piece.Len)
			simd.Join(v.Data[v.Offsets[first+from]:v.Offsets[first+to]], piece.Slice(from, to, s).Strings(s))
		}
		first += piece.Len
	}
}

// StringEnds gives where each string would end if the first began at start, and returns the last.
func (v *Vector) StringEnds(ends []uint32, start int) int {
	switch {
	case v.Offsets != nil:
		shift := uint32(start) - v.Offsets[0]
		for row, end := range v.Offsets[1 : v.Len+1] {
			ends[row] = end + shift
		}
		return start + int(v.Offsets[v.Len]-v.Offsets[0])
	case v.Strs != nil:
		for row, value := range v.Strs[:v.Len] {
			start += len(value)
			ends[row] = uint32(start)
		}
	case v.Encoding == Dictionary && v.Width == 4 && v.Base.Offsets != nil:
		offsets := v.Base.Offsets
		for row, code := range Raw[int32](v) {
			start += int(offsets[code+1] - offsets[code])
			ends[row] = uint32(start)
		}
	default:
		for row := range ends {
			start += len(v.StringAt(row))
			ends[row] = uint32(start)
		}
	}
	return start
}

// Prefetch starts to fetch both ends of some strings that are about to be read.
func Prefetch(values []string, s *Scratch) {
	wanted := memory.Cast[uintptr](Alloc[uint64](s, 2*len(values)))
	for i, value := range values {
		start := uintptr(unsafe.Pointer(unsafe.StringData(value)))
		wanted[2*i], wanted[2*i+1] = start, start+uintptr(len(value))-1
	}
	simd.Prefetch(wanted)
}

// concatNested keeps only the elements that rows refer to.
func (v *Vector) concatNested(arena *memory.Arena, pieces []*Vector, s *Scratch) {
	childTypes := types.Children(v.Type)
	childPieces := make([][]*Vector, len(childTypes))
	if v.Class() == Lists {
		v.Spans = memory.Make[Span](arena, v.Len)[:0]
	}
	listed := int32(0)
	for _, piece := range pieces {
		piece = piece.Flatten(s)
		children := piece.Children
		if v.Spans != nil {
			var elements []int32
			for _, span := range piece.Spans[:piece.Len] {
				v.Spans = append(v.Spans, Span{Start: listed, Len: span.Len})
				listed += span.Len
				for i := range span.Len {
					elements = append(elements, span.Start+i)
				}
			}
			children = TakeAll(children, elements, s)
		}
		for i, child := range children {
			childPieces[i] = append(childPieces[i], child)
		}
	}
	for i, t := range childTypes {
		v.Children = append(v.Children, concatFlat(arena, t, childPieces[i], s))
	}
}

// concatDictionary returns nil if the pieces hold more than limit distinct strings.
func concatDictionary(arena *memory.Arena, t types.DataType, pieces []*Vector, limit int, s *Scratch) *Vector {
	working := arena.Pool().NewArena()
	defer working.Free()
	set := NewStringSet(working)
	var interner Interner
	coded := make([]*Vector, len(pieces))
	for i, piece := range pieces {
		s.Reset()
		ids := interner.IDs(piece, set.Add, s)
		if set.Len() > limit {
			return nil
		}
		codes := memory.Make[int32](working, piece.Len)
		convert(codes, ids)
		coded[i] = &Vector{
			Type: types.Integer, Len: piece.Len, Valid: piece.Valid, Width: 4, Data: memory.Cast[byte](codes),
			Bounded: true, Max: int64(set.Len() - 1),
		}
	}
	if set.Len() == 0 {
		set.Add([]string{""}, s)
	}
	joined := concatFlat(arena, types.Integer, coded, s)
	joined.Type, joined.Encoding, joined.Bounded = t, Dictionary, false
	joined.Base = set.Dictionary(arena, t)
	return joined
}
