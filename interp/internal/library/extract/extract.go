// Package extract makes what package library needs of some packages: their
// types, doc comments and generic bodies, and a Go file with their symbols. It
// serves `make generate` and %get, and may import archive and gotypes.
package extract

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library/archive"
)

const (
	enginePath = "gospark/engine"
	arrowPath  = "github.com/apache/arrow/go/v17/arrow"
	bridgePath = "gospark/interp/internal/library/bridge"
)

// leftOut are standard packages that change the process merely by being
// linked, that need the go command or a test, or that have nothing to call.
var leftOut = []string{
	"expvar", "net/http/pprof", "plugin", "runtime/cgo", "runtime/coverage", "runtime/race", "time/tzdata",
	"crypto/mlkem/mlkemtest", "testing/cryptotest", "testing/synctest",
}

// Part is the packages that are extracted together.
type Part int

// The parts, each of which may use those before it.
const (
	Standard Part = iota
	API
	Modules
)

// ListArguments returns the arguments of the `go list` whose output Extract takes, but for the packages of Modules.
func (p Part) ListArguments() []string {
	patterns := [...][]string{Standard: {"std", bridgePath}, API: {enginePath}, Modules: nil}
	return append([]string{"-export", "-deps", "-json=ImportPath,Name,Dir,Export,Standard,GoFiles,CgoFiles,ImportMap"}, patterns[p]...)
}

// Result is an extracted part.
type Result struct {
	// Data holds the files that package archive describes.
	Data map[string][]byte
	// Symbols is a Go file that sets the variable Symbol of its package.
	Symbols []byte
	// Warnings name the generic functions of the API that cells cannot call.
	Warnings []string
}

type generator struct {
	*loader
	part Part
	// isProvided reports whether an earlier part has a package that is not standard.
	isProvided func(path string) bool
	// public packages can be imported by cells, and have all their symbols.
	public map[string]bool
	// bodies holds each package's source by key, and needed the objects that it uses.
	bodies   map[string]map[string]string
	needed   map[string]map[string]types.Object
	warnings []string
}

// Extract takes the output of `go list`, and the name of the package for the symbols.
func (p Part) Extract(listing []byte, packageName string, isProvided func(path string) bool) (*Result, error) {
	loader, err := newLoader(listing)
	if err != nil {
		return nil, err
	}
	g := &generator{
		loader: loader, part: p, isProvided: isProvided, public: map[string]bool{},
		bodies: map[string]map[string]string{}, needed: map[string]map[string]types.Object{},
	}
	if err := g.choosePackages(); err != nil {
		return nil, err
	}
	if err := g.collectBodies(); err != nil {
		return nil, err
	}
	if err := g.hideInternals(); err != nil {
		return nil, err
	}
	data, err := g.files()
	if err != nil {
		return nil, err
	}
	symbols, err := g.symbols(packageName)
	return &Result{data, symbols, g.warnings}, err
}

// isEarlier reports whether a package belongs to an earlier part.
func (g *generator) isEarlier(path string) bool {
	return g.part > Standard && g.listed[path].Standard || g.part == Modules && g.isProvided(path)
}

// IsInternal reports whether only some packages may import a path.
func IsInternal(path string) bool {
	return slices.Contains(strings.Split(path, "/"), "internal") || strings.HasPrefix(path, "vendor/")
}

// choosePackages picks the standard library, the engine and the packages whose types it exposes, or all that modules use.
func (g *generator) choosePackages() error {
	if g.part != API {
		for path, listed := range g.listed {
			if listed.Standard == (g.part == Standard) && listed.Name != "builtin" && !g.isEarlier(path) && !IsInternal(path) && !slices.Contains(leftOut, path) {
				g.public[path] = true
			}
		}
		return nil
	}
	engine, err := g.Import(enginePath)
	if err != nil {
		return err
	}
	// A BatchUDF builds Arrow arrays, though no signature of the API says so.
	g.public[enginePath], g.public[arrowPath+"/array"], g.public[arrowPath+"/memory"] = true, true, true
	for _, object := range exportedObjects(engine) {
		for _, named := range gotypes.Mentions(object.Type()) {
			if pkg := named.Obj().Pkg(); pkg != nil && !g.listed[pkg.Path()].Standard && !IsInternal(pkg.Path()) {
				g.public[pkg.Path()] = true
			}
		}
	}
	return nil
}

// exportedObjects returns a package's exported members and their exported methods.
func exportedObjects(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		objects = append(objects, object)
		if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && object.Exported() {
			for method := range named.Methods() {
				objects = append(objects, method)
			}
		}
	}
	return slices.DeleteFunc(objects, func(object types.Object) bool { return !object.Exported() })
}

// paths returns the packages to write: the public ones, and those that their bodies use.
func (g *generator) paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(g.public)), maps.Keys(g.needed))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), g.isEarlier)
}

func (g *generator) files() (map[string][]byte, error) {
	files, index := map[string][]byte{}, ""
	add := func(path, kind string, data []byte) {
		if len(data) > 0 {
			files[archive.FileName(path, kind)] = data
		}
	}
	documented := g.paths()
	if g.part == Standard {
		documented = append(documented, "builtin")
	}
	for _, path := range documented {
		docs, err := g.docs(path)
		if err != nil {
			return nil, err
		}
		add(path, archive.Docs, archive.Encode(docs))
	}
	for _, path := range g.paths() {
		if g.public[path] {
			index += fmt.Sprintln(g.listed[path].Name, path)
		}
		if path == "unsafe" {
			continue
		}
		data, err := g.exportData(path)
		if err != nil {
			return nil, err
		}
		add(path, archive.Types, data)
		add(path, archive.Bodies, archive.Encode(g.bodies[path]))
	}
	files[archive.Index] = []byte(index)
	return files, nil
}
