package exec

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/scheduler"
	"gospark/engine/internal/spill"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	// chunkRows is about how many cached rows share their bounds.
	chunkRows = 64 * column.BatchRows
	// Chunks share their dictionaries up to about these rows or bytes, so that strings which repeat only far apart get one.
	sharingRows, sharingBytes = 10 * chunkRows, 128 << 20
)

// cacheScan is one run's reading of a cache.
type cacheScan struct {
	*Cache
	run  *run
	scan *physical.Scan
	set  *blockSet
	// source is the cached plan. It is opened only once a block is missing.
	source stream
	// wasFull says that no task expects to run the source, which may need a stage of another kind.
	wasFull bool
}

func (r *run) openCache(p *physical.Scan, c *Cache) (stream, error) {
	cs := &cacheScan{Cache: c, run: r, scan: p, set: c.hold(r, 0)}
	if cs.wasFull = cs.set != nil; !cs.wasFull {
		if err := cs.openSource(); err != nil {
			return stream{}, err
		}
		cs.set = c.hold(r, cs.source.partitions)
	}
	r.readsBlocks = true
	return stream{partitions: len(cs.set.blocks), read: cs.read, preferred: func(partition int) []string {
		return c.rowsOf(&cs.set.blocks[partition]).block.Location()
	}}, nil
}

// openSource opens the plan under the settings that it was cached with, so that all partitions agree.
func (cs *cacheScan) openSource() error {
	if cs.source.read != nil {
		return nil
	}
	if !cs.run.vetted[cs.Cache] && cs.Stale != nil && !cs.isNew() && cs.Stale() {
		return ErrStaleCache
	}
	cs.run.vetted[cs.Cache] = true
	query := *cs.run.Query
	query.Plan, query.Settings = cs.Plan, cs.Settings
	inner := query.newRun(cs.run.ctx, cs.run.job, cs.run.report)
	inner.vetted = cs.run.vetted
	cs.run.closeLast(inner.close)
	source, err := inner.open(cs.Plan, nil)
	if err == nil && cs.set != nil && source.partitions != len(cs.set.blocks) {
		cs.Unpersist()
		err = sqlerr.New("SPARK_JOB_CANCELLED", "Cached rows were lost, and their query now gives other partitions. Unpersist them, and run the action again.")
	}
	if err == nil {
		cs.source, cs.run.serial = source, cs.run.serial || inner.serial
	}
	return err
}

// refill computes the blocks that were lost since the scan was opened.
func (cs *cacheScan) refill() error {
	if err := cs.openSource(); err != nil {
		return err
	}
	var lost []int
	for partition := range cs.set.blocks {
		if !cs.rowsOf(&cs.set.blocks[partition]).block.Present() {
			lost = append(lost, partition)
		}
	}
	return cs.run.runTasks(tasks{name: "cache (lost partitions)", bounds: eachAlone(0, len(lost))}, func(t *task, i int) error {
		rows, err := cs.acquire(t, lost[i], true)
		if err == nil {
			rows.block.Release()
		}
		return err
	})
}

func (cs *cacheScan) read(t *task, partition int, emit emitter) error {
	rows, err := cs.acquire(t, partition, !cs.wasFull)
	if err != nil {
		return err
	}
	lasting := rows.hasDictionary && cs.pinForRun(rows)
	if !lasting {
		defer rows.block.Release()
	}
	s, picked := t.newScratch(), t.newScratch()
	return rows.Read(0, func(chunk *column.Batch) error {
		picked.Reset()
		columns := column.Pick(chunk.Columns, cs.scan.Columns, picked)
		for i, v := range columns {
			if !lasting && v.Base != nil && v.Base.Lasting {
				columns[i] = picked.Vector(v)
				columns[i].Base = picked.Vector(v.Base)
				columns[i].Base.ID = v.Base.ID
			}
		}
		return t.emitAll(s, emit, &column.Batch{Columns: columns, Rows: chunk.Rows})
	})
}

// pinForRun lets operators keep pointers to the dictionaries of rows instead of copies, while memory is plentiful.
// If it succeeds, the run releases the block.
func (cs *cacheScan) pinForRun(rows cachedRows) bool {
	_, limit := rows.Pool.Usage()
	if inMemory, _ := rows.Size(); rows.Pool.Room()-inMemory < limit/2 {
		return false
	}
	unpin := rows.Pin()
	cs.run.closeLast(func() { unpin(); rows.block.Release() })
	return true
}

// acquire returns a partition's rows, computing them if they are not there.
func (cs *cacheScan) acquire(t *task, partition int, mayCompute bool) (cachedRows, error) {
	block := &cs.set.blocks[partition]
	block.filling.Lock()
	defer block.filling.Unlock()
	read := cs.source.reader(t, partition)
	switch old := cs.rowsOf(block); {
	case old.block.Acquire():
		if t.CachedRows += int64(old.Rows[0]); !cs.belongsInMemory(old) {
			return old, nil
		}
		defer old.block.Release()
		read = func(emit emitter) error { return t.emitLane(old.Spool, 0, emit) }
	case !mayCompute:
		return cachedRows{}, &scheduler.FetchFailed{Recompute: cs.refill}
	}
	rows, err := cs.encode(t, read)
	if err == nil {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		block.rows.block.Drop()
		block.rows = rows
	}
	return rows, err
}

// belongsInMemory reports whether rows that were evicted have ample room again.
func (cs *cacheScan) belongsInMemory(rows cachedRows) bool {
	inMemory, onDisk := rows.Size()
	used, limit := cs.run.Pool.Memory().Usage()
	return onDisk > 0 && !cs.OnDisk && used+int64(cs.run.width)*(inMemory+onDisk+smallestPage) < limit/2
}

func (cs *cacheScan) encode(t *task, read func(emitter) error) (rows cachedRows, err error) {
	config := cs.run.spoolConfig(cs.run.report.account(cs.scan, t.Executor.Memory()))
	config.Priority, config.OnDisk = memory.Cached, cs.OnDisk
	rows.Spool = spill.NewSpool(config, 1)
	pending := column.Buffer{Arena: t.pool.NewArena()}
	defer func() { pending.Arena.Free() }()
	columnTypes, mostRows := types.Children(cs.schema), chunkRows
	if slices.ContainsFunc(columnTypes, func(t types.DataType) bool { return column.ClassOf(t) == column.Strings }) {
		mostRows = sharingRows
	}
	encode := func(arena *memory.Arena) []*column.Batch {
		chunks := encodeChunks(arena, columnTypes, pending.Kept)
		pending.Clear()
		rows.hasDictionary = rows.hasDictionary || slices.ContainsFunc(chunks[0].Columns, func(v *column.Vector) bool { return v.Base != nil })
		return chunks
	}
	err = fill(rows.Spool, nil, func(emitter) error {
		err := read(func(b *column.Batch) error {
			if pending.Add(b); pending.Rows < mostRows && pending.Arena.Size() < min(config.PageBytes, sharingBytes) {
				return nil
			}
			return rows.Build(encode)
		})
		if err != nil || pending.Rows == 0 {
			return err
		}
		return rows.Build(encode)
	})
	if err == nil {
		inMemory, onDisk := rows.Size()
		rows.block = t.Keep(scheduler.CachedBlock, inMemory+onDisk, rows.Close)
	}
	return rows, err
}

func encodeChunks(arena *memory.Arena, columnTypes []types.DataType, batches []*column.Batch) (chunks []*column.Batch) {
	var groups [][]*column.Batch
	for _, b := range batches {
		if len(chunks) == 0 || chunks[len(chunks)-1].Rows >= chunkRows {
			chunks, groups = append(chunks, new(column.Batch)), append(groups, nil)
		}
		last := len(chunks) - 1
		chunks[last].Rows, groups[last] = chunks[last].Rows+b.Rows, append(groups[last], b)
	}
	pieces := make([][]*column.Vector, len(groups))
	for i, dataType := range columnTypes {
		for k, group := range groups {
			pieces[k] = column.Pieces(group, i)
		}
		for k, v := range column.Encode(arena, dataType, pieces) {
			chunks[k].Columns = append(chunks[k].Columns, v)
		}
	}
	return chunks
}
