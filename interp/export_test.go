package interp

import (
	"context"
	"reflect"
	"unsafe"

	"gospark/interp/internal/vm"
)

// RunMainNatively is RunProgram with main in the native tier. It gives the reason if main stays interpreted.
func (in *Interpreter) RunMainNatively(ctx context.Context, c Cell) error {
	functions, _, err := in.loadProgram(c)
	if err != nil {
		return err
	}
	last := len(functions) - 1
	funcValue := functions[last].Value()
	build := in.compiler.Compile(*(*func())(unsafe.Pointer(&funcValue)))
	functions[last] = in.machine.Native(functions[last].Signature(), func(*vm.Frame, []reflect.Value) []reflect.Value {
		if native, ok := build.Native(ctx, true); ok {
			native.Func.(func())()
		}
		return nil
	})
	if failure := in.machine.RunCell(ctx, func(fr *vm.Frame) {
		for _, function := range functions {
			function.Call(fr, nil)
		}
	}); failure != nil {
		return in.describe(ctx, failure)
	}
	return build.Obstacle()
}

// WorkerSource is BuildWorker without the build.
func (in *Interpreter) WorkerSource(funcs []any) (string, []byte, error) {
	return in.workerSource(funcs)
}
