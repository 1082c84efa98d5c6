package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/chzyer/readline"

	"gospark/session"
)

// Terminal is the interactive REPL.
type Terminal struct {
	*Console
	keys    *keyboard
	history *session.History
	// reading is held by whoever has the keyboard: the editor, or a cell.
	reading    sync.Mutex
	interrupts chan os.Signal
}

// New uses the process's standard streams, which a session must not have replaced yet.
func New() (*Terminal, error) {
	keys, err := newKeyboard(os.Stdin)
	return &Terminal{Console: NewConsole(), keys: keys, interrupts: make(chan os.Signal, 1)}, err
}

// Run reads and runs cells until Ctrl-D, or until ctx is done.
func (t *Terminal) Run(ctx context.Context, backend Backend, banner string) error {
	defer t.open()()
	t.writeLines(session.Stdout, banner)
	return t.repl(ctx, backend)
}

// open reads the history, and takes over Ctrl-C until release is called.
func (t *Terminal) open() (release func()) {
	signal.Notify(t.interrupts, os.Interrupt, syscall.SIGQUIT)
	var err error
	t.history, err = session.OpenHistory()
	t.warnOfHistory(err)
	return func() { signal.Stop(t.interrupts) }
}

func (t *Terminal) repl(ctx context.Context, backend Backend) error {
	for ctx.Err() == nil {
		source, err := t.readCell(ctx, promptOf(backend), "", backend.Complete)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, readline.ErrInterrupt):
			return err
		case err != nil || strings.TrimSpace(source) == "":
			continue
		}
		if _, err := t.submit(ctx, backend, source); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func nextName(backend Backend) string { return fmt.Sprintf("In[%d]", backend.Count()+1) }
func promptOf(backend Backend) string { return nextName(backend) + ": " }

// submit runs what was typed, and remembers it.
func (t *Terminal) submit(ctx context.Context, backend Backend, source string) (*session.Failure, error) {
	t.warnOfHistory(t.history.Add(strings.TrimRight(source, " \t\n")))
	return t.runCell(ctx, backend, session.Cell{Name: nextName(backend), Source: source})
}

func (t *Terminal) warnOfHistory(err error) {
	if err != nil {
		t.writeLines(session.Stderr, "History will not be saved: "+err.Error())
	}
}

func (t *Terminal) runCell(ctx context.Context, backend Backend, cell session.Cell) (*session.Failure, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if t.keys.takeInterrupt() {
		cancel()
	}
	go func() {
		select {
		case <-t.interrupts:
			t.Write(session.Stderr, "\n") // after the ^C that the terminal echoed
			cancel()
		case <-ctx.Done():
		}
	}()
	result, err := backend.Execute(ctx, cell, t)
	failure, err := t.Report(result, err)
	if failure != nil && slices.Contains([]string{"exit", "quit", "exit()", "quit()"}, strings.TrimSpace(cell.Source)) {
		t.writeLines(session.Stderr, "To leave, press Ctrl-D.")
	}
	return failure, err
}

// Report prints what a Backend's Execute returned, and tells a failed cell from
// a lost session.
func (c *Console) Report(result session.Bundle, err error) (*session.Failure, error) {
	if result != nil {
		c.Display(result)
	}
	if failure, ok := errors.AsType[*session.Failure](err); ok {
		c.Fail(failure)
		return failure, nil
	}
	return nil, err
}

// ReadLine reads a line for a cell, with the terminal's own line editing.
func (t *Terminal) ReadLine(ctx context.Context) (string, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	defer t.keys.until(ctx)()
	line, err := t.keys.line()
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.midLine = false
	}
	return line, err
}

// readCell lets the user edit a cell, which starts as initial.
func (t *Terminal) readCell(ctx context.Context, prompt, initial string, complete func(string) session.Completion) (string, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	defer t.keys.until(ctx)()
	if !t.onScreen[session.Stdout] {
		return t.readPlainly(prompt, initial)
	}
	restore, err := t.rawMode()
	if err != nil {
		return "", err
	}
	e := &editor{buffer: newBuffer(), complete: complete, history: append(slices.Clone(t.history.Cells), ""), recalled: len(t.history.Cells)}
	e.WriteString(initial)
	for err == nil {
		if !t.keys.pending(0) {
			t.setOverlay(t.layout(prompt).editing(e))
		}
		err = t.handleKey(e, restore)
	}
	t.forgetInterrupt()
	restore()
	t.setOverlay(overlay{})
	text := t.layout(prompt).finished(strings.TrimRight(e.text(), "\n"))
	if errors.Is(err, readline.ErrInterrupt) {
		text += "^C"
	}
	t.writeLines(session.Stdout, text)
	if errors.Is(err, errAccepted) {
		return e.text(), nil
	}
	return "", err
}

// forgetInterrupt drops a signal that came when no cell was running.
func (t *Terminal) forgetInterrupt() {
	select {
	case <-t.interrupts:
	default:
	}
}

func (t *Terminal) handleKey(e *editor, restore func()) error {
	key, pasted, err := t.keys.key()
	switch {
	case err != nil:
		return err
	case key == keyPaste:
		e.menu, e.search, e.draft = nil, nil, nil
		e.WriteString(pasted)
	case key == readline.CharCtrlL:
		t.setOverlay(overlay{})
		_, err = t.stdout.WriteString("\x1b[H\x1b[2J")
	case key == readline.CharCtrlZ:
		t.setOverlay(overlay{})
		restore()
		suspend()
		_, err = t.rawMode()
	default:
		return e.press(key, t.keys.pending(0))
	}
	return err
}

func (t *Terminal) layout(prompt string) *layout {
	l := &layout{prompt: prompt, coloured: t.coloured(session.Stdout), overlay: overlay{screen: t.stdout}}
	l.width, l.height = size(t.stdout)
	return l
}

func (t *Terminal) rawMode() (restore func(), err error) {
	fd := int(t.keys.file.Fd())
	state, err := readline.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	_, _ = t.stdout.WriteString(pasteOn)
	return func() {
		_, _ = t.stdout.WriteString(pasteOff)
		_ = readline.Restore(fd, state) // it fails only once the terminal is gone
	}, nil
}

// suspend returns when the shell resumes us, or soon if there is no such shell.
func suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-resumed:
	case <-time.After(time.Second):
	}
}

// readPlainly is for a terminal that cannot move its cursor, or whose output is redirected.
func (t *Terminal) readPlainly(prompt, initial string) (string, error) {
	var draft session.Draft
	var lines []string
	if initial != "" { // it cannot be edited, but it can be added to
		lines, draft = []string{strings.TrimRight(initial, "\n")}, *session.NewDraft(initial)
		t.Write(session.Stderr, prompt+strings.ReplaceAll(lines[0], "\n", "\n"+continuationOf(prompt))+"\n")
		prompt = continuationOf(prompt)
	}
	for {
		t.Write(session.Stderr, prompt)
		line, err := t.keys.line()
		if err != nil {
			return "", err
		}
		lines, prompt = append(lines, line), continuationOf(prompt)
		t.forgetInterrupt()
		if draft.Add(line); draft.Completeness() != session.Incomplete {
			return strings.Join(lines, "\n"), nil
		}
	}
}

func continuationOf(prompt string) string { return fmt.Sprintf("%*s", len(prompt), "...: ") }
