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

// recordRows is how many rows an exported record gathers before the next begins.
const recordRows = 1 << 16

// Exporter gathers batches into an Arrow table, with the types that Spark gives them.
type Exporter struct {
	builder *array.RecordBuilder
	records []arrow.Record
	rows    int
	scratch column.Scratch
}

// NewExporter returns an empty Exporter.
func NewExporter(schema *types.StructType) *Exporter {
	return &Exporter{builder: array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(arrowFields(schema), nil))}
}

// Append copies a dense batch.
func (e *Exporter) Append(batch *column.Batch) error {
	defer e.scratch.Reset()
	for i, v := range batch.Columns {
		if err := e.appendVector(e.builder.Field(i), v); err != nil {
			return err
		}
	}
	if e.rows += batch.Rows; e.rows >= recordRows {
		e.records, e.rows = append(e.records, e.builder.NewRecord()), 0
	}
	return nil
}

// Table ends the export.
func (e *Exporter) Table() arrow.Table {
	if e.rows > 0 || e.records == nil {
		e.records = append(e.records, e.builder.NewRecord())
	}
	return array.NewTableFromRecords(e.builder.Schema(), e.records)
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

// appendVector copies the commonest columns whole, and the rest row by row.
func (e *Exporter) appendVector(b array.Builder, v *column.Vector) error {
	if v.Valid == nil {
		switch b := b.(type) {
		case *array.Int64Builder:
			b.AppendValues(v.Int64s(&e.scratch), nil)
			return nil
		case *array.Float64Builder:
			b.AppendValues(v.Float64s(&e.scratch), nil)
			return nil
		}
	}
	return appendSpan(b, v, column.Span{Len: int32(v.Len)})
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
		return sqlerr.Unsupported("more than 2 GB of text in %d rows of an Arrow column", recordRows)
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
