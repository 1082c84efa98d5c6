package encoder

import (
	"math"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Decode stores one row of a vector in the zero value at target. It may be called from several goroutines.
type Decode func(v *column.Vector, row int, target unsafe.Pointer) error

// RowDecoder reads batches as values of one Go type.
type RowDecoder struct {
	schema *types.StructType
	decode Decode
}

// NewRowDecoder matches columns with the fields of a struct by name. Any other type but Row takes the only column.
func NewRowDecoder(schema *types.StructType, t reflect.Type, zone *time.Location) (*RowDecoder, error) {
	schema = Clone(schema).(*types.StructType)
	if isRecord(t) {
		decode, err := NewDecode(schema, t, "", zone)
		return &RowDecoder{schema: schema, decode: decode}, err
	}
	if len(schema.Fields) != 1 {
		return nil, sqlerr.New("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
			"A %s holds one column, but there are %d. Select one, or use a struct.", t, len(schema.Fields))
	}
	decode, err := NewDecode(schema.Fields[0].DataType, t, schema.Fields[0].Name, zone)
	return &RowDecoder{schema: schema, decode: func(v *column.Vector, row int, target unsafe.Pointer) error {
		return decode(v.Children[0], row, target)
	}}, err
}

// Append adds the rows of a dense batch to a settable slice whose spare capacity is zeroed.
func (d *RowDecoder) Append(slice reflect.Value, batch *column.Batch) error {
	start, size := slice.Len(), int(slice.Type().Elem().Size())
	if slice.Cap() < start+batch.Rows {
		slice.Grow(max(batch.Rows, start))
	}
	slice.SetLen(start + batch.Rows)
	rows, base := &column.Vector{Type: d.schema, Len: batch.Rows, Children: batch.Columns}, slice.UnsafePointer()
	for row := range batch.Rows {
		if err := d.decode(rows, row, unsafe.Add(base, (start+row)*size)); err != nil {
			return err
		}
	}
	return nil
}

// NewDecode fails unless the Go type t holds every value of from. Errors call the value path.
func NewDecode(from types.DataType, t reflect.Type, path string, zone *time.Location) (Decode, error) {
	return decoders{zone: zone}.nullable(from, t, path)
}

type decoders struct{ zone *time.Location }

func (d decoders) nullable(from types.DataType, t reflect.Type, path string) (Decode, error) {
	var decode Decode
	if from != types.Null {
		var err error
		if decode, err = d.present(from, t, path); err != nil {
			return nil, err
		}
	}
	holdsNil := HoldsNull(t)
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		switch {
		case decode != nil && !v.IsNull(row):
			return decode(v, row, target)
		case holdsNil:
			return nil
		}
		return sqlerr.New("NOT_NULL_ASSERT_VIOLATION", "NULL value appeared in non-nullable field: %s, of type %s. "+
			"Make it a *%[2]s, filter with IsNotNull, or fill with Na().Fill.", path, t)
	}, nil
}

// present decodes values that are not NULL.
func (d decoders) present(from types.DataType, t reflect.Type, path string) (Decode, error) {
	if to := atomicType(t); to != nil {
		if decode := d.atomic(from, to, t); decode != nil {
			return decode, nil
		}
		return nil, cannotUpCast(from, t, path)
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return d.pointer(from, t, path)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return func(v *column.Vector, row int, target unsafe.Pointer) (err error) {
			*(*any)(target), err = d.value(v, row, from)
			return err
		}, nil
	case t == rowType && from.Kind() == types.Struct:
		return func(v *column.Vector, row int, target unsafe.Pointer) (err error) {
			*(*values.Row)(target), err = d.row(v, row, from.(*types.StructType))
			return err
		}, nil
	case kind == reflect.Struct && from.Kind() == types.Struct:
		return d.fields(from.(*types.StructType), t, path)
	case (kind == reflect.Slice || kind == reflect.Array) && from.Kind() == types.Array:
		return d.elements(from.(*types.ArrayType), t, path)
	case kind == reflect.Map && from.Kind() == types.Map:
		return d.entries(from.(*types.MapType), t, path)
	}
	return nil, cannotUpCast(from, t, path)
}

func cannotUpCast(from types.DataType, t reflect.Type, path string) error {
	return sqlerr.New("CANNOT_UP_CAST_DATATYPE", "Cannot up cast %s from %s to %s. Cast the column, or choose a type that holds all of its values.",
		path, from.SimpleString(), t)
}

func (d decoders) pointer(from types.DataType, t reflect.Type, path string) (Decode, error) {
	element := t.Elem()
	decode, err := d.present(from, element, path)
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		pointee := reflect.New(element).UnsafePointer()
		*(*unsafe.Pointer)(target) = pointee
		return decode(v, row, pointee)
	}, err
}

func (d decoders) fields(schema *types.StructType, t reflect.Type, path string) (Decode, error) {
	type fieldDecoder struct {
		column int
		offset uintptr
		decode Decode
	}
	var fields []fieldDecoder
	names := schema.FieldNames()
	for _, field := range fieldsOf(t) {
		fieldPath := strings.TrimPrefix(path+"."+t.Field(field.Index[0]).Name, ".")
		matches := matchName(field.Name, names)
		if len(matches) == 0 {
			return nil, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "No column matches the field %s, named %s. The columns are [%s].",
				fieldPath, types.QuoteName(field.Name), strings.Join(names, ", "))
		}
		if len(matches) > 1 {
			return nil, sqlerr.New("AMBIGUOUS_REFERENCE", "The field %s matches both %s and %s.",
				fieldPath, types.QuoteName(names[matches[0]]), types.QuoteName(names[matches[1]]))
		}
		decode, err := d.nullable(schema.Fields[matches[0]].DataType, field.Type, fieldPath)
		if err != nil {
			return nil, err
		}
		fields = append(fields, fieldDecoder{matches[0], field.Offset, decode})
	}
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		v, row = v.Locate(row)
		for _, field := range fields {
			if err := field.decode(v.Children[field.column], row, unsafe.Add(target, field.offset)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (d decoders) elements(from *types.ArrayType, t reflect.Type, path string) (Decode, error) {
	decode, err := d.nullable(from.Element, t.Elem(), path+"[]")
	size := int(t.Elem().Size())
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		v, row = v.Locate(row)
		start, length := int(v.Spans[row].Start), int(v.Spans[row].Len)
		if t.Kind() == reflect.Slice {
			slice := reflect.MakeSlice(t, length, length)
			reflect.NewAt(t, target).Elem().Set(slice)
			target = slice.UnsafePointer()
		} else if length != t.Len() {
			return sqlerr.New("VALUE_OUT_OF_BOUNDS", "%s is a %s, but the array has %d elements.", path, t, length)
		}
		for i := range length {
			if err := decode(v.Children[0], start+i, unsafe.Add(target, i*size)); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func (d decoders) entries(from *types.MapType, t reflect.Type, path string) (Decode, error) {
	decodeKey, err := d.nullable(from.Key, t.Key(), path+" key")
	if err != nil {
		return nil, err
	}
	decodeValue, err := d.nullable(from.Value, t.Elem(), path+" value")
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		v, row = v.Locate(row)
		start, length := int(v.Spans[row].Start), int(v.Spans[row].Len)
		entries := reflect.MakeMapWithSize(t, length)
		for i := start; i < start+length; i++ {
			key, value := reflect.New(t.Key()), reflect.New(t.Elem())
			if err := decodeKey(v.Children[0], i, key.UnsafePointer()); err != nil {
				return err
			}
			if err := decodeValue(v.Children[1], i, value.UnsafePointer()); err != nil {
				return err
			}
			if !key.Elem().Comparable() {
				return cannotUpCast(from, t, path)
			}
			entries.SetMapIndex(key.Elem(), value.Elem())
		}
		reflect.NewAt(t, target).Elem().Set(entries)
		return nil
	}, err
}

func store[T any](read func(v *column.Vector, row int) T) Decode {
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		*(*T)(target) = read(v, row)
		return nil
	}
}

func storeInteger[T int8 | int16 | int32 | int64 | float32 | float64](v *column.Vector, row int, target unsafe.Pointer) error {
	*(*T)(target) = T(v.IntAt(row))
	return nil
}

// atomic follows Spark's rules for casting up, and gives nil where they refuse. to is the column type of t.
func (d decoders) atomic(from, to types.DataType, t reflect.Type) Decode {
	source, target := from.Kind(), to.Kind()
	switch {
	case t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uint64:
		return unsigned(from, t)
	case source.IsIntegral() && target >= source && target <= types.Double:
		return [...]Decode{
			types.Byte: storeInteger[int8], types.Short: storeInteger[int16], types.Integer: storeInteger[int32],
			types.Long: storeInteger[int64], types.Float: storeInteger[float32], types.Double: storeInteger[float64],
		}[target]
	case source.IsFloating() && target == types.Double:
		return store((*column.Vector).FloatAt)
	case source == types.Float && target == source:
		return store(func(v *column.Vector, row int) float32 { return float32(v.FloatAt(row)) })
	case source == types.Boolean && target == source:
		return store((*column.Vector).BoolAt)
	case source == types.Binary && target == source:
		return store(func(v *column.Vector, row int) []byte { return []byte(v.StringAt(row)) })
	case source == types.String && target == source:
		return store(func(v *column.Vector, row int) string { return strings.Clone(v.StringAt(row)) })
	case !source.IsNested() && target == types.String:
		return store(func(v *column.Vector, row int) string { return types.Format(v.Value(row), from, d.zone) })
	case (source == types.Decimal || source.IsIntegral()) && target == types.Decimal:
		scale := types.AsDecimal(from).Scale
		return store(func(v *column.Vector, row int) values.Decimal { return values.NewDecimal(v.Int128At(row), scale) })
	}
	return d.temporal(source, target)
}

func (d decoders) temporal(source, target types.Kind) Decode {
	switch {
	case source == types.Date && target == source:
		return store(func(v *column.Vector, row int) values.Date { return dateOf(v.IntAt(row)) })
	case source.IsDatetime() && target == types.Timestamp:
		return store(func(v *column.Vector, row int) time.Time { return d.timeOf(v.IntAt(row), source) })
	case source == types.DayTimeInterval && target == source:
		return func(v *column.Vector, row int, target unsafe.Pointer) (err error) {
			*(*time.Duration)(target), err = durationOf(v.IntAt(row))
			return err
		}
	case (source == types.YearMonthInterval || source == types.CalendarInterval) && target == types.CalendarInterval:
		return store(func(v *column.Vector, row int) types.Interval { return intervalOf(v, row, source) })
	}
	return nil
}

// unsigned checks each value, since no column type is unsigned.
func unsigned(from types.DataType, t reflect.Type) Decode {
	if decimal, ok := from.(types.DecimalType); !from.Kind().IsIntegral() && (!ok || decimal.Scale > 0) {
		return nil
	}
	return func(v *column.Vector, row int, target unsafe.Pointer) error {
		value := v.Int128At(row)
		if value.Hi != 0 || t.OverflowUint(value.Lo) {
			return sqlerr.New("VALUE_OUT_OF_BOUNDS", "The value %s does not fit in a %s.", value.DecimalString(0), t)
		}
		reflect.NewAt(t, target).Elem().SetUint(value.Lo)
		return nil
	}
}

func dateOf(days int64) values.Date { return values.DateOf(time.Unix(days*secondsPerDay, 0).UTC()) }

func (d decoders) timeOf(value int64, kind types.Kind) time.Time {
	switch kind {
	case types.Date:
		date := dateOf(value)
		return time.Date(date.Year, date.Month, date.Day, 0, 0, 0, 0, d.zone)
	case types.TimestampNTZ:
		return time.UnixMicro(value).UTC()
	}
	return time.UnixMicro(value).In(d.zone)
}

func durationOf(micros int64) (time.Duration, error) {
	if limit := int64(math.MaxInt64 / time.Microsecond); micros > limit || micros < -limit {
		return 0, sqlerr.New("VALUE_OUT_OF_BOUNDS", "An interval of %d days does not fit in a time.Duration.", micros/types.MicrosPerDay)
	}
	return time.Duration(micros) * time.Microsecond, nil
}

func intervalOf(v *column.Vector, row int, kind types.Kind) types.Interval {
	if kind == types.YearMonthInterval {
		return types.Interval{Months: int32(v.IntAt(row))}
	}
	return types.UnpackInterval(v.Int128At(row))
}
