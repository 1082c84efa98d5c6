package column

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/zeebo/xxh3"

	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// StringSet numbers distinct strings from zero, and keeps them off-heap. Each is a record
// of its number, its length and its bytes, in segments that never move.
type StringSet struct {
	arena *memory.Arena
	// slots hold the top half of a hash above the place of a record. No record has the place zero.
	slots []uint64
	// places has the place of each string's record: its segment, above its offset in units.
	places   []uint32
	segments [][]byte
	// used is how much of the last segment is taken.
	used int
}

const (
	recordUnit   = 4
	recordHeader = 8
	offsetBits   = 19
	firstSegment = 1 << 10
	// fullSegment is a huge page, less what an arena adds.
	fullSegment = recordUnit<<offsetBits - 64
)

// NewStringSet returns an empty set.
func NewStringSet(arena *memory.Arena) *StringSet {
	return &StringSet{
		arena: arena, slots: memory.MakeZeroed[uint64](arena, 256),
		segments: [][]byte{memory.MakeZeroed[byte](arena, firstSegment)}, used: recordUnit,
	}
}

// Len returns the number of strings.
func (set *StringSet) Len() int { return len(set.places) }

// Take returns the strings with those numbers.
func (set *StringSet) Take(t types.DataType, ids []int32, s *Scratch) *Vector {
	values := s.Strings(len(ids))
	for i, id := range ids {
		_, values[i] = set.record(set.places[id])
	}
	return OfStrings(t, values, nil, s)
}

// Dictionary copies all the strings into arena, as a Base that batches can share.
func (set *StringSet) Dictionary(arena *memory.Arena, t types.DataType) *Vector {
	base := &Vector{Type: t, Len: set.Len(), Offsets: memory.Make[uint32](arena, set.Len()+1), ID: NewID()}
	size := 0
	for id, place := range set.places {
		_, value := set.record(place)
		base.Offsets[id], size = uint32(size), size+len(value)
	}
	base.Offsets[set.Len()], base.Data = Offset(size), memory.Make[byte](arena, size)
	for id, place := range set.places {
		_, value := set.record(place)
		copy(base.Data[base.Offsets[id]:], value)
	}
	return base
}

func (set *StringSet) from(place uint32) []byte {
	return set.segments[place>>offsetBits][place%(1<<offsetBits)*recordUnit:]
}

func (set *StringSet) record(place uint32) (id uint32, value string) {
	record := set.from(place)
	header := binary.LittleEndian.Uint64(record)
	return uint32(header), unsafe.String(&record[recordHeader], header>>32)
}

// probe returns the number of value, or -1 and the slot where it belongs.
func (set *StringSet) probe(value string, tag uint64) (id int64, slot uint64) {
	mask := uint64(len(set.slots) - 1)
	for slot = tag & mask; set.slots[slot] != 0; slot = (slot + 1) & mask {
		if entry := set.slots[slot]; entry>>32 == tag {
			if id, kept := set.record(uint32(entry)); kept == value {
				return int64(id), slot
			}
		}
	}
	return -1, slot
}

// Numbering gives a number for each of values.
type Numbering func(values []string, s *Scratch) []int64

const (
	// cachedSlots is a size up to which a set stays in the processor's cache.
	cachedSlots = 1 << 14
	// probedAtOnce is how many strings are looked up together: few enough that what they read stays in the nearest cache.
	probedAtOnce = 64
	cacheLine    = 64
)

// lookups is a run of strings on their way through a set.
type lookups struct {
	values []string
	tags   [probedAtOnce]uint64
	// likely has the place of the record that each most likely has, or zero.
	likely [probedAtOnce]uint32
}

// hash starts to fetch, in a large set, the slots of a run.
func (set *StringSet) hash(run *lookups) {
	tags := run.tags[:len(run.values)]
	for i, value := range run.values {
		tags[i] = xxh3.HashString(value) >> 32
	}
	if len(set.slots) > cachedSlots {
		var wanted [2 * probedAtOnce]uintptr
		for i, tag := range tags {
			home := uintptr(unsafe.Pointer(&set.slots[tag&uint64(len(set.slots)-1)]))
			wanted[2*i], wanted[2*i+1] = home, home+16
		}
		simd.Prefetch(wanted[:2*len(tags)])
	}
}

// guess looks at the first three slots of each string without a branch, and in a large set starts to fetch the records.
func (set *StringSet) guess(run *lookups) {
	slots, mask, likely := set.slots, uint64(len(set.slots)-1), run.likely[:len(run.values)]
	placeIf := func(entry, tag uint64) uint32 { return uint32(entry) & uint32(((entry>>32^tag)-1)>>32) }
	for i, tag := range run.tags[:len(likely)] {
		likely[i] = max(placeIf(slots[tag&mask], tag), placeIf(slots[(tag+1)&mask], tag), placeIf(slots[(tag+2)&mask], tag))
	}
	if len(slots) > cachedSlots {
		var wanted [3 * probedAtOnce]uintptr
		for i, place := range likely {
			start, size := uintptr(unsafe.Pointer(&set.from(place)[0])), recordHeader+uintptr(len(run.values[i]))-1
			wanted[3*i], wanted[3*i+1], wanted[3*i+2] = start, start+min(size, cacheLine), start+size
		}
		simd.Prefetch(wanted[:3*len(likely)])
	}
}

// Find is a Numbering that gives -1 for a string that the set lacks. Goroutines may call it at once.
func (set *StringSet) Find(values []string, s *Scratch) []int64 { return set.number(values, false, s) }

// Add is a Numbering that gives each new string the next number.
func (set *StringSet) Add(values []string, s *Scratch) []int64 { return set.number(values, true, s) }

// number works on three runs of values at a time, so that memory is fetched for two while the third is looked up.
func (set *StringSet) number(values []string, adding bool, s *Scratch) []int64 {
	ids := Alloc[int64](s, len(values))
	var runs [4]lookups
	for i := -2; i*probedAtOnce < len(values); i++ {
		coming := &runs[(i+2)&3]
		coming.values = values[min((i+2)*probedAtOnce, len(values)):min((i+3)*probedAtOnce, len(values))]
		set.hash(coming)
		set.guess(&runs[(i+1)&3])
		if i >= 0 {
			set.resolve(ids[i*probedAtOnce:], &runs[i&3], adding)
		}
	}
	return ids
}

func (set *StringSet) resolve(ids []int64, run *lookups, adding bool) {
	for i, value := range run.values {
		if place := run.likely[i]; place != 0 {
			if id, kept := set.record(place); kept == value {
				ids[i] = int64(id)
				continue
			}
		}
		id, slot := set.probe(value, run.tags[i])
		if id < 0 && adding {
			id = set.add(value, run.tags[i], slot)
		}
		ids[i] = id
	}
}

func (set *StringSet) add(value string, tag, slot uint64) int64 {
	// A spare byte gives even the empty string an address.
	id, size := set.Len(), (recordHeader+len(value)+recordUnit)&^(recordUnit-1)
	if set.used+size > min(len(set.segments[len(set.segments)-1]), fullSegment) {
		set.addSegment(size)
	}
	place := uint32((len(set.segments)-1)<<offsetBits | set.used/recordUnit)
	record := set.from(place)
	binary.LittleEndian.PutUint64(record, uint64(Offset(len(value)))<<32|uint64(id))
	copy(record[recordHeader:], value)
	set.used, set.places = set.used+size, memory.Extend(set.arena, set.places, id+1)
	set.places[id], set.slots[slot] = place, tag<<32|uint64(place)
	if 2*id > len(set.slots) {
		set.grow()
	}
	return int64(id)
}

func (set *StringSet) addSegment(least int) {
	if len(set.segments) > math.MaxUint32>>offsetBits {
		panic(sqlerr.Unsupported("more than %d GB of distinct strings in one partition", recordUnit<<32>>30))
	}
	// Each is half as large again as the one before, so that little of a small set is unused.
	size := min(len(set.segments[len(set.segments)-1])/2*3, fullSegment)
	set.segments, set.used = append(set.segments, memory.Make[byte](set.arena, max(size, least))), 0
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
