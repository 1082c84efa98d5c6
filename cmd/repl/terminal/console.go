// Package terminal shows a session's events as text, and reads cells with a
// multi-line editor. It may import session and render.
package terminal

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"gospark/render"
	"gospark/session"
)

// Backend runs cells: a session in this process, or a kernel's.
type Backend interface {
	// Execute fails with a *session.Failure; any other error ends the session.
	Execute(ctx context.Context, cell session.Cell, front session.Frontend) (session.Bundle, error)
	Complete(source string) session.Completion
	// Count is the number of cells that have run.
	Count() int
}

// Console writes results to standard output, and errors and progress to
// standard error. Make it before a session replaces those.
type Console struct {
	stdout, stderr *os.File

	mu sync.Mutex
	// midLine is set when the last text on the screen had no newline.
	midLine bool
	// overlay is what stays below the output: progress bars, or the editor.
	overlay overlay
	// onScreen says which streams are a terminal.
	onScreen map[session.Stream]bool
}

// NewConsole uses the process's standard streams.
func NewConsole() *Console {
	return &Console{
		stdout: os.Stdout, stderr: os.Stderr,
		onScreen: map[session.Stream]bool{session.Stdout: isScreen(os.Stdout), session.Stderr: isScreen(os.Stderr)},
	}
}

func isScreen(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (c *Console) coloured(stream session.Stream) bool {
	return c.onScreen[stream] && os.Getenv("NO_COLOR") == ""
}

func (c *Console) file(stream session.Stream) *os.File {
	if stream == session.Stderr {
		return c.stderr
	}
	return c.stdout
}

// Write prints text above the overlay.
func (c *Console) Write(stream session.Stream, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.onScreen[stream] || text == "" {
		_, _ = c.file(stream).WriteString(text)
		return
	}
	shown := c.overlay
	c.show(overlay{})
	_, _ = c.file(stream).WriteString(text)
	c.midLine = !strings.HasSuffix(text, "\n")
	c.show(shown)
}

// writeLines prints text on lines of its own.
func (c *Console) writeLines(stream session.Stream, text string) {
	c.mu.Lock()
	if c.midLine && c.onScreen[stream] {
		text = "\n" + text
	}
	c.mu.Unlock()
	c.Write(stream, strings.TrimSuffix(text, "\n")+"\n")
}

// Display prints a value's plain form. The picture beside a plan's text has none.
func (c *Console) Display(bundle session.Bundle) {
	if text := bundle["text/plain"]; text != "" || bundle["image/svg+xml"] == "" {
		c.writeLines(session.Stdout, text)
	}
}

// Screen describes standard output.
func (c *Console) Screen() render.Screen {
	if !c.onScreen[session.Stdout] {
		return render.Screen{}
	}
	width, _ := size(c.stdout)
	return render.Screen{Columns: width, Colour: c.coloured(session.Stdout)}
}

// Fail prints a failure.
func (c *Console) Fail(failure *session.Failure) {
	c.writeLines(session.Stderr, failure.Text(c.coloured(session.Stderr)))
}

// Progress draws bars, but only on a terminal, from which they can be erased.
func (c *Console) Progress(bars session.Bundle) {
	if !c.onScreen[session.Stderr] {
		return
	}
	next := overlay{screen: c.stderr}
	width, _ := size(c.stderr)
	for line := range strings.Lines(bars["text/plain"]) {
		line = strings.TrimSuffix(line, "\n")
		next.rows = append(next.rows, line[:min(len(line), width-1)])
	}
	if len(next.rows) > 0 {
		next.rows = append(next.rows, "")
		next.cursorRow = len(next.rows) - 1
	}
	c.setOverlay(next)
}

// ReadLine gives the end of input: only a Terminal can ask.
func (c *Console) ReadLine(context.Context) (string, error) { return "", io.EOF }

// overlay is rows that each fit the screen's width, and a cursor among them.
type overlay struct {
	screen                  *os.File
	rows                    []string
	cursorRow, cursorColumn int
}

func (c *Console) setOverlay(next overlay) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.show(next)
}

// show replaces the overlay in one write, so that it does not flicker.
func (c *Console) show(next overlay) {
	var text strings.Builder
	screen := next.screen
	if len(c.overlay.rows) > 0 {
		screen = c.overlay.screen
		text.WriteString("\r" + move(c.overlay.cursorRow, 'A') + "\x1b[J")
	}
	if len(next.rows) > 0 {
		if c.midLine {
			text.WriteString("\n")
			c.midLine = false
		}
		text.WriteString(strings.Join(next.rows, "\n"))
		text.WriteString("\r" + move(len(next.rows)-1-next.cursorRow, 'A') + move(next.cursorColumn, 'C'))
	}
	if c.overlay = next; text.Len() > 0 {
		_, _ = screen.WriteString(text.String())
	}
}

func move(distance int, direction byte) string {
	if distance == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", distance, direction)
}

func size(screen *os.File) (width, height int) {
	width, height, err := term.GetSize(int(screen.Fd()))
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}
