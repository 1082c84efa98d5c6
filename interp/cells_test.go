package interp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gospark/interp"
)

// scriptCell is one cell of a file in testdata/cells, with what its comments expect.
type scriptCell struct {
	interp.Cell
	output, failure, background string
	line                        int
	isInterrupted               bool
}

func readScript(t *testing.T, path string) (cells []*scriptCell) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cell *scriptCell
	inOutput := false
	for i, line := range strings.Split(string(text), "\n") {
		key, value, _ := strings.Cut(line, ": ")
		switch {
		case strings.HasPrefix(line, "// %%"):
			cell, inOutput = &scriptCell{Cell: interp.Cell{Name: fmt.Sprint(path, ":", i+1)}}, false
			cells = append(cells, cell)
		case key == "// Output:":
			inOutput = true
		case key == "// Interrupt":
			cell.isInterrupted = true
		case key == "// Error":
			cell.failure = value
		case key == "// Background":
			cell.background = value
		case key == "// Line":
			cell.line, _ = strconv.Atoi(value)
		case inOutput && strings.HasPrefix(line, "// "):
			cell.output += line[len("// "):] + "\n"
		default:
			cell.Source += line + "\n"
		}
	}
	return cells
}

// captured returns what f writes to standard output.
func captured(t *testing.T, f func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(own *os.File) { os.Stdout = own }(os.Stdout)
	os.Stdout = file
	f()
	output, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestCells(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cells/*.gos")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			background := make(chan *interp.Error, 100)
			in := interp.New(interp.Options{Background: func(err *interp.Error) { background <- err }})
			for _, cell := range readScript(t, path) {
				cell.run(t, in)
				if cell.background != "" {
					if got := <-background; !strings.Contains(got.Message, cell.background) {
						t.Errorf("%s: a goroutine failed with %q, want %q", cell.Name, got.Message, cell.background)
					}
				}
				if len(background) > 0 {
					t.Errorf("%s: a goroutine failed with %q", cell.Name, <-background)
				}
			}
		})
	}
}

func (cell *scriptCell) run(t *testing.T, in *interp.Interpreter) {
	limit := time.Minute
	if cell.isInterrupted {
		limit = 150 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var err error
	output := captured(t, func() {
		var result interp.Result
		if result, err = in.Run(ctx, cell.Cell); result.Values != nil {
			fmt.Println(result.Values...)
		}
	})
	if output != cell.output {
		t.Errorf("%s: got output\n%swant\n%s", cell.Name, output, cell.output)
	}
	failure, failed := errors.AsType[*interp.Error](err)
	switch {
	case failed != (cell.failure != "" || cell.isInterrupted):
		t.Errorf("%s: got error %v, want %q", cell.Name, err, cell.failure)
	case !failed:
	case cell.isInterrupted != (failure.Kind == interp.Interrupted) || !strings.Contains(failure.Message, cell.failure):
		t.Errorf("%s: got error %q, want %q", cell.Name, failure.Message, cell.failure)
	case cell.line > 0 && (len(failure.Trace) == 0 || failure.Trace[0].Line != cell.line):
		t.Errorf("%s: got trace %v, want line %d", cell.Name, failure.Trace, cell.line)
	}
}
