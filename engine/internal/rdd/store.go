package rdd

import (
	"slices"
	"sync"
)

// store holds a block for each partition of a cache, or for each task that feeds a shuffle.
// It refers to no RDD, so that it can be cleared once its RDD is unreachable.
type store struct {
	level Level

	mu      sync.Mutex
	current *generation
}

// generation is blocks that the same funcs made from the same captured values.
type generation struct {
	store   *store
	version uint64

	// These are guarded by the store's lock.
	blocks []copies
	// users counts the runs that use the generation, and the store while it is current.
	users int
}

// copies has a block and its replica, either of which may be nil.
type copies [2]*block

// use returns the stored generation if it is whole or the funcs have not changed, and otherwise starts another.
func (r *run) use(s *store, partitions int, version func() uint64) *generation {
	if g := r.generations[s]; g != nil {
		return g
	}
	g := s.join(func(g *generation) bool { return len(g.absent()) == 0 })
	if g == nil {
		wanted := version()
		if g = s.join(func(g *generation) bool { return g.version == wanted }); g == nil {
			g = &generation{store: s, version: wanted, blocks: make([]copies, partitions), users: 2}
			s.replace(g)
		}
	}
	r.generations[s], r.cleanups = g, append(r.cleanups, g.leave)
	return g
}

func (s *store) join(suits func(*generation) bool) *generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || !suits(s.current) {
		return nil
	}
	s.current.users++
	return s.current
}

func (s *store) replace(next *generation) {
	s.mu.Lock()
	old := s.current
	s.current = next
	s.mu.Unlock()
	if old != nil {
		old.leave()
	}
}

// clear frees the blocks, once no job uses them.
func (s *store) clear() { s.replace(nil) }

// blocks lists those that there are now, and nil for the rest. s may be nil.
func (s *store) blocks() []copies {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil
	}
	return slices.Clone(s.current.blocks)
}

// location gives the executors that have a block, or nil. s may be nil.
func (s *store) location(partition int) (executors []string) {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; i < len(copies{}) && s.current != nil; i++ {
		if b := s.current.blocks[partition][i]; b.present() {
			executors = append(executors, b.held.Load().Location()...)
		}
	}
	return executors
}

func (g *generation) leave() {
	g.store.mu.Lock()
	g.users--
	unused := g.users == 0
	g.store.mu.Unlock()
	for i := 0; i < len(g.blocks) && unused; i++ {
		g.blocks[i][0].drop()
		g.blocks[i][1].drop()
	}
}

func (g *generation) absent() (partitions []int) {
	for partition, b := range g.blocks {
		if !b[0].present() && !b[1].present() {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

func (g *generation) missing() []int {
	g.store.mu.Lock()
	defer g.store.mu.Unlock()
	return g.absent()
}

// acquire returns nil unless the block is present.
func (g *generation) acquire(partition int) *block {
	g.store.mu.Lock()
	both := g.blocks[partition]
	g.store.mu.Unlock()
	for _, b := range both {
		if b.acquire() {
			return b
		}
	}
	return nil
}

// put keeps a block, unless it did not fit or another job's came first.
func (g *generation) put(partition int, b *block) {
	g.store.mu.Lock()
	unwanted, slot := b, &g.blocks[partition][0]
	if (*slot).present() && g.store.level.Replicated {
		slot = &g.blocks[partition][1]
	}
	if b.present() && !(*slot).present() {
		unwanted, *slot = *slot, b
	}
	g.store.mu.Unlock()
	unwanted.drop()
}
