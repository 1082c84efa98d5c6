package cell

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"gospark/interp/internal/library"
)

// Session is the names that cells have declared. It is not safe for concurrent use.
type Session struct {
	files   *token.FileSet
	library *library.Library
	// Package owns all that cells declare. Its scope is filled anew for each check.
	Package *types.Package
	names   map[string]types.Object
	// variables holds the last variable of each name, even if its cell failed before setting it.
	variables map[string]*types.Var
	// ownMethods lists the methods that each type was declared with.
	ownMethods map[*types.TypeName][]string
	// changedGenerics is set once a generic type's methods have changed.
	changedGenerics bool
}

// NewSession returns a session in which nothing is declared yet.
func NewSession(files *token.FileSet, lib *library.Library) *Session {
	return &Session{
		files: files, library: lib, Package: newMainPackage(),
		names: map[string]types.Object{}, variables: map[string]*types.Var{}, ownMethods: map[*types.TypeName][]string{},
	}
}

func newMainPackage() *types.Package { return types.NewPackage("main", "main") }

// Bind gives an object's name its meaning for later cells.
func (s *Session) Bind(object types.Object) {
	s.names[object.Name()] = object
	if variable, ok := object.(*types.Var); ok && variable.Pkg() == s.Package {
		s.variables[object.Name()] = variable
	}
}

// Variable returns the variable that cells know by a name, or nil.
func (s *Session) Variable(name string) *types.Var {
	variable, _ := s.names[name].(*types.Var)
	return variable
}

// Shared returns the earlier variable that v is the same as, or nil.
func (s *Session) Shared(v *types.Var) *types.Var {
	for _, earlier := range []*types.Var{s.Variable(v.Name()), s.variables[v.Name()]} {
		if earlier != nil && earlier.Pkg() == s.Package && types.Identical(earlier.Type(), v.Type()) {
			return earlier
		}
	}
	return nil
}

// Variables returns the variables that cells can name, sorted.
func (s *Session) Variables() (variables []*types.Var) {
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		if variable, ok := s.names[name].(*types.Var); ok && variable.Pkg() == s.Package {
			variables = append(variables, variable)
		}
	}
	return variables
}

// hiddenPackage adds to a message such as "time.Now undefined" that an earlier cell's name hides the package.
func (s *Session) hiddenPackage(message string) string {
	selection, _, isUndefined := strings.Cut(message, " undefined (type ")
	name, member, _ := strings.Cut(selection, ".")
	if !isUndefined || s.names[name] == nil {
		return ""
	}
	hidden, err := s.library.Import(library.PathOf(name))
	if err != nil || hidden.Scope().Lookup(member) == nil {
		return ""
	}
	return fmt.Sprintf("; your %s hides the package, and `import %q` brings it back", name, hidden.Path())
}

// api returns the scope of the engine's predeclared names.
func (s *Session) api() *types.Scope {
	if engine, err := s.library.Import(library.EnginePath); err == nil {
		return engine.Scope()
	}
	return new(types.Scope)
}

// lookup returns what a name means to a cell that does not declare it, or nil.
func (s *Session) lookup(name string, isQualifier bool) types.Object {
	if imported, ok := s.names[name].(*types.PkgName); ok && !library.IsCurrent(imported.Imported().Path()) {
		if current, err := s.library.Import(library.OriginalPath(imported.Imported().Path())); err == nil {
			return types.NewPkgName(imported.Pos(), s.Package, name, current)
		}
	}
	if object := s.names[name]; object != nil {
		return object
	}
	if token.IsExported(name) {
		return s.api().Lookup(name)
	}
	if isQualifier {
		if imported, err := s.library.Import(library.PathOf(name)); err == nil {
			return types.NewPkgName(token.NoPos, s.Package, name, imported)
		}
	}
	return nil
}
