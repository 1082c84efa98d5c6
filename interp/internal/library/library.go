// Package library is what cells can import: the standard library and the
// engine's API, whose types, doc comments and generic bodies are embedded and
// whose other code is compiled into this binary, and the same of the modules
// that plugins add. It may import abi and gotypes.
package library

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/gcexportdata"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library/api"
	"gospark/interp/internal/library/archive"
	"gospark/interp/internal/library/std"
)

// EnginePath is the package whose names every cell has.
const EnginePath = "gospark/engine"

func readFile(path, kind string) []byte {
	name := archive.FileName(path, kind)
	for _, plugin := range plugins() {
		if data := plugin.Data[name]; data != nil {
			return data
		}
	}
	data, err := std.Data.ReadFile("data/" + name)
	if err != nil {
		data, _ = api.Data.ReadFile("data/" + name) // A missing file is an empty one.
	}
	return data
}

// names maps the path of each package that cells may import to its name.
var names = sync.OnceValue(func() map[string]string {
	standard, _ := std.Data.ReadFile("data/" + archive.Index) // Generated reports their absence.
	engine, _ := api.Data.ReadFile("data/" + archive.Index)
	names := map[string]string{}
	for line := range strings.Lines(string(standard) + string(engine)) {
		name, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		names[path] = name
	}
	return names
})

// Generated returns an error if this binary was built without its library.
func Generated() error {
	if names()["fmt"] == "" {
		return errors.New("this binary was built without the packages that cells use: build it with make")
	}
	return nil
}

// PathOf returns the package that a name imports by itself, or "". Of several,
// a standard one wins, and then the shortest path: encoding/json, math/rand,
// text/template.
func PathOf(name string) (best string) {
	rank := func(path string) string {
		first, _, _ := strings.Cut(path, "/")
		isForeign := first == "gospark" || strings.Contains(first, ".")
		return fmt.Sprint(isForeign || names()[path] == "", 1000+len(path), first == "html", path)
	}
	consider := func(path, candidate string) {
		if candidate == name && (best == "" || rank(path) < rank(best)) {
			best = path
		}
	}
	for path, candidate := range names() {
		consider(path, candidate)
	}
	for path, candidate := range modulePackages() {
		if candidate.LoadedAs != "" {
			consider(path, candidate.Name)
		}
	}
	return best
}

// Library loads each package at its first use. It is not safe for concurrent use.
type Library struct {
	files *token.FileSet
	// packages also holds those of which only some types have been seen.
	packages map[string]*types.Package
	// loaded holds the size of the data that each package was read from. A later plugin may have more of it.
	loaded map[string]int
}

// New returns a library that adds its source to files.
func New(files *token.FileSet) *Library {
	return &Library{files, map[string]*types.Package{"unsafe": types.Unsafe}, map[string]int{"unsafe": -1}}
}

// Import implements types.Importer for cells.
func (l *Library) Import(path string) (*types.Package, error) {
	if loadedAs := modulePackages()[path].LoadedAs; loadedAs != "" {
		return l.Load(loadedAs)
	}
	if first, _, _ := strings.Cut(path, "/"); names()[path] == "" && strings.Contains(first, ".") {
		return nil, fmt.Errorf("package %s is not available: `%%get %[1]s` fetches its module", path)
	} else if names()[path] == "" {
		return nil, fmt.Errorf("package %s is not available: cells can import the standard library, %s, and what %%get has got", path, EnginePath)
	}
	return l.Load(path)
}

// Load is Import, but also finds the packages that only generic bodies use.
func (l *Library) Load(path string) (*types.Package, error) {
	if l.loaded[path] != 0 && (plugins() == nil || names()[path] != "") {
		return l.packages[path], nil
	}
	if data := readFile(path, archive.Types); len(data) == 0 || len(data) != l.loaded[path] {
		if _, err := gcexportdata.Read(bytes.NewReader(data), l.files, l.packages, path); err != nil {
			return nil, err
		}
		l.loaded[path] = len(data)
	}
	return l.packages[path], nil
}

// Known returns a package as far as it has been loaded or mentioned, or nil.
func (l *Library) Known(path string) *types.Package { return l.packages[path] }

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// Symbol returns a compiled function's func value or a variable's address, or nil.
func Symbol(object types.Object) unsafe.Pointer {
	path, key := object.Pkg().Path(), gotypes.Key(object)
	symbol := std.Symbol(path, key)
	if symbol == nil {
		symbol = api.Symbol(path, key)
	}
	for _, plugin := range plugins() {
		if symbol == nil {
			symbol = plugin.Symbol(path, key)
		}
	}
	return abi.Words(symbol).Data
}

func sourceText(fn *types.Func) string {
	return archive.Find(readFile(fn.Pkg().Path(), archive.Bodies), gotypes.Key(fn))
}

// HasSource reports whether Source knows fn.
func HasSource(fn *types.Func) bool { return sourceText(fn) != "" }

// Source returns the body of a generic function, or of one that only those call.
func (l *Library) Source(fn *types.Func) (gotypes.Source, error) {
	home, err := l.Load(fn.Pkg().Path())
	if err != nil {
		return gotypes.Source{}, err
	}
	file, err := parser.ParseFile(l.files, home.Path(), sourceText(fn), parser.SkipObjectResolution)
	if err != nil {
		return gotypes.Source{}, err
	}
	last := &file.Decls[len(file.Decls)-1]
	decl := gotypes.Blank((*last).(*ast.FuncDecl))
	*last = decl

	// The body is checked in a stand-in for its package, which stays unchanged.
	standIn := types.NewPackage(home.Path(), home.Name())
	for node := range ast.Preorder(decl) {
		if name, ok := node.(*ast.Ident); ok && home.Scope().Lookup(name.Name) != nil {
			standIn.Scope().Insert(home.Scope().Lookup(name.Name))
		}
	}
	var problems []error
	config := &types.Config{Importer: importer(l.Load), Error: func(problem error) {
		if !strings.Contains(problem.Error(), "cannot define new methods on non-local type") {
			problems = append(problems, problem)
		}
	}}
	info := gotypes.NewInfo()
	_ = types.NewChecker(config, l.files, standIn, info).Files([]*ast.File{file}) // problems has the errors.
	if problems != nil {
		return gotypes.Source{}, errors.Join(problems...)
	}
	return gotypes.Attach(fn, decl, info), nil
}

// Doc returns the doc comment of a library's package, member, method or field.
func Doc(object types.Object) string {
	if imported, ok := object.(*types.PkgName); ok {
		return archive.Find(readFile(imported.Imported().Path(), archive.Docs), "")
	}
	if object.Pkg() == nil || object.Pkg() == types.Unsafe {
		path := "builtin"
		if object.Pkg() != nil {
			path = "unsafe"
		}
		return archive.Find(readFile(path, archive.Docs), object.Name())
	}
	key := gotypes.Key(object)
	if field, ok := object.(*types.Var); ok && field.IsField() {
		key = ownerOf(field.Origin()) + "." + key
	}
	return archive.Find(readFile(object.Pkg().Path(), archive.Docs), key)
}

func ownerOf(field *types.Var) string {
	scope := field.Pkg().Scope()
	for _, name := range scope.Names() {
		if owner, ok := scope.Lookup(name).(*types.TypeName); ok {
			if structure, ok := owner.Type().Underlying().(*types.Struct); ok && slices.Contains(slices.Collect(structure.Fields()), field) {
				return name
			}
		}
	}
	return ""
}
