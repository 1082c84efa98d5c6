package window

import (
	"math"
	"math/bits"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// The commonest aggregates need no tree while frames only move forward: each follows from the one before.

func movesForward(frames []run) bool {
	for i := 1; i < len(frames); i++ {
		if frames[i].start < frames[i-1].start || frames[i].end < frames[i-1].end {
			return false
		}
	}
	return true
}

// pickedRows gives the row whose value is each frame's result, or -1 for NULL. It returns nil unless call picks one.
func (c callSite) pickedRows(call *expr.AggregateCall, frames []run, reads int) []int32 {
	name := expr.BuiltinName(call.Function)
	first, last := name == "first" || name == "first_value", name == "last" || name == "last_value"
	switch {
	case name == "min" && reads > c.rows:
		return c.extremeRows(frames, -1)
	case name == "max" && reads > c.rows:
		return c.extremeRows(frames, 1)
	case !first && !last:
		return nil
	}
	ignoreNulls, _ := define.Literal[bool](call.Args[len(call.Args)-1])
	rows, counted := memory.Make[int32](c.arena, len(frames)), c.counted(call.IgnoreNulls || ignoreNulls && len(call.Args) == 2)
	for i, frame := range frames {
		if first {
			rows[i] = counted.step(frame.start, 0, frame)
		} else {
			rows[i] = counted.step(frame.end, -1, frame)
		}
	}
	return rows
}

// pickedByRow replaces the frame of each row by what was picked for it.
func pickedByRow(picked, frames []int32) []int32 {
	if frames == nil {
		return picked
	}
	for row, frame := range frames {
		frames[row] = picked[frame]
	}
	return frames
}

// extremeRows gives the row of each frame's least value for a sign of -1, and of its greatest for 1; or -1 if it has none.
func (c callSite) extremeRows(frames []run, sign int) []int32 {
	v := c.args[0]
	compare := column.Comparer(v, v)
	// queue lists the rows that no later one has beaten, so the best is its first.
	rows, queue := memory.Make[int32](c.arena, len(frames)), memory.Make[int32](c.arena, c.rows)
	first, end, next := 0, 0, int32(0)
	for i, frame := range frames {
		for first < end && queue[first] < frame.start {
			first++
		}
		for next = max(next, frame.start); next < frame.end; next++ {
			if v.IsNull(int(next)) {
				continue
			}
			for end > first && sign*compare(int(next), int(queue[end-1])) > 0 {
				end--
			}
			queue[end], end = next, end+1
		}
		if rows[i] = -1; first < end {
			rows[i] = queue[first]
		}
	}
	return rows
}

// slider gives the states of a count, a sum or a mean for frames, a batch of them after another.
type slider struct {
	signature *expr.Signature
	valid     column.Bitmap
	// At most one of these is set.
	ints   []int64
	floats []float64
	// The totals are those of the rows of latest.
	latest       run
	count, total int64
	floatTotal   float64
}

// floatReads is how many times each float may be added, on average, before a tree is quicker.
const floatReads = 64

// newSlider returns nil unless the call is one that it can compute.
func (f *framed) newSlider(frames []run) *slider {
	name := expr.BuiltinName(f.call.Function)
	if len(f.args) != 1 || name != "count" && name != "sum" && name != "avg" && name != "mean" {
		return nil
	}
	v := f.args[0]
	sl := &slider{signature: &f.call.Signature, valid: v.Valid}
	switch {
	case name == "count":
	case v.Class() == column.Floats:
		// Taking a float away again would round differently, so a frame with a new start is added anew.
		reads := 0
		for i, frame := range frames {
			if i == 0 || frame.start != frames[i-1].start {
				reads += int(frame.len())
			}
		}
		if reads > floatReads*f.rows {
			return nil
		}
		sl.floats = readAll(f.arena, v, (*column.Vector).Float64s)
	case v.IsNarrow() && cannotOverflow(v):
		sl.ints = readAll(f.arena, v, (*column.Vector).Int64s)
	default:
		return nil
	}
	return sl
}

func cannotOverflow(v *column.Vector) bool {
	v = v.WithBounds(new(column.Scratch))
	overflow, most := bits.Mul64(max(uint64(max(v.Max, 0)), uint64(-min(v.Min, 0))), uint64(v.Len))
	return overflow == 0 && most <= math.MaxInt64
}

// readAll gives zero for a NULL.
func readAll[T int64 | float64](arena *memory.Arena, v *column.Vector, read func(*column.Vector, *column.Scratch) []T) []T {
	values := memory.Make[T](arena, v.Len)
	var s column.Scratch
	for from := 0; from < v.Len; from += column.BatchRows {
		s.Reset()
		copy(values[from:], read(v.Slice(from, min(from+column.BatchRows, v.Len), &s), &s))
	}
	column.ZeroNulls(values, v.Valid)
	return values
}

// merge makes each of frames a group of accumulator.
func (sl *slider) merge(accumulator aggregate.Accumulator, frames []run, s *column.Scratch) error {
	var states []*column.Vector
	if sl.ints != nil {
		states = append(states, column.Of(sl.signature.State[0].DataType, sl.intTotals(frames, s), nil, s))
	} else if sl.floats != nil {
		states = append(states, column.Of(types.Double, sl.floatTotals(frames, s), nil, s))
	}
	states = append(states, column.Of(types.Long, sl.counts(frames, s), nil, s))
	sl.latest = frames[len(frames)-1]
	return accumulator.(aggregate.Merger).Merge(aggregate.Rows{Len: len(frames), Groups: s.Sequence(0, len(frames))}, states, s)
}

func (sl *slider) counts(frames []run, s *column.Scratch) []int64 {
	counts, count, latest, valid := column.Alloc[int64](s, len(frames)), sl.count, sl.latest, sl.valid
	for i, frame := range frames {
		if valid == nil {
			counts[i] = int64(frame.len())
			continue
		}
		for row := latest.end; row < frame.end; row++ {
			count += int64(valid[row>>6] >> (uint(row) & 63) & 1)
		}
		for row := latest.start; row < frame.start; row++ {
			count -= int64(valid[row>>6] >> (uint(row) & 63) & 1)
		}
		counts[i], latest = count, frame
	}
	sl.count = count
	return counts
}

func (sl *slider) intTotals(frames []run, s *column.Scratch) []int64 {
	totals, total, latest := column.Alloc[int64](s, len(frames)), sl.total, sl.latest
	for i, frame := range frames {
		for _, value := range sl.ints[latest.end:frame.end] {
			total += value
		}
		for _, value := range sl.ints[latest.start:frame.start] {
			total -= value
		}
		totals[i], latest = total, frame
	}
	sl.total = total
	return totals
}

func (sl *slider) floatTotals(frames []run, s *column.Scratch) []float64 {
	totals, total, latest := column.Alloc[float64](s, len(frames)), sl.floatTotal, sl.latest
	for i, frame := range frames {
		if frame.start != latest.start {
			total, latest.end = 0, frame.start
		}
		for _, value := range sl.floats[latest.end:frame.end] {
			total += value
		}
		totals[i], latest = total, frame
	}
	sl.floatTotal = total
	return totals
}
