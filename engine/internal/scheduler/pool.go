// Package scheduler owns the executors, and runs jobs on them as stages of
// tasks. It may import host, memory and plans.
package scheduler

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gospark/engine/host"
	"gospark/engine/internal/memory"
	"gospark/plans/sqlerr"
)

const (
	minExecutors = 2
	// leastTaskMemory is the share of the limit below which more tasks would only spill more.
	leastTaskMemory = 48 << 20
)

// Config sizes a Pool. Zero values are defaults.
type Config struct {
	Executors int
	// Cores is the number of tasks that each executor runs at once.
	Cores int
	// Memory limits the off-heap bytes of all executors together.
	Memory int64
	// OnHeap takes those bytes from the Go heap instead.
	OnHeap bool
	// Directories lists, with commas between them, the folders for temporary files, and Disk limits their bytes.
	Directories string
	Disk        int64
}

// Pool is a set of executors that outlives the jobs run on it.
type Pool struct {
	memory      *memory.Pool
	parallelism int
	history     history
	// stopSharing, which is nil until the pool has started, ends its part in host.ShareMemory.
	stopSharing func()

	mu               sync.Mutex
	executors        []*Executor
	nextID, offers   int
	stages           []*stageRun
	started, stopped bool
	// serialRuns is true while a task of a Serial stage runs.
	serialRuns bool
}

// DefaultMemory is the off-heap limit of a pool that was given none.
func DefaultMemory() int64 { return host.Memory() / 5 * 3 }

// NewPool returns a pool whose goroutines start with its first job.
func NewPool(config Config) *Pool {
	if config.Executors <= 0 {
		config.Executors = minExecutors
	}
	p := &Pool{memory: memory.NewPool(cmp.Or(config.Memory, DefaultMemory())), nextID: config.Executors}
	for i := range config.Executors {
		cores := config.Cores
		if cores <= 0 {
			cores = max(1, (runtime.GOMAXPROCS(0)+config.Executors-1-i)/config.Executors)
		}
		p.executors = append(p.executors, p.newExecutor(i, i, cores))
		p.parallelism += cores
	}
	return p
}

var errStopped = &sqlerr.Error{Condition: "SPARK_JOB_CANCELLED", Message: "The job was cancelled because the session stopped."}

// Stop ends the executors, and with them their blocks and any job that is still running.
func (p *Pool) Stop() {
	p.mu.Lock()
	if p.stopped {
		p.mu.Unlock()
		return
	}
	if p.stopped = true; p.started {
		p.stopSharing()
	}
	for _, stage := range p.stages {
		stage.cancel(errStopped)
	}
	for _, executor := range p.executors {
		close(executor.work)
	}
	p.mu.Unlock()
	for _, executor := range p.executors {
		executor.dropBlocks()
	}
	p.memory.SetLimit(0)
}

// CancelAll fails the jobs that have a stage running.
func (p *Pool) CancelAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stage := range p.stages {
		stage.cancel(sqlerr.New("SPARK_JOB_CANCELLED", "The job was cancelled as part of the cancellation of all jobs."))
	}
}

// Kill loses an executor with its blocks and its running tasks, and puts a new one in its place.
func (p *Pool) Kill(id string) error {
	victim, err := p.replace(id)
	if err == nil {
		victim.dropBlocks()
	}
	return err
}

func (p *Pool) replace(id string) (*Executor, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	place := slices.IndexFunc(p.executors, func(e *Executor) bool { return e.id == id })
	if place < 0 || p.stopped {
		var ids []string
		for _, executor := range p.executors {
			ids = append(ids, executor.id)
		}
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "There is no executor %q. The executors are %s.", id, strings.Join(ids, ", "))
	}
	victim := p.executors[place]
	victim.lost = true
	close(victim.work)
	for _, task := range victim.running {
		if !task.stage.Once {
			task.cancel(errExecutorLost)
		}
	}
	p.executors[place] = p.newExecutor(p.nextID, place, victim.cores)
	if p.nextID++; p.started {
		p.executors[place].start()
	}
	p.dispatch()
	return victim, nil
}

// Parallelism returns the number of tasks that run at once.
func (p *Pool) Parallelism() int { return p.parallelism }

// Affordable returns the number of tasks that can run at once within the memory limit, and each one's share of it.
func (p *Pool) Affordable() (tasks int, share int64) {
	_, limit := p.memory.Usage()
	tasks = int(min(int64(p.parallelism), max(minExecutors, limit/leastTaskMemory)))
	return tasks, limit / int64(tasks)
}

// Memory returns the off-heap memory that the executors share.
func (p *Pool) Memory() *memory.Pool { return p.memory }

// MemoryUsage describes a pool's memory and temporary files.
type MemoryUsage struct {
	// HeapBytes are on the Go heap, as an RDD's objects are, and count against Limit with OffHeapBytes.
	OffHeapBytes, PeakOffHeapBytes, HeapBytes, Limit, DiskBytes int64
}

// MemoryUsage counts what the executors and the driver hold.
func (p *Pool) MemoryUsage() MemoryUsage { return usageOf(p.memory) }

func usageOf(account *memory.Pool) MemoryUsage {
	used, limit := account.Usage()
	offHeap, peak := account.OffHeap()
	return MemoryUsage{OffHeapBytes: offHeap, PeakOffHeapBytes: peak, HeapBytes: max(0, used-offHeap), Limit: limit, DiskBytes: account.DiskUsage()}
}

// Configure applies what config says of memory and disk. Rows that are past a lowered limit go to disk.
func (p *Pool) Configure(config Config) {
	var directories []string
	for directory := range strings.SplitSeq(config.Directories, ",") {
		if directory = strings.TrimSpace(directory); directory != "" {
			directories = append(directories, directory)
		}
	}
	p.memory.SetDisk(directories, config.Disk)
	p.memory.SetOnHeap(config.OnHeap)
	p.memory.SetLimit(cmp.Or(config.Memory, DefaultMemory()))
}

// Executors describes each executor.
func (p *Pool) Executors() []ExecutorInfo {
	p.mu.Lock()
	defer p.mu.Unlock()
	infos := make([]ExecutorInfo, len(p.executors))
	for i, e := range p.executors {
		infos[i] = e.info()
	}
	return infos
}
