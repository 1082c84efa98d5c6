package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/scheduler"
	"gospark/engine/internal/spill"
	"gospark/plans/physical"
)

// shuffle is an exchange's output. Executors share memory, so each batch is
// stored once, with the rows of each partition together.
type shuffle struct {
	run   *run
	plan  *physical.Exchange
	input keyed
	// outputs has what was made of each partition of input.
	outputs []executorRows
	// ranges places the rows of a range partitioning, once they have all been sampled.
	ranges spill.Placer
	stage  int
}

// executorRows is rows that are lost with their executor. They may be read while block is acquired.
type executorRows struct {
	*spill.Spool
	block *scheduler.Block
}

func (r *run) openExchange(p *physical.Exchange, sieves []*sieve) (stream, error) {
	done, reused := r.shuffles[p]
	if reused {
		sieves = nil
	}
	if done == nil {
		var err error
		if done, err = r.runShuffle(p, sieves); err != nil {
			return stream{}, err
		}
	} else {
		r.report.reuseStage(done.stage)
	}
	if reused {
		r.shuffles[p] = done
	}
	r.readsBlocks = true
	return done.stream(), nil
}

func (r *run) runShuffle(p *physical.Exchange, sieves []*sieve) (*shuffle, error) {
	defer r.report.beginStage()()
	in, err := r.open(p.Child, sieves)
	if err != nil {
		return nil, err
	}
	sh := &shuffle{run: r, plan: p, outputs: make([]executorRows, in.partitions)}
	if sh.input, err = r.withKeys(p, in, p.Child.Output(), p.Partitioning.Keys); err != nil {
		return nil, err
	}
	r.closeFirst(func() {
		for _, output := range sh.outputs {
			output.block.Drop()
		}
	})
	err = r.stage(p, "shuffle", in, sh.write)
	if sh.stage = r.report.lastStage(); err == nil && sh.awaitsRanges() && r.job != nil {
		err = sh.cutRanges()
	}
	return sh, err
}

func (sh *shuffle) awaitsRanges() bool {
	return sh.plan.Partitioning.Kind == physical.RangePartitioning && sh.plan.Partitioning.Partitions > 1 && sh.ranges == nil
}

// write makes the output of one partition of the input.
func (sh *shuffle) write(t *task, partition int) error {
	lanes := sh.plan.Partitioning.Partitions
	if sh.awaitsRanges() {
		lanes = 1
	}
	spool := spill.NewSpool(sh.run.spoolConfig(sh.run.report.account(sh.plan, t.Executor.Memory())), lanes)
	if err := fill(spool, sh.newPlacer(partition), sh.input.reader(t, partition)); err != nil {
		return err
	}
	t.ShuffleBytes += spool.Bytes
	sh.outputs[partition].block.Drop()
	sh.outputs[partition] = executorRows{spool, t.Keep(scheduler.ShuffleBlock, spool.Bytes, spool.Close)}
	sh.outputs[partition].block.Release()
	return nil
}

// rewriteFrom makes again the outputs, from that one on, that were lost.
func (sh *shuffle) rewriteFrom(first int) error {
	var lost []int
	for partition, output := range sh.outputs {
		if partition >= first && !output.block.Present() {
			lost = append(lost, partition)
		}
	}
	return sh.run.runTasks(tasks{name: "shuffle (lost partitions)", bounds: eachAlone(0, len(lost))}, func(t *task, i int) error {
		return sh.write(t, lost[i])
	})
}

func (sh *shuffle) newPlacer(source int) spill.Placer {
	count := sh.plan.Partitioning.Partitions
	switch sh.plan.Partitioning.Kind {
	case physical.RangePartitioning:
		return sh.ranges
	case physical.HashPartitioning:
		var partitioner keys.Partitioner
		return func(b *column.Batch, s *column.Scratch) []int32 {
			return partitioner.Assign(sh.input.keysOf(b, s), b.Rows, count, s)
		}
	case physical.IDPartitioning:
		return func(b *column.Batch, s *column.Scratch) []int32 {
			partitions := column.Alloc[int32](s, b.Rows)
			for row, id := range sh.input.keysOf(b, s)[0].Int64s(s) {
				partitions[row] = int32(id)
			}
			return partitions
		}
	}
	next := source
	return func(b *column.Batch, s *column.Scratch) []int32 {
		partitions := column.Alloc[int32](s, b.Rows)
		for row := range partitions {
			partitions[row] = int32(next % count)
			next++
		}
		return partitions
	}
}

func (sh *shuffle) stream() stream {
	out := stream{partitions: sh.plan.Partitioning.Partitions, rows: make([]int, sh.plan.Partitioning.Partitions), read: sh.read}
	for _, output := range sh.outputs {
		if output.Spool == nil {
			continue
		}
		out.bytes += output.Bytes
		for partition, rows := range output.Rows {
			out.rows[partition] += rows
		}
	}
	return out
}

// read acquires all that it needs before it starts, so that little work is done twice.
func (sh *shuffle) read(t *task, partition int, emit emitter) error {
	var held []executorRows
	defer func() {
		for _, output := range held {
			output.block.Release()
		}
	}()
	for _, output := range sh.outputs {
		if output.Rows[partition] == 0 {
			continue
		}
		if !output.block.Acquire() {
			return &scheduler.FetchFailed{Recompute: func() error { return sh.rewriteFrom(0) }}
		}
		held = append(held, output)
	}
	for _, output := range held {
		if err := t.emitLane(output.Spool, partition, func(b *column.Batch) error { return emit(sh.input.own(b)) }); err != nil {
			return err
		}
	}
	return nil
}
