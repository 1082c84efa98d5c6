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
