package rdd

import (
	"sync/atomic"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
	"gospark/engine/internal/unsaferow"
)

// Level says where the rows of a block are kept.
type Level struct {
	// Without Disk, rows that do not fit in memory are dropped. Serialized ones are off the heap.
	Memory, Disk, Serialized bool
	// OffHeap changes only the level's description. Replicated puts a copy of each block on a second executor.
	OffHeap, Replicated bool
	// Name is Spark's, as in "MEMORY_ONLY".
	Name string
}

var spillable = Level{Memory: true, Disk: true}

// block is the rows that one task kept: a cached partition, its output for a shuffle, or what it spilled.
type block struct {
	chunks []*chunk
	file   file
	// fragile blocks are lost when a chunk leaves memory, and then evicted is set.
	fragile bool
	evicted atomic.Bool
	// held is nil until an executor owns the block.
	held atomic.Pointer[scheduler.Block]
	// bytes is the size that the chunks had at first.
	bytes int64
}

func (b *block) present() bool { return b != nil && !b.evicted.Load() && b.held.Load().Present() }

// acquire reports whether the block is present, and if so keeps it until release.
func (b *block) acquire() bool {
	if b == nil || b.evicted.Load() || !b.held.Load().Acquire() {
		return false
	}
	for i := 0; i < len(b.chunks) && b.fragile; i++ {
		if !b.chunks[i].resident.Pin() {
			b.unpin(b.chunks[:i])
			b.held.Load().Release()
			return false
		}
	}
	return true
}

func (b *block) release() {
	b.unpin(b.chunks)
	b.held.Load().Release()
}

func (b *block) unpin(chunks []*chunk) {
	for _, c := range chunks {
		if b.fragile && c.resident != nil {
			c.resident.Unpin()
		}
	}
}

// keep hands the block to the writer's executor, and leaves it acquired.
func (w *blockWriter) keep(kind scheduler.BlockKind) {
	w.block.held.Store(w.executor.Keep(kind, w.block.bytes, w.block.free))
}

func (b *block) drop() {
	if b != nil {
		b.held.Load().Drop()
	}
}

func (b *block) free() {
	for _, c := range b.chunks {
		if c.resident != nil {
			c.resident.Drop()
		}
	}
	b.file.Close()
}

// section is the source of one section's rows.
func (b *block) section(t *task, section int) source {
	return func(emit emitter) error {
		for _, c := range b.chunks {
			rows, err := c.read(section, b.file)
			if err == nil {
				err = t.emitAll(rows, emit)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

const (
	// largestChunk bounds the rows that are sorted into sections, or serialized, at once.
	largestChunk = 4 << 20
	// largeChunk is the size from which shuffled rows leave the heap, where the collector would scan them again and again.
	largeChunk = 256 << 10
)

// blockWriter gathers rows into the chunks of a block.
type blockWriter struct {
	t        *task
	executor *scheduler.Executor
	block    *block
	level    Level
	priority memory.Priority
	sections int
	// unsafeRows is as in chunk.
	unsafeRows *unsaferow.Codec

	// pending has the parts of each column that are in no chunk yet, and targets the section of each of their rows.
	pending [][]objects.Slice
	targets []int32
	bytes   int64
}

// newWriter must be followed by write or abandon.
func (t *task) newWriter(level Level, sections int) *blockWriter {
	return t.newWriterOn(t.Executor, level, sections)
}

func (t *task) newWriterOn(e *scheduler.Executor, level Level, sections int) *blockWriter {
	return &blockWriter{t: t, executor: e, block: &block{file: e.Memory().NewFile(), fragile: !level.Disk}, level: level, sections: sections}
}

// add takes the section of each row, or nil if there is only one.
func (w *blockWriter) add(columns []objects.Slice, targets []int32) error {
	if w.pending == nil {
		w.pending = make([][]objects.Slice, len(columns))
	}
	for i, values := range columns {
		w.pending[i] = append(w.pending[i], values)
	}
	w.targets, w.bytes = append(w.targets, targets...), w.bytes+bytesOf(columns)
	if w.bytes+int64(4*len(w.targets)) < min(largestChunk, w.t.budget()/4) {
		return nil
	}
	return w.flush()
}

func (w *blockWriter) flush() error {
	if w.pending == nil {
		return nil
	}
	c := &chunk{unsafeRows: w.unsafeRows, bytes: w.bytes}
	for _, parts := range w.pending {
		c.types, c.columns = append(c.types, parts[0].Type), append(c.columns, parts[0].Type.Concat(parts))
	}
	c.starts = []int32{0, int32(column.ElementCount(c.columns[0].Len))}
	if w.sections > 1 {
		var rows []int32
		rows, c.starts = byGroup(w.targets, w.sections)
		for i, values := range c.columns {
			c.columns[i] = values.Take(rows)
		}
	}
	w.pending, w.targets, w.bytes = nil, w.targets[:0], 0
	w.block.chunks = append(w.block.chunks, c)
	measured := c.bytes
	err := w.place(c)
	if w.level.Serialized {
		measured = c.bytes
	}
	w.block.bytes += measured
	return err
}

// byGroup lists rows by their group, in order, with where each group starts and the last one ends.
func byGroup(groups []int32, count int) (rows, starts []int32) {
	rows, starts = make([]int32, len(groups)), make([]int32, count+2)
	for _, group := range groups {
		starts[group+2]++
	}
	for group := range count {
		starts[group+2] += starts[group+1]
	}
	for row, group := range groups {
		rows[starts[group+1]] = int32(row)
		starts[group+1]++
	}
	return rows, starts[:count+1]
}

// place puts a chunk where the level says and there is room.
func (w *blockWriter) place(c *chunk) (err error) {
	pool, fits := w.executor.Memory(), false
	switch {
	case !w.level.Memory || w.block.evicted.Load():
	case w.level.Serialized, w.priority == memory.Transient && c.bytes >= largeChunk:
		if fits, err = w.placeOffHeap(c); fits {
			return nil
		}
	default:
		charged := heapFactor * c.bytes
		if fits, err = pool.Charge(charged); fits {
			for _, values := range c.columns {
				values.Compact()
			}
			w.admit(c, charged, func() { c.columns = nil; pool.Discharge(charged) })
			return nil
		}
	}
	if err != nil {
		return err
	}
	// Even a block that may not use the disk needs it for the one reading that follows.
	w.block.evicted.Store(w.block.fragile)
	err = c.save(w.block.file)
	if c.columns = nil; w.level.Serialized {
		c.bytes = c.saved
	}
	return err
}

func (w *blockWriter) placeOffHeap(c *chunk) (fits bool, err error) {
	pool := w.executor.Memory()
	data, err := c.serialize(c.columns)
	if err != nil || int64(len(data)) > pool.Room() {
		return false, err
	}
	c.serialized, c.columns, c.bytes = pool.Allocate(len(data)), nil, int64(len(data))
	copy(c.serialized, data)
	w.admit(c, c.bytes, func() { pool.Free(c.serialized) })
	return true, nil
}

func (w *blockWriter) admit(c *chunk, bytes int64, free func()) {
	b, pool := w.block, w.executor.Memory()
	if !b.fragile {
		c.resident = pool.Admit(bytes, w.priority, func() error { return c.save(b.file) }, free)
		c.resident.Unpin()
		return
	}
	c.resident = pool.Admit(bytes, w.priority, func() error {
		b.evicted.Store(true)
		// Dropping the block waits for this eviction to end.
		go b.drop()
		return nil
	}, free)
}

// write calls fill, which adds rows, and returns the block, or frees it on any failure.
func (w *blockWriter) write(fill func() error) (_ *block, err error) {
	complete := false
	defer func() {
		if !complete {
			w.abandon()
		}
	}()
	if err = fill(); err == nil {
		err = w.flush()
	}
	complete = err == nil
	return w.block, err
}

func (w *blockWriter) abandon() {
	w.block.free()
	w.block.unpin(w.block.chunks)
}
