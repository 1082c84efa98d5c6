package native

import (
	"context"
	"path"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
	"gospark/interp/internal/vm"
)

// environment is what native code has of this binary. The preamble's E repeats it.
type environment struct {
	attention       *atomic.Uint32
	poll, unwinding func()
	checkDepth      func(int)
	mayRecover      func() bool
	recovered       func(any)
	// twin returns the native form of a func value if there is one, or else the value itself.
	twin  func(unsafe.Pointer) unsafe.Pointer
	table []unsafe.Pointer
}

// preamble starts each plugin.
const preamble = `package main

import ("cmp"; "math"; "math/bits"; "slices"; "sync/atomic"; "unicode/utf8"; "unsafe")

var _, _, _, _, _, _ = cmp.Less[int], math.Pi, bits.UintSize, slices.Clip[[]int], atomic.LoadUint32, utf8.RuneSelf

type P = unsafe.Pointer
type I = struct{ Tab, Data P }
type E struct {
	attention       *uint32
	poll, unwinding func()
	checkDepth      func(int)
	mayRecover      func() bool
	recovered       func(any)
	twin            func(P) P
	x               []P
}

func as[To, From any](value From) To { return *(*To)(P(&value)) }

// borrowed hides a pointer from escape analysis, for a function that does not keep it.
func borrowed(p P) P { x := uintptr(p); return P(x ^ 0) }

var never bool
var sink any

// kept tells escape analysis that what a value points to is kept.
func kept[T any](value T) T {
	if never {
		sink = value
	}
	return value
}
`

// loaded is a program's text as a part of a plugin.
type loaded struct {
	// file is the name that its lines have in the runtime's traces.
	file string
	make func(environment unsafe.Pointer, which int, captures []unsafe.Pointer) unsafe.Pointer
}

// instance is a loaded program, bound for the cell in progress.
type instance struct {
	environment
	*program
	loaded
	supervisor *vm.Supervisor
	native     host.Native
}

func newInstance(fn any, p *program, code loaded, supervisor *vm.Supervisor) *instance {
	in := &instance{program: p, loaded: code, supervisor: supervisor}
	twins := map[unsafe.Pointer]unsafe.Pointer{}
	in.environment = environment{
		attention: &supervisor.Attention, poll: supervisor.Poll, unwinding: in.noteTrace, checkDepth: supervisor.CheckDepth,
		mayRecover: supervisor.MayRecover, recovered: supervisor.Recovered,
		twin: func(funcValue unsafe.Pointer) unsafe.Pointer {
			if native := twins[funcValue]; native != nil {
				return native
			}
			return funcValue
		},
	}
	for _, slot := range p.slots {
		in.table = append(in.table, slot(in))
	}
	for funcValue, t := range p.values {
		twins[funcValue] = in.made(t)
	}
	in.native = in.entries(fn)
	return in
}

func (in *instance) made(t twin) unsafe.Pointer {
	addresses := make([]unsafe.Pointer, len(t.captures))
	for i, capture := range t.captures {
		addresses[i] = abi.Address(capture)
	}
	return in.make(unsafe.Pointer(&in.environment), t.maker, addresses)
}

// method returns a method's func value: the native one, if the program has it.
func (in *instance) method(f *vm.Function) unsafe.Pointer {
	if maker, ok := in.methods[f]; ok {
		return in.made(twin{maker: maker})
	}
	return f.Value()
}

func (in *instance) offer() *vm.Offer {
	return &vm.Offer{Guard: in.guard, Make: func(id any, captures []reflect.Value) unsafe.Pointer {
		if maker, ok := in.makerOf[id.(*ssa.Function)]; ok {
			return in.made(twin{maker, captures})
		}
		return nil
	}}
}

func funcOf[F any](funcValue unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&funcValue)) }

func (in *instance) entries(fn any) host.Native {
	each := funcOf[func(int, []unsafe.Pointer)](in.made(twin{makeMap, in.captures}))
	native := host.Native{
		Func: abi.Interface{Tab: abi.Words(fn).Tab, Data: in.made(twin{makeFunc, in.captures})}.Any(),
		Map: func(_ context.Context, parameters, results []reflect.Value) {
			columns, rows := make([]unsafe.Pointer, 0, len(parameters)+len(results)), -1
			for _, side := range [][]reflect.Value{parameters, results} {
				for _, column := range side {
					if columns = append(columns, column.UnsafePointer()); rows < 0 || column.Len() < rows {
						rows = column.Len()
					}
				}
			}
			in.guard(func() { each(rows, columns) })
		},
	}
	if reflect.TypeOf(fn).NumIn() == 0 { // Only the caller knows how many calls to make.
		native.Map = nil
	}
	if fold := funcOf[func(abi.Slice, []int32, abi.Slice)](in.made(twin{makeFold, in.captures})); fold != nil {
		native.Fold = func(_ context.Context, totals reflect.Value, groups []int32, values reflect.Value) {
			if values.Len() > 0 {
				in.guard(func() { fold(*(*abi.Slice)(abi.Address(totals)), groups, *(*abi.Slice)(abi.Address(values))) })
			}
		}
	}
	return native
}

func (in *instance) guard(run func()) {
	returned := false
	defer func() {
		if !returned {
			in.noteTrace()
		}
	}()
	run()
	returned = true
}

// noteTrace is deferred, and so runs above the frames that panicked.
func (in *instance) noteTrace() {
	counters := make([]uintptr, 256)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	var calls []vm.Call
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if path.Base(frame.File) == in.file && frame.Line > 1 && frame.Line <= len(in.places) {
			calls = append(calls, in.places[frame.Line-1])
		}
	}
	in.supervisor.Unwinding(calls)
}

// named returns a program's text with the names and the file that it has in a plugin.
func named(text, name, file string) string {
	return strings.NewReplacer(prefix, name, "\n//line native:", "\n//line "+file+":").Replace("\n" + text)
}
