package exec

import (
	"math/bits"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/engine/internal/spill"
	"gospark/plans/types"
)

// An aggregate or a join that does not fit deals its rows into buckets by key, and works on one at a time. Each
// row carries its position as a tag, by which the results are merged into the order that they have in memory.
const maxBuckets = 1024

// bucketsFor returns how many buckets cut work that needs that much memory into parts within budget, with room for uneven ones.
func bucketsFor(need, budget int64) int { return int(min(2*need/budget+2, maxBuckets)) }

// newBucketer places rows by the keys at those positions. Each depth gives a placement that
// is independent of the others and of the exchange's.
func newBucketer(positions []int, count, depth int) spill.Placer {
	var hasher keys.Partitioner
	return func(b *column.Batch, s *column.Scratch) []int32 {
		buckets := column.Alloc[int32](s, b.Rows)
		for row, hash := range hasher.Hashes(column.Pick(b.Columns, positions, s), b.Rows, s) {
			high, low := bits.Mul64(hash+uint64(depth+1)*0xA0761D6478BD642F, 0xE7037ED1A0B428DB)
			bucket, _ := bits.Mul64((high^low)*0x8EBC6AF09C88C6E3, uint64(count))
			buckets[row] = int32(bucket)
		}
		return buckets
	}
}

// tagsFrom numbers the selected rows of b.
func tagsFrom(first int64, b *column.Batch, s *column.Scratch) *column.Vector {
	tags := column.Alloc[int64](s, b.Rows)
	if b.Sel == nil {
		for row := range tags {
			tags[row] = first + int64(row)
		}
	} else {
		clear(tags)
		for position, row := range b.Sel {
			tags[row] = first + int64(position)
		}
	}
	v := column.Of(types.Long, tags, nil, s)
	v.Bounded, v.Max = true, first+int64(b.Len())
	return v
}

// tagging puts a column of tags, from first on, at that position of each batch.
func tagging(position int, first int64, emit emitter) emitter {
	var s column.Scratch
	return func(b *column.Batch) error {
		s.Reset()
		tags := tagsFrom(first, b, &s)
		first += int64(b.Len())
		return emit(&column.Batch{Columns: slices.Insert(slices.Clone(b.Columns), position, tags), Rows: b.Rows, Sel: b.Sel})
	}
}

// byTag merges runs by the tags at that position.
func byTag(pool *memory.Pool, position int) spill.Merger {
	return spill.Merger{Pool: pool, Order: sorting.Order{{}}, Keys: []int{position}}
}

// without leaves the columns at those ascending positions out of each batch.
func without(positions []int, emit emitter) emitter {
	return func(b *column.Batch) error {
		columns := slices.Clone(b.Columns)
		for _, position := range slices.Backward(positions) {
			columns = slices.Delete(columns, position, position+1)
		}
		return emit(&column.Batch{Columns: slices.Clip(columns), Rows: b.Rows, Sel: b.Sel})
	}
}

// writeRun makes a run of the batches of read.
func writeRun(w *spill.Writer, read func(emitter) error) (spill.Run, error) {
	if err := read(w.Write); err != nil {
		return spill.Run{}, err
	}
	return w.Finish()
}
