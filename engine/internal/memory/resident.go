package memory

import (
	"container/list"
	"sync"
)

// Priority says which residents leave memory first.
type Priority uint8

// The priorities, in the order of eviction.
const (
	// Transient data, such as a shuffle's, is read about once.
	Transient Priority = iota
	Cached
	priorities
)

// Resident is data that no longer changes, and that leaves memory when others need the room.
type Resident struct {
	pool     *shared
	bytes    int64
	priority Priority
	save     func() error
	free     func()

	// leaving is held through an eviction, and taken before the pool's lock.
	leaving sync.Mutex
	// The rest is guarded by the pool's lock. element is nil unless the resident can be evicted.
	element *list.Element
	pins    int
	gone    bool
}

// Admit lets the pool evict data that holds that many of its bytes, in arenas or by Charge. To evict
// it, any goroutine that needs memory calls save and, if that succeeds, free. free is called once, by an
// eviction or by Drop. Neither may wait for a lock that is held while allocating. save may be nil.
//
// The resident starts with one pin, which the caller takes out once it is ready for those calls.
func (p *Pool) Admit(bytes int64, priority Priority, save func() error, free func()) *Resident {
	p.pinned.Add(bytes)
	return &Resident{pool: p.shared, bytes: bytes, priority: priority, save: save, free: free, pins: 1}
}

// Pin keeps the data in memory until Unpin. It reports false if the data was evicted or dropped.
func (r *Resident) Pin() bool {
	r.leaving.Lock()
	defer r.leaving.Unlock()
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	if r.gone {
		return false
	}
	if r.pins++; r.pins == 1 {
		r.pool.pinned.Add(r.bytes)
		r.unlist()
	}
	return true
}

// Unpin undoes one Pin.
func (r *Resident) Unpin() {
	r.pool.mu.Lock()
	r.pins--
	last, dropped := r.pins == 0, r.gone
	if last {
		r.pool.pinned.Add(-r.bytes)
		r.enlist()
	}
	r.pool.mu.Unlock()
	if last && dropped {
		r.free()
	}
}

// InMemory reports whether Pin would succeed.
func (r *Resident) InMemory() bool {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	return !r.gone
}

// Drop frees the data without saving it, once it has no pins. No save runs after it returns.
func (r *Resident) Drop() {
	r.leaving.Lock()
	defer r.leaving.Unlock()
	if r.leave() {
		r.free()
	}
}

// Evict saves and frees the data now, unless it is pinned or gone.
func (r *Resident) Evict() error {
	r.leaving.Lock()
	defer r.leaving.Unlock()
	r.pool.mu.Lock()
	stays := r.gone || r.pins > 0
	r.unlist()
	r.pool.mu.Unlock()
	if stays {
		return nil
	}
	// If save fails or panics, the data stays, and can be evicted later.
	defer func() {
		r.pool.mu.Lock()
		defer r.pool.mu.Unlock()
		r.enlist()
	}()
	if r.save != nil {
		if err := r.save(); err != nil {
			return err
		}
	}
	r.leave()
	r.free()
	return nil
}

// leave marks the resident as gone, and reports whether it is for the caller to free.
func (r *Resident) leave() bool {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	unused := !r.gone && r.pins == 0
	r.gone = true
	r.unlist()
	return unused
}

func (r *Resident) enlist() {
	if !r.gone && r.element == nil {
		r.element = r.pool.evictable[r.priority].PushBack(r)
	}
}

func (r *Resident) unlist() {
	if r.element != nil {
		r.pool.evictable[r.priority].Remove(r.element)
		r.element = nil
	}
}

// evictTo evicts residents while more than that many bytes are in use. It lets go of the lock while it does.
func (s *shared) evictTo(bytes int64) error {
	for priority := range s.evictable {
		for victims := &s.evictable[priority]; s.total > bytes && victims.Len() > 0; {
			if err := s.evict(victims.Front().Value.(*Resident)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *shared) evict(victim *Resident) error {
	victim.unlist()
	s.mu.Unlock()
	defer s.mu.Lock()
	return victim.Evict()
}
