package scheduler

import (
	"slices"
	"sync"
)

// BlockKind says why an executor keeps a block.
type BlockKind uint8

// The kinds of block.
const (
	CachedBlock BlockKind = iota
	ShuffleBlock
)

// Block stands for data that a task left on its executor, and that is lost with it.
// The data may be read only between an Acquire that succeeded and its Release.
type Block struct {
	executor *Executor
	kind     BlockKind
	bytes    int64
	free     func()

	mu      sync.Mutex
	readers int
	dropped bool
}

// Keep gives the task's executor a block. free is called once it is dropped or lost, and has no reader.
// It is returned acquired, so that the task can read what it made even if the executor is already lost.
func (t *Task) Keep(kind BlockKind, bytes int64, free func()) *Block {
	return t.Executor.Keep(kind, bytes, free)
}

// Neighbour returns the executor after the task's own, which takes its replicas. It is nil if there is no other.
func (t *Task) Neighbour() *Executor {
	p := t.stage.job.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if next := p.executors[(slices.Index(p.executors, t.Executor)+1)%len(p.executors)]; next != t.Executor {
		return next
	}
	return nil
}

// Keep is Task.Keep for any executor.
func (e *Executor) Keep(kind BlockKind, bytes int64, free func()) *Block {
	b := &Block{executor: e, kind: kind, bytes: bytes, free: free, readers: 1}
	if !e.add(b) {
		b.Drop()
	}
	return b
}

// Location gives the block's executor as Stage.Preferred names it, or nothing for a block that is nil, dropped or lost.
func (b *Block) Location() []string {
	if !b.Present() {
		return nil
	}
	return []string{b.executor.id}
}

// Present reports whether the block is neither nil, dropped nor lost.
func (b *Block) Present() bool { return b.change(func() {}) }

// Acquire reports whether the block is present, and if so keeps its data until Release.
func (b *Block) Acquire() bool { return b.change(func() { b.readers++ }) }

// Release ends an Acquire.
func (b *Block) Release() {
	b.mu.Lock()
	b.readers--
	unused := b.dropped && b.readers == 0
	b.mu.Unlock()
	if unused {
		b.free()
	}
}

// Drop takes the block from its executor. It does nothing to one that is not present.
func (b *Block) Drop() {
	if b.change(func() { b.dropped, b.readers = true, b.readers+1 }) {
		b.executor.remove(b)
		b.Release()
	}
}

func (b *Block) change(ifPresent func()) bool {
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dropped {
		return false
	}
	ifPresent()
	return true
}

// FetchFailed is the error of a task whose input was lost. Once no task of its stage is running,
// the driver calls Recompute, which runs stages for what is still missing, and the task is run again.
type FetchFailed struct{ Recompute func() error }

func (*FetchFailed) Error() string { return "shuffle output was lost with its executor" }
