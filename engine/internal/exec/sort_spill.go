package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/engine/internal/spill"
)

// sortBytes is the working memory that a sort needs for each row.
const sortBytes = 28

// buffer keeps batches in memory, to be joined into one.
type buffer struct {
	arena *memory.Arena
	store *column.Store
	kept  []*column.Batch
	rows  int
}

func (u *buffer) add(b *column.Batch) {
	if u.store == nil {
		u.store = column.NewStore(u.arena)
	}
	u.kept, u.rows = append(u.kept, u.store.Keep(b)), u.rows+b.Len()
}

// drain moves the rows of input that were added into one batch in arena.
func (u *buffer) drain(arena *memory.Arena, input keyed) *column.Batch {
	all := concat(arena, input.types, u.kept)
	u.clear()
	return all
}

func (u *buffer) clear() {
	u.arena.Free()
	*u = buffer{arena: u.arena}
}

// sorter sorts a partition. What does not fit is written in sorted runs, which it merges at the end.
type sorter struct {
	buffer
	space  *workspace
	input  keyed
	order  sorting.Order
	writer *spill.Writer
	runs   []spill.Run
}

func newSorter(w *workspace, input keyed, order sorting.Order) *sorter {
	return &sorter{buffer: buffer{arena: w.newArena()}, space: w, input: input, order: order}
}

// crowded reports whether the rows so far can only just be sorted in memory.
func (s *sorter) crowded() bool {
	size := s.arena.Size()
	return !s.space.fits(size + max(size, sortBytes*int64(s.rows)))
}

func (s *sorter) push(b *column.Batch) error {
	if s.add(b); s.crowded() {
		return s.writeRun()
	}
	return nil
}

func (s *sorter) writeRun() error {
	if s.writer == nil {
		s.writer = s.space.newWriter()
	}
	if err := s.emitBuffer(len(s.input.types), s.rows, s.writer.Write); err != nil {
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
	all := s.drain(arena, s.input)
	rows, err := s.order.Sort(s.space.Context, arena, s.input.keysOf(all, new(column.Scratch)))
	if err != nil {
		return err
	}
	return s.space.emitRows(all.Columns[:columns], rows[:min(count, len(rows))], emit)
}

// finish emits that many of the first columns of all rows.
func (s *sorter) finish(columns int, emit emitter) error {
	if s.runs == nil {
		return s.emitBuffer(columns, s.rows, emit)
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	return s.space.merge(spill.Merger{Pool: s.space.spilling, Order: s.order, Keys: s.input.keys}, s.runs, func(b *column.Batch) error {
		return emit(&column.Batch{Columns: b.Columns[:columns:columns], Rows: b.Rows})
	})
}
