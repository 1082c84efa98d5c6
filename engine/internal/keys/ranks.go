package keys

import (
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

// Ranks numbers a fixed set of integers in ascending order, by counting the bits
// of a bitmap. For keys too sparse for an array, it is smaller and quicker to build than a hash table.
type Ranks struct {
	// Sieve passes exactly the set.
	*Sieve
	// before has the number of set bits ahead of each word, and at its end that of all.
	before []int32
}

// NewRanks numbers the values of keys, or returns nil unless they are one sparse column of integers without nulls.
func NewRanks(arena *memory.Arena, keys []*column.Vector) *Ranks {
	v := keys[0]
	if len(keys) > 1 || v.Class() != column.Ints || v.Valid != nil || !IsSparse(v) || v.Max > int64(v.Len)*maxBitsPerRank {
		return nil
	}
	r := &Ranks{Sieve: NewSieve(arena, v)}
	r.before = memory.Make[int32](arena, len(r.bits)+1)
	count := 0
	for i, word := range r.bits {
		r.before[i], count = int32(count), count+bits.OnesCount64(word)
	}
	r.before[len(r.bits)] = int32(count)
	return r
}

// maxBitsPerRank is where counting the bitmap would cost more than hashing the keys.
const maxBitsPerRank = 512

// Len returns the number of distinct keys.
func (r *Ranks) Len() int { return int(r.before[len(r.bits)]) }

// Find returns the number of each row's key, or -1. Goroutines may call it at once.
func (r *Ranks) Find(keys []*column.Vector, rows int, s *column.Scratch) []int32 {
	ids := column.Alloc[int32](s, rows)
	for row, value := range keys[0].Int64s(s) {
		ids[row] = -1
		if offset := uint64(value - r.low); offset <= r.span {
			upTo := r.bits[offset>>6] << (63 - offset&63)
			ids[row] = (r.before[offset>>6] + int32(bits.OnesCount64(upTo)) - 1) | (int32(upTo>>63) - 1)
		}
	}
	column.FillNulls(ids, keys[0].Valid, -1)
	return ids
}
