package extract

import (
	"fmt"
	"go/ast"
	"go/printer"
	"go/types"
	"maps"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
)

// body is a function that would have to be interpreted, with what it uses.
type body struct {
	pkg  *checkedPackage
	decl *ast.FuncDecl
	// uses holds the package-level objects and methods that it mentions, and calls those with bodies.
	uses    []types.Object
	calls   []*body
	imports map[string]*types.Package
	// obstacle is why it cannot be interpreted.
	obstacle string
}

// collectBodies finds the source of the public generic functions and of what
// they call that has no compiled symbol. It leaves out those that cannot run.
func (g *generator) collectBodies() error {
	found := map[string]*body{}
	var roots []*body
	for _, path := range slices.Sorted(maps.Keys(g.public)) {
		pkg, err := g.Import(path)
		if err != nil {
			return err
		}
		for _, object := range exportedObjects(pkg) {
			for _, fn := range genericFunctionsOf(object) {
				root, err := g.analyze(fn, found)
				if err != nil {
					return err
				}
				roots = append(roots, root)
			}
		}
	}
	for _, root := range roots {
		reached := map[*body]bool{}
		if obstacle := root.reach(reached); obstacle != "" {
			if root.pkg.Path() == enginePath {
				g.warnings = append(g.warnings, fmt.Sprintf("cells cannot call %s: %s", keyOf(root.decl), obstacle))
			}
			continue
		}
		for b := range reached {
			g.record(b)
		}
	}
	return nil
}

// genericFunctionsOf returns object if it is a generic function, or a type's generic methods.
func genericFunctionsOf(object types.Object) (functions []*types.Func) {
	switch object := object.(type) {
	case *types.Func:
		functions = append(functions, object)
	case *types.TypeName:
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok {
			for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
				functions = append(functions, selection.Obj().(*types.Func).Origin())
			}
		}
	}
	return slices.DeleteFunc(functions, func(fn *types.Func) bool { return !gotypes.IsGeneric(fn) || gotypes.IsAbstract(fn) })
}

func (b *body) reach(reached map[*body]bool) (obstacle string) {
	if reached[b] || b.obstacle != "" {
		return b.obstacle
	}
	reached[b] = true
	for _, callee := range b.calls {
		if obstacle := callee.reach(reached); obstacle != "" {
			return obstacle
		}
	}
	return ""
}

func (g *generator) analyze(fn *types.Func, found map[string]*body) (*body, error) {
	path, key := fn.Pkg().Path(), gotypes.Key(fn)
	if b := found[path+" "+key]; b != nil {
		return b, nil
	}
	pkg, err := g.check(path)
	if err != nil {
		return nil, err
	}
	b := &body{pkg: pkg, decl: pkg.functions[key], imports: map[string]*types.Package{}}
	found[path+" "+key] = b
	if b.decl == nil || b.decl.Body == nil {
		b.obstacle = key + " has no body"
		return b, nil
	}
	for node := range ast.Preorder(b.decl) {
		name, ok := node.(*ast.Ident)
		if !ok || pkg.info.ObjectOf(name) == nil {
			continue
		}
		if err := g.use(b, pkg.info.ObjectOf(name), found); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (g *generator) use(b *body, object types.Object, found map[string]*body) error {
	switch object := object.(type) {
	case *types.PkgName:
		path := object.Imported().Path()
		if b.imports[object.Name()] = object.Imported(); g.listed[path].Standard && IsInternal(path) {
			b.obstacle = "it uses " + path
		}
	case *types.Func:
		return g.useFunction(b, object.Origin(), found)
	default:
		if _, isVariable := object.(*types.Var); gotypes.IsPackageLevel(object) {
			if b.uses = append(b.uses, object); isVariable && !g.isNameable(object) && g.part != Modules {
				b.obstacle = "it uses the variable " + object.Name()
			}
		}
	}
	return nil
}

func (g *generator) useFunction(b *body, fn *types.Func, found map[string]*body) error {
	if gotypes.IsAbstract(fn) {
		if !fn.Exported() && g.part != Modules { // The linker may have dropped its implementations, unless from a plugin.
			b.obstacle = "it calls the interface method " + fn.Name()
		}
		return nil
	}
	b.uses = append(b.uses, fn)
	isStandard := g.listed[fn.Pkg().Path()].Standard
	// Any function outside the standard library can be reached by its linker name.
	if isCompiled := !gotypes.IsGeneric(fn) && (!isStandard || fn.Exported() && isOnExportedType(fn)); isCompiled {
		return nil
	}
	if g.isEarlier(fn.Pkg().Path()) || isStandard && IsInternal(fn.Pkg().Path()) {
		return nil
	}
	callee, err := g.analyze(fn, found)
	b.calls = append(b.calls, callee)
	return err
}

func isOnExportedType(fn *types.Func) bool {
	base, _ := gotypes.Receiver(fn)
	return base == nil || base.Obj().Exported()
}

// isNameable reports whether the generated code may spell an object's name.
func (g *generator) isNameable(object types.Object) bool {
	path := object.Pkg().Path()
	return object.Exported() && (!IsInternal(path) || path == bridgePath)
}

func (g *generator) record(b *body) {
	path, key := b.pkg.Path(), keyOf(b.decl)
	if g.bodies[path] == nil {
		g.bodies[path] = map[string]string{}
	}
	if g.bodies[path][key] == "" {
		g.bodies[path][key] = g.text(b)
	}
	for _, object := range b.uses {
		home := object.Pkg().Path()
		if g.needed[home] == nil {
			g.needed[home] = map[string]types.Object{}
		}
		g.needed[home][gotypes.Key(object)] = object
	}
}

// text returns a file that holds only b and its imports.
func (g *generator) text(b *body) string {
	var text strings.Builder
	fmt.Fprintln(&text, "package", b.pkg.Name())
	for _, name := range slices.Sorted(maps.Keys(b.imports)) {
		fmt.Fprintf(&text, "import %s %q\n", name, b.imports[name].Path())
	}
	nameFields(b.decl, b.pkg.info)
	bare := *b.decl
	bare.Doc = nil
	_ = printer.Fprint(&text, g.fileSet, &bare) // A strings.Builder takes all.
	return text.String()
}

// nameFields turns T{1, 2} into T{a: 1, b: 2}. The body is checked in a
// stand-in package, from which go/types allows only the second.
func nameFields(decl *ast.FuncDecl, info *types.Info) {
	for node := range ast.Preorder(decl) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok {
			continue
		}
		structure, ok := gotypes.LiteralType(info.TypeOf(literal)).(*types.Struct)
		for i, element := range literal.Elts {
			if _, isNamed := element.(*ast.KeyValueExpr); ok && !isNamed {
				literal.Elts[i] = &ast.KeyValueExpr{Key: &ast.Ident{NamePos: element.Pos(), Name: structure.Field(i).Name()}, Value: element}
			}
		}
	}
}
