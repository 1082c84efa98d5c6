package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/chzyer/readline"

	"gospark/render"
	"gospark/session"
)

// Classroom is a Backend that knows whether an exercise has an answer.
type Classroom interface {
	Backend
	Answered(exercise string) bool
}

const lessonKeys = "Enter, on a cell's last line, runs it and goes on; you may edit it first. " +
	"Ctrl-C gives you an empty prompt for cells of your own. Ctrl-D there leaves."

// Prose sets Markdown on the screen, between empty lines.
func (c *Console) Prose(markdown string) {
	c.writeLines(session.Stdout, "\n"+render.MarkdownText(markdown, c.Screen())+"\n\n")
}

func (c *Console) remark(text string) {
	screen := c.Screen()
	c.writeLines(session.Stdout, screen.Paint(render.Faint, render.MarkdownText(text, render.Screen{Columns: screen.Columns})))
}

// Teach goes through a lesson, with each of its cells in the editor in turn, and then is the REPL.
func (t *Terminal) Teach(ctx context.Context, class Classroom, lesson session.Lesson) error {
	defer t.open()()
	t.remark(lessonKeys)
	for i := 0; i < len(lesson.Steps); i++ {
		var err error
		switch step := lesson.Steps[i]; {
		case step.Cell == nil:
			t.Prose(step.Prose)
		case step.Exercise != "":
			i++
			err = t.exercise(ctx, class, step, lesson.Steps[i].Cell.Cell)
		default:
			err = t.example(ctx, class, step.Cell)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	t.remark("That is the end of the lesson. Its variables are still here to play with; Ctrl-D exits.")
	return t.repl(ctx, class)
}

// example runs a cell of the lesson. If the student's changes broke it, it comes again as it was.
func (t *Terminal) example(ctx context.Context, backend Backend, cell *session.ScriptCell) error {
	for {
		source, err := t.offer(ctx, backend, cell.Source)
		if err != nil {
			return err
		}
		failure, err := t.submit(ctx, backend, source)
		if err != nil || failure == nil || cell.Expects(failure) || source == cell.Source {
			return err
		}
	}
}

// exercise checks each attempt, until one is right or is the same as the last.
func (t *Terminal) exercise(ctx context.Context, class Classroom, step session.Step, check session.Cell) error {
	for attempt, tried := step.Cell.Source, false; ; tried = true {
		source, err := t.offer(ctx, class, attempt+"\n")
		if err != nil || tried && source == attempt {
			return err
		}
		attempt = source
		failure, err := t.submit(ctx, class, source)
		if failure == nil && err == nil {
			if failure, err = t.runCell(ctx, class, check); failure == nil && class.Answered(step.Exercise) {
				return err
			}
		}
		if err != nil {
			return err
		}
		t.remark(fmt.Sprintf("Change your answer, or press Enter to skip it. For the solution, press Ctrl-C and type `%%solution %s`.", step.Exercise))
	}
}

// offer puts source in the editor and returns what the student makes of it. Ctrl-C sets it aside for a while.
func (t *Terminal) offer(ctx context.Context, backend Backend, source string) (string, error) {
	if session.NewDraft(source).Completeness() == session.Incomplete {
		source += "\n" // which ends a cell magic
	}
	for aside := false; ; {
		initial := source
		if aside {
			initial = ""
		}
		typed, err := t.readCell(ctx, promptOf(backend), initial, backend.Complete)
		switch typed = strings.TrimRight(typed, " \t\n"); {
		case errors.Is(err, readline.ErrInterrupt):
			aside = true
			t.remark("Type cells of your own. Enter alone goes back to the lesson, and Ctrl-D leaves it.")
		case err != nil:
			return "", err
		case typed == "":
			aside = false
		case !aside:
			return typed, nil
		default:
			if _, err := t.submit(ctx, backend, typed); err != nil {
				return "", err
			}
		}
	}
}
