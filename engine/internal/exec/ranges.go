package exec

import (
	"context"
	"math/rand/v2"
	"sort"

	"gospark/engine/internal/column"
	"gospark/engine/internal/sorting"
	"gospark/engine/internal/spill"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

const samplesPerPartition = 100

// cutRanges samples the outputs, and deals their rows by ranges.
func (sh *shuffle) cutRanges() error {
	stored := make(partitioned, len(sh.outputs))
	for partition := 0; partition < len(stored); {
		if output := sh.outputs[partition]; output.block.Acquire() {
			defer output.block.Release()
			stored[partition] = output.Spool
			partition++
		} else if err := sh.rewriteFrom(partition); err != nil {
			return err
		}
	}
	var err error
	if sh.ranges, err = sh.run.rangePlacer(sh.plan.Partitioning, sh.input, stored); err != nil {
		return err
	}
	sizes := stream{partitions: len(stored)}
	for _, spool := range stored {
		sizes.rows = append(sizes.rows, spool.Rows[0])
	}
	// A spool is changed in place, which cannot be done twice.
	return sh.run.runTasks(tasks{name: "ranges", bounds: sh.run.taskBounds(sizes), once: true}, func(t *task, partition int) error {
		return stored[partition].Redeal(sh.plan.Partitioning.Partitions, sh.ranges, t.interrupted)
	})
}

// rangePlacer cuts the order of the keys into ranges of about equal size, by a sample of the rows.
func (r *run) rangePlacer(partitioning physical.Partitioning, input keyed, stored partitioned) (spill.Placer, error) {
	var lasting column.Scratch
	order := sorting.Order(expr.SortOrders(partitioning.Keys))
	sample, err := r.sampleKeys(input, stored, partitioning)
	if err != nil {
		return nil, err
	}
	sorted, err := order.Sort(r.ctx, r.arena, sample.Columns)
	if err != nil {
		return nil, err
	}
	var cuts []int32
	for i := 1; i < partitioning.Partitions && len(sorted) > 0; i++ {
		cuts = append(cuts, sorted[(i*len(sorted)-1)/partitioning.Partitions])
	}
	bounds := column.TakeAll(sample.Columns, cuts, &lasting)
	boundPrefixes := order.Prefixes(bounds[0], &lasting)
	return func(b *column.Batch, s *column.Scratch) []int32 {
		keys := input.keysOf(b, s)
		if len(cuts) > 0 && keys[0].Base != nil && keys[0].Base.Len < b.Rows/2 {
			return placeByCode(order, bounds, keys, s)
		}
		partitions, compare := column.Alloc[int32](s, b.Rows), order.Comparer(bounds, keys)
		for row, prefix := range order.Prefixes(keys[0], s) {
			at := sorting.CountUpTo(boundPrefixes, prefix)
			if at > 0 && boundPrefixes[at-1] == prefix {
				at = sort.Search(at, func(i int) bool { return boundPrefixes[i] == prefix && compare(i, row) >= 0 })
			}
			partitions[row] = int32(at)
		}
		return partitions
	}, nil
}

// placeByCode places rows whose first key is a small dictionary. Only those that tie with a bound in it are compared.
func placeByCode(order sorting.Order, bounds, keys []*column.Vector, s *column.Scratch) []int32 {
	base := s.Vector(keys[0].Base)
	base.Valid = nil
	byFirst, compare := order[:1].Comparer(bounds, []*column.Vector{base}), order.Comparer(bounds, keys)
	// The partitions that an entry's rows can be in.
	first, last := column.Alloc[int](s, base.Len), column.Alloc[int](s, base.Len)
	for code := range first {
		first[code] = sort.Search(bounds[0].Len, func(at int) bool { return byFirst(at, code) >= 0 })
		last[code] = sort.Search(bounds[0].Len, func(at int) bool { return byFirst(at, code) > 0 })
	}
	partitions := column.Alloc[int32](s, keys[0].Len)
	for row, code := range keys[0].Codes(s) {
		at, end := first[code], last[code]
		if keys[0].IsNull(row) {
			at, end = 0, bounds[0].Len
		}
		for at < end && compare(at, row) < 0 {
			at++
		}
		partitions[row] = int32(at)
	}
	return partitions
}

func (r *run) sampleKeys(input keyed, stored partitioned, partitioning physical.Partitioning) (*column.Batch, error) {
	gap := max(1, stored.rows()/(samplesPerPartition*partitioning.Partitions))
	// The gaps vary, or data with a period would be sampled in one phase. The seed does not, so that runs agree.
	random := rand.New(rand.NewPCG(1, 1))
	sample := column.Buffer{Arena: r.Pool.Memory().NewArena()}
	defer sample.Arena.Free()
	var s column.Scratch
	next := 0
	err := stored.each(func(b *column.Batch) error {
		var rows []int32
		for ; next < b.Rows; next += 1 + random.IntN(2*gap-1) {
			rows = append(rows, int32(next))
		}
		if next -= b.Rows; rows != nil {
			s.Reset()
			picked := input.keysOf(b.Select(rows, &s), &s)
			for i, key := range picked {
				picked[i] = key.Flatten(&s)
			}
			sample.Add(&column.Batch{Columns: picked, Rows: len(rows)})
		}
		return context.Cause(r.ctx)
	})
	return column.ConcatBatches(r.arena, expr.TypesOf(partitioning.Keys), sample.Kept), err
}
