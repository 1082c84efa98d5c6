package spill

import (
	"context"
	"slices"
	"sort"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/types"
)

const (
	// fanIn is the most runs that are merged at once.
	fanIn = 64
	// roundRows is the most rows that one round of a merge takes from all its runs.
	roundRows = 8192
)

// Merger joins runs that are each sorted by some of their columns.
type Merger struct {
	Pool  *memory.Pool
	Order sorting.Order
	// Keys has the column for each of Order.
	Keys []int
}

// Merge hands emit all rows in order. Of those that tie, an earlier run's come first.
func (m Merger) Merge(ctx context.Context, runs []Run, emit func(*column.Batch) error) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return len(r.segments) == 0 })
	if len(runs) <= fanIn {
		return m.mergeFew(ctx, runs, emit)
	}
	writer := NewWriter(m.Pool)
	defer writer.Close()
	// Rows are merged twice only as far as that is needed to leave few enough runs.
	var longer []Run
	for len(runs) > 1 && len(longer)+len(runs) > fanIn {
		count := min(len(runs), fanIn, len(longer)+len(runs)-fanIn+1)
		if err := m.mergeFew(ctx, runs[:count], writer.Write); err != nil {
			return err
		}
		run, err := writer.Finish()
		if err != nil {
			return err
		}
		longer, runs = append(longer, run), runs[count:]
	}
	return m.Merge(ctx, append(longer, runs...), emit)
}

// cursor is the part of a run that has yet to be merged.
type cursor struct {
	Run
	*reader
	batch *column.Batch
	keys  []*column.Vector
	next  int
}

// fill reads on if the batch is used up, and leaves it nil at the end of the run.
func (c *cursor) fill(keys []int) (err error) {
	if c.batch != nil && c.next < c.batch.Rows {
		return nil
	}
	if c.batch = nil; len(c.segments) == 0 {
		return nil
	}
	if c.batch, err = c.read(c.Run, c.segments[0]); err == nil {
		c.segments, c.keys, c.next = c.segments[1:], column.Pick(c.batch.Columns, keys, c.scratch), 0
	}
	return err
}

// mergeFew takes from each run the rows that are sure to come next, and radix sorts them,
// which is several times faster than comparing its way through a heap.
func (m Merger) mergeFew(ctx context.Context, runs []Run, emit func(*column.Batch) error) error {
	working := m.Pool.NewArena()
	defer working.Free()
	cursors := make([]*cursor, len(runs))
	for i, run := range runs {
		cursors[i] = &cursor{Run: run, reader: newReader(m.Pool)}
		defer cursors[i].close()
	}
	var s column.Scratch
	for ctx.Err() == nil {
		for _, c := range cursors {
			if err := c.fill(m.Keys); err != nil {
				return err
			}
		}
		if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.batch == nil }); len(cursors) == 0 {
			return nil
		}
		s.Reset()
		pieces := m.takeRound(cursors, &s)
		b := chain(cursors[0].types, pieces, &s)
		if len(pieces) > 1 {
			working.Free()
			rows, err := m.Order.Sort(ctx, working, column.Pick(b.Columns, m.Keys, &s))
			if err != nil {
				return err
			}
			b.Columns = column.TakeAll(b.Columns, rows, &s)
		}
		if err := emit(b); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// takeRound looks a step ahead in each run. The least row that it sees there is the last of the round.
func (m Merger) takeRound(cursors []*cursor, s *column.Scratch) (pieces []*column.Batch) {
	ahead := func(c *cursor) int { return min(c.batch.Rows-c.next, roundRows/len(cursors)) }
	least, last := 0, 0
	for i, c := range cursors {
		if row := c.next + ahead(c) - 1; i == 0 || m.Order.Compare(c.keys, row, cursors[least].keys, last) < 0 {
			least, last = i, row
		}
	}
	for i, c := range cursors {
		count := ahead(c)
		if i != least {
			count = sort.Search(count, func(offset int) bool {
				order := m.Order.Compare(c.keys, c.next+offset, cursors[least].keys, last)
				return order > 0 || order == 0 && i > least
			})
		}
		if count > 0 {
			pieces = append(pieces, c.batch.Slice(c.next, c.next+count, s))
			c.next += count
		}
	}
	return pieces
}

// chain joins batches without selections, and copies no strings.
func chain(columnTypes []types.DataType, pieces []*column.Batch, s *column.Scratch) *column.Batch {
	if len(pieces) == 1 {
		return pieces[0]
	}
	joined := &column.Batch{Columns: s.Vectors(len(columnTypes))}
	for _, piece := range pieces {
		joined.Rows += piece.Rows
	}
	for i, t := range columnTypes {
		joined.Columns[i] = column.Chain(t, column.Pieces(pieces, i), s)
	}
	return joined
}
