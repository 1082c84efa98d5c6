// Package gotypes walks go/types' types and edits what go/types takes to be
// fixed: a session adds methods to finished types, and gives functions their
// bodies after they were declared. It imports only the standard library.
package gotypes

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
)

// Source is a function with its checked syntax.
type Source struct {
	Object *types.Func
	Decl   *ast.FuncDecl
	Info   *types.Info
}

// NewInfo records all that go/ssa needs.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Instances:  map[*ast.Ident]types.Instance{},
		Scopes:     map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

// Blank returns a copy of decl that declares no name, so that checking it
// clashes with nothing.
func Blank(decl *ast.FuncDecl) *ast.FuncDecl {
	blank := *decl
	blank.Name = &ast.Ident{NamePos: decl.Name.Pos(), Name: "_"}
	return &blank
}

// Attach makes a checked Blank declaration the source of declared. The object
// takes over that declaration's signature, whose parameters the body uses.
func Attach(declared *types.Func, blank *ast.FuncDecl, info *types.Info) Source {
	signature := info.Defs[blank.Name].(*types.Func).Signature()
	*declared = *types.NewFunc(declared.Pos(), declared.Pkg(), declared.Name(), signature)
	blank.Name.Name = declared.Name()
	info.Defs[blank.Name] = declared
	return Source{declared, blank, info}
}

// IsGeneric reports whether fn or its receiver has type parameters.
func IsGeneric(fn *types.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}

// Receiver returns the named type that fn is a method of, or nil.
func Receiver(fn *types.Func) (base *types.Named, isPointer bool) {
	receiver := fn.Signature().Recv()
	if receiver == nil {
		return nil, false
	}
	t := types.Unalias(receiver.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t, isPointer = types.Unalias(pointer.Elem()), true
	}
	base, _ = t.(*types.Named)
	return base, isPointer
}

// Key names an object within its package: "Name" or "Type.Method".
func Key(object types.Object) string {
	if fn, ok := object.(*types.Func); ok {
		if base, _ := Receiver(fn); base != nil {
			return base.Obj().Name() + "." + fn.Name()
		}
	}
	return object.Name()
}

// IsPackageLevel reports whether object is declared outside any function.
func IsPackageLevel(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

// SetMethods replaces the methods declared on a type. If it is generic, its
// instances must then be passed to Refresh.
func SetMethods(named *types.Named, methods []*types.Func) {
	named.NumMethods() // Finishes any lazy loading.
	field := reflect.ValueOf(named).Elem().FieldByName("methods")
	*(*[]*types.Func)(field.Addr().UnsafePointer()) = methods
}

// DefinedAs returns the type on the right of a type's declaration, which may have a name that Underlying drops.
func DefinedAs(named *types.Named) types.Type {
	if right := *(*types.Type)(reflect.ValueOf(named).Elem().FieldByName("fromRHS").Addr().UnsafePointer()); right != nil {
		return right
	}
	return named.Underlying()
}

// Refresh makes an instance of a generic type forget the methods it has cached.
func Refresh(instance *types.Named) {
	if instance.TypeArgs().Len() > 0 {
		fresh := Instantiate(instance.Origin(), slices.Collect(instance.TypeArgs().Types()))
		reflect.ValueOf(instance).Elem().Set(reflect.ValueOf(fresh).Elem())
	}
}

// Instantiate applies a generic type to arguments that are known to fit.
func Instantiate(generic *types.Named, arguments []types.Type) *types.Named {
	instance, _ := types.Instantiate(nil, generic, arguments, false) // Only validation fails.
	return instance.(*types.Named)
}

// Parts returns the types that t is directly spelled with. For a named type
// those are its type arguments, not its definition.
func Parts(t types.Type) []types.Type {
	var parts []types.Type
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		for parameter := range t.TypeParams().TypeParams() {
			parts = append(parts, parameter.Constraint())
		}
		return append(parts, t.Params(), t.Results())
	case *types.Tuple:
		for variable := range t.Variables() {
			parts = append(parts, variable.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			parts = append(parts, method.Type())
		}
		return slices.AppendSeq(parts, t.EmbeddedTypes())
	case *types.Union:
		for term := range t.Terms() {
			parts = append(parts, term.Type())
		}
	}
	return parts
}

// Mentions returns the named types that t is spelled with, in order.
func Mentions(t types.Type) []*types.Named {
	var found []*types.Named
	if named, ok := types.Unalias(t).(*types.Named); ok {
		found = append(found, named)
	}
	for _, part := range Parts(t) {
		found = append(found, Mentions(part)...)
	}
	return found
}

// Call returns a call of fn that info treats as checked.
func Call(info *types.Info, fn *types.Func, position token.Pos, arguments ...ast.Expr) *ast.CallExpr {
	name := &ast.Ident{NamePos: position, Name: fn.Name()}
	call := &ast.CallExpr{Fun: name, Lparen: position, Args: arguments, Rparen: position}
	var result types.Type = fn.Signature().Results()
	if fn.Signature().Results().Len() == 1 {
		result = fn.Signature().Results().At(0).Type()
	}
	info.Uses[name] = fn
	info.Types[name], info.Types[call] = types.TypeAndValue{Type: fn.Type()}, types.TypeAndValue{Type: result}
	return call
}

// IsAbstract reports whether fn is a method of an interface.
func IsAbstract(fn *types.Func) bool {
	receiver := fn.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// LiteralType returns what a composite literal of type t spells out. It sees
// through the pointer of an element whose &T is left out.
func LiteralType(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return t.Underlying()
}

// ReceiverName returns the name of the type that decl is a method of, or nil.
func ReceiverName(decl *ast.FuncDecl) *ast.Ident {
	if decl.Recv.NumFields() > 0 {
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name
			}
		}
	}
	return nil
}
