package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
)

// checkDeclarations declares the cell's constants, types and functions. A type
// that says just what an earlier one said is that type, so that running a cell
// again leaves its values compatible; finding one takes a second pass.
func (u *Unit) checkDeclarations() {
	imports, problems := maps.Clone(u.declared), len(u.Problems)
	late := u.declare(nil)
	if kept := u.unchangedTypes(); len(kept) > 0 {
		u.declared, u.Problems = imports, u.Problems[:problems]
		late = u.declare(kept)
	}
	added := map[string]bool{}
	for _, method := range late {
		if key := gotypes.Key(method); added[key] {
			u.report(method, "method %s already declared", key)
		} else {
			added[key] = true
			u.addMethod(method)
		}
	}
}

// declare checks the declarations but those of the kept types, and returns the methods of earlier types.
func (u *Unit) declare(kept map[string]bool) (late []*types.Func) {
	u.Info = gotypes.NewInfo()
	decls, declaring, newTypes := u.typesAndConstants(kept)
	checkedAs := map[*ast.FuncDecl]*ast.FuncDecl{}
	for _, decl := range u.functionDecls() {
		checkedAs[decl] = decl
		if receiver := gotypes.ReceiverName(decl); receiver != nil && !newTypes[receiver.Name] {
			checkedAs[decl] = gotypes.Blank(decl)
		} else if decl.Recv == nil {
			declaring[decl.Name.Name] = true
		}
		decls = append(decls, checkedAs[decl])
	}
	if len(decls) == 0 {
		return nil
	}
	for name := range declaring {
		delete(u.declared, name) // A declaration shadows an import.
	}
	u.checkStep(decls, declaring, types.Config{IgnoreFuncBodies: true})
	for name := range declaring {
		if object := u.Package.Scope().Lookup(name); object != nil {
			u.declared[name] = object
		}
	}
	for _, decl := range u.functionDecls() {
		fn, ok := u.Info.Defs[checkedAs[decl].Name].(*types.Func)
		if ok && checkedAs[decl] != decl {
			fn = types.NewFunc(decl.Name.Pos(), u.Package, decl.Name.Name, fn.Signature())
			u.Info.Defs[decl.Name], late = fn, append(late, fn)
		}
		u.objects[decl] = fn
	}
	return late
}

func (u *Unit) typesAndConstants(kept map[string]bool) (decls []ast.Decl, declaring, newTypes map[string]bool) {
	declaring, newTypes = map[string]bool{}, map[string]bool{}
	for _, decl := range u.syntax.Declarations.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok == token.IMPORT {
			continue
		}
		remaining := *group
		remaining.Specs = slices.DeleteFunc(slices.Clone(group.Specs), func(spec ast.Spec) bool {
			typeSpec, ok := spec.(*ast.TypeSpec)
			return ok && kept[typeSpec.Name.Name]
		})
		for _, spec := range remaining.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				declaring[spec.Name.Name], newTypes[spec.Name.Name] = true, !spec.Assign.IsValid()
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					declaring[name.Name] = true
				}
			}
		}
		if len(remaining.Specs) > 0 { // go/ast cannot say where an empty group ends
			decls = append(decls, &remaining)
		}
	}
	return decls, declaring, newTypes
}

// unchangedTypes returns the names of the declared types that repeat earlier ones.
func (u *Unit) unchangedTypes() map[string]bool {
	pairs := map[*types.TypeName]*types.TypeName{}
	for name, object := range u.declared {
		now, before := u.definedType(object), u.definedType(u.session.names[name])
		if now != nil && before != nil && definitionText(now) == definitionText(before) && u.repeatsMethods(now, before) {
			pairs[now.Obj()] = before.Obj()
		}
	}
	isSame := func(now, before *types.Named) bool {
		return now.Obj() == before.Obj() || pairs[now.Obj()] == before.Obj()
	}
	for count := -1; count != len(pairs); {
		count = len(pairs)
		maps.DeleteFunc(pairs, func(now, before *types.TypeName) bool {
			return !slices.EqualFunc(definitionMentions(now), definitionMentions(before), isSame)
		})
	}
	kept := map[string]bool{}
	for now := range pairs {
		kept[now.Name()] = true
	}
	return kept
}

// definedType returns the type that object names if a cell defined it, or nil.
func (u *Unit) definedType(object types.Object) *types.Named {
	if name, ok := object.(*types.TypeName); ok && name.Pkg().Path() == u.Package.Path() {
		if named, ok := name.Type().(*types.Named); ok && named.Obj() == name {
			return named
		}
	}
	return nil
}

func definitionText(named *types.Named) string {
	var text strings.Builder
	var write func(types.Type)
	write = func(t types.Type) { // An alias may keep its name and change its meaning.
		text.WriteString(types.Unalias(t).String() + ";")
		for _, part := range gotypes.Parts(t) {
			write(part)
		}
	}
	write(named)
	write(named.Underlying())
	return text.String()
}

func definitionMentions(name *types.TypeName) []*types.Named {
	mentions := gotypes.Mentions(name.Type().Underlying())
	for parameter := range name.Type().(*types.Named).TypeParams().TypeParams() {
		mentions = append(mentions, gotypes.Mentions(parameter.Constraint())...)
	}
	return mentions
}

// repeatsMethods reports whether a type still has all the methods that its predecessor was declared with.
func (u *Unit) repeatsMethods(now, before *types.Named) bool {
	return !slices.ContainsFunc(u.session.ownMethods[before.Obj()], func(name string) bool { return methodIndex(now, name) < 0 })
}

func methodIndex(named *types.Named, name string) int {
	return slices.IndexFunc(slices.Collect(named.Methods()), func(method *types.Func) bool { return method.Name() == name })
}

// addMethod adds a method to an earlier type, or replaces its namesake.
func (u *Unit) addMethod(method *types.Func) {
	receiver, _ := gotypes.Receiver(method)
	if receiver == nil || u.definedType(receiver.Obj()) == nil || types.IsInterface(receiver) || method.Name() == "_" {
		return // go/types has reported it, or there is nothing to add.
	}
	base := receiver.Origin()
	if field, path, _ := types.LookupFieldOrMethod(base.Underlying(), false, u.Package, method.Name()); field != nil && len(path) == 1 {
		u.report(method, "field and method with the same name %s", method.Name())
		return
	}
	before := slices.Collect(base.Methods())
	u.undo = append(u.undo, func() { gotypes.SetMethods(base, before) })
	u.session.changedGenerics = u.session.changedGenerics || base.TypeParams().Len() > 0

	index := methodIndex(base, method.Name())
	if index < 0 {
		gotypes.SetMethods(base, append(slices.Clone(before), method))
	} else {
		earlier := methodType(base, index)
		gotypes.SetMethods(base, slices.Replace(slices.Clone(before), index, index+1, method))
		if now := methodType(base, index); types.Identical(earlier, now) && types.Identical(earlier.Recv().Type(), now.Recv().Type()) {
			u.replaced[method] = before[index]
			return
		}
	}
	if !slices.Contains(u.Changed, base) {
		u.Changed = append(u.Changed, base)
	}
}

// methodType returns a method's signature in terms of its type's own parameters.
func methodType(base *types.Named, index int) *types.Signature {
	var parameters []types.Type
	for parameter := range base.TypeParams().TypeParams() {
		parameters = append(parameters, parameter)
	}
	if parameters != nil {
		base = gotypes.Instantiate(base, parameters)
	}
	return base.Method(index).Signature()
}

// refreshInstances makes every instance that a scope leads to see its generic type's current methods.
func refreshInstances(scope *types.Scope) {
	seen := map[*types.Named]bool{}
	var instances []*types.Named
	var visit func(types.Type)
	visit = func(t types.Type) {
		for _, named := range gotypes.Mentions(t) {
			if seen[named] || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != "main" {
				continue
			}
			seen[named], instances = true, append(instances, named)
			visit(named.Origin())
			visit(named.Origin().Underlying())
			for method := range named.Origin().Methods() {
				visit(method.Type())
			}
		}
	}
	for _, name := range scope.Names() {
		visit(scope.Lookup(name).Type())
	}
	for _, instance := range instances {
		gotypes.Refresh(instance)
	}
}
