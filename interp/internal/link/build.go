package link

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/vm"
)

// newProgram returns an SSA program for one function. All that the function
// refers to is in it without a body, and is linked by its go/types object. So
// no program outlives its use, and none holds a method set that has changed.
func (l *Linker) newProgram() *ssa.Program {
	return ssa.NewProgram(l.files, ssa.InstantiateGenerics|ssa.BareInits)
}

// build returns the SSA of a function, or of its instance for some type arguments.
func (l *Linker) build(source gotypes.Source, arguments []types.Type) *ssa.Function {
	program, info := l.newProgram(), *source.Info
	info.InitOrder = nil
	pkg := l.createPackages(program, source.Object.Pkg(), &info, source.Decl, source.Decl)
	if len(arguments) > 0 {
		instance := l.instantiate(program, source.Object, arguments)
		l.nameLocalTypes(instance, source.Decl, arguments)
		return instance
	}
	pkg.Build()
	return program.FuncValue(source.Object)
}

// Initializer returns a function that sets a program's package-level variables.
func (l *Linker) Initializer(pkg *types.Package, info *types.Info) *vm.Function {
	u := l.newUnit(nil)
	u.info = info
	return l.machine.Interpreted(l.signatureOf(new(types.Signature)), u.lowering(func() *ssa.Function {
		mentioned := new(ast.CompositeLit)
		for _, initializer := range info.InitOrder {
			initializer.Rhs = u.extractLiterals(initializer.Rhs, info).(ast.Expr)
			mentioned.Elts = append(mentioned.Elts, initializer.Rhs)
			for _, variable := range initializer.Lhs {
				name := ast.NewIdent(variable.Name())
				info.Uses[name], mentioned.Elts = variable, append(mentioned.Elts, name)
			}
		}
		built := l.createPackages(l.newProgram(), pkg, info, mentioned, nil)
		built.Build()
		return built.Func("init")
	}))
}

// createPackages adds to program the functions and variables that syntax
// mentions, and own with its body unless that is nil. It returns home's package.
func (l *Linker) createPackages(program *ssa.Program, home *types.Package, info *types.Info, syntax ast.Node, own *ast.FuncDecl) *ssa.Package {
	files, seen := map[*types.Package]*ast.File{home: {}}, map[types.Object]bool{}
	if own != nil {
		files[home].Decls, seen[info.Defs[own.Name]] = []ast.Decl{own}, true
	}
	for node := range ast.Preorder(syntax) {
		mention, ok := node.(*ast.Ident)
		if !ok {
			continue
		}
		object := info.Uses[mention]
		if object == nil {
			object = info.Defs[mention]
		}
		if seen[object] || !l.isLinked(object) {
			continue
		}
		name := ast.NewIdent(object.Name())
		seen[object], info.Defs[name] = true, object
		defer delete(info.Defs, name)
		if files[object.Pkg()] == nil {
			files[object.Pkg()] = new(ast.File)
		}
		files[object.Pkg()].Decls = append(files[object.Pkg()].Decls, bodiless(name))
	}
	for pkg, file := range files {
		program.CreatePackage(pkg, []*ast.File{file}, info, false)
	}
	return program.Package(home)
}

// isLinked reports whether object is a function or a variable outside any call.
func (l *Linker) isLinked(object types.Object) bool {
	switch object := object.(type) {
	case *types.Func:
		return object.Signature().Recv() == nil
	case *types.Var:
		return l.variables[object] != nil || gotypes.IsPackageLevel(object)
	}
	return false
}

// bodiless declares a function or variable. go/ssa takes the kind from the
// object, and only under const does it not look for a generic function's source.
func bodiless(name *ast.Ident) ast.Decl {
	return &ast.GenDecl{Tok: token.CONST, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}}}}
}

// instantiate makes go/ssa build an instance, by giving it a package that
// holds only `var v = f[A, B]` or `var v = Receiver.m[A, B]`.
func (l *Linker) instantiate(program *ssa.Program, fn *types.Func, arguments []types.Type) *ssa.Function {
	pkg := types.NewPackage(fn.Pkg().Path(), fn.Pkg().Name())
	nameOf := func(t types.Type) ast.Expr {
		name := fmt.Sprint("type ", pkg.Scope().Len())
		pkg.Scope().Insert(types.NewTypeName(token.NoPos, pkg, name, t))
		return ast.NewIdent(name)
	}
	var value ast.Expr = ast.NewIdent(fn.Name())
	if base, isPointer := gotypes.Receiver(fn); base == nil {
		pkg.Scope().Insert(fn)
	} else {
		var receiver types.Type = base
		if count := base.TypeParams().Len(); count > 0 {
			receiver, arguments = gotypes.Instantiate(base.Origin(), arguments[:count]), arguments[count:]
		}
		if isPointer {
			receiver = types.NewPointer(receiver)
		}
		value = &ast.SelectorExpr{X: nameOf(receiver), Sel: ast.NewIdent(fn.Name())}
	}
	if len(arguments) > 0 {
		applied := &ast.IndexListExpr{X: value}
		for _, argument := range arguments {
			applied.Indices = append(applied.Indices, nameOf(argument))
		}
		value = applied
	}

	spec := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("the instance")}, Values: []ast.Expr{value}}
	files := []*ast.File{{Name: ast.NewIdent(pkg.Name()), Decls: []ast.Decl{&ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}}}}
	info := gotypes.NewInfo()
	if err := types.NewChecker(nil, l.files, pkg, info).Files(files); err != nil {
		panic(err)
	}
	holder := program.CreatePackage(pkg, files, info, false)
	holder.Build()
	instance := firstFunctionIn(holder.Func("init"))
	if fn.Signature().Recv() != nil { // A method expression is a wrapper around the method.
		instance = firstFunctionIn(instance)
	}
	if instance.Blocks == nil {
		panic(Refusal(fmt.Sprintf("%s has changed its signature: run the cell that calls it again", gotypes.Key(fn))))
	}
	return instance
}

func firstFunctionIn(fn *ssa.Function) *ssa.Function {
	for _, instruction := range fn.Blocks[0].Instrs {
		for _, operand := range instruction.Operands(nil) {
			if found, ok := (*operand).(*ssa.Function); ok {
				return found
			}
		}
	}
	panic("no instance was built")
}
