package extract

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/txtar"

	"gospark/interp/internal/gotypes"
)

// listedPackage is part of what `go list -json` prints.
type listedPackage struct {
	ImportPath, Name, Dir, Export string
	Standard                      bool
	GoFiles, CgoFiles             []string
	ImportMap                     map[string]string
}

// loader reads packages from the compiler's export data, and from source on demand.
type loader struct {
	types.Importer
	fileSet *token.FileSet
	listed  map[string]*listedPackage
	parsed  map[string][]*ast.File
	checked map[string]*checkedPackage
}

func newLoader(listing []byte) (*loader, error) {
	l := &loader{
		fileSet: token.NewFileSet(), listed: map[string]*listedPackage{},
		parsed: map[string][]*ast.File{}, checked: map[string]*checkedPackage{},
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		listed := new(listedPackage)
		if err := decoder.Decode(listed); err != nil {
			return nil, err
		}
		l.listed[listed.ImportPath] = listed
	}
	if neighbour := l.listed["unsafe"]; neighbour != nil {
		l.listed["builtin"] = &listedPackage{Dir: filepath.Join(neighbour.Dir, "..", "builtin"), GoFiles: []string{"builtin.go"}, Name: "builtin"}
	}
	l.Importer = importer.ForCompiler(l.fileSet, "gc", func(path string) (io.ReadCloser, error) {
		if l.listed[path] == nil {
			return nil, os.ErrNotExist
		}
		return os.Open(l.listed[path].Export)
	})
	return l, nil
}

func (l *loader) parse(path string) ([]*ast.File, error) {
	if l.parsed[path] == nil {
		listed := l.listed[path]
		for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
			file, err := parser.ParseFile(l.fileSet, filepath.Join(listed.Dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			l.parsed[path] = append(l.parsed[path], file)
		}
	}
	return l.parsed[path], nil
}

// checkedPackage is a package that was type-checked from source.
type checkedPackage struct {
	*types.Package
	info *types.Info
	// functions holds the declarations by key, with overrides in place of the originals.
	functions map[string]*ast.FuncDecl
}

//go:embed overrides.txt
var overrides []byte

func (l *loader) check(path string) (*checkedPackage, error) {
	if l.checked[path] != nil {
		return l.checked[path], nil
	}
	files, err := l.parse(path)
	if err != nil {
		return nil, err
	}
	overridden := map[string]bool{}
	var override *ast.File
	for _, entry := range txtar.Parse(overrides).Files {
		if entry.Name == path {
			if override, err = parser.ParseFile(l.fileSet, "overrides.txt", entry.Data, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
			for _, decl := range functionsOf(override) {
				overridden[keyOf(decl)] = true
			}
		}
	}
	var kept []*ast.File
	for _, file := range files {
		trimmed := *file
		trimmed.Decls = slices.DeleteFunc(slices.Clone(file.Decls), func(decl ast.Decl) bool {
			function, ok := decl.(*ast.FuncDecl)
			return ok && overridden[keyOf(function)]
		})
		kept = append(kept, &trimmed)
	}
	if override != nil {
		kept = append(kept, override)
	}
	return l.checkFiles(path, kept)
}

func (l *loader) checkFiles(path string, files []*ast.File) (*checkedPackage, error) {
	checked := &checkedPackage{info: gotypes.NewInfo(), functions: map[string]*ast.FuncDecl{}}
	var err error
	config := &types.Config{Importer: l, FakeImportC: true, Error: func(problem error) {
		if typed, _ := problem.(types.Error); !typed.Soft && err == nil { //nolint:errorlint // go/types passes it unwrapped.
			err = problem
		}
	}}
	checked.Package, _ = config.Check(path, l.fileSet, files, checked.info) // Imports that overrides leave unused are no error.
	for _, file := range files {
		for _, decl := range functionsOf(file) {
			checked.functions[keyOf(decl)] = decl
		}
	}
	l.checked[path] = checked
	return checked, err
}

func functionsOf(file *ast.File) (functions []*ast.FuncDecl) {
	for _, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			functions = append(functions, function)
		}
	}
	return functions
}

// keyOf is gotypes.Key for syntax.
func keyOf(decl *ast.FuncDecl) string {
	if name := gotypes.ReceiverName(decl); name != nil {
		return name.Name + "." + decl.Name.Name
	}
	return decl.Name.Name
}

// exportData holds a package's exported objects and the others that its bodies use.
func (g *generator) exportData(path string) ([]byte, error) {
	pkg, err := g.Import(path)
	if err != nil {
		return nil, err
	}
	if checked := g.checked[path]; checked != nil {
		pkg = checked.Package
		for key := range g.needed[path] {
			if object := pkg.Scope().Lookup(key); object != nil && !object.Exported() {
				includeUnexported(object)
			}
		}
	}
	var data bytes.Buffer
	err = gcexportdata.Write(&data, nil, pkg)
	return data.Bytes(), err
}

// includeUnexported makes gcexportdata write an object. It writes whatever a
// scope lists under an exported name, and writes it under its own name.
func includeUnexported(object types.Object) {
	pkg, listedAs := object.Pkg(), "Unexported "+object.Name()
	switch object := object.(type) {
	case *types.Func:
		stand := types.NewFunc(token.NoPos, pkg, listedAs, nil)
		pkg.Scope().Insert(stand)
		*stand = *object
	case *types.Var:
		stand := types.NewVar(token.NoPos, pkg, listedAs, nil)
		pkg.Scope().Insert(stand)
		*stand = *object
	case *types.Const:
		stand := types.NewConst(token.NoPos, pkg, listedAs, nil, nil)
		pkg.Scope().Insert(stand)
		*stand = *object
	case *types.TypeName: // A variable of the type brings it along.
		stand := types.NewVar(token.NoPos, pkg, listedAs, nil)
		pkg.Scope().Insert(stand)
		*stand = *types.NewVar(token.NoPos, pkg, "a "+object.Name(), object.Type())
	}
}
