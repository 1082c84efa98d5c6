package library

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"gospark/interp/internal/library/api"
	"gospark/interp/internal/library/archive"
)

// Plugin is packages that were compiled and loaded after this process started.
type Plugin struct {
	// Data holds the files that package archive describes.
	Data   map[string][]byte
	Symbol func(path, key string) any
}

// ModulePackage is a package of another module that cells may import.
type ModulePackage struct {
	Name string
	// LoadedAs is its path in the process, or "" until it is first imported.
	LoadedAs string
}

// added is the process's, as plugins are.
var added struct {
	sync.RWMutex
	// plugins has the newest first.
	plugins  []Plugin
	packages map[string]ModulePackage
}

// AddPlugin makes a plugin's packages known by the paths that they were loaded as.
func AddPlugin(plugin Plugin) {
	added.Lock()
	defer added.Unlock()
	added.plugins = append([]Plugin{plugin}, added.plugins...)
}

// SetModulePackages says what cells may import besides the embedded packages. It keeps the map.
func SetModulePackages(packages map[string]ModulePackage) {
	added.Lock()
	defer added.Unlock()
	added.packages = packages
}

func plugins() []Plugin {
	added.RLock()
	defer added.RUnlock()
	return added.plugins
}

func modulePackages() map[string]ModulePackage {
	added.RLock()
	defer added.RUnlock()
	return added.packages
}

// Packages returns the paths that cells may import, sorted.
func Packages() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(names())), maps.Keys(modulePackages()))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// IsEmbedded reports whether cells can import a package without any module.
func IsEmbedded(path string) bool { return names()[path] != "" }

const copyMark = ".gospark/"

// CopyPrefix returns what comes before the paths of a module's packages when a
// process, which can have only one package of each path, needs another version.
func CopyPrefix(number int) string { return fmt.Sprint("copy", number, copyMark) }

// OriginalPath returns the path that a loaded package has in its own module.
func OriginalPath(path string) string {
	if prefix, original, ok := strings.Cut(path, copyMark); ok && strings.HasPrefix(prefix, "copy") && !strings.Contains(prefix, "/") {
		return original
	}
	return path
}

// IsCurrent reports whether a loaded package is the one that importing its original path would give.
func IsCurrent(path string) bool {
	loadedAs := modulePackages()[OriginalPath(path)].LoadedAs
	return loadedAs == "" || loadedAs == path
}

// Sources returns this module's go.mod and go.sum, and the packages that the API is built from.
func Sources() (fs.FS, error) {
	data, err := api.Data.ReadFile("data/" + archive.Sources)
	if err != nil {
		return nil, Generated()
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}
