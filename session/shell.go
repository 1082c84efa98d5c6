package session

import (
	"context"
	"fmt"
	"go/parser"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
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
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	shell.Env = os.Environ()
	for name, value := range s.mentioned(command) {
		shell.Env = append(shell.Env, name+"="+value)
	}
	shell.Stdout, shell.Stderr = os.Stdout, os.Stderr
	// An interrupt must reach every process of a pipeline.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err := shell.Run()
	if err == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, c.failure("ShellError", "the command failed: "+err.Error())
}

// mentioned gives the cells' strings and numbers that text names as $name, unless the environment has
// that name. A shell gets them as variables, so that it never reads a value as code.
func (s *Session) mentioned(text string) map[string]string {
	names, values := map[string]bool{}, map[string]string{}
	os.Expand(text, func(name string) string { names[name] = true; return "" })
	if len(names) == 0 {
		return nil
	}
	for _, v := range s.interp.Variables() {
		if _, taken := os.LookupEnv(v.Name); taken || !names[v.Name] {
			continue
		}
		switch value := v.Value; {
		case value.Kind() == reflect.String:
			values[v.Name] = value.String()
		case value.CanInt():
			values[v.Name] = fmt.Sprint(value.Int())
		case value.CanFloat():
			values[v.Name] = fmt.Sprint(value.Float())
		}
	}
	return values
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
