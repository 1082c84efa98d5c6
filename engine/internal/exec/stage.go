package exec

import (
	"context"
	"sync/atomic"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// minTaskRows is the number of shuffled rows that are worth a task of their own.
const minTaskRows = 4096

// task is what operators know of the task that runs them.
type task struct {
	*scheduler.Task
	run       *run
	batchRows int
	// pool counts the memory that its operators work in, and unfinished the tasks of its stage that have yet to end.
	pool       *memory.Pool
	unfinished *atomic.Int64
	clock      clock
	scratches  []*column.Scratch
}

// interrupted is checked wherever batches start, so that every operator stops soon.
func (t *task) interrupted() error {
	if t.Context.Err() == nil {
		return nil
	}
	return context.Cause(t.Context)
}

// inBatches calls each for consecutive ranges of rows, resetting s before each.
func (t *task) inBatches(rows int, s *column.Scratch, each func(from, to int) error) error {
	for from, to := 0, 0; from < rows; from = to {
		if err := t.interrupted(); err != nil {
			return err
		}
		s.Reset()
		to = min(from+t.pace(), rows)
		if err := each(from, to); err != nil {
			return err
		}
	}
	return nil
}

// emitAll emits batches of any size as batches of the usual one.
func (t *task) emitAll(s *column.Scratch, emit emitter, batches ...*column.Batch) error {
	for _, b := range batches {
		if err := t.inBatches(b.Len(), s, func(from, to int) error { return emit(b.Slice(from, to, s)) }); err != nil {
			return err
		}
	}
	return nil
}

// tasks describes a stage. Each task has the partitions from one of bounds up to the next.
type tasks struct {
	name      string
	bounds    []int
	preferred func(partition int) []string
	// once says that the work has effects, which a lost executor must not repeat.
	once bool
}

// stage runs work for every partition of in, whose last operator is root.
func (r *run) stage(root physical.Plan, name string, in stream, work func(t *task, partition int) error) error {
	return r.runTasks(r.tasksOf(root, name, in), work)
}

func (r *run) tasksOf(root physical.Plan, name string, in stream) tasks {
	bounds := r.taskBounds(in)
	r.report.addStage(root, len(bounds)-1)
	if len(bounds)-1 < in.partitions {
		r.report.note(root, "coalesced %d shuffle partitions into %d", in.partitions, len(bounds)-1)
	}
	return tasks{name: name, bounds: bounds, preferred: in.preferred}
}

func (r *run) runTasks(of tasks, work func(t *task, partition int) error) error {
	if r.job == nil {
		return nil
	}
	stage := scheduler.Stage{Name: of.name, Tasks: len(of.bounds) - 1, Once: of.once || r.once, Serial: r.serial, MostRunning: r.width}
	if of.preferred != nil {
		stage.Preferred = func(index int) []string { return of.preferred(of.bounds[index]) }
	}
	var unfinished atomic.Int64
	unfinished.Store(int64(stage.Tasks))
	// A task that is run again goes on from the partition that it failed in.
	done := make([]int, stage.Tasks)
	stage.Run = func(scheduled *scheduler.Task) error {
		t := r.newTask(scheduled, &unfinished)
		defer t.releaseScratches(0)
		for ; of.bounds[t.Index]+done[t.Index] < of.bounds[t.Index+1]; done[t.Index]++ {
			partition := of.bounds[t.Index] + done[t.Index]
			if err := work(t, partition); err != nil {
				return closure.InPartition(err, partition)
			}
		}
		unfinished.Add(-1)
		return nil
	}
	return r.job.RunStage(stage)
}

func (r *run) newTask(scheduled *scheduler.Task, unfinished *atomic.Int64) *task {
	t := &task{Task: scheduled, run: r, batchRows: r.Settings.BatchSize, unfinished: unfinished}
	if t.pool = scheduled.Executor.Memory().AccountFor(scheduled.Context); r.share < tightShare {
		t.batchRows = min(t.batchRows, fewestBatchRows)
	}
	return t
}

// taskBounds puts neighbouring shuffle partitions in one task while they are small.
func (r *run) taskBounds(in stream) []int {
	if in.rows == nil || !r.Settings.Adaptive || r.job == nil {
		return eachAlone(0, in.partitions)
	}
	bounds, rows := []int{0}, 0
	for partition, size := range in.rows {
		if rows += size; rows >= minTaskRows || partition == in.partitions-1 {
			bounds, rows = append(bounds, partition+1), 0
		}
	}
	return bounds
}

func eachAlone(from, to int) []int {
	bounds := make([]int, to-from+1)
	for i := range bounds {
		bounds[i] = from + i
	}
	return bounds
}

func typesOf(attributes []*expr.Attribute) []types.DataType {
	return expr.TypesOf(expr.Exprs(attributes))
}
