package vm

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gospark/interp/internal/abi"
	"gospark/plans/sqlerr"
)

// callbackFailures carries traces from the goroutines of compiled code to the cell that waits for them.
type callbackFailures struct {
	latest atomic.Pointer[Failure]
	// own has each goroutine's latest.
	own sync.Map // abi.Goroutine() -> *Failure

	mutex sync.Mutex
	// tasks has the failures of the engine's tasks, of which a job reports any one.
	tasks []taskFailure
}

type taskFailure struct {
	message string
	trace   []Call
}

// maxTaskFailures is far more than the tasks that fail before their job has stopped.
const maxTaskFailures = 256

func (c *callbackFailures) note(trace []Call) {
	failure := &Failure{Trace: trace}
	c.latest.Store(failure)
	c.own.Store(abi.Goroutine(), failure)
}

// takeOwn returns and forgets the trace of the calling goroutine's latest failure, if it has one.
func (c *callbackFailures) takeOwn() []Call {
	own, ok := c.own.LoadAndDelete(abi.Goroutine())
	if !ok {
		return nil
	}
	c.latest.CompareAndSwap(own.(*Failure), nil)
	return own.(*Failure).Trace
}

func (c *callbackFailures) noteTask(message string, trace []Call) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.tasks = append(c.tasks[max(0, len(c.tasks)-maxTaskFailures):], taskFailure{message, trace})
}

// takeTask returns the trace of the task whose failure a job's tells of, and forgets all.
func (c *callbackFailures) takeTask(job *sqlerr.Error) []Call {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	tasks := c.tasks
	c.tasks = nil
	if at := slices.IndexFunc(tasks, func(task taskFailure) bool { return strings.HasSuffix(job.Message, task.message) }); at >= 0 {
		return slices.Clone(tasks[at].trace)
	}
	return nil
}

// callbackTrace returns the trace of a callback that failed on another goroutine during
// the frame's call of compiled code, as a job's closure does. That call panicked with value.
func (fr *Frame) callbackTrace(value any) []Call {
	callbacks := &fr.thread.group.callbacks
	latest := callbacks.latest.Swap(nil)
	if fr.thread.isForeign {
		callbacks.takeOwn()
	} else if job, ok := value.(*sqlerr.Error); ok && job != nil {
		callbacks.own.Clear()
		if trace := callbacks.takeTask(job); trace != nil {
			return trace
		}
	}
	if latest != nil && latest != fr.foreignFailure && fr.thread.top == fr {
		return slices.Clone(latest.Trace)
	}
	return nil
}

// EnterCleanup is Enter for functions that, as deferred calls do, go on for a while after an interrupt.
func (m *Machine) EnterCleanup(run func() error) error {
	return m.Enter(func() error {
		known, _ := threads.Load(abi.Goroutine())
		t := known.(*thread)
		t.cleaning++
		defer func() { t.cleaning-- }()
		return run()
	})
}

// Enter runs engine code that calls a cell's functions and turns their panics into its error.
// It spares each call making a thread, and keeps the error's trace for the cell.
func (m *Machine) Enter(run func() error) error {
	known, _ := threads.Load(abi.Goroutine())
	t, _ := known.(*thread)
	if t == nil {
		t = m.running.Load().newThread()
		t.isForeign, t.top = true, &Frame{thread: t}
		defer t.end()
		defer t.attach()()
	}
	t.group.callbacks.takeOwn()
	before := t.thrown
	err := run()
	if failed, ok := errors.AsType[*sqlerr.Error](err); ok {
		if own, ok := t.group.callbacks.own.Load(abi.Goroutine()); ok {
			t.group.callbacks.noteTask(failed.Message, own.(*Failure).Trace)
		} else if t.thrown != before && t.thrown != nil {
			trace := t.thrown.Trace // It ends with the calls that led here.
			t.group.callbacks.noteTask(failed.Message, trace[:max(len(trace)-len(t.top.trace()), 0)])
		}
	}
	return err
}
