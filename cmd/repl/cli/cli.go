// Package cli is the gospark command: its options, and the ways to feed cells
// to a session. It may import the rest of cmd/repl, and session.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"gospark/cmd/repl/attach"
	"gospark/cmd/repl/terminal"
	"gospark/session"
)

// exitStatus ends the command with no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Main runs the command and returns its exit status.
func Main(args []string) int {
	stderr := os.Stderr
	o, err := parseOptions(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "gospark: %s\nSee gospark --help.\n", session.RedactTokens(err.Error()))
		return 2
	case o.version:
		fmt.Println("gospark", session.Version)
		return 0
	}
	err = o.run()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if !errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "gospark:", err)
	}
	return 1
}

func (o *options) run() error {
	interactive := o.command != "run" && o.command != "export" && o.code == nil && term.IsTerminal(int(os.Stdin.Fd()))
	endings := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	if !interactive {
		endings = append(endings, os.Interrupt)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	// A second signal kills us, should the first not be heeded.
	context.AfterFunc(ctx, stop)
	switch {
	case o.command == "learn":
		return o.learn(ctx, interactive)
	case o.command == "export":
		return o.export(ctx)
	case interactive:
		return o.interact(ctx)
	case o.command == "run":
		return o.runFile(ctx)
	}
	console, cells := terminal.NewConsole(), os.Stdin
	backend, _, err := o.open(session.Options{CaptureInput: o.code == nil})
	if err != nil {
		return err
	}
	defer backend.Close()
	if o.code == nil {
		return runPiped(ctx, cells, backend, console)
	}
	for _, code := range o.code {
		if failed, err := runCell(ctx, session.Cell{Name: "-e", Source: code}, backend, console); err != nil {
			return err
		} else if failed {
			return exitStatus(1)
		}
	}
	return nil
}

func (o *options) interact(ctx context.Context) error {
	t, err := terminal.New()
	if err != nil {
		return err
	}
	backend, banner, err := o.open(session.Options{CaptureOutput: true, CaptureInput: true})
	if err != nil {
		return err
	}
	defer backend.Close()
	return t.Run(ctx, backend, banner)
}

func (o *options) runFile(ctx context.Context) error {
	script, err := session.ReadScript(o.operands[0])
	if err != nil {
		return err
	}
	script.Args = o.operands[1:]
	console := terminal.NewConsole()
	s, err := session.New(session.Options{Conf: o.conf, Remote: o.remote, CaptureOutput: o.output != ""})
	if err != nil {
		return err
	}
	defer s.Close()
	failure := s.RunScript(ctx, script, session.RunOptions{Parameters: o.params, Output: o.output}, console)
	switch {
	case failure == nil:
		return nil
	case failure.Exited():
		return exitStatus(failure.ExitCode)
	}
	console.Fail(failure)
	return exitStatus(1)
}

// runCell runs a cell for a script, in which os.Exit means what it says.
func runCell(ctx context.Context, cell session.Cell, backend terminal.Backend, console *terminal.Console) (failed bool, err error) {
	result, err := backend.Execute(ctx, cell, console)
	if failure, ok := errors.AsType[*session.Failure](err); ok && failure.Exited() {
		return false, exitStatus(failure.ExitCode)
	}
	failure, err := console.Report(result, err)
	return failure != nil, err
}

type backend interface {
	terminal.Backend
	Close()
}

// open attaches to a kernel, or starts a session here.
func (o *options) open(settings session.Options) (b backend, banner string, err error) {
	if o.command == "attach" {
		kernel, err := attach.Connect(append(o.operands, "")[0])
		if err != nil {
			return nil, "", err
		}
		return kernel, "Attached to " + kernel.File + ". Ctrl-D detaches and leaves the kernel running.", nil
	}
	settings.Conf, settings.Remote = o.conf, o.remote
	s, err := session.New(settings)
	if err != nil {
		return nil, "", err
	}
	return &local{Session: s}, "Go-Spark " + session.Version + s.Place() + ". Try spark.Range(5).Show(), or %help. Ctrl-D exits.", nil
}

// local is a session in this process.
type local struct {
	*session.Session
	count int
}

func (l *local) Count() int { return l.count }

func (l *local) Execute(ctx context.Context, cell session.Cell, front session.Frontend) (session.Bundle, error) {
	l.count++
	result, failure := l.Session.Execute(ctx, cell, front)
	if failure != nil {
		return nil, failure
	}
	return result, nil
}
