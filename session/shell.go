package session

import (
	"context"
	"go/parser"
	"os"
	"strings"
	"syscall"

	"gospark/engine/cells"
)

// runShell runs `!command`. It fails with the command, so that a script stops.
func (s *Session) runShell(ctx context.Context, c call) (Bundle, error) {
	if s.isNegation(c) {
		c.Source = c.lines[0]
		return s.runGo(ctx, c)
	}
	command := strings.TrimSpace(c.Source)
	if command == "" {
		return nil, c.misuse()
	}
	shell := cells.Command(ctx, command, s.mentioned(command))
	// An interrupt must reach every process of a pipeline.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err := shell.Run()
	if err == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, c.failure("ShellError", "the command failed: "+err.Error())
}

// dollarNames gives the names that text has as $name.
func dollarNames(text string) map[string]bool {
	names := map[string]bool{}
	os.Expand(text, func(name string) string { names[name] = true; return "" })
	return names
}

// mentioned gives what the cells' variables that text names as $name are to a shell.
func (s *Session) mentioned(text string) map[string]string {
	if !strings.Contains(text, "$") {
		return nil
	}
	variables, _ := s.variablesAmong(dollarNames(text))
	addresses := map[string]any{}
	for _, v := range variables {
		addresses[v.Name] = v.Value.Addr().Interface()
	}
	return cells.Environment(addresses)
}

// expand puts mentioned variables in place of their names.
func (s *Session) expand(word string) string {
	values := s.mentioned(word)
	if len(values) == 0 {
		return word
	}
	return os.Expand(word, func(name string) string {
		if value, known := values[name]; known {
			return value
		}
		return "$" + name
	})
}

// isNegation reports whether a line that begins with "!" is Go after all, as
// `!ok` is when ok is a bool, and `!df` is not when df is a DataFrame.
func (s *Session) isNegation(c call) bool {
	if c.argument == "true" || c.argument == "false" {
		return false
	}
	if _, err := parser.ParseExpr(c.lines[0]); err != nil {
		return false
	}
	return s.assistant().IsBool(strings.TrimSpace(c.lines[0]))
}
