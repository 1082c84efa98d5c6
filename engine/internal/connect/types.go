package connect

import (
	"strconv"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/types"
)

// foreign is a type that only Spark has, such as VARIANT. Its values arrive as their text.
type foreign string

func (foreign) Kind() types.Kind       { return types.String }
func (t foreign) SimpleString() string { return string(t) }
func (t foreign) TypeName() string     { return string(t) }

func mapSlice[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// valueOr reads an optional field.
func valueOr[T any](field *T, fallback T) T {
	if field == nil {
		return fallback
	}
	return *field
}

func encodeType(t types.DataType) *pb.DataType {
	switch t := t.(type) {
	case foreign:
		return &pb.DataType{Unparsed: &pb.DataTypeUnparsed{DataTypeString: string(t)}}
	case types.DecimalType:
		return &pb.DataType{Decimal: &pb.DataTypeDecimal{Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}}
	case types.IntervalType:
		if t.Kind() == types.YearMonthInterval {
			return &pb.DataType{YearMonthInterval: &pb.DataTypeYearMonthInterval{StartField: new(int32(t.Start)), EndField: new(int32(t.End))}}
		}
		return &pb.DataType{DayTimeInterval: &pb.DataTypeDayTimeInterval{StartField: new(int32(t.Start - types.Day)), EndField: new(int32(t.End - types.Day))}}
	case *types.ArrayType:
		return &pb.DataType{Array: &pb.DataTypeArray{ElementType: encodeType(t.Element), ContainsNull: t.ContainsNull}}
	case *types.MapType:
		return &pb.DataType{Map: &pb.DataTypeMap{KeyType: encodeType(t.Key), ValueType: encodeType(t.Value), ValueContainsNull: t.ValueContainsNull}}
	case *types.StructType:
		return &pb.DataType{Struct: &pb.DataTypeStruct{Fields: mapSlice(t.Fields, func(field types.StructField) *pb.DataTypeStructField {
			return &pb.DataTypeStructField{Name: field.Name, DataType: encodeType(field.DataType), Nullable: field.Nullable}
		})}}
	}
	return &[]pb.DataType{
		types.Null: {Null: &pb.DataTypeNULL{}}, types.Boolean: {Boolean: &pb.DataTypeBoolean{}},
		types.Byte: {Byte: &pb.DataTypeByte{}}, types.Short: {Short: &pb.DataTypeShort{}},
		types.Integer: {Integer: &pb.DataTypeInteger{}}, types.Long: {Long: &pb.DataTypeLong{}},
		types.Float: {Float: &pb.DataTypeFloat{}}, types.Double: {Double: &pb.DataTypeDouble{}},
		types.String: {String: &pb.DataTypeString{}}, types.Binary: {Binary: &pb.DataTypeBinary{}},
		types.Date: {Date: &pb.DataTypeDate{}}, types.Timestamp: {Timestamp: &pb.DataTypeTimestamp{}},
		types.TimestampNTZ: {TimestampNTZ: &pb.DataTypeTimestampNTZ{}}, types.CalendarInterval: {CalendarInterval: &pb.DataTypeCalendarInterval{}},
	}[t.Kind()]
}

func decodeType(t *pb.DataType) types.DataType {
	switch {
	case t == nil:
		return types.Null
	case t.Decimal != nil:
		return types.DecimalType{Precision: int(valueOr(t.Decimal.Precision, 10)), Scale: int(valueOr(t.Decimal.Scale, 0))}
	case t.YearMonthInterval != nil:
		fields := t.YearMonthInterval
		return types.IntervalType{Start: types.IntervalField(valueOr(fields.StartField, 0)), End: types.IntervalField(valueOr(fields.EndField, 1))}
	case t.DayTimeInterval != nil:
		fields := t.DayTimeInterval
		return types.IntervalType{Start: types.Day + types.IntervalField(valueOr(fields.StartField, 0)), End: types.Day + types.IntervalField(valueOr(fields.EndField, 3))}
	case t.Array != nil:
		return &types.ArrayType{Element: decodeType(t.Array.ElementType), ContainsNull: t.Array.ContainsNull}
	case t.Map != nil:
		return &types.MapType{Key: decodeType(t.Map.KeyType), Value: decodeType(t.Map.ValueType), ValueContainsNull: t.Map.ValueContainsNull}
	case t.Struct != nil:
		return decodeSchema(t)
	case t.Udt != nil:
		return decodeType(t.Udt.SQLType)
	case t.Time != nil:
		return foreign("time(" + strconv.Itoa(int(valueOr(t.Time.Precision, 6))) + ")")
	case t.String != nil && t.String.Collation != "" && t.String.Collation != "UTF8_BINARY":
		return foreign("string collate " + t.String.Collation)
	case t.Variant != nil:
		return foreign("variant")
	}
	for kind, present := range []bool{
		types.Null: t.Null != nil, types.Boolean: t.Boolean != nil, types.Byte: t.Byte != nil, types.Short: t.Short != nil,
		types.Integer: t.Integer != nil, types.Long: t.Long != nil, types.Float: t.Float != nil, types.Double: t.Double != nil,
		types.String: t.String != nil || t.Char != nil || t.VarChar != nil, types.Binary: t.Binary != nil, types.Date: t.Date != nil,
		types.Timestamp: t.Timestamp != nil, types.TimestampNTZ: t.TimestampNTZ != nil, types.CalendarInterval: t.CalendarInterval != nil,
	} {
		if present {
			return types.Kind(kind)
		}
	}
	return foreign("unknown")
}

func decodeSchema(t *pb.DataType) *types.StructType {
	if t == nil || t.Struct == nil {
		return &types.StructType{}
	}
	return &types.StructType{Fields: mapSlice(t.Struct.Fields, func(field *pb.DataTypeStructField) types.StructField {
		return types.StructField{Name: field.Name, DataType: decodeType(field.DataType), Nullable: field.Nullable}
	})}
}

// mapTypes rewrites a type from its leaves.
func mapTypes(t types.DataType, f func(types.DataType) types.DataType) types.DataType {
	switch t := t.(type) {
	case *types.ArrayType:
		return f(&types.ArrayType{Element: mapTypes(t.Element, f), ContainsNull: t.ContainsNull})
	case *types.MapType:
		return f(&types.MapType{Key: mapTypes(t.Key, f), Value: mapTypes(t.Value, f), ValueContainsNull: t.ValueContainsNull})
	case *types.StructType:
		return f(&types.StructType{Fields: mapSlice(t.Fields, func(field types.StructField) types.StructField {
			field.DataType = mapTypes(field.DataType, f)
			return field
		})})
	}
	return f(t)
}

// asText gives t with STRING for each foreign type in it.
func asText(t types.DataType) types.DataType {
	return mapTypes(t, func(t types.DataType) types.DataType {
		if _, ok := t.(foreign); ok {
			return types.String
		}
		return t
	})
}

func hasForeign(t types.DataType) bool { return asText(t).SimpleString() != t.SimpleString() }
