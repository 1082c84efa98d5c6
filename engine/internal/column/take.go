package column

import (
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// Slice returns the rows from and up to those given, sharing v's memory.
func (v *Vector) Slice(from, to int, s *Scratch) *Vector {
	sliced := s.Vector(v)
	sliced.Len, sliced.Valid = to-from, v.Valid.slice(from, to, s)
	switch {
	case v.Encoding == Constant:
	case v.Width > 0:
		sliced.Data = v.Data[from*v.Width : to*v.Width]
	case v.Offsets != nil:
		sliced.Offsets = v.Offsets[from : to+1]
	case v.Strs != nil:
		sliced.Strs = v.Strs[from:to]
	case v.Bits != nil:
		sliced.Bits = v.Bits.slice(from, to, s)
	case v.Spans != nil:
		sliced.Spans = v.Spans[from:to]
	case v.Class() == Structs:
		sliced.Children = s.Vectors(len(v.Children))
		for i, child := range v.Children {
			sliced.Children[i] = child.Slice(from, to, s)
		}
	}
	return sliced
}

// Take returns the given rows, in that order, keeping v's encoding and width.
func (v *Vector) Take(rows []int32, s *Scratch) *Vector {
	taken := s.Vector(v)
	taken.Len, taken.Valid = len(rows), v.Valid.take(rows, s)
	if taken.Valid != nil && taken.Valid.Count(len(rows)) == len(rows) {
		// A filter or a join has often dropped every null, and later steps are faster for knowing.
		taken.Valid = nil
	}
	switch {
	case v.Encoding == Constant:
	case v.Width > 0:
		taken.Data = v.takeData(rows, s)
	case v.Offsets != nil:
		taken.Offsets, taken.Data, taken.Strs = nil, nil, s.Strings(len(rows))
		v.takeStored(taken.Strs, rows)
	case v.Strs != nil:
		taken.Strs = gather(s.Strings(len(rows)), v.Strs, rows)
	case v.Bits != nil:
		taken.Bits = v.Bits.take(rows, s)
	case v.Spans != nil:
		taken.Spans = gather(Alloc[Span](s, len(rows)), v.Spans, rows)
	case v.Class() == Structs:
		taken.Children = TakeAll(v.Children, rows, s)
	}
	return taken
}

// TakeAll takes the same rows of each vector.
func TakeAll(vectors []*Vector, rows []int32, s *Scratch) []*Vector {
	taken := s.Vectors(len(vectors))
	for i, v := range vectors {
		taken[i] = v.Take(rows, s)
	}
	return taken
}

// Pick returns the vectors at those positions.
func Pick(vectors []*Vector, positions []int, s *Scratch) []*Vector {
	picked := s.Vectors(len(positions))
	for i, position := range positions {
		picked[i] = vectors[position]
	}
	return picked
}

// TakeOrNull is Take where a negative row gives NULL.
func (v *Vector) TakeOrNull(rows []int32, s *Scratch) *Vector {
	if v.Len == 0 {
		return Nulls(v.Type, len(rows), s)
	}
	present, valid := Alloc[int32](s, len(rows)), s.Bitmap(len(rows), true)
	for i, row := range rows {
		present[i] = max(row, 0)
		valid[i>>6] &^= uint64(uint32(row)>>31) << (uint(i) & 63)
	}
	return v.Take(present, s).WithValid(valid, s)
}

func (v *Vector) takeStored(to []string, rows []int32) {
	offsets, data := v.Offsets, v.Data
	for start, end := 0, 0; start < len(rows); start = end {
		end = simd.Ahead(offsets, rows, start)
		run := to[start:end]
		for i, row := range rows[start:end] {
			run[i] = textOf(data[offsets[row]:offsets[row+1]])
		}
	}
}

func (v *Vector) takeData(rows []int32, s *Scratch) []byte {
	switch v.Width {
	case 1:
		return gatherData[int8](v, rows, s)
	case 2:
		return gatherData[int16](v, rows, s)
	case 4:
		return gatherData[int32](v, rows, s)
	case 8:
		return gatherData[int64](v, rows, s)
	}
	return gatherData[types.Int128](v, rows, s)
}

func gatherData[T Number](v *Vector, rows []int32, s *Scratch) []byte {
	return memory.Cast[byte](gather(Alloc[T](s, len(rows)), Raw[T](v), rows))
}

func gather[T any](to, from []T, rows []int32) []T {
	for start, end := 0, 0; start < len(rows); start = end {
		end = simd.Ahead(from, rows, start)
		run := to[start:end]
		for i, row := range rows[start:end] {
			run[i] = from[row]
		}
	}
	return to[:len(rows)]
}

// GroupStarts counts rows by group. Entry g+1 is where group g starts, so that once
// it has served as that group's cursor, entry g is. The last is the number of rows.
func GroupStarts(arena *memory.Arena, count int, pieces ...[]int32) []int32 {
	starts := memory.MakeZeroed[int32](arena, count+2)
	for _, groups := range pieces {
		for _, group := range groups {
			starts[group+2]++
		}
	}
	for group := range count {
		starts[group+2] += starts[group+1]
	}
	return starts
}

// GroupRows lists rows by their group, in order, with where each group starts and the last one ends.
func GroupRows(arena *memory.Arena, groups []int32, count int) (rows, starts []int32) {
	rows, starts = memory.Make[int32](arena, len(groups)), GroupStarts(arena, count, groups)
	for row, group := range groups {
		rows[starts[group+1]] = int32(row)
		starts[group+1]++
	}
	return rows, starts[:count+1]
}
