// Package modules lets cells import other Go modules. It keeps their go.mod,
// builds their packages as plugins, and gives those to package library. It may
// import library and toolchain.
package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"gospark/interp/internal/library"
	"gospark/interp/internal/library/extract"
	"gospark/interp/internal/toolchain"
)

// state is what a session has got. A change is made to a copy, which replaces it if all goes well.
type state struct {
	goMod, goSum []byte
	// asked holds the modules that the user named, and locals those that are folders.
	asked  map[string]bool
	locals map[string]snapshot
	// roots are the packages that are loaded for cells to import.
	roots    []string
	packages map[string]library.ModulePackage
}

var (
	// mutex guards current and what the process has loaded.
	mutex   sync.Mutex
	current state
)

// Forget ends a session's modules.
func Forget() {
	mutex.Lock()
	defer mutex.Unlock()
	current = state{}
	library.SetModulePackages(nil)
}

// Mode says what is wanted of a module's packages.
type Mode int

// The modes.
const (
	Run Mode = iota
	// TypesOnly serves to check cells, and runs none of a module's code.
	TypesOnly
)

// change is a state in the making, whose go.mod is in a folder.
type change struct {
	state
	ctx  context.Context
	dir  string
	mode Mode
	// run runs a go command that takes build flags.
	run     func(ctx context.Context, dir, command string, arguments ...string) ([]byte, error)
	plugins *toolchain.Plugins
}

func update(ctx context.Context, mode Mode, edit func(*change) error) error {
	c := &change{state: current, ctx: ctx, mode: mode}
	c.asked, c.locals, c.packages, c.roots = cloned(c.asked), cloned(c.locals), cloned(c.packages), slices.Clone(c.roots)
	if err := c.findToolchain(); err != nil {
		return err
	}
	var err error
	if c.dir, err = toolchain.NewFolder(); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if err := c.write(c.dir); err != nil {
		return err
	}
	if err := edit(c); err != nil {
		return err
	}
	if err := c.load(); err != nil {
		return c.plain(err)
	}
	current = c.state
	library.SetModulePackages(c.packages)
	return nil
}

func cloned[V any](m map[string]V) map[string]V { return maps.Collect(maps.All(m)) }

func (c *change) findToolchain() (err error) {
	if c.mode == Run {
		c.plugins, err = toolchain.FindPlugins(c.ctx, true)
		c.run = c.plugins.Run
		return err
	}
	g, err := toolchain.Find(c.ctx, true)
	c.run = func(ctx context.Context, dir, command string, arguments ...string) ([]byte, error) {
		return g.Run(ctx, dir, nil, append([]string{command, "-trimpath"}, arguments...)...)
	}
	return err
}

// Got describes a module that cells can now import.
type Got struct {
	Module, Version string
	// Packages are those under the path that was asked for.
	Packages []string
	// Replaced says that a package which cells could import has changed.
	Replaced bool
}

// eagerPackages is how many packages are built at once if the path that was asked for is not itself one.
const eagerPackages = 8

// Get takes a folder, or a module or package path with an optional @version.
func Get(ctx context.Context, wanted string, mode Mode) (got Got, err error) {
	mutex.Lock()
	defer mutex.Unlock()
	path, version, _ := strings.Cut(wanted, "@")
	isFolder := modfile.IsDirectoryPath(wanted)
	if !isFolder {
		if err := checkName(path, version, wanted); err != nil {
			return got, err
		}
	}
	before := current.packages
	err = update(ctx, mode, func(c *change) (err error) {
		if isFolder {
			path, err = c.addFolder(wanted)
		} else {
			_, err = c.run(ctx, c.dir, "get", path+"@"+cmp.Or(version, "latest"))
		}
		if err == nil {
			got, err = c.offer(path)
		}
		return err
	})
	for path, was := range before {
		got.Replaced = got.Replaced || was.LoadedAs != "" && was.LoadedAs != current.packages[path].LoadedAs
	}
	return got, err
}

func checkName(path, version, wanted string) error {
	first, _, _ := strings.Cut(path, "/")
	switch {
	case library.IsEmbedded(path) && !strings.Contains(first, "."):
		return fmt.Errorf("%s needs no fetching: just import it", path)
	case !strings.Contains(first, ".") || strings.Contains(path, "://"):
		if info, err := os.Stat(wanted); err == nil && info.IsDir() {
			return fmt.Errorf("write a folder as ./%s", wanted)
		}
		return errors.New("a module's path starts with a domain, as in github.com/google/uuid@v1.6.0, and a folder's with ./ or /")
	case strings.Contains(path, "..."):
		return errors.New("name a module or one package, without ...: all of a module's packages can then be imported")
	case version == "none" || strings.HasSuffix(wanted, "@"):
		return errors.New("a version must follow @, as in @v1.6.0 or @latest")
	}
	return module.CheckImportPath(path)
}

// offer lets cells import the packages of the module that holds path.
func (c *change) offer(path string) (Got, error) {
	file, err := readModFile(c.dir)
	if err != nil {
		return Got{}, err
	}
	owner, ok := ownerOf(file, path)
	if !ok {
		return Got{}, fmt.Errorf("no module provides %s", path)
	}
	listed, err := c.list("-find", owner.Path+"/...")
	if err != nil {
		return Got{}, err
	}
	got, present := Got{Module: owner.Path, Version: owner.Version}, map[string]bool{}
	if c.asked[owner.Path] = true; c.locals[owner.Path].dir != "" {
		got.Version = ""
	}
	for _, p := range listed {
		if p.Module == nil || p.Name == "" || p.Name == "main" || extract.IsInternal(p.ImportPath) {
			continue
		}
		present[p.ImportPath], c.packages[p.ImportPath] = true, library.ModulePackage{Name: p.Name}
		if isWithin(p.ImportPath, path) {
			got.Packages = append(got.Packages, p.ImportPath)
		}
	}
	isGone := func(path string) bool { return isWithin(path, owner.Path) && !present[path] }
	c.roots = slices.DeleteFunc(c.roots, isGone)
	maps.DeleteFunc(c.packages, func(path string, _ library.ModulePackage) bool { return isGone(path) })
	switch {
	case len(got.Packages) == 0:
		return got, fmt.Errorf("%s has no package that can be imported: a package main or an internal one cannot", path)
	case present[path]:
		c.roots = append(c.roots, path)
	case len(got.Packages) <= eagerPackages:
		c.roots = append(c.roots, got.Packages...)
	}
	return got, nil
}

func isWithin(path, root string) bool { return strings.HasPrefix(path+"/", root+"/") }

// ownerOf returns the required module with the longest path that holds a package.
func ownerOf(file *modfile.File, path string) (owner module.Version, ok bool) {
	for _, required := range file.Require {
		if isWithin(path, required.Mod.Path) && len(required.Mod.Path) > len(owner.Path) {
			owner, ok = required.Mod, true
		}
	}
	return owner, ok
}

// Prepare builds those of the packages that are not loaded yet, and that the session's modules or their requirements hold.
func Prepare(ctx context.Context, imports func() []string, mode Mode) error {
	mutex.Lock()
	defer mutex.Unlock()
	if current.goMod == nil {
		return nil
	}
	file, err := modfile.Parse("go.mod", current.goMod, nil)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(imports(), func(path string) bool {
		_, isHeld := ownerOf(file, path)
		return !isHeld || slices.Contains(current.roots, path) || library.IsEmbedded(path) || extract.IsInternal(path) ||
			module.CheckImportPath(path) != nil || strings.Contains(path, "...") || isWithin(path, ownModule)
	})
	if len(missing) == 0 {
		return nil
	}
	return update(ctx, mode, func(c *change) error {
		c.roots = append(c.roots, missing...)
		return nil
	})
}
