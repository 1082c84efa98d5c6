package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// TestCellScripts replays the interpreter's redefinition, survival and fault cases.
func TestCellScripts(t *testing.T) { replayFolder(t, "../../interp/testdata/cells", "") }

// TestScriptsInEveryTier replays the walkthroughs and the cases of typed methods, whose output must not depend on how funcs run.
func TestScriptsInEveryTier(t *testing.T) {
	for name, setting := range map[string]string{"default": "", "native off": "gospark.lambdas.native", "lifting off": "gospark.lambdas.lift"} {
		t.Run(name, func(t *testing.T) {
			replayFolder(t, "../../e2e/walkthroughs", setting)
			replayFolder(t, "../../engine/testdata/cells", setting)
		})
	}
}

// replayFolder runs each script on a kernel of its own. If a setting is switched off, the cells that name it are left out.
func replayFolder(t *testing.T, folder, switchedOff string) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.gos"))
	if len(files) == 0 {
		t.Errorf("%s has no cell scripts", folder)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			script, err := session.ReadScript(file)
			must(t, err)
			n := startKernel(t, folder)
			if switchedOff != "" {
				n.replay(session.Cell{Source: `spark.Conf().Set("` + switchedOff + `", false)`})
			}
			for _, cell := range script.Cells {
				if switchedOff == "" || !strings.Contains(cell.Source, switchedOff) {
					n.replay(cell.Cell)
				}
			}
		})
	}
}

// expectation is what the comments at the end of a cell ask for.
type expectation struct {
	output                    []string
	failure, line, background string
	interrupt                 bool
}

func expectationOf(source string) (e expectation) {
	inOutput := false
	for line := range strings.SplitSeq(source, "\n") {
		switch key, value, _ := strings.Cut(line, ": "); {
		case line == "// Output:":
			inOutput = true
		case line == "// Interrupt":
			e.interrupt = true
		case key == "// Error":
			e.failure = value
		case key == "// Line":
			e.line = value
		case key == "// Background":
			e.background = value
		case inOutput && strings.HasPrefix(line, "//"):
			e.output = append(e.output, strings.TrimPrefix(line[2:], " "))
		}
	}
	return e
}

var (
	firstLocation = regexp.MustCompile(`(?:^|  at )\x1b\[1mIn\[\d+\]:(\d+)`)
	ourFrames     = regexp.MustCompile(`goroutine \d+ \[|\.go:\d+ \+0x|yaegi`)
)

func (n *notebook) replay(cell session.Cell) {
	want := expectationOf(cell.Source)
	request := n.Send(jupyter.Shell, "execute_request", nil, jupyter.Object{"code": cell.Source, "stop_on_error": false})
	if want.interrupt {
		n.until(request, "execute_input")
		time.Sleep(300 * time.Millisecond)
		n.interrupt()
	}
	o := n.finish(request)
	traceback := strings.Join(o.Traceback, "\n")
	line := append(firstLocation.FindStringSubmatch(traceback), "", "")[1]
	switch {
	case want.interrupt != (o.Name == "Interrupted"),
		!want.interrupt && (want.failure == "") != (o.Status == "ok"),
		!strings.Contains(o.Value, want.failure),
		!strings.Contains(o.stderr, want.background),
		want.line != "" && line != want.line,
		ourFrames.MatchString(traceback + o.stderr),
		o.text() != strings.TrimRight(strings.Join(want.output, "\n"), "\n"):
		n.t.Errorf("%s:%d:\n%s\n--- gave:\n%s\n%s%s", cell.Name, cell.FirstLine, cell.Source, o.text(), o.stderr, traceback)
	}
}
