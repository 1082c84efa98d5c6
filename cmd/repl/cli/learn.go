package cli

import (
	"context"
	"fmt"
	"strings"

	"gospark/cmd/repl/terminal"
	"gospark/session"
)

// learn goes through a lesson, or lists the lessons.
func (o *options) learn(ctx context.Context, interactive bool) error {
	if len(o.operands) == 0 {
		return listLessons()
	}
	lesson, err := session.FindLesson(o.operands[0])
	if err != nil {
		return err
	}
	console := terminal.NewConsole()
	var t *terminal.Terminal
	if interactive {
		if t, err = terminal.New(); err != nil {
			return err
		}
	}
	backend, _, err := o.open(session.Options{CaptureOutput: interactive, CaptureInput: interactive})
	if err != nil {
		return err
	}
	defer backend.Close()
	if interactive {
		return t.Teach(ctx, backend.(terminal.Classroom), lesson)
	}
	return recite(ctx, lesson, backend, console)
}

func listLessons() error {
	lessons, err := session.Lessons()
	if err != nil {
		return err
	}
	for _, lesson := range lessons {
		fmt.Printf("  %s  %s\n", lesson.Number, strings.TrimPrefix(lesson.Title, "Lesson "+lesson.Number+": "))
	}
	fmt.Println("\nBegin with `gospark learn 0`.")
	return nil
}

// recite runs a lesson straight through, for want of a keyboard.
func recite(ctx context.Context, lesson session.Lesson, backend terminal.Backend, console *terminal.Console) error {
	for _, step := range lesson.Steps {
		if step.Cell == nil {
			console.Prose(step.Prose)
			continue
		}
		console.Prose("```\n" + step.Cell.Source + "\n```")
		failure, err := console.Report(backend.Execute(ctx, step.Cell.Cell, console))
		if err != nil {
			return err
		}
		if failure != nil && !step.Cell.Expects(failure) {
			return exitStatus(1)
		}
	}
	return nil
}
