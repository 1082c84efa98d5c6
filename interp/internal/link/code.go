package link

import (
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/lower"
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

// ID names the version within its session. A function that is declared again gets another.
func (c *Code) ID() string { return fmt.Sprint(c.unit.serial, " ", c.SSA()) }

// Callee returns what a function that the body mentions stands for now.
func (c *Code) Callee(fn *ssa.Function) Func { return FuncFor(c.unit.Function(fn)) }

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
