package interp

import (
	"go/types"
	"strings"
	"testing"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library"
	"gospark/interp/internal/reify"
)

// TestEverythingInTheLibraryCanRun checks each exported function, variable and
// type for its compiled form, and each generic function for a body that checks.
func TestEverythingInTheLibraryCanRun(t *testing.T) {
	in := New(Options{})
	checkGeneric := func(fn *types.Func) {
		mayBeRefused := fn.Pkg().Path() == "encoding/json/v2" || strings.HasPrefix(fn.Pkg().Path(), "github.com/")
		if !fn.Exported() || !gotypes.IsGeneric(fn) || mayBeRefused {
			return
		}
		if _, err := in.library.Source(fn); err != nil {
			t.Errorf("%s: %v", fn.FullName(), err)
		}
	}
	for _, path := range Packages() {
		pkg, err := in.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if !object.Exported() || pkg == types.Unsafe {
				continue
			}
			isPresent := true
			switch object := object.(type) {
			case *types.Var:
				isPresent = library.Symbol(object) != nil
			case *types.Func:
				checkGeneric(object)
				isPresent = gotypes.IsGeneric(object) || library.Symbol(object) != nil
			case *types.TypeName:
				if named, ok := types.Unalias(object.Type()).(*types.Named); ok && !types.IsInterface(named) {
					for method := range named.Origin().Methods() {
						checkGeneric(method)
					}
					isPresent = named.TypeParams().Len() > 0 || reify.Compiled(named) != nil
				}
			}
			if !isPresent {
				t.Errorf("%s.%s is not in the binary", path, name)
			}
		}
	}
}
