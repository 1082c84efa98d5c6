package link

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/lower"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// Code is one version of an interpreted function, or of a function literal or
// wrapper within one. But for Load, its methods need the linker's lock, and
// panic with what Explain takes if the function cannot be built.
type Code struct {
	unit  *unit
	build func() *ssa.Function
}

// Load implements vm.Source.
func (c *Code) Load() (body *vm.Body, err error) {
	c.unit.lock.Lock()
	defer c.unit.lock.Unlock()
	defer func() {
		if problem := recover(); problem != nil {
			err = Explain(problem)
		}
	}()
	return lower.Lower(c.build(), c.unit.Types, c.unit)
}

// SSA returns the function's body, with generics instantiated. It is the same each time, and so identifies the version.
func (c *Code) SSA() *ssa.Function { return c.build() }

// Info returns what the checker recorded of the function's source. SSA must have been called.
func (c *Code) Info() *types.Info { return c.unit.info }

// ID names the version within its session. A function that is declared again gets another.
func (c *Code) ID() string { return fmt.Sprint(c.unit.serial, " ", c.SSA()) }

// Callee returns what a function that the body mentions stands for now.
func (c *Code) Callee(fn *ssa.Function) Func {
	f := FuncFor(c.unit.Function(fn))
	f.Literal = c.unit.literals[fn.Object()]
	return f
}

// Global returns the address of a variable that the body mentions.
func (c *Code) Global(global *ssa.Global) unsafe.Pointer { return c.unit.Global(global) }

// Func is what stands behind a func value. It has Code or a Symbol, or neither if nothing can
// be known of it: a closure of compiled code, or a function that the interpreter added.
type Func struct {
	// Code is set if the function is interpreted.
	Code *Code
	// Captures hold the values of Code's free variables, in shadow types. Those of a function
	// literal are the addresses of variables, and that of a method value is its receiver.
	Captures []reflect.Value
	// Symbol names a compiled function as go/types' FullName does: "strings.ToUpper", "(time.Time).Year".
	Symbol string
	// Function calls it from interpreted code. It is nil for a func value that compiled code made.
	Function *vm.Function
	// Literal is set if the function builds a large literal.
	Literal *Literal
}

// Literal lists what the elements of a large literal mention, apart from its formulas.
type Literal struct {
	Variables []Variable
	Functions []*vm.Function
}

// Variable is one that outlives calls.
type Variable struct {
	Address unsafe.Pointer
	Type    types.Type
}

// Name is Symbol, or the same for a declared function that has Code.
func (f Func) Name() string {
	if f.Code != nil && !lower.IsWrapper(f.Code.SSA()) {
		if object, ok := f.Code.SSA().Object().(*types.Func); ok {
			return object.Origin().FullName()
		}
	}
	return f.Symbol
}

// IsOwn reports whether fn is a cell's, a literal or a wrapper, and not declared by the library.
func IsOwn(fn *ssa.Function) bool {
	return fn.Object() == nil || lower.IsWrapper(fn) || fn.Object().Pkg().Path() == reify.MainPath
}

// MethodsNamed lists the methods of that name that cells have declared and linked.
func (l *Linker) MethodsNamed(name string) (methods []Func) {
	for fn, d := range l.definitions {
		if fn.Name() == name && fn.Signature().Recv() != nil && fn.Pkg() != nil && fn.Pkg().Path() == reify.MainPath {
			d.instances.Iterate(func(_ types.Type, instance any) { methods = append(methods, FuncFor(instance.(*vm.Function))) })
		}
	}
	return methods
}

// FuncOf looks behind a func value that is not nil, such as abi.Words(fn).Data.
func FuncOf(funcValue unsafe.Pointer) Func {
	closure := vm.ClosureOf(funcValue)
	if closure == nil {
		return Func{Symbol: symbolAt(*(*uintptr)(funcValue))}
	}
	f := FuncFor(closure.Function)
	f.Captures = closure.Captures
	return f
}

// FuncFor describes a function apart from what it captures.
func FuncFor(function *vm.Function) Func {
	code, _ := function.Source().(*Code)
	return Func{Code: code, Symbol: function.Symbol, Function: function}
}

// Position is where the function is declared, if it is interpreted.
func (f Func) Position() token.Pos {
	if f.Code == nil {
		return token.NoPos
	}
	return f.Code.SSA().Pos()
}

// symbolAt respells the runtime's name of a declared function or method. It
// gives "" for closures, method values and instances, which carry more than code.
func symbolAt(pc uintptr) string {
	name := runtime.FuncForPC(pc).Name()
	folder := name[:strings.LastIndexByte(name, '/')+1]
	parts := strings.Split(name[len(folder):], ".")
	switch {
	case strings.ContainsAny(name[len(folder):], "[-") || name == "reflect.makeFuncStub" || name == "reflect.methodValueCall":
		return ""
	case len(parts) == 2:
		return name
	case len(parts) != 3 || !token.IsExported(parts[2]):
		return ""
	}
	if base, isPointer := strings.CutPrefix(strings.Trim(parts[1], "()"), "*"); isPointer {
		return fmt.Sprintf("(*%s%s.%s).%s", folder, parts[0], base, parts[2])
	}
	return fmt.Sprintf("(%s%s.%s).%s", folder, parts[0], parts[1], parts[2])
}

// IsOf reports whether l linked the function.
func (c *Code) IsOf(l *Linker) bool { return c.unit.Linker == l }
