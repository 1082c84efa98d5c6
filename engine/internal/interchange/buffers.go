package interchange

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

// toArray copies the commonest columns whole, and the rest row by row.
func toArray(t arrow.DataType, v *column.Vector, s *column.Scratch) (arrow.Array, error) {
	values := valueBuffers(t, v, s)
	if values == nil {
		builder := array.NewBuilder(arrowmemory.NewGoAllocator(), t)
		builder.Reserve(v.Len)
		if err := appendSpan(builder, v, column.Span{Len: int32(v.Len)}); err != nil {
			return nil, err
		}
		return builder.NewArray(), nil
	}
	buffers, nulls := []*arrowmemory.Buffer{nil}, v.Valid.CountNulls(v.Len)
	if nulls > 0 {
		buffers[0] = arrowmemory.NewBufferBytes(copied(v.Valid[:column.Words(v.Len)]))
	}
	for _, bytes := range values {
		buffers = append(buffers, arrowmemory.NewBufferBytes(bytes))
	}
	return array.MakeFromData(array.NewData(t, v.Len, buffers, nil, nulls, 0)), nil
}

func valueBuffers(t arrow.DataType, v *column.Vector, s *column.Scratch) [][]byte {
	switch t.ID() {
	case arrow.BOOL:
		return [][]byte{copied(v.Bools(s)[:column.Words(v.Len)])}
	case arrow.INT32, arrow.DATE32:
		values := make([]int32, v.Len)
		for row, value := range v.Int64s(s) {
			values[row] = int32(value)
		}
		return [][]byte{memory.Cast[byte](values)}
	case arrow.INT64, arrow.TIMESTAMP, arrow.DURATION:
		return [][]byte{copied(v.Int64s(s))}
	case arrow.FLOAT64:
		return [][]byte{copied(v.Float64s(s))}
	case arrow.DECIMAL128:
		return [][]byte{copied(v.Int128s(s))}
	case arrow.STRING, arrow.BINARY:
		return textBuffers(v, s)
	}
	return nil
}

func copied[T any](values []T) []byte { return memory.Cast[byte](slices.Clone(values)) }

// textBuffers returns nil if the offsets cannot reach that far.
func textBuffers(v *column.Vector, s *column.Scratch) [][]byte {
	offsets := make([]uint32, v.Len+1)
	size := v.StringEnds(offsets[1:], 0)
	if size > math.MaxInt32 {
		return nil
	}
	if v.Offsets != nil {
		return [][]byte{memory.Cast[byte](offsets), slices.Clone(v.Data[v.Offsets[0]:v.Offsets[v.Len]])}
	}
	text := make([]byte, size)
	simd.Join(text, v.Strings(s))
	return [][]byte{memory.Cast[byte](offsets), text}
}
