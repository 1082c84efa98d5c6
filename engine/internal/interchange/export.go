// Package interchange copies columns to and from standard Arrow arrays on the Go heap.
// It may import column and plans.
package interchange

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Exporter gathers batches into an Arrow table, with the types that Spark gives them. Each batch becomes a record.
type Exporter struct {
	schema  *arrow.Schema
	records []arrow.Record
	scratch column.Scratch
}

// NewExporter returns an empty Exporter.
func NewExporter(schema *types.StructType) *Exporter {
	return &Exporter{schema: arrow.NewSchema(arrowFields(schema), nil)}
}

// Append copies a dense batch.
func (e *Exporter) Append(batch *column.Batch) error {
	record, err := e.record(batch)
	if err == nil {
		e.records = append(e.records, record)
	}
	return err
}

func (e *Exporter) record(batch *column.Batch) (_ arrow.Record, err error) {
	arrays := make([]arrow.Array, len(batch.Columns))
	for i, v := range batch.Columns {
		e.scratch.Reset()
		if arrays[i], err = toArray(e.schema.Field(i).Type, v, &e.scratch); err != nil {
			return nil, err
		}
	}
	return array.NewRecord(e.schema, arrays, int64(batch.Rows)), nil
}

// Table ends the export.
func (e *Exporter) Table() arrow.Table {
	if e.records == nil {
		e.records = append(e.records, array.NewRecordBuilder(memory.NewGoAllocator(), e.schema).NewRecord())
	}
	return array.NewTableFromRecords(e.schema, e.records)
}

func arrowFields(schema *types.StructType) []arrow.Field {
	fields := make([]arrow.Field, len(schema.Fields))
	for i, field := range schema.Fields {
		fields[i] = arrow.Field{Name: field.Name, Type: arrowType(field.DataType), Nullable: field.Nullable}
	}
	return fields
}

func arrowType(t types.DataType) arrow.DataType {
	switch t := t.(type) {
	case types.DecimalType:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case *types.ArrayType:
		return arrow.ListOfField(arrow.Field{Name: "element", Type: arrowType(t.Element), Nullable: t.ContainsNull})
	case *types.MapType:
		return arrow.MapOf(arrowType(t.Key), arrowType(t.Value))
	case *types.StructType:
		return arrow.StructOf(arrowFields(t)...)
	}
	numbers, fixed := &arrow.PrimitiveTypes, &arrow.FixedWidthTypes
	return [...]arrow.DataType{
		types.Null: arrow.Null, types.Boolean: fixed.Boolean,
		types.Byte: numbers.Int8, types.Short: numbers.Int16, types.Integer: numbers.Int32, types.Long: numbers.Int64,
		types.Float: numbers.Float32, types.Double: numbers.Float64,
		types.String: arrow.BinaryTypes.String, types.Binary: arrow.BinaryTypes.Binary,
		types.Date: fixed.Date32, types.Timestamp: fixed.Timestamp_us, types.TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
		types.CalendarInterval: fixed.MonthDayNanoInterval, types.YearMonthInterval: fixed.MonthInterval, types.DayTimeInterval: fixed.Duration_us,
	}[t.Kind()]
}

func appendSpan(b array.Builder, v *column.Vector, span column.Span) error {
	for row := span.Start; row < span.Start+span.Len; row++ {
		if err := appendRow(b, v, int(row)); err != nil {
			return err
		}
	}
	return nil
}

func appendRow(b array.Builder, v *column.Vector, row int) error {
	if v.IsNull(row) {
		b.AppendNull()
		return nil
	}
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(v.BoolAt(row))
	case *array.Int8Builder:
		b.Append(int8(v.IntAt(row)))
	case *array.Int16Builder:
		b.Append(int16(v.IntAt(row)))
	case *array.Int32Builder:
		b.Append(int32(v.IntAt(row)))
	case *array.Int64Builder:
		b.Append(v.IntAt(row))
	case *array.Float32Builder:
		b.Append(float32(v.FloatAt(row)))
	case *array.Float64Builder:
		b.Append(v.FloatAt(row))
	case *array.StringBuilder:
		return appendText(b.BinaryBuilder, v.StringAt(row))
	case *array.BinaryBuilder:
		return appendText(b, v.StringAt(row))
	case *array.Date32Builder:
		b.Append(arrow.Date32(v.IntAt(row)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v.IntAt(row)))
	case *array.DurationBuilder:
		b.Append(arrow.Duration(v.IntAt(row)))
	case *array.MonthIntervalBuilder:
		b.Append(arrow.MonthInterval(v.IntAt(row)))
	case *array.MonthDayNanoIntervalBuilder:
		interval := types.UnpackInterval(v.Int128At(row))
		nanos := interval.Microseconds * 1000
		if nanos/1000 != interval.Microseconds {
			return sqlerr.New("VALUE_OUT_OF_BOUNDS", "The interval %s does not fit in Arrow's nanoseconds.", interval)
		}
		b.Append(arrow.MonthDayNanoInterval{Months: interval.Months, Days: interval.Days, Nanoseconds: nanos})
	case *array.Decimal128Builder:
		value := v.Int128At(row)
		b.Append(decimal128.New(value.Hi, value.Lo))
	default:
		return appendNested(b, v, row)
	}
	return nil
}

func appendText(b *array.BinaryBuilder, text string) error {
	if b.DataLen()+len(text) >= 1<<31 {
		return sqlerr.Unsupported("more than 2 GB of text in one batch of an Arrow column")
	}
	b.AppendString(text)
	return nil
}

func appendNested(b array.Builder, v *column.Vector, row int) error {
	v, row = v.Locate(row)
	span, children := column.Span{Start: int32(row), Len: 1}, []array.Builder(nil)
	switch b := b.(type) {
	case *array.ListBuilder:
		b.Append(true)
		span, children = v.Spans[row], append(children, b.ValueBuilder())
	case *array.MapBuilder:
		b.Append(true)
		span, children = v.Spans[row], append(children, b.KeyBuilder(), b.ItemBuilder())
	case *array.StructBuilder:
		b.Append(true)
		for i := range b.NumField() {
			children = append(children, b.FieldBuilder(i))
		}
	}
	for i, child := range children {
		if err := appendSpan(child, v.Children[i], span); err != nil {
			return err
		}
	}
	return nil
}
