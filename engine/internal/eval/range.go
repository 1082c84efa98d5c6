package eval

import (
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// interval is the integers from low to high. Floats take part through column.FloatKey.
type interval struct{ low, high int64 }

var emptyInterval = interval{low: 1, high: 0}

// satisfying returns the x for which "x op key" holds.
func satisfying(op expr.ComparisonOp, key int64) interval {
	switch {
	case op == expr.Le:
		return interval{math.MinInt64, key}
	case op == expr.Ge:
		return interval{key, math.MaxInt64}
	case op == expr.Lt && key > math.MinInt64:
		return interval{math.MinInt64, key - 1}
	case op == expr.Gt && key < math.MaxInt64:
		return interval{key + 1, math.MaxInt64}
	case op == expr.Lt, op == expr.Gt:
		return emptyInterval
	}
	return interval{key, key}
}

// keyOf gives the place of a number among the integers, if it has one.
func keyOf(value types.Value) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, true
	case float64:
		return column.FloatKey(value), true
	case types.Int128:
		// The ends of the range stand for all that lies beyond them.
		key := int64(value.Lo)
		return key, value.IsInt64() && key != math.MinInt64 && key != math.MaxInt64
	}
	return 0, false
}

// useRange makes n a test of whether operand is in r.
func (n *node) useRange(operand *node, r interval) {
	n.args, n.within, n.swift = []*node{operand}, &r, true
	n.use("in_range", func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		return column.OfBools(r.test(args[0], s), rows, args[0].Valid, s), nil
	})
}

// fuseRanges joins the conjuncts that compare one operand with constants, where no guard lies between them.
func fuseRanges(conjuncts []*node) []*node {
	fused := make([]*node, 0, len(conjuncts))
	fence := 0
	for _, n := range conjuncts {
		at := -1
		if n.within != nil {
			at = slices.IndexFunc(fused[fence:], func(other *node) bool { return other.within != nil && other.args[0] == n.args[0] })
		}
		if at < 0 {
			if n.needsGuard() {
				fence = len(fused)
			}
			fused = append(fused, n)
			continue
		}
		other := fused[fence+at]
		both := newNode(&expr.And{Left: other.source, Right: n.source}, n.args)
		both.useRange(n.args[0], interval{max(other.within.low, n.within.low), min(other.within.high, n.within.high)})
		fused[fence+at] = both
	}
	return fused
}

// test gives the rows of a vector of numbers that are in r.
func (r interval) test(v *column.Vector, s *column.Scratch) column.Bitmap {
	switch {
	case v.Class() == column.Floats:
		return r.testFloats(v.Float64s(s), s)
	case !v.IsNarrow():
		values := v.Int128s(s)
		return column.Test(v.Len, nil, s, func(row int) bool {
			key := int64(values[row].Lo)
			if !values[row].IsInt64() {
				key = math.MaxInt64 ^ values[row].Hi>>63
			}
			return key >= r.low && key <= r.high
		})
	case v.Bounded && v.Min >= r.low && v.Max <= r.high:
		return s.Bitmap(v.Len, true)
	case v.Bounded && (v.Max < r.low || v.Min > r.high):
		return s.Bitmap(v.Len, false)
	}
	bits := newBitmap(v.Len, s)
	simd.Range(bits, integers(v, s), r.low, r.high)
	return bits
}

func (r interval) testFloats(values []float64, s *column.Scratch) column.Bitmap {
	least, most := column.FloatKey(math.Inf(-1)), column.FloatKey(math.Inf(1))
	if r.high == math.MaxInt64 {
		// NaN is in the range, and the processor finds it in none: test for the rest.
		return satisfying(expr.Lt, r.low).testFloats(values, s).Not(len(values), s)
	}
	if r.high == -1 {
		r.high-- // The key of no value: it would come back as -0.0, which equals 0.0.
	}
	if r.low, r.high = max(r.low, least), min(r.high, most); r.low > r.high {
		return s.Bitmap(len(values), false)
	}
	bits := newBitmap(len(values), s)
	simd.FloatRange(bits, values, column.FloatOfKey(r.low), column.FloatOfKey(r.high))
	return bits
}
