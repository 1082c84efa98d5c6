package interchange

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// IsArrow reports whether Import takes data.
func IsArrow(data any) bool {
	switch data.(type) {
	case arrow.Record, []arrow.Record, arrow.Table, array.RecordReader:
		return true
	}
	return false
}

// Import copies a Record, []Record, Table or RecordReader into a vector of structs.
func Import(data any) (*types.StructType, *column.Vector, error) {
	reader, err := readerOf(data)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Release()
	schema, err := structType(reader.Schema().Fields())
	if err != nil {
		return nil, nil, err
	}
	builder := column.NewBuilder(schema)
	for reader.Next() {
		record := reader.Record()
		for i, values := range record.Columns() {
			if err := copySpan(builder.Children[i], values, 0, values.Len()); err != nil {
				return nil, nil, err
			}
			// Arrow does not hold a field to its word.
			schema.Fields[i].Nullable = schema.Fields[i].Nullable || values.NullN() > 0
		}
		for range record.NumRows() {
			builder.EndNested()
		}
	}
	return schema, builder.Vector(), reader.Err()
}

func readerOf(data any) (array.RecordReader, error) {
	switch data := data.(type) {
	case arrow.Record:
		return readerOf([]arrow.Record{data})
	case []arrow.Record:
		if len(data) == 0 {
			return nil, sqlerr.New("CANNOT_INFER_EMPTY_SCHEMA", "There is no Arrow record to take a schema from.")
		}
		return array.NewRecordReader(data[0].Schema(), data)
	case arrow.Table:
		return array.NewTableReader(data, 0), nil
	}
	reader := data.(array.RecordReader)
	reader.Retain()
	return reader, nil
}

func structType(fields []arrow.Field) (*types.StructType, error) {
	schema := &types.StructType{}
	for _, field := range fields {
		dataType, err := columnType(field.Type)
		if err != nil {
			return nil, err
		}
		schema.Fields = append(schema.Fields, types.StructField{Name: field.Name, DataType: dataType, Nullable: field.Nullable})
	}
	return schema, nil
}

func columnType(t arrow.DataType) (types.DataType, error) {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return columnType(t.ValueType)
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZ, nil
		}
		return types.Timestamp, nil
	case *arrow.Decimal128Type:
		if t.Scale >= 0 && t.Scale <= t.Precision {
			return types.DecimalType{Precision: int(t.Precision), Scale: int(t.Scale)}, nil
		}
	case *arrow.MapType:
		entry, err := structType([]arrow.Field{t.KeyField(), t.ItemField()})
		if err != nil {
			return nil, err
		}
		return &types.MapType{Key: entry.Fields[0].DataType, Value: entry.Fields[1].DataType, ValueContainsNull: true}, nil
	case arrow.ListLikeType:
		element, err := columnType(t.Elem())
		return &types.ArrayType{Element: element, ContainsNull: true}, err
	case *arrow.StructType:
		schema, err := structType(t.Fields())
		if err != nil {
			return nil, err
		}
		return types.AsNullable(schema), nil
	}
	if atomic := atomicType(t.ID()); atomic != nil {
		return atomic, nil
	}
	return nil, sqlerr.New("UNSUPPORTED_ARROWTYPE", "Go-Spark has no column type for Arrow's %s.", t)
}

func atomicType(id arrow.Type) types.DataType {
	return map[arrow.Type]types.DataType{
		arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
		arrow.INT8: types.Byte, arrow.INT16: types.Short, arrow.INT32: types.Integer, arrow.INT64: types.Long,
		arrow.UINT8: types.Short, arrow.UINT16: types.Integer, arrow.UINT32: types.Long, arrow.UINT64: types.DecimalType{Precision: 20},
		arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
		arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
		arrow.BINARY: types.Binary, arrow.LARGE_BINARY: types.Binary, arrow.BINARY_VIEW: types.Binary, arrow.FIXED_SIZE_BINARY: types.Binary,
		arrow.DATE32: types.Date, arrow.INTERVAL_MONTH_DAY_NANO: types.CalendarInterval,
		arrow.DURATION:        types.IntervalType{Start: types.Day, End: types.Second},
		arrow.INTERVAL_MONTHS: types.IntervalType{Start: types.Year, End: types.Month},
	}[id]
}

func copySpan(b *column.Builder, values arrow.Array, from, to int) error {
	_, allNull := values.(*array.Null)
	for row := from; row < to; row++ {
		if allNull || values.IsNull(row) {
			b.AppendNull()
		} else if err := copyRow(b, values, row); err != nil {
			return err
		}
	}
	return nil
}

func copyRow(b *column.Builder, values arrow.Array, row int) error {
	switch values := values.(type) {
	case *array.Boolean:
		b.AppendBool(values.Value(row))
	case *array.Int8:
		b.AppendInt(int64(values.Value(row)))
	case *array.Int16:
		b.AppendInt(int64(values.Value(row)))
	case *array.Int32:
		b.AppendInt(int64(values.Value(row)))
	case *array.Int64:
		b.AppendInt(values.Value(row))
	case *array.Uint8:
		b.AppendInt(int64(values.Value(row)))
	case *array.Uint16:
		b.AppendInt(int64(values.Value(row)))
	case *array.Uint32:
		b.AppendInt(int64(values.Value(row)))
	case *array.Uint64:
		b.AppendInt128(types.Int128{Lo: values.Value(row)})
	case *array.Float32:
		b.AppendFloat(float64(values.Value(row)))
	case *array.Float64:
		b.AppendFloat(values.Value(row))
	case *array.Decimal128:
		b.AppendInt128(types.Int128{Lo: values.Value(row).LowBits(), Hi: values.Value(row).HighBits()})
	case *array.Date32:
		b.AppendInt(int64(values.Value(row)))
	case *array.Timestamp:
		return appendMicros(b, int64(values.Value(row)), values.DataType().(*arrow.TimestampType).Unit)
	case *array.Duration:
		return appendMicros(b, int64(values.Value(row)), values.DataType().(*arrow.DurationType).Unit)
	case *array.MonthInterval:
		b.AppendInt(int64(values.Value(row)))
	case *array.MonthDayNanoInterval:
		value := values.Value(row)
		b.AppendInt128(types.Interval{Months: value.Months, Days: value.Days, Microseconds: value.Nanoseconds / 1000}.Pack())
	case interface{ Value(int) string }:
		b.AppendString(values.Value(row))
	case interface{ Value(int) []byte }:
		b.AppendString(string(values.Value(row)))
	case *array.Dictionary:
		index := values.GetValueIndex(row)
		return copySpan(b, values.Dictionary(), index, index+1)
	default:
		return copyNested(b, values, row)
	}
	return nil
}

// appendMicros rounds nanoseconds down.
func appendMicros(b *column.Builder, value int64, unit arrow.TimeUnit) error {
	if unit == arrow.Nanosecond {
		b.AppendInt(value/1000 + value%1000>>63)
		return nil
	}
	factor := unit.Multiplier().Microseconds()
	if value*factor/factor != value {
		return sqlerr.New("VALUE_OUT_OF_BOUNDS", "The time %d%s does not fit in microseconds.", value, unit)
	}
	b.AppendInt(value * factor)
	return nil
}

func copyNested(b *column.Builder, values arrow.Array, row int) error {
	from, to := int64(row), int64(row+1)
	var children []arrow.Array
	switch values := values.(type) {
	case *array.Map:
		from, to = values.ValueOffsets(row)
		children = append(children, values.Keys(), values.Items())
	case array.ListLike:
		from, to = values.ValueOffsets(row)
		children = append(children, values.ListValues())
	case *array.Struct:
		for i := range values.NumField() {
			children = append(children, values.Field(i))
		}
	}
	for i, child := range children {
		if err := copySpan(b.Children[i], child, int(from), int(to)); err != nil {
			return err
		}
	}
	b.EndNested()
	return nil
}
