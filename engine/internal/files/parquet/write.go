package parquet

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/plans/types"
)

// A row group ends at either limit. Groups of this size let all cores share one file.
const (
	groupRows  = 256 << 10
	groupBytes = 64 << 20
)

// NewEncoder prepares to write Parquet in the layout that Spark writes.
func NewEncoder(output format.Output) (format.Encoder, error) {
	name := output.Options.Choice("compression", "snappy", "snappy", "none", "uncompressed", "gzip", "zstd", "lz4", "lz4_raw", "brotli")
	holds := func(t types.DataType) bool {
		return t != types.CalendarInterval && (t.Kind() != types.Struct || len(types.Children(t)) > 0)
	}
	if err := cmp.Or(output.Options.Finish(), format.CheckTypes("Parquet", output.Schema, holds)); err != nil {
		return format.Encoder{}, err
	}
	codec, extension := codecNamed(name)
	// A writer that has finished a file starts a later one, with buffers that have grown already.
	finished := new(sync.Pool)
	start := func(file io.Writer) (format.FileWriter, error) {
		w, reused := finished.Get().(*writer)
		if !reused {
			w = &writer{finished: finished, groupBytes: int(min(groupBytes, cmp.Or(output.Settings.WriteBuffer, groupBytes)))}
			if err := w.describe(output.Schema, codec); err != nil {
				return nil, err
			}
		}
		w.file, w.offset, w.RowGroups, w.NumRows = file, 0, []meta.RowGroup{}, 0
		return w, w.put([]byte(magic))
	}
	return format.Encoder{Extension: extension + ".parquet", Start: start}, nil
}

type writer struct {
	footer
	file       io.Writer
	offset     int64
	chunks     []*chunkWriter
	rows       int64
	groupBytes int
	scratch    column.Scratch
	finished   *sync.Pool
}

func (w *writer) describe(schema *types.StructType, codec meta.CompressionCodec) error {
	w.Version, w.CreatedBy = 1, "Go-Spark version 1.0.0 (build 0)"
	w.Schema, w.KeyValueMetadata = describeSchema(schema), sparkMetadata(schema)
	if err := w.readSchema(); err != nil {
		return err
	}
	buffers := new(pageBuffers)
	for _, top := range w.columns {
		for _, leaf := range top.leaves() {
			w.chunks = append(w.chunks, &chunkWriter{pageBuffers: buffers, leaf: leaf, codec: codec})
			w.ColumnOrders = append(w.ColumnOrders, meta.ColumnOrder{Value: &meta.TypeDefinedOrder{}})
		}
	}
	return nil
}

func (w *writer) put(data []byte) error {
	w.offset += int64(len(data))
	_, err := w.file.Write(data)
	return err
}

// entries are the levels of a node's rows, and of the nulls and empty lists above it.
type entries struct {
	// rows has the row of the node's vector for each entry, or -1.
	rows                   []int32
	repetition, definition []uint8
}

func (e *entries) add(row int32, repetition, definition uint8) {
	e.rows, e.repetition, e.definition = append(e.rows, row), append(e.repetition, repetition), append(e.definition, definition)
}

func (w *writer) Write(batch *column.Batch) error {
	size, s := 0, &w.scratch
	for i, v := range batch.Columns {
		s.Reset()
		if err := w.addColumn(w.columns[i], v, s); err != nil {
			return err
		}
	}
	for _, chunk := range w.chunks {
		size += len(chunk.pages)
	}
	if w.rows += int64(batch.Rows); w.rows >= groupRows || size >= w.groupBytes {
		return w.endGroup()
	}
	return nil
}

func (w *writer) addColumn(n *node, v *column.Vector, s *column.Scratch) error {
	top := entries{definition: column.Alloc[uint8](s, v.Len)}
	if n.children != nil {
		top.rows, top.repetition = s.Sequence(0, v.Len), column.Alloc[uint8](s, v.Len)
		clear(top.repetition)
		return w.shred(n, v, top)
	}
	for row := range top.definition {
		top.definition[row] = 1
	}
	if column.ZeroNulls(top.definition, v.Valid); v.Valid != nil {
		v = v.Take(v.Valid.Selection(v.Len, s), s)
	}
	return w.chunks[n.chunk].add(v, top, s)
}

// shred hands the rows of v that above lists to the leaves under n. It changes above.
func (w *writer) shred(n *node, v *column.Vector, above entries) error {
	for i, row := range above.rows {
		switch {
		case row < 0:
		case v.IsNull(int(row)):
			above.rows[i], above.definition[i] = -1, uint8(n.definition-1)
		default:
			above.definition[i] = uint8(n.definition)
		}
	}
	if n.children == nil {
		present := slices.DeleteFunc(above.rows, func(row int32) bool { return row < 0 })
		if len(present) != v.Len || n.repetition > 0 {
			v = v.Take(present, &w.scratch)
		}
		return w.chunks[n.chunk].add(v, above, &w.scratch)
	}
	v = v.Flatten(&w.scratch)
	if n.dataType.Kind() != types.Struct {
		above = expand(above, v.Spans, uint8(n.repetition+1))
	}
	for i, child := range n.children {
		if err := w.shred(child, v.Children[i], entries{slices.Clone(above.rows), above.repetition, slices.Clone(above.definition)}); err != nil {
			return err
		}
	}
	return nil
}

// expand turns the entries of lists into those of their items.
func expand(lists entries, spans []column.Span, depth uint8) (items entries) {
	for i, row := range lists.rows {
		repetition := lists.repetition[i]
		if row < 0 || spans[row].Len == 0 {
			items.add(-1, repetition, lists.definition[i])
			continue
		}
		for item := range spans[row].Len {
			items.add(spans[row].Start+item, repetition, 0)
			repetition = depth
		}
	}
	return items
}

func (w *writer) endGroup() error {
	group := meta.RowGroup{NumRows: w.rows, FileOffset: w.offset, Ordinal: int16(len(w.RowGroups))}
	for i, path := range leafPaths(w.Schema) {
		described, parts, err := w.chunks[i].finish(w.offset)
		for _, part := range parts {
			err = cmp.Or(err, w.put(part))
		}
		if err != nil {
			return err
		}
		described.PathInSchema = path
		group.Columns = append(group.Columns, meta.ColumnChunk{MetaData: described})
		group.TotalByteSize += described.TotalUncompressedSize
		group.TotalCompressedSize += described.TotalCompressedSize
	}
	w.RowGroups, w.NumRows, w.rows = append(w.RowGroups, group), w.NumRows+w.rows, 0
	return nil
}

func (w *writer) Close() error {
	if w.rows > 0 {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &w.FileMetaData)
	if err != nil {
		return err
	}
	defer w.finished.Put(w)
	return w.put(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...))
}
