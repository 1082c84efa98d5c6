package session

import (
	"context"
	"go/parser"
	"os"
	"os/exec"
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
