package unsaferow

import (
	"math"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Read adds a row that Append wrote to a builder of structs of its schema.
func Read(b *column.Builder, schema *types.StructType, row []byte) {
	l := rowLayout(len(schema.Fields))
	for i := range schema.Fields {
		l.readSlot(b.Children[i], schema.Fields[i].DataType, row, i)
	}
	b.EndNested()
}

func (l layout) readSlot(b *column.Builder, t types.DataType, data []byte, index int) {
	if l.isNull(data, index) {
		b.AppendNull()
	} else {
		readValue(b, t, l.value(data, index, t))
	}
}

func readValue(b *column.Builder, t types.DataType, data []byte) {
	switch t.Kind() {
	case types.Boolean:
		b.AppendBool(data[0] != 0)
	case types.Float:
		b.AppendFloat(float64(math.Float32frombits(littleEndian.Uint32(data))))
	case types.Double:
		b.AppendFloat(math.Float64frombits(littleEndian.Uint64(data)))
	case types.String, types.Binary:
		b.AppendString(unsafe.String(unsafe.SliceData(data), len(data)))
	case types.CalendarInterval:
		b.AppendInt128(types.Interval{Months: int32(integerOf(data[:4])), Days: int32(integerOf(data[4:word])), Microseconds: integerOf(data[word:])}.Pack())
	case types.Struct:
		Read(b, t.(*types.StructType), data)
	case types.Array:
		readArray(b.Children[0], t.(*types.ArrayType).Element, data)
		b.EndNested()
	case types.Map:
		keys, values := splitMap(data)
		readArray(b.Children[0], t.(*types.MapType).Key, keys)
		readArray(b.Children[1], t.(*types.MapType).Value, values)
		b.EndNested()
	default:
		if column.ClassOf(t) == column.Wides {
			b.AppendInt128(bigIntegerOf(data))
		} else {
			b.AppendInt(integerOf(data))
		}
	}
}

func readArray(b *column.Builder, element types.DataType, data []byte) {
	l := arrayLayout(element, countOf(data))
	for i := range countOf(data) {
		l.readSlot(b, element, data, i)
	}
}

func integerOf(data []byte) int64 {
	switch len(data) {
	case 1:
		return int64(int8(data[0]))
	case 2:
		return int64(int16(littleEndian.Uint16(data)))
	case 4:
		return int64(int32(littleEndian.Uint32(data)))
	}
	return int64(littleEndian.Uint64(data))
}

func bigIntegerOf(digits []byte) types.Int128 {
	value := types.Int128Of(int64(int8(digits[0])))
	for _, digit := range digits[1:] {
		value = types.Int128{Hi: value.Hi<<8 | int64(value.Lo>>56), Lo: value.Lo<<8 | uint64(digit)}
	}
	return value
}
