// Package spill keeps batches in temporary files, and merges sorted runs of them.
// It may import column, memory, sorting and plans.
package spill

import (
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// A segment, which is what is read at once, has about segmentRows rows, or fewer if they are wide.
const (
	segmentRows                     = 4096
	smallestSegment, largestSegment = 16 << 10, 256 << 10
	// segmentShare of the memory limit lets many tasks merge at once.
	segmentShare = 32 * fanIn
)

// Run is rows in a file, in the order in which they were written.
type Run struct {
	file     *memory.File
	types    []types.DataType
	segments []segment
}

type segment struct {
	offset int64
	size   int
	rows   int32
	// lane is the part of a Spool that the rows belong to.
	lane int32
}

// Rows returns the number of rows.
func (r Run) Rows() (rows int) {
	for _, s := range r.segments {
		rows += int(s.rows)
	}
	return rows
}

// Writer writes runs to a file of its own, one after another. It belongs to one goroutine.
type Writer struct {
	run          Run
	segmentBytes int
	// pending holds whole segments up to start, and then the rows of the next.
	pending             []byte
	start, rows, unsent int
	lane                int32
	// pieceRows is how many rows were last found to fit a segment.
	pieceRows int
	scratch   column.Scratch
}

// NewWriter returns a writer, which the caller must close once its runs have been read.
func NewWriter(pool *memory.Pool) *Writer { return newWriter(pool, pool.NewFile()) }

func newWriter(pool *memory.Pool, file *memory.File) *Writer {
	_, limit := pool.Usage()
	return &Writer{
		run: Run{file: file}, pieceRows: segmentRows,
		segmentBytes: int(min(max(limit/segmentShare, smallestSegment), largestSegment)),
	}
}

// Write adds the selected rows of b to the run.
func (w *Writer) Write(b *column.Batch) error {
	if w.run.types == nil {
		w.run.types = typesOf(b)
	}
	var slices column.Scratch
	for from := 0; from < b.Len(); {
		slices.Reset()
		rows, before := min(w.pieceRows, b.Len()-from), len(w.pending)
		w.pending = encodeBatch(w.pending, b.Slice(from, from+rows, &slices), &w.scratch)
		switch size := len(w.pending) - before; {
		case size > 2*w.segmentBytes && rows > 1:
			w.pending, w.pieceRows = w.pending[:before], max(1, rows*w.segmentBytes/size)
			continue
		case size < w.segmentBytes/2 && rows == w.pieceRows:
			w.pieceRows = min(2*rows, segmentRows)
		}
		if from, w.rows = from+rows, w.rows+rows; w.rows < segmentRows/2 && len(w.pending)-w.start < w.segmentBytes/2 {
			continue
		}
		if err := w.endSegment(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) endSegment() error {
	if w.rows > 0 {
		w.run.segments = append(w.run.segments, segment{offset: int64(w.start), size: len(w.pending) - w.start, rows: int32(w.rows), lane: w.lane})
		w.start, w.rows, w.unsent = len(w.pending), 0, w.unsent+1
	}
	if len(w.pending) < w.segmentBytes {
		return nil
	}
	return w.send()
}

func (w *Writer) send() error {
	if len(w.pending) == 0 {
		return nil
	}
	offset, err := w.run.file.Append(w.pending)
	for i := len(w.run.segments) - w.unsent; i < len(w.run.segments); i++ {
		w.run.segments[i].offset += offset
	}
	w.pending, w.start, w.unsent = w.pending[:0], 0, 0
	return err
}

// Finish returns the rows since the last call.
func (w *Writer) Finish() (Run, error) {
	err := w.endSegment()
	if err == nil {
		err = w.send()
	}
	run := w.run
	w.run.segments, w.pending, w.scratch = nil, nil, column.Scratch{}
	return run, err
}

// Close ends the life of the writer's runs.
func (w *Writer) Close() { w.run.file.Close() }

// reader holds one segment at a time.
type reader struct {
	// arena holds buffer, and joined a segment of several pieces.
	arena, joined *memory.Arena
	buffer        []byte
	scratch       *column.Scratch
}

// readScratches spares an exchange a new scratch for each pair of a writer and a lane.
var readScratches = sync.Pool{New: func() any { return new(column.Scratch) }}

func newReader(pool *memory.Pool) *reader {
	return &reader{arena: pool.NewArena(), joined: pool.NewArena(), scratch: readScratches.Get().(*column.Scratch)}
}

func (r *reader) close() {
	r.arena.Free()
	r.joined.Free()
	readScratches.Put(r.scratch)
}

// read returns a batch without a selection that is valid until the next call.
func (r *reader) read(run Run, s segment) (*column.Batch, error) {
	r.buffer = memory.Extend(r.arena, r.buffer[:0], s.size)
	if err := run.file.Read(r.buffer, s.offset); err != nil {
		return nil, err
	}
	r.scratch.Reset()
	var pieces []*column.Batch
	for d := (decoder{rest: r.buffer, scratch: r.scratch}); len(d.rest) > 0; {
		pieces = append(pieces, d.batch(run.types))
	}
	if r.joined.Free(); len(pieces) == 1 {
		return pieces[0], nil
	}
	return column.ConcatBatches(r.joined, run.types, pieces), nil
}

func typesOf(b *column.Batch) (columnTypes []types.DataType) {
	for _, v := range b.Columns {
		columnTypes = append(columnTypes, v.Type)
	}
	return columnTypes
}
