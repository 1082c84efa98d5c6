// Package memory owns the off-heap memory that columns live in. It may import plans.
package memory

import (
	"math/bits"
	"sync"
	"time"
	"unsafe"

	"gospark/plans/sqlerr"
)

const (
	smallestBlock = 64 << 10
	hugePage      = 2 << 20
	// Freed blocks stay mapped for the next query, up to this share of the limit. After
	// idleTime without work, all but a share of that go back to the system.
	idleShare    = 4
	idleTime     = 10 * time.Second
	restingShare = 64
)

// Pool is an Arrow allocator over mmap that counts its bytes against a limit.
// As the interface has no errors, it panics with a *sqlerr.Error past the
// limit; the scheduler turns that into the failure of the task.
type Pool struct {
	mu                sync.Mutex
	limit, used, idle int64
	// small and large are kept apart, so that small blocks do not break up huge pages.
	small, large extents
	resting      *time.Timer
}

// NewPool returns a pool that hands out at most limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// SetLimit changes the limit for later allocations.
func (p *Pool) SetLimit(limit int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit = limit
	p.keepIdle(limit / idleShare)
}

// Usage returns the bytes handed out and the limit.
func (p *Pool) Usage() (used, limit int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used, p.limit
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
	if block := p.reserve(capacity); block != nil {
		return block[:size]
	}
	block, err := mapBlock(capacity)
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.used -= int64(capacity)
		panic(sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "The system refused %d bytes of memory: %w.", capacity, err))
	}
	return block[:size]
}

// reserve counts capacity as used, and returns an idle block of that size if there is one.
func (p *Pool) reserve(capacity int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.used+int64(capacity) > p.limit {
		panic(sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY",
			"The query needs more than the %d MB of off-heap memory that spark.memory.offHeap.size allows. "+
				"Raise that setting, or unpersist cached data.", p.limit>>20))
	}
	p.used += int64(capacity)
	block := p.idleFor(capacity).take(capacity)
	p.idle -= int64(len(block))
	p.keepIdle(p.limit)
	return block
}

func (p *Pool) idleFor(capacity int) *extents {
	if capacity < hugePage {
		return &p.small
	}
	return &p.large
}

// keepIdle gives idle memory back to the system until at most that much is left, and no more than the limit has room for.
func (p *Pool) keepIdle(most int64) {
	most = max(0, min(most, p.limit-p.used))
	p.idle -= p.large.release(p.idle - most)
	p.idle -= p.small.release(p.idle - most)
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
	block = unsafe.Slice(unsafe.SliceData(block), capacity)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used -= int64(capacity)
	p.idle += int64(capacity)
	p.idleFor(capacity).add(block)
	if p.keepIdle(p.limit / idleShare); p.idle <= p.limit/restingShare {
		return
	}
	if p.resting == nil {
		p.resting = time.AfterFunc(idleTime, p.rest)
	}
	p.resting.Reset(idleTime)
}

func (p *Pool) rest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keepIdle(p.limit / restingShare)
}

// Trim gives the idle blocks back to the system.
func (p *Pool) Trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keepIdle(0)
}
