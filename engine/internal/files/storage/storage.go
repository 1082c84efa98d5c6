// Package storage is how formats reach the bytes of files, wherever those are
// kept. It may import plans.
package storage

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrChanged says that a file is no longer the one that was listed.
var ErrChanged = errors.New("the file has changed")

// System is a place that holds files. Its paths use slashes, and start with one or with a scheme.
type System interface {
	Stat(ctx context.Context, path string) (File, error)
	// List returns what a folder holds, sorted by name, without the names that skip picks.
	List(ctx context.Context, folder string, skip func(name string) bool) ([]File, error)
	// Open fails with ErrChanged unless the file is still as it was listed.
	Open(ctx context.Context, file File) (Handle, error)
	// Stage starts a write to a folder.
	Stage(ctx context.Context, path string, mode Mode) (Stage, error)
}

// Mode is what a write does with what is at its path.
type Mode uint8

// The modes.
const (
	// Create fails with ErrExists if there is anything.
	Create Mode = iota
	Append
	Replace
	// ReplaceFolders replaces only the folders that get a new file.
	ReplaceFolders
)

// ErrExists says that a path which was to be new is not.
var ErrExists = errors.New("the path exists")

var errNotFolder = errors.New("it is not a folder")

// Stage holds the files of a write, unseen by readers until Commit. It is safe for concurrent use.
type Stage interface {
	// ID is unique to the write.
	ID() string
	Create() (Output, error)
	// Remove takes back files that were kept.
	Remove(names []string)
	IsEmpty() bool
	// Commit marks the files as complete and puts them in place.
	Commit(ctx context.Context) error
	// Discard ends the write, committed or not, and removes what it no longer needs.
	Discard()
}

// Output is a file being written.
type Output interface {
	io.Writer
	// Keep makes the file durable under a name, which may start with folders.
	Keep(name string) error
	Abandon()
}

// Handle is an open file. Close fails with ErrChanged if the file was written to meanwhile.
type Handle interface {
	io.ReaderAt
	io.Closer
}

// File is a file or folder as it was when it was listed.
type File struct {
	System   System
	Path     string
	Size     int64
	Modified time.Time
	// Version, where a system has one, changes with the content.
	Version  string
	IsFolder bool
}

// Use opens the file for the length of one call. A change to the file is
// reported ahead of use's own error, which it may well have caused.
func (f File) Use(ctx context.Context, use func(io.ReaderAt) error) (err error) {
	handle, err := f.System.Open(ctx, f)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := handle.Close(); closeErr != nil {
			err = closeErr
		}
	}()
	return use(handle)
}

// ReadFull fills buffer from an offset.
func ReadFull(file io.ReaderAt, buffer []byte, offset int64) error {
	n, err := file.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}
