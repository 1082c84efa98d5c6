package column

import (
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// Store keeps borrowed vectors off-heap until its arena is freed. It belongs to one goroutine.
type Store struct {
	arena   *memory.Arena
	bases   map[uint64]*Vector
	scratch Scratch
}

// NewStore returns a store that copies into arena.
func NewStore(arena *memory.Arena) *Store { return &Store{arena: arena, bases: map[uint64]*Vector{}} }

// Keep copies the selected rows of b. Constants and shared dictionaries stay so.
func (st *Store) Keep(b *Batch) *Batch {
	kept := &Batch{Columns: make([]*Vector, len(b.Columns)), Rows: b.Len()}
	for i := range b.Columns {
		st.scratch.Reset()
		kept.Columns[i] = st.keep(b.Dense(i, &st.scratch))
	}
	return kept
}

func (st *Store) keep(v *Vector) *Vector {
	if v.Encoding == Flat || v.Encoding == Dictionary && (v.Base.ID == 0 || v.Class() != Strings) {
		return st.copy(v)
	}
	kept := new(*v)
	kept.Valid, kept.Data = memory.Clone(st.arena, v.Valid), memory.Clone(st.arena, v.Data)
	switch id := v.Base.ID; {
	case v.Base.Lasting:
	case id == 0:
		kept.Base = st.copy(v.Base)
	default:
		if st.bases[id] == nil {
			st.bases[id] = st.copy(v.Base)
			st.bases[id].ID = id
		}
		kept.Base = st.bases[id]
	}
	return kept
}

func (st *Store) copy(v *Vector) *Vector {
	return concatFlat(st.arena, v.Type, []*Vector{v}, &st.scratch)
}

// Pieces lists one column of dense batches.
func Pieces(batches []*Batch, column int) []*Vector {
	pieces := make([]*Vector, len(batches))
	for i, b := range batches {
		pieces[i] = b.Columns[column]
	}
	return pieces
}

// dictionaryShare is how many rows each distinct string must average to be worth a dictionary.
const dictionaryShare = 3

// Encode is Concat for data that will be read many times: integers get exact
// bounds and the narrowest width, and repeated strings a Lasting dictionary.
func Encode(arena *memory.Arena, t types.DataType, pieces []*Vector) *Vector {
	var s Scratch
	switch ClassOf(t) {
	case Strings:
		rows := 0
		for _, piece := range pieces {
			rows += piece.Len
		}
		if encoded := concatDictionary(arena, t, pieces, rows/dictionaryShare, &s); encoded != nil {
			encoded.Base.Lasting = true
			return encoded
		}
	case Ints, Wides:
		pieces = withExactBounds(pieces, &s)
	}
	return concatFlat(arena, t, pieces, &s)
}

func withExactBounds(pieces []*Vector, s *Scratch) []*Vector {
	var working Scratch
	bounded := make([]*Vector, len(pieces))
	for i, piece := range pieces {
		if piece = piece.Narrowed(s); !piece.IsNarrow() {
			return pieces
		}
		working.Reset()
		bounded[i] = new(*piece)
		bounded[i].Bounded = true
		bounded[i].Min, bounded[i].Max = piece.exactBounds(&working)
	}
	return bounded
}

// AsDictionary makes flat strings the Base of a dictionary, so that rows taken
// from them many times are cheap to move, and are each worked on once.
func AsDictionary(arena *memory.Arena, v *Vector) *Vector {
	if v.Class() != Strings || v.Encoding != Flat || v.Len == 0 {
		return v
	}
	codes := memory.Make[int32](arena, v.Len)
	for row := range codes {
		codes[row] = int32(row)
	}
	base := new(*v)
	base.Valid, base.ID, base.Lasting = nil, NewID(), true
	return OfDictionary(base, codes, v.Valid, new(Scratch))
}
