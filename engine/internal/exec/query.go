// Package exec runs physical plans. It may import the other internal packages,
// host, render and plans.
//
// The driver opens a plan from the root. Opening an exchange, a broadcast or a
// subquery runs its stage there and then; every other operator becomes a stream
// that pushes batches to its parent within a task.
package exec

import (
	"context"
	"sync/atomic"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/engine/internal/typed"
	"gospark/plans/conf"
	"gospark/plans/physical"
)

// Query is a plan and what it needs to run. Each call of a method is a run of its own.
type Query struct {
	Pool     *scheduler.Pool
	Plan     physical.Plan
	Settings conf.Settings
	// Funcs are the Go funcs of the plan, those that were lifted too. It may be nil.
	Funcs *typed.Preparation
	// Action names the job.
	Action string
	// Progress may be nil.
	Progress func(host.StageProgress)
	// Now is the query's current_timestamp.
	Now time.Time
	// MaxResultSize, unless it is zero, limits the bytes that Collect gathers.
	MaxResultSize int64
	// HadEffects is set by a run that opened a Foreach, and so must not be repeated.
	HadEffects bool
}

// Collect hands take the result in order, as batches without a selection that
// are valid until it returns.
func (q *Query) Collect(ctx context.Context, take func(*column.Batch) error) error {
	return q.execute(ctx, nil, func(r *run) error {
		in, err := r.open(q.Plan, nil)
		if err != nil {
			return err
		}
		result, sizes := make(partitioned, in.partitions), make([]int64, in.partitions)
		var total atomic.Int64
		limited := in.then(func(_ *task, partition int, emit emitter) (emitter, error) {
			return func(b *column.Batch) error {
				spool := result[partition]
				// A Go value takes a word at least, however narrow its columns are.
				grown := max(spool.Bytes, 8*int64(spool.Rows[0])) - sizes[partition]
				if sizes[partition] += grown; total.Add(grown) > q.MaxResultSize && q.MaxResultSize > 0 {
					return backend.ResultTooLarge(q.MaxResultSize)
				}
				return emit(b)
			}, nil
		})
		if err := r.stage(q.Plan, "result", in, r.storing(q.Plan, limited, result)); err != nil {
			return err
		}
		return r.handOver(result, take)
	})
}

// Iterate is Collect for a result of any size. It computes only as many partitions ahead as run at once.
func (q *Query) Iterate(ctx context.Context, take func(*column.Batch) error) error {
	return q.execute(ctx, nil, func(r *run) error {
		in, err := r.open(q.Plan, nil)
		if err != nil {
			return err
		}
		all, stored := r.tasksOf(q.Plan, "result", in), make(partitioned, in.partitions)
		for wave := all; len(all.bounds) > 1; all.bounds = all.bounds[len(wave.bounds)-1:] {
			wave.bounds = all.bounds[:min(len(all.bounds), 1+r.width)]
			if err := r.runTasks(wave, r.storing(q.Plan, in, stored)); err != nil {
				return err
			}
			if err := r.handOver(stored[wave.bounds[0]:wave.bounds[len(wave.bounds)-1]], take); err != nil {
				return err
			}
		}
		return nil
	})
}

// handOver frees each partition once it has been taken.
func (r *run) handOver(result partitioned, take emitter) error {
	for i, spool := range result {
		err := result[i : i+1].each(func(b *column.Batch) error {
			if err := context.Cause(r.ctx); err != nil {
				return err
			}
			return take(b)
		})
		if spool.Close(); err != nil {
			return err
		}
	}
	return nil
}

// PartitionFunc takes one partition of a result, from a task.
type PartitionFunc = func(partition int, read func(emit func(*column.Batch) error) error) error

// ForEachPartition calls each for every partition of the result, and again for one whose call failed as an executor was lost.
func (q *Query) ForEachPartition(ctx context.Context, each PartitionFunc) error {
	return q.execute(ctx, nil, func(r *run) error { return r.consume(each) })
}

func (r *run) consume(each PartitionFunc) error {
	in, err := r.open(r.Plan, nil)
	if err != nil {
		return err
	}
	return r.stage(r.Plan, "result", in, func(t *task, partition int) error { return each(partition, in.reader(t, partition)) })
}

func (q *Query) execute(ctx context.Context, report *report, drive func(*run) error) error {
	return q.Pool.Run(ctx, q.Action, q.Progress, func(job *scheduler.Job) error {
		r := q.newRun(ctx, job, report)
		defer r.close()
		defer func() { q.HadEffects = r.once }()
		return drive(r)
	})
}
