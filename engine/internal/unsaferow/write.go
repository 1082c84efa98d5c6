package unsaferow

import (
	"encoding/binary"
	"math"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// The JVM's NaNs. Go's own differs in a bit that means nothing.
const (
	doubleNaN = 0x7ff8 << 48
	floatNaN  = 0x7fc0 << 16
)

// Append adds to out the UnsafeRow of one row of the columns.
func Append(out []byte, columns []*column.Vector, row int) []byte {
	start, l := len(out), rowLayout(len(columns))
	out = appendZeros(out, l.variable)
	for i, v := range columns {
		end := len(out)
		if out = l.appendValue(out, start, i, v, row); v.Class() == column.Wides {
			out = l.keepRoom(out, start, i, end, v.Type)
		}
	}
	return out
}

func appendZeros(out []byte, count int) []byte { return append(out, make([]byte, count)...) }

// keepRoom gives a wide field, whose value starts at from, the room in which Spark can update it in place.
func (l layout) keepRoom(out []byte, start, index, from int, t types.DataType) []byte {
	slot := l.slot(out[start:], index)
	littleEndian.PutUint32(slot[4:], uint32(from-start))
	if t == types.CalendarInterval {
		littleEndian.PutUint32(slot, wideSize)
	}
	return appendZeros(out, from+wideSize-len(out))
}

// appendValue sets one slot of the row or array that begins at start.
func (l layout) appendValue(out []byte, start, index int, v *column.Vector, row int) []byte {
	if v.IsNull(row) {
		out[start+l.nulls+index/8] |= 1 << (index % 8)
		return out
	}
	if width := widthOf(v.Type); width > 0 {
		putBits(l.slot(out[start:], index)[:width], bitsOf(v, row))
		return out
	}
	from := len(out)
	out = appendVariable(out, v, row)
	size := len(out) - from
	littleEndian.PutUint64(l.slot(out[start:], index), uint64(from-start)<<32|uint64(size))
	return appendZeros(out, padded(size)-size)
}

func putBits(slot []byte, bits uint64) {
	if len(slot) == word {
		littleEndian.PutUint64(slot, bits)
		return
	}
	for i := range slot {
		slot[i] = byte(bits >> (8 * i))
	}
}

func bitsOf(v *column.Vector, row int) uint64 {
	switch v.Type.Kind() {
	case types.Boolean:
		if v.BoolAt(row) {
			return 1
		}
		return 0
	case types.Float:
		if value := v.FloatAt(row); !math.IsNaN(value) {
			return uint64(math.Float32bits(float32(value)))
		}
		return floatNaN
	case types.Double:
		if value := v.FloatAt(row); !math.IsNaN(value) {
			return math.Float64bits(value)
		}
		return doubleNaN
	}
	return uint64(v.IntAt(row))
}

func appendVariable(out []byte, v *column.Vector, row int) []byte {
	switch v, row = v.Locate(row); v.Type.Kind() {
	case types.Decimal:
		return appendBigInteger(out, v.Int128At(row))
	case types.CalendarInterval:
		interval := types.UnpackInterval(v.Int128At(row))
		out = littleEndian.AppendUint32(littleEndian.AppendUint32(out, uint32(interval.Months)), uint32(interval.Days))
		return littleEndian.AppendUint64(out, uint64(interval.Microseconds))
	case types.Struct:
		return Append(out, v.Children, row)
	case types.Array:
		return appendArray(out, v.Children[0], v.Spans[row])
	case types.Map:
		start := len(out)
		out = appendArray(appendZeros(out, word), v.Children[0], v.Spans[row])
		littleEndian.PutUint64(out[start:], uint64(len(out)-start-word))
		return appendArray(out, v.Children[1], v.Spans[row])
	}
	return append(out, v.StringAt(row)...)
}

func appendArray(out []byte, elements *column.Vector, span column.Span) []byte {
	start, l := len(out), arrayLayout(elements.Type, int(span.Len))
	out = appendZeros(out, l.variable)
	littleEndian.PutUint64(out[start:], uint64(span.Len))
	for i := range int(span.Len) {
		out = l.appendValue(out, start, i, elements, int(span.Start)+i)
	}
	return out
}

// appendBigInteger writes as Java's BigInteger does: the fewest big-endian bytes that keep the sign.
func appendBigInteger(out []byte, value types.Int128) []byte {
	var all [wideSize]byte
	binary.BigEndian.PutUint64(all[:], uint64(value.Hi))
	binary.BigEndian.PutUint64(all[word:], value.Lo)
	digits := all[:]
	for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 {
		digits = digits[1:]
	}
	return append(out, digits...)
}
