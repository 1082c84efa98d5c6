package link

import (
	"go/types"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

// unit links one function and the function literals within it.
type unit struct {
	*Linker
	// natives implements the calls that the interpreter added to the function.
	natives map[*types.Func]vm.Op
	// literals describes those of natives that build literals.
	literals map[types.Object]*Literal
	// info is that of the function's source, once it is built.
	info *types.Info
	// serial is the unit's own among the linker's.
	serial int
}

func (l *Linker) newUnit(natives map[*types.Func]vm.Op) *unit {
	if natives == nil {
		natives = map[*types.Func]vm.Op{}
	}
	l.units++
	return &unit{Linker: l, natives: natives, literals: map[types.Object]*Literal{}, serial: l.units}
}

// Global implements lower.Linker.
func (u *unit) Global(global *ssa.Global) unsafe.Pointer {
	return u.address(global.Object().(*types.Var))
}

// Function implements lower.Linker.
func (u *unit) Function(fn *ssa.Function) *vm.Function {
	if fn.Parent() != nil || lower.IsWrapper(fn) {
		return u.machine.Interpreted(u.signatureOf(fn.Signature), u.lowering(func() *ssa.Function { return fn }))
	}
	object := fn.Object().(*types.Func)
	if op := u.natives[object]; op != nil {
		return u.machine.Native(u.signatureOf(fn.Signature), op)
	}
	return u.instance(object.Origin(), fn.TypeArgs(), u.parametersOf(fn))
}

// lowering returns the code of the function that build makes, once. go/ssa
// and reflect report by panicking, and so does build.
func (u *unit) lowering(build func() *ssa.Function) *Code { return &Code{u, sync.OnceValue(build)} }
