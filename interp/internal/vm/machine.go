// Package vm is the run-time half of the interpreter: calls, panics, defers,
// goroutines and interrupts, and each operation that lowered code does not
// leave to yaegi. It may import abi, engine/host and sqlerr.
//
// Values arrive as reflect.Values of shadow types, which have the layouts of
// the real types but not their names or methods.
package vm

import (
	"cmp"
	"context"
	"go/token"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"gospark/interp/internal/abi"
)

// Host is what a machine needs of its session. Any goroutine may call it.
type Host struct {
	// Report is given the failures of cells' goroutines.
	Report func(*Failure)
	Locate func(token.Pos) (file string, line int)
}

// Machine runs one session's code.
type Machine struct {
	host Host
	// running is the group of the cell in progress, or idle.
	running atomic.Pointer[group]
	idle    *group
	logging sync.Mutex
	loaded  loadedBodies
	// goroutines counts those that cells have started and that have not ended.
	goroutines atomic.Int64
}

// NewMachine returns an idle machine.
func NewMachine(host Host) *Machine {
	m := &Machine{host: host}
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
	callbacks callbackFailures
	// threads counts those that have not ended, and lostMain says that main called runtime.Goexit.
	threads  atomic.Int64
	lostMain atomic.Bool
	activity
	supervising sync.Once
	supervisor  Supervisor
}

func (m *Machine) newGroup(isProgram bool) *group {
	return &group{machine: m, isProgram: isProgram, stopped: make(chan struct{})}
}

func (g *group) stop(cause *Failure) {
	if g.cause.CompareAndSwap(nil, cause) {
		g.supervisor.Attention.Store(mustStop)
		close(g.stopped)
	}
}

// goroutineEnded lets a failure end a program, as Go does, but only reports a cell's.
func (g *group) goroutineEnded(failure *Failure) {
	switch {
	case failure == nil || failure.stopsGroup:
	case g.isProgram:
		g.stop(failure)
	default:
		g.machine.host.Report(failure)
	}
}

// abandonAfter is how long a stopped cell may stay blocked in compiled code.
// Its goroutine is then left behind, and unwinds if it ever wakes.
const abandonAfter = 200 * time.Millisecond

// RunCell calls body on a new goroutine until it ends or ctx is cancelled.
// The goroutines that it starts outlive it, unless it is interrupted.
func (m *Machine) RunCell(ctx context.Context, body func(*Frame)) *Failure {
	m.loaded.countCell()
	return m.newGroup(false).run(ctx, body)
}

// RunProgram is RunCell with Go's rules for main: a failure in any goroutine
// ends them all, and so does the end of body. A closed program is one that no
// timer, signal or connection can wake, and so can be found to be deadlocked.
func (m *Machine) RunProgram(ctx context.Context, isClosed bool, body func(*Frame)) *Failure {
	g := m.newGroup(true)
	if isClosed {
		go g.detectDeadlock()
	}
	defer g.stop(&Failure{Kind: Exited})
	return g.run(ctx, body)
}

func (g *group) run(ctx context.Context, body func(*Frame)) *Failure {
	defer g.machine.running.Store(g.machine.running.Swap(g))
	ended := make(chan *Failure, 1)
	returned := false
	go g.newThread().run(func(fr *Frame) { body(fr); returned = true }, func(failure *Failure) {
		if failure == nil && !returned {
			if g.isProgram {
				g.lostMain.Store(true)
				return
			}
			failure = &Failure{Kind: Fatal, Value: "runtime.Goexit was called outside a goroutine of its own"}
		}
		ended <- failure
	})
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
func (g *group) spawn(body func(*Frame)) { g.spawnThen(body, func() {}) }

func (g *group) spawnThen(body func(*Frame), then func()) {
	g.machine.goroutines.Add(1)
	go g.newThread().run(body, func(failure *Failure) {
		g.goroutineEnded(failure)
		g.machine.goroutines.Add(-1)
		then()
	})
}

// thread is the state of one goroutine that runs interpreted code.
type thread struct {
	group *group
	// isForeign says that compiled code started the goroutine, and may need it back.
	isForeign bool
	// top is the frame that called the compiled code now running.
	top *Frame
	// stackBase is the depth at which the current Go stack starts.
	stackBase int
	// thrown is the failure last sent up through compiled code as a Go panic.
	thrown *Failure
	// doomed is set by a failure that cannot be recovered.
	doomed *Failure
	// cleaning counts the deferred calls in progress, and cleaningSteps the
	// checks that they were let past after the thread had to stop.
	cleaning, cleaningSteps int
}

// newThread returns a thread that must then be run.
func (g *group) newThread() *thread {
	g.wake()
	g.threads.Add(1)
	return &thread{group: g}
}

var threads sync.Map // abi.Goroutine() -> *thread

func (t *thread) attach() (detach func()) {
	id := abi.Goroutine()
	threads.Store(id, t)
	panickedOnFault := debug.SetPanicOnFault(true) // A wild unsafe.Pointer would be fatal.
	return func() {
		debug.SetPanicOnFault(panickedOnFault)
		threads.Delete(id)
	}
}

// run runs body as all the interpreted code of the calling goroutine, and
// then passes its failure or nil to ended, even if the goroutine is exiting.
func (t *thread) run(body func(*Frame), ended func(*Failure)) {
	root := &Frame{thread: t}
	t.top = root
	detach := t.attach()
	defer func() {
		detach()
		ended(cmp.Or(t.doomed, root.failure))
		t.end()
	}()
	root.protect(func() { body(root) })
}

func (t *thread) end() {
	t.group.rest()
	if t.group.threads.Add(-1) == 0 && t.group.lostMain.Load() {
		t.group.stop(&Failure{Kind: Fatal, Value: "no goroutines (main called runtime.Goexit) - deadlock!"})
	}
}
