package encoder

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// maxDepth stops at values that contain themselves.
const maxDepth = 100

// InferSchema gives the columns of a slice of rows: by their Go type if that
// decides them, and otherwise from all of their values, as PySpark does.
// Unless names is nil, the columns take those names.
func InferSchema(rows reflect.Value, names []string) (*types.StructType, error) {
	schema, err := SchemaOf(rows.Type().Elem())
	if err != nil || listsFields(rows.Type().Elem()) {
		if schema, err = inferColumns(rows); err != nil {
			return nil, err
		}
	}
	if len(names) > len(schema.Fields) {
		return nil, sqlerr.New("AXIS_LENGTH_MISMATCH", "There are %d column names, but the rows have %d values.", len(names), len(schema.Fields))
	}
	for i, name := range names {
		schema.Fields[i].Name = name
	}
	for _, field := range schema.Fields {
		if types.Contains(field.DataType, types.Null) {
			return nil, sqlerr.New("CANNOT_DETERMINE_TYPE", "The column %s has no value that shows its type. "+
				"Give a schema, such as \"id BIGINT, name STRING\".", types.QuoteName(field.Name))
		}
	}
	return schema, nil
}

// listsFields reports whether a row of this type is a list of its values, or a map of them by name.
func listsFields(t reflect.Type) bool {
	kind := t.Kind()
	return atomicType(t) == nil && (kind == reflect.Slice || kind == reflect.Array) || kind == reflect.Map && t.Key().Kind() == reflect.String
}

func inferColumns(rows reflect.Value) (*types.StructType, error) {
	if rows.Len() == 0 {
		return nil, sqlerr.New("CANNOT_INFER_EMPTY_SCHEMA", "There are no rows to infer a schema from. Give one, such as \"id BIGINT, name STRING\".")
	}
	var columns types.DataType = types.Null
	for i := range rows.Len() {
		var err error
		switch row := indirect(rows.Index(i)); {
		case !row.IsValid():
			continue
		case listsFields(row.Type()) || IsRecord(row.Type()):
			columns, err = widenStruct(columns, row, 0)
		default:
			columns, err = widenStruct(columns, reflect.ValueOf(map[string]any{valueColumn: row.Interface()}), 0)
		}
		if err != nil {
			return nil, inRow(err, i)
		}
	}
	if columns == types.Null {
		return new(types.StructType).Add(valueColumn, types.Null), nil
	}
	return columns.(*types.StructType), nil
}

// widen returns a type that holds v and all that known holds. It may change known.
func widen(known types.DataType, original reflect.Value, depth int) (types.DataType, error) {
	v := indirect(original)
	switch {
	case depth > maxDepth:
		return nil, sqlerr.New("LIMIT_EXCEEDED", "A value is nested more than %d levels deep.", maxDepth)
	case !v.IsValid():
		return typeOfNil(known, original), nil
	}
	if atomic := atomicType(v.Type()); atomic != nil {
		return mergeAtomic(known, atomic)
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		return widenArray(known, v, depth)
	case reflect.Map:
		return widenMap(known, v, depth)
	case reflect.Struct:
		return widenStruct(known, v, depth)
	}
	return nil, noEncoder(v.Type(), "")
}

// typeOfNil lets a nil pointer, slice or map give its type to a column that has none yet.
func typeOfNil(known types.DataType, v reflect.Value) types.DataType {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if known != types.Null || !v.IsValid() {
		return known
	}
	return staticType(v.Type())
}

// staticType is TypeOf, or the null type if only values can tell.
func staticType(t reflect.Type) types.DataType {
	if dataType, err := TypeOf(t); err == nil {
		return types.AsNullable(dataType)
	}
	return types.Null
}

func mergeAtomic(known, next types.DataType) (types.DataType, error) {
	a, b := known.Kind(), next.Kind()
	switch {
	case known == next, a == types.Null:
		return next, nil
	case a.IsIntegral() && b.IsIntegral(), a.IsFloating() && b.IsFloating():
		return max(a, b), nil
	case a == types.String, b == types.String && !a.IsNested():
		return types.String, nil
	}
	return nil, cannotMerge(known, next.SimpleString())
}

func cannotMerge(known types.DataType, next string) error {
	return sqlerr.New("CANNOT_MERGE_TYPE", "One column has values of the types %s and %s. Write them alike, or give a schema.", known.SimpleString(), next)
}

func widenArray(known types.DataType, v reflect.Value, depth int) (_ types.DataType, err error) {
	if known == types.Null {
		known = &types.ArrayType{Element: staticType(v.Type().Elem()), ContainsNull: true}
	}
	array, ok := known.(*types.ArrayType)
	if !ok {
		return nil, cannotMerge(known, "array")
	}
	for i := 0; i < v.Len() && err == nil; i++ {
		array.Element, err = widen(array.Element, v.Index(i), depth+1)
	}
	return array, err
}

func widenMap(known types.DataType, v reflect.Value, depth int) (_ types.DataType, err error) {
	if known == types.Null {
		known = &types.MapType{Key: staticType(v.Type().Key()), Value: staticType(v.Type().Elem()), ValueContainsNull: true}
	}
	entries, ok := known.(*types.MapType)
	if !ok {
		return nil, cannotMerge(known, "map")
	}
	for key, value := range v.Seq2() {
		if entries.Key, err = widen(entries.Key, key, depth+1); err != nil {
			return nil, err
		}
		if entries.Value, err = widen(entries.Value, value, depth+1); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// widenStruct takes a struct, a Row, a list of values or a map of them by name.
func widenStruct(known types.DataType, v reflect.Value, depth int) (_ types.DataType, err error) {
	if known == types.Null {
		known = namedFields(v)
	}
	schema, ok := known.(*types.StructType)
	if !ok {
		return nil, cannotMerge(known, "struct")
	}
	if v.Kind() == reflect.Map {
		addKeys(schema, v)
	}
	parts, err := new(Encoder).fieldValues(make([]reflect.Value, 0, len(schema.Fields)), v, schema)
	for i := 0; i < len(parts) && err == nil; i++ {
		field := &schema.Fields[i]
		field.DataType, err = widen(field.DataType, parts[i], depth+1)
	}
	return schema, err
}

// namedFields gives the fields of a first row, with no types yet.
func namedFields(v reflect.Value) *types.StructType {
	var names []string
	count := 0
	switch {
	case v.Type() == rowType:
		row := v.Interface().(values.Row)
		if count = row.Len(); row.Schema() != nil {
			names = row.Schema().FieldNames()
		}
	case v.Kind() == reflect.Struct:
		for _, field := range fieldsOf(v.Type()) {
			names = append(names, field.Name)
		}
	case v.Kind() != reflect.Map:
		count = v.Len()
	}
	for len(names) < count {
		names = append(names, fmt.Sprint("_", len(names)+1))
	}
	schema := &types.StructType{Fields: make([]types.StructField, len(names))}
	for i, name := range names {
		schema.Fields[i] = types.StructField{Name: name, DataType: types.Null, Nullable: true}
	}
	return schema
}

// addKeys appends a field for each new key of a map, in the order of their names.
func addKeys(schema *types.StructType, v reflect.Value) {
	old := len(schema.Fields)
	for key := range v.Seq() {
		if !slices.ContainsFunc(schema.Fields, func(field types.StructField) bool { return field.Name == key.String() }) {
			schema.Fields = append(schema.Fields, types.StructField{Name: key.String(), DataType: types.Null, Nullable: true})
		}
	}
	slices.SortFunc(schema.Fields[old:], func(a, b types.StructField) int { return strings.Compare(a.Name, b.Name) })
}
