package modules

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"gospark/interp/internal/library"
	"gospark/interp/internal/toolchain"
)

// ownModule is the main module of every build too, so that the API's packages come out as they are in this binary.
const ownModule = "gospark"

// write puts the state's go.mod and go.sum in a folder.
func (s *state) write(dir string) error {
	goMod := s.goMod
	if goMod == nil { // The replacement is for modules that require the API.
		goMod = append(toolchain.ModuleFile(ownModule), "\nreplace "+ownModule+" => ./\n"...)
	}
	return toolchain.WriteFiles(dir, map[string][]byte{"go.mod": goMod, "go.sum": s.goSum})
}

func readModFile(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(path, data, nil)
}

func editModFile(dir string, edit func(*modfile.File) error) error {
	file, err := readModFile(dir)
	if err != nil {
		return err
	}
	if err := edit(file); err != nil {
		return err
	}
	file.SortBlocks()
	file.Cleanup()
	return os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(file.Syntax), 0o666)
}

// useFolder makes a folder stand for a module.
func useFolder(file *modfile.File, path, dir string) error {
	version := "v0.0.0"
	if _, major, _ := module.SplitPathVersion(path); major != "" {
		version = module.PathMajorPrefix(major) + ".0.0"
	}
	return errors.Join(file.AddRequire(path, version), file.AddReplace(path, "", dir, ""))
}

// ownRequirements returns the modules that this binary was built with, and their sums.
func ownRequirements() (versions map[string]string, goSum []byte, err error) {
	sources, err := library.Sources()
	if err != nil {
		return nil, nil, err
	}
	goMod, modErr := fs.ReadFile(sources, "go.mod")
	goSum, sumErr := fs.ReadFile(sources, "go.sum")
	file, parseErr := modfile.Parse("go.mod", goMod, nil)
	if err := errors.Join(modErr, sumErr, parseErr); err != nil {
		return nil, nil, err
	}
	versions = map[string]string{}
	for _, required := range file.Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	return versions, goSum, nil
}

// addOwnRequirements raises the go.mod in dir to this binary's modules, but for the versions that the user chose.
func (s *state) addOwnRequirements(dir string) error {
	versions, ownSums, err := ownRequirements()
	if err != nil {
		return err
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil {
		return err
	}
	lines := slices.Sorted(strings.Lines(string(ownSums) + string(sums)))
	if err := os.WriteFile(filepath.Join(dir, "go.sum"), []byte(strings.Join(slices.Compact(lines), "")), 0o666); err != nil {
		return err
	}
	return editModFile(dir, func(file *modfile.File) (err error) {
		for _, path := range slices.Sorted(maps.Keys(versions)) {
			if have, _ := ownerOf(file, path); have.Path != path {
				file.AddNewRequire(path, versions[path], true)
			} else if !s.asked[path] && semver.Compare(have.Version, versions[path]) < 0 {
				err = errors.Join(err, file.AddRequire(path, versions[path]))
			}
		}
		return err
	})
}

// writeSources puts the API's module in a folder, without replacing a file that is there.
func writeSources(dir string) error {
	sources, err := library.Sources()
	if err != nil {
		return err
	}
	return fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if _, missing := os.Stat(filepath.Join(dir, name)); err != nil || entry.IsDir() || missing == nil {
			return err
		}
		data, err := fs.ReadFile(sources, name)
		return errors.Join(err, toolchain.WriteFiles(dir, map[string][]byte{name: data}))
	})
}

// Fingerprint changes whenever what WriteWorkspace writes does.
func Fingerprint() string {
	mutex.Lock()
	defer mutex.Unlock()
	return string(current.goMod)
}

// WriteWorkspace makes a folder the API's own module, with the session's modules among its requirements.
func WriteWorkspace(dir string) error {
	mutex.Lock()
	defer mutex.Unlock()
	if err := current.write(dir); err != nil {
		return err
	}
	return errors.Join(current.addOwnRequirements(dir), writeSources(dir))
}

// WriteProject makes a folder a module that requires the API and the session's
// modules. It holds copies of those that cannot be fetched.
func WriteProject(dir, path string) error {
	mutex.Lock()
	defer mutex.Unlock()
	if err := current.write(dir); err != nil {
		return err
	}
	if err := errors.Join(current.addOwnRequirements(dir), writeSources(filepath.Join(dir, CopiesFolder, ownModule))); err != nil {
		return err
	}
	return editModFile(dir, func(file *modfile.File) error {
		err := errors.Join(file.AddModuleStmt(path), useFolder(file, ownModule, "./"+CopiesFolder+"/"+ownModule))
		for local, snapshot := range current.locals {
			copied := "./" + CopiesFolder + "/" + strings.ReplaceAll(local, "/", "_")
			err = errors.Join(err, os.CopyFS(filepath.Join(dir, copied), os.DirFS(snapshot.dir)), useFolder(file, local, copied))
		}
		for _, required := range file.Require {
			required.Indirect = required.Mod.Path != ownModule && !current.asked[required.Mod.Path]
		}
		file.SetRequireSeparateIndirect(file.Require)
		return err
	})
}

// Settle brings the go.mod of a project with modules in line with what its packages import.
func Settle(ctx context.Context, dir string) error {
	if Fingerprint() == "" {
		return nil
	}
	g, err := toolchain.Find(ctx, true)
	if err == nil {
		_, err = g.Run(ctx, dir, nil, "list", "-mod=mod", "-deps", ".")
	}
	return err
}

// CopiesFolder is where WriteProject puts its copies of modules.
const CopiesFolder = "third_party"

// listedPackage is part of what `go list -json` prints.
type listedPackage struct {
	ImportPath, Name, Dir         string
	Imports, CgoFiles, EmbedFiles []string
	Module                        *listedModule
	Error                         *struct{ Pos, Err string }
}

type listedModule struct {
	Path, Version, Dir, GoVersion string
	Replace                       *listedModule
}

func (c *change) list(arguments ...string) (packages []listedPackage, err error) {
	fields := "-json=ImportPath,Name,Dir,Imports,CgoFiles,EmbedFiles,Module,Error"
	output, err := c.run(c.ctx, c.dir, "list", append([]string{"-e", "-mod=mod", fields}, arguments...)...)
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		packages = append(packages, listedPackage{})
		err = decoder.Decode(&packages[len(packages)-1])
	}
	return packages, err
}
