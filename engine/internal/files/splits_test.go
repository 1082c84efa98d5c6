package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gospark/engine/internal/scan"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func mustOpen(t testing.TB, spec ReadSpec) scan.Source {
	t.Helper()
	source, err := Open(t.Context(), spec, testSettings())
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestLargeTextIsSplitBetweenRecords(t *testing.T) {
	lookalike := strings.Repeat("\n1,looks like a record", 20)
	for _, c := range []struct{ name, format, record, text string }{
		{"no quotes", "csv", "%d,%s\r\n", strings.Repeat("é", 200)},
		{"line breaks in quotes", "csv", "%d,\"%s\"\n", lookalike},
		{"a backslash escape", "csv", "%d,\"%s\\\"\"\n", lookalike},
		{"lines", "json", "{\"_c0\":%d,\"_c1\":\"%s\"}\n", strings.Repeat("é}", 130)},
		{"pretty objects", "json", "{\n\"_c0\": %d,\n\"_c1\": \"%s\"\n}\n", strings.Repeat("x", 400)},
	} {
		t.Run(c.name, func(t *testing.T) {
			const count = 8000
			var text strings.Builder
			for i := range count {
				fmt.Fprintf(&text, c.record, i, c.text)
			}
			path := put(t, filepath.Join(t.TempDir(), "data"), "\uFEFF"+text.String())
			source := mustOpen(t, ReadSpec{Format: c.format, Paths: []string{path}, Schema: mustSchema(t, "_c0 int, _c1 string")})
			request := everything(source, testSettings())
			splits, _ := source.Splits(t.Context(), request)
			rows, err := scanRows(t, source, request)
			if err != nil || len(rows) != count || len(splits) < 2 {
				t.Fatalf("got %d rows in %d splits: %v", len(rows), len(splits), err)
			}
			for i, row := range rows {
				if row[0] != int64(i) || strings.TrimSuffix(row[1].(string), `"`) != c.text {
					t.Fatalf("row %d is %v", i, row)
				}
			}
		})
	}
}

func TestTheLastLineDecidesTheType(t *testing.T) {
	const count = 300_000
	for _, c := range []struct{ format, options, line, last, want string }{
		{"csv", "inferSchema=true", "12345,12345\n", "01234,1.5", "struct<_c0:string,_c1:double>"},
		{"json", "", "{\"a\":12345}\n", `{"a":1.5,"b":true}`, "struct<a:double,b:boolean>"},
	} {
		path := put(t, filepath.Join(t.TempDir(), "data"), strings.Repeat(c.line, count)+c.last)
		if got := mustOpen(t, ReadSpec{Format: c.format, Paths: []string{path}, Options: optionsOf(c.options)}).Schema().SimpleString(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	path := put(t, filepath.Join(t.TempDir(), "data"), strings.Repeat("12345,12345\r\n", count)+"1,x\r\n")
	_, err := read(t, ReadSpec{Format: "csv", Paths: []string{path}, Schema: mustSchema(t, "a int, b int")}, testSettings())
	wantCondition(t, err, "MALFORMED_RECORD_IN_PARSING", fmt.Sprintf("line %d:", count+1))
}

// filtered returns the rows that a source gives when told that a column is compared with a value.
func filtered(t *testing.T, source scan.Source, position int, op expr.ComparisonOp, value types.Value) int {
	t.Helper()
	request := everything(source, testSettings())
	request.Attributes = expr.AttributesOf(source.Schema())
	left := request.Attributes[position]
	request.Filters = []expr.Expr{&expr.Comparison{Op: op, Left: left, Right: expr.NewLiteral(value, left.DataType)}}
	rows, err := scanRows(t, source, request)
	if err != nil {
		t.Fatal(err)
	}
	return len(rows)
}

func TestFiltersSkipRowGroupsAndFolders(t *testing.T) {
	data := table{schema: mustSchema(t, "n int, s string, k int")}
	for i := range int64(40) {
		data.rows = append(data.rows, []types.Value{i, fmt.Sprint("s", i/10), i / 20})
	}
	path := filepath.Join(t.TempDir(), "out")
	mustWrite(t, WriteSpec{Path: path, PartitionBy: []string{"k"}}, data, 4)
	source := mustOpen(t, ReadSpec{Paths: []string{path}})
	got := []int{
		filtered(t, source, 0, expr.Lt, int64(10)), filtered(t, source, 0, expr.Le, int64(10)), filtered(t, source, 0, expr.Gt, int64(39)),
		filtered(t, source, 1, expr.Eq, "s2"), filtered(t, source, 1, expr.Eq, nil),
	}
	if fmt.Sprint(got) != "[10 20 0 10 0]" {
		t.Errorf("got %v rows", got)
	}
	if statistics := source.Statistics(); fmt.Sprint(statistics.Rows, statistics.Columns) != "40 [{40 0 0 39 true} {4 0 s0 s3 true} {2 0 <nil> <nil> false}]" {
		t.Errorf("got %v", statistics)
	}
	os.RemoveAll(filepath.Join(path, "k=0"))
	if rows := filtered(t, source, 2, expr.Eq, int64(1)); rows != 20 {
		t.Errorf("got %d rows of one folder", rows)
	}
}

func TestSchemasOfFilesAreMerged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	add := func(folder, ddl string, row ...types.Value) {
		mustWrite(t, WriteSpec{Path: filepath.Join(path, folder)}, table{mustSchema(t, ddl), [][]types.Value{row}}, 1)
	}
	add("v=1", "a int, d decimal(4,1), s struct<x:float>", int64(1), types.Int128Of(15), []types.Value{0.5})
	add("v=2", "A bigint, d decimal(30,2), s struct<y:string,x:double>, b string", int64(2), types.Int128Of(7), []types.Value{"y", 1.5}, "b")
	want := "struct<a:bigint,d:decimal(30,2),s:struct<x:double,y:string>,b:string,v:int>\n1 | 1.50 | {0.5, NULL} | NULL | 1\n2 | 0.07 | {1.5, 'y'} | 'b' | 2\n"
	if got := mustRead(t, ReadSpec{Paths: []string{path}}).String(); got != want {
		t.Errorf("got\n%s", got)
	}
	_, err := read(t, ReadSpec{Paths: []string{path}, Options: optionsOf("mergeSchema=false")}, testSettings())
	wantCondition(t, err, "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "`a`", "BIGINT")
	add("v=3", "a string", "x")
	_, err = read(t, ReadSpec{Paths: []string{path}}, testSettings())
	wantCondition(t, err, "CANNOT_MERGE_SCHEMAS", "v=3")
}

func TestOnlyKnownWritersAreTrustedToCountNulls(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "out")
	mustWrite(t, WriteSpec{Path: folder}, labelled(t, "1:a"), 1)
	path, content := onlyPart(t, folder)
	for writer, trusted := range map[string]bool{"Go-Spark": true, "Stranger": false} {
		put(t, path, strings.Replace(string(content), "Go-Spark", writer, 1))
		if got := mustOpen(t, ReadSpec{Paths: []string{path}}).Statistics().Columns[0].NeverNull; got != trusted {
			t.Errorf("a column from %s is taken to have no null: %t", writer, got)
		}
	}
}
