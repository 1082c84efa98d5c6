package modules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"gospark/interp/internal/toolchain"
)

// snapshot is a copy of a module's folder, so that edits take effect only at the next %get.
type snapshot struct{ origin, dir, digest string }

// addFolder requires the module that a folder is in, and returns the folder's import path.
func (c *change) addFolder(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s", folder)
	}
	root := folder
	file, err := readModFile(root)
	for errors.Is(err, fs.ErrNotExist) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
		file, err = readModFile(root)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && (file.Module == nil || file.Module.Mod.Path == ownModule && root != folder):
		return "", fmt.Errorf("%s has no go.mod: run `go mod init example.com/%s` in it", folder, filepath.Base(folder))
	case err != nil:
		return "", err
	case file.Module.Mod.Path == ownModule || file.Module.Mod.Path == "main":
		return "", fmt.Errorf("a module cannot be named %s here: change the first line of its go.mod", file.Module.Mod.Path)
	}
	path := file.Module.Mod.Path
	folders := map[string]string{path: root}
	err = editModFile(c.dir, func(own *modfile.File) (err error) {
		for _, replace := range file.Replace { // Go heeds these only in the main module.
			switch target := replace.New; {
			case replace.Old.Path == ownModule:
			case target.Version != "":
				err = errors.Join(err, own.AddReplace(replace.Old.Path, replace.Old.Version, target.Path, target.Version))
			case filepath.IsAbs(target.Path):
				folders[replace.Old.Path] = target.Path
			default:
				folders[replace.Old.Path] = filepath.Join(root, target.Path)
			}
		}
		for path, dir := range folders {
			err = errors.Join(err, useFolder(own, path, dir))
		}
		return err
	})
	for _, path := range slices.Sorted(maps.Keys(folders)) {
		if err == nil {
			err = c.takeSnapshot(path, folders[path])
		}
	}
	return path + filepath.ToSlash(strings.TrimPrefix(folder, root)), err
}

func (c *change) takeSnapshot(path, origin string) error {
	packages, err := c.list("-find", path+"/...")
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	if files["go.mod"], err = os.ReadFile(filepath.Join(origin, "go.mod")); err != nil {
		return err
	}
	for _, p := range packages {
		if p.Module != nil && p.Module.Path == path {
			err = errors.Join(err, p.readFiles(files))
		}
	}
	if err != nil {
		return err
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(digest, "%q %x\n", name, sha256.Sum256(files[name]))
	}
	taken := snapshot{origin, c.locals[path].dir, fmt.Sprintf("%x", digest.Sum(nil))}
	if taken.digest != c.locals[path].digest {
		if taken.dir, err = toolchain.NewFolder(); err != nil {
			return err
		}
		err = toolchain.WriteFiles(taken.dir, files)
	}
	c.locals[path] = taken
	return errors.Join(err, editModFile(c.dir, func(file *modfile.File) error { return useFolder(file, path, taken.dir) }))
}

// readFiles adds what the package is built from, for any platform, by the names that the files have in their module.
func (p listedPackage) readFiles(files map[string][]byte) error {
	sources := []string{".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".syso"}
	var paths []string
	for _, name := range p.EmbedFiles {
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	err := filepath.WalkDir(p.Dir+"/", func(path string, entry fs.DirEntry, err error) error {
		isOwn := filepath.Dir(path) == p.Dir
		switch extension := filepath.Ext(path); {
		case err != nil:
			return err
		case entry.IsDir() && filepath.Clean(path) != p.Dir && p.CgoFiles == nil: // C may include files from below.
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains(sources, extension) && (isOwn || extension != ".go") &&
			!strings.HasSuffix(path, "_test.go") && !strings.HasPrefix(entry.Name(), "."):
			paths = append(paths, path)
		}
		return nil
	})
	for _, path := range paths {
		data, readErr := os.ReadFile(path)
		files[filepath.ToSlash(strings.TrimPrefix(path, p.Module.Dir+"/"))], err = data, errors.Join(err, readErr)
	}
	return err
}

// plain respells the go command's message with the user's own folders.
func (c *change) plain(err error) error {
	if c.ctx.Err() != nil {
		return err
	}
	text := err.Error()
	for path, local := range c.locals {
		text = strings.NewReplacer(
			local.dir, local.origin, "../"+filepath.Base(local.dir), local.origin, copiesDir+"/"+copyName(path), local.origin,
		).Replace(text)
	}
	return errors.New(text)
}
