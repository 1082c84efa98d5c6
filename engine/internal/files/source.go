package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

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
	spec     ReadSpec
	roots    []string
	files    []storage.File
	table    format.Table
	schema   *types.StructType

	partitions *partitions
	// keys has, for each column of the schema, its position among the partition columns, or -1.
	keys []int
}

// arrangeColumns puts the partition columns after the files' own. One that the files have too stays in its place.
func (s *source) arrangeColumns(caseSensitive bool) {
	fields := slices.Clone(s.table.Schema().Fields)
	s.keys = slices.Repeat([]int{-1}, len(fields))
	for key, field := range s.partitions.fields {
		if at := format.FindField(fields, field.Name, caseSensitive); at >= 0 {
			fields[at], s.keys[at] = field, key
		} else {
			fields, s.keys = append(fields, field), append(s.keys, key)
		}
	}
	s.schema = &types.StructType{Fields: fields}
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

// Changed reports whether a file of a source that Open gave is no longer as it was listed.
func Changed(ctx context.Context, opened logical.Source) bool {
	return slices.ContainsFunc(opened.(*source).files, func(listed storage.File) bool {
		now, err := listed.System.Stat(ctx, listed.Path)
		return errors.Is(err, fs.ErrNotExist) || err == nil && (now.Size != listed.Size || now.Version != listed.Version || now.Version == "" && !now.Modified.Equal(listed.Modified))
	})
}

func (s *source) Schema() *types.StructType { return s.schema }

func (s *source) Describe() logical.SourceDescription {
	description := logical.SourceDescription{Kind: logical.FileSource, Format: s.format, Paths: s.roots}
	for _, field := range s.partitions.fields {
		description.PartitionColumns = append(description.PartitionColumns, field.Name)
	}
	return description
}

func (s *source) Statistics() logical.Statistics {
	statistics := s.table.Statistics()
	columns := make([]logical.ColumnStatistics, len(s.keys))
	copy(columns, statistics.Columns)
	for i, key := range s.keys {
		if key >= 0 {
			columns[i] = logical.ColumnStatistics{Distinct: s.partitions.distinct[key]}
		}
	}
	statistics.Columns = columns
	return statistics
}

// ownColumns returns the request without the partition columns.
func (s *source) ownColumns(request scan.Request) scan.Request {
	own := scan.Request{Filters: request.Filters, Settings: request.Settings}
	for i, position := range request.Columns {
		if s.keys[position] < 0 {
			if own.Columns = append(own.Columns, position); i < len(request.Attributes) {
				own.Attributes = append(own.Attributes, request.Attributes[i])
			}
		}
	}
	return own
}

// piece is a run of rows with the file that holds it.
type piece struct {
	format.Piece
	file int
}

func (s *source) Splits(ctx context.Context, request scan.Request) ([]scan.Split, error) {
	var total int64
	kept := s.prune(request)
	for _, i := range kept {
		total += s.files[i].Size
	}
	cores := max(1, request.Settings.Parallelism)
	size := max(smallestSplit, total/int64(cores*splitsPerTask)+1)
	var pieces []piece
	own := s.ownColumns(request)
	for _, i := range kept {
		cut, err := s.table.Pieces(ctx, int(i), size, own)
		if err != nil {
			return nil, format.ReadError(s.files[i], err)
		}
		for _, p := range cut {
			pieces = append(pieces, piece{p, int(i)})
		}
	}
	var splits []scan.Split
	for _, run := range balance(pieces, cores) {
		splits = append(splits, &split{source: s, columns: request.Columns, pieces: run})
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
	source  *source
	columns []int
	pieces  []piece
}

func (s *split) Read(ctx context.Context, emit func(*column.Batch) error) error {
	var scratch column.Scratch
	for _, p := range s.pieces {
		file := s.source.files[p.file]
		var stopped error
		err := file.Use(ctx, func(reader io.ReaderAt) error {
			return p.Read(ctx, reader, func(batch *column.Batch) error {
				stopped = emit(s.withKeys(batch, p.file, &scratch))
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

// withKeys adds the requested partition columns to a batch of a file.
func (s *split) withKeys(own *column.Batch, file int, scratch *column.Scratch) *column.Batch {
	if len(own.Columns) == len(s.columns) {
		return own
	}
	scratch.Reset()
	columns, rest := scratch.Vectors(len(s.columns)), own.Columns
	for i, position := range s.columns {
		if key := s.source.keys[position]; key >= 0 {
			columns[i] = s.source.partitions.values[key].Repeat(file, own.Rows, scratch)
		} else {
			columns[i], rest = rest[0], rest[1:]
		}
	}
	return &column.Batch{Columns: columns, Rows: own.Rows, Sel: own.Sel}
}
