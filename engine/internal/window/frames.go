package window

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
)

// distinctFrames returns the frames without repeats, and which of them each row has: nil if each has its own.
func (c callSite) distinctFrames() (distinct []run, rows []int32, err error) {
	if frame := c.window.Frame; frame.Lower.Kind == expr.UnboundedPreceding && frame.Upper.Kind == expr.UnboundedFollowing {
		distinct, rows = memory.Make[run](c.arena, len(c.partitions))[:0], memory.Make[int32](c.arena, c.rows)
		for partition := range c.partitionRuns() {
			for row := partition.start; row < partition.end; row++ {
				rows[row] = int32(len(distinct))
			}
			distinct = append(distinct, partition)
		}
		return distinct, rows, nil
	}
	frames, err := c.frames()
	repeats := 0
	for row := 1; row < len(frames); row++ {
		if frames[row] == frames[row-1] {
			repeats++
		}
	}
	if repeats == 0 {
		return frames, nil, err
	}
	distinct, rows = frames[:0], memory.Make[int32](c.arena, c.rows)
	for row, frame := range frames {
		if row == 0 || frame != distinct[len(distinct)-1] {
			distinct = append(distinct, frame)
		}
		rows[row] = int32(len(distinct) - 1)
	}
	return distinct, rows, nil
}

// frames returns the rows that each row's frame holds.
func (c callSite) frames() ([]run, error) {
	frame, keys := c.window.Frame, c.boundKeys
	frames := memory.Make[run](c.arena, c.rows)
	for past, bound := range []expr.Bound{frame.Lower, frame.Upper} {
		// Each row's start or end is every other one of these.
		bounds := memory.Cast[int32](frames)[past:]
		if bound.Key != nil {
			c.rangeBounds(bounds, keys[0], past)
			keys = keys[1:]
		} else if err := c.plainBounds(bounds, bound, past); err != nil {
			return nil, err
		}
	}
	for row := range frames {
		frames[row].end = max(frames[row].start, frames[row].end)
	}
	return frames, nil
}

// plainBounds finds a bound that needs no sort key. past is 1 for a frame's end, and 0 for its start.
func (c callSite) plainBounds(bounds []int32, bound expr.Bound, past int) (err error) {
	runs, offset := c.partitions, int64(0)
	switch {
	case bound.Kind == expr.UnboundedPreceding:
		offset = -math.MaxUint32
	case bound.Kind == expr.UnboundedFollowing:
		offset = math.MaxUint32
	case c.window.Frame.Range:
		runs, offset = c.peers(), math.MaxUint32*int64(2*past-1)
	case bound.Offset != nil:
		if offset, err = constantInt(bound.Offset); bound.Kind == expr.Preceding {
			offset = -offset
		}
	}
	for i := 1; i < len(runs); i++ {
		start, end := int64(runs[i-1]), int64(runs[i])
		for row := start; row < end; row++ {
			bounds[2*row] = int32(min(max(row+offset+int64(past), start), end))
		}
	}
	return err
}

// constantInt evaluates a count of rows, cut to what a partition can hold. NULL gives zero.
func constantInt(e expr.Expr) (int64, error) {
	value, err := eval.Constant(e, &eval.Env{})
	count, _ := value.(int64)
	return min(max(count, math.MinInt32), math.MaxInt32), err
}

// rangeBounds finds the first row whose sort key has reached, or if past is 1 passed, each row's limit.
func (c callSite) rangeBounds(bounds []int32, limits *column.Vector, past int) {
	compare := sorting.Order(c.window.OrderBy[:1]).Comparer(c.orderKeys, []*column.Vector{limits})
	for partition := range c.partitionRuns() {
		start, end := int(partition.start), int(partition.end)
		for row, cursor := start, start; row < end; row++ {
			// A limit can step back, as when a month is added to the end of one.
			for cursor > start && compare(cursor-1, row) >= past {
				cursor--
			}
			for cursor < end && compare(cursor, row) < past {
				cursor++
			}
			bounds[2*row] = int32(cursor)
		}
	}
}
