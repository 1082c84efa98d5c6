// Package exec runs physical plans. It may import the other internal packages,
// host, render and plans.
//
// The driver opens a plan from the root. Opening an exchange, a broadcast or a
// subquery runs its stage there and then; every other operator becomes a stream
// that pushes batches to its parent within a task.
package exec

import (
	"context"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/physical"
)

// Query is a plan and what it needs to run. Each call of a method is a run of its own.
type Query struct {
	Pool     *scheduler.Pool
	Plan     physical.Plan
	Settings conf.Settings
	// Action names the job.
	Action string
	// Progress may be nil.
	Progress func(host.StageProgress)
	// Now is the query's current_timestamp.
	Now time.Time
}

// Collect hands take the result in order, as batches without a selection that
// are valid until it returns.
func (q *Query) Collect(ctx context.Context, take func(*column.Batch) error) error {
	return q.execute(ctx, nil, func(r *run) error {
		result, err := r.materialize(q.Plan, "result", r.arena)
		if err != nil {
			return err
		}
		for _, b := range result.all() {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := take(b); err != nil {
				return err
			}
		}
		return nil
	})
}

// ForEachPartition calls each from a task for every partition of the result.
func (q *Query) ForEachPartition(
	ctx context.Context, each func(partition int, read func(emit func(*column.Batch) error) error) error,
) error {
	return q.execute(ctx, nil, func(r *run) error { return r.consume(each) })
}

func (r *run) consume(each func(partition int, read func(emit func(*column.Batch) error) error) error) error {
	in, err := r.open(r.Plan, nil)
	if err != nil {
		return err
	}
	return r.stage(r.Plan, "result", in, func(t *task, partition int) error {
		return each(partition, func(emit emitter) error { return in.read(t, partition, emit) })
	})
}

func (q *Query) execute(ctx context.Context, report *report, drive func(*run) error) error {
	return q.Pool.Run(ctx, q.Action, q.Progress, func(job *scheduler.Job) error {
		r := q.newRun(ctx, job, report)
		defer r.close()
		return drive(r)
	})
}
