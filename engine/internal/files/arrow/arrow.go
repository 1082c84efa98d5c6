// Package arrow reads Arrow IPC files and streams, and writes such files. It
// may import format, storage, interchange, column, scan and plans.
package arrow

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/interchange"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// A buffer may be as large as plausibleBuffer, or maxRatio times its file, up to maxBuffer.
const plausibleBuffer, maxRatio, maxBuffer = 256 << 20, 1000, 4 << 30

type file struct {
	storage.File
	messages []message
	schema   *types.StructType
	bindings []format.Binding
}

type table struct {
	files  []*file
	schema *types.StructType
}

// guarded turns the panics with which Arrow meets bad data into an error.
func guarded(work func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errCorrupt
		}
	}()
	return work()
}

// Open reads the schema of each of the input's files.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	merge := input.Options.Bool("mergeSchema", true)
	if err := input.Options.Finish(); err != nil {
		return nil, err
	}
	t := &table{files: make([]*file, len(input.Files))}
	err := input.UseEach(ctx, func(i int, stored io.ReaderAt) error {
		t.files[i] = &file{File: input.Files[i]}
		return guarded(func() error { return t.files[i].open(stored) })
	})
	if err != nil {
		return nil, err
	}
	t.schema, err = format.Unify(input, "Arrow", merge, func(i int) (*types.StructType, *[]format.Binding) {
		return t.files[i].schema, &t.files[i].bindings
	})
	return t, err
}

func (f *file) open(stored io.ReaderAt) (err error) {
	if f.messages, err = listMessages(stored, f.Size); err != nil {
		return err
	}
	reader, err := f.reader(stored, f.messages[:1])
	if err != nil {
		return err
	}
	schema, _, err := interchange.Import(reader)
	if err == nil {
		f.schema = types.AsNullable(schema).(*types.StructType)
	}
	return err
}

func (f *file) reader(stored io.ReaderAt, messages []message) (*ipc.Reader, error) {
	allocator := boundedAllocator{memory.NewGoAllocator(), min(max(plausibleBuffer, f.Size*maxRatio), maxBuffer)}
	return ipc.NewReaderFromMessageReader(&feed{stored, f.Size, messages}, ipc.WithAllocator(allocator))
}

type boundedAllocator struct {
	memory.Allocator
	limit int64
}

func (a boundedAllocator) Allocate(size int) []byte {
	if int64(size) > a.limit {
		panic(errCorrupt)
	}
	return a.Allocator.Allocate(size)
}

// feed is an ipc.MessageReader of messages that were checked.
type feed struct {
	stored   io.ReaderAt
	size     int64
	messages []message
}

func (*feed) Retain()  {}
func (*feed) Release() {}

func (f *feed) Message() (*ipc.Message, error) {
	if len(f.messages) == 0 {
		return nil, io.EOF
	}
	m := f.messages[0]
	f.messages = f.messages[1:]
	body, err := readBytes(f.stored, m.body, m.length, f.size)
	return ipc.NewMessage(memory.NewBufferBytes(m.header), memory.NewBufferBytes(body)), err
}

func (t *table) Schema() *types.StructType { return t.schema }

func (t *table) Statistics() (statistics logical.Statistics) {
	for _, f := range t.files {
		statistics.Bytes += float64(f.Size)
		for _, m := range f.messages {
			if m.kind == recordMessage {
				statistics.Rows += float64(m.rows)
			}
		}
	}
	return statistics
}

// Pieces gives each run of records the schema and the dictionaries that came before it.
func (t *table) Pieces(_ context.Context, file int, size int64, request scan.Request) (pieces []format.Piece, _ error) {
	f := t.files[file]
	var shared, run []message
	var bytes int64
	for i, m := range f.messages {
		if run = append(run, m); m.kind != recordMessage {
			shared = append(shared, m)
		}
		if bytes += m.length; bytes >= size || i == len(f.messages)-1 {
			messages := run
			pieces = append(pieces, format.Piece{Bytes: bytes, Read: func(ctx context.Context, stored io.ReaderAt, emit format.Emit) error {
				return t.read(ctx, f, stored, messages, request, emit)
			}})
			run, bytes = append([]message(nil), shared...), 0
		}
	}
	return pieces, nil
}

func (t *table) read(ctx context.Context, f *file, stored io.ReaderAt, messages []message, request scan.Request, emit format.Emit) error {
	reader, err := f.reader(stored, messages)
	if err != nil {
		return err
	}
	var scratch column.Scratch
	for step := int64(format.BatchRows(request.Settings)); reader.Next(); {
		record := reader.Record()
		for from := int64(0); from < record.NumRows() && err == nil; from += step {
			scratch.Reset()
			batch := &column.Batch{Columns: scratch.Vectors(len(request.Columns)), Rows: int(min(step, record.NumRows()-from))}
			err = errors.Join(ctx.Err(), guarded(func() error { return t.fill(batch, f, record, from, request.Columns, &scratch) }))
			if err == nil {
				err = emit(batch)
			}
		}
		if err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return fmt.Errorf("%w (%w)", errCorrupt, err)
	}
	return nil
}

func (t *table) fill(batch *column.Batch, f *file, record arrow.Record, from int64, requested []int, s *column.Scratch) error {
	for i, position := range requested {
		binding := f.bindings[position]
		if binding.Position < 0 {
			batch.Columns[i] = column.Nulls(t.schema.Fields[position].DataType, batch.Rows, s)
			continue
		}
		values := array.NewSlice(record.Column(binding.Position), from, from+int64(batch.Rows))
		schema := arrow.NewSchema([]arrow.Field{record.Schema().Field(binding.Position)}, nil)
		_, imported, err := interchange.Import(array.NewRecord(schema, []arrow.Array{values}, int64(batch.Rows)))
		if err != nil {
			return err
		}
		if batch.Columns[i] = imported.Children[0]; binding.Convert != nil {
			batch.Columns[i] = binding.Convert(batch.Columns[i], s)
		}
	}
	return nil
}
