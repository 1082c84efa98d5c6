package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gospark/plans/types"
)

// runPeers runs testdata/peers.py with the Python in GOSPARK_PYTHON, which needs pyarrow, duckdb and polars.
func runPeers(t *testing.T, args ...string) {
	t.Helper()
	python := os.Getenv("GOSPARK_PYTHON")
	if python == "" {
		t.Skip("GOSPARK_PYTHON is not set")
	}
	if output, err := exec.CommandContext(t.Context(), python, append([]string{"testdata/peers.py"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestPeersReadWhatWeWriteAndWeReadWhatTheyWrite(t *testing.T) {
	folder := t.TempDir()
	tables := map[string]table{
		"all": randomTable(1, mustSchema(t, flatColumns, nestedColumns), 2500), "flat": randomTable(2, mustSchema(t, flatColumns), 2500),
	}
	mustWrite(t, WriteSpec{Path: folder + "/parquet"}, tables["all"], 1)
	mustWrite(t, WriteSpec{Path: folder + "/flat"}, tables["flat"], 1)
	mustWrite(t, WriteSpec{Path: folder + "/flat-arrow", Format: "arrow"}, tables["flat"], 1)
	mustWrite(t, WriteSpec{Path: folder + "/arrow", Format: "arrow"}, tables["all"], 1)
	mustWrite(t, WriteSpec{Path: folder + "/csv", Format: "csv", Options: optionsOf("header=true")}, tables["flat"], 1)
	mustWrite(t, WriteSpec{Path: folder + "/json", Format: "json"}, tables["flat"], 1)
	runPeers(t, "rewrite", folder)
	paths, _ := filepath.Glob(folder + "/*-*.*")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			columns, _, _ := strings.Cut(filepath.Base(path), "-")
			spec := ReadSpec{Format: filepath.Ext(path)[1:], Paths: []string{path}}
			if spec.Format == "csv" {
				spec.Schema, spec.Options = tables[columns].schema, optionsOf("header=true")
			}
			wantSame(t, mustRead(t, spec), tables[columns])
		})
	}
	want := "struct<u8:smallint,u32:bigint,u64:decimal(20,0),nanos:timestamp,millis:timestamp_ntz,time:string,half:float,nothing:void,id:string>\n" +
		"255 | 4294967295 | 18446744073709551615 | 1969-12-31 23:59:59.999999 | 1970-01-01 00:00:00.001 | '01:02:03.5' | 1.5 | NULL | " +
		"'00010203-0405-0607-0809-0a0b0c0d0e0f'\n"
	if got := mustRead(t, ReadSpec{Paths: []string{folder + "/foreign.parquet"}}).String(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPeersWriteORCThatWeRead(t *testing.T) {
	folder := t.TempDir()
	mustWrite(t, WriteSpec{Path: folder + "/parquet"}, randomTable(1, mustSchema(t, flatColumns, nestedColumns), 5000), 1)
	runPeers(t, "orc", folder)
	want := mustRead(t, ReadSpec{Paths: []string{folder + "/want.parquet"}})
	paths, _ := filepath.Glob(folder + "/all-*.orc")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { wantSame(t, mustRead(t, ReadSpec{Format: "orc", Paths: []string{path}}), want) })
	}
	for _, codec := range []string{"uncompressed", "zlib"} {
		sound, err := os.ReadFile(folder + "/small-" + codec + ".orc")
		if err != nil || len(paths) == 0 {
			t.Fatal("pyarrow wrote no files: ", err)
		}
		testDamage(t, "orc", folder+"/damaged.orc", sound, 1000)
	}
}

// TestParquetFilesReadAsInPyarrow takes the files in the folder that GOSPARK_PARQUET_FILES names, such as Apache's parquet-testing/data.
func TestParquetFilesReadAsInPyarrow(t *testing.T) {
	folder := os.Getenv("GOSPARK_PARQUET_FILES")
	if folder == "" {
		t.Skip("GOSPARK_PARQUET_FILES is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.parquet"))
	copies := t.TempDir()
	runPeers(t, append([]string{"copy", copies}, paths...)...)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := mustRead(t, ReadSpec{Format: "arrow", Paths: []string{filepath.Join(copies, filepath.Base(path)+".arrow")}})
			got := mustRead(t, ReadSpec{Paths: []string{path}})
			for i, field := range got.schema.Fields {
				if field.DataType != types.Timestamp {
					continue
				}
				// INT96 is an instant to Spark. To pyarrow it has no zone, and overflows in the last years that Spark can write.
				want.schema.Fields[i].DataType = types.Timestamp
				for row, values := range got.rows {
					if micros, _ := values[i].(int64); micros > 1<<62 {
						want.rows[row][i] = micros
					}
				}
			}
			wantSame(t, got, want)
		})
	}
}
