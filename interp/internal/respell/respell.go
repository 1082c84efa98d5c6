// Package respell turns cells' source into the text of one ordinary Go file.
// It gives each thing that cells declared a name of its own, spells out their
// imports, and uses the variables that they leave unused. It may import
// gotypes, library, link and reify.
package respell

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library"
	"gospark/interp/internal/link"
	"gospark/interp/internal/reify"
)

// Session is what a Speller reads, under the interpreter's lock.
type Session struct {
	Linker  *link.Linker
	Library *library.Library
	// Text returns a cell's source between two positions.
	Text func(start, end token.Pos) string
}

// Speller names things in one file. Its methods panic with an Obstacle if something has no name there.
type Speller struct {
	Session
	// Mark comes between a name and the number that makes it unique.
	Mark string
	// IsLocal reports whether some function may have a local of that name, which would hide another.
	IsLocal func(name string) bool
	// Met, if set, is told of each cell's object and each method when it is first mentioned.
	Met func(types.Object)
	// IsInEngine says that the file is within the engine's folder, and can import its internal packages.
	IsInEngine bool

	names   map[any]string
	taken   map[string]bool
	imports map[importSpec]string
}

type importSpec struct{ path, name string }

// Obstacle says why code cannot be made a part of a program.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

// Catch is deferred, and turns a panic into an error.
func Catch(err *error) {
	switch problem := recover().(type) {
	case nil:
	case Obstacle:
		*err = problem
	default:
		*err = link.Explain(problem)
	}
}

// claim returns name if that is free, or else one like it that no local can hide.
func (s *Speller) claim(name string, mayBeHidden bool) string {
	if s.taken == nil {
		s.names, s.imports, s.taken = map[any]string{}, map[importSpec]string{}, map[string]bool{"main": true, "init": true}
	}
	candidate := name
	for i := 2; s.taken[candidate] || types.Universe.Lookup(candidate) != nil || (mayBeHidden || i > 2) && s.IsLocal(candidate); i++ {
		candidate = fmt.Sprint(name, s.Mark, i)
	}
	s.taken[candidate] = true
	return candidate
}

// New returns a top-level name for something that the cells do not have.
func (s *Speller) New(name string) string { return s.claim(name, true) }

// Identity is the same for the declarations of a variable or function that the session takes for one.
func (s *Speller) Identity(object types.Object) any {
	switch object := object.(type) {
	case *types.Func:
		return s.Linker.SourceOf(object.Origin()).Object
	case *types.Var:
		if address := s.Linker.AddressOf(object); address != nil { // Those without size have one address.
			return [...]any{address, object.Name(), object.Type().String()}
		}
	}
	return object
}

// Rename says what an object is called.
func (s *Speller) Rename(object types.Object, name string) {
	s.claim("_", false)
	s.names[s.Identity(object)] = name
}

// Name returns what a cell's object is called. A method keeps its name, unless it was given another.
func (s *Speller) Name(object types.Object) string {
	name, ok := s.names[s.Identity(object)]
	if ok {
		return name
	}
	if name = object.Name(); !IsMethod(object) {
		name = s.claim(name, false)
	}
	if s.Rename(object, name); s.Met != nil {
		s.Met(object)
	}
	return name
}

// IsMethod reports whether an object is a method.
func IsMethod(object types.Object) bool {
	fn, ok := object.(*types.Func)
	return ok && fn.Signature().Recv() != nil
}

// IsOfCell reports whether a cell declared an object.
func IsOfCell(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Path() == reify.MainPath
}

// importAs returns the name of a package that a cell called name, or that no cell named if that is empty.
func (s *Speller) importAs(path, ownName, name string) string {
	if !library.IsCurrent(path) && s.IsInEngine {
		panic(Obstacle(fmt.Sprintf("it uses a version of %s that %%get has replaced: run the cells that use it again", library.OriginalPath(path))))
	}
	spec := importSpec{library.OriginalPath(path), cmp.Or(name, ownName)}
	known := s.imports[spec]
	if name == "" && known == spec.name && s.IsLocal(known) {
		spec.name += s.Mark
		known = s.imports[spec]
	}
	if known == "" {
		known = s.claim(cmp.Or(name, ownName), name == "")
		s.imports[spec] = known
	}
	return known
}

// Member spells a member of a package.
func (s *Speller) Member(path, name string) string {
	return s.importAs(path, path[strings.LastIndexByte(path, '/')+1:], "") + "." + name
}

// Qualified spells a top-level object, whoever declared it.
func (s *Speller) Qualified(object types.Object) string {
	switch {
	case object.Pkg() == nil:
		return object.Name()
	case IsOfCell(object):
		return s.Name(object)
	}
	return s.importAs(object.Pkg().Path(), object.Pkg().Name(), "") + "." + object.Name()
}

// Imports returns the file's import declaration, which must be asked for last. It adds blank imports.
func (s *Speller) Imports(blank ...string) string {
	var groups [2]string
	add := func(name, path string) {
		group := 0
		if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") || first == "gospark" || !library.IsEmbedded(path) {
			group = 1
		}
		if strings.HasSuffix("/"+path, "/"+name) && (group == 0 || library.IsEmbedded(path) || strings.HasPrefix(path, "gospark/")) {
			name = ""
		}
		groups[group] += fmt.Sprintf("%s %q\n", name, path)
	}
	for _, spec := range slices.SortedFunc(maps.Keys(s.imports), func(a, b importSpec) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.name, b.name))
	}) {
		add(s.imports[spec], spec.path)
	}
	for _, path := range blank {
		add("_", path)
	}
	return "import (\n" + groups[0] + "\n" + groups[1] + ")\n"
}

// embeddedName returns the name of the type that gives an embedded field its name.
func embeddedName(field *types.Var) *types.TypeName {
	t := field.Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && field.Embedded() && IsOfCell(named.Obj()) && gotypes.IsPackageLevel(named.Obj()) {
		return named.Obj()
	}
	return nil
}
