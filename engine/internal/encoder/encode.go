package encoder

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Encoder copies Go values into columns of a given type, a value at a time: their own types may be known only then. One goroutine uses it at a time.
type Encoder struct {
	// TimeZone is where a Date starts, when it enters a timestamp column.
	TimeZone *time.Location
	layouts  map[layoutKey][]reflect.StructField
}

type layoutKey struct {
	goType reflect.Type
	schema *types.StructType
}

// Columns copies a slice of rows into a vector of structs. A row is a struct, a Row, a list of values, a map of
// them by name or, for one column, the value itself.
func (e *Encoder) Columns(rows reflect.Value, schema *types.StructType) (*column.Vector, error) {
	if t := rows.Type().Elem(); !listsFields(t) && rows.Kind() == reflect.Slice {
		if serializer, err := NewSerializer(t); err == nil && reflect.DeepEqual(serializer.Schema(), schema) {
			return serializer.Rows(rows, new(column.Scratch))
		}
	}
	builder := column.NewBuilder(schema)
	var parts []reflect.Value
	for i := range rows.Len() {
		var err error
		if row := indirect(rows.Index(i)); len(schema.Fields) == 1 && (!row.IsValid() || !listsFields(row.Type()) && !IsRecord(row.Type())) {
			parts = append(parts[:0], row)
		} else if parts, err = e.fieldValues(parts[:0], row, schema); err != nil {
			return nil, inRow(err, i)
		}
		if err := e.appendFields(builder, schema, parts); err != nil {
			return nil, inRow(err, i)
		}
	}
	return builder.Vector(), nil
}

// Literal gives a Go value's type and its form in plans.
func Literal(value any) (types.Value, types.DataType, error) {
	v := reflect.ValueOf(value)
	dataType, err := widen(types.Null, v, 0)
	if err != nil {
		return nil, nil, err
	}
	if v = indirect(v); v.IsValid() && v.Type() == decimalType {
		decimal := v.Interface().(values.Decimal)
		dataType = types.DecimalType{Precision: decimal.Precision(), Scale: decimal.Scale()}
	}
	builder := column.NewBuilder(dataType)
	if err := (&Encoder{TimeZone: time.UTC}).Append(builder, dataType, true, v); err != nil {
		return nil, nil, err
	}
	return builder.Vector().Value(0), dataType, nil
}

// Append adds one value to a builder of type t. After an error the builder is unusable.
func (e *Encoder) Append(b *column.Builder, t types.DataType, nullable bool, v reflect.Value) error {
	if v = indirect(v); !v.IsValid() {
		if !nullable {
			return sqlerr.New("FIELD_NOT_NULLABLE_WITH_NAME", "The value is nil, but the schema says that it is not nullable.")
		}
		b.AppendNull()
		return nil
	}
	switch t := t.(type) {
	case *types.ArrayType:
		return e.appendArray(b, t, v)
	case *types.MapType:
		return e.appendMap(b, t, v)
	case *types.StructType:
		parts, err := e.fieldValues(nil, v, t)
		if err != nil {
			return err
		}
		return e.appendFields(b, t, parts)
	}
	return e.appendAtomic(b, t, v)
}

func (e *Encoder) appendArray(b *column.Builder, t *types.ArrayType, v reflect.Value) error {
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Array {
		return unacceptable(t, v)
	}
	for i := range v.Len() {
		if err := e.Append(b.Children[0], t.Element, t.ContainsNull, v.Index(i)); err != nil {
			return err
		}
	}
	b.EndNested()
	return nil
}

// appendMap orders the entries by key, since Go's own order changes from run to run.
func (e *Encoder) appendMap(b *column.Builder, t *types.MapType, v reflect.Value) error {
	if v.Kind() != reflect.Map {
		return unacceptable(t, v)
	}
	entries := make([][2]reflect.Value, 0, v.Len())
	for key, value := range v.Seq2() {
		entries = append(entries, [2]reflect.Value{indirect(key), value})
	}
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
	for _, entry := range entries {
		if err := e.Append(b.Children[0], t.Key, false, entry[0]); err != nil {
			return err
		}
		if err := e.Append(b.Children[1], t.Value, t.ValueContainsNull, entry[1]); err != nil {
			return err
		}
	}
	b.EndNested()
	return nil
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt() && b.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanFloat() && b.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.String && b.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

func (e *Encoder) appendFields(b *column.Builder, schema *types.StructType, parts []reflect.Value) error {
	for i, field := range schema.Fields {
		if err := e.Append(b.Children[i], field.DataType, field.Nullable, parts[i]); err != nil {
			return within(err, "Field "+types.QuoteName(field.Name))
		}
	}
	b.EndNested()
	return nil
}

// fieldValues appends to parts the value in v of each field of schema.
func (e *Encoder) fieldValues(parts []reflect.Value, v reflect.Value, schema *types.StructType) ([]reflect.Value, error) {
	if v.IsValid() && v.Type() == rowType {
		v = reflect.ValueOf(v.Interface().(values.Row).Values())
	}
	switch {
	case !v.IsValid():
		return nil, errNilRow()
	case IsRecord(v.Type()):
		layout := e.layout(v.Type(), schema)
		for i := range layout {
			parts = append(parts, fieldValue(v, &layout[i]))
		}
	case !listsFields(v.Type()):
		return nil, unacceptable(schema, v)
	case v.Kind() == reflect.Map:
		for _, field := range schema.Fields {
			parts = append(parts, v.MapIndex(reflect.ValueOf(field.Name).Convert(v.Type().Key())))
		}
	default:
		for i := range v.Len() {
			parts = append(parts, v.Index(i))
		}
	}
	if len(parts) != len(schema.Fields) {
		return nil, sqlerr.New("FIELD_STRUCT_LENGTH_MISMATCH", "There are %d values for %d columns.", len(parts), len(schema.Fields))
	}
	return parts, nil
}

// layout picks a struct's fields by name if it has all of the schema's, and else takes them in order.
func (e *Encoder) layout(t reflect.Type, schema *types.StructType) []reflect.StructField {
	key := layoutKey{t, schema}
	if layout, ok := e.layouts[key]; ok {
		return layout
	}
	fields := fieldsOf(t)
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	var byName []reflect.StructField
	for _, field := range schema.Fields {
		if matches := matchName(field.Name, names); len(matches) == 1 {
			byName = append(byName, fields[matches[0]])
		}
	}
	if len(byName) == len(schema.Fields) {
		fields = byName
	}
	if e.layouts == nil {
		e.layouts = map[layoutKey][]reflect.StructField{}
	}
	e.layouts[key] = fields
	return fields
}

func unacceptable(t types.DataType, v reflect.Value) error {
	return sqlerr.New("FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME", "The type %s cannot accept the %s %.60s.", t.SimpleString(), v.Type(), fmt.Sprint(v))
}

func inRow(err error, index int) error { return within(err, fmt.Sprint("Row ", index)) }

// within says where in the user's data an error lies.
func within(err error, place string) error {
	if failure, ok := errors.AsType[*sqlerr.Error](err); ok {
		return sqlerr.New(failure.Condition, "%s: %s", place, failure.Message)
	}
	return err
}
