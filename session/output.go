package session

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"gospark/engine/cells"
	"gospark/engine/host"
	"gospark/interp"
	"gospark/render"
)

// Stream names standard output or standard error, as Jupyter does.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// Bundle holds one value in several forms, by MIME type.
type Bundle = host.Bundle

// Frontend takes a cell's events, one at a time and in order. It goes on taking
// those of the cell's goroutines until the next cell starts.
type Frontend interface {
	Write(stream Stream, text string)
	Display(bundle Bundle)
	// Progress replaces the progress bars; nil removes them.
	Progress(bars Bundle)
	Screen() render.Screen
	// ReadLine asks for a line for a cell that reads standard input, and may be
	// called while events arrive. Any error is the end of the input.
	ReadLine(ctx context.Context) (string, error)
}

// output merges the engine's events with what cells write to os.Stdout and
// os.Stderr. It is the engine's host.
type output struct {
	mu       sync.Mutex
	front    Frontend
	ctx      context.Context // the running cell's, or nil
	capture  *capture        // nil when cells write to the process's own files
	progress progress
	// resolver is the session's present interpreter.
	resolver atomic.Pointer[interp.Interpreter]
	muted    atomic.Bool // notices are dropped
}

// ResolveClosure implements host.ClosureResolver.
func (o *output) ResolveClosure(fn any) host.Closure { return o.resolver.Load().ResolveClosure(fn) }

// BuildWorker implements host.WorkerBuilder.
func (o *output) BuildWorker(ctx context.Context, funcs []any, goos, goarch string) (host.Worker, error) {
	return o.resolver.Load().BuildWorker(ctx, funcs, goos, goarch)
}

// CallSite implements host.Locator.
func (o *output) CallSite() string { return o.resolver.Load().CallSite() }

// emit sends an event after everything that was written before it.
func (o *output) emit(event func(Frontend)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drain()
	if o.front != nil {
		event(o.front)
	}
}

func (o *output) write(stream Stream, text string) {
	o.emit(func(front Frontend) { front.Write(stream, text) })
}

func (o *output) begin(ctx context.Context, front Frontend) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drain()
	o.front, o.ctx = front, ctx
}

func (o *output) end() {
	o.emit(func(front Frontend) {
		o.ctx = nil
		o.progress.reset(front)
		if o.capture != nil {
			o.capture.releaseHeld(front)
		}
	})
}

func (o *output) Text(text string) { o.write(Stdout, text) }

// Notice does not need a front end, since settings give notices before the first cell.
func (o *output) Notice(text string) {
	if o.muted.Load() {
		return
	}
	o.mu.Lock()
	early := o.front == nil
	o.mu.Unlock()
	if early {
		fmt.Fprintln(os.Stderr, text)
	} else {
		o.write(Stderr, text+"\n")
	}
}

func (o *output) Display(bundle Bundle) { o.emit(func(front Frontend) { front.Display(bundle) }) }

func (o *output) withoutNotices(work func()) {
	o.muted.Store(true)
	defer o.muted.Store(false)
	work()
}

func (o *output) Screen() render.Screen {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.front == nil {
		return render.Screen{}
	}
	return o.front.Screen()
}

func (o *output) Present(value any) Bundle { return cells.BundleOf([]any{value}) }

func (o *output) Context() context.Context {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ctx == nil {
		return context.Background()
	}
	return o.ctx
}
