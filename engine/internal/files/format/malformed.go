package format

import (
	"slices"
	"strconv"

	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Mode is what becomes of a malformed record.
type Mode string

// Spark's modes.
const (
	FailFast      Mode = "FAILFAST"
	Permissive    Mode = "PERMISSIVE"
	DropMalformed Mode = "DROPMALFORMED"
)

// Tolerance is how a text format treats malformed records.
type Tolerance struct {
	Mode Mode
	// Column names the column that takes the text of such a record.
	Column string
}

// NewTolerance takes the options mode and columnNameOfCorruptRecord. Naming the column asks for PERMISSIVE.
func NewTolerance(options *Options) Tolerance {
	name, named := options.Lookup("columnNameOfCorruptRecord")
	fallback := Permissive
	if !named {
		name, fallback = "_corrupt_record", FailFast
	}
	mode := options.Choice("mode", string(fallback), string(FailFast), string(Permissive), string(DropMalformed))
	return Tolerance{Mode: Mode(mode), Column: name}
}

// Position returns where a schema has the column for malformed records, or -1.
func (t Tolerance) Position(schema *types.StructType) int {
	return slices.IndexFunc(schema.Fields, func(field types.StructField) bool {
		return field.Name == t.Column && field.DataType == types.String
	})
}

// Malformed is the error for a bad record. cure, if not empty, is a sentence that offers another way out than mode.
func Malformed(file storage.File, line int, problem, cure string) error {
	if cure != "" {
		cure += " "
	}
	return sqlerr.New("MALFORMED_RECORD_IN_PARSING", "%s, line %d: %s. %sTo go on past such records, "+
		"set the option mode to PERMISSIVE or DROPMALFORMED.", file.Path, line, problem, cure)
}

// Excerpt quotes the start of some text for a message.
func Excerpt(text string) string {
	const most = 80
	count := 0
	for at := range text {
		if count++; count > most {
			return strconv.Quote(text[:at]) + "…"
		}
	}
	return strconv.Quote(text)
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
