package vm

import (
	"fmt"
	"go/token"
	"runtime"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
)

// FailureKind says why code stopped.
type FailureKind int

// The kinds of failure. Only Panicked can be recovered.
const (
	Panicked FailureKind = iota
	Fatal
	Interrupted
	Exited
)

// Failure is a panic, or another reason to unwind a goroutine.
type Failure struct {
	Kind FailureKind
	// Value is what was panicked with, or a fatal error's message.
	Value    any
	ExitCode int
	// Trace holds the calls in progress, innermost first.
	Trace []Call

	recovered bool
	// stopsGroup marks a goroutine's share of its group's end, and skipsDefers
	// an end that runs no deferred calls.
	stopsGroup, skipsDefers bool
}

// Call is a place in a function.
type Call struct {
	Function string
	Position token.Pos
}

// Error is what compiled code sees when it recovers a failure that is not a panic.
func (f *Failure) Error() string {
	switch f.Kind {
	case Interrupted:
		return "interrupted"
	case Exited:
		return fmt.Sprint("exit status ", f.ExitCode)
	}
	if host.ContainsItself(f.Value) {
		return fmt.Sprintf("<%T that contains itself>", f.Value)
	}
	return fmt.Sprint(f.Value)
}

// runtimeError is a runtime.Error with Go's own text.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }
func (runtimeError) RuntimeError()   {}

const errNilDereference = runtimeError("runtime error: invalid memory address or nil pointer dereference")

const maxTrace = 50

// trace lists the calls that led to fr, with a run of one call listed once.
func (fr *Frame) trace() []Call {
	var calls []Call
	for ; fr != nil && len(calls) < maxTrace; fr = fr.caller {
		if fr.body == nil || fr.body.IsWrapper {
			continue
		}
		if call := (Call{fr.body.Name, fr.position}); len(calls) == 0 || calls[len(calls)-1] != call {
			calls = append(calls, call)
		}
	}
	return calls
}

// fail makes the frame unwind. Nothing replaces a failure that cannot be recovered.
func (fr *Frame) fail(failure *Failure) {
	if fr.failure == nil || fr.failure.Kind == Panicked {
		fr.failure = failure
	}
	fr.Unwinding = true
}

// raise starts a panic in the frame, or resumes one that came up through compiled code.
func (fr *Frame) raise(value any) {
	thrown := fr.thread.thrown
	fr.thread.thrown = nil
	switch failure, isFailure := value.(*Failure); {
	case isFailure:
		fr.fail(failure)
	case thrown != nil && abi.Words(thrown.Value) == abi.Words(value):
		fr.fail(thrown)
	case fr.proceed():
		fr.fail(&Failure{Value: value, Trace: append(fr.callbackTrace(value), fr.trace()...)})
	}
}

// throw sends a failure up through compiled code, which sees a panic's own value.
func (t *thread) throw(failure *Failure) {
	switch {
	case failure.Kind == Panicked:
		t.thrown = failure
		panic(failure.Value)
	case t.isForeign:
		panic(failure)
	}
	t.doomed = failure
	runtime.Goexit() // Packages such as fmt would swallow a panic.
}

// doom ends the frame's goroutine.
func (fr *Frame) doom(failure *Failure) {
	failure.Trace = fr.trace()
	fr.thread.doomed = failure
	fr.fail(failure)
}

// fatal stands for an error that Go would end the process with.
func (fr *Frame) fatal(message string) { fr.doom(&Failure{Kind: Fatal, Value: message}) }

func (fr *Frame) exit(code int) { fr.doom(&Failure{Kind: Exited, ExitCode: code, skipsDefers: true}) }

// maxCleaningSteps bounds the deferred calls of a goroutine that must stop: it
// is plenty to unlock and close things, and it stops one that never ends.
const maxCleaningSteps = 2000

// proceed reports whether the frame may go on, and makes it unwind if not.
func (fr *Frame) proceed() bool {
	t := fr.thread
	if t.doomed == nil && t.group.cause.Load() == nil {
		return true
	}
	if t.cleaning > 0 && t.cleaningSteps < maxCleaningSteps && !t.group.isProgram {
		t.cleaningSteps++
		return true
	}
	fr.stop()
	return false
}

// stop unwinds a frame whose thread is doomed or whose group has stopped.
func (fr *Frame) stop() {
	if t := fr.thread; t.doomed == nil {
		fr.doom(&Failure{Kind: Interrupted, stopsGroup: true, skipsDefers: t.group.isProgram})
	}
	fr.fail(fr.thread.doomed)
}

// protect turns a Go panic in f into the frame's failure.
func (fr *Frame) protect(f func()) {
	defer func() {
		if value := recover(); value != nil {
			fr.raise(value)
		}
	}()
	f()
}
