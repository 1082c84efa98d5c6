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
	// The bounds that tie with each entry, and last with NULL.
	entries := s.Vector(keys[0].Base)
	entries.Valid = nil
	nullCode := entries.Len
	first, end := column.Alloc[int](s, nullCode+1), column.Alloc[int](s, nullCode+1)
	for i, v := range []*column.Vector{entries, column.Nulls(entries.Type, 1, s)} {
		byFirst := order[:1].Comparer(bounds, []*column.Vector{v})
		for row := range v.Len {
			first[i*nullCode+row] = sort.Search(bounds[0].Len, func(at int) bool { return byFirst(at, row) >= 0 })
			end[i*nullCode+row] = sort.Search(bounds[0].Len, func(at int) bool { return byFirst(at, row) > 0 })
		}
	}
	partitions := append(column.Alloc[int32](s, keys[0].Len)[:0], keys[0].Codes(s)...)
	column.FillNulls(partitions, keys[0].Valid, int32(nullCode))
	byRest := func(int, int) int { return 0 }
	if len(order) > 1 {
		byRest = order[1:].Comparer(bounds[1:], keys[1:])
	}
	for row, code := range partitions {
		at := first[code]
		if at < end[code] {
			at += sort.Search(end[code]-at, func(i int) bool { return byRest(at+i, row) >= 0 })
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
