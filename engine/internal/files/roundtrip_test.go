package files

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gospark/plans/types"
)

func optionsOf(text string) map[string]string {
	options := map[string]string{}
	for option := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return options
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	flat, all := mustSchema(t, flatColumns, intervalColumns), mustSchema(t, flatColumns, intervalColumns, nestedColumns)
	cases := []struct {
		format, write, read string
		schema              *types.StructType
	}{
		{"parquet", "", "", all},
		{"parquet", "compression=none maxRecordsPerFile=400", "", all},
		{"parquet", "compression=zstd", "", all},
		{"parquet", "compression=gzip", "", flat},
		{"parquet", "compression=lz4", "", flat},
		{"parquet", "compression=brotli", "", flat},
		{"arrow", "", "", all},
		{"arrow", "compression=zstd", "", flat},
		{"json", "", "", all},
		{"json", "ignoreNullFields=false compression=gzip", "", all},
		{"csv", "", "", flat},
		{"csv", "header=true sep=; compression=gzip", "header=true", flat},
		{"csv", `sep=\t quoteAll=true compression=zstd`, "", flat},
		{"csv", `escape=\`, "", flat},
		{"csv", "nullValue=null encoding=UTF-16", "nullValue=null", flat},
		{"csv", "", "", mustSchema(t, "s string")},
		{"csv", "header=true", "header=true", mustSchema(t, "i int")},
		{"csv", "", "", mustSchema(t, "s string, u string")},
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(c.format, " ", c.write), func(t *testing.T) {
			path, data := filepath.Join(t.TempDir(), "out"), randomTable(uint64(i), c.schema, 1500)
			mustWrite(t, WriteSpec{Format: c.format, Path: path, Options: optionsOf(c.write)}, data, 2)
			spec := ReadSpec{Format: c.format, Paths: []string{path}, Options: optionsOf(c.read)}
			if c.format == "csv" || c.format == "json" {
				spec.Schema = c.schema
			}
			wantSame(t, mustRead(t, spec), data)
		})
	}
}

// Small tables leave the reader little to find the layout from, and often end in a row of nulls.
func TestSmallCSVTablesReadBackWithoutOptions(t *testing.T) {
	for seed := range uint64(300) {
		schema := mustSchema(t, []string{"_c0 string", "_c1 string", "_c2 string"}[:1+seed%3]...)
		path, data := filepath.Join(t.TempDir(), "out"), randomTable(seed, schema, 1+int(seed%4))
		mustWrite(t, WriteSpec{Format: "csv", Path: path}, data, 1)
		if got := mustRead(t, ReadSpec{Format: "csv", Paths: []string{path}}); got.String() != data.String() {
			t.Errorf("got\n%swant\n%s", got, data)
		}
	}
}

func TestLargeParquetColumnsSpanPagesAndGroups(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "out"), randomTable(1, mustSchema(t, "l bigint, list array<smallint>"), 270_000)
	mustWrite(t, WriteSpec{Path: path}, data, 1)
	wantSame(t, mustRead(t, ReadSpec{Paths: []string{path}}), data)
}

func TestNoRowsKeepTheSchema(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "out"), table{schema: mustSchema(t, flatColumns, nestedColumns)}
	mustWrite(t, WriteSpec{Path: path}, data, 3)
	wantSame(t, mustRead(t, ReadSpec{Paths: []string{path}}), data)
}
