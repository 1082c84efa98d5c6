package scan

import (
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Share returns where part number part of parts starts among total things, as Spark cuts them.
func Share(total uint64, part, parts int) uint64 {
	high, low := bits.Mul64(total, uint64(part))
	start, _ := bits.Div64(high, low, uint64(parts))
	return start
}

// Count returns a vector of that many numbers of a range.
func Count(first, step int64, rows int, s *column.Scratch) *column.Vector {
	values, last := column.Alloc[int64](s, rows), first-step
	for i := range values {
		last += step
		values[i] = last
	}
	numbers := column.Of(types.Long, values, nil, s)
	numbers.Bounded, numbers.Min, numbers.Max = true, min(first, last), max(first, last)
	return numbers
}
