package exec

import (
	"math/bits"
	"math/rand/v2"

	"gospark/engine/internal/column"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

const samplesPerPartition = 100

// rangePlacer cuts the order of the keys into ranges of about equal size, by a sample of batches.
func (r *run) rangePlacer(partitioning physical.Partitioning, input keyed, batches []*column.Batch) (placer, error) {
	var lasting column.Scratch
	order := sorting.Order(expr.SortOrders(partitioning.Keys))
	sample := concat(r.arena, expr.TypesOf(partitioning.Keys), sampleKeys(input, batches, partitioning.Partitions, &lasting))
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
		partitions := column.Alloc[int32](s, b.Rows)
		for row, prefix := range order.Prefixes(keys[0], s) {
			at := countBelow(boundPrefixes, prefix)
			for at < len(cuts) && boundPrefixes[at] == prefix && order.Compare(bounds, at, keys, row) < 0 {
				at++
			}
			partitions[row] = int32(at)
		}
		return partitions
	}, nil
}

// countBelow is a binary search without branches on the data, which would be mispredicted half the time.
func countBelow(sorted []uint64, word uint64) int {
	at := 0
	for size := len(sorted); size > 0; size /= 2 {
		_, below := bits.Sub64(sorted[at+size/2], word, 0)
		at += (size - size/2) & -int(below)
	}
	return at
}

func sampleKeys(input keyed, batches []*column.Batch, partitions int, s *column.Scratch) []*column.Batch {
	gap := max(1, countRows(batches)/(samplesPerPartition*partitions))
	// The gaps vary, or data with a period would be sampled in one phase. The seed does not, so that runs agree.
	random := rand.New(rand.NewPCG(1, 1))
	var sample []*column.Batch
	next := 0
	for _, b := range batches {
		var rows []int32
		for ; next < b.Rows; next += 1 + random.IntN(2*gap-1) {
			rows = append(rows, int32(next))
		}
		if next -= b.Rows; rows != nil {
			sample = append(sample, &column.Batch{Columns: input.keysOf(b.Select(rows, s), s), Rows: len(rows)})
		}
	}
	return sample
}
