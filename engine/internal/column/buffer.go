package column

import (
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// Buffer keeps copies of batches in an arena of its own, to be joined into one.
type Buffer struct {
	Arena *memory.Arena
	Kept  []*Batch
	Rows  int
	store *Store
}

// Add copies the selected rows of b.
func (u *Buffer) Add(b *Batch) {
	if u.store == nil {
		u.store = NewStore(u.Arena)
	}
	u.Kept, u.Rows = append(u.Kept, u.store.Keep(b)), u.Rows+b.Len()
}

// Drain moves the rows into one batch in arena.
func (u *Buffer) Drain(arena *memory.Arena, columnTypes []types.DataType) *Batch {
	defer u.Clear()
	return ConcatBatches(arena, columnTypes, u.Kept)
}

// Clear frees the rows.
func (u *Buffer) Clear() {
	u.Arena.Free()
	*u = Buffer{Arena: u.Arena}
}

// ConcatBatches applies Concat to each column of batches without selections.
func ConcatBatches(arena *memory.Arena, columnTypes []types.DataType, batches []*Batch) *Batch {
	joined := &Batch{Columns: make([]*Vector, len(columnTypes))}
	for _, b := range batches {
		joined.Rows += b.Rows
	}
	for i, t := range columnTypes {
		joined.Columns[i] = Concat(arena, t, Pieces(batches, i))
	}
	return joined
}
