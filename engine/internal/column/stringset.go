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

// Numbering gives a number for each of values.
type Numbering func(values []string, s *Scratch) []int64

// cachedSlots is a size up to which a set stays in the processor's cache.
const cachedSlots = 1 << 15

// probedAtOnce is how many strings are looked up together: few enough that what they read stays in the nearest cache.
const probedAtOnce = 256

// tags hashes values. In a large set it also reads what probing will, in loops
// whose steps do not wait for each other, so that their cache misses overlap.
func (set *StringSet) tags(tags *[probedAtOnce]uint64, values []string, s *Scratch) {
	for i, value := range values {
		tags[i] = xxh3.HashString(value) >> 32
	}
	if len(set.slots) <= cachedSlots {
		return
	}
	var entries [probedAtOnce]uint64
	for i, tag := range tags[:len(values)] {
		entries[i] = set.slots[tag&uint64(len(set.slots)-1)]
	}
	for i, entry := range entries[:len(values)] {
		// An entry of another string is often followed by the right one.
		next := set.slots[(tags[i]+1)&uint64(len(set.slots)-1)]
		if entry>>32 != tags[i] {
			entry = next
		}
		if entry>>32 != tags[i] {
			entry = 0
		}
		entries[i] = entry
	}
	for i, entry := range entries[:len(values)] {
		entries[i] = uint64(set.offsets[uint32(entry)])
	}
	var sum byte
	for i, end := range entries[:len(values)] {
		last := max(int(end)-1, 0)
		sum += set.bytes[last] + set.bytes[max(int(end)-len(values[i])-1, 0)]
	}
	s.touched = sum
}

// Find is a Numbering that gives -1 for a string that the set lacks. Goroutines may call it at once.
func (set *StringSet) Find(values []string, s *Scratch) []int64 { return set.number(values, false, s) }

// Add is a Numbering that gives each new string the next number.
func (set *StringSet) Add(values []string, s *Scratch) []int64 { return set.number(values, true, s) }

func (set *StringSet) number(values []string, adding bool, s *Scratch) []int64 {
	ids := Alloc[int64](s, len(values))
	var tags [probedAtOnce]uint64
	for from := 0; from < len(values); from += probedAtOnce {
		some := values[from:min(from+probedAtOnce, len(values))]
		set.tags(&tags, some, s)
		for i, value := range some {
			id, slot := set.probe(value, tags[i])
			if id < 0 && adding {
				id = set.add(value, tags[i], slot)
			}
			ids[from+i] = id
		}
	}
	return ids
}

func (set *StringSet) add(value string, tag, slot uint64) int64 {
	count, start := set.Len(), len(set.bytes)
	end := Offset(start + len(value))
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
	size := 2 * len(set.slots)
	if size <= 8*cachedSlots {
		size *= 2
	}
	slots := memory.MakeZeroed[uint64](set.arena, size)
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

// IDs returns the number of each row, and 0 for a null. It may ask about values that no row has.
func (in *Interner) IDs(v *Vector, number Numbering, s *Scratch) []int64 {
	shared := v.Base != nil && (v.Base.ID != 0 || v.Base.Len <= v.Len)
	if !shared && v.Valid == nil {
		return number(v.Strings(s), s)
	}
	ids := Alloc[int64](s, v.Len)
	if !shared {
		clear(ids)
		present := v.Valid.Selection(v.Len, s)
		setAt(ids, number(v.Take(present, s).Strings(s), s), present)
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

func (in *Interner) learn(v *Vector, number Numbering, s *Scratch) {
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
	unknown := Alloc[int32](s, len(codes))[:0]
	for _, code := range codes {
		if !in.asked[code] {
			in.asked[code], unknown = true, append(unknown, code)
		}
	}
	setAt(in.known, number(base.Take(unknown, s).Strings(s), s), unknown)
}

func setAt(to, from []int64, rows []int32) {
	for i, row := range rows {
		to[row] = from[i]
	}
}
