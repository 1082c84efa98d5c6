package exec

import (
	"sync"

	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Cache keeps a plan's rows off-heap, encoded, and on disk as far as memory is short. Each
// partition is computed by the first task that reads it, and again if its executor is lost.
type Cache struct {
	CacheConfig
	schema *types.StructType

	mu sync.Mutex
	// blocks is nil before the first scan and after Unpersist.
	blocks      *blockSet
	unpersisted bool
}

// CacheConfig describes a Cache.
type CacheConfig struct {
	// Plan was made under Settings.
	Plan     physical.Plan
	Settings conf.Settings
	Estimate logical.Statistics
	// OnDisk keeps no rows in memory.
	OnDisk bool
	// Stale, which may be nil, reports whether the plan's funcs have changed since it was made.
	Stale func() bool
}

// ErrStaleCache ends a job that lost cached rows, and could only replace them with rows of other funcs.
var ErrStaleCache = &sqlerr.Error{
	Condition: "SPARK_JOB_CANCELLED",
	Message:   "Cached rows were lost, and the funcs that made them have changed since. Run the action again: it computes them all anew.",
}

// blockSet is a block for each partition. It is dropped once neither the cache nor a run holds it.
type blockSet struct {
	blocks  []cacheBlock
	holders int
	// statistics outlive the loss of a block, so that a query is planned in the same way after it.
	statistics *logical.Statistics
}

type cacheBlock struct {
	// filling is held while the block is computed.
	filling sync.Mutex
	// rows is guarded by Cache.mu.
	rows cachedRows
}

type cachedRows struct {
	executorRows
	hasDictionary bool
}

// CacheInfo says how much of a cache is filled.
type CacheInfo struct {
	// Partitions is zero before the first scan.
	Partitions, CachedPartitions int
	// Bytes are in memory.
	Rows, Bytes, DiskBytes int64
}

// NewCache returns an empty cache.
func NewCache(config CacheConfig) *Cache {
	return &Cache{CacheConfig: config, schema: expr.SchemaOf(config.Plan.Output())}
}

// Schema implements logical.Source.
func (c *Cache) Schema() *types.StructType { return c.schema }

// Describe implements logical.Source.
func (c *Cache) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.CacheSource}
}

// CachedPlan implements physical.CachedSource.
func (c *Cache) CachedPlan() physical.Plan { return c.Plan }

// Info describes the cache.
func (c *Cache) Info() (info CacheInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blocks == nil {
		return info
	}
	info.Partitions = len(c.blocks.blocks)
	for i := range c.blocks.blocks {
		if rows := c.blocks.blocks[i].rows; rows.block.Present() {
			inMemory, onDisk := rows.Size()
			info.CachedPartitions++
			info.Rows, info.Bytes, info.DiskBytes = info.Rows+int64(rows.Rows[0]), info.Bytes+inMemory, info.DiskBytes+onDisk
		}
	}
	return info
}

// isNew reports whether no scan has begun, so that there are no rows that others could be mixed with.
func (c *Cache) isNew() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.blocks == nil && !c.unpersisted
}

// Full reports whether every partition is there.
func (c *Cache) Full() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.blocks.full()
}

func (set *blockSet) full() bool {
	for i := 0; set != nil && i < len(set.blocks); i++ {
		if !set.blocks[i].rows.block.Present() {
			return false
		}
	}
	return set != nil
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
		set.blocks[i].rows.block.Drop()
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
	r.closeLast(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		set.release()
	})
	return set
}

func (c *Cache) rowsOf(block *cacheBlock) cachedRows {
	c.mu.Lock()
	defer c.mu.Unlock()
	return block.rows
}
