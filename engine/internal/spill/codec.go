package spill

import (
	"encoding/binary"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// A batch is written as its number of rows and then its vectors. Every part is padded
// to a word, so that the vectors that are read back can point into the bytes.
const word = 8

// header describes the vector that follows it.
type header struct {
	rows              int32
	width             uint8
	encoding          column.Encoding
	hasNulls, bounded bool
	low, high         int64
}

func put[T any](out []byte, values []T) []byte {
	return padded(append(out, memory.Cast[byte](values)...))
}

func padded(out []byte) []byte { return append(out, make([]byte, -len(out)&(word-1))...) }

func encodeBatch(out []byte, b *column.Batch, s *column.Scratch) []byte {
	out = binary.NativeEndian.AppendUint64(out, uint64(b.Len()))
	for i := range b.Columns {
		s.Reset()
		out = encodeVector(out, b.Dense(i, s), s)
	}
	return out
}

func encodeVector(out []byte, v *column.Vector, s *column.Scratch) []byte {
	class := v.Class()
	switch {
	case class == column.Lists && v.Encoding != column.Constant:
		v = v.Packed(s)
	case v.Encoding == column.Dictionary && (class != column.Strings || v.Base.Len > v.Len):
		v = v.Flatten(s)
	}
	h := header{rows: int32(v.Len), width: uint8(v.Width), encoding: v.Encoding, hasNulls: v.Valid != nil, bounded: v.Bounded, low: v.Min, high: v.Max}
	if out = put(out, []header{h}); h.hasNulls {
		out = put(out, v.Valid[:column.Words(v.Len)])
	}
	switch {
	case v.Encoding == column.Constant:
		return encodeVector(out, v.Base, s)
	case v.Encoding == column.Dictionary:
		return encodeVector(put(out, v.Data[:v.Len*v.Width]), v.Base, s)
	case class == column.Bools:
		return put(out, v.Bits[:column.Words(v.Len)])
	case class == column.Strings:
		return encodeStrings(out, v.Strings(s)[:v.Len], s)
	case class == column.Lists:
		out = put(out, v.Spans[:v.Len])
	case class != column.Structs:
		return put(out, v.Data[:v.Len*v.Width])
	}
	for _, child := range v.Children {
		out = encodeVector(out, child, s)
	}
	return out
}

func encodeStrings(out []byte, values []string, s *column.Scratch) []byte {
	offsets := column.Alloc[uint32](s, len(values)+1)
	offsets[0] = 0
	for row, value := range values {
		offsets[row+1] = offsets[row] + uint32(len(value))
	}
	out = slices.Grow(put(out, offsets), int(offsets[len(values)]))
	text := out[len(out):][:offsets[len(values)]]
	simd.Join(text, values)
	return padded(out[:len(out)+len(text)])
}

// decoder reads what encodeBatch wrote.
type decoder struct {
	rest    []byte
	scratch *column.Scratch
}

func take[T any](d *decoder, n int) []T {
	if n == 0 {
		return []T{}
	}
	values := memory.Cast[T](d.rest)[:n:n]
	d.rest = d.rest[(len(memory.Cast[byte](values))+word-1)&^(word-1):]
	return values
}

func (d *decoder) batch(columnTypes []types.DataType) *column.Batch {
	b := &column.Batch{Rows: int(take[uint64](d, 1)[0])}
	b.Columns = d.vectors(columnTypes)
	return b
}

func (d *decoder) vectors(columnTypes []types.DataType) []*column.Vector {
	vectors := d.scratch.Vectors(len(columnTypes))
	for i, t := range columnTypes {
		vectors[i] = d.vector(t)
	}
	return vectors
}

func (d *decoder) vector(t types.DataType) *column.Vector {
	h := &take[header](d, 1)[0]
	v := d.scratch.Vector(&column.Vector{
		Type: t, Len: int(h.rows), Encoding: h.encoding, Width: int(h.width), Bounded: h.bounded, Min: h.low, Max: h.high,
	})
	if h.hasNulls {
		v.Valid = take[uint64](d, column.Words(v.Len))
	}
	switch class := v.Class(); {
	case v.Encoding == column.Constant:
		v.Base = d.vector(t)
	case v.Encoding == column.Dictionary:
		v.Data = take[byte](d, v.Len*v.Width)
		v.Base = d.vector(t)
	case class == column.Bools:
		v.Bits = take[uint64](d, column.Words(v.Len))
	case class == column.Strings:
		v.Offsets = take[uint32](d, v.Len+1)
		v.Data = take[byte](d, int(v.Offsets[v.Len]))
	case class == column.Lists:
		v.Spans = take[column.Span](d, v.Len)
		v.Children = d.vectors(types.Children(t))
	case class == column.Structs:
		v.Children = d.vectors(types.Children(t))
	default:
		v.Data = take[byte](d, v.Len*v.Width)
	}
	return v
}
