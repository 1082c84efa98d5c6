package native

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/link"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func callsRecover(fn *ssa.Function) bool {
	return slices.ContainsFunc(fn.Blocks, func(block *ssa.BasicBlock) bool {
		return slices.ContainsFunc(block.Instrs, func(instruction ssa.Instruction) bool {
			call, ok := instruction.(*ssa.Call)
			return ok && builtinName(call.Common()) == "recover"
		})
	})
}

// isOnlyCalled reports whether a closure needs no func value, since its function can be called directly.
func isOnlyCalled(closure *ssa.MakeClosure) bool {
	return !slices.ContainsFunc(*closure.Referrers(), func(user ssa.Instruction) bool {
		call, ok := user.(ssa.CallInstruction)
		return !ok || slices.Contains(call.Common().Args, ssa.Value(closure))
	})
}

func (f *function) call(call *ssa.Call) {
	if builtinName(call.Common()) != "" {
		f.builtin(call)
	} else {
		f.line("%s", assigning(f.targets(call), f.callText(call.Common())))
	}
}

func (f *function) deferCall(statement *ssa.Defer) {
	switch {
	case statement.DeferStack != nil:
		f.refuse("defers a call inside a range over a func")
	case builtinName(statement.Common()) != "":
		f.refuse("defers a built-in function")
	}
	f.line("defer %s", f.callText(statement.Common()))
}

func (f *function) callText(call *ssa.CallCommon) string {
	callee := call.StaticCallee()
	if callee == nil {
		f.mayRecurse = true
		if call.IsInvoke() {
			return f.invoke(call)
		}
		return fmt.Sprintf("%s(%s)", f.cast(f.types.Signature(nil, call.Signature()), "e.twin("+f.operand(call.Value)+")"), join(f.operands(call.Args...)))
	}
	if text := f.directCall(callee, call.Args); text != "" {
		return text
	}
	linked := f.resolve(callee)
	if linked.Code == nil {
		return f.libraryCall(callee, linked, call.Args)
	}
	if lower.IsWrapper(f.fn) && callsRecover(linked.Code.SSA()) {
		f.refuse("uses a method that calls recover as a value")
	}
	f.mayRecurse = true
	var captures []string
	if closure, ok := call.Value.(*ssa.MakeClosure); ok {
		captures = f.operands(closure.Bindings...)
	}
	return fmt.Sprintf("%s(%s)", f.name(linked.Code), join([]string{"e, d+1"}, f.operands(call.Args...), captures))
}

func (f *function) invoke(call *ssa.CallCommon) string {
	method, machine := lower.InterfaceMethod(call, f.types), f.machine
	f.invoked = append(f.invoked, invocation{call.Value.Type().Underlying().(*types.Interface), method.ID})
	dispatcher := f.late(func(in *instance) unsafe.Pointer { return abi.Words(machine.Dispatcher(method, in.method)).Data })
	receiver := f.operand(call.Value)
	return fmt.Sprintf("%s(%s)", f.cast(method.Signature, fmt.Sprintf("as[func(P) P](%s)(%s.Tab)", dispatcher, receiver)),
		join([]string{receiver + ".Data"}, f.operands(call.Args...)))
}

// packageOf returns the path of a declared function's package, or "".
func packageOf(fn *ssa.Function) string {
	if fn.Object() == nil || fn.Object().Pkg() == nil || lower.IsWrapper(fn) {
		return ""
	}
	return fn.Object().Pkg().Path()
}

// resolve refuses the functions that look at their callers, or end them without their deferred calls.
func (f *function) resolve(callee *ssa.Function) link.Func {
	if path := packageOf(callee); path == "log" || path == "runtime" && callee.Name() != "KeepAlive" || strings.HasPrefix(path, "runtime/") {
		f.refuse("uses package " + path)
	}
	linked := f.code.Callee(callee)
	if linked.Symbol == "os.Exit" || linked.Symbol == "syscall.Exit" {
		f.refuse("calls " + linked.Symbol)
	}
	return linked
}

func (f *function) funcValue(fn *ssa.Function, bindings []ssa.Value) string {
	linked := f.resolve(fn)
	if linked.Code == nil {
		return f.slot(linked.Function, linked.Function.Value())
	}
	return fmt.Sprintf("%sm%d(%s)", prefix, f.maker(linked.Code), join([]string{"e"}, f.operands(bindings...)))
}

// directCall spells a call of a standard function that the plugin imports, so that
// the compiler can inline or instantiate it. It returns "" for any other function.
func (f *function) directCall(callee *ssa.Function, arguments []ssa.Value) string {
	path := packageOf(callee)
	if path == "" || callee.Signature.Recv() != nil {
		return ""
	}
	name := path[strings.LastIndexByte(path, '/')+1:] + "." + callee.Object().Name()
	switch {
	case path == "math" || path == "math/bits" || path == "unicode/utf8" || path == "cmp" && name == "cmp.Compare":
		return fmt.Sprintf("%s(%s)", name, join(f.operands(arguments...)))
	case path == "slices" && name == "slices.Sort":
		return fmt.Sprintf("%s(%s)", name, f.sequence(arguments[0]))
	case path == "slices" && (name == "slices.SortFunc" || name == "slices.SortStableFunc"):
		f.mayRecurse = true
		compare := f.types.Signature(nil, arguments[1].Type().Underlying().(*types.Signature))
		return fmt.Sprintf("%s(%s, %s)", name, f.sequence(arguments[0]), f.cast(compare, "e.twin("+f.operand(arguments[1])+")"))
	}
	return ""
}

// callsBackInPlace reports whether a library function is known to call the funcs that it is given
// on its caller's goroutine, or else where their panics cannot end the process.
func callsBackInPlace(callee *ssa.Function) bool {
	known := []string{"bufio", "bytes", "io/fs", "math/rand", "math/rand/v2", "path/filepath", "regexp", "sort", "strings", "sync"}
	path := packageOf(callee)
	return slices.Contains(known, path) && callee.Name() != "Go" || strings.HasPrefix(path, "gospark/")
}

func (f *function) libraryCall(callee *ssa.Function, linked link.Func, arguments []ssa.Value) string {
	texts := f.operands(arguments...)
	for i, argument := range arguments {
		switch t := argument.Type().Underlying().(type) {
		case *types.Signature:
			if linked.Symbol == "" {
				f.refuse("has a large literal with computed elements")
			} else if !callsBackInPlace(callee) {
				f.refuse(fmt.Sprintf("gives a func to %s.%s, which may call it on another goroutine", callee.Object().Pkg().Name(), gotypes.Key(callee.Object())))
			}
			f.mayRecurse, texts[i] = true, "e.twin("+texts[i]+")"
		case *types.Interface:
			if _, isFresh := argument.(*ssa.MakeInterface); t.Empty() && !isFresh {
				texts[i] = fmt.Sprintf("%s(%s)", f.helper(vm.Upgrade), texts[i])
			}
		}
	}
	if fn, last := callee.Object().(*types.Func), len(texts)-1; link.IsPrinter(fn) {
		format := `""`
		if strings.HasSuffix(fn.Name(), "f") {
			format = texts[last-1]
		}
		check := f.cast(reflect.TypeFor[func([]abi.Interface, string)](), f.slot(nil, abi.Words(vm.CheckPrinting).Data))
		f.line("%s(%s, %s)", check, texts[last], format)
	}
	return fmt.Sprintf("%s(%s)", f.cast(linked.Function.Signature(), f.slot(linked.Function, linked.Function.Value())), join(texts))
}

func (f *function) builtin(call *ssa.Call) {
	switch name, arguments := builtinName(call.Common()), call.Call.Args; name {
	case "append":
		f.appendTo(call)
	case "copy":
		f.set(call, "copy(%s, %s)", f.sequence(arguments[0]), f.sequence(arguments[1]))
	case "len", "cap":
		f.set(call, "%s(%s)", name, f.container(arguments[0]))
	case "clear":
		f.line("clear(%s)", f.container(arguments[0]))
	case "delete":
		f.deleteFrom(arguments[0], arguments[1])
	case "min", "max", "real", "imag", "complex":
		f.set(call, "%s(%s)", name, join(f.operands(arguments...)))
	case "recover":
		f.line("if %s = (I{}); e.mayRecover() { value := recover(); e.recovered(value); %[1]s = as[I](value) }", f.register(call))
	case "ssa:wrapnilchk":
		texts := f.operands(arguments...)
		f.line("if %s = %s; %[2]s == nil { %s(%s) }", f.register(call), texts[0], f.helper(vm.NilReceiver), join(texts[1:]))
	case "ssa:deferstack":
		f.refuse("defers a call inside a range over a func")
	case "print", "println":
		signature := reflect.FuncOf(shadowsOf(f.types, arguments), nil, false)
		f.line("%s(%s)", f.cast(signature, f.slot(nil, f.machine.Native(signature, vm.Print(name == "println")).Value())), join(f.operands(arguments...)))
	case "close":
		f.refuse("uses a channel")
	case "Sizeof":
		f.set(call, "%d", f.shadow(arguments[0]).Size())
	default:
		f.refuse("calls the built-in function " + name)
	}
}

func (f *function) container(v ssa.Value) string {
	switch t := v.Type().Underlying().(type) {
	case *types.Chan:
		f.refuse("uses a channel")
	case *types.Map:
		return f.cast(f.mapShadow(v), f.operand(v))
	case *types.Array:
		return f.operand(v)
	case *types.Pointer:
		return fmt.Sprintf("(*%s)(nil)", f.spell(f.types.Shadow(t.Elem())))
	}
	return f.sequence(v)
}
