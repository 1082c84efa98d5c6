package storage

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Local is the machine's own file system.
type Local struct{}

// Stat implements System. It refuses pipes and devices, which cannot be read twice and may never end.
func (l Local) Stat(_ context.Context, path string) (File, error) {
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
func (l Local) List(ctx context.Context, folder string, skip func(name string) bool) ([]File, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := make([]File, 0, len(entries))
	for _, entry := range entries {
		if skip(entry.Name()) {
			continue
		}
		file, err := l.Stat(ctx, filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Open implements System.
func (Local) Open(_ context.Context, file File) (Handle, error) {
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
