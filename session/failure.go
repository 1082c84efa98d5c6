package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/engine/cells"
	"gospark/interp"
	"gospark/render"
)

// Names of failures that more than one place needs.
const (
	interrupted = "Interrupted"
	exited      = "Exit"
	usageError  = "UsageError"
)

const (
	shownFrames     = 12
	shownLineBytes  = 160
	shownErrorBytes = 16 << 10
)

// Failure is a failed cell, as users see it.
type Failure struct {
	// Name is Spark's error condition, or a kind such as CompileError.
	Name    string
	Message string
	// Trace lists the user's lines that led to it, innermost first.
	Trace []interp.Location
	// ExitCode is the argument of os.Exit, if Exited.
	ExitCode int
	// More holds further compile errors.
	More []*Failure
}

func (f *Failure) Error() string { return f.Message }

// Exited reports whether the cell called os.Exit.
func (f *Failure) Exited() bool { return f.Name == exited }

func newFailure(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := failureOf(err)
	failure.redactTokens()
	return failure
}

func (f *Failure) redactTokens() {
	f.Message, f.Trace = engine.RedactTokens(f.Message), slices.Clone(f.Trace)
	for i, at := range f.Trace {
		f.Trace[i].Text = engine.RedactTokens(at.Text)
	}
	for _, more := range f.More {
		more.redactTokens()
	}
}

func failureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if cellError, ok := errors.AsType[*interp.Error](err); ok {
		return failureOfCell(cellError)
	}
	if errors.Is(err, context.Canceled) {
		return &Failure{Name: interrupted, Message: "interrupted"}
	}
	return &Failure{Name: "Error", Message: err.Error()}
}

func failureOfCell(err *interp.Error) *Failure {
	f := &Failure{Message: cells.Shorten(err.Message, shownErrorBytes), Trace: err.Trace, ExitCode: err.ExitCode}
	sparkError, fromSpark := err.Value.(*engine.Error)
	switch {
	case err.Kind == interp.Interrupted:
		f.Name = interrupted
	case fromSpark && sparkError != nil:
		f.Name, f.Message = sparkError.Condition, cells.Shorten(sparkError.Error(), shownErrorBytes)
	case err.Kind == interp.CompileError:
		f.Name = "CompileError"
	case err.Kind == interp.Panicked:
		f.Name, f.Message = "Panic", "panic: "+f.Message
	case err.Kind == interp.Exited:
		f.Name = exited
	default:
		f.Name, f.Message = "Error", "error: "+f.Message
	}
	for _, more := range err.More {
		f.More = append(f.More, failureOfCell(more))
	}
	return f
}

// Text is Lines as one text.
func (f *Failure) Text(colour bool) string { return strings.Join(f.Lines(colour), "\n") + "\n" }

// Lines gives the message and the user's lines, with a caret where the column is known.
func (f *Failure) Lines(colour bool) []string {
	paint := func(style, text string) string {
		if !colour {
			return text
		}
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	lines := f.ownLines(paint)
	for _, more := range f.More {
		lines = append(lines, more.ownLines(paint)...)
	}
	return lines
}

func (f *Failure) ownLines(paint func(style, text string) string) []string {
	const red, bold = "31", "1"
	lines := strings.Split(strings.TrimRight(f.Message, "\n"), "\n")
	lines[0] = paint(red, lines[0])
	if len(f.Trace) == 1 && f.Trace[0].Column > 0 && f.Trace[0].Function == "" {
		at := f.Trace[0]
		text, caret := excerpt(at)
		lines[0] = paint(bold, fmt.Sprintf("%s:%d:%d: ", at.Cell, at.Line, at.Column)) + lines[0]
		return append(lines, "    "+text, "    "+strings.Repeat(" ", caret)+paint(red, "^"))
	}
	// Recursion repeats a line.
	frames := slices.Compact(slices.Clone(f.Trace))
	for i, at := range frames {
		if hidden := len(frames) - shownFrames; hidden > 0 && i >= shownFrames/2 && i < shownFrames/2+hidden {
			if i == shownFrames/2 {
				lines = append(lines, fmt.Sprintf("  … %d more calls", hidden))
			}
			continue
		}
		place := fmt.Sprintf("%s:%d", at.Cell, at.Line)
		if at.Function != "" {
			place += ", in " + at.Function
		}
		text, _ := excerpt(at)
		lines = append(lines, "  at "+paint(bold, place), "    "+text)
	}
	return lines
}

// excerpt gives a line without its indentation, cut down to the part around its
// column, and how far into that the column shows.
func excerpt(at interp.Location) (text string, caret int) {
	split := min(max(at.Column-1, 0), len(at.Text))
	before, after := strings.TrimLeft(at.Text[:split], " \t"), strings.TrimRight(at.Text[split:], " \t\r")
	if before == "" {
		after = strings.TrimLeft(after, " \t")
	}
	if len(before) > shownLineBytes {
		before = "…" + strings.ToValidUTF8(before[len(before)-shownLineBytes/2:], "")
	}
	before = strings.ReplaceAll(before, "\t", " ")
	return before + cells.Shorten(after, shownLineBytes), render.TextWidth(before)
}
