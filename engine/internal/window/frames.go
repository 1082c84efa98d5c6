package window

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
)

// frames returns the rows that each row's frame holds.
func (c callSite) frames() ([]run, error) {
	frame, keys := c.window.Frame, c.boundKeys
	var finders [2]boundFinder
	for i, bound := range []expr.Bound{frame.Lower, frame.Upper} {
		var err error
		if bound.Key != nil {
			finders[i], keys = c.rangeBound(keys[0], i), keys[1:]
		} else if finders[i], err = plainBound(bound, frame.Range, int64(i)); err != nil {
			return nil, err
		}
	}
	frames := memory.Make[run](c.arena, c.rows)
	for partition, peers := range c.peerRuns() {
		for row := peers.start; row < peers.end; row++ {
			start := finders[0](partition, peers, row)
			frames[row] = run{start, max(start, finders[1](partition, peers, row))}
		}
	}
	return frames, nil
}

// boundFinder gives where a row's frame starts, or where it ends. It is called for the rows in order.
type boundFinder func(partition, peers run, row int32) int32

// plainBound finds a bound that needs no sort key. past is 1 for a frame's end, and 0 for its start.
func plainBound(bound expr.Bound, isRange bool, past int64) (boundFinder, error) {
	switch {
	case bound.Kind == expr.UnboundedPreceding:
		return func(partition, _ run, _ int32) int32 { return partition.start }, nil
	case bound.Kind == expr.UnboundedFollowing:
		return func(partition, _ run, _ int32) int32 { return partition.end }, nil
	case isRange:
		return func(_, peers run, _ int32) int32 { return [2]int32{peers.start, peers.end}[past] }, nil
	}
	var offset int64
	if bound.Offset != nil {
		var err error
		if offset, err = constantInt(bound.Offset); err != nil {
			return nil, err
		}
	}
	if bound.Kind == expr.Preceding {
		offset = -offset
	}
	return func(partition, _ run, row int32) int32 {
		return int32(min(max(int64(row)+offset+past, int64(partition.start)), int64(partition.end)))
	}, nil
}

// constantInt evaluates a count of rows, cut to what a partition can hold. NULL gives zero.
func constantInt(e expr.Expr) (int64, error) {
	value, err := eval.Constant(e, &eval.Env{})
	count, _ := value.(int64)
	return min(max(count, math.MinInt32), math.MaxInt32), err
}

// rangeBound finds the first row whose sort key has reached, or if past is 1 passed, each row's limit.
func (c callSite) rangeBound(limits *column.Vector, past int) boundFinder {
	order, limit := sorting.Order(c.window.OrderBy[:1]), []*column.Vector{limits}
	var cursor int32
	return func(partition, _ run, row int32) int32 {
		// A limit can step back, as when a month is added to the end of one.
		for cursor = max(cursor, partition.start); cursor > partition.start && order.Compare(c.orderKeys, int(cursor-1), limit, int(row)) >= past; {
			cursor--
		}
		for cursor < partition.end && order.Compare(c.orderKeys, int(cursor), limit, int(row)) < past {
			cursor++
		}
		return cursor
	}
}
