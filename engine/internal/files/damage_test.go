package files

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gospark/plans/sqlerr"
)

// onlyPart returns the path and content of the one data file in a folder.
func onlyPart(t testing.TB, folder string) (string, []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	if len(paths) != 1 {
		t.Fatalf("%s has the parts %v", folder, paths)
	}
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return paths[0], content
}

func wantNoFault(t testing.TB, err error) {
	t.Helper()
	if failure, named := errors.AsType[*sqlerr.Error](err); err != nil && (!named || failure.Condition == "INTERNAL_ERROR") {
		t.Fatal(err)
	}
}

func TestDamagedFilesFailCleanly(t *testing.T) {
	for _, spec := range []WriteSpec{
		{Format: "parquet"}, {Format: "arrow"}, {Format: "arrow", Options: optionsOf("compression=lz4")},
		{Format: "json", Options: optionsOf("compression=gzip")}, {Format: "json", Options: optionsOf("compression=zstd")},
	} {
		spec.Path = filepath.Join(t.TempDir(), "out")
		mustWrite(t, spec, randomTable(1, mustSchema(t, flatColumns, nestedColumns), 20), 1)
		path, sound := onlyPart(t, spec.Path)
		testDamage(t, spec.Format, path, sound, 150)
	}
}

// testDamage puts cut and changed copies of a sound file at path.
func testDamage(t *testing.T, format, path string, sound []byte, rounds int) {
	r := rand.New(rand.NewPCG(1, 2))
	for range rounds {
		put(t, path, string(sound[:1+r.IntN(len(sound)-1)]))
		_, err := read(t, ReadSpec{Format: format, Paths: []string{path}}, testSettings())
		wantCondition(t, err, "FAILED_READ_FILE", path)

		damaged := slices.Clone(sound)
		damaged[r.IntN(len(sound))] ^= byte(1 + r.IntN(255))
		put(t, path, string(damaged))
		_, err = read(t, ReadSpec{Format: format, Paths: []string{path}}, testSettings())
		wantNoFault(t, err)
	}
}

func TestFilesThatChangeOrVanishAfterOpen(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), "a.csv"), "1\n")
	source, err := Open(t.Context(), ReadSpec{Format: "csv", Paths: []string{path}}, testSettings())
	if err != nil {
		t.Fatal(err)
	}
	put(t, path, "1\n2\n")
	_, err = scanRows(t, source, everything(source, testSettings()))
	wantCondition(t, err, "FAILED_READ_FILE", "has changed")
	os.Remove(path)
	_, err = scanRows(t, source, everything(source, testSettings()))
	wantCondition(t, err, "FAILED_READ_FILE.FILE_NOT_EXIST")
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	for mention, spec := range map[string]ReadSpec{
		"a pipe":  {Format: "csv", Paths: []string{pipe}},
		"hdfs://": {Paths: []string{"hdfs://cluster/key"}},
		"avro":    {Format: "avro"},
		"cvs":     {Format: "cvs"},
	} {
		_, err := Open(t.Context(), spec, testSettings())
		wantCondition(t, err, "", mention)
	}
}

func TestIdentityFollowsFilesAndOptions(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), "a.csv"), "1\n")
	identity := func(options string) string {
		opened, err := Open(t.Context(), ReadSpec{Format: "csv", Paths: []string{path}, Options: optionsOf(options)}, testSettings())
		if err != nil {
			t.Fatal(err)
		}
		return opened.(*source).Identity()
	}
	first := identity("nullValue=x")
	if identity("NULLVALUE=x") != first || identity("nullValue=1") == first {
		t.Error("the identity does not follow the options")
	}
	if put(t, path, "22\n"); identity("nullValue=x") == first {
		t.Error("the identity does not follow the file")
	}
}

// fuzz reads arbitrary content with each set of options, with and without a schema, starting from the given files.
func fuzz(f *testing.F, format, ddl string, options []string, seeds ...string) {
	for _, seed := range seeds {
		for choice := range 2 * len(options) {
			f.Add(seed, uint8(choice))
		}
	}
	path, schema := filepath.Join(f.TempDir(), "data"), mustSchema(f, ddl)
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		spec := ReadSpec{Format: format, Paths: []string{put(t, path, content)}, Options: optionsOf(options[int(choice)%len(options)])}
		spec.Notice = func(string) {}
		if int(choice)/len(options)%2 == 1 {
			spec.Schema = schema
		}
		source, err := Open(t.Context(), spec, testSettings())
		// A few bytes of a binary format can stand for any number of rows.
		if err == nil && source.Statistics().Rows < 1e5 {
			_, err = scanRows(t, source, everything(source, testSettings()))
		}
		wantNoFault(t, err)
	})
}

func FuzzCSV(f *testing.F) {
	options := []string{
		"", "header=true inferSchema=true", "header=true inferSchema=true mode=PERMISSIVE", "inferSchema=true mode=DROPMALFORMED multiLine=false",
		"sep=:: comment=# nullValue=- mode=PERMISSIVE", `escape=\ lineSep=! header=true`,
	}
	fuzz(f, "csv", "a decimal(5,2), b timestamp, day date, _corrupt_record string", options,
		strings.Repeat("-12.50,2024-03-05 10:00,1999-12-31\n", 4), "a,b\n1,\"x\"\"\ny\"\r\n", "Title\n\nid;price;day\n1;1.234,5;25.12.2024 10:00\n;;\n", `"a\"b"::#`)
}

func FuzzJSON(f *testing.F) {
	options := []string{"", "mode=PERMISSIVE", "mode=DROPMALFORMED inferTimestamp=true prefersDecimal=true"}
	fuzz(f, "json", "a array<double>, b struct<c:binary>, m map<int,date>, _corrupt_record string", options,
		strings.Repeat(`{"n":-12.5,"text":"some words","yes":true,"a":null}`+"\n", 4), `{"a":[1,2.5e3,null],"b":{"c":"\u00e9\ud83d\ude00"}}`+"\n{'a':[]}", "[\n{\"a\":12345678901234567890},\n{\"a\":true}]")
}

func fuzzBinary(f *testing.F, format string) {
	spec := WriteSpec{Format: format, Path: filepath.Join(f.TempDir(), "out"), Options: optionsOf("compression=none")}
	mustWrite(f, spec, randomTable(1, mustSchema(f, "i int, s string, m map<string,array<boolean>>"), 9), 1)
	_, sound := onlyPart(f, spec.Path)
	fuzz(f, format, "i bigint, m map<string,array<boolean>>", []string{""}, string(sound))
}

func FuzzParquet(f *testing.F) { fuzzBinary(f, "parquet") }
func FuzzArrow(f *testing.F)   { fuzzBinary(f, "arrow") }
