package sorting

import (
	"context"
	"math/bits"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

const (
	// maxDepth stops strings that keep differing one at a time from nesting calls without end.
	maxDepth = 64
	readRows = 512
	// lengthBits say how many of a string's bytes a word has, or that more follow.
	lengthBits = 3
)

// Sort returns the rows of keys in order, equal ones as they came. It packs each row's number into a word
// below as much of its keys as fits, sorts the words, and goes on to the rest only among rows that tie.
func (o Order) Sort(ctx context.Context, arena *memory.Arena, keys []*column.Vector) ([]int32, error) {
	count := keys[0].Len
	working := arena.Pool().NewArena()
	defer working.Free()
	s := &sorter{ctx: ctx, radixSorter: radixSorter{rowBits: uint(bits.Len(uint(count)))}}
	for i, key := range keys {
		fields, err := fieldsOf(ctx, working, key, o[i])
		if err != nil {
			return nil, err
		}
		s.fields = append(s.fields, fields...)
	}
	s.dropOrderedFields(count)
	s.words, s.spare = memory.Make[uint64](working, count), memory.Make[uint64](working, count)
	for row := range s.words {
		s.words[row] = uint64(row)
	}
	s.byField(0, count, place{})
	return s.rowsOf(memory.Make[int32](arena, count), s.words), context.Cause(ctx)
}

type sorter struct {
	radixSorter
	ctx          context.Context
	fields       []field
	words, spare []uint64
	rows         [readRows]int32
	numbers      [readRows]uint64
	scratch      column.Scratch
}

// place is how far rows are known to tie: up to a field, and for that many of its first bits or bytes.
type place struct{ field, skipped, depth int }

func (p place) nextField() place { return place{field: p.field + 1} }

func (s *sorter) rowMask() uint64 { return 1<<(s.rowBits&63) - 1 }

func (s *sorter) keyBits() int { return 63 - int(s.rowBits) }

func (s *sorter) rowsOf(rows []int32, words []uint64) []int32 {
	rows, mask := rows[:len(words)], s.rowMask()
	for i, word := range words {
		rows[i] = int32(word & mask)
	}
	return rows
}

// dropOrderedFields leaves out the last fields if the rows come in their order, as they often do in time. The sort is stable.
func (s *sorter) dropOrderedFields(count int) {
	for len(s.fields) > 0 && s.fields[len(s.fields)-1].bits > 0 {
		f := &s.fields[len(s.fields)-1]
		var words [readRows]uint64
		for from := 0; from+1 < count; from += readRows - 1 {
			s.scratch.Reset()
			rows := s.scratch.Sequence(from, min(from+readRows, count))
			clear(words[:])
			if f.appendTo(words[:len(rows)], s.numbers[:len(rows)], rows, 0, f.bits); !slices.IsSorted(words[:len(rows)]) {
				return
			}
		}
		s.fields = s.fields[:len(s.fields)-1]
	}
}

// byField sorts the words from and up to those given, whose rows tie up to at.
func (s *sorter) byField(from, to int, at place) {
	if to-from < 2 || at.field == len(s.fields) || to-from > readRows && s.ctx.Err() != nil {
		return
	}
	switch f := &s.fields[at.field]; {
	case f.bits > 0:
		s.byNumbers(from, to, at)
	case f.key.IsNull(int(s.words[from] & s.rowMask())):
		s.byField(from, to, at.nextField())
	case at.depth <= maxDepth:
		s.byText(from, to, at)
	default:
		s.byComparing(from, to, at)
	}
}

func (s *sorter) byNumbers(from, to int, first place) {
	var at place
	for piece := range slices.Chunk(s.words[from:to], readRows) {
		rows, room := s.rowsOf(s.rows[:], piece), s.keyBits()
		clear(piece)
		for at = first; room > 0 && at.field < len(s.fields) && s.fields[at.field].bits > 0; {
			f := &s.fields[at.field]
			kept := min(room, f.bits-at.skipped)
			f.appendTo(piece, s.numbers[:len(piece)], rows, at.skipped, kept)
			if room, at.skipped = room-kept, at.skipped+kept; at.skipped == f.bits {
				at = at.nextField()
			}
		}
		for i, row := range rows[:len(piece)] {
			piece[i] = piece[i]<<(s.rowBits&63) | uint64(row)
		}
	}
	if s.sort(s.words[from:to], s.spare[from:to], false); at.field < len(s.fields) {
		s.breakTies(from, to, at.field, func(uint64) place { return at })
	}
}

// breakTies sorts each run of words with one key further, from the place that next gives for the key.
func (s *sorter) breakTies(from, to, field int, next func(key uint64) place) {
	words, mask := s.words[:to], s.rowMask()
	for start, fetched := from, from; start+1 < to; start++ {
		if words[start]^words[start+1] > mask {
			continue
		}
		if to-from > readRows && start >= fetched-readRows/2 {
			fetched = s.fetchTies(&s.fields[field], max(start, fetched), to)
		}
		end := start + 2
		for end < to && words[end]^words[start] <= mask {
			end++
		}
		s.byField(start, end, next(words[start]>>(s.rowBits&63)))
		start = end - 1
	}
}

// fetchTies starts to fetch a field for those of the next words that tie with a neighbour, and returns where it stopped.
func (s *sorter) fetchTies(f *field, from, to int) int {
	end, words, mask, tied := min(from+readRows, to), s.words, s.rowMask(), s.rows[:0]
	for i := from; i < end; i++ {
		if i+1 < to && words[i]^words[i+1] <= mask || i > from && words[i]^words[i-1] <= mask {
			tied = append(tied, int32(words[i]&mask))
		}
	}
	if s.scratch.Reset(); f.bits > 0 {
		f.read(s.numbers[:len(tied)], tied)
	} else {
		column.Prefetch(f.key.Take(tied, &s.scratch).Strings(&s.scratch), &s.scratch)
	}
	return end
}

// eachText hands use the strings of words, some at a time, until it returns false.
func (s *sorter) eachText(key *column.Vector, words []uint64, use func(words []uint64, values []string) bool) {
	const fewRows = 8
	for piece := range slices.Chunk(words, readRows) {
		s.scratch.Reset()
		var values []string
		if rows := s.rowsOf(s.rows[:], piece); len(rows) > fewRows {
			values = key.Take(rows, &s.scratch).Strings(&s.scratch)
		} else {
			values = s.scratch.Strings(len(rows))
			for i, row := range rows {
				values[i] = key.StringAt(int(row))
			}
		}
		if len(words) > readRows/2 {
			column.Prefetch(values, &s.scratch)
		}
		if !use(piece, values) {
			return
		}
	}
}

func (s *sorter) byText(from, to int, at place) {
	f, words := &s.fields[at.field], s.words[from:to]
	offset, allEqual := s.sharedBytes(f.key, words, at.skipped)
	if allEqual {
		s.byField(from, to, at.nextField())
		return
	}
	size, mask := min(1<<lengthBits-2, (s.keyBits()-lengthBits)/8), s.rowMask()
	var flip uint64
	if f.descending {
		flip = 1<<(8*size+lengthBits) - 1
	}
	s.eachText(f.key, words, func(words []uint64, values []string) bool {
		for i, value := range values {
			key := column.Prefix(value[offset:])>>(uint(64-8*size)&63)<<lengthBits | uint64(min(len(value)-offset, size+1))
			words[i] = (key^flip)<<(s.rowBits&63) | words[i]&mask
		}
		return true
	})
	s.sort(words, s.spare[from:to], false)
	s.breakTies(from, to, at.field, func(key uint64) place {
		if int((key^flip)%(1<<lengthBits)) > size {
			return place{at.field, offset + size, at.depth + 1}
		}
		return at.nextField()
	})
}

// sharedBytes returns how many bytes the strings of words all start with, which is at least known.
func (s *sorter) sharedBytes(key *column.Vector, words []uint64, known int) (shared int, allEqual bool) {
	first := key.StringAt(int(words[0] & s.rowMask()))[known:]
	shared, allEqual = len(first), true
	s.eachText(key, words[1:], func(_ []uint64, values []string) bool {
		for _, value := range values {
			other := value[known:]
			if len(other) < shared || other[:shared] != first[:shared] {
				same := 0
				for same < min(len(other), shared) && other[same] == first[same] {
					same++
				}
				shared, allEqual = same, false
			}
			if allEqual = allEqual && len(other) == shared; shared == 0 && !allEqual {
				return false
			}
		}
		return true
	})
	return known + shared, allEqual
}

func (s *sorter) byComparing(from, to int, at place) {
	f, words, mask := &s.fields[at.field], s.words, s.rowMask()
	compare := func(a, b uint64) int {
		if f.descending {
			a, b = b, a
		}
		return column.Compare(f.key, int(a&mask), f.key, int(b&mask))
	}
	slices.SortStableFunc(words[from:to], compare)
	for start := from; start < to && at.field+1 < len(s.fields); {
		end := start + 1
		for end < to && compare(words[start], words[end]) == 0 {
			end++
		}
		s.byField(start, end, at.nextField())
		start = end
	}
}
