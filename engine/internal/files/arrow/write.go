package arrow

import (
	"cmp"
	"io"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/interchange"
	"gospark/plans/types"
)

// recordRows is the number of rows from which a record is written.
const recordRows = 32 << 10

type writer struct {
	schema   *types.StructType
	exporter *interchange.Exporter
	rows     int
	file     *ipc.FileWriter
}

// NewEncoder prepares to write files in the IPC file format, which Feather also is.
func NewEncoder(output format.Output) (format.Encoder, error) {
	schema := types.AsNullable(output.Schema).(*types.StructType)
	options := []ipc.Option{ipc.WithSchema(interchange.NewExporter(schema).Table().Schema())}
	switch output.Options.Choice("compression", "none", "none", "uncompressed", "lz4", "zstd") {
	case "lz4":
		options = append(options, ipc.WithLZ4())
	case "zstd":
		options = append(options, ipc.WithZstd())
	}
	start := func(file io.Writer) (_ format.FileWriter, err error) {
		w := &writer{schema: schema, exporter: interchange.NewExporter(schema)}
		w.file, err = ipc.NewFileWriter(&counter{Writer: file}, options...)
		return w, err
	}
	return format.Encoder{Extension: ".arrow", Start: start}, output.Options.Finish()
}

// counter has the Seek that Arrow's writer calls only to learn its position.
type counter struct {
	io.Writer
	written int64
}

func (c *counter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.written += int64(n)
	return n, err
}

func (c *counter) Seek(int64, int) (int64, error) { return c.written, nil }

func (w *writer) Write(batch *column.Batch) error {
	err := w.exporter.Append(batch)
	if w.rows += batch.Rows; err == nil && w.rows >= recordRows {
		return w.flush()
	}
	return err
}

func (w *writer) flush() error {
	records := array.NewTableReader(w.exporter.Table(), 0)
	w.exporter, w.rows = interchange.NewExporter(w.schema), 0
	for records.Next() {
		if err := w.file.Write(records.Record()); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Close() error { return cmp.Or(w.flush(), w.file.Close()) }
