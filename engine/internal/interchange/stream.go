package interchange

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// StreamWriter writes batches as an Arrow IPC stream.
type StreamWriter struct {
	exporter *Exporter
	writer   *ipc.Writer
}

// NewStreamWriter writes nothing yet.
func NewStreamWriter(out io.Writer, schema *types.StructType) *StreamWriter {
	exporter := NewExporter(schema)
	return &StreamWriter{exporter, ipc.NewWriter(out, ipc.WithSchema(exporter.schema))}
}

// Write writes a dense batch as one record.
func (w *StreamWriter) Write(batch *column.Batch) error {
	record, err := w.exporter.record(batch)
	if err != nil {
		return err
	}
	return w.writer.Write(record)
}

// Close ends the stream.
func (w *StreamWriter) Close() error { return w.writer.Close() }

// Marshal gives a stream of one dense batch.
func Marshal(schema *types.StructType, batch *column.Batch) ([]byte, error) {
	var data bytes.Buffer
	writer := NewStreamWriter(&data, schema)
	err := errors.Join(writer.Write(batch), writer.Close())
	return data.Bytes(), err
}

// Unmarshal is ReadStream for a stream in memory.
func Unmarshal(data []byte, schema *types.StructType, emit func(*column.Batch) error) error {
	return ReadStream(bytes.NewReader(data), schema, emit)
}

// ReadStream hands emit each record of an IPC stream that has rows, valid during the call.
// The schema names its columns, or is nil for the stream's own.
func ReadStream(in io.Reader, schema *types.StructType, emit func(*column.Batch) error) error {
	reader, err := ipc.NewReader(in)
	if err != nil {
		return err
	}
	defer reader.Release()
	own, err := structType(reader.Schema().Fields())
	if err != nil {
		return err
	}
	if schema == nil {
		schema = own
	} else if !sameLayout(own, schema) {
		return sqlerr.Internal("Arrow records of %s came in place of %s.", own.ToDDL(), schema.ToDDL())
	}
	var scratch column.Scratch
	for reader.Next() {
		record := reader.Record()
		batch := &column.Batch{Columns: make([]*column.Vector, record.NumCols()), Rows: int(record.NumRows())}
		for i, values := range record.Columns() {
			if batch.Columns[i], err = vectorOf(values, schema.Fields[i].DataType, &scratch); err != nil {
				return err
			}
		}
		if batch.Rows > 0 {
			if err := emit(batch); err != nil {
				return err
			}
		}
		scratch.Reset()
	}
	return reader.Err()
}

// sameLayout ignores what Arrow does not keep: the units of intervals, and names, which Spark makes distinct.
func sameLayout(a, b types.DataType) bool {
	return a.Kind() == b.Kind() && slices.EqualFunc(types.Children(a), types.Children(b), sameLayout)
}

// vectorOf borrows the commonest arrays, and copies the rest.
func vectorOf(values arrow.Array, t types.DataType, s *column.Scratch) (*column.Vector, error) {
	if values.NullN() == 0 && values.Len() > 0 {
		switch values := values.(type) {
		case *array.Int32:
			return column.Of(t, values.Int32Values(), nil, s), nil
		case *array.Int64:
			return column.Of(t, values.Int64Values(), nil, s), nil
		case *array.Float64:
			return column.Of(t, values.Float64Values(), nil, s), nil
		case *array.String:
			texts := s.Strings(values.Len())
			for row := range texts {
				texts[row] = values.Value(row)
			}
			return column.OfStrings(t, texts, nil, s), nil
		}
	}
	builder := column.NewBuilder(t)
	err := copySpan(builder, values, 0, values.Len())
	return builder.Vector(), err
}
