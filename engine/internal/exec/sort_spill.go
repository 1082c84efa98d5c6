package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/sorting"
	"gospark/engine/internal/spill"
)

// sortBytes is the working memory that a sort needs for each row.
const sortBytes = 20

// sorter sorts a partition. What does not fit is written in sorted runs, which it merges at the end.
type sorter struct {
	column.Buffer
	space  *workspace
	input  keyed
	order  sorting.Order
	writer *spill.Writer
	runs   []spill.Run
}

func newSorter(w *workspace, input keyed, order sorting.Order) *sorter {
	return &sorter{Buffer: column.Buffer{Arena: w.newArena()}, space: w, input: input, order: order}
}

// crowded reports whether the rows so far can only just be sorted in memory.
func (s *sorter) crowded() bool {
	size := s.Arena.Size()
	return !s.space.fits(size + max(size, sortBytes*int64(s.Rows)))
}

func (s *sorter) push(b *column.Batch) error {
	if s.Add(b); s.crowded() {
		return s.writeRun()
	}
	return nil
}

func (s *sorter) writeRun() error {
	if s.writer == nil {
		s.writer = s.space.newWriter()
	}
	if err := s.emitBuffer(len(s.input.types), s.Rows, s.writer.Write); err != nil {
		return err
	}
	run, err := s.writer.Finish()
	s.runs = append(s.runs, run)
	return err
}

// emitBuffer empties the buffer, and emits in order that many of its first columns and rows.
func (s *sorter) emitBuffer(columns, count int, emit emitter) error {
	arena := s.space.own.NewArena()
	defer arena.Free()
	all := s.Drain(arena, s.input.types)
	rows, err := s.order.Sort(s.space.Context, arena, s.input.keysOf(all, new(column.Scratch)))
	if err != nil {
		return err
	}
	return s.space.emitRows(all.Columns[:columns], rows[:min(count, len(rows))], emit)
}

// finish emits that many of the first columns of all rows.
func (s *sorter) finish(columns int, emit emitter) error {
	if s.runs == nil {
		return s.emitBuffer(columns, s.Rows, emit)
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	return s.space.merge(spill.Merger{Pool: s.space.spilling, Order: s.order, Keys: s.input.keys}, s.runs, func(b *column.Batch) error {
		return emit(&column.Batch{Columns: b.Columns[:columns:columns], Rows: b.Rows})
	})
}
