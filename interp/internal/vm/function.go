package vm

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"gospark/interp/internal/abi"
)

// target is anything that can be called. A deferred call is given the panic that it may recover.
type target interface {
	call(fr *Frame, arguments []reflect.Value, recoverable *Failure) []reflect.Value
}

func (op Op) call(fr *Frame, arguments []reflect.Value, _ *Failure) []reflect.Value {
	return op(fr, arguments)
}

// Function is a function or method that lowered code can call.
type Function struct {
	// Symbol is the name of a library function that has no body, as go/types' FullName spells it.
	Symbol string

	machine *Machine
	// signature is a shadow func type that takes any receiver first.
	signature reflect.Type
	// An interpreted function has a body; any other has an op.
	body atomic.Pointer[lazyBody]
	op   Op

	value func() unsafe.Pointer
	code  unsafe.Pointer
}

func (m *Machine) newFunction(signature reflect.Type, op Op) *Function {
	f := &Function{machine: m, signature: signature, op: op}
	f.value = sync.OnceValue(func() unsafe.Pointer { return (&Closure{Function: f}).funcValue() })
	return f
}

// Interpreted returns a function whose body is loaded at its first call, and again after a long rest.
func (m *Machine) Interpreted(signature reflect.Type, source Source) *Function {
	f := m.newFunction(signature, nil)
	f.Redefine(source)
	return f
}

// Native returns a function that op implements.
func (m *Machine) Native(signature reflect.Type, op Op) *Function {
	return m.newFunction(signature, op)
}

// Compiled returns the function behind a func value of this binary.
func (m *Machine) Compiled(signature reflect.Type, funcValue unsafe.Pointer) *Function {
	f := m.newFunction(signature, compiledOp(signature, funcValue))
	f.value = func() unsafe.Pointer { return funcValue }
	return f
}

func compiledOp(signature reflect.Type, funcValue unsafe.Pointer) Op {
	function := abi.Unbox(signature, funcValue)
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		fr.thread.top, fr.foreignFailure = fr, fr.thread.group.callbacks.latest.Load()
		UpgradeArguments(arguments)
		results := function.Call(arguments)
		fr.proceed()
		return results
	}
}

// Redefine gives an interpreted function a new body, which all its callers then get.
func (f *Function) Redefine(source Source) { f.body.Store(&lazyBody{source: source}) }

// Source returns what the function's present body is loaded from, or nil if it is not interpreted.
func (f *Function) Source() Source {
	if body := f.body.Load(); body != nil {
		return body.source
	}
	return nil
}

// Signature returns the function's shadow type.
func (f *Function) Signature() reflect.Type { return f.signature }

// Value returns the function as a Go func value.
func (f *Function) Value() unsafe.Pointer { return f.value() }

// Code returns the function as an entry for a method table. It is not safe for concurrent use.
func (f *Function) Code() (code unsafe.Pointer, err error) {
	if f.code == nil {
		f.code, err = abi.NewStub(f.Value())
	}
	return f.code, err
}

// Call calls the function from a frame, and reports whether it returned normally.
func (f *Function) Call(fr *Frame, arguments []reflect.Value) ([]reflect.Value, bool) {
	results := f.call(fr, arguments, nil)
	return results, !fr.Unwinding
}

func (f *Function) call(fr *Frame, arguments []reflect.Value, recoverable *Failure) []reflect.Value {
	return (&Closure{Function: f}).call(fr, arguments, recoverable)
}

// Closure is what stands behind every func value that interpreted code makes.
type Closure struct {
	Function *Function
	Captures []reflect.Value
}

// ClosureOf returns the closure behind a func value, or nil if the value is compiled code's.
func ClosureOf(funcValue unsafe.Pointer) *Closure {
	return abi.BoundReceiver[Closure](abi.Implementation(funcValue), (*Closure)(nil).callFromCompiled)
}

// MakeClosure binds a function to the values that it captures.
func MakeClosure(f *Function) Op {
	return func(_ *Frame, captures []reflect.Value) []reflect.Value {
		return one((&Closure{f, captures}).funcValue())
	}
}

func (c *Closure) funcValue() unsafe.Pointer {
	return abi.Box(reflect.MakeFunc(c.Function.signature, c.callFromCompiled))
}

// Call calls the closure from a frame, which unwinds if that fails.
func (c *Closure) Call(fr *Frame, arguments []reflect.Value) []reflect.Value {
	return c.call(fr, arguments, nil)
}

func (c *Closure) call(fr *Frame, arguments []reflect.Value, recoverable *Failure) []reflect.Value {
	if c.Function.op != nil {
		return c.Function.op(fr, arguments)
	}
	body, err := c.Function.body.Load().get(&c.Function.machine.loaded)
	if err != nil {
		fr.fatal(err.Error())
		return nil
	}
	if t := fr.thread; t.isForeign && recoverable == nil && t.group.supervisor.offers.Load() != nil {
		if results, ok := c.callOffered(fr, body, arguments); ok {
			return results
		}
	}
	return fr.enter(body, arguments, c.Captures, recoverable)
}

func (c *Closure) callFromCompiled(arguments []reflect.Value) []reflect.Value {
	known, ok := threads.Load(abi.Goroutine())
	if !ok {
		return c.callOnForeignGoroutine(arguments)
	}
	t := known.(*thread)
	top := t.top
	entry := &Frame{thread: t, caller: top, depth: top.depth + callbackDepth}
	defer func() { t.top = top }()
	results := c.call(entry, arguments, nil)
	if entry.failure != nil {
		if t.isForeign && top.caller == nil {
			t.group.callbacks.note(entry.failure.Trace)
		}
		t.throw(entry.failure)
	}
	return results
}

// callOnForeignGoroutine runs a callback on a goroutine that compiled code
// started, where a panic that nothing recovers would end the process.
func (c *Closure) callOnForeignGoroutine(arguments []reflect.Value) (results []reflect.Value) {
	g := c.Function.machine.running.Load()
	t := g.newThread()
	t.isForeign = true
	var failure *Failure
	t.run(func(fr *Frame) { results = c.call(fr, arguments, nil) }, func(ending *Failure) { failure = ending })
	if failure == nil {
		return results
	}
	if callerRecovers() {
		g.callbacks.note(failure.Trace)
		t.throw(failure)
	}
	g.goroutineEnded(failure)
	if c.Function.signature.NumOut() > 0 {
		runtime.Goexit()
	}
	return nil
}

// callerRecovers reports whether the calling goroutine is inside code that is
// known to handle the panics of its callbacks.
func callerRecovers() bool {
	handlers := []string{"gospark/engine", "fmt.(*pp).handleMethods", "iter.Pull", "net/http.(*conn).serve", "text/template.safeCall"}
	counters := make([]uintptr, 256)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	for {
		frame, more := frames.Next()
		if slices.ContainsFunc(handlers, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }) {
			return true
		}
		if !more {
			return false
		}
	}
}
