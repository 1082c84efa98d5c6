// Package orc reads ORC files. It may import content, format, storage, cast,
// calendar, decimal, column, memory, scan and plans.
package orc

import (
	"context"
	"io"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

type file struct {
	storage.File
	codec   codec
	stripes []stripe
	rows    int64
	// julian says that days before the Gregorian calendar began are counted in the Julian one.
	julian   bool
	columns  []*node
	schema   *types.StructType
	bindings []format.Binding
}

type table struct {
	files  []*file
	schema *types.StructType
}

// Open reads the footers of the input's files.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	merge := input.Options.Bool("mergeSchema", true)
	if err := input.Options.Finish(); err != nil {
		return nil, err
	}
	t := &table{files: make([]*file, len(input.Files))}
	err := input.UseEach(ctx, func(i int, stored io.ReaderAt) error {
		t.files[i] = &file{File: input.Files[i]}
		return guarded(func() { t.files[i].readTail(stored) })
	})
	if err != nil {
		return nil, err
	}
	t.schema, err = format.Unify(input, "ORC", merge, func(i int) (*types.StructType, *[]format.Binding) {
		return namedAs(t.files[i].schema, input.Schema), &t.files[i].bindings
	})
	return t, err
}

// NewEncoder refuses: ORC is only read.
func NewEncoder(format.Output) (format.Encoder, error) {
	return format.Encoder{}, sqlerr.Unsupported("writing ORC. Write Parquet instead")
}

func (t *table) Schema() *types.StructType { return t.schema }

func (t *table) Statistics() (statistics logical.Statistics) {
	for _, f := range t.files {
		statistics.Rows, statistics.Bytes = statistics.Rows+float64(f.rows), statistics.Bytes+float64(f.Size)
	}
	// A compressed file can be far smaller than its rows.
	statistics.Bytes = max(statistics.Bytes, statistics.Rows*float64(8*len(t.schema.Fields)))
	return statistics
}

func (t *table) Pieces(_ context.Context, file int, _ int64, request scan.Request) (pieces []format.Piece, _ error) {
	for _, s := range t.files[file].stripes {
		pieces = append(pieces, format.Piece{Bytes: s.end - s.offset, Read: func(ctx context.Context, stored io.ReaderAt, emit format.Emit) error {
			return guarded(func() { t.read(ctx, t.files[file].openStripe(stored, s), s.rows, request, emit) })
		}})
	}
	return pieces, nil
}

func (t *table) read(ctx context.Context, o *openStripe, rows int64, request scan.Request, emit format.Emit) {
	readers := make([]reader, len(request.Columns))
	for i, position := range request.Columns {
		if at := o.bindings[position].Position; at >= 0 {
			readers[i] = o.open(o.columns[at])
		}
	}
	var s column.Scratch
	for step := int64(format.BatchRows(request.Settings)); rows > 0; rows -= step {
		check(ctx.Err())
		s.Reset()
		batch := &column.Batch{Columns: s.Vectors(len(readers)), Rows: int(min(rows, step))}
		for i, position := range request.Columns {
			if readers[i] == nil {
				batch.Columns[i] = column.Nulls(t.schema.Fields[position].DataType, batch.Rows, &s)
			} else if batch.Columns[i] = readers[i](batch.Rows, &s); o.bindings[position].Convert != nil {
				batch.Columns[i] = o.bindings[position].Convert(batch.Columns[i], &s)
			}
		}
		check(emit(batch))
	}
}
