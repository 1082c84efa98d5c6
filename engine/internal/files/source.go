package files

import (
	"context"
	"io"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/types"
)

const (
	// splitsPerTask lets a core that finishes early find more to do.
	splitsPerTask = 4
	// smallestSplit is the number of bytes that is worth a task, and openCost what a piece costs besides its bytes.
	smallestSplit = 1 << 20
	openCost      = 64 << 10
)

type source struct {
	format   string
	identity string
	roots    []string
	files    []storage.File
	table    format.Table
	schema   *types.StructType
}

// Identity is the same for sources that give the same rows.
func (s *source) Identity() string { return s.identity }

// Paths lists the files of a source that Open gave.
func Paths(opened logical.Source) (paths []string) {
	for _, file := range opened.(*source).files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (s *source) Schema() *types.StructType { return s.schema }

func (s *source) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.FileSource, Format: s.format, Paths: s.roots}
}

func (s *source) Statistics() logical.Statistics { return s.table.Statistics() }

// piece is a run of rows with the file that holds it.
type piece struct {
	format.Piece
	file int
}

func (s *source) Splits(ctx context.Context, request scan.Request) ([]scan.Split, error) {
	var total int64
	for _, file := range s.files {
		total += file.Size
	}
	cores := max(1, request.Settings.Parallelism)
	size := max(smallestSplit, total/int64(cores*splitsPerTask)+1)
	var pieces []piece
	for i, file := range s.files {
		cut, err := s.table.Pieces(ctx, i, size, request)
		if err != nil {
			return nil, format.ReadError(file, err)
		}
		for _, p := range cut {
			pieces = append(pieces, piece{p, i})
		}
	}
	var splits []scan.Split
	for _, run := range balance(pieces, cores) {
		splits = append(splits, &split{source: s, pieces: run})
	}
	return splits, nil
}

// balance cuts pieces into runs of about equal cost, as many as keep the cores evenly busy.
func balance(pieces []piece, cores int) [][]piece {
	var total int64
	for _, p := range pieces {
		total += p.Bytes + openCost
	}
	count := min(max(1, total/smallestSplit), int64(cores*splitsPerTask))
	if count > int64(cores) {
		count -= count % int64(cores)
	}
	var runs [][]piece
	before, last := int64(0), int64(-1)
	for _, p := range pieces {
		cost := p.Bytes + openCost
		if run := (before + cost/2) * count / total; run != last {
			runs, last = append(runs, nil), run
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], p)
		before += cost
	}
	return runs
}

type split struct {
	source *source
	pieces []piece
}

func (s *split) Read(ctx context.Context, emit func(*column.Batch) error) error {
	for _, p := range s.pieces {
		file := s.source.files[p.file]
		var stopped error
		err := file.Use(func(reader io.ReaderAt) error {
			return p.Read(ctx, reader, func(batch *column.Batch) error {
				stopped = emit(batch)
				return stopped
			})
		})
		if stopped != nil {
			return stopped
		}
		if err != nil {
			return format.ReadError(file, err)
		}
	}
	return nil
}
