package interp

import (
	"context"
	"fmt"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/modules"
	"gospark/interp/internal/toolchain"
)

// Got describes a module that cells can now import.
type Got = modules.Got

// Get lets the process's cells import a module. It takes a folder, or a module or package path with an optional @version.
func Get(ctx context.Context, wanted string) (Got, error) {
	return modules.Get(ctx, wanted, modules.Run)
}

// prepareImports builds the packages of modules that a cell is the first to import.
func prepareImports(ctx context.Context, c Cell, mode modules.Mode) error {
	err := modules.Prepare(ctx, func() []string { return cell.Imports(c.Source) }, mode)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return &Error{Kind: Interrupted, Message: "interrupted"}
	}
	return &Error{Kind: CompileError, Message: fmt.Sprint("cannot import: ", err)}
}

// Release ends the process's builds with the Go toolchain, removes their files, and forgets its modules.
func Release() {
	toolchain.Close()
	modules.Forget()
}
