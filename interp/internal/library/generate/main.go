// Command generate writes what package library embeds, for the standard
// library or for the engine's API: go run ./generate std|api DIRECTORY.
// It leaves unchanged files alone.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library/archive"
)

const (
	enginePath = "gospark/engine"
	bridgePath = "gospark/interp/internal/library/bridge"
)

// leftOut are standard packages that change the process merely by being
// linked, that need the go command or a test, or that have nothing to call.
var leftOut = []string{
	"expvar", "net/http/pprof", "plugin", "runtime/cgo", "runtime/coverage", "runtime/race", "time/tzdata",
	"crypto/mlkem/mlkemtest", "testing/cryptotest", "testing/synctest",
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("generate: ")
	if len(os.Args) != 3 || os.Args[1] != "std" && os.Args[1] != "api" {
		log.Fatal("usage: generate std|api DIRECTORY")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// generator collects one half of the library.
type generator struct {
	*loader
	isStandard bool
	// public packages can be imported by cells, and have all their symbols.
	public map[string]bool
	// bodies holds each package's source by key, and needed the objects that it uses.
	bodies map[string]map[string]string
	needed map[string]map[string]types.Object
}

func run(half, directory string) error {
	patterns := []string{"std", bridgePath}
	if half == "api" {
		patterns = []string{enginePath}
	}
	loader, err := newLoader(patterns)
	if err != nil {
		return err
	}
	g := &generator{
		loader: loader, isStandard: half == "std", public: map[string]bool{},
		bodies: map[string]map[string]string{}, needed: map[string]map[string]types.Object{},
	}
	if err := g.choosePackages(); err != nil {
		return err
	}
	if err := g.collectBodies(); err != nil {
		return err
	}
	files, err := g.files(half)
	if err != nil {
		return err
	}
	return write(directory, files)
}

func isInternal(path string) bool {
	return slices.Contains(strings.Split(path, "/"), "internal") || strings.HasPrefix(path, "vendor/")
}

// choosePackages picks the standard library, or the engine and the packages whose types it exposes.
func (g *generator) choosePackages() error {
	if g.isStandard {
		for path, listed := range g.listed {
			if listed.Standard && !isInternal(path) && !slices.Contains(leftOut, path) {
				g.public[path] = true
			}
		}
		return nil
	}
	engine, err := g.Import(enginePath)
	if err != nil {
		return err
	}
	g.public[enginePath] = true
	for _, object := range exportedObjects(engine) {
		for _, named := range gotypes.Mentions(object.Type()) {
			if pkg := named.Obj().Pkg(); pkg != nil && !g.listed[pkg.Path()].Standard && !isInternal(pkg.Path()) {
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
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !g.isStandard && g.listed[path].Standard })
}

func (g *generator) files(packageName string) (map[string][]byte, error) {
	files, index := map[string][]byte{}, ""
	add := func(path, kind string, data []byte) {
		if len(data) > 0 {
			files[filepath.Join("data", archive.FileName(path, kind))] = data
		}
	}
	documented := g.paths()
	if g.isStandard {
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
	files[filepath.Join("data", archive.Index)] = []byte(index)
	symbols, err := g.symbols(packageName)
	files["symbols.go"] = symbols
	return files, err
}

func write(directory string, files map[string][]byte) error {
	entries, err := os.ReadDir(filepath.Join(directory, "data"))
	for _, entry := range entries {
		if name := filepath.Join("data", entry.Name()); files[name] == nil && entry.Name() != ".gitignore" {
			err = errors.Join(err, os.Remove(filepath.Join(directory, name)))
		}
	}
	for name, data := range files {
		path := filepath.Join(directory, name)
		if old, readErr := os.ReadFile(path); readErr != nil || !bytes.Equal(old, data) {
			err = errors.Join(err, os.WriteFile(path, data, 0o644))
		}
	}
	return err
}
