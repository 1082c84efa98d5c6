//go:build gotests

// Package gotests runs the `// run` programs of a Go distribution's test
// folder, in place, on the interpreter.
package gotests

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gospark/interp"
)

const (
	programVariable = "GOSPARK_TEST_PROGRAM"
	timeLimit       = 5 * time.Second
	// The share of the programs that must pass.
	wantPassed, outOf = 279, 285
	refusedStatus     = 3
)

// TestMain makes this binary the interpreter too, so that each program has its own process.
func TestMain(m *testing.M) {
	path := os.Getenv(programVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	seconds := uint64(timeLimit.Seconds()) + 1
	source, err := os.ReadFile(path)
	if err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: seconds, Max: seconds})); err == nil {
		err = interp.New(interp.Options{}).RunProgram(context.Background(), interp.Cell{Name: path, Source: string(source)}, nil)
	}
	if failure, ok := errors.AsType[*interp.Error](err); ok {
		fmt.Fprintln(os.Stderr, failure.Message, failure.Trace[:min(len(failure.Trace), 2)])
		if failure.Kind == interp.CompileError {
			os.Exit(refusedStatus)
		}
	}
	if err != nil {
		os.Exit(1)
	}
}

// testFolder finds an installed Go's test folder. A downloaded toolchain has none.
func testFolder(t *testing.T) string {
	roots := []string{os.Getenv("GOROOT")}
	for _, directory := range filepath.SplitList(os.Getenv("PATH")) {
		if binary, err := filepath.EvalSymlinks(filepath.Join(directory, "go")); err == nil {
			roots = append(roots, filepath.Dir(filepath.Dir(binary)))
		}
	}
	for _, root := range roots {
		if _, err := os.Stat(filepath.Join(root, "test", "typeparam")); err == nil {
			return filepath.Join(root, "test")
		}
	}
	t.Skip("no Go on the PATH has a test folder")
	return ""
}

// isSelected picks the plain `// run` programs that do not look beneath the language.
func isSelected(path string) bool {
	source, err := os.ReadFile(path)
	if first, _, _ := strings.Cut(string(source), "\n"); err != nil || first != "// run" || strings.Contains(string(source), "//go:build") {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
	if err != nil {
		return false
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		first, _, _ := strings.Cut(imported, "/")
		if imported == "os/exec" || slices.Contains([]string{"unsafe", "C", "runtime", "syscall", "net", "internal"}, first) {
			return false
		}
	}
	return true
}

type outcome int

const (
	passed outcome = iota
	refused
	tooSlow
	wrong
)

// run gives a program ample time, and judges its speed by CPU time, which other work does not change.
func run(t *testing.T, path string) (outcome, string) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*timeLimit)
	defer cancel()
	command := exec.CommandContext(ctx, os.Args[0])
	command.Env, command.Dir = append(os.Environ(), programVariable+"="+path, "GOMAXPROCS=1"), t.TempDir()
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out") // Most print nothing.
	// The CPU limit kills by a coarser clock than the one that is reported.
	wasKilled := command.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
	switch used := command.ProcessState.UserTime() + command.ProcessState.SystemTime(); {
	case command.ProcessState.ExitCode() == refusedStatus:
		return refused, string(output)
	case wasKilled || used > timeLimit:
		return tooSlow, fmt.Sprint("it used ", used)
	case err != nil || string(output) != string(want):
		return wrong, fmt.Sprintf("%v\n%.2000s", err, output)
	}
	return passed, ""
}

func TestRunPrograms(t *testing.T) {
	folder := testFolder(t)
	var mutex sync.Mutex
	var counts [wrong + 1]int
	t.Cleanup(func() {
		total := counts[passed] + counts[refused] + counts[tooSlow] + counts[wrong]
		t.Logf("%d of %d passed; %d refused, %d too slow, %d wrong", counts[passed], total, counts[refused], counts[tooSlow], counts[wrong])
		if counts[passed]*outOf < wantPassed*total {
			t.Errorf("fewer than %d in %d passed", wantPassed, outOf)
		}
	})
	for _, directory := range []string{".", "ken", "chan", "interface", "typeparam"} {
		paths, _ := filepath.Glob(filepath.Join(folder, directory, "*.go")) // The pattern is well formed.
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !isSelected(path) }) {
			t.Run(strings.TrimPrefix(path, folder+"/"), func(t *testing.T) {
				t.Parallel()
				result, detail := run(t, path)
				mutex.Lock()
				defer mutex.Unlock()
				if counts[result]++; result == wrong {
					t.Error(detail)
				} else if result != passed {
					t.Skip(detail)
				}
			})
		}
	}
}
