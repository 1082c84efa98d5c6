package keys

import (
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

const (
	// An array indexed by the packed key is used while it is this small, or has this few entries for each key.
	smallArray    = 1 << 16
	entriesPerKey = 12
	minSlots      = 64
)

// slot is an entry of the hashed index. Like the array's, its id is one more than the key's number.
type slot struct {
	word uint64
	id   int32
}

// rebuild indexes the keys so far anew, with room for that many.
func (t *Table) rebuild(capacity int) {
	memory.Release(t.arena, t.array)
	memory.Release(t.arena, t.slots)
	t.array, t.slots = nil, nil
	if size := t.layout.size; size != 0 && size <= uint64(max(smallArray, entriesPerKey*capacity)) {
		t.array = memory.MakeZeroed[int32](t.arena, int(size))
	} else {
		t.shift = uint(bits.LeadingZeros64(uint64(max(2*capacity, minSlots) - 1)))
		t.slots = memory.MakeZeroed[slot](t.arena, 1<<(64-t.shift))
	}
	var s column.Scratch
	lanes := make([]lane, len(t.stored))
	for from := 0; from < t.count; from += column.BatchRows {
		s.Reset()
		to := min(from+column.BatchRows, t.count)
		for i := range lanes {
			lanes[i].values = t.storedLane(i, from, to)
		}
		for i, word := range t.layout.words(lanes, to-from, &s) {
			t.place(word, int32(from+i+1))
		}
	}
}

func (t *Table) place(word uint64, id int32) {
	if t.array != nil {
		t.array[word] = id
		return
	}
	at := t.home(word)
	for t.slots[at].id != 0 {
		at = (at + 1) & (len(t.slots) - 1)
	}
	t.slots[at] = slot{word, id}
}

func (t *Table) home(word uint64) int { return int(mix(word) * golden >> (t.shift & 63)) }

// homes finds each word's first slot, and reads it in a loop without branches,
// so that the cache misses of a large table overlap.
func (t *Table) homes(words []uint64, s *column.Scratch) []int {
	homes := column.Alloc[int](s, len(words))
	for row, word := range words {
		homes[row] = t.home(word)
	}
	if len(t.slots) > smallArray {
		touched := column.Alloc[int32](s, len(words))
		for row, at := range homes {
			touched[row] = t.slots[at].id
		}
	}
	return homes
}

// insertInArray returns the rows that brought new keys.
func (t *Table) insertInArray(ids []int32, words []uint64, fresh []int32) []int32 {
	array, next := t.array, int32(t.count)
	ids = ids[:len(words)]
	for row, word := range words {
		id := array[word]
		if id == 0 {
			next++
			id, array[word] = next, next
			fresh = append(fresh, int32(row))
		}
		ids[row] = id - 1
	}
	return fresh
}

func (t *Table) insertInSlots(ids []int32, words []uint64, lanes []lane, fresh []int32, s *column.Scratch) []int32 {
	slots, mask := t.slots, len(t.slots)-1
	for row, at := range t.homes(words, s) {
		for ; ; at = (at + 1) & mask {
			entry := &slots[at]
			if entry.id == 0 {
				fresh = append(fresh, int32(row))
				*entry = slot{words[row], int32(t.count + len(fresh))}
			} else if entry.word != words[row] || !t.layout.exact && !t.holds(entry.id-1, lanes, row, fresh) {
				continue
			}
			ids[row] = entry.id - 1
			break
		}
	}
	return fresh
}

// find sets each id that is not already -1.
func (t *Table) find(ids []int32, words []uint64, lanes []lane, s *column.Scratch) {
	if array := t.array; array != nil {
		ids = ids[:len(words)]
		for row, word := range words {
			ids[row] |= array[word&^uint64(ids[row])] - 1
		}
		return
	}
	slots, mask := t.slots, len(t.slots)-1
	for row, at := range t.homes(words, s) {
		entry := slots[at]
		for entry.id != 0 && (entry.word != words[row] || !t.layout.exact && !t.holds(entry.id-1, lanes, row, nil)) {
			at = (at + 1) & mask
			entry = slots[at]
		}
		ids[row] |= entry.id - 1
	}
}

// holds reports whether a row has the key id, which is stored already or else came with one of the fresh rows.
func (t *Table) holds(id int32, lanes []lane, row int, fresh []int32) bool {
	for i, lane := range lanes {
		var kept int64
		if int(id) < t.count {
			kept = valueAt(t.stored[i], int(id))
		} else {
			kept = valueAt(lane.values, int(fresh[int(id)-t.count]))
		}
		if kept != valueAt(lane.values, row) {
			return false
		}
	}
	return true
}

func valueAt(values []int64, i int) int64 {
	if values == nil {
		return 0
	}
	return values[i]
}
