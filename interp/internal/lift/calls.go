package lift

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/library"
	"gospark/interp/internal/link"
	"gospark/interp/internal/vm"
)

func (l *lifter) functionOf(f link.Func) *function {
	bound := &function{Func: f}
	for i, captured := range f.Captures {
		t := f.Code.SSA().FreeVars[i].Type()
		bound.captures = append(bound.captures, newStored(abi.View(l.real(t), abi.Address(captured)), t))
	}
	return bound
}

func (fr *frame) callInstruction(call *ssa.CallCommon) value {
	arguments, ins := fr.operands(call.Args), typesOfValues(call.Args)
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return fr.builtin(builtin.Name(), arguments, ins)
	}
	var callee *function
	switch v := fr.operand(call.Value); {
	case call.IsInvoke():
		box := fr.unboxed(v)
		method := vm.Methods(fr.real(box.t))[call.Method.Id()]
		if method == nil {
			panic(refuse("it calls %s through an interface", call.Method.Name()))
		}
		callee, arguments, ins = &function{Func: link.FuncFor(method)}, append([]value{box.v}, arguments...), append([]types.Type{box.t}, ins...)
	default:
		callee = fr.callee(v)
	}
	results := fr.invoke(callee, arguments, ins, elementTypes(call.Signature().Results()))
	if len(results) == 1 {
		return results[0]
	}
	return &record{results}
}

func (l *lifter) callee(v value) *function {
	switch v := v.(type) {
	case *function:
		return v
	case *stored:
		return l.functionOf(link.FuncOf(abi.Box(v.v)))
	}
	panic(refusal("it calls a func that is nil or differs between rows"))
}

func (l *lifter) invoke(f *function, arguments []value, ins, outs []types.Type) []value {
	name := f.Name()
	if results := l.library(name, arguments, ins, outs); results != nil {
		return results
	}
	switch {
	case f.Code != nil && link.IsOwn(f.Code.SSA()):
		return l.run(f, arguments)
	case f.Code != nil:
		defer blame(name)
		return l.run(f, arguments)
	case name == "" && len(l.calls) == 0:
		panic(refusal("its source is not known"))
	case name == "":
		panic(refusal("it has a large literal, or calls a func whose source is not known"))
	}
	panic(callOf(name))
}

// blame, when deferred, names a function of the library in place of what it does.
func blame(name string) {
	if problem := recover(); problem != nil {
		if _, ok := problem.(refusal); ok {
			problem = callOf(name)
		}
		panic(problem)
	}
}

// callOf spells a name as its user would: without the folders of its package, or the brackets around its receiver.
func callOf(name string) refusal {
	name = strings.NewReplacer("(", "", ")", "", "*", "").Replace(name)
	short := name[strings.LastIndexByte(name, '/')+1:]
	if strings.HasPrefix(name, library.EnginePath) { // The API's names are predeclared.
		_, short, _ = strings.Cut(short, ".")
	}
	return refuse("it calls %s", short)
}

func (l *lifter) builtin(name string, arguments []value, ins []types.Type) value {
	switch name {
	case "len":
		return l.length(arguments[0], ins[0])
	case "min", "max":
		best := l.scalar(arguments[0])
		for _, next := range arguments[1:] {
			best = l.extreme(name == "min", best, l.scalar(next), kindOf(ins[0]))
		}
		return best
	case "ssa:wrapnilchk":
		l.requireNotNil(arguments[0])
		return arguments[0]
	}
	panic(callOf(name))
}
