package interp

import (
	"fmt"
	"go/token"
	"math/rand/v2"
	"reflect"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
	"gospark/interp/internal/effects"
	"gospark/interp/internal/lift"
	"gospark/interp/internal/link"
	"gospark/interp/internal/vm"
	"gospark/plans/expr"
)

// ResolveClosure implements host.ClosureResolver.
func (in *Interpreter) ResolveClosure(fn any) (known host.Closure) {
	v := reflect.ValueOf(fn)
	if v.Kind() != reflect.Func || v.IsNil() {
		return known
	}
	f := link.FuncOf(abi.Words(fn).Data)
	if f.Function != nil {
		known.Enter, known.EnterCleanup = in.machine.Enter, in.machine.EnterCleanup
	}
	known.Interpreted = f.Code != nil
	if f.Code != nil && !f.Code.IsOf(in.linker) { // It has outlived a reset.
		return host.Closure{Interpreted: true}
	}
	if f.Code != nil {
		known.Compile = func() host.Build { return in.compiler.Compile(fn) }
	}
	known.Lift = func(parameters []expr.Expr, encoding host.Encoding) (lifting host.Lifting, err error) {
		err = in.locked(func() error {
			lifting, err = lift.Session{Types: in.linker.Types, Locate: in.spellLine}.Lift(f, v.Type(), parameters, encoding)
			return err
		})
		return lifting, err
	}
	known.MayQuery = func() bool {
		may := true
		_ = in.locked(func() error { may = effects.MayQuery(in.linker, f); return nil })
		return may
	}
	known.Version = func() (version uint64) {
		if in.locked(func() error { version = effects.Version(in.linker, f); return nil }) != nil {
			return rand.Uint64()
		}
		return version
	}
	// A func that cannot be built is left to say so when it is called.
	_ = in.locked(func() error {
		known.Position = in.spellPlace(f.Position())
		verdict := effects.Prove(in.linker, f, v.Type())
		known.Concurrent, known.Isolated = verdict.Concurrent, verdict.Isolated
		return nil
	})
	return known
}

// CallSite implements host.Locator.
func (in *Interpreter) CallSite() string {
	for position := range vm.Callers() {
		if cell, line := in.fileAndLine(position); cell != "" {
			return fmt.Sprintf("%s:%d", cell, line)
		}
	}
	return ""
}

func (in *Interpreter) spellLine(position token.Pos) string {
	if at, ok := in.locate(position); ok {
		return fmt.Sprintf("%s:%d", at.Cell, at.Line)
	}
	return ""
}
