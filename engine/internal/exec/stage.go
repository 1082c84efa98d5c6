package exec

import (
	"context"
	"slices"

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
	batchRows int
	pool      *memory.Pool
	clock     clock
	scratches []*column.Scratch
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
	for from := 0; from < rows; from += t.batchRows {
		if err := t.interrupted(); err != nil {
			return err
		}
		s.Reset()
		if err := each(from, min(from+t.batchRows, rows)); err != nil {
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

// stage runs work for every partition of in, whose last operator is root.
func (r *run) stage(root physical.Plan, name string, in stream, work func(t *task, partition int) error) error {
	bounds := r.taskBounds(in)
	r.report.addStage(root, len(bounds)-1)
	if len(bounds)-1 < in.partitions {
		r.report.note(root, "coalesced %d shuffle partitions into %d", in.partitions, len(bounds)-1)
	}
	return r.runTasks(name, bounds, work)
}

// runTasks gives each task the partitions from one of bounds up to the next.
func (r *run) runTasks(name string, bounds []int, work func(t *task, partition int) error) error {
	if r.job == nil {
		return nil
	}
	return r.job.RunStage(scheduler.Stage{Name: name, Tasks: len(bounds) - 1, Run: func(scheduled *scheduler.Task) error {
		t := &task{Task: scheduled, batchRows: r.Settings.BatchSize, pool: scheduled.Executor.Memory()}
		defer t.releaseScratches(0)
		for partition := bounds[t.Index]; partition < bounds[t.Index+1]; partition++ {
			if err := work(t, partition); err != nil {
				return err
			}
		}
		return nil
	}})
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

// partitioned holds the batches of each partition, off-heap and without selections.
type partitioned [][]*column.Batch

func (p partitioned) all() []*column.Batch { return slices.Concat(p...) }

func countRows(batches []*column.Batch) int {
	rows := 0
	for _, b := range batches {
		rows += b.Len()
	}
	return rows
}

// materialize runs p as a stage of its own.
func (r *run) materialize(p physical.Plan, name string, arena *memory.Arena) (partitioned, error) {
	defer r.report.beginStage()()
	in, err := r.open(p, nil)
	if err != nil {
		return nil, err
	}
	return r.store(p, name, in, arena)
}

// store runs a stage that keeps the rows of in.
func (r *run) store(root physical.Plan, name string, in stream, arena *memory.Arena) (partitioned, error) {
	stored := make(partitioned, in.partitions)
	return stored, r.stage(root, name, in, func(t *task, partition int) (err error) {
		stored[partition], err = in.keep(t, partition, arena)
		return err
	})
}

// keep copies a partition's rows into arena.
func (in stream) keep(t *task, partition int, arena *memory.Arena) (kept []*column.Batch, err error) {
	store := column.NewStore(arena)
	err = in.read(t, partition, func(b *column.Batch) error {
		kept = append(kept, store.Keep(b))
		return nil
	})
	return kept, err
}

// whole reads a partition into a single batch in arena.
func (in stream) whole(t *task, partition int, columnTypes []types.DataType, arena *memory.Arena) (*column.Batch, error) {
	pieces := t.pool.NewArena()
	defer pieces.Free()
	batches, err := in.keep(t, partition, pieces)
	if err != nil {
		return nil, err
	}
	return concat(arena, columnTypes, batches), nil
}

func concat(arena *memory.Arena, columnTypes []types.DataType, batches []*column.Batch) *column.Batch {
	joined := &column.Batch{Columns: make([]*column.Vector, len(columnTypes)), Rows: countRows(batches)}
	for i, t := range columnTypes {
		joined.Columns[i] = column.Concat(arena, t, column.Pieces(batches, i))
	}
	return joined
}

func typesOf(attributes []*expr.Attribute) []types.DataType {
	return expr.TypesOf(expr.Exprs(attributes))
}

// replay streams stored rows.
func (r *run) replay(stored partitioned) stream {
	return stream{partitions: len(stored), read: func(t *task, partition int, emit emitter) error {
		return t.emitAll(new(column.Scratch), emit, stored[partition]...)
	}}
}
