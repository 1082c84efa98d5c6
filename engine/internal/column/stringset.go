package column

import (
	"unsafe"

	"github.com/zeebo/xxh3"

	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// StringSet numbers distinct strings from zero, and keeps them off-heap.
type StringSet struct {
	arena *memory.Arena
	// slots hold the top half of a hash above a number plus one.
	slots   []uint64
	offsets []uint32
	bytes   []byte
}

// NewStringSet returns an empty set.
func NewStringSet(arena *memory.Arena) *StringSet {
	return &StringSet{
		arena: arena, slots: memory.MakeZeroed[uint64](arena, 256), offsets: memory.Grow[uint32](arena, nil, 1),
	}
}

// Len returns the number of strings.
func (set *StringSet) Len() int { return len(set.offsets) - 1 }

// Vector returns the strings, valid until the next Add.
func (set *StringSet) Vector(t types.DataType) *Vector {
	return &Vector{Type: t, Len: set.Len(), Offsets: set.offsets, Data: set.bytes}
}

// probe returns the number of value, or -1 and the slot where it belongs.
func (set *StringSet) probe(value string, tag uint64) (id int64, slot uint64) {
	mask := uint64(len(set.slots) - 1)
	for slot = tag & mask; set.slots[slot] != 0; slot = (slot + 1) & mask {
		if entry := set.slots[slot]; entry>>32 == tag {
			id := uint32(entry) - 1
			if kept := set.bytes[set.offsets[id]:set.offsets[id+1]]; unsafe.String(unsafe.SliceData(kept), len(kept)) == value {
				return int64(id), slot
			}
		}
	}
	return -1, slot
}

// Find returns the number of value, or -1. Goroutines may call it at once.
func (set *StringSet) Find(value string) int64 {
	id, _ := set.probe(value, xxh3.HashString(value)>>32)
	return id
}

// Add returns the number of value, giving it the next if it is new.
func (set *StringSet) Add(value string) int64 {
	tag := xxh3.HashString(value) >> 32
	id, slot := set.probe(value, tag)
	if id >= 0 {
		return id
	}
	count, start := set.Len(), len(set.bytes)
	end := offset(start + len(value))
	set.bytes = memory.Extend(set.arena, set.bytes, int(end))
	copy(set.bytes[start:], value)
	set.offsets = memory.Extend(set.arena, set.offsets, count+2)
	set.offsets[count+1] = end
	set.slots[slot] = tag<<32 | uint64(count+1)
	if 2*count > len(set.slots) {
		set.grow()
	}
	return int64(count)
}

func (set *StringSet) grow() {
	slots := memory.MakeZeroed[uint64](set.arena, 4*len(set.slots))
	mask := uint64(len(slots) - 1)
	for _, entry := range set.slots {
		if entry != 0 {
			slot := entry >> 32 & mask
			for slots[slot] != 0 {
				slot = (slot + 1) & mask
			}
			slots[slot] = entry
		}
	}
	memory.Release(set.arena, set.slots)
	set.slots = slots
}

// Interner maps a column's strings to numbers, asking once for each entry of a
// dictionary that its batches share.
type Interner struct {
	baseID uint64
	known  []int64
	asked  []bool
	// complete is set when every entry is known.
	complete bool
}

// smallDictionary is a size at which asking for unused entries costs nothing.
const smallDictionary = 256

// IDs returns number(value) for each row, and 0 for a null. It may ask about values that no row has.
func (in *Interner) IDs(v *Vector, number func(string) int64, s *Scratch) []int64 {
	ids := Alloc[int64](s, v.Len)
	if v.Base == nil || v.Base.ID == 0 && v.Base.Len > v.Len {
		for row, value := range v.Strings(s) {
			if v.IsNull(row) {
				ids[row] = 0
			} else {
				ids[row] = number(value)
			}
		}
		return ids
	}
	in.learn(v, number, s)
	if v.Width == 1 {
		for row, code := range Raw[int8](v) {
			ids[row] = in.known[code]
		}
	} else {
		gather(ids, in.known, v.Codes(s))
	}
	ZeroNulls(ids, v.Valid)
	return ids
}

func (in *Interner) learn(v *Vector, number func(string) int64, s *Scratch) {
	base := v.Base
	if base.ID == 0 || base.ID != in.baseID {
		in.baseID, in.complete = base.ID, false
		in.known = append(in.known[:0], make([]int64, base.Len)...)
		in.asked = append(in.asked[:0], make([]bool, base.Len)...)
	}
	if in.complete {
		return
	}
	in.complete = base.Len <= smallDictionary
	var codes []int32
	if in.complete {
		codes = s.Sequence(0, base.Len)
	} else {
		codes = v.Codes(s)
	}
	for _, code := range codes {
		if !in.asked[code] {
			in.asked[code], in.known[code] = true, number(base.StringAt(int(code)))
		}
	}
}
