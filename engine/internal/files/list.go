package files

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
)

// maxDepth ends the walk of a folder that links to itself.
const maxDepth = 32

// listing is the files that some paths stand for.
type listing struct {
	resolver *storage.Resolver
	roots    []string
	files    []storage.File
	// folders has, for each file, the key=value folders above it.
	folders [][]string

	// Folders not named key=value are read if recursive, left out if shallow, and otherwise refused.
	recursive, shallow bool
	filter, base       string
	// keepsEmpty lists the files without bytes in folders too.
	keepsEmpty bool
}

func list(ctx context.Context, paths []string, options *format.Options) (*listing, error) {
	return listAll(ctx, paths, options, false)
}

func listAll(ctx context.Context, paths []string, options *format.Options, keepsEmpty bool) (*listing, error) {
	l := &listing{keepsEmpty: keepsEmpty, recursive: options.Bool("recursiveFileLookup", false), filter: options.String("pathGlobFilter", "*")}
	l.resolver = newResolver(options)
	l.shallow = !options.Bool("recursiveFileLookup", true)
	options.Refuse("modifiedBefore", "modifiedAfter")
	options.RefuseOn("ignoreCorruptFiles", "ignoreMissingFiles")
	if extra, found := options.Lookup("path"); found {
		paths = append(slices.Clip(paths), extra)
	}
	if base, found := options.Lookup("basePath"); found {
		var err error
		if _, l.base, err = l.resolver.Resolve(ctx, base); err != nil {
			return nil, err
		}
	}
	for _, given := range paths {
		if err := l.addPath(ctx, given); err != nil {
			if _, named := errors.AsType[*sqlerr.Error](err); named || ctx.Err() != nil {
				return nil, err
			}
			return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "Encountered error while listing %s: %w.", given, err)
		}
	}
	return l, nil
}

func (l *listing) addPath(ctx context.Context, given string) error {
	system, resolved, err := l.resolver.Resolve(ctx, given)
	if err != nil {
		return err
	}
	roots, err := glob(ctx, system, resolved)
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return sqlerr.New("PATH_NOT_FOUND", "Path does not exist: %s.", storage.URI(resolved))
	}
	for _, root := range roots {
		l.roots = append(l.roots, root.Path)
		above, err := l.foldersFromBase(root)
		if err != nil {
			return err
		}
		if err := l.add(ctx, root, above, 0); err != nil {
			return err
		}
	}
	return nil
}

// foldersFromBase returns the key=value folders that basePath brings in above a root.
func (l *listing) foldersFromBase(root storage.File) ([]string, error) {
	if l.base == "" {
		return nil, nil
	}
	folder := root.Path
	if !root.IsFolder {
		folder = storage.Parent(folder)
	}
	below, ok := strings.CutPrefix(folder+"/", strings.TrimSuffix(l.base, "/")+"/")
	if !ok {
		return nil, sqlerr.New("INVALID_OPTIONS", "The option basePath, %s, is not a folder above %s.", l.base, root.Path)
	}
	return slices.DeleteFunc(strings.Split(below, "/"), func(name string) bool { return !isPartitionFolder(name) }), nil
}

func (l *listing) add(ctx context.Context, file storage.File, folders []string, depth int) error {
	if !file.IsFolder {
		if matches(l.filter, path.Base(file.Path)) && (file.Size > 0 || depth == 0 || l.keepsEmpty) {
			l.files, l.folders = append(l.files, file), append(l.folders, folders)
		}
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if depth > maxDepth {
		return errors.New("its folders are nested too deeply, or link to themselves")
	}
	entries, err := file.System.List(ctx, file.Path, isHidden)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		below, before := folders, len(l.files)
		plainFolder := entry.IsFolder && !l.recursive && !isPartitionFolder(path.Base(entry.Path))
		if entry.IsFolder && !l.recursive && !plainFolder {
			below = append(slices.Clip(folders), path.Base(entry.Path))
		}
		if plainFolder && l.shallow {
			continue
		}
		if err := l.add(ctx, entry, below, depth+1); err != nil {
			return err
		}
		if plainFolder && len(l.files) > before {
			return sqlerr.New("CONFLICTING_DIRECTORY_STRUCTURES", "The folder %s holds files but is not named key=value. "+
				"Set recursiveFileLookup to true to read them too, or to false to leave them out.", entry.Path)
		}
	}
	return nil
}

func isPartitionFolder(name string) bool { return strings.Index(name, "=") > 0 }

// isHidden picks out markers, checksums and unfinished output, as Spark does.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !isPartitionFolder(name) || strings.HasSuffix(name, "._COPYING_")
}

// glob returns what a pattern matches. A path that exists as it is spelt is no pattern.
func glob(ctx context.Context, system storage.System, pattern string) ([]storage.File, error) {
	file, err := system.Stat(ctx, pattern)
	switch {
	case err == nil:
		return []storage.File{file}, nil
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
		return nil, err
	case !strings.ContainsAny(pattern, "*?[{"):
		return nil, nil
	}
	var found []storage.File
	if choices := expandBraces(pattern); len(choices) > 1 || choices[0] != pattern {
		for _, choice := range choices {
			files, err := glob(ctx, system, choice)
			if err != nil {
				return nil, err
			}
			found = append(found, files...)
		}
		slices.SortFunc(found, func(a, b storage.File) int { return strings.Compare(a.Path, b.Path) })
		return slices.CompactFunc(found, func(a, b storage.File) bool { return a.Path == b.Path }), nil
	}
	parents, err := glob(ctx, system, storage.Parent(pattern))
	if err != nil {
		return nil, err
	}
	for _, parent := range parents {
		if !parent.IsFolder {
			continue
		}
		files, err := system.List(ctx, parent.Path, func(name string) bool { return isHidden(name) || !matches(path.Base(pattern), name) })
		if err != nil {
			return nil, err
		}
		found = append(found, files...)
	}
	return found, nil
}

func matches(pattern, name string) bool {
	return slices.ContainsFunc(expandBraces(pattern), func(choice string) bool {
		matched, _ := path.Match(strings.ReplaceAll(choice, "[!", "[^"), name)
		return matched
	})
}

// expandBraces turns a{b,c} into ab and ac.
func expandBraces(pattern string) []string {
	end := strings.IndexByte(pattern, '}')
	start := strings.LastIndexByte(pattern[:max(end, 0)], '{')
	if start < 0 {
		return []string{pattern}
	}
	var expanded []string
	for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
		expanded = append(expanded, expandBraces(pattern[:start]+choice+pattern[end+1:])...)
	}
	return expanded
}
