package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

func (p *printer) call(call *ssa.Call) {
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		if name := builtin.Name(); name == "len" || name == "cap" {
			if measured := call.Call.Args[0]; p.shadow(measured) != pointerType {
				p.set(call, "%s(%s)", name, p.register(measured))
				return
			}
		}
	} else {
		p.clearGarbage()
	}
	callee, inputs := p.callee(call.Common())
	p.try(call, callee.Call(), inputs...)
}

func (p *printer) deferCall(statement *ssa.Defer) {
	callee, inputs := p.callee(statement.Common())
	if builtin, ok := statement.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "recover" {
		callee = vm.DeferredRecover
	}
	stack := input{p.zero(pointerType), pointerType}
	if statement.DeferStack != nil {
		stack.text = p.operand(statement.DeferStack)
	}
	p.try(nil, callee.Defer(), append(inputs, stack)...)
}

func (p *printer) callee(call *ssa.CallCommon) (vm.Callee, []input) {
	arguments := p.inputs(call.Args...)
	if call.IsInvoke() {
		return vm.Invoke(InterfaceMethod(call, p.types)), append(p.inputs(call.Value), arguments...)
	}
	switch callee := call.Value.(type) {
	case *ssa.Function:
		return vm.Static(p.link(callee)), arguments
	case *ssa.Builtin:
		return vm.Builtin(p.builtin(callee.Name(), call)), arguments
	}
	return vm.Dynamic(p.types.Signature(nil, call.Signature())), append(p.inputs(call.Value), arguments...)
}

// InterfaceMethod describes the method that a call through an interface invokes.
func InterfaceMethod(call *ssa.CallCommon, reified *reify.Types) vm.InterfaceMethod {
	methods := slices.Collect(call.Value.Type().Underlying().(*types.Interface).Methods())
	return vm.InterfaceMethod{
		ID:        call.Method.Id(),
		Index:     slices.IndexFunc(methods, func(method *types.Func) bool { return method.Id() == call.Method.Id() }),
		Signature: reified.Signature(types.Typ[types.UnsafePointer], call.Signature()),
	}
}

func (p *printer) builtin(name string, call *ssa.CallCommon) vm.Op {
	result := func() types.Type { return call.Signature().Results().At(0).Type() }
	switch name {
	case "panic":
		return vm.Panic
	case "recover":
		return vm.Recover
	case "ssa:deferstack":
		return vm.DeferStack
	case "ssa:wrapnilchk":
		return vm.CheckReceiver
	case "print", "println":
		return vm.Print(name == "println")
	case "min", "max":
		return vm.Extreme(name == "min")
	case "real":
		return vm.Real(p.types.Shadow(result()))
	case "imag":
		return vm.Imag(p.types.Shadow(result()))
	case "complex":
		return vm.Complex(p.types.Shadow(result()))
	case "Sizeof":
		return vm.Constant(reflect.ValueOf(p.shadow(call.Args[0]).Size()))
	case "Alignof":
		return vm.Constant(reflect.ValueOf(uintptr(p.shadow(call.Args[0]).Align())))
	case "Add":
		return vm.AddToPointer
	case "Slice", "String":
		return vm.Slice{Shadow: p.types.Shadow(result())}.FromPointer()
	case "SliceData", "StringData":
		return vm.DataPointer
	}
	if op := p.containerBuiltins(call.Args[0])[name]; op != nil {
		return op()
	}
	panic(fmt.Errorf("the built-in function %s is not supported here", name))
}

// containerBuiltins returns the built-in functions that take container first.
func (p *printer) containerBuiltins(container ssa.Value) map[string]func() vm.Op {
	switch t := container.Type().Underlying().(type) {
	case *types.Slice:
		slice := p.sliceOf(t)
		return map[string]func() vm.Op{"append": slice.Append, "copy": slice.Copy, "clear": slice.Clear}
	case *types.Map:
		m := p.mapOf(container)
		return map[string]func() vm.Op{"len": m.Len, "delete": m.Delete, "clear": m.Clear}
	case *types.Chan:
		channel := p.channelOf(container)
		return map[string]func() vm.Op{"len": channel.Len, "cap": channel.Cap, "close": channel.Close}
	case *types.Pointer:
		length := func() vm.Op { return vm.Constant(reflect.ValueOf(p.types.Shadow(t.Elem()).Len())) }
		return map[string]func() vm.Op{"len": length, "cap": length}
	}
	return nil
}
