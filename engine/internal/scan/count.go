package scan

import (
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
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
	const seeds = 64
	values, last := column.Alloc[int64](s, rows), first+int64(rows-1)*step
	for i := range values[:min(rows, seeds)] {
		values[i] = first + int64(i)*step
	}
	for done := seeds; done < rows; done *= 2 {
		simd.Affine(values[done:min(rows, 2*done)], simd.Of(values), 1, int64(done)*step)
	}
	numbers := column.Of(types.Long, values, nil, s)
	numbers.Bounded, numbers.Min, numbers.Max = true, min(first, last), max(first, last)
	return numbers
}
