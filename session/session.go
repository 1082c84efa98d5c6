// Package session is the core behind the kernel and the terminal: a cell goes
// in and events come out. It owns the magics, scripts, history and the one
// SparkSession, and may import interp, engine, render, plans and notebooks.
package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/engine/host"
	"gospark/interp"
)

// Version is the release, which the Makefile sets.
var Version = "dev"

// Cell is source text and the name that errors call it by.
type Cell = interp.Cell

// Options configure a Session.
type Options struct {
	// CaptureOutput turns what cells write to os.Stdout and os.Stderr into events.
	CaptureOutput bool
	// CaptureInput turns cells' reads of os.Stdin into calls of ReadLine.
	CaptureInput bool
	// Conf holds Spark settings as key=value.
	Conf []string
	// Remote is the connection string of a cluster to run on. If it is empty, SPARK_REMOTE may have one.
	Remote string
}

// Session holds the variables of cells and the SparkSession. A process has one
// at a time, and calls its methods from one goroutine at a time.
type Session struct {
	interp *interp.Interpreter
	spark  *engine.SparkSession
	out    *output
	in     *input // nil when cells read the process's own standard input
	// running holds the files that %run is in the middle of.
	running []os.FileInfo
}

// New starts a session.
func New(options Options) (*Session, error) {
	delayFirstCollection()
	s := &Session{out: new(output)}
	s.spark = engine.Embed(s.out)
	s.newInterpreter()
	builder := engine.Builder().Remote(cmp.Or(options.Remote, os.Getenv(engine.RemoteVariable)))
	for _, setting := range options.Conf {
		key, value, _ := strings.Cut(setting, "=")
		builder.Config(key, value)
	}
	if err := engine.Try(func() { builder.GetOrCreate() }); err != nil {
		s.spark.Stop()
		return nil, err
	}
	if options.CaptureOutput {
		capture, err := newCapture()
		if err != nil {
			return nil, err
		}
		s.out.capture = capture
		go s.out.pump(capture)
	}
	if options.CaptureInput {
		s.in = &input{original: os.Stdin}
	}
	return s, nil
}

func (s *Session) newInterpreter() {
	s.interp = interp.New(interp.Options{
		Predeclared: map[string]any{"spark": s.spark, "sc": s.spark.SparkContext()},
		Notice:      s.out.Notice,
		Background:  func(err *interp.Error) { s.out.write(Stderr, "A goroutine ended: "+newFailure(err).Text(false)) },
	})
	s.out.resolver.Store(s.interp)
}

// Close frees the engine's memory and files, and gives the process its
// standard streams back.
func (s *Session) Close() {
	s.spark.Stop()
	interp.Release()
	host.RemoveTempDirs()
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.out.drain()
	if s.out.capture != nil {
		s.out.capture.close()
	}
	s.out.front = nil
	if s.in != nil {
		s.in.close()
	}
}

// Execute runs a cell, and returns its last value, if it has one to display.
// Cancelling ctx interrupts it.
func (s *Session) Execute(ctx context.Context, cell Cell, front Frontend) (Bundle, *Failure) {
	return s.during(ctx, front, func(ctx context.Context) (Bundle, error) { return s.runCell(ctx, cell) })
}

// Redirect sends what goroutines print, until the next cell, to another front end.
func (s *Session) Redirect(front Frontend) {
	s.out.emit(func(Frontend) { s.out.front = front })
}

// during runs work with its events going to front.
func (s *Session) during(ctx context.Context, front Frontend, work func(context.Context) (Bundle, error)) (result Bundle, failure *Failure) {
	// Goroutines that the cell leaves, and their jobs, outlive its context.
	interrupt, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	if ctx.Err() != nil {
		return nil, newFailure(ctx.Err())
	}
	s.out.begin(interrupt, front)
	defer s.out.end()
	if s.in != nil {
		if err := s.in.open(); err != nil {
			return nil, newFailure(err)
		}
		defer s.in.serve(func(ctx context.Context) (string, error) {
			s.out.emit(func(Frontend) {}) // a prompt comes before its question
			return front.ReadLine(ctx)
		})()
	}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *engine.Error: // from a magic
			failure = &Failure{Name: problem.Condition, Message: problem.Error()}
		default:
			failure = &Failure{Name: "InternalError", Message: fmt.Sprint("internal error in Go-Spark: ", problem)}
		}
	}()
	result, err := work(interrupt)
	return result, newFailure(err)
}

// runCell runs a cell's parts in turn, once it knows all of its magics.
func (s *Session) runCell(ctx context.Context, cell Cell) (result Bundle, err error) {
	calls, err := callsOf(cell)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		if result != nil {
			s.out.Display(result)
		}
		if s.out.capture != nil {
			if err := s.out.capture.install(); err != nil {
				return nil, err
			}
		}
		if result, err = c.magic.run(s, ctx, c); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func callsOf(cell Cell) ([]call, error) {
	source := strings.TrimPrefix(cell.Source, "\uFEFF")
	if name, asks := strings.CutSuffix(strings.TrimSpace(source), "?"); asks && !strings.ContainsAny(name, " \n!/") {
		source = "%help " + name
	}
	parts := NewDraft(source).parts
	calls := make([]call, 0, len(parts))
	for _, p := range slices.DeleteFunc(parts, (*part).blank) {
		c, err := newCall(cell, p)
		if err != nil {
			return nil, err
		}
		calls = append(calls, c)
	}
	return calls, nil
}

func (s *Session) runGo(ctx context.Context, c call) (Bundle, error) {
	result, err := s.interp.Run(ctx, c.Cell)
	if err != nil {
		return nil, err
	}
	bundle, err := s.display(ctx, result.Values...)
	if failure := newFailure(err); failure != nil && len(failure.Trace) == 0 {
		failure.Trace = []interp.Location{c.lastLine()}
		return nil, failure
	}
	return bundle, err
}
