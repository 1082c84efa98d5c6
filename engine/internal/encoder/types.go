// Package encoder moves Go values into columns and back. What it hands out is
// on the Go heap. It may import calendar, column, decimal, values and plans.
package encoder

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

var (
	rowType      = reflect.TypeFor[values.Row]()
	decimalType  = reflect.TypeFor[values.Decimal]()
	dateType     = reflect.TypeFor[values.Date]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	intervalType = reflect.TypeFor[types.Interval]()
)

// defaultDecimal is Spark's type for decimals whose digits are not known ahead.
var defaultDecimal = types.DecimalType{Precision: types.MaxPrecision, Scale: 18}

// valueColumn names the only column of rows that are not structs.
const valueColumn = "value"

// atomicType gives the column type of a Go type that holds no other values, or nil.
func atomicType(t reflect.Type) types.DataType {
	switch t.Kind() {
	case reflect.Bool:
		return types.Boolean
	case reflect.Int8:
		return types.Byte
	case reflect.Int16, reflect.Uint8:
		return types.Short
	case reflect.Int32, reflect.Uint16:
		return types.Integer
	case reflect.Int, reflect.Int64, reflect.Uint32:
		if t == durationType {
			return types.IntervalType{Start: types.Day, End: types.Second}
		}
		return types.Long
	case reflect.Uint, reflect.Uint64:
		return types.DecimalType{Precision: 20}
	case reflect.Float32:
		return types.Float
	case reflect.Float64:
		return types.Double
	case reflect.String:
		return types.String
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return types.Binary
		}
	case reflect.Struct:
		return atomicStructType(t)
	}
	return nil
}

func atomicStructType(t reflect.Type) types.DataType {
	switch {
	case t == decimalType:
		return defaultDecimal
	case t == dateType:
		return types.Date
	case t == intervalType:
		return types.CalendarInterval
	case t == timeType, t.NumField() == timeType.NumField() && t.ConvertibleTo(timeType):
		return types.Timestamp
	}
	return nil
}

// IsRecord reports whether t, or what it points to, is a Row or a struct of columns.
func IsRecord(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && atomicType(t) == nil
}

// Nullable reports whether the column of a Go type may hold NULL: as in Spark, all but booleans and numbers.
func Nullable(t reflect.Type) bool { return t.Kind() > reflect.Float64 }

// HoldsNull reports whether NULL can enter a Go type, as nil.
func HoldsNull(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
}

// TypeOf gives the column type of a Go type.
func TypeOf(t reflect.Type) (types.DataType, error) { return typer{}.typeOf(t, "") }

// checkReadable refuses a type that no column can fill. Unlike TypeOf it takes any and Row, whose columns say what they hold.
func checkReadable(t reflect.Type) error {
	_, err := typer{takesDynamic: true}.typeOf(t, "")
	return err
}

type typer struct {
	takesDynamic bool
	enclosing    []reflect.Type
}

func (y typer) typeOf(t reflect.Type, path string) (types.DataType, error) {
	if atomic := atomicType(t); atomic != nil {
		return atomic, nil
	}
	if slices.Contains(y.enclosing, t) {
		return nil, sqlerr.New("CANNOT_HAVE_CIRCULAR_REFERENCES_IN_CLASS", "The type %s contains itself, which no schema can.%s", t, y.blame(path))
	}
	y.enclosing = append(y.enclosing, t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return y.typeOf(t.Elem(), path)
	case kind == reflect.Slice, kind == reflect.Array:
		element, err := y.typeOf(t.Elem(), path)
		return &types.ArrayType{Element: element, ContainsNull: Nullable(t.Elem())}, err
	case kind == reflect.Map:
		key, err := y.typeOf(t.Key(), path)
		if err != nil {
			return nil, err
		}
		value, err := y.typeOf(t.Elem(), path)
		return &types.MapType{Key: key, Value: value, ValueContainsNull: Nullable(t.Elem())}, err
	case kind == reflect.Struct && t != rowType:
		return y.structOf(t, path)
	case y.takesDynamic && (t == rowType || kind == reflect.Interface && t.NumMethod() == 0):
		return types.Null, nil
	case t == rowType && len(y.enclosing) == 1:
		return nil, sqlerr.New("ENCODER_NOT_FOUND", "The type Row does not say what its columns are. Use a struct, or give a RowEncoder(schema) after the func.")
	}
	return nil, noEncoder(t, y.blame(path))
}

func (y typer) structOf(t reflect.Type, path string) (types.DataType, error) {
	schema := &types.StructType{}
	for _, field := range fieldsOf(t) {
		dataType, err := y.typeOf(field.Type, path+"."+t.Field(field.Index[0]).Name)
		if err != nil {
			return nil, err
		}
		schema.Fields = append(schema.Fields, types.StructField{Name: field.Name, DataType: dataType, Nullable: Nullable(field.Type)})
	}
	return schema, nil
}

// blame names the field at path, if there is one.
func (y typer) blame(path string) string {
	if path == "" {
		return ""
	}
	return fmt.Sprintf(" It is in the field %s of %s, which the tag `spark:\"-\"` would leave out.", path[1:], y.enclosing[0])
}

func noEncoder(t reflect.Type, blame string) error {
	return sqlerr.New("ENCODER_NOT_FOUND", "No column type holds a %s.%s Use booleans, numbers, strings, time.Time, "+
		"time.Duration, Date and Decimal, and pointers, slices, maps and structs of those.", t, blame)
}

// Lossless reports whether every value of a Go type comes back from its column equal to what it was, but for where its pointers point.
func Lossless(t reflect.Type) bool {
	_, err := TypeOf(t)
	return err == nil && !LeavesOutFields(t) && lossless(t)
}

func lossless(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case atomicType(t) != nil:
		return t != durationType && (kind != reflect.Struct || t == intervalType)
	case kind == reflect.Pointer:
		return !HoldsNull(t.Elem()) && lossless(t.Elem())
	case kind == reflect.Map:
		return atomicType(t.Key()) != nil && lossless(t.Key()) && lossless(t.Elem())
	case kind == reflect.Struct:
		return !slices.ContainsFunc(fieldsOf(t), func(f reflect.StructField) bool { return !lossless(f.Type) })
	}
	return lossless(t.Elem())
}

// LeavesOutFields reports whether a struct anywhere in a type with a TypeOf has a field that is no column.
func LeavesOutFields(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case atomicType(t) != nil:
		return false
	case kind == reflect.Map:
		return LeavesOutFields(t.Key()) || LeavesOutFields(t.Elem())
	case kind == reflect.Struct:
		fields := fieldsOf(t)
		return len(fields) < t.NumField() || slices.ContainsFunc(fields, func(f reflect.StructField) bool { return LeavesOutFields(f.Type) })
	}
	return LeavesOutFields(t.Elem())
}

// SchemaOf gives the columns of rows of a Go type: a struct's fields, or else one named "value".
func SchemaOf(t reflect.Type) (*types.StructType, error) {
	dataType, err := TypeOf(t)
	if err != nil {
		return nil, err
	}
	if IsRecord(t) {
		return dataType.(*types.StructType), nil
	}
	return new(types.StructType).Add(valueColumn, dataType, Nullable(t)), nil
}

// fieldsOf lists the fields of a struct that are columns, under their columns' names.
func fieldsOf(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range t.Fields() {
		if name := field.Tag.Get("spark"); name != "" {
			field.Name = name
		}
		if field.Name != "-" && field.Name != "_" {
			fields = append(fields, field)
		}
	}
	return fields
}

// matchName lists the positions in names of name itself or, failing that, of
// those that differ from it only in case and underscores.
func matchName(name string, names []string) []int {
	var exact, loose []int
	bare := strings.ReplaceAll(name, "_", "")
	for i, candidate := range names {
		if candidate == name {
			exact = append(exact, i)
		} else if strings.EqualFold(strings.ReplaceAll(candidate, "_", ""), bare) {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// indirect follows pointers and interfaces. It gives the zero Value for nil, a nil slice or map included.
func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.IsNil() {
		return reflect.Value{}
	}
	return v
}

// fieldValue reads a field of a struct, exported or not.
func fieldValue(v reflect.Value, field *reflect.StructField) reflect.Value {
	if field.IsExported() {
		return v.Field(field.Index[0])
	}
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	return reflect.NewAt(field.Type, v.Field(field.Index[0]).Addr().UnsafePointer()).Elem()
}
