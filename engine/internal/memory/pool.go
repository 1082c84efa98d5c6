// Package memory owns the off-heap memory that columns live in. It may import plans.
package memory

import (
	"math/bits"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"gospark/plans/sqlerr"
)

const (
	smallestBlock = 64 << 10
	hugePage      = 2 << 20
	// idleShare is the part of the limit that freed blocks may keep mapped:
	// reusing one is far cheaper than faulting its pages in again.
	idleShare = 16
)

// Pool is an Arrow allocator over mmap that counts its bytes against a limit.
// As the interface has no errors, it panics with a *sqlerr.Error past the
// limit; the scheduler turns that into the failure of the task.
type Pool struct {
	mu                sync.Mutex
	limit, used, idle int64
	free              map[int][][]byte
}

// NewPool returns a pool that hands out at most limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit, free: map[int][][]byte{}} }

// SetLimit changes the limit for later allocations.
func (p *Pool) SetLimit(limit int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit = limit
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
	block, err := unix.Mmap(-1, 0, capacity, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.used -= int64(capacity)
		panic(sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "The system refused %d bytes of memory: %w.", capacity, err))
	}
	if capacity >= hugePage {
		adviseHugePages(block)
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
	blocks := p.free[capacity]
	if len(blocks) == 0 {
		return nil
	}
	p.free[capacity] = blocks[:len(blocks)-1]
	p.idle -= int64(capacity)
	return blocks[len(blocks)-1]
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
	if p.idle+int64(capacity) > p.limit/idleShare {
		unmap(block)
		return
	}
	p.idle += int64(capacity)
	p.free[capacity] = append(p.free[capacity], block)
}

// Trim gives the idle blocks back to the system.
func (p *Pool) Trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, blocks := range p.free {
		for _, block := range blocks {
			unmap(block)
		}
	}
	clear(p.free)
	p.idle = 0
}

func unmap(block []byte) {
	if err := unix.Munmap(block); err != nil {
		panic(sqlerr.Internal("Freeing off-heap memory: %w.", err))
	}
}
