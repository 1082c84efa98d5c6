package format

import (
	"slices"
	"strconv"

	"gospark/engine/internal/column"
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

// NewTolerance takes the options mode and columnNameOfCorruptRecord.
func NewTolerance(options *Options) Tolerance {
	mode := options.Choice("mode", string(FailFast), string(FailFast), string(Permissive), string(DropMalformed))
	return Tolerance{Mode: Mode(mode), Column: options.String("columnNameOfCorruptRecord", "_corrupt_record")}
}

// Position returns where a schema has the column for malformed records, or -1.
func (t Tolerance) Position(schema *types.StructType) int {
	return slices.IndexFunc(schema.Fields, func(field types.StructField) bool {
		return field.Name == t.Column && field.DataType == types.String
	})
}

// NeedsAllColumns reports whether columns that a query did not request must be parsed
// too, so that which records are malformed does not depend on the query. corrupt is from Position.
func (t Tolerance) NeedsAllColumns(requested []int, corrupt int) bool {
	return t.Mode == DropMalformed || t.Mode == Permissive && slices.Contains(requested, corrupt)
}

// CorruptRecords returns the column that has the text of each record that is not sound.
func CorruptRecords(texts []string, sound column.Bitmap, s *column.Scratch) *column.Vector {
	malformed := s.Bitmap(len(texts), false)
	for i := range malformed {
		malformed[i] = ^sound[i]
	}
	return column.OfStrings(types.String, texts, malformed, s)
}

// Emit hands on a batch, without the rows that are not sound if the mode drops those.
func (m Mode) Emit(batch *column.Batch, sound column.Bitmap, s *column.Scratch, emit Emit) error {
	if m == DropMalformed && sound.Count(batch.Rows) < batch.Rows {
		if batch.Sel = sound.Selection(batch.Rows, s); len(batch.Sel) == 0 {
			return nil
		}
	}
	return emit(batch)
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
