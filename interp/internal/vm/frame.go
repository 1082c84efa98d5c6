package vm

import (
	"go/token"
	"reflect"
	"runtime"
	"unsafe"
)

// Frame is one call of an interpreted function.
type Frame struct {
	// Unwinding tells lowered code to return at once. Failures travel this way
	// because a Go panic costs yaegi a walk of the whole function in each frame.
	Unwinding bool

	thread   *thread
	caller   *Frame
	body     *Body
	depth    int
	position token.Pos
	failure  *Failure
	// foreignFailure is what the group's latest callback failure was when the frame last called compiled code.
	foreignFailure *Failure
	// recoverable is the panic during which this call was deferred.
	recoverable *Failure
	deferred    []deferredCall
	// results are the addresses of the result variables, if there are defers.
	results []unsafe.Pointer
}

type deferredCall struct {
	target    target
	arguments []reflect.Value
	position  token.Pos
}

// An Op is one operation of lowered code. It fails by panicking or by making
// its frame unwind, and its results are then ignored.
type Op func(fr *Frame, arguments []reflect.Value) []reflect.Value

// Bind returns a Go func that takes a *Frame and then op's arguments.
func (op Op) Bind(position token.Pos, parameters, results []reflect.Type) reflect.Value {
	zeros := zeroValues(results)
	signature := reflect.FuncOf(append([]reflect.Type{reflect.TypeFor[*Frame]()}, parameters...), results, false)
	return reflect.MakeFunc(signature, func(arguments []reflect.Value) (results []reflect.Value) {
		fr := (*Frame)(arguments[0].UnsafePointer())
		if position.IsValid() {
			fr.position = position
		}
		defer func() {
			if value := recover(); value != nil {
				fr.raise(value)
			}
			if fr.Unwinding {
				results = zeros
			}
		}()
		return op(fr, arguments[1:])
	})
}

// MoveTo sets the place that traces give for the frame.
func (fr *Frame) MoveTo(position token.Pos) { fr.position = position }

func zeroValues(types []reflect.Type) []reflect.Value {
	zeros := make([]reflect.Value, len(types))
	for i, t := range types {
		zeros[i] = reflect.Zero(t)
	}
	return zeros
}

// Body is a lowered function.
type Body struct {
	Name string
	// ID is the same for each loading of one version of a function.
	ID any
	// Run takes a *Frame, the arguments, and then the captured values.
	Run func([]reflect.Value) []reflect.Value
	// Results are the shadow types of the results.
	Results   []reflect.Type
	HasDefers bool
	// IsWrapper marks a method wrapper or a formula of a literal, which recover and traces see through.
	IsWrapper bool
}

const (
	// maxDepth is how deep interpreted calls may nest.
	maxDepth = 200_000
	// callbackDepth is how many calls the compiled frames beneath a callback count as.
	callbackDepth = 4
	// stackDepth is how many calls share one Go stack, whose overflow is fatal.
	stackDepth = 1000
)

const stackOverflow = "stack overflow: calls are nested too deeply; is a recursion endless?"

// enter calls body from the frame.
func (fr *Frame) enter(body *Body, arguments, captures []reflect.Value, recoverable *Failure) (results []reflect.Value) {
	if !fr.proceed() {
		return nil
	}
	if fr.depth >= maxDepth {
		fr.fatal(stackOverflow)
		return nil
	}
	if fr.body != nil && fr.body.IsWrapper {
		recoverable = fr.recoverable
	}
	callee := &Frame{thread: fr.thread, caller: fr, body: body, depth: fr.depth + 1, recoverable: recoverable}
	inputs := make([]reflect.Value, 0, 1+len(arguments)+len(captures))
	inputs = append(append(append(inputs, reflect.ValueOf(callee)), arguments...), captures...)
	if callee.depth >= fr.thread.stackBase+stackDepth {
		results = callee.runOnNewStack(inputs)
	} else {
		results = callee.run(inputs)
	}
	if callee.failure != nil {
		fr.fail(callee.failure)
	}
	return results
}

func (fr *Frame) run(inputs []reflect.Value) (results []reflect.Value) {
	if !fr.body.HasDefers {
		return fr.body.Run(inputs)
	}
	defer func() { // Deferred, so that runtime.Goexit runs it too.
		if doomed := fr.thread.doomed; doomed != nil && doomed.skipsDefers {
			return
		}
		panicked := fr.failure != nil
		fr.runDeferred()
		if panicked && fr.failure == nil {
			results = fr.recoveredResults()
		}
	}()
	return fr.body.Run(inputs)
}

func (fr *Frame) runOnNewStack(inputs []reflect.Value) (results []reflect.Value) {
	defer func(outer int) { fr.thread.stackBase = outer }(fr.thread.stackBase)
	fr.thread.stackBase = fr.depth
	returned := make(chan bool)
	go func() {
		normally := false
		defer func() { returned <- normally }()
		defer fr.thread.attach()()
		fr.protect(func() { results = fr.run(inputs) })
		normally = true
	}()
	if !<-returned {
		runtime.Goexit()
	}
	return results
}

// runDeferred runs the deferred calls, which may recover or replace the frame's failure.
func (fr *Frame) runDeferred() {
	fr.thread.cleaning++
	defer func() { fr.thread.cleaning-- }()
	for len(fr.deferred) > 0 && (fr.failure == nil || !fr.failure.skipsDefers) {
		call := fr.deferred[len(fr.deferred)-1]
		fr.deferred = fr.deferred[:len(fr.deferred)-1]
		pending := fr.failure
		fr.position, fr.failure, fr.Unwinding = call.position, nil, false
		fr.protect(func() { call.target.call(fr, call.arguments, pending) })
		if pending != nil && !pending.recovered && (fr.failure == nil || pending.Kind != Panicked) {
			fr.failure, fr.Unwinding = pending, true
		}
	}
}

func (fr *Frame) recoveredResults() []reflect.Value {
	results := zeroValues(fr.body.Results)
	for i, address := range fr.results {
		if address != nil {
			results[i] = reflect.NewAt(fr.body.Results[i], address).Elem()
		}
	}
	return results
}

// KeepResult records where a result variable lives, for a return after a recovered panic.
func KeepResult(index int) Op {
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		if fr.results == nil {
			fr.results = make([]unsafe.Pointer, len(fr.body.Results))
		}
		fr.results[index] = arguments[0].UnsafePointer()
		return nil
	}
}

// RunDefers runs the deferred calls of a function that is returning. If one
// panics and a later one recovers, the function still returns normally.
func RunDefers(fr *Frame, _ []reflect.Value) []reflect.Value {
	fr.runDeferred()
	return nil
}

// DeferStack returns a handle with which a range-over-func body defers calls to the frame.
func DeferStack(fr *Frame, _ []reflect.Value) []reflect.Value { return one(unsafe.Pointer(fr)) }

// Poll stops a loop whose goroutine must stop.
func Poll(fr *Frame, _ []reflect.Value) []reflect.Value {
	fr.proceed()
	return nil
}

// Panic is the built-in panic.
func Panic(fr *Frame, arguments []reflect.Value) []reflect.Value {
	value := interfaceOf(arguments[0]).Any()
	if value == nil {
		value = new(runtime.PanicNilError)
	}
	fr.fail(&Failure{Value: value, Trace: fr.trace()})
	return nil
}

// Recover is the built-in recover.
func Recover(fr *Frame, _ []reflect.Value) []reflect.Value {
	var value any
	if failure := fr.recoverable; failure != nil && failure.Kind == Panicked && !failure.recovered {
		failure.recovered, value = true, failure.Value
	}
	return []reflect.Value{boxed(value)}
}

func one[T any](value T) []reflect.Value { return []reflect.Value{reflect.ValueOf(value)} }
