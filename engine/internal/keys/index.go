package keys

import (
	"math/bits"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

const (
	// An array indexed by the packed key is used while it is this small, or has this few entries for each key.
	smallArray    = 1 << 16
	entriesPerKey = 12
	minSlots      = 64
	// While more than mostlyNew of its rows bring new keys, a table grows by up to mostGrowth at once.
	mostlyNew  = 0.9
	mostGrowth = 6
)

// slot is an entry of the hashed index. Like the array's, its id is one more than the key's number.
type slot struct {
	// The word is in halves, so that a slot needs no padding.
	halves [2]uint32
	id     int32
}

func newSlot(word uint64, id int32) slot {
	return slot{[2]uint32{uint32(word), uint32(word >> 32)}, id}
}

func (s *slot) word() uint64 { return uint64(s.halves[0]) | uint64(s.halves[1])<<32 }

// roomIn is how many keys that many slots take. Slots that stay in cache are left emptier, for shorter probes.
func roomIn(slots int) int {
	if slots <= smallArray {
		return slots / 4
	}
	return slots / 2
}

func (t *Table) fitsArray(capacity int) bool {
	return t.layout.size != 0 && t.layout.size <= uint64(max(smallArray, entriesPerKey*capacity))
}

func (t *Table) makeSlots(capacity int) {
	size := minSlots
	for roomIn(size) < capacity {
		size *= 2
	}
	t.shift, t.slots = uint(bits.LeadingZeros64(uint64(size-1))), memory.MakeZeroed[slot](t.arena, size)
}

// grow makes room for that many keys. Slots are in the order of their hashes, so moving them misses no cache.
func (t *Table) grow(needed int) {
	if needed > smallArray && float64(t.count) > mostlyNew*float64(t.inserted) {
		needed = max(needed, min(t.MostKeys, mostGrowth*t.count))
	}
	if t.fitsArray(2 * needed) {
		t.rebuild(2 * needed)
		return
	}
	old := t.slots
	t.makeSlots(needed)
	for i := range old {
		if entry := &old[i]; entry.id != 0 {
			t.place(entry.word(), entry.id)
		}
	}
	memory.Release(t.arena, old)
}

// rebuild indexes the keys so far anew, with room for that many.
func (t *Table) rebuild(capacity int) {
	memory.Release(t.arena, t.array)
	memory.Release(t.arena, t.slots)
	t.array, t.slots = nil, nil
	if t.fitsArray(capacity) {
		t.array = memory.MakeZeroed[int32](t.arena, int(t.layout.size))
	} else {
		t.makeSlots(capacity)
	}
	var s column.Scratch
	lanes := make([]lane, len(t.stored))
	for from := 0; from < t.count; from += column.BatchRows {
		s.Reset()
		to := min(from+column.BatchRows, t.count)
		for i := range lanes {
			lanes[i].values = t.storedLane(i, from, to)
		}
		words := t.layout.words(lanes, to-from, &s)
		homes := t.homes(words, &s)
		for i, word := range words {
			if i%probedAtOnce == 0 {
				t.fetch(homes, i)
			}
			if !t.place(word, int32(from+i+1)) {
				t.layout.seed++
				t.rebuild(capacity)
				return
			}
		}
	}
}

// place reports false if another key has the same word.
func (t *Table) place(word uint64, id int32) bool {
	if t.array != nil {
		t.array[word] = id
		return true
	}
	at := t.home(word)
	for ; t.slots[at].id != 0; at = (at + 1) & (len(t.slots) - 1) {
		if t.slots[at].word() == word {
			return false
		}
	}
	t.slots[at] = newSlot(word, id)
	return true
}

func (t *Table) home(word uint64) int { return int(mix(word) * golden >> (t.shift & 63)) }

// probedAtOnce is how many keys are looked up while the slots of as many more are fetched.
const probedAtOnce = 64

// homes finds each word's first slot.
func (t *Table) homes(words []uint64, s *column.Scratch) []int {
	homes := column.Alloc[int](s, len(words))
	for row, word := range words {
		homes[row] = t.home(word)
	}
	return homes
}

// fetch starts to fetch, in a large table, the slots of the run of rows after the one that starts at row.
func (t *Table) fetch(homes []int, row int) {
	if len(t.slots) <= smallArray {
		return
	}
	homes = homes[min(row+probedAtOnce, len(homes)):min(row+2*probedAtOnce, len(homes))]
	var wanted [2 * probedAtOnce]uintptr
	for i, at := range homes {
		// A probe often goes on to the next slot, which may be in the next line.
		start := uintptr(unsafe.Pointer(&t.slots[at]))
		wanted[2*i], wanted[2*i+1] = start, start+2*unsafe.Sizeof(slot{})-1
	}
	simd.Prefetch(wanted[:2*len(homes)])
}

// insertInArray returns the rows that brought new keys.
func (t *Table) insertInArray(ids []int32, words []uint64, fresh []int32) []int32 {
	array, next := t.array, int32(t.count)
	for from, to := 0, 0; from < len(words); from = to {
		to = simd.Ahead(array, words, from)
		run := ids[from:to]
		for i, word := range words[from:to] {
			id := array[word]
			if id == 0 {
				next++
				id, array[word] = next, next
				fresh = append(fresh, int32(from+i))
			}
			run[i] = id - 1
		}
	}
	return fresh
}

func (t *Table) insertInSlots(ids []int32, words []uint64, fresh []int32, s *column.Scratch) []int32 {
	slots, mask, homes := t.slots, len(t.slots)-1, t.homes(words, s)
	for row, at := range homes {
		if row%probedAtOnce == 0 {
			t.fetch(homes, row)
		}
		for ; ; at = (at + 1) & mask {
			entry := &slots[at]
			if entry.id == 0 {
				fresh = append(fresh, int32(row))
				*entry = newSlot(words[row], int32(t.count+len(fresh)))
			} else if entry.word() != words[row] {
				continue
			}
			ids[row] = entry.id - 1
			break
		}
	}
	return fresh
}

// find sets each id that is not already -1.
func (t *Table) find(ids []int32, words []uint64, s *column.Scratch) {
	if array := t.array; array != nil {
		for from, to := 0, 0; from < len(words); from = to {
			to = simd.Ahead(array, words, from)
			run := ids[from:to]
			for i, word := range words[from:to] {
				run[i] |= array[word&^uint64(run[i])] - 1
			}
		}
		return
	}
	slots, mask, homes := t.slots, len(t.slots)-1, t.homes(words, s)
	for row, at := range homes {
		if row%probedAtOnce == 0 {
			t.fetch(homes, row)
		}
		entry := &slots[at]
		for entry.id != 0 && entry.word() != words[row] {
			at = (at + 1) & mask
			entry = &slots[at]
		}
		ids[row] |= entry.id - 1
	}
}

// verify sets to -1 each id whose key only shares its hash with the row's, and reports whether there was none.
func (t *Table) verify(ids []int32, lanes []lane, s *column.Scratch) bool {
	if t.layout.exact {
		return true
	}
	sound := true
	for i, stored := range t.stored {
		if stored == nil && lanes[i].values == nil {
			continue
		}
		for row, value := range lanes[i].orZeros(len(ids), s) {
			if id := ids[row]; id >= 0 && (stored == nil && value != 0 || stored != nil && stored[id] != value) {
				ids[row], sound = -1, false
			}
		}
	}
	return sound
}

// rehash drops the keys from count on, and indexes the rest under another hash,
// so that no two keys of a table ever share one.
func (t *Table) rehash(count, capacity int) {
	t.count = count
	for i, stored := range t.stored {
		t.stored[i] = stored[:min(count, len(stored))]
	}
	t.layout.seed++
	t.rebuild(capacity)
}
