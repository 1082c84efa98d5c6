package exec

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/plans/physical"
)

// shuffle is an exchange's output. Executors share memory, so each batch is
// stored once, with a list of its rows for every partition.
type shuffle struct {
	input  keyed
	blocks []shuffleBlock
	stage  int
}

type shuffleBlock struct {
	batch *column.Batch
	// rows lists the batch's rows by partition, and starts says where each partition's begin.
	rows, starts []int32
}

// placer returns the partition of each row of a stored batch.
type placer func(b *column.Batch, s *column.Scratch) []int32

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
	return done.stream(p.Partitioning.Partitions), nil
}

func (r *run) runShuffle(p *physical.Exchange, sieves []*sieve) (*shuffle, error) {
	defer r.report.beginStage()()
	in, err := r.open(p.Child, sieves)
	if err != nil {
		return nil, err
	}
	input, err := r.withKeys(p, in, p.Child.Output(), p.Partitioning.Keys)
	if err != nil {
		return nil, err
	}
	stored, blocks := make(partitioned, in.partitions), make([][]shuffleBlock, in.partitions)
	ranged := p.Partitioning.Kind == physical.RangePartitioning && p.Partitioning.Partitions > 1
	split := func(t *task, partition int, place placer) (err error) {
		blocks[partition], err = r.splitBlocks(t, stored[partition], p.Partitioning.Partitions, place)
		return err
	}
	err = r.stage(p, "shuffle", in, func(t *task, partition int) (err error) {
		if stored[partition], err = input.keep(t, partition, r.arena); err != nil {
			return err
		}
		for _, b := range stored[partition] {
			t.ShuffleBytes += byteSize(b)
		}
		if ranged {
			return nil
		}
		return split(t, partition, newPlacer(p.Partitioning, input, partition))
	})
	if err == nil && ranged {
		var place placer
		if place, err = r.rangePlacer(p.Partitioning, input, stored.all()); err == nil {
			err = r.runTasks("ranges", r.taskBounds(stored.sized()), func(t *task, partition int) error {
				return split(t, partition, place)
			})
		}
	}
	return &shuffle{input: input, blocks: slices.Concat(blocks...), stage: r.report.lastStage()}, err
}

// sized describes the stored partitions, so that small ones can share a task.
func (p partitioned) sized() stream {
	sizes := stream{partitions: len(p), rows: make([]int, len(p))}
	for i, batches := range p {
		sizes.rows[i] = countRows(batches)
	}
	return sizes
}

func newPlacer(partitioning physical.Partitioning, input keyed, source int) placer {
	count := partitioning.Partitions
	if partitioning.Kind == physical.HashPartitioning {
		var partitioner keys.Partitioner
		return func(b *column.Batch, s *column.Scratch) []int32 {
			return partitioner.Assign(input.keysOf(b, s), b.Rows, count, s)
		}
	}
	if partitioning.Kind == physical.IDPartitioning {
		return func(b *column.Batch, s *column.Scratch) []int32 {
			partitions := column.Alloc[int32](s, b.Rows)
			for row, id := range input.keysOf(b, s)[0].Int64s(s) {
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

func (r *run) splitBlocks(t *task, batches []*column.Batch, count int, place placer) ([]shuffleBlock, error) {
	s := t.newScratch()
	blocks := make([]shuffleBlock, len(batches))
	for i, b := range batches {
		if err := t.interrupted(); err != nil {
			return nil, err
		}
		s.Reset()
		if blocks[i].batch = b; count > 1 {
			blocks[i].rows, blocks[i].starts = column.GroupRows(r.arena, place(b, s), count)
		}
	}
	return blocks, nil
}

func (b shuffleBlock) partition(partition int) column.Batch {
	part := *b.batch
	if b.starts != nil {
		part.Sel = b.rows[b.starts[partition]:b.starts[partition+1]]
	}
	return part
}

func (sh *shuffle) stream(partitions int) stream {
	out := stream{partitions: partitions, rows: make([]int, partitions)}
	for _, block := range sh.blocks {
		out.bytes += byteSize(block.batch)
		for partition := range out.rows {
			part := block.partition(partition)
			out.rows[partition] += part.Len()
		}
	}
	return out.reading(func(t *task, partition int, emit emitter) error {
		s := t.newScratch()
		for _, block := range sh.blocks {
			if part := block.partition(partition); part.Len() > 0 {
				if err := t.emitAll(s, emit, sh.input.own(&part)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
