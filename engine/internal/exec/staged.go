package exec

import (
	"context"
	"sync/atomic"

	"gospark/engine/internal/column"
	"gospark/engine/internal/scan"
	"gospark/engine/internal/scheduler"
	"gospark/plans/physical"
)

func (r *run) openStaged(p *physical.Scan, source scan.Staged) (stream, error) {
	running, err := source.Start(r.ctx, r.job, p.Columns)
	if running.Close != nil {
		r.closeFirst(running.Close)
	}
	r.serial = r.serial || running.Serial
	return stream{partitions: max(1, running.Partitions), read: func(t *task, partition int, emit emitter) error {
		if running.Partitions == 0 {
			return nil
		}
		s := t.newScratch()
		return running.Read(t.Task, partition, func(b *column.Batch) error { return t.emitAll(s, emit, b) })
	}}, err
}

// Start is scan.Staged's for the query's result.
func (q *Query) Start(ctx context.Context, job *scheduler.Job) (scan.Running, error) {
	r := q.newRun(ctx, job, nil)
	opened := false
	defer func() {
		if !opened {
			r.close()
		}
	}()
	in, err := r.open(q.Plan, nil)
	if opened = err == nil; !opened {
		return scan.Running{}, err
	}
	var unfinished atomic.Int64
	unfinished.Store(int64(in.partitions))
	return scan.Running{Partitions: in.partitions, Serial: r.serial, Close: r.close, Read: func(scheduled *scheduler.Task, partition int, emit emitter) error {
		t := r.newTask(scheduled, &unfinished)
		defer t.releaseScratches(0)
		return in.read(t, partition, emit)
	}}, nil
}

// Partitions gives the number that each operator would have, without running a task.
func (q *Query) Partitions(ctx context.Context) (map[physical.Plan]int, error) {
	rehearsed, err := q.rehearse(ctx)
	return rehearsed.partitions, err
}

func (rep *report) addPartitions(p physical.Plan, count int) {
	if rep == nil {
		return
	}
	if rep.partitions == nil {
		rep.partitions = map[physical.Plan]int{}
	}
	rep.partitions[p] = count
}
