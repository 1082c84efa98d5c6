// Package values holds the Go types that users' values have where Go has none:
// Row, Decimal and Date. They are part of the public API, so they panic with
// an *sqlerr.Error as it does. It may import types and sqlerr.
package values

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Row is one row of a result, or one struct in it. Its getters take a
// field's position, counted from 0, or its name.
type Row struct {
	schema *types.StructType
	values []any
}

// NewRow returns a row that owns fields. schema may be nil.
func NewRow(schema *types.StructType, fields []any) Row { return Row{schema: schema, values: fields} }

// Len returns the number of fields.
func (r Row) Len() int { return len(r.values) }

// Schema describes the fields. It is nil for a row that NewRow made.
func (r Row) Schema() *types.StructType { return r.schema }

// Values lists the values in order, with nil for NULL.
func (r Row) Values() []any { return slices.Clone(r.values) }

// AsDict returns the values by the names of their fields.
func (r Row) AsDict() map[string]any {
	byName := make(map[string]any, len(r.values))
	for i, field := range r.fields() {
		byName[field.Name] = r.values[i]
	}
	return byName
}

func (r Row) fields() []types.StructField {
	if r.schema == nil {
		panic(sqlerr.New("UNSUPPORTED_CALL.FIELD_INDEX", "The row has no schema, so its fields have no names."))
	}
	return r.schema.Fields
}

// FieldIndex returns the position of the field with that name.
func (r Row) FieldIndex(name string) int {
	index := slices.IndexFunc(r.fields(), func(field types.StructField) bool { return field.Name == name })
	if index < 0 {
		panic(sqlerr.New("FIELD_NOT_FOUND", "No such field %s in %s.", types.QuoteName(name), r.schema.SimpleString()))
	}
	return index
}

// Get returns a field's value, or nil for NULL.
func (r Row) Get(field any) any {
	switch field := field.(type) {
	case string:
		return r.values[r.FieldIndex(field)]
	case int:
		if field < 0 || field >= len(r.values) {
			panic(sqlerr.New("INVALID_ARRAY_INDEX", "The index %d is out of bounds. The row has %d fields.", field, len(r.values)))
		}
		return r.values[field]
	}
	panic(sqlerr.New("INVALID_PARAMETER_VALUE", "A row's field is given by an int or a string, not by a %T.", field))
}

// IsNullAt reports whether a field is NULL.
func (r Row) IsNullAt(field any) bool { return r.Get(field) == nil }

// GetAs returns a field as a T. A number may widen, and a []any or a map may take a
// more precise type. NULL needs a T that can be nil, such as a pointer.
func (r Row) GetAs[T any](field any) T {
	var value T
	r.scan(field, &value)
	return value
}

func (r Row) scan(field, target any) {
	value, into := r.Get(field), reflect.ValueOf(target).Elem()
	switch {
	case assign(into, value):
	case value == nil:
		panic(sqlerr.New("ROW_VALUE_IS_NULL", "The field %#v of the row is NULL. Check it with IsNullAt first.", field))
	default:
		panic(sqlerr.New("CANNOT_UP_CAST_DATATYPE", "The field %#v of the row is a %T, not a %s.", field, value, into.Type()))
	}
}

func assign(into reflect.Value, value any) bool {
	from, kind := reflect.ValueOf(value), into.Kind()
	switch {
	case value == nil:
		return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
	case from.Type().AssignableTo(into.Type()):
		into.Set(from)
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return assign(into.Elem(), value)
	case from.CanInt() && into.CanInt() && !into.OverflowInt(from.Int()):
		into.SetInt(from.Int())
	case (from.CanInt() || from.CanFloat()) && kind == reflect.Float64, kind == reflect.String && from.Kind() == kind:
		into.Set(from.Convert(into.Type()))
	default:
		return kind == from.Kind() && assignElements(into, from)
	}
	return true
}

func assignElements(into, from reflect.Value) bool {
	switch into.Kind() {
	case reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			if !assign(into.Index(i), from.Index(i).Interface()) {
				return false
			}
		}
		return true
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for fromKey, fromValue := range from.Seq2() {
			key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
			if !assign(key, fromKey.Interface()) || !assign(value, fromValue.Interface()) {
				return false
			}
			into.SetMapIndex(key, value)
		}
		return true
	}
	return false
}

// get is GetAs with a shortcut for a value that already has the type.
func get[T any](r Row, field any) T {
	if value, ok := r.Get(field).(T); ok {
		return value
	}
	return r.GetAs[T](field)
}

// GetBoolean returns a boolean field.
func (r Row) GetBoolean(field any) bool { return get[bool](r, field) }

// GetByte returns a tinyint field.
func (r Row) GetByte(field any) int8 { return get[int8](r, field) }

// GetShort returns a smallint field.
func (r Row) GetShort(field any) int16 { return get[int16](r, field) }

// GetInt returns a field of any integer type.
func (r Row) GetInt(field any) int { return int(r.GetLong(field)) }

// GetLong returns a field of any integer type.
func (r Row) GetLong(field any) int64 { return get[int64](r, field) }

// GetFloat returns a float field.
func (r Row) GetFloat(field any) float32 { return get[float32](r, field) }

// GetDouble returns a double, float or integer field.
func (r Row) GetDouble(field any) float64 { return get[float64](r, field) }

// GetString returns a string field.
func (r Row) GetString(field any) string { return get[string](r, field) }

// GetBinary returns a binary field, or nil for NULL.
func (r Row) GetBinary(field any) []byte { return get[[]byte](r, field) }

// GetDecimal returns a decimal field.
func (r Row) GetDecimal(field any) Decimal { return get[Decimal](r, field) }

// GetDate returns a date field.
func (r Row) GetDate(field any) Date { return get[Date](r, field) }

// GetTimestamp returns a timestamp in the session's time zone, or a timestamp_ntz as a time in UTC.
func (r Row) GetTimestamp(field any) time.Time { return get[time.Time](r, field) }

// GetList returns an array field, or nil for NULL.
func (r Row) GetList(field any) []any { return get[[]any](r, field) }

// GetMap returns a map field, or nil for NULL.
func (r Row) GetMap(field any) map[any]any { return get[map[any]any](r, field) }

// GetStruct returns a struct field.
func (r Row) GetStruct(field any) Row { return get[Row](r, field) }

// String writes the row as Spark does: [1,Ada,null].
func (r Row) String() string {
	texts := make([]string, len(r.values))
	for i, value := range r.values {
		switch value := value.(type) {
		case nil:
			texts[i] = "null"
		case float64:
			texts[i] = string(types.AppendFloat(nil, value, 64))
		case float32:
			texts[i] = string(types.AppendFloat(nil, float64(value), 32))
		default:
			texts[i] = fmt.Sprint(value)
		}
	}
	return "[" + strings.Join(texts, ",") + "]"
}
