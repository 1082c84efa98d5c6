package column

import (
	"slices"

	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// Store keeps borrowed vectors off-heap until its arena is freed. It belongs to one goroutine.
type Store struct {
	arena   *memory.Arena
	bases   map[uint64]*Vector
	scratch Scratch
	// uncoded counts the rows that were copied without their large dictionary.
	uncoded int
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
	if base := v.Base; !base.Lasting && base.Len > largeDictionary && st.bases[base.ID] == nil {
		// A large dictionary is copied only once its rows have cost a good part of that.
		if st.uncoded += v.Len; st.uncoded < base.Len/2 {
			return st.copy(v)
		}
		st.uncoded = 0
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

// Strings are worth a dictionary if each averages dictionaryShare rows, or largeShare in one too large to stay in the processor's cache.
const (
	dictionaryShare, largeShare = 3, 5
	largeDictionary             = 1 << 15
)

// Encode is Concat for each of chunks, which will be read many times: integers get exact
// bounds and the narrowest width, and repeated strings a Lasting dictionary that all the chunks share.
func Encode(arena *memory.Arena, t types.DataType, chunks [][]*Vector) []*Vector {
	var s Scratch
	encoded, starts := make([]*Vector, len(chunks)), make([]int, len(chunks)+1)
	for i, pieces := range chunks {
		starts[i+1] = starts[i]
		for _, piece := range pieces {
			starts[i+1] += piece.Len
		}
	}
	var coded *Vector
	if rows := starts[len(chunks)]; ClassOf(t) == Strings {
		coded = concatDictionary(arena, t, slices.Concat(chunks...), max(min(rows/dictionaryShare, largeDictionary), rows/largeShare), &s)
	}
	for i, pieces := range chunks {
		switch class := ClassOf(t); {
		case coded != nil:
			coded.Base.Lasting = true
			encoded[i] = new(*coded.Slice(starts[i], starts[i+1], &s))
			encoded[i].Valid = memory.Clone(arena, encoded[i].Valid)
		case class == Ints || class == Wides:
			encoded[i] = concatFlat(arena, t, withExactBounds(pieces, &s), &s)
		default:
			encoded[i] = concatFlat(arena, t, pieces, &s)
		}
		s.Reset()
	}
	return encoded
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
