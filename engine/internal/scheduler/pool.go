// Package scheduler owns the executors, and runs jobs on them as stages of
// tasks. It may import host, memory and plans.
package scheduler

import (
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"gospark/engine/host"
	"gospark/engine/internal/memory"
)

const minExecutors = 2

// Config sizes a Pool. Zero values are defaults.
type Config struct {
	Executors int
	// Cores is the number of tasks that each executor runs at once.
	Cores int
	// Memory limits the off-heap bytes of all executors together.
	Memory int64
}

// Pool is a set of executors that outlives the jobs run on it.
type Pool struct {
	memory    *memory.Pool
	executors []*Executor
	work      chan *stageRun
	stopped   chan struct{}
	start     func()
	stop      func()
	history   history
}

// Executor is a group of goroutines, and the owner of the blocks that its tasks cached.
type Executor struct {
	id                  string
	cores               int
	tasks               atomic.Int64
	blocks, cachedBytes atomic.Int64
}

// ExecutorInfo describes an executor.
type ExecutorInfo struct {
	ID             string
	Cores          int
	CompletedTasks int
	CachedBlocks   int
	// CachedBytes is the off-heap memory of its cached blocks.
	CachedBytes int64
}

// DefaultMemory is the off-heap limit of a pool that was given none.
func DefaultMemory() int64 { return host.Memory() / 5 * 3 }

// NewPool returns a pool whose goroutines start with its first job.
func NewPool(config Config) *Pool {
	if config.Executors <= 0 {
		config.Executors = minExecutors
	}
	if config.Memory <= 0 {
		config.Memory = DefaultMemory()
	}
	p := &Pool{memory: memory.NewPool(config.Memory), stopped: make(chan struct{})}
	for i := range config.Executors {
		cores := config.Cores
		if cores <= 0 {
			cores = max(1, (runtime.GOMAXPROCS(0)+config.Executors-1-i)/config.Executors)
		}
		p.executors = append(p.executors, &Executor{id: strconv.Itoa(i), cores: cores})
	}
	p.work = make(chan *stageRun, p.Parallelism())
	p.stop = sync.OnceFunc(func() { close(p.stopped) })
	p.start = sync.OnceFunc(func() {
		for _, executor := range p.executors {
			for range executor.cores {
				go p.serve(executor)
			}
		}
	})
	return p
}

func (p *Pool) serve(executor *Executor) {
	defer func() {
		select {
		case <-p.stopped:
		default:
			// A task ended its goroutine.
			go p.serve(executor)
		}
	}()
	for {
		select {
		case stage := <-p.work:
			stage.runTasks(executor)
		case <-p.stopped:
			return
		}
	}
}

// Stop ends the executors, and with them any job that is still running.
func (p *Pool) Stop() {
	p.stop()
	p.memory.SetLimit(0)
	p.memory.Trim()
}

// Parallelism returns the number of tasks that run at once.
func (p *Pool) Parallelism() int {
	cores := 0
	for _, executor := range p.executors {
		cores += executor.cores
	}
	return cores
}

// Memory returns the off-heap memory that the executors share.
func (p *Pool) Memory() *memory.Pool { return p.memory }

// SetMemoryLimit changes Config.Memory.
func (p *Pool) SetMemoryLimit(bytes int64) { p.memory.SetLimit(bytes) }

// Executors describes each executor.
func (p *Pool) Executors() []ExecutorInfo {
	infos := make([]ExecutorInfo, len(p.executors))
	for i, e := range p.executors {
		infos[i] = ExecutorInfo{
			ID: e.id, Cores: e.cores, CompletedTasks: int(e.tasks.Load()),
			CachedBlocks: int(e.blocks.Load()), CachedBytes: e.cachedBytes.Load(),
		}
	}
	return infos
}

// Hold counts a cached block as the executor's, until release is called.
func (e *Executor) Hold(bytes int64) (release func()) {
	e.blocks.Add(1)
	e.cachedBytes.Add(bytes)
	return func() {
		e.blocks.Add(-1)
		e.cachedBytes.Add(-bytes)
	}
}
