package scan

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/plans/logical"
)

// Staged is a logical.Source whose rows come from stages of its own, as an RDD's do.
type Staged interface {
	logical.Source
	// Start runs those stages in a job, unless that is nil. columns are positions in the source's schema.
	// Unless the result's Close is nil it must be called, even after an error.
	Start(ctx context.Context, job *scheduler.Job, columns []int) (Running, error)
}

// Running is rows whose last stage is left to a job's next one.
type Running struct {
	Partitions int
	// Serial asks for a stage whose tasks take turns.
	Serial bool
	// Read is Split.Read for a partition.
	Read  func(task *scheduler.Task, partition int, emit func(*column.Batch) error) error
	Close func()
}
