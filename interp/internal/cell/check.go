package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gospark/interp/internal/gotypes"
)

// Unit is a checked cell. Either Commit or Discard must follow its check.
type Unit struct {
	Info     *types.Info
	Package  *types.Package
	Problems []Problem
	// Functions includes methods, and Inits the functions named init.
	Functions []Function
	Inits     []*types.Func
	// Variables are in the order of their declarations.
	Variables []*types.Var
	// Changed lists the earlier types whose method sets are now different.
	Changed []*types.Named

	session  *Session
	syntax   *Syntax
	mentions map[string]bool
	// declared holds the names that the cell has bound so far.
	declared map[string]types.Object
	// objects maps each function declaration to what it declares.
	objects map[*ast.FuncDecl]*types.Func
	// replaced maps new methods to the earlier ones with the same signatures.
	replaced map[*types.Func]*types.Func
	undo     []func()
	// statements is the checked function of the cell's statements.
	statements *ast.FuncDecl
}

// Function is a function that a cell declares.
type Function struct {
	gotypes.Source
	// Replaced is the earlier function that this is the same as, or nil.
	Replaced *types.Func
}

// Check type-checks a cell in three steps: its declarations, its statements,
// and then its functions' bodies, which see the statements' variables.
func (s *Session) Check(syntax *Syntax) *Unit { return s.check(syntax, s.Package) }

// Inspect checks a cell that may be unfinished, and changes nothing. The
// package's scope ends up with every name that the cell could use.
func (s *Session) Inspect(syntax *Syntax) *Unit {
	u := s.check(syntax, newMainPackage())
	u.Discard()
	for _, name := range slices.AppendSeq(s.api().Names(), maps.Keys(s.names)) {
		u.insert(s.lookup(name, false))
	}
	return u
}

func (s *Session) check(syntax *Syntax, pkg *types.Package) *Unit {
	u := &Unit{
		Package: pkg, session: s, syntax: syntax, mentions: syntax.mentions(),
		declared: map[string]types.Object{}, objects: map[*ast.FuncDecl]*types.Func{}, replaced: map[*types.Func]*types.Func{},
	}
	finished := false
	defer func() {
		if !finished {
			u.Discard()
		}
	}()
	u.Problems = embedDirectives(syntax.Statements)
	u.checkImports()
	u.checkDeclarations()
	u.checkStatements()
	u.checkBodies()
	slices.SortStableFunc(u.Problems, func(a, b Problem) int { return int(a.Position - b.Position) })
	u.Problems, finished = slices.Compact(u.Problems), true
	return u
}

// Discard takes back the methods that the cell added to earlier types.
func (u *Unit) Discard() {
	for _, undo := range slices.Backward(u.undo) {
		undo()
	}
	u.undo = nil
}

// Commit binds the cell's names, except its variables: each of those is bound once it is set.
func (u *Unit) Commit() {
	for _, object := range u.declared {
		if variable, ok := object.(*types.Var); ok && variable.Pkg() == u.Package {
			u.session.variables[variable.Name()] = variable
			continue
		}
		u.session.Bind(object)
		if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && u.syntax.File.Base() <= int(object.Pos()) {
			for method := range named.Methods() {
				u.session.ownMethods[named.Obj()] = append(u.session.ownMethods[named.Obj()], method.Name())
			}
		}
	}
}

func (u *Unit) report(node interface{ Pos() token.Pos }, format string, arguments ...any) {
	u.Problems = append(u.Problems, Problem{node.Pos(), fmt.Sprintf(format, arguments...)})
}

func (u *Unit) insert(object types.Object) {
	if imported, ok := object.(*types.PkgName); ok { // It must belong to the package being checked.
		object = types.NewPkgName(imported.Pos(), u.Package, imported.Name(), imported.Imported())
	}
	if object != nil {
		u.Package.Scope().Insert(object)
	}
}

// checkStep checks some declarations in a scope that holds what the cell
// mentions, apart from the names that they themselves declare.
func (u *Unit) checkStep(decls []ast.Decl, declaring map[string]bool, config types.Config) {
	*u.Package.Scope() = *types.NewScope(types.Universe, token.NoPos, token.NoPos, "")
	for name, isQualifier := range u.mentions {
		if object := u.declared[name]; object != nil {
			u.insert(object)
		} else if !declaring[name] {
			u.insert(u.session.lookup(name, isQualifier))
		}
	}
	if u.session.changedGenerics {
		refreshInstances(u.Package.Scope())
	}
	config.Error = func(err error) {
		problem := err.(types.Error) //nolint:errorlint // go/types passes it unwrapped.
		isUnused := problem.Soft && strings.Contains(problem.Msg, "declared and not used")
		if !isUnused && !isContinuation(problem) {
			u.Problems = append(u.Problems, Problem{problem.Pos, problem.Msg + u.session.hiddenPackage(problem.Msg)})
		}
	}
	file := *u.syntax.Statements
	file.Decls = decls
	_ = types.NewChecker(&config, u.session.files, u.Package, u.Info).Files([]*ast.File{&file}) // Problems has the errors.
}

// isContinuation reports whether a problem only points at another's second place.
func isContinuation(problem types.Error) bool { return strings.HasPrefix(problem.Msg, "\t") }

func (u *Unit) checkImports() {
	for _, spec := range u.syntax.Declarations.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // The parser has reported a bad one.
		imported, err := u.session.library.Import(path)
		if err != nil {
			u.report(spec.Path, "%v", err)
			continue
		}
		name := imported.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch name {
		case "_":
		case ".":
			for _, member := range imported.Scope().Names() {
				if token.IsExported(member) {
					u.declared[member] = imported.Scope().Lookup(member)
				}
			}
		default:
			u.declared[name] = types.NewPkgName(spec.Pos(), u.Package, name, imported)
		}
	}
}

func (u *Unit) functionDecls() (functions []*ast.FuncDecl) {
	for _, decl := range u.syntax.Declarations.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			functions = append(functions, function)
		}
	}
	return functions
}

func (u *Unit) checkBodies() {
	originals := u.functionDecls()
	if len(originals) == 0 {
		return
	}
	blanks := make([]ast.Decl, len(originals))
	for i, decl := range originals {
		if blanks[i] = gotypes.Blank(decl); decl.Body == nil {
			u.report(decl.Name, "missing function body")
		}
	}
	u.checkStep(blanks, nil, types.Config{})
	if len(u.Problems) > 0 {
		return
	}
	for i, decl := range originals {
		fn := u.objects[decl]
		function := Function{gotypes.Attach(fn, blanks[i].(*ast.FuncDecl), u.Info), u.replaced[fn]}
		earlier, ok := u.session.names[fn.Name()].(*types.Func)
		switch {
		case decl.Recv != nil:
		case fn.Name() == "init":
			u.Inits = append(u.Inits, fn)
		case ok && earlier.Pkg() == u.Package && types.Identical(earlier.Type(), fn.Type()):
			function.Replaced = earlier
		}
		u.Functions = append(u.Functions, function)
	}
}

// Namesakes returns the types that cells declared under one name, if the cell
// involves several and message mentions the name.
func (u *Unit) Namesakes(message string) []*types.TypeName {
	byName := map[string][]*types.TypeName{}
	add := func(object types.Object) {
		name, ok := object.(*types.TypeName)
		if ok && name.Pkg() == u.Package && gotypes.IsPackageLevel(name) && !slices.Contains(byName[name.Name()], name) {
			byName[name.Name()] = append(byName[name.Name()], name)
		}
	}
	for _, object := range u.Info.Uses {
		for _, named := range gotypes.Mentions(object.Type()) {
			add(named.Obj())
			add(u.Package.Scope().Lookup(named.Obj().Name()))
			add(u.session.names[named.Obj().Name()])
		}
	}
	for _, word := range strings.FieldsFunc(message, func(r rune) bool { return !token.IsIdentifier("_" + string(r)) }) {
		if namesakes := byName[word]; len(namesakes) > 1 {
			slices.SortFunc(namesakes, func(a, b *types.TypeName) int { return int(a.Pos() - b.Pos()) })
			return namesakes
		}
	}
	return nil
}
