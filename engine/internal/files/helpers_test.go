package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/scan"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func testSettings() conf.Settings {
	settings := conf.Default()
	settings.TimeZone, settings.Parallelism = time.UTC, 2
	return settings
}

// table is a schema with its rows.
type table struct {
	schema *types.StructType
	rows   [][]types.Value
}

// String gives the schema and then a line for each row. Strings are in quotes.
func (t table) String() string {
	var text strings.Builder
	text.WriteString(t.schema.SimpleString() + "\n")
	for _, row := range t.rows {
		for i, value := range row {
			if i > 0 {
				text.WriteString(" | ")
			}
			text.WriteString(show(value, t.schema.Fields[i].DataType))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func show(value types.Value, t types.DataType) string {
	switch text, isText := value.(string); {
	case value == nil:
		return "NULL"
	case isText:
		return "'" + strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(text) + "'"
	case t.Kind().IsNested():
		return types.FormatNested(value, t, show)
	}
	return types.Format(value, t, time.UTC)
}

func everything(source scan.Source, settings conf.Settings) scan.Request {
	request := scan.Request{Settings: settings}
	for i := range source.Schema().Fields {
		request.Columns = append(request.Columns, i)
	}
	return request
}

func scanRows(t testing.TB, source scan.Source, request scan.Request) ([][]types.Value, error) {
	splits, err := source.Splits(t.Context(), request)
	if err != nil {
		return nil, err
	}
	var rows [][]types.Value
	for _, split := range splits {
		err := split.Read(t.Context(), func(batch *column.Batch) error {
			batch = batch.Compact(new(column.Scratch))
			for i := range batch.Rows {
				row := make([]types.Value, len(batch.Columns))
				for c, v := range batch.Columns {
					row[c] = v.Value(i)
				}
				rows = append(rows, row)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func read(t testing.TB, spec ReadSpec, settings conf.Settings) (table, error) {
	source, err := Open(t.Context(), spec, settings)
	if err != nil {
		return table{}, err
	}
	rows, err := scanRows(t, source, everything(source, settings))
	return table{source.Schema(), rows}, err
}

func mustRead(t testing.TB, spec ReadSpec) table {
	t.Helper()
	got, err := read(t, spec, testSettings())
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func wantCondition(t testing.TB, err error, condition string, parts ...string) {
	t.Helper()
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || !strings.HasPrefix(failure.Condition, condition) {
		t.Fatalf("got %v, want %s", err, condition)
	}
	for _, part := range parts {
		if !strings.Contains(failure.Message, part) {
			t.Errorf("%q does not mention %q", failure.Message, part)
		}
	}
}

func put(t testing.TB, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}
