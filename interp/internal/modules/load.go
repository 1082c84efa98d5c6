package modules

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"gospark/interp/internal/library"
	"gospark/interp/internal/library/extract"
	"gospark/interp/internal/toolchain"
)

// A process can have only one package of each path, and a plugin with another
// version of one cannot be loaded. So a module that differs from the one in the
// process, or uses one that does, is copied under a new path.

// identity is a module as the process has it.
type identity struct {
	version string
	// prefix comes before its packages' paths, and uses holds the prefixes of the modules that it imports.
	prefix string
	uses   map[string]string
}

var (
	// loaded holds each module's identities, oldest first, starting with this binary's own.
	loaded map[string][]identity
	copies int
)

// arrowModule has types that the API takes and gives.
const arrowModule = "github.com/apache/arrow/go"

// load builds the roots and all that they import, and makes them known to the library.
func (c *change) load() error {
	slices.Sort(c.roots)
	c.roots = slices.Compact(c.roots)
	packages, err := c.listAll()
	if err != nil {
		return err
	}
	goMod, modErr := os.ReadFile(filepath.Join(c.dir, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(c.dir, "go.sum"))
	if c.goMod, c.goSum, err = goMod, goSum, errors.Join(modErr, sumErr); err != nil || len(c.roots) == 0 {
		return err
	}
	if err := loadOwnIdentities(); err != nil {
		return err
	}
	identities := c.identify(packages)
	if err := c.checkOwnModule(identities); err != nil {
		return err
	}
	paths := map[string]string{}
	for _, p := range packages {
		paths[p.ImportPath] = identities[p.Module.Path].prefix + p.ImportPath
		if slices.Contains(c.roots, p.ImportPath) {
			c.packages[p.ImportPath] = library.ModulePackage{Name: p.Name, LoadedAs: paths[p.ImportPath]}
		}
	}
	isKnown := func(root string) bool { return current.packages[root] == c.packages[root] }
	if !slices.ContainsFunc(c.roots, func(root string) bool { return !isKnown(root) }) {
		return nil
	}
	if err := c.writeCopies(packages, paths); err != nil {
		return err
	}
	return c.build(identities)
}

// listAll returns the roots and what they import, but for the standard library.
func (c *change) listAll() ([]listedPackage, error) {
	if len(c.roots) == 0 {
		return nil, nil
	}
	arguments := append([]string{"-deps"}, c.roots...)
	packages, err := c.list(arguments...)
	if err == nil && slices.ContainsFunc(packages, func(p listedPackage) bool {
		return isWithin(p.ImportPath, ownModule) || isWithin(p.ImportPath, arrowModule)
	}) {
		if err = errors.Join(c.addOwnRequirements(c.dir), writeSources(c.dir)); err == nil {
			packages, err = c.list(arguments...)
		}
	}
	for _, p := range packages {
		switch {
		case p.Error != nil:
			return nil, errors.New(strings.TrimPrefix(p.Error.Pos+": "+p.Error.Err, ": "))
		case p.Name == "main":
			return nil, fmt.Errorf("%s is a program, not a package that can be imported", p.ImportPath)
		}
	}
	return slices.DeleteFunc(packages, func(p listedPackage) bool { return p.Module == nil }), err
}

func (c *change) versionOf(m *listedModule) string {
	if local, ok := c.locals[m.Path]; ok {
		return local.digest
	} else if m.Replace != nil {
		return m.Replace.Path + "@" + m.Replace.Version
	}
	return m.Version
}

func loadOwnIdentities() error {
	if loaded != nil {
		return nil
	}
	versions, _, err := ownRequirements()
	if err != nil {
		return err
	}
	loaded = map[string][]identity{ownModule: {{}}}
	for path, version := range versions {
		loaded[path] = []identity{{version: version}}
	}
	return nil
}

// identify gives each module the first identity in the process that still fits, or else a new one.
func (c *change) identify(packages []listedPackage) map[string]identity {
	copies++
	candidates, moduleOf := map[string][]identity{}, map[string]string{}
	for _, p := range packages {
		path, version := p.Module.Path, c.versionOf(p.Module)
		if moduleOf[p.ImportPath] = path; candidates[path] != nil {
			continue
		}
		known := slices.Clone(loaded[path])
		if known == nil {
			known = []identity{{version: version}}
		}
		known = slices.DeleteFunc(known, func(other identity) bool { return other.version != version })
		candidates[path] = append(known, identity{version: version, prefix: library.CopyPrefix(copies)})
	}
	uses := map[string]map[string]string{}
	for isSettled := false; !isSettled; {
		isSettled = true
		for _, p := range packages {
			user := p.Module.Path
			uses[user] = cloned(uses[user])
			for _, imported := range p.Imports {
				if used, ok := moduleOf[imported]; ok && used != user {
					uses[user][used] = candidates[used][0].prefix
					for !candidates[user][0].accepts(used, uses[user][used]) {
						candidates[user], isSettled = candidates[user][1:], false
					}
				}
			}
		}
	}
	identities := map[string]identity{}
	for path, remaining := range candidates {
		chosen := remaining[0]
		chosen.uses = cloned(chosen.uses)
		maps.Copy(chosen.uses, uses[path])
		identities[path] = chosen
	}
	return identities
}

// accepts reports whether the module can import another that has some prefix. One that is no copy has its imports as written.
func (i identity) accepts(module, prefix string) bool {
	before, wasUsed := i.uses[module]
	return before == prefix || !wasUsed && i.prefix != ""
}

func remember(identities map[string]identity) {
	for path, now := range identities {
		if at := slices.IndexFunc(loaded[path], func(other identity) bool { return other.prefix == now.prefix }); at >= 0 {
			loaded[path][at] = now
		} else {
			loaded[path] = append(loaded[path], now)
		}
	}
}

// checkOwnModule refuses to load a second engine, whose DataFrames would not be the session's.
func (c *change) checkOwnModule(identities map[string]identity) error {
	own, isUsed := identities[ownModule]
	for _, used := range slices.Sorted(maps.Keys(own.uses)) {
		if own.uses[used] != "" {
			return fmt.Errorf("a module that uses the API must agree with this binary on %s and on what that imports; go.mod in Go-Spark lists their versions", used)
		}
	}
	if isUsed && c.mode == Run && !toolchain.IsTrimmed() {
		return errors.New("a module that uses the API needs a binary that was built with -trimpath, as make builds it")
	}
	return nil
}

const copiesDir = "copies"

func copyName(module string) string { return strings.ReplaceAll(module, "/", "_") }

// writeCopies writes the packages whose paths change, and requires them.
func (c *change) writeCopies(packages []listedPackage, paths map[string]string) error {
	return editModFile(c.dir, func(goMod *modfile.File) error {
		for _, p := range packages {
			prefix := strings.TrimSuffix(paths[p.ImportPath], p.ImportPath)
			if prefix == "" {
				continue
			}
			path, dir := prefix+p.Module.Path, copiesDir+"/"+copyName(p.Module.Path)
			files := map[string][]byte{}
			if err := p.readFiles(files); err != nil {
				return err
			}
			for name, data := range files {
				if strings.HasSuffix(name, ".go") {
					files[name] = withImports(data, paths)
				}
			}
			files["go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n", path, cmp.Or(p.Module.GoVersion, "1.16"))
			if err := errors.Join(toolchain.WriteFiles(filepath.Join(c.dir, dir), files), useFolder(goMod, path, "./"+dir)); err != nil {
				return err
			}
		}
		return nil
	})
}

// withImports returns a Go file with other paths in its imports.
func withImports(source []byte, paths map[string]string) []byte {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	if err != nil {
		return source // The compiler will say what is wrong, if the file is built at all.
	}
	for _, spec := range slices.Backward(file.Imports) {
		if path, _ := strconv.Unquote(spec.Path.Value); paths[path] != "" {
			source = slices.Concat(source[:spec.Path.Pos()-file.FileStart], []byte(strconv.Quote(paths[path])), source[spec.Path.End()-file.FileStart:])
		}
	}
	return source
}

func (c *change) build(identities map[string]identity) error {
	arguments := append([]string{"-mod=mod"}, extract.Modules.ListArguments()...)
	if c.mode == Run { // These are the objects that the plugin needs too.
		arguments = append(arguments, "-buildmode=plugin")
	}
	for _, root := range c.roots {
		arguments = append(arguments, c.packages[root].LoadedAs)
	}
	listing, err := c.run(c.ctx, c.dir, "list", arguments...)
	if err != nil {
		return err
	}
	extracted, err := extract.Modules.Extract(listing, "main", func(path string) bool { return library.IsEmbedded(path) || isWithin(path, ownModule) })
	if err != nil {
		return err
	}
	added := library.Plugin{Data: extracted.Data, Symbol: func(string, string) any { return nil }}
	if c.mode == Run {
		if added.Symbol, err = c.loadPlugin(extracted.Symbols, identities); err != nil {
			return err
		}
	}
	remember(identities)
	library.AddPlugin(added)
	return nil
}

func (c *change) loadPlugin(symbols []byte, identities map[string]identity) (func(path, key string) any, error) {
	main := "package main\n"
	for _, root := range c.roots { // One may have no symbols, and be wanted for its init.
		main += fmt.Sprintf("import _ %q\n", c.packages[root].LoadedAs)
	}
	dir := filepath.Join(c.dir, toolchain.NewPluginName())
	files := map[string][]byte{"symbols.go": symbols, "main.go": []byte(main + "var Symbol func(path, key string) any\n")}
	if err := toolchain.WriteFiles(dir, files); err != nil {
		return nil, err
	}
	plugin, err := c.plugins.Load(c.ctx, dir, "-mod=mod")
	if errors.Is(err, toolchain.ErrLoad) { // Its new paths are taken all the same.
		for path := range identities {
			if loaded[path] == nil {
				loaded[path] = []identity{{version: "failed"}}
			}
		}
	}
	if err != nil {
		return nil, err
	}
	symbol, err := plugin.Lookup("Symbol")
	if err != nil {
		return nil, err
	}
	return *symbol.(*func(path, key string) any), nil
}
