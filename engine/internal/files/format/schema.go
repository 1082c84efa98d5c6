package format

import (
	"slices"
	"strings"

	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// FindField returns the position of the field with that name, or -1. An exact spelling comes first.
func FindField(fields []types.StructField, name string, caseSensitive bool) int {
	found := -1
	for i, field := range fields {
		if field.Name == name {
			return i
		}
		if found < 0 && !caseSensitive && strings.EqualFold(field.Name, name) {
			found = i
		}
	}
	return found
}

// CheckNames refuses two columns of one name.
func CheckNames(schema *types.StructType, settings conf.Settings) error {
	seen := map[string]bool{}
	for _, field := range schema.Fields {
		name := field.Name
		if !settings.CaseSensitive {
			name = strings.ToLower(name)
		}
		if seen[name] {
			return sqlerr.New("COLUMN_ALREADY_EXISTS",
				"The column %s already exists. Choose another name or rename the existing column.", types.QuoteName(name))
		}
		seen[name] = true
	}
	return nil
}

// CheckTypes refuses a schema with a column of a type that a format cannot hold.
func CheckTypes(format string, schema *types.StructType, holds func(types.DataType) bool) error {
	var holdsAll func(t types.DataType) bool
	holdsAll = func(t types.DataType) bool {
		return holds(t) && !slices.ContainsFunc(types.Children(t), func(child types.DataType) bool { return !holdsAll(child) })
	}
	for _, field := range schema.Fields {
		if !holdsAll(field.DataType) {
			return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "The %s datasource doesn't support the column %s of the type %s.",
				format, types.QuoteName(field.Name), types.SQLName(field.DataType))
		}
	}
	return nil
}
