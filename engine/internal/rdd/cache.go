package rdd

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"time"
	"weak"

	"gospark/engine/internal/encoder"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
	"gospark/engine/internal/unsaferow"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
)

// Persist keeps each partition from when it is next computed.
func (n *RDD) Persist(level Level) error {
	if level.Serialized {
		if _, err := unsafeRowsOf(n.Element.Go); err != nil {
			return err
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.cache != nil && n.cache.level != level {
		return sqlerr.New("CANNOT_CHANGE_STORAGE_LEVEL", "The RDD already has the storage level %s. Unpersist it first.", n.cache.level.Name)
	}
	if n.cache == nil {
		n.setCache(level)
	}
	return nil
}

func (n *RDD) setCache(level Level) {
	n.cache = &store{level: level}
	runtime.AddCleanup(n, (*store).clear, n.cache)
	c := n.context
	c.mu.Lock()
	defer c.mu.Unlock()
	c.persisted = slices.DeleteFunc(c.persisted, func(other weak.Pointer[RDD]) bool { return other.Value() == nil || other.Value() == n })
	c.persisted = append(c.persisted, weak.Make(n))
}

// unsafeRowsOf fails for a type without an encoder. It gives nil for one that an UnsafeRow would change, as it does a time's nanoseconds.
func unsafeRowsOf(t reflect.Type) (*unsaferow.Codec, error) {
	if t == reflect.TypeFor[values.Row]() {
		return nil, nil
	}
	if _, err := encoder.TypeOf(t); err != nil || !encoder.Lossless(t) || t.Kind() == reflect.Pointer {
		return nil, err
	}
	return unsaferow.NewCodec(t, time.UTC)
}

// Unpersist frees the cached blocks.
func (n *RDD) Unpersist() {
	n.mu.Lock()
	cache := n.cache
	n.cache = nil
	n.mu.Unlock()
	if cache != nil {
		cache.clear()
	}
}

func (n *RDD) cacheStore() *store {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.cache
}

// Storage describes the cache of an RDD.
type Storage struct {
	// Level is its zero value for an RDD that is not persisted.
	Level                        Level
	Partitions                   int
	Rows, MemoryBytes, DiskBytes int64
}

// Storage measures the blocks that there are now.
func (n *RDD) Storage() (stored Storage) {
	cache := n.cacheStore()
	if cache != nil {
		stored.Level = cache.level
	}
	for _, partition := range cache.blocks() {
		for i, b := range slices.DeleteFunc(partition[:], func(b *block) bool { return !b.acquire() }) {
			for _, c := range b.chunks {
				inMemory, onDisk := c.sizes()
				if stored.MemoryBytes, stored.DiskBytes = stored.MemoryBytes+inMemory, stored.DiskBytes+onDisk; i == 0 {
					stored.Rows += int64(c.starts[1])
				}
			}
			if b.release(); i == 0 {
				stored.Partitions++
			}
		}
	}
	return stored
}

// Persisted lists the RDDs that have a storage level.
func (c *Context) Persisted() (rdds []*RDD) {
	c.mu.Lock()
	persisted := slices.Clone(c.persisted)
	c.mu.Unlock()
	for _, pointer := range persisted {
		if n := pointer.Value(); n != nil && n.cacheStore() != nil {
			rdds = append(rdds, n)
		}
	}
	return rdds
}

func (r *run) cacheGeneration(n *RDD, cache *store) *generation {
	return r.use(cache, n.count(), func() uint64 { return r.recipeVersion(n) })
}

// cached reads the partitions of an RDD from its cache, and fills that.
type cached struct {
	rdd    *RDD
	blocks *generation
	// compute is nil while no block has been found missing.
	compute *stream
}

func (r *run) openCached(n *RDD, cache *store) (*stream, error) {
	c := &cached{rdd: n, blocks: r.cacheGeneration(n, cache)}
	if len(c.blocks.missing()) == 0 {
		return &stream{read: c.read}, nil
	}
	if err := c.openLineage(r); err != nil {
		return nil, err
	}
	return &stream{read: c.read, serial: c.compute.serial}, nil
}

func (c *cached) openLineage(r *run) (err error) {
	if r.recipeVersion(c.rdd) != c.blocks.version {
		return errStale
	}
	if c.compute == nil {
		c.compute, err = r.openRecipe(c.rdd)
	}
	return err
}

func (c *cached) read(t *task, partition int, emit emitter) (err error) {
	if b := c.blocks.acquire(partition); b != nil {
		defer b.release()
		return b.section(t, 0)(func(rows *batch) error {
			t.CachedRows += int64(rows.rows)
			return emit(rows)
		})
	}
	if c.compute == nil {
		return &scheduler.FetchFailed{Recompute: func() error { return c.openLineage(t.run) }}
	}
	b, err := c.write(t, t.Executor, partition, t.sourceOf(c.compute.read, partition))
	if err != nil {
		return err
	}
	defer b.release()
	if c.blocks.store.level.Replicated && t.Neighbour() != nil {
		replica, err := c.write(t, cmp.Or(t.Neighbour(), t.Executor), partition, b.section(t, 0))
		if err != nil {
			return err
		}
		replica.release()
	}
	return b.section(t, 0)(emit)
}

// write returns the block acquired.
func (c *cached) write(t *task, on *scheduler.Executor, partition int, rows source) (*block, error) {
	w := t.newWriterOn(on, c.blocks.store.level, 1)
	if w.priority = memory.Cached; w.level.Serialized {
		w.unsafeRows, _ = unsafeRowsOf(c.rdd.Element.Go) // Persist has checked the type.
	}
	b, err := w.write(func() error { return w.addAll(rows, c.rdd.Element) })
	if err == nil {
		w.keep(scheduler.CachedBlock)
		c.blocks.put(partition, b)
	}
	return b, err
}

func (w *blockWriter) addAll(rows source, element *objects.Type) error {
	return w.t.gulp(rows, func(b *batch) error { return w.add([]objects.Slice{b.whole(w.t, element).objects(w.t)}, nil) })
}
