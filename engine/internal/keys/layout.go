package keys

import (
	"math"
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

// laneRange is the values that a table has room for in one lane.
type laneRange struct {
	low, high int64
	stride    uint64
}

func (r laneRange) span() uint64 { return uint64(r.high - r.low) }

// layout turns the lanes of a key into one word: a packing of them if their
// ranges fit in one, and else a hash.
type layout struct {
	ranges []laneRange
	// size is the number of packed words, or zero if keys are hashed.
	size uint64
	// exact says that equal words mean equal keys.
	exact bool
	seed  uint64
}

func (l *layout) covers(lanes []lane) bool {
	if l.ranges == nil {
		return false
	}
	for i, lane := range lanes {
		if lane.low < l.ranges[i].low || lane.high > l.ranges[i].high {
			return false
		}
	}
	return true
}

// widen makes room for lanes. A range that has to grow at least doubles, so that it seldom does.
func (l *layout) widen(lanes []lane) {
	first := l.ranges == nil
	if first {
		l.ranges = make([]laneRange, len(lanes))
	}
	for i, lane := range lanes {
		r := &l.ranges[i]
		if first {
			r.low, r.high = lane.low, lane.high
			continue
		}
		spare := int64(min(r.span(), math.MaxInt64))
		if lane.low < r.low {
			r.low = min(lane.low, r.low-spare)
		}
		if lane.high > r.high {
			r.high = max(lane.high, r.high+spare)
		}
	}
	l.pack()
}

func (l *layout) pack() {
	l.size, l.exact = 1, true
	for i := range l.ranges {
		l.ranges[i].stride = l.size
		overflow, size := bits.Mul64(l.size, l.ranges[i].span()+1)
		if l.size = size; overflow != 0 {
			l.size = 0
		}
	}
	if l.size != 0 {
		return
	}
	varying := 0
	for i, r := range l.ranges {
		if r.span() > 0 {
			l.ranges[i] = laneRange{low: math.MinInt64, high: math.MaxInt64}
			varying++
		}
	}
	l.exact = varying == 1
}

// words gives a word for each row. Those of rows outside the ranges mean nothing.
func (l *layout) words(lanes []lane, rows int, s *column.Scratch) []uint64 {
	words, first := column.Alloc[uint64](s, rows), true
	for i, r := range l.ranges {
		if r.span() == 0 {
			continue
		}
		values := lanes[i].orZeros(rows, s)[:len(words)]
		switch {
		case first:
			// The first lane that varies has a stride of 1.
			simd.Affine(memory.Cast[int64](words), simd.Of(values), 1, -r.low)
		case l.size == 0:
			for row, value := range values {
				words[row] = mix(mix(words[row]+l.seed)) + uint64(value)
			}
		default:
			scaled := column.Alloc[int64](s, rows)
			simd.Affine(scaled, simd.Of(values), int64(r.stride), -r.low*int64(r.stride))
			simd.Sum(memory.Cast[int64](words), memory.Cast[int64](words), simd.Of(scaled), 1)
		}
		first = false
	}
	if first {
		clear(words)
	}
	return words
}

// markOutside sets to -1 the ids of rows that lie outside the ranges.
func (l *layout) markOutside(ids []int32, lanes []lane, s *column.Scratch) {
	for i, r := range l.ranges {
		if lanes[i].low >= r.low && lanes[i].high <= r.high {
			continue
		}
		span := r.span()
		for row, value := range lanes[i].orZeros(len(ids), s) {
			_, outside := bits.Sub64(span, uint64(value-r.low), 0)
			ids[row] |= -int32(outside)
		}
	}
}

func (l lane) orZeros(rows int, s *column.Scratch) []int64 {
	if l.values != nil {
		return l.values
	}
	values := column.Alloc[int64](s, rows)
	clear(values)
	return values
}
