// Package format declares what a file format provides, and holds what all
// formats share: options, errors, and the fitting of a file's columns to a
// table's. It may import storage, column, scan and plans.
package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/scan"
	"gospark/plans/conf"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Input is what a format opens. The format takes its options and then calls Options.Finish.
type Input struct {
	Files []storage.File
	// Schema is nil if the format is to find it. It has no partition columns.
	Schema   *types.StructType
	Options  *Options
	Settings conf.Settings
	// Notice, if not nil, is told of a choice that the user may want to make otherwise.
	Notice func(string)
}

// Table is some files of one format, seen with one schema.
type Table interface {
	Schema() *types.StructType
	Statistics() logical.Statistics
	// Pieces cuts one of the input's files into runs of rows, in order, of about size bytes where it can.
	Pieces(ctx context.Context, file int, size int64, request scan.Request) ([]Piece, error)
}

// Emit takes a batch that is valid until it returns.
type Emit = func(*column.Batch) error

// Piece is a run of rows of one file.
type Piece struct {
	Bytes int64
	Read  func(ctx context.Context, file io.ReaderAt, emit Emit) error
}

// Output is what a format writes. The format takes its options and then calls Options.Finish.
type Output struct {
	Schema   *types.StructType
	Options  *Options
	Settings conf.Settings
}

// Encoder makes the files of one write.
type Encoder struct {
	// Extension ends each file's name, as in ".snappy.parquet".
	Extension string
	Start     func(file io.Writer) (FileWriter, error)
}

// FileWriter writes one file.
type FileWriter interface {
	// Write takes a batch without a selection.
	Write(batch *column.Batch) error
	// Close completes the content, and leaves the file open.
	Close() error
}

// Tagged is a FileWriter that, once closed, has something to say in the file's name.
type Tagged interface {
	// Tag goes before the extension.
	Tag() string
}

// ReadError gives err, met in a file, Spark's condition and the file's name.
func ReadError(file storage.File, err error) error {
	_, named := errors.AsType[*sqlerr.Error](err)
	switch {
	case err == nil, named, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST",
			"Encountered error while reading file %s. File does not exist. It is possible the underlying files "+
				"have been updated: read the path again.", file.Path)
	case errors.Is(err, storage.ErrChanged):
		return sqlerr.New("FAILED_READ_FILE.NO_HINT",
			"Encountered error while reading file %s: %w since the DataFrame was made. Read the path again.", file.Path, err)
	}
	return sqlerr.New("FAILED_READ_FILE.NO_HINT", "Encountered error while reading file %s: %w.", file.Path, err)
}

// CannotInfer is the error for input that has no schema in it.
func CannotInfer(format string) error {
	return sqlerr.New("UNABLE_TO_INFER_SCHEMA",
		"Unable to infer schema for %s: the path holds no data. It must be specified manually.", format)
}

// Parallel calls work for 0 up to n on all cores. Of several errors it returns that of the lowest i.
func Parallel(ctx context.Context, n int, settings conf.Settings, work func(i int) error) error {
	var group sync.WaitGroup
	var next atomic.Int64
	failures := make([]error, n)
	attempt := func(i int64) {
		defer func() {
			if cause := recover(); cause != nil {
				failures[i] = sqlerr.Internal("Reading a file: %v.", cause)
			}
		}()
		if failures[i] = ctx.Err(); failures[i] == nil {
			failures[i] = work(int(i))
		}
	}
	for range min(n, max(1, settings.Parallelism)) {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if attempt(i); failures[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}

// UseEach opens the input's files on all cores, each for the length of one call, and names the file in an error.
func (in Input) UseEach(ctx context.Context, use func(i int, stored io.ReaderAt) error) error {
	return Parallel(ctx, len(in.Files), in.Settings, func(i int) error {
		return ReadError(in.Files[i], in.Files[i].Use(ctx, func(stored io.ReaderAt) error { return use(i, stored) }))
	})
}

// BatchRows returns the most rows that a reader puts in a batch.
func BatchRows(settings conf.Settings) int {
	if settings.BatchSize > 0 {
		return settings.BatchSize
	}
	return column.BatchRows
}
