package remote

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/engine/worker/captures"
	"gospark/interp/internal/abi"
	"gospark/interp/internal/link"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/respell"
)

const errCompiled = respell.Obstacle("it is, or holds, a func that compiled code made, whose source is not known")

// maker declares, once for each piece of code, a function that makes the func anew.
func (w *writer) maker(value reflect.Value) (index int, captured []captures.Variable, err error) {
	f := link.FuncOf(abi.Box(value))
	var key any = f.Symbol
	if f.Code != nil {
		if !f.Code.IsOf(w.Linker) {
			panic(respell.Obstacle("it was declared before %reset"))
		}
		key, captured = f.Code.SSA(), w.captured(f)
	}
	if index, ok := w.makerOf[key]; ok {
		return index, captured, nil
	}
	name := w.New("maker")
	w.makerOf[key], w.makers = len(w.makers), append(w.makers, name)
	var body string
	if f.Code == nil {
		body = "return " + w.compiled(f.Symbol) + ", nil"
	} else {
		body = w.interpreted(f.Code, captured)
	}
	fmt.Fprintf(&w.text, "func %s() (any, []any) { %s }\n", name, body)
	return w.makerOf[key], captured, nil
}

// capturedType is that of a literal's variable, or of a method value's receiver.
func capturedType(variable *ssa.FreeVar) types.Type {
	if lower.IsWrapper(variable.Parent()) {
		return variable.Type()
	}
	return lower.Pointee(variable)
}

func (w *writer) captured(f link.Func) (variables []captures.Variable) {
	for i, free := range f.Code.SSA().FreeVars {
		name, address := free.Name(), abi.Address(f.Captures[i])
		if lower.IsWrapper(free.Parent()) {
			name = "receiver"
		} else {
			address = f.Captures[i].UnsafePointer()
		}
		variables = append(variables, captures.Variable{Name: name, Value: reflect.NewAt(w.Linker.Types.Real(capturedType(free)).Current(), address).Elem()})
	}
	return variables
}

// compiled spells a library's function or method, given as go/types' FullName.
func (w *writer) compiled(symbol string) string {
	dot := strings.LastIndexByte(symbol, '.')
	if dot < 0 || !token.IsExported(symbol[dot+1:]) {
		panic(errCompiled)
	}
	owner, name := symbol[:dot], symbol[dot+1:]
	if receiver, isMethod := strings.CutPrefix(owner, "("); isMethod {
		base, isPointer := strings.CutPrefix(strings.TrimSuffix(receiver, ")"), "*")
		return "(" + map[bool]string{true: "*"}[isPointer] + w.compiled(base) + ")." + name
	}
	if owner == "main" {
		panic(errCompiled)
	}
	return w.Member(strings.ReplaceAll(owner, "%2e", "."), name)
}

func (w *writer) interpreted(code *link.Code, captured []captures.Variable) string {
	fn := code.SSA()
	var text, addresses string
	if root := outermost(fn); root != fn {
		if root.Object() != nil && !respell.IsOfCell(root.Object()) {
			panic(respell.Obstacle(fmt.Sprintf("it is, or holds, a func that %s.%s made", root.Object().Pkg().Name(), root.Object().Name())))
		}
		for i, argument := range root.TypeArgs() {
			text += fmt.Sprintf("type %s = %s; ", root.TypeParams().At(i).Obj().Name(), w.Type(argument))
		}
	}
	var names, shadows []string
	for i, free := range fn.FreeVars {
		names, shadows = append(names, captured[i].Name), append(shadows, "*new("+w.Type(capturedType(free))+")")
		addresses += "&" + captured[i].Name + ", "
	}
	if names != nil { // In one statement, so that no name hides a type.
		text += strings.Join(names, ", ") + " := " + strings.Join(shadows, ", ") + "; "
	}
	return fmt.Sprintf("%sreturn %s, []any{%s}", text, w.expression(code), addresses)
}

func outermost(fn *ssa.Function) *ssa.Function {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return fn
}

// expression spells a function literal, a method value, a method expression or a declared function.
func (w *writer) expression(code *link.Code) string {
	fn := code.SSA()
	if fn.Parent() != nil {
		return w.located(respell.SpanOf(fn.Syntax(), code.Info()))
	}
	object := fn.Object().(*types.Func)
	if !respell.IsMethod(object) {
		return w.Qualified(object.Origin()) + w.Arguments(fn.TypeArgs())
	}
	method := w.Name(object)
	if len(fn.FreeVars) == 0 {
		return "(" + w.Type(fn.Params[0].Type()) + ")." + method
	}
	signature, forward := w.Forwarding(fn.Signature) // The receiver is set only after the func is made.
	return "func" + signature + " { " + forward("receiver."+method) + " }"
}
