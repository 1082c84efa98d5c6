package scheduler

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"gospark/engine/internal/memory"
)

// hostsInRack is how many of the labelled hosts share a rack's label.
const hostsInRack = 2

// Executor is a group of goroutines, and the owner of the blocks that its tasks left.
type Executor struct {
	id, host, rack string
	cores          int
	memory         *memory.Pool
	// work is closed when the executor is lost. It has room for a task for each core.
	work chan *Task

	// These are guarded by Pool.mu.
	running   []*Task
	completed int
	// lastOffer orders executors by when they were last given a task.
	lastOffer int
	lost      bool

	mu sync.Mutex
	// blocks is nil once the executor is lost.
	blocks map[*Block]struct{}
}

// ExecutorInfo describes an executor.
type ExecutorInfo struct {
	ID string
	// Host and Rack are only labels: all executors are in this process.
	Host, Rack     string
	Cores          int
	CompletedTasks int
	CachedBlocks   int
	// CachedBytes is the size of its cached blocks.
	CachedBytes   int64
	ShuffleBlocks int
	ShuffleBytes  int64
	// These are what its blocks and running tasks hold of MemoryUsage.
	OffHeapBytes, PeakOffHeapBytes, HeapBytes, DiskBytes int64
}

// newExecutor makes the executor for a place in the pool.
func (p *Pool) newExecutor(id, place, cores int) *Executor {
	return &Executor{
		id: strconv.Itoa(id), host: "host-" + strconv.Itoa(place), rack: "rack-" + strconv.Itoa(place/hostsInRack),
		cores: cores, memory: p.memory.Account(), work: make(chan *Task, cores), blocks: map[*Block]struct{}{},
	}
}

// ID is never that of another executor of the pool, past or present.
func (e *Executor) ID() string { return e.id }

// Host is the label of the executor's place in the pool, which its replacement takes over.
func (e *Executor) Host() string { return e.host }

// Memory is the pool's memory, counted as this executor's.
func (e *Executor) Memory() *memory.Pool { return e.memory }

func (e *Executor) start() {
	for range e.cores {
		go e.serve()
	}
}

func (e *Executor) serve() {
	lost := false
	defer func() {
		if !lost {
			// A task ended its goroutine.
			go e.serve()
		}
	}()
	for task := range e.work {
		task.run()
	}
	lost = true
}

func (e *Executor) add(b *Block) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.blocks != nil {
		e.blocks[b] = struct{}{}
	}
	return e.blocks != nil
}

func (e *Executor) remove(b *Block) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.blocks, b)
}

func (e *Executor) dropBlocks() {
	e.mu.Lock()
	blocks := slices.Collect(maps.Keys(e.blocks))
	e.blocks = nil
	e.mu.Unlock()
	for _, b := range blocks {
		b.Drop()
	}
}

func (e *Executor) info() ExecutorInfo {
	info := ExecutorInfo{ID: e.id, Host: e.host, Rack: e.rack, Cores: e.cores, CompletedTasks: e.completed}
	usage := usageOf(e.memory)
	info.OffHeapBytes, info.PeakOffHeapBytes, info.HeapBytes, info.DiskBytes = usage.OffHeapBytes, usage.PeakOffHeapBytes, usage.HeapBytes, usage.DiskBytes
	e.mu.Lock()
	defer e.mu.Unlock()
	for b := range e.blocks {
		if b.kind == CachedBlock {
			info.CachedBlocks++
			info.CachedBytes += b.bytes
		} else {
			info.ShuffleBlocks++
			info.ShuffleBytes += b.bytes
		}
	}
	return info
}
