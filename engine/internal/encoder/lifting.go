package encoder

import (
	"reflect"
	"slices"

	"gospark/plans/types"
)

// HasColumns reports whether t is a struct whose fields are columns.
func HasColumns(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && isRecord(t) && t != rowType
}

// ColumnName gives the name of the column for a field of the struct t, or "" if it has none.
func ColumnName(t reflect.Type, index int) string {
	fields := fieldsOf(t)
	if at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return field.Index[0] == index }); at >= 0 {
		return fields[at].Name
	}
	return ""
}

// ColumnOrdinal finds the column that a field of that column name is decoded from, if there is just one.
func ColumnOrdinal(schema *types.StructType, name string) (ordinal int, ok bool) {
	if matches := matchName(name, schema.FieldNames()); len(matches) == 1 {
		return matches[0], true
	}
	return 0, false
}
