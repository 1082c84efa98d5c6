package extract

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// hideInternals takes from a package's types what neither cells nor its generic bodies can name: the signatures of
// unexported methods, and where unexported fields point. Through those the API mentions most of the engine and of
// net/http, which every session would load before its first cell. Layouts stay the same.
func (g *generator) hideInternals(path string, pkg *types.Package) {
	bodies := strings.Join(slices.Collect(maps.Values(g.bodies[path])), "\n")
	used := map[string]bool{}
	for _, name := range regexp.MustCompile(`\w+`).FindAllString(bodies, -1) {
		used[name] = true
	}
	for _, file := range g.parsed[path] {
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
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && named.TypeParams().Len() == 0 {
			hideMembers(named, func(member types.Object) bool { return !member.Exported() && !used[member.Name()] })
		}
	}
}

func hideMembers(named *types.Named, hidden func(types.Object) bool) {
	for method := range named.Methods() {
		if hidden(method) {
			*method = *types.NewFunc(token.NoPos, method.Pkg(), method.Name(), types.NewSignatureType(method.Signature().Recv(), nil, nil, nil, nil, false))
		}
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
