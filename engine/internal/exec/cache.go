package exec

import (
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// chunkRows is about how many cached rows share their bounds and dictionaries.
const chunkRows = 64 * column.BatchRows

// Cache keeps a plan's rows off-heap, encoded. Each partition is computed by the
// first task that reads it.
type Cache struct {
	pool     *scheduler.Pool
	plan     physical.Plan
	schema   *types.StructType
	settings conf.Settings
	estimate logical.Statistics

	mu sync.Mutex
	// blocks is nil before the first scan and after Unpersist.
	blocks      *blockSet
	unpersisted bool
}

// blockSet is a block for each partition. It is freed once neither the cache nor a run holds it.
type blockSet struct {
	blocks     []cacheBlock
	holders    int
	statistics *logical.Statistics
}

type cacheBlock struct {
	// filling is held while the block is computed.
	filling sync.Mutex
	// The rest is guarded by Cache.mu, and set once.
	chunks []*column.Batch
	bytes  int64
	free   func()
}

// CacheInfo says how much of a cache is filled.
type CacheInfo struct {
	// Partitions is zero before the first scan.
	Partitions, CachedPartitions int
	Rows, Bytes                  int64
}

// NewCache returns an empty cache of plan, which was planned under settings.
func NewCache(pool *scheduler.Pool, plan physical.Plan, settings conf.Settings, estimate logical.Statistics) *Cache {
	return &Cache{pool: pool, plan: plan, schema: expr.SchemaOf(plan.Output()), settings: settings, estimate: estimate}
}

// Schema implements logical.Source.
func (c *Cache) Schema() *types.StructType { return c.schema }

// Describe implements logical.Source.
func (c *Cache) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.CacheSource}
}

// CachedPlan implements physical.CachedSource.
func (c *Cache) CachedPlan() physical.Plan { return c.plan }

// Info describes the cache.
func (c *Cache) Info() CacheInfo {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.blocks.info()
}

func (set *blockSet) info() (info CacheInfo) {
	if set == nil {
		return info
	}
	info.Partitions = len(set.blocks)
	for i := range set.blocks {
		if block := &set.blocks[i]; block.free != nil {
			info.CachedPartitions++
			info.Rows += int64(countRows(block.chunks))
			info.Bytes += block.bytes
		}
	}
	return info
}

func (set *blockSet) full() bool {
	info := set.info()
	return set != nil && info.CachedPartitions == info.Partitions
}

// Unpersist frees the rows, once the queries that are reading them have ended.
func (c *Cache) Unpersist() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks.release()
	c.blocks, c.unpersisted = nil, true
}

func (set *blockSet) release() {
	if set == nil {
		return
	}
	if set.holders--; set.holders > 0 {
		return
	}
	for i := range set.blocks {
		if free := set.blocks[i].free; free != nil {
			free()
		}
	}
}

// hold returns the blocks for the rest of a run. With partitions at zero it returns them only if they are full.
func (c *Cache) hold(r *run, partitions int) *blockSet {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := c.blocks
	switch {
	case partitions == 0 && !set.full():
		return nil
	case partitions == 0, set != nil && len(set.blocks) == partitions:
	case c.unpersisted || r.job == nil:
		set = &blockSet{blocks: make([]cacheBlock, partitions)}
	default:
		set.release()
		set = &blockSet{blocks: make([]cacheBlock, partitions), holders: 1}
		c.blocks = set
	}
	set.holders++
	r.cleanups = append(r.cleanups, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		set.release()
	})
	return set
}

func (r *run) openCache(p *physical.Scan, c *Cache) (stream, error) {
	var source stream
	set := c.hold(r, 0)
	if set == nil {
		var err error
		if source, err = r.openCachedPlan(c); err != nil {
			return stream{}, err
		}
		set = c.hold(r, source.partitions)
	}
	return stream{partitions: len(set.blocks), read: func(t *task, partition int, emit emitter) error {
		chunks, err := c.chunks(t, &set.blocks[partition], source, partition)
		if err != nil {
			return err
		}
		s, picked := t.newScratch(), t.newScratch()
		for _, chunk := range chunks {
			picked.Reset()
			if err := t.emitAll(s, emit, &column.Batch{Columns: pick(chunk.Columns, p.Columns, picked), Rows: chunk.Rows}); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// openCachedPlan opens the plan under the settings that it was cached with, so that all partitions agree.
func (r *run) openCachedPlan(c *Cache) (stream, error) {
	query := *r.Query
	query.Plan, query.Settings = c.plan, c.settings
	inner := query.newRun(r.ctx, r.job, r.report)
	r.cleanups = append(r.cleanups, inner.close)
	return inner.open(c.plan, nil)
}

// chunks returns a block's rows, computing them if no task has.
func (c *Cache) chunks(t *task, block *cacheBlock, source stream, partition int) ([]*column.Batch, error) {
	block.filling.Lock()
	defer block.filling.Unlock()
	if block.free != nil {
		t.CachedRows += int64(countRows(block.chunks))
		return block.chunks, nil
	}
	arena := t.pool.NewPackedArena()
	defer func() {
		if block.free == nil {
			arena.Free()
		}
	}()
	chunks, err := encodePartition(t, source, partition, types.Children(c.schema), arena)
	if err != nil {
		return nil, err
	}
	kept := t.Keep(scheduler.CachedBlock, arena.Size(), arena.Free)
	c.mu.Lock()
	defer c.mu.Unlock()
	block.chunks, block.bytes, block.free = chunks, arena.Size(), func() { kept.Drop(); kept.Release() }
	return chunks, nil
}

func encodePartition(t *task, source stream, partition int, columnTypes []types.DataType, arena *memory.Arena) ([]*column.Batch, error) {
	pieces := t.pool.NewArena()
	defer pieces.Free()
	var chunks, pending []*column.Batch
	store, rows := column.NewStore(pieces), 0
	encode := func() {
		chunk := &column.Batch{Columns: make([]*column.Vector, len(columnTypes)), Rows: rows}
		for i, dataType := range columnTypes {
			chunk.Columns[i] = column.Encode(arena, dataType, column.Pieces(pending, i))
		}
		pieces.Free()
		chunks, pending, store, rows = append(chunks, chunk), nil, column.NewStore(pieces), 0
	}
	err := source.read(t, partition, func(b *column.Batch) error {
		if pending, rows = append(pending, store.Keep(b)), rows+b.Len(); rows >= chunkRows {
			encode()
		}
		return nil
	})
	if err == nil && rows > 0 {
		encode()
	}
	return chunks, err
}
