package exec

import (
	"sync"

	"gospark/engine/internal/column"
)

// idleScratches spares each task growing its own, which would keep the collector running through short queries.
var idleScratches = sync.Pool{New: func() any { return new(column.Scratch) }}

// newScratch returns scratch memory that lasts until the operator that asked has read its partition.
func (t *task) newScratch() *column.Scratch {
	s := idleScratches.Get().(*column.Scratch)
	t.scratches = append(t.scratches, s)
	return s
}

// Scratch memory is on the Go heap, outside the limit. A task with less than tightShare
// of the limit keeps it near scratchBytes, by cutting wide rows into shorter batches.
const (
	tightShare      = 256 << 20
	scratchBytes    = 4 << 20
	fewestBatchRows = 32
)

// pace returns the number of rows for the next batch.
func (t *task) pace() int {
	if t.run.share >= tightShare {
		return t.batchRows
	}
	used := 0
	for _, s := range t.scratches {
		used += s.Used()
	}
	if used > scratchBytes {
		t.batchRows = max(t.batchRows/2, fewestBatchRows)
	} else if used < scratchBytes/4 {
		t.batchRows *= 2
	}
	t.batchRows = min(t.batchRows, t.run.Settings.BatchSize)
	return t.batchRows
}

// releaseScratches gives back all but the first kept.
func (t *task) releaseScratches(kept int) {
	for _, s := range t.scratches[kept:] {
		s.Reset()
		idleScratches.Put(s)
	}
	t.scratches = t.scratches[:kept]
}

func (in stream) releasingScratches() stream {
	return in.reading(func(t *task, partition int, emit emitter) error {
		defer t.releaseScratches(len(t.scratches))
		return in.read(t, partition, emit)
	})
}
