package encoder

import (
	"reflect"
	"slices"
)

// HasColumns reports whether t is a struct whose fields are columns.
func HasColumns(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && IsRecord(t) && t != rowType
}

// ColumnName gives the name of the column for a field of the struct t, or "" if it has none.
func ColumnName(t reflect.Type, index int) string {
	fields := fieldsOf(t)
	if at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return field.Index[0] == index }); at >= 0 {
		return fields[at].Name
	}
	return ""
}
