package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// labelled makes rows of a value and a key from texts such as "value:key".
func labelled(t testing.TB, rows ...string) table {
	data := table{schema: mustSchema(t, "value string, key string")}
	for _, row := range rows {
		value, key, _ := strings.Cut(row, ":")
		data.rows = append(data.rows, []types.Value{value, key})
	}
	return data
}

func labelsAt(t *testing.T, path string) string {
	t.Helper()
	var labels []string
	for _, row := range mustRead(t, ReadSpec{Paths: []string{path}}).rows {
		labels = append(labels, fmt.Sprint(row[0], ":", row[1]))
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

func wantLabels(t *testing.T, path, want string) {
	t.Helper()
	if got := labelsAt(t, path); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantNoLeftovers(t *testing.T, path string) {
	t.Helper()
	for _, folder := range []string{path, filepath.Dir(path)} {
		if hidden, _ := filepath.Glob(filepath.Join(folder, ".*")); hidden != nil {
			t.Errorf("left %v", hidden)
		}
	}
}

func TestSaveModes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "out")
	testSaveModes(t, path, func() {
		wantNoLeftovers(t, path)
		if _, err := os.Stat(filepath.Join(path, "_SUCCESS")); err != nil {
			t.Error(err)
		}
	})
}

func testSaveModes(t *testing.T, path string, afterEach func()) {
	for _, step := range []struct{ mode, options, row, want string }{
		{"append", "", "1:a", "1:a"},
		{"ignore", "", "2:a", "1:a"},
		{"Append", "", "3:b/=%", "1:a 3:b/=%"},
		{"append", "", "4:a", "1:a 3:b/=% 4:a"},
		{"overwrite", "partitionOverwriteMode=DYNAMIC", "5:a", "3:b/=% 5:a"},
		{"overwrite", "", "6:", "6:"},
	} {
		mustWrite(t, WriteSpec{Path: path, Mode: step.mode, Options: optionsOf(step.options), PartitionBy: []string{"KEY"}}, labelled(t, step.row), 2)
		wantLabels(t, path, step.want)
		afterEach()
	}
}

func TestBadWritesAreRefusedBeforeTheQueryRuns(t *testing.T) {
	root := t.TempDir()
	kept := put(t, filepath.Join(root, "home", "work", "notes"), "mine")
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Chdir(filepath.Dir(put(t, filepath.Join(root, "project", "sub", "file"), "")))
	if err := os.Symlink(root, filepath.Join(root, "project", "link")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		condition string
		spec      WriteSpec
	}{
		{"PATH_ALREADY_EXISTS", WriteSpec{Path: "."}},
		{"UNSUPPORTED_OVERWRITE", WriteSpec{Path: ".", Mode: "overwrite"}},
		{"UNSUPPORTED_OVERWRITE", WriteSpec{Path: "..", Mode: "overwrite"}},
		{"UNSUPPORTED_OVERWRITE", WriteSpec{Path: "../link", Mode: "overwrite"}},
		{"UNSUPPORTED_OVERWRITE", WriteSpec{Path: "~", Mode: "overwrite"}},
		{"PATH_NOT_FOUND", WriteSpec{Mode: "overwrite"}},
		{"TASK_WRITE_FAILED", WriteSpec{Path: kept, Mode: "append"}},
		{"INVALID_SAVE_MODE", WriteSpec{Path: "out", Mode: "replace"}},
		{"INVALID_OPTIONS", WriteSpec{Path: "out", Options: optionsOf("header=true")}},
		{"PARTITION_COLUMN_NOT_FOUND", WriteSpec{Path: "out", PartitionBy: []string{"none"}}},
		{"ALL_PARTITION_COLUMNS", WriteSpec{Path: "out", PartitionBy: []string{"key", "value"}}},
		{"UNSUPPORTED_DATA_TYPE", WriteSpec{Path: "out", Format: "text"}},
	} {
		run := func(context.Context, func(int, func(func(*column.Batch) error) error) error) error {
			return errors.New("the query ran")
		}
		wantCondition(t, Write(t.Context(), c.spec, labelled(t).schema, testSettings(), run), c.condition)
	}
}

var everyWayToChange = []WriteSpec{
	{Mode: "overwrite"}, {Mode: "append"}, {Mode: "overwrite", Options: map[string]string{"partitionOverwriteMode": "dynamic"}},
}

// andThen runs a query, and then another step before the write can commit.
func andThen(query Query, step func() error) Query {
	return func(ctx context.Context, each func(int, func(func(*column.Batch) error) error) error) error {
		return errors.Join(query(ctx, each), step())
	}
}

func TestAnErrorOrInterruptLeavesTheOldData(t *testing.T) {
	path, fresh, failure := filepath.Join(t.TempDir(), "out"), labelled(t, "new:a"), errors.New("failure")
	mustWrite(t, WriteSpec{Path: path, PartitionBy: []string{"key"}}, labelled(t, "old:a"), 1)
	for _, spec := range everyWayToChange {
		spec.Path, spec.PartitionBy = path, []string{"key"}
		ctx, cancel := context.WithCancel(t.Context())
		failed := Write(ctx, spec, fresh.schema, testSettings(), andThen(fresh.query(1), func() error { return failure }))
		interrupted := Write(ctx, spec, fresh.schema, testSettings(), andThen(fresh.query(1), func() error { cancel(); return nil }))
		if cancel(); !errors.Is(failed, failure) || !errors.Is(interrupted, context.Canceled) {
			t.Errorf("got %v and %v", failed, interrupted)
		}
		wantLabels(t, path, "old:a")
		wantNoLeftovers(t, path)
	}
}

func TestAKilledWriterLeavesTheOldData(t *testing.T) {
	const variable = "GOSPARK_TEST_WRITE_AND_WAIT"
	if path := os.Getenv(variable); path != "" {
		fresh := labelled(t, "new:a")
		t.Fatal(Write(t.Context(), WriteSpec{Path: path, Mode: "overwrite"}, fresh.schema, testSettings(), andThen(fresh.query(1), func() error {
			fmt.Println("written")
			_, err := io.Copy(io.Discard, os.Stdin)
			return errors.Join(err, io.EOF)
		})))
	}
	path := filepath.Join(t.TempDir(), "out")
	mustWrite(t, WriteSpec{Path: path}, labelled(t, "old:a"), 1)
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+path)
	_, inErr := writer.StdinPipe()
	output, outErr := writer.StdoutPipe()
	if err := errors.Join(inErr, outErr, writer.Start()); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "written\n" {
		t.Fatalf("the writer said %q", line)
	}
	if err := writer.Process.Kill(); err != nil || writer.Wait() == nil {
		t.Fatalf("the writer was not killed: %v", err)
	}
	wantLabels(t, path, "old:a")
	mustWrite(t, WriteSpec{Path: path, Mode: "overwrite"}, labelled(t, "next:a"), 1)
	wantNoLeftovers(t, path)
}

func TestAFullDiskLeavesTheOldData(t *testing.T) {
	const variable = "GOSPARK_TEST_WRITE_TOO_MUCH"
	if path := os.Getenv(variable); path != "" {
		// A limit on the size of files fails a write as a full disk does. It holds for the whole process.
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}); err != nil {
			t.Fatal(err)
		}
		data := randomTable(1, mustSchema(t, flatColumns), 100)
		for _, format := range []string{"parquet", "csv", "json", "arrow"} {
			err := Write(t.Context(), WriteSpec{Format: format, Path: path, Mode: "overwrite"}, data.schema, testSettings(), data.query(2))
			wantCondition(t, err, "TASK_WRITE_FAILED", "file too large")
		}
		return
	}
	path := filepath.Join(t.TempDir(), "out")
	mustWrite(t, WriteSpec{Path: path}, labelled(t, "old:a"), 1)
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+path)
	if output, err := writer.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	wantLabels(t, path, "old:a")
	wantNoLeftovers(t, path)
}

func TestARetriedTaskAddsNoRowTwice(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "out"), labelled(t, "1:a", "2:a", "3:a")
	run := func(_ context.Context, each func(int, func(func(*column.Batch) error) error) error) error {
		if each(0, func(emit func(*column.Batch) error) error {
			return errors.Join(data.emit(emit), data.emit(emit), io.EOF)
		}) == nil {
			t.Error("the first attempt did not fail")
		}
		return each(0, data.emit)
	}
	if err := Write(t.Context(), WriteSpec{Path: path, Options: optionsOf("maxRecordsPerFile=1")}, data.schema, testSettings(), run); err != nil {
		t.Fatal(err)
	}
	wantLabels(t, path, "1:a 2:a 3:a")
}

func TestWritersAtOnceNeverMix(t *testing.T) {
	testWritersAtOnce(t, func(int) string { return filepath.Join(t.TempDir(), "out") })
}

func testWritersAtOnce(t *testing.T, newPath func(i int) string) {
	for i, want := range [][]string{{"x:a x:x", "y:a y:y"}, {"x:a x:x y:a y:y"}, {"x:a x:x y:y", "x:x y:a y:y"}} {
		spec := everyWayToChange[i]
		spec.Path, spec.PartitionBy = newPath(i), []string{"key"}
		var writers, written sync.WaitGroup
		written.Add(2)
		for _, name := range []string{"x", "y"} {
			data := labelled(t, name+":a", name+":"+name)
			writers.Go(func() {
				together := andThen(data.query(2), func() error { written.Done(); written.Wait(); return nil })
				if err := Write(t.Context(), spec, data.schema, testSettings(), together); err != nil {
					t.Error(err)
				}
			})
		}
		if writers.Wait(); !slices.Contains(want, labelsAt(t, spec.Path)) {
			t.Errorf("%s gave %s", spec.Mode, labelsAt(t, spec.Path))
		}
	}
}

func TestOverwritingWhatIsBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	testOverwritingWhatIsRead(t, path, func() {
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
	})
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is no longer private: %v, %v", info, err)
	}
}

func testOverwritingWhatIsRead(t *testing.T, path string, afterFirstWrite func()) {
	mustWrite(t, WriteSpec{Path: path}, labelled(t, "1:a"), 1)
	afterFirstWrite()
	source := mustOpen(t, ReadSpec{Paths: []string{path}})
	run := func(ctx context.Context, each func(int, func(func(*column.Batch) error) error) error) error {
		rows, err := scanRows(t, source, everything(source, testSettings()))
		return errors.Join(err, table{source.Schema(), append(rows, rows...)}.query(1)(ctx, each))
	}
	if err := Write(t.Context(), WriteSpec{Path: path, Mode: "overwrite"}, source.Schema(), testSettings(), run); err != nil {
		t.Fatal(err)
	}
	wantLabels(t, path, "1:a 1:a")
}
