package spill

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

// block is a batch whose rows belong to the lanes of a spool.
type block struct {
	batch *column.Batch
	// rows lists the batch's rows by lane, and is nil if that is their order. starts says where each lane's begin, and is nil if there is one lane.
	rows, starts []int32
}

// count adds the rows of each lane to totals.
func (b block) count(totals []int) {
	if b.starts == nil {
		totals[0] += b.batch.Rows
		return
	}
	for lane := range totals {
		totals[lane] += int(b.starts[lane+1] - b.starts[lane])
	}
}

// lane resets s, and returns the rows of a lane, or nil if it has none.
func (b block) lane(lane int, s *column.Scratch) *column.Batch {
	from, to := 0, b.batch.Rows
	if b.starts != nil {
		from, to = int(b.starts[lane]), int(b.starts[lane+1])
	}
	if from == to {
		return nil
	}
	s.Reset()
	all := *b.batch
	if b.rows != nil {
		all.Sel = b.rows
	}
	return all.Slice(from, to, s)
}

// listByLane is column.GroupRows. It needs working only for more than fewLanes.
func listByLane(lanes []int32, count int, working *memory.Arena, s *column.Scratch) (rows, starts []int32) {
	if count > fewLanes {
		return column.GroupRows(working, lanes, count)
	}
	// With few lanes, each row's cursor would wait for that of the row before.
	rows, starts = column.Alloc[int32](s, 2*len(lanes)), append(column.Alloc[int32](s, count+1)[:0], 0)
	inLane := s.Bitmap(len(lanes), false)
	for lane := range count {
		simd.Range(inLane, simd.Of(lanes), int64(lane), int64(lane))
		starts = append(starts, starts[lane]+int32(simd.Selection(rows[starts[lane]:], inLane, len(lanes))))
	}
	return rows[:len(lanes)], starts
}
