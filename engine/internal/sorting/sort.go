package sorting

import (
	"context"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

const (
	// Runs this short are sorted by comparing rows.
	shortRun = 6
	// maxDepth stops strings with a long common start from nesting calls without end.
	maxDepth = 64
)

// Sort returns the rows of keys in order, equal ones as they came. It sorts by
// one word of one key at a time, and goes on to the next only among rows that tie.
func (o Order) Sort(ctx context.Context, arena *memory.Arena, keys []*column.Vector) ([]int32, error) {
	count := keys[0].Len
	rows := memory.Make[int32](arena, count)
	for i := range rows {
		rows[i] = int32(i)
	}
	working := arena.Pool().NewArena()
	defer working.Free()
	s := &sorter{
		ctx: ctx, order: o, keys: slices.Clone(keys), rows: rows,
		words:      memory.Make[uint64](working, count),
		spareWords: memory.Make[uint64](working, count),
		spareRows:  memory.Make[int32](working, count),
	}
	for i, key := range keys {
		if key.Encoding == column.Dictionary && key.Base.Len < count/2 {
			ranked, err := ranks(ctx, working, key)
			if err != nil {
				return nil, err
			}
			s.keys[i] = ranked
		}
	}
	s.byKey(0, count, 0)
	return rows, context.Cause(ctx)
}

// ranks replaces a dictionary's values by their positions in ascending order.
func ranks(ctx context.Context, arena *memory.Arena, key *column.Vector) (*column.Vector, error) {
	base := new(*key.Base)
	base.Valid = nil
	sorted, err := Order{{}}.Sort(ctx, arena, []*column.Vector{base})
	if err != nil {
		return nil, err
	}
	positions := memory.MakeZeroed[int32](arena, base.Len)
	for i := 1; i < len(sorted); i++ {
		positions[sorted[i]] = positions[sorted[i-1]] + int32(column.Compare(base, int(sorted[i]), base, int(sorted[i-1])))
	}
	var s column.Scratch
	return key.WithBase(column.Of(types.Integer, positions, nil, &s), &s), nil
}

type sorter struct {
	ctx               context.Context
	order             Order
	keys              []*column.Vector
	rows, spareRows   []int32
	words, spareWords []uint64
	scratch           column.Scratch
}

// byKey sorts rows[from:to], which tie on the keys before k.
func (s *sorter) byKey(from, to, k int) {
	switch {
	case to-from < 2 || k == len(s.keys):
	case s.keys[k].Valid == nil || to-from <= shortRun:
		s.byWord(from, to, k, 0)
	case s.order[k].NullsFirst:
		middle := s.split(from, to, s.keys[k].Valid, false)
		s.byKey(from, middle, k+1)
		s.byWord(middle, to, k, 0)
	default:
		middle := s.split(from, to, s.keys[k].Valid, true)
		s.byWord(from, middle, k, 0)
		s.byKey(middle, to, k+1)
	}
}

// split moves the rows whose bit equals first to the front, and returns where they end.
func (s *sorter) split(from, to int, bits column.Bitmap, first bool) int {
	middle, later := from, s.spareRows[:0]
	for _, row := range s.rows[from:to] {
		if bits.Get(int(row)) == first {
			s.rows[middle] = row
			middle++
		} else {
			later = append(later, row)
		}
	}
	copy(s.rows[middle:], later)
	return middle
}

// byWord sorts rows[from:to], which also tie on the words of key k before depth.
func (s *sorter) byWord(from, to, k, depth int) {
	key := s.keys[k]
	if to-from <= shortRun || depth > maxDepth || key.Type.Kind().IsNested() {
		slices.SortStableFunc(s.rows[from:to], func(a, b int32) int {
			return s.order[k:].Compare(s.keys[k:], int(a), s.keys[k:], int(b))
		})
		return
	}
	for start := from; start < to; start += column.BatchRows {
		if s.ctx.Err() != nil {
			return
		}
		s.scratch.Reset()
		end := min(start+column.BatchRows, to)
		readWords(s.words[start:end], key.Take(s.rows[start:end], &s.scratch), depth, &s.scratch)
	}
	var flip uint64
	if s.order[k].Descending {
		invert(s.words[from:to])
		flip = ^flip
	}
	radixSort(s.words[from:to], s.rows[from:to], s.spareWords[from:to], s.spareRows[from:to])
	for start, end := from, from; start < to; start = end {
		word := s.words[start]
		for end < to && s.words[end] == word {
			end++
		}
		switch {
		case end-start == 1:
		case hasNextWord(key, depth, word^flip):
			s.byWord(start, end, k, depth+1)
		default:
			s.byKey(start, end, k+1)
		}
	}
}
