package interp_test

import (
	"testing"

	"gospark/interp"
	"gospark/interp/internal/toolchain"
)

func needPlugins(t *testing.T) {
	if _, err := toolchain.FindPlugins(t.Context(), false); err != nil {
		t.Skip(err)
	}
}

func compareNativeWithGo(t *testing.T, path string) {
	needPlugins(t)
	compareRunWithGo(t, path, nil, func(in *interp.Interpreter, program interp.Cell) error {
		err := in.RunMainNatively(t.Context(), program)
		if err != nil {
			t.Error(err)
		}
		return err
	})
}

func TestNativeProgramBehavesAsCompiled(t *testing.T) {
	compareNativeWithGo(t, "testdata/programs/native.go")
}
