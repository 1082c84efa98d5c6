package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/spill"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// partitioned holds the rows of each partition, each in a spool of one lane. It belongs
// to the driver, and so outlives any executor. A partition that was not computed is nil.
type partitioned []*spill.Spool

func (p partitioned) size() (rows int, bytes int64) {
	for _, spool := range p {
		if spool != nil {
			rows, bytes = rows+spool.Rows[0], bytes+spool.Bytes
		}
	}
	return rows, bytes
}

func (p partitioned) rows() int {
	rows, _ := p.size()
	return rows
}

// each hands take all rows in order, in batches without a selection that are valid until it returns.
func (p partitioned) each(take emitter) error {
	for _, spool := range p {
		if spool == nil {
			continue
		}
		if err := spool.Read(0, take); err != nil {
			return err
		}
	}
	return nil
}

func (p partitioned) close() {
	for _, spool := range p {
		spool.Close()
	}
}

// whole moves all rows into a single batch in arena.
func (p partitioned) whole(arena *memory.Arena, columnTypes []types.DataType) (*column.Batch, error) {
	defer p.close()
	loaded := arena.Pool().NewArena()
	defer loaded.Free()
	var all []*column.Batch
	for _, spool := range p {
		if spool == nil {
			continue
		}
		batches, release, err := spool.Load(loaded)
		if err != nil {
			return nil, err
		}
		defer release()
		all = append(all, batches...)
	}
	return column.ConcatBatches(arena, columnTypes, all), nil
}

// stream replays the rows.
func (p partitioned) stream() stream {
	return stream{partitions: len(p), read: func(t *task, partition int, emit emitter) error {
		if p[partition] == nil {
			return nil
		}
		return t.emitLane(p[partition], 0, emit)
	}}
}

// single replays the rows as one partition.
func (p partitioned) single() stream { return coalesced(p.stream(), 1) }

// materialize runs p as a stage of its own.
func (r *run) materialize(p physical.Plan, name string) (partitioned, error) {
	defer r.report.beginStage()()
	in, err := r.open(p, nil)
	if err != nil {
		return nil, err
	}
	return r.store(p, name, in)
}

// store runs a stage that keeps the rows of in.
func (r *run) store(root physical.Plan, name string, in stream) (partitioned, error) {
	stored := make(partitioned, in.partitions)
	return stored, r.stage(root, name, in, r.storing(root, in, stored))
}

// storing returns the work of a task that puts a partition of in into stored.
func (r *run) storing(root physical.Plan, in stream, stored partitioned) func(t *task, partition int) error {
	pool := r.report.account(root, r.Pool.Memory())
	return func(t *task, partition int) error {
		stored[partition].Close()
		stored[partition] = r.newSpool(pool, 1)
		return fill(stored[partition], nil, in.reader(t, partition))
	}
}
