package extract

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// hideInternals takes from the engine's types what neither cells nor generic bodies can name: unexported
// methods, and where unexported fields point. Through those the API mentions most of the engine and of
// net/http, which every session would load before its first cell. Layouts stay the same.
func (g *generator) hideInternals() error {
	for path := range g.listed {
		if g.part != API || path != enginePath && !strings.HasPrefix(path, enginePath+"/internal/") {
			continue
		}
		pkg, err := g.Import(path)
		if err != nil {
			return err
		}
		used, err := g.namesInUse(path)
		if err != nil {
			return err
		}
		if hideUnused(pkg, used); g.checked[path] != nil {
			hideUnused(g.checked[path].Package, used)
		}
	}
	return nil
}

// namesInUse has the words of a package's generic bodies, and the methods that its interfaces ask for.
func (g *generator) namesInUse(path string) (map[string]bool, error) {
	bodies := strings.Join(slices.Collect(maps.Values(g.bodies[path])), "\n")
	used := map[string]bool{}
	for _, name := range regexp.MustCompile(`\w+`).FindAllString(bodies, -1) {
		used[name] = true
	}
	files, err := g.parse(path)
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if wanted, ok := node.(*ast.InterfaceType); ok {
				for _, method := range wanted.Methods.List {
					for _, name := range method.Names {
						used[name.Name] = true
					}
				}
			}
		}
	}
	return used, err
}

func hideUnused(pkg *types.Package, used map[string]bool) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && named.TypeParams().Len() == 0 {
			hideMembers(named, func(member types.Object) bool { return !member.Exported() && !used[member.Name()] })
		}
	}
}

func hideMembers(named *types.Named, hidden func(types.Object) bool) {
	if methods := slices.Collect(named.Methods()); slices.ContainsFunc(methods, func(method *types.Func) bool { return hidden(method) }) {
		// go/types has no way to take a method away, so the type becomes a new one in place.
		kept := types.NewNamed(named.Obj(), named.Underlying(), slices.DeleteFunc(methods, func(method *types.Func) bool { return hidden(method) }))
		reflect.ValueOf(named).Elem().Set(reflect.ValueOf(kept).Elem())
	}
	structure, ok := named.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for field := range structure.Fields() {
		if hidden(field) && !field.Embedded() {
			*field = *types.NewField(token.NoPos, field.Pkg(), field.Name(), opaque(field.Type()), false)
		}
	}
}

// opaque returns a type with the layout of t that mentions nothing, or t.
func opaque(t types.Type) types.Type {
	switch underlying := t.Underlying().(type) {
	case *types.Pointer:
		return types.NewPointer(types.Typ[types.Byte])
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, nil, nil, false)
	case *types.Interface:
		if !underlying.Empty() {
			return types.Universe.Lookup("error").Type()
		}
	case *types.Struct:
		var fields []*types.Var
		for field := range underlying.Fields() {
			fields = append(fields, types.NewField(token.NoPos, field.Pkg(), field.Name(), opaque(field.Type()), false))
		}
		return types.NewStruct(fields, nil)
	}
	return t
}
