package storage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gospark/plans/sqlerr"
)

// Local is the machine's own file system.
type Local struct{}

// Resolve returns the system that holds a path as a user gave it, and the path within it.
func Resolve(path string) (System, string, error) {
	if path == "" {
		return nil, "", sqlerr.New("PATH_NOT_FOUND", "The path is empty.")
	}
	if rest, ok := strings.CutPrefix(path, "file:/"); ok {
		path = "/" + rest
	} else if scheme, _, ok := strings.Cut(path, "://"); ok && !strings.Contains(scheme, "/") {
		return nil, "", sqlerr.Unsupported("paths that start with %s://", scheme)
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, "", sqlerr.New("PATH_NOT_FOUND", "Path does not exist: %s: %w.", path, err)
		}
		path = home + path[1:]
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, "", sqlerr.New("PATH_NOT_FOUND", "Path does not exist: %s: %w.", path, err)
	}
	return Local{}, absolute, nil
}

// Stat implements System. It refuses pipes and devices, which cannot be read twice and may never end.
func (l Local) Stat(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return File{}, fmt.Errorf("%s is a pipe, socket or device, not a file", path)
	}
	return File{System: l, Path: path, Size: info.Size(), Modified: info.ModTime(), IsFolder: info.IsDir()}, nil
}

// List implements System.
func (l Local) List(folder string, skip func(name string) bool) ([]File, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := make([]File, 0, len(entries))
	for _, entry := range entries {
		if skip(entry.Name()) {
			continue
		}
		file, err := l.Stat(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Open implements System.
func (Local) Open(file File) (Handle, error) {
	if err := file.matches(os.Stat(file.Path)); err != nil {
		return nil, err
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	return &localHandle{File: opened, listed: file}, nil
}

func (f File) matches(info fs.FileInfo, err error) error {
	if err == nil && (info.Size() != f.Size || !info.ModTime().Equal(f.Modified)) {
		return ErrChanged
	}
	return err
}

type localHandle struct {
	*os.File
	listed File
}

func (h *localHandle) Close() error {
	defer h.File.Close()
	return h.listed.matches(h.Stat())
}
