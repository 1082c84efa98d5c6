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
	// null stands for NULL once the lane is nullable. No key has it as a value.
	nullable bool
	null     int64
	// widenings counts how often the range has grown.
	widenings int
}

func (r laneRange) span() uint64 { return uint64(r.high - r.low) }

func (r laneRange) varies() bool { return r.span() > 0 || r.nullable }

// first is the least of the values that are packed, which is that of NULL if there is one.
func (r laneRange) first() int64 {
	if r.nullable {
		return r.low - 1
	}
	return r.low
}

// widen makes room for a lane. The bounds of scattered keys settle at once, so a range grows by a
// little at first. After that it at least doubles, so that it seldom has to.
func (r *laneRange) widen(l lane) {
	r.nullable = r.nullable || l.valid != nil
	if l.low >= r.low && l.high <= r.high {
		return
	}
	spare := int64(min(r.span(), math.MaxInt64))
	if r.widenings++; r.widenings <= 2 {
		spare /= 16
	}
	if l.low < r.low {
		r.low = min(l.low, r.low-spare)
	}
	if l.high > r.high {
		r.high = max(l.high, r.high+spare)
	}
}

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
		if r := l.ranges[i]; lane.low < r.low || lane.high > r.high || lane.valid != nil && !r.nullable {
			return false
		}
	}
	return true
}

func (l *layout) widen(lanes []lane) {
	for i, lane := range lanes {
		if i == len(l.ranges) {
			l.ranges = append(l.ranges, laneRange{low: lane.low, high: lane.high})
		}
		l.ranges[i].widen(lane)
	}
	l.pack()
}

func (l *layout) pack() {
	l.size, l.exact = 1, true
	for i, r := range l.ranges {
		l.ranges[i].stride = l.size
		overflow, size := bits.Mul64(l.size, uint64(r.high-r.first())+1)
		if l.size = size; overflow != 0 || r.first() > r.low {
			l.size = 0
		}
	}
	if l.size != 0 {
		return
	}
	varying := 0
	for i := range l.ranges {
		if r := &l.ranges[i]; r.varies() {
			r.low, r.high = math.MinInt64, math.MaxInt64
			varying++
		}
	}
	l.exact = varying == 1
}

// fillNulls gives the rows under nulls the value that stands for NULL.
func (l *layout) fillNulls(lanes []lane, s *column.Scratch) {
	for i, r := range l.ranges {
		lanes[i].values = lanes[i].filled(r.null, s)
	}
}

// words gives a word for each row. Those of rows outside the ranges mean nothing.
func (l *layout) words(lanes []lane, rows int, s *column.Scratch) []uint64 {
	words, first := column.Alloc[uint64](s, rows), true
	for i, r := range l.ranges {
		if !r.varies() {
			continue
		}
		values := lanes[i].orZeros(rows, s)[:len(words)]
		switch {
		case first:
			// The first lane that varies has a stride of 1.
			simd.Affine(memory.Cast[int64](words), simd.Of(values), 1, -r.first())
		case l.size == 0:
			for row, value := range values {
				words[row] = mix(mix(words[row]+l.seed)) + uint64(value)
			}
		default:
			scaled := column.Alloc[int64](s, rows)
			simd.Affine(scaled, simd.Of(values), int64(r.stride), -r.first()*int64(r.stride))
			simd.Sum(memory.Cast[int64](words), memory.Cast[int64](words), simd.Of(scaled), 1)
		}
		first = false
	}
	if first {
		clear(words)
	}
	return words
}

// markOutside sets to -1 the ids of rows with a value, or a NULL, that no key has room for.
func (l *layout) markOutside(ids []int32, lanes []lane, s *column.Scratch) {
	for i, r := range l.ranges {
		lane := lanes[i]
		if lane.low < r.low || lane.high > r.high {
			column.FillNulls(ids, lane.within(r.low, r.high, len(ids), s), -1)
		}
		if !r.nullable {
			column.FillNulls(ids, lane.valid, -1)
		} else if l.size == 0 {
			column.FillNulls(ids, lane.without(r.null, s), -1)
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
