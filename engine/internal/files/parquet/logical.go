package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	julianEpoch  = 2440588
	int96Size    = 12
	intervalSize = 12
	uuidSize     = 16
)

// annotation returns an element's logical type, translating the older converted types.
func (e *element) annotation() meta.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := meta.TimeUnit{Value: &meta.MilliSeconds{}}, meta.TimeUnit{Value: &meta.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &meta.StringType{}
	case deprecated.Decimal:
		return &meta.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &meta.DateType{}
	case deprecated.TimeMillis:
		return &meta.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &meta.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &meta.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &meta.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// describe gives a leaf its type. Pages yield integers, floats, bits or strings of
// bytes; convert, if set, makes values of the type from those.
func (n *node) describe(e *element) {
	n.physical, n.ordered = e.Type.V, true
	switch n.physical {
	case meta.Boolean:
		n.dataType = types.Boolean
	case meta.Int32:
		n.dataType, n.size, n.signed = types.Integer, 4, true
	case meta.Int64:
		n.dataType, n.size, n.signed = types.Long, 8, true
	case meta.Float:
		n.dataType, n.size, n.signed = types.Float, 4, true
	case meta.Double:
		n.dataType, n.size, n.signed = types.Double, 8, true
	case meta.Int96:
		n.dataType, n.size, n.ordered = types.Timestamp, int96Size, false
		n.convert = fromBytes(n.dataType, int96Micros)
		return
	case meta.FixedLenByteArray:
		if n.dataType, n.size = types.Binary, int(e.TypeLength.V); n.size <= 0 {
			n.refusal = corrupt("the column %s has no length", n.name)
		}
	case meta.ByteArray:
		n.dataType = types.Binary
	default:
		n.dataType, n.refusal = types.Binary, corrupt("the column %s has an unknown type", n.name)
	}
	switch annotation := e.annotation().(type) {
	case *meta.NullType:
		n.dataType, n.ordered = types.Null, false
		n.convert = func(v *column.Vector, s *column.Scratch) *column.Vector {
			return column.Nulls(types.Null, v.Len, s).Flatten(s)
		}
	case *meta.DecimalType:
		n.describeDecimal(types.DecimalType{Precision: int(annotation.Precision), Scale: int(annotation.Scale)})
	default:
		if n.dataType == types.Binary {
			n.describeBytes(annotation, e)
		} else if n.dataType.Kind().IsIntegral() && e.interval != nil {
			n.dataType = e.interval
		} else if n.dataType.Kind().IsIntegral() {
			n.describeInteger(annotation)
		}
	}
}

func (n *node) describeDecimal(t types.DecimalType) {
	stored := n.dataType.Kind()
	switch {
	case t.Precision > types.MaxPrecision:
		n.refusal = sqlerr.Unsupported("decimals of more than 38 digits, which the Parquet column %s has", n.name)
	case t.Precision < 1 || t.Scale < 0 || t.Scale > t.Precision || stored != types.Binary && !stored.IsIntegral():
		n.refusal = corrupt("the column %s is no valid decimal", n.name)
	case stored != types.Binary:
		n.dataType = t
	case column.ClassOf(t) == column.Ints:
		n.dataType, n.convert = t, fromBytes(t, bigEndian64)
	default:
		wide := fromBytes(t, bigEndian128)
		n.dataType = t
		n.convert = func(v *column.Vector, s *column.Scratch) *column.Vector { return wide(v, s).Narrowed(s) }
	}
}

func (n *node) describeBytes(annotation meta.LogicalTypeValue, e *element) {
	switch annotation.(type) {
	case *meta.StringType, *meta.EnumType, *meta.JsonType:
		n.dataType = types.String
	case *meta.UUIDType:
		if n.size == uuidSize {
			n.dataType, n.convert = types.String, toText(func(v *column.Vector, row int) string {
				id := v.StringAt(row)
				return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
			})
		}
	case *meta.Float16Type:
		if n.size == 2 {
			n.dataType, n.convert = types.Float, fromBytes(types.Float, func(bytes string) float32 {
				return float16(uint16(bytes[0]) | uint16(bytes[1])<<8)
			})
		}
	case nil:
		if e.annotated(deprecated.Interval) && n.size == intervalSize {
			n.dataType, n.convert, n.ordered = types.CalendarInterval, fromBytes(types.CalendarInterval, interval), false
		}
	default:
		n.ordered = false
	}
}

func (n *node) describeInteger(annotation meta.LogicalTypeValue) {
	switch annotation := annotation.(type) {
	case *meta.DateType:
		n.dataType = types.Date
	case *meta.IntType:
		n.describeWidth(annotation)
	case *meta.TimestampType:
		if n.dataType = types.TimestampNTZ; annotation.IsAdjustedToUTC {
			n.dataType = types.Timestamp
		}
		n.convert = toMicros(n.dataType, annotation.Unit.Value.Duration())
	case *meta.TimeType:
		unit := annotation.Unit.Value.Duration()
		n.dataType, n.ordered = types.String, false
		n.convert = toText(func(v *column.Vector, row int) string { return timeOfDay(time.Duration(v.IntAt(row)) * unit) })
	}
}

func (n *node) describeWidth(t *meta.IntType) {
	n.signed = t.IsSigned
	switch {
	case t.IsSigned && t.BitWidth == 8:
		n.dataType = types.Byte
	case t.IsSigned && t.BitWidth == 16, t.BitWidth == 8:
		n.dataType = types.Short
	case t.IsSigned, t.BitWidth == 16:
	case n.physical == meta.Int32:
		n.dataType, n.convert = types.Long, fromUint32
	default:
		n.dataType, n.convert = uint64Type, fromUint64
	}
}

func fromBytes[T int64 | float32 | types.Int128](t types.DataType, decode func(string) T) format.Conversion {
	return func(v *column.Vector, s *column.Scratch) *column.Vector {
		values := column.Alloc[T](s, v.Len)
		for i, bytes := range v.Strings(s) {
			values[i] = decode(bytes)
		}
		return column.Of(t, values, nil, s)
	}
}

func toText(text func(v *column.Vector, row int) string) format.Conversion {
	return func(v *column.Vector, s *column.Scratch) *column.Vector {
		values := s.Strings(v.Len)
		for row := range values {
			values[row] = text(v, row)
		}
		return column.OfStrings(types.String, values, nil, s)
	}
}

// int96Micros lets the product wrap, as Spark's writer did, so that the farthest dates come back.
func int96Micros(bytes string) int64 {
	nanos, day := int64(binary.LittleEndian.Uint64([]byte(bytes[:8]))), int32(binary.LittleEndian.Uint32([]byte(bytes[8:])))
	return (int64(day)-julianEpoch)*types.MicrosPerDay + nanos/1000
}

func interval(bytes string) types.Int128 {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32([]byte(bytes[4*i : 4*i+4])) }
	return types.Interval{Months: int32(part(0)), Days: int32(part(1)), Microseconds: int64(part(2)) * 1000}.Pack()
}

func bigEndian64(bytes string) (value int64) {
	if bytes != "" && bytes[0] > math.MaxInt8 {
		value = -1
	}
	for i := range len(bytes) {
		value = value<<8 | int64(bytes[i])
	}
	return value
}

func bigEndian128(bytes string) types.Int128 {
	if len(bytes) <= 8 {
		return types.Int128Of(bigEndian64(bytes))
	}
	low := len(bytes) - 8
	return types.Int128{Hi: bigEndian64(bytes[:low]), Lo: binary.BigEndian.Uint64([]byte(bytes[low:]))}
}
