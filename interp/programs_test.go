package interp_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gospark/interp"
)

// compareWithGo runs a program compiled and interpreted, and wants the same output and status.
func compareWithGo(t *testing.T, path string, arguments ...string) {
	compareRunWithGo(t, path, arguments, func(in *interp.Interpreter, program interp.Cell) error {
		return in.RunProgram(t.Context(), program, arguments)
	})
}

func compareRunWithGo(t *testing.T, path string, arguments []string, run func(*interp.Interpreter, interp.Cell) error) {
	binary := filepath.Join(t.TempDir(), "program")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.Command(binary, arguments...)
	want, _ := command.Output() // The status is compared below.
	want = fmt.Appendln(want, "status", command.ProcessState.ExitCode())

	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got := captured(t, func() {
		err = run(interp.New(interp.Options{}), interp.Cell{Name: path, Source: string(source)})
	})
	status := 0
	if failure, ok := errors.AsType[*interp.Error](err); ok {
		status = map[interp.ErrorKind]int{interp.CompileError: 1, interp.Panicked: 2, interp.Exited: failure.ExitCode}[failure.Kind]
	}
	gotLines, wantLines := strings.Split(got+fmt.Sprintln("status", status), "\n"), strings.Split(string(want), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d of the output (the run ended with %v):\n got %s\nwant %s", i+1, err, gotLines[i], wantLines[i])
			if len(gotLines) != len(wantLines) {
				return
			}
		}
	}
}

func TestProgramsBehaveAsCompiled(t *testing.T) {
	paths, _ := filepath.Glob("testdata/programs/*.go")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { compareWithGo(t, path, "-count=3", "rest") })
	}
}
