package sorting

import (
	"context"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

const (
	// maxDepth stops strings that keep differing one at a time from nesting calls without end.
	maxDepth = 64
	// leastBits is the smallest part of a field that is worth reading to fill a word.
	leastBits = 8
	readRows  = 512
)

// Sort returns the rows of keys in order, equal ones as they came. It packs as many keys
// as their ranges allow into a word, sorts by that, and goes on to the rest only among rows that tie.
func (o Order) Sort(ctx context.Context, arena *memory.Arena, keys []*column.Vector) ([]int32, error) {
	count := keys[0].Len
	rows := memory.Make[int32](arena, count)
	for i := range rows {
		rows[i] = int32(i)
	}
	working := arena.Pool().NewArena()
	defer working.Free()
	s := &sorter{ctx: ctx}
	for i, key := range keys {
		fields, err := fieldsOf(ctx, working, key, o[i])
		if err != nil {
			return nil, err
		}
		s.fields = append(s.fields, fields...)
	}
	s.dropOrderedFields(rows)
	s.all = entries{memory.Make[uint64](working, count), rows}
	s.spare = entries{memory.Make[uint64](working, count), memory.Make[int32](working, count)}
	s.byField(0, count, 0)
	return rows, context.Cause(ctx)
}

type sorter struct {
	radixSorter
	ctx        context.Context
	fields     []field
	all, spare entries
	numbers    [readRows]uint64
	scratch    column.Scratch
}

// dropOrderedFields leaves out the last fields if the rows come in their order, as they often do in time. The sort is stable.
func (s *sorter) dropOrderedFields(rows []int32) {
	for len(s.fields) > 0 && s.fields[len(s.fields)-1].bits > 0 {
		f := &s.fields[len(s.fields)-1]
		var words [readRows]uint64
		for from := 0; from+1 < len(rows); from += readRows - 1 {
			piece := rows[from:min(from+readRows, len(rows))]
			clear(words[:])
			if f.appendTo(words[:len(piece)], s.numbers[:len(piece)], piece, f.bits); !slices.IsSorted(words[:len(piece)]) {
				return
			}
		}
		s.fields = s.fields[:len(s.fields)-1]
	}
}

// byField sorts the rows from and up to those given, which tie on the fields before k.
func (s *sorter) byField(from, to, k int) {
	if to-from < 2 || k == len(s.fields) || to-from > readRows && s.ctx.Err() != nil {
		return
	}
	switch f := &s.fields[k]; {
	case f.bits > 0:
		s.byNumbers(from, to, k)
	case f.key.IsNull(int(s.all.rows[from])):
		s.byField(from, to, k+1)
	case f.key.Class() == column.Strings:
		s.byText(from, to, k, 0, 0)
	default:
		s.byComparing(from, to, k)
	}
}

func (s *sorter) byNumbers(from, to, k int) {
	next, used := k, 0
	for ; next < len(s.fields) && s.fields[next].bits > 0 && used+s.fields[next].bits <= 64; next++ {
		used += s.fields[next].bits
	}
	partly := next < len(s.fields) && s.fields[next].bits > 0 && used > 1 && 64-used >= leastBits
	for start := from; start < to; start += readRows {
		piece := s.all.slice(start, min(start+readRows, to))
		numbers := s.numbers[:len(piece.words)]
		clear(piece.words)
		for i := k; i < next; i++ {
			s.fields[i].appendTo(piece.words, numbers, piece.rows, s.fields[i].bits)
		}
		if partly {
			s.fields[next].appendTo(piece.words, numbers, piece.rows, 64-used)
		}
	}
	s.sort(s.all.slice(from, to), s.spare.slice(from, to), false)
	for start := from; start < to && next < len(s.fields); {
		end := s.endOfTies(start, to)
		if end-start > 1 {
			s.byField(start, end, next)
		}
		start = end
	}
}

func (s *sorter) endOfTies(start, to int) int {
	words, end := s.all.words[:to], start+1
	for end < to && words[end] == words[start] {
		end++
	}
	return end
}

// byText sorts rows whose strings share the bytes before offset.
func (s *sorter) byText(from, to, k, offset, depth int) {
	if depth > maxDepth {
		s.byComparing(from, to, k)
		return
	}
	key, run := s.fields[k].key, s.all.slice(from, to)
	offset, allEqual := sharedBytes(key, run.rows, offset)
	if allEqual || to-from > readRows && s.ctx.Err() != nil {
		s.byField(from, to, k+1)
		return
	}
	var flip uint64
	if s.fields[k].descending {
		flip = ^flip
	}
	for i, row := range run.rows {
		run.words[i] = stringWord(key.StringAt(int(row))[offset:]) ^ flip
	}
	s.sort(run, s.spare.slice(from, to), false)
	for start, fetched := from, from; start < to; {
		if to-from > readRows && start >= fetched-readRows/2 {
			fetched = s.fetchTies(key, max(start, fetched), to)
		}
		end := s.endOfTies(start, to)
		switch {
		case end-start == 1:
		case byte(s.all.words[start]^flip) > wordBytes:
			s.byText(start, end, k, offset+wordBytes, depth+1)
		default:
			s.byField(start, end, k+1)
		}
		start = end
	}
}

// fetchTies starts to fetch the strings of those of the next rows that tie with a neighbour, and returns where it stopped.
func (s *sorter) fetchTies(key *column.Vector, from, to int) int {
	s.scratch.Reset()
	end, words := min(from+readRows, to), s.all.words
	tied := column.Alloc[int32](&s.scratch, readRows)[:0]
	for i := from; i < end; i++ {
		if i+1 < to && words[i] == words[i+1] || i > from && words[i] == words[i-1] {
			tied = append(tied, s.all.rows[i])
		}
	}
	column.Prefetch(key.Take(tied, &s.scratch).Strings(&s.scratch), &s.scratch)
	return end
}

// sharedBytes returns how many bytes the strings of rows all start with, which is at least known.
func sharedBytes(key *column.Vector, rows []int32, known int) (shared int, allEqual bool) {
	first := key.StringAt(int(rows[0]))[known:]
	shared, allEqual = len(first), true
	for _, row := range rows[1:] {
		other := key.StringAt(int(row))[known:]
		if len(other) < shared || other[:shared] != first[:shared] {
			same := 0
			for same < min(len(other), shared) && other[same] == first[same] {
				same++
			}
			shared, allEqual = same, false
		}
		if allEqual = allEqual && len(other) == shared; shared == 0 && !allEqual {
			break
		}
	}
	return known + shared, allEqual
}

func (s *sorter) byComparing(from, to, k int) {
	f, rows := &s.fields[k], s.all.rows
	compare := func(a, b int32) int {
		if f.descending {
			a, b = b, a
		}
		return column.Compare(f.key, int(a), f.key, int(b))
	}
	slices.SortStableFunc(rows[from:to], compare)
	for start := from; start < to && k+1 < len(s.fields); {
		end := start + 1
		for end < to && compare(rows[start], rows[end]) == 0 {
			end++
		}
		s.byField(start, end, k+1)
		start = end
	}
}
