// Package memory owns the off-heap memory that columns live in, its limit, and
// the temporary files that take what does not fit. It may import host and plans.
package memory

import (
	"container/list"
	"context"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gospark/engine/host"
	"gospark/plans/sqlerr"
)

const (
	smallestBlock = 64 << 10
	hugePage      = 2 << 20
	// Freed blocks stay mapped for the next query, up to this share of the limit. After idleTime without work
	// the system may take their pages whenever it needs some, and after restingTime it gets all but a share of them.
	idleShare    = 4
	idleTime     = 10 * time.Second
	restingTime  = 5 * time.Minute
	restingShare = 64
	// Blocks of up to smallBlock bytes may pass the limit by overdraft in all. They are
	// a batch's working memory, for which a file each would be slow.
	smallBlock = 512 << 10
	overdraft  = 16 << 20
)

// Pool is an Arrow allocator over mmap that counts its bytes against a limit. At the
// limit it evicts Residents, and once there are none it hands out pages of temporary files.
// As the interface has no errors, it panics with a *sqlerr.Error when the disk
// fails too; the scheduler turns that into the failure of the task.
type Pool struct {
	*shared
	ctx context.Context
	// parent is nil unless the pool is an Account.
	parent                                              *Pool
	used, onGoHeap, peak, onDisk, spilled, confinedSize atomic.Int64
}

// shared is what a pool and all of its accounts have in common.
type shared struct {
	disk disk
	// limit is the lesser of configured and what the Go heap leaves of the machine.
	limit, pinned atomic.Int64

	mu                      sync.Mutex
	configured, total, idle int64
	// small and large are kept apart, so that small blocks do not break up huge pages.
	small, large    extents
	idling, resting *time.Timer
	// heapBlocks holds the blocks that were handed out while onHeap was set.
	onHeap     bool
	heapBlocks map[*byte]struct{}
	heapBytes  int64
	// evictable lists the unpinned residents of each Priority, least recently used first.
	evictable [priorities]list.List
}

// NewPool returns a pool that keeps at most limit bytes in memory.
func NewPool(limit int64) *Pool {
	s := &shared{configured: limit, heapBlocks: map[*byte]struct{}{}}
	s.limit.Store(limit)
	return s.newAccount(context.Background(), nil)
}

func (s *shared) newAccount(ctx context.Context, parent *Pool) *Pool {
	p := &Pool{shared: s, ctx: ctx, parent: parent}
	p.confinedSize.Store(math.MaxInt64)
	return p
}

// Account returns a view of p that counts what is taken through it, for an executor or an operator.
func (p *Pool) Account() *Pool { return p.AccountFor(p.ctx) }

// AccountFor is Account for work that ends with ctx.
func (p *Pool) AccountFor(ctx context.Context) *Pool { return p.newAccount(ctx, p) }

// Context is that of the work that the account is for, by which code that was given only an arena can stop.
func (p *Pool) Context() context.Context { return p.ctx }

// Confine makes an account hand out large blocks as pages of files once it holds that many bytes, and leave the rest of memory to others.
func (p *Pool) Confine(bytes int64) { p.confinedSize.Store(bytes) }

// SetLimit changes the limit, and evicts what is then past it.
func (p *Pool) SetLimit(limit int64) {
	p.mu.Lock()
	p.configured = limit
	p.limit.Store(limit)
	p.mu.Unlock()
	p.Shrink(limit)
}

// SetOnHeap chooses whether later blocks come from the Go heap instead of mmap.
func (p *Pool) SetOnHeap(onHeap bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onHeap = onHeap
	p.keepIdle(p.idle)
}

// Usage returns the bytes of memory that were taken through p, and the limit.
func (p *Pool) Usage() (used, limit int64) { return p.used.Load(), p.limit.Load() }

// OffHeap returns the bytes of Usage that are not on the Go heap, and the most that there ever were.
func (p *Pool) OffHeap() (now, peak int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used.Load() - p.onGoHeap.Load(), p.peak.Load()
}

// Room returns the limit less what is pinned: the most that running tasks can get between them.
func (p *Pool) Room() int64 { return max(0, p.limit.Load()-p.pinned.Load()) }

// SetAside takes bytes that will not be evicted out of Room, until end is called.
func (p *Pool) SetAside(bytes int64) (end func()) {
	p.pinned.Add(bytes)
	return func() { p.pinned.Add(-bytes) }
}

// Shrink evicts what it can until at most that many bytes are left. It returns those that are left off the Go heap.
func (p *Pool) Shrink(bytes int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	// What a full disk keeps in memory is reported by the next job that needs the room.
	_ = p.evictTo(bytes)
	p.keepIdle(bytes - p.total)
	return p.total + p.idle - p.heapBytes
}

// Charge counts Go objects against the limit, after evicting what it must. It reports false if they do not fit.
func (p *Pool) Charge(bytes int64) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if bytes > p.Room() {
		return false, nil
	}
	fits, err := p.makeRoom(bytes, 0)
	if fits {
		p.count(bytes, true)
		p.keepIdle(p.idle)
	}
	return fits, err
}

// Discharge undoes Charge.
func (p *Pool) Discharge(bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count(-bytes, true)
}

func (p *Pool) count(bytes int64, onHeap bool) {
	var heapBytes int64
	if onHeap {
		heapBytes = bytes
	}
	p.total, p.heapBytes = p.total+bytes, p.heapBytes+heapBytes
	for account := p; account != nil; account = account.parent {
		account.peak.Store(max(account.peak.Load(), account.used.Add(bytes)-account.onGoHeap.Add(heapBytes)))
	}
}

// makeRoom reports whether, after evictions, that many more bytes pass the limit by at most leeway.
func (p *Pool) makeRoom(bytes, leeway int64) (bool, error) {
	err := p.evictTo(p.limit.Load() - bytes)
	if p.total+bytes-leeway > p.limit.Load() {
		return false, err
	}
	// Small queries go on, even if a full disk has kept memory full.
	return true, nil
}

// blockSize rounds up to one of four sizes in each power of two.
func blockSize(size int) int {
	if size <= smallestBlock {
		return smallestBlock
	}
	step := 1 << (bits.Len(uint(size-1)) - 3)
	return (size + step - 1) &^ (step - 1)
}

// Allocate returns size bytes of unspecified content.
func (p *Pool) Allocate(size int) []byte {
	capacity := blockSize(size)
	block, err := p.inMemory(capacity)
	if block == nil && err == nil {
		block, err = p.page(capacity)
	}
	if err != nil {
		panic(err)
	}
	return block[:size]
}

// inMemory returns nil if there is no room.
func (p *Pool) inMemory(capacity int) ([]byte, error) {
	var leeway int64
	if capacity <= smallBlock {
		leeway = overdraft
	} else if p.used.Load()+int64(capacity) > p.confinedSize.Load() {
		return nil, nil
	}
	block, fits, err := p.take(capacity, leeway)
	if block != nil || !fits {
		return block, err
	}
	if block, err = mapBlock(capacity); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.count(-int64(capacity), false)
		return nil, sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "The system refused %d bytes of memory: %w.", capacity, err)
	}
	return block, nil
}

// take reserves capacity, and returns a block of that size unless it has yet to be mapped.
func (p *Pool) take(capacity int, leeway int64) (block []byte, fits bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if capacity >= hugePage {
		p.limit.Store(min(p.configured, max(host.RoomBesideHeap()+p.heapBytes, overdraft)))
	}
	if fits, err = p.makeRoom(int64(capacity), leeway); !fits {
		return nil, false, err
	}
	p.count(int64(capacity), p.onHeap)
	block = p.idleFor(capacity).take(capacity)
	p.idle -= int64(len(block))
	if p.keepIdle(p.idle); p.onHeap {
		block = make([]byte, capacity)
		p.heapBlocks[&block[0]] = struct{}{}
	}
	return block, true, nil
}

// Reallocate moves block's content to one of the given size.
func (p *Pool) Reallocate(size int, block []byte) []byte {
	moved := p.Allocate(size)
	copy(moved, block)
	p.Free(block)
	return moved
}

// Free takes back a block from Allocate.
func (p *Pool) Free(block []byte) {
	if cap(block) == 0 {
		return
	}
	capacity := blockSize(cap(block))
	if block = unsafe.Slice(unsafe.SliceData(block), capacity); p.unpage(block) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_, onHeap := p.heapBlocks[&block[0]]
	if p.count(-int64(capacity), onHeap); onHeap {
		delete(p.heapBlocks, &block[0])
		return
	}
	p.idle += int64(capacity)
	p.idleFor(capacity).add(block)
	limit := p.limit.Load()
	if p.keepIdle(max(limit/idleShare, min(limit, overdraft/idleShare))); p.idle <= limit/restingShare {
		return
	}
	if p.resting == nil {
		p.idling, p.resting = time.AfterFunc(idleTime, p.offer), time.AfterFunc(restingTime, p.rest)
	}
	p.idling.Reset(idleTime)
	p.resting.Reset(restingTime)
}

func (s *shared) idleFor(capacity int) *extents {
	if capacity < hugePage {
		return &s.small
	}
	return &s.large
}

// keepIdle gives idle memory back to the system until at most that much is left, and little more than the limit has room for.
func (s *shared) keepIdle(most int64) {
	if most = max(0, min(most, s.limit.Load()+overdraft-s.total)); s.onHeap {
		most = 0
	}
	s.idle -= s.large.release(s.idle - most)
	s.idle -= s.small.release(s.idle - most)
}

func (s *shared) offer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.large.offer() || !s.small.offer() {
		s.keepIdle(s.limit.Load() / restingShare)
	}
}

func (s *shared) rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepIdle(s.limit.Load() / restingShare)
}

// Trim gives the idle blocks back to the system.
func (p *Pool) Trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keepIdle(0)
}
