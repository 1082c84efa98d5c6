package interp

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/library"
	"gospark/interp/internal/reify"
)

// Define does what `name := value` does in a cell.
func (in *Interpreter) Define(name string, value any) error {
	return in.locked(func() error {
		_, err := in.define(name, value)
		return err
	})
}

func (in *Interpreter) define(name string, value any) (*types.Var, error) {
	if !token.IsIdentifier(name) || name == "_" {
		return nil, &Error{Kind: CompileError, Message: fmt.Sprintf("%q is not a name for a variable", name)}
	}
	t := in.typeOf(reflect.TypeOf(value))
	if t == nil {
		return nil, &Error{Kind: CompileError, Message: fmt.Sprintf("cannot define %s: cells have no name for the type %T", name, value)}
	}
	variable := types.NewVar(token.NoPos, in.session.Package, name, t)
	in.linker.DefineVariable(variable, in.session.Shared(variable))
	target := in.linker.Variable(variable)
	target.Set(abi.Cast(reflect.ValueOf(value), target.Type()))
	in.session.Bind(variable)
	return variable, nil
}

// typeOf returns go/types' form of a type, or nil.
func (in *Interpreter) typeOf(t reflect.Type) types.Type {
	if t == nil {
		return nil
	}
	if known := in.linker.Types.Source(t); known != nil {
		return known
	}
	switch {
	case t == reflect.TypeFor[any]():
		return types.Universe.Lookup("any").Type()
	case t.Name() != "":
		return in.namedType(t)
	case t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice && t.Kind() != reflect.Map:
		return nil
	}
	switch element := in.typeOf(t.Elem()); {
	case element == nil:
	case t.Kind() == reflect.Pointer:
		return types.NewPointer(element)
	case t.Kind() == reflect.Slice:
		return types.NewSlice(element)
	case in.typeOf(t.Key()) != nil:
		return types.NewMap(in.typeOf(t.Key()), element)
	}
	return nil
}

func (in *Interpreter) namedType(t reflect.Type) types.Type {
	scope := types.Universe
	if t.PkgPath() != "" {
		pkg, err := in.library.Load(t.PkgPath())
		if err != nil { // The API may expose a type of a package that is not in the library.
			pkg = in.library.Known(t.PkgPath())
		}
		if pkg == nil {
			return nil
		}
		scope = pkg.Scope()
	}
	if name, ok := scope.Lookup(t.Name()).(*types.TypeName); ok {
		return name.Type()
	}
	return nil
}

// Variables returns the variables that cells have declared, sorted by name.
func (in *Interpreter) Variables() (variables []Variable) {
	_ = in.locked(func() error { // A session that cannot start has no variables.
		for _, variable := range in.session.Variables() {
			if !in.predeclared[variable] {
				variables = append(variables, Variable{variable.Name(), types.TypeString(variable.Type(), Qualifier), in.linker.Variable(variable)})
			}
		}
		return nil
	})
	return variables
}

// Qualifier spells packages as cells do: their own names and the API's are bare.
func Qualifier(pkg *types.Package) string {
	if pkg.Path() == reify.MainPath || pkg.Path() == library.EnginePath {
		return ""
	}
	return pkg.Name()
}
