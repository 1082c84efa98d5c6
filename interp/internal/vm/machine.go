// Package vm is the run-time half of the interpreter: calls, panics, defers,
// goroutines and interrupts, and each operation that lowered code does not
// leave to yaegi. It may import abi.
//
// Values arrive as reflect.Values of shadow types, which have the layouts of
// the real types but not their names or methods.
package vm

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"gospark/interp/internal/abi"
)

// Machine runs one session's code.
type Machine struct {
	report func(*Failure)
	// running is the group of the cell in progress, or idle.
	running atomic.Pointer[group]
	idle    *group
}

// NewMachine returns a machine that passes the failures of goroutines to report.
func NewMachine(report func(*Failure)) *Machine {
	m := &Machine{report: report}
	m.idle = m.newGroup(false)
	m.running.Store(m.idle)
	return m
}

// group is the goroutines of one cell or program, which stop together.
type group struct {
	machine   *Machine
	isProgram bool
	cause     atomic.Pointer[Failure]
	stopped   chan struct{}
}

func (m *Machine) newGroup(isProgram bool) *group {
	return &group{machine: m, isProgram: isProgram, stopped: make(chan struct{})}
}

func (g *group) stop(cause *Failure) {
	if g.cause.CompareAndSwap(nil, cause) {
		close(g.stopped)
	}
}

// goroutineFailed ends a program, as Go does, but only reports a cell's failure.
func (g *group) goroutineFailed(failure *Failure) {
	switch {
	case failure.stopsGroup:
	case g.isProgram:
		g.stop(failure)
	default:
		g.machine.report(failure)
	}
}

// abandonAfter is how long a stopped cell may stay blocked in compiled code.
// Its goroutine is then left behind, and unwinds if it ever wakes.
const abandonAfter = 200 * time.Millisecond

// RunCell calls body on a new goroutine until it ends or ctx is cancelled.
// The goroutines that it starts outlive it, unless it is interrupted.
func (m *Machine) RunCell(ctx context.Context, body func(*Frame)) *Failure {
	return m.newGroup(false).run(ctx, body)
}

// RunProgram is RunCell with Go's rules for main: a failure in any goroutine
// ends them all, and so does the end of body.
func (m *Machine) RunProgram(ctx context.Context, body func(*Frame)) *Failure {
	g := m.newGroup(true)
	defer g.stop(&Failure{Kind: Exited})
	return g.run(ctx, body)
}

func (g *group) run(ctx context.Context, body func(*Frame)) *Failure {
	defer g.machine.running.Store(g.machine.running.Swap(g))
	ended := make(chan *Failure, 1)
	go func() {
		failure := &Failure{Kind: Fatal, Value: "runtime.Goexit was called outside a goroutine of its own"}
		defer func() { ended <- failure }()
		failure = g.runThread(body)
	}()
	select {
	case failure := <-ended:
		if ctx.Err() == nil || failure == nil {
			return failure
		}
		ended <- failure
	case <-g.stopped:
		return g.cause.Load()
	case <-ctx.Done():
	}
	g.stop(&Failure{Kind: Interrupted})
	interrupted := &Failure{Kind: Interrupted}
	select {
	case failure := <-ended:
		if failure != nil {
			interrupted.Trace = failure.Trace
		}
	case <-time.After(abandonAfter):
	}
	return interrupted
}

// spawn is the go statement.
func (g *group) spawn(body func(*Frame)) {
	go func() {
		if failure := g.runThread(body); failure != nil {
			g.goroutineFailed(failure)
		}
	}()
}

// thread is the state of one goroutine that runs interpreted code.
type thread struct {
	group *group
	// top is the frame that called the compiled code now running.
	top *Frame
	// thrown is the failure last sent up through compiled code as a Go panic.
	thrown *Failure
	// doomed is set by a failure that cannot be recovered, since compiled code
	// such as fmt may swallow the panic that carries it.
	doomed *Failure
	// cleaning counts the deferred calls in progress, and cleaningSteps the
	// checks that they were let past after the thread had to stop.
	cleaning, cleaningSteps int
}

var threads sync.Map // abi.Goroutine() -> *thread

func (t *thread) attach() (detach func()) {
	id := abi.Goroutine()
	threads.Store(id, t)
	return func() { threads.Delete(id) }
}

// runThread runs body as all the interpreted code of the calling goroutine.
func (g *group) runThread(body func(*Frame)) *Failure {
	root := &Frame{thread: &thread{group: g}}
	root.thread.top = root
	defer root.thread.attach()()
	root.protect(func() { body(root) })
	if root.failure == nil {
		return root.thread.doomed
	}
	return root.failure
}
