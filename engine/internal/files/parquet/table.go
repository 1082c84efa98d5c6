package parquet

import (
	"context"
	"io"
	"sync"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/scan"
	"gospark/engine/internal/simd"
	"gospark/plans/logical"
	"gospark/plans/types"
)

type table struct {
	schema     *types.StructType
	footers    []*footer
	statistics func() logical.Statistics
}

// Open reads the footers of the input's files.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	merge := input.Options.Bool("mergeSchema", true)
	corrected := false
	for _, name := range []string{"datetimeRebaseMode", "int96RebaseMode"} {
		corrected = input.Options.Choice(name, "", "CORRECTED", "EXCEPTION") == "CORRECTED" || corrected
	}
	if err := input.Options.Finish(); err != nil {
		return nil, err
	}
	t := &table{footers: make([]*footer, len(input.Files))}
	t.statistics = sync.OnceValue(t.estimate)
	err := format.Parallel(ctx, len(input.Files), input.Settings, func(i int) (err error) {
		if t.footers[i], err = readFooter(ctx, input.Files[i]); err == nil {
			t.footers[i].markHybridCalendar(corrected)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.schema, err = format.Unify(input, "Parquet", merge, func(i int) (*types.StructType, *[]format.Binding) {
		return t.footers[i].schema, &t.footers[i].bindings
	})
	return t, err
}

func (t *table) Schema() *types.StructType      { return t.schema }
func (t *table) Statistics() logical.Statistics { return t.statistics() }

// Pieces returns the row groups that may have a row which passes the filters.
func (t *table) Pieces(_ context.Context, file int, _ int64, request scan.Request) ([]format.Piece, error) {
	f := t.footers[file]
	var pieces []format.Piece
	for i := range f.RowGroups {
		group := &f.RowGroups[i]
		rangeOf := func(requested int) format.Range { return f.rangeOf(group, request.Columns[requested]) }
		if group.NumRows == 0 || !format.MayMatch(request, rangeOf) {
			continue
		}
		piece := format.Piece{Read: func(ctx context.Context, file io.ReaderAt, emit format.Emit) error {
			return t.readGroup(ctx, file, f, group, request, emit)
		}}
		for i := range group.Columns {
			piece.Bytes += min(max(0, group.Columns[i].MetaData.TotalCompressedSize), f.file.Size)
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

// columnReader reads one requested column of a row group.
type columnReader struct {
	format.Binding
	dataType types.DataType
	node     *node
	// A column that the file has is either flat or nested.
	flat   *chunkReader
	nested []*nestedLeaf
}

var scratches = sync.Pool{New: func() any { return new(column.Scratch) }}

func (t *table) readGroup(ctx context.Context, file io.ReaderAt, f *footer, group *meta.RowGroup, request scan.Request, emit format.Emit) error {
	readers := make([]columnReader, len(request.Columns))
	for i, position := range request.Columns {
		r := &readers[i]
		r.Binding, r.dataType = f.bindings[position], t.schema.Fields[position].DataType
		if r.Position < 0 {
			continue
		}
		r.node = f.columns[r.Position]
		for _, leaf := range r.node.leaves() {
			if leaf.refusal != nil {
				return leaf.refusal
			}
			chunk := openChunk(file, f, group, leaf)
			defer chunk.close()
			if leaf == r.node {
				r.flat = chunk
			} else {
				r.nested = append(r.nested, &nestedLeaf{chunkReader: chunk, builder: column.NewBuilder(leaf.dataType)})
			}
		}
	}
	s := scratches.Get().(*column.Scratch)
	defer scratches.Put(s)
	for left := group.NumRows; left > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.Reset()
		batch, err := readBatch(readers, int(min(left, int64(format.BatchRows(request.Settings)))), s)
		if err != nil {
			return err
		}
		left -= int64(batch.Rows)
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// readBatch ends the batch where the first page ends, so that vectors can point into their pages.
func readBatch(readers []columnReader, rows int, s *column.Scratch) (batch *column.Batch, err error) {
	defer recoverCorruption(&err)
	for i := range readers {
		if flat := readers[i].flat; flat != nil {
			if err := flat.advance(); err != nil {
				return nil, err
			}
			rows = min(rows, flat.left)
		}
	}
	batch = &column.Batch{Columns: s.Vectors(len(readers)), Rows: rows}
	for i := range readers {
		r := &readers[i]
		if batch.Columns[i], err = r.read(rows, s); err != nil {
			return nil, err
		}
		if r.Convert != nil {
			batch.Columns[i] = r.Convert(batch.Columns[i], s)
		}
	}
	return batch, nil
}

func (r *columnReader) read(rows int, s *column.Scratch) (*column.Vector, error) {
	switch {
	case r.node == nil:
		return column.Nulls(r.dataType, rows, s), nil
	case r.flat != nil:
		v, err := r.flat.rows(rows, s)
		if err == nil && v.Encoding == column.Flat && holdsIntegers(v) {
			// The footer's limits are looser than these, and wrong if the page is damaged.
			v.Min, v.Max = simd.MinMax(simd.Ints{Data: v.Data, Width: v.Width})
			v.Bounded = true
		}
		return v, err
	}
	leaves := r.nested
	for _, leaf := range leaves {
		if err := leaf.gather(rows); err != nil {
			return nil, err
		}
	}
	return assemble(r.node, &leaves, s)
}
