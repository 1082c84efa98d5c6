// Package lower prints an SSA function in a small subset of Go that yaegi runs
// right, and loads it. It may import abi, reify and vm.
//
// The subset has typed registers, one operation a statement, and gotos. yaegi
// does the arithmetic, the branches, and the loads and stores, each behind an
// explicit check, so that it never panics. All else is a call of a vm.Op,
// which the text imports from a package x, with the types and constants.
package lower

import (
	"fmt"
	"io"
	"reflect"
	"unsafe"

	yaegi "github.com/traefik/yaegi/interp"
	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// Linker says what the names in a function stand for.
type Linker interface {
	Function(*ssa.Function) *vm.Function
	Global(*ssa.Global) unsafe.Pointer
}

// Lower returns fn in a form that can run. Each function gets a yaegi
// interpreter to itself, so loading one never disturbs another that is running.
func Lower(fn *ssa.Function, types *reify.Types, linker Linker) (*vm.Body, error) {
	p := newPrinter(fn, types, linker)
	text := p.function()
	machine := yaegi.New(yaegi.Options{Stderr: io.Discard, Unrestricted: true})
	err := machine.Use(yaegi.Exports{
		"x/x":                            p.exports,
		"github.com/traefik/yaegi/yaegi": {"convert": reflect.ValueOf(convertPointer)},
	})
	if err == nil {
		_, err = machine.Eval(text)
	}
	if err != nil {
		return nil, fmt.Errorf("yaegi rejected the lowered form of %s: %w", fn.Name(), err)
	}
	return &vm.Body{
		Name:      fn.Name(),
		ID:        fn,
		Run:       abi.Implementation(abi.Box(machine.Symbols("main")["main"]["F"])),
		Results:   types.Shadows(fn.Signature.Results()),
		HasDefers: fn.Recover != nil,
		IsWrapper: IsWrapper(fn) || fn.Parent() != nil && !fn.Pos().IsValid(),
	}, nil
}

// IsWrapper reports whether go/ssa made fn to adapt a method's receiver.
func IsWrapper(fn *ssa.Function) bool {
	return fn.Syntax() == nil && fn.Object() != nil && fn.Blocks != nil
}

// convertPointer is yaegi's hook for conversions to and from unsafe.Pointer, which reflect lacks.
func convertPointer(from, to reflect.Type) func(source, destination reflect.Value) {
	if from.Kind() != reflect.UnsafePointer && to.Kind() != reflect.UnsafePointer {
		return nil
	}
	return func(source, destination reflect.Value) {
		*(*unsafe.Pointer)(abi.Address(destination)) = source.UnsafePointer()
	}
}
