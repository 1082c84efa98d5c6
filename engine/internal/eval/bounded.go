package eval

import (
	"math"
	"time"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// boundedArithmetic computes in 64 bits without checks, when the bounds of its
// operands prove that no row overflows. That keeps most long decimals narrow too.
type boundedArithmetic struct {
	op     expr.ArithmeticOp
	result types.DataType
	limits interval
	// A sum is left*leftFactor + right*rightFactor, which aligns scales and subtracts.
	leftFactor, rightFactor int64
	// rounding, if not zero, divides a product that has more decimals than the result.
	rounding int64
}

// newBoundedArithmetic gives nil for an operator that is not such arithmetic.
func newBoundedArithmetic(e *expr.Arithmetic, zone *time.Location) *boundedArithmetic {
	left, right := e.Left.Type(), e.Right.Type()
	exact := func(t types.DataType) bool { return t.Kind().IsIntegral() || t.Kind() == types.Decimal }
	shiftsDate := e.Result == types.Date && right.Kind().IsIntegral()
	// Where the clocks never change, a day is a fixed number of microseconds.
	shiftsTime := right.Kind() == types.DayTimeInterval && (left == types.TimestampNTZ || left == types.Timestamp && zone == time.UTC)
	if !shiftsDate && !shiftsTime && (!exact(left) || !exact(right)) {
		return nil
	}
	x := &boundedArithmetic{op: e.Op, result: e.Result}
	x.limits.low, x.limits.high = cast.Limits(e.Result)
	leftShift, rightShift := cast.ScaleOf(e.Result)-cast.ScaleOf(left), cast.ScaleOf(e.Result)-cast.ScaleOf(right)
	switch e.Op {
	case expr.Add, expr.Subtract:
		if min(leftShift, rightShift) < 0 || max(leftShift, rightShift) > decimal.MaxInt64Digits {
			return nil
		}
		x.leftFactor, x.rightFactor = int64(decimal.Pow10(leftShift).Lo), int64(decimal.Pow10(rightShift).Lo)
		if e.Op == expr.Subtract {
			x.op, x.rightFactor = expr.Add, -x.rightFactor
		}
		return x
	case expr.Multiply:
		dropped := cast.ScaleOf(right) - leftShift
		if dropped < 0 || dropped > decimal.MaxInt64Digits {
			return nil
		}
		if dropped > 0 {
			x.rounding = int64(decimal.Pow10(dropped).Lo)
		}
		return x
	case expr.IntegralDivide, expr.Remainder:
		if leftShift == 0 && rightShift == 0 {
			return x
		}
	}
	return nil
}

// unbounded stands for a result that may overflow. Whatever is computed from it is unbounded too.
var unbounded = emptyInterval

func boundsOf(v *column.Vector) interval {
	if !v.IsNarrow() {
		return unbounded
	}
	low, high := v.LooseBounds()
	return interval{low, high}
}

func point(value int64) interval { return interval{value, value} }

func (r interval) plus(other interval) interval {
	low, lowOK := add(r.low, other.low)
	high, highOK := add(r.high, other.high)
	if !lowOK || !highOK || r == unbounded || other == unbounded {
		return unbounded
	}
	return interval{low, high}
}

func (r interval) times(other interval) interval {
	product := interval{math.MaxInt64, math.MinInt64}
	for _, corner := range [...][2]int64{{r.low, other.low}, {r.low, other.high}, {r.high, other.low}, {r.high, other.high}} {
		value, ok := multiply(corner[0], corner[1])
		if !ok || r == unbounded || other == unbounded {
			return unbounded
		}
		product = interval{min(product.low, value), max(product.high, value)}
	}
	return product
}

func (x *boundedArithmetic) holds(r interval) bool {
	return r != unbounded && r.low >= x.limits.low && r.high <= x.limits.high
}

func (x *boundedArithmetic) sumBounds(a, b interval) interval {
	return a.times(point(x.leftFactor)).plus(b.times(point(x.rightFactor)))
}

func (x *boundedArithmetic) vector(values []int64, bounds interval, valid column.Bitmap, s *column.Scratch) *column.Vector {
	v := column.Of(x.result, values, valid, s)
	v.Bounded, v.Min, v.Max = true, bounds.low, bounds.high
	return v
}

// apply gives nil if the bounds prove nothing.
func (x *boundedArithmetic) apply(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) *column.Vector {
	if x.op != expr.Add && x.op != expr.Multiply {
		return x.divide(a, b, valid, s)
	}
	left, right := boundsOf(a), boundsOf(b)
	bounds := x.sumBounds(left, right)
	if x.op == expr.Multiply {
		bounds = left.times(right)
	}
	if !x.holds(bounds) {
		return nil
	}
	out := column.Alloc[int64](s, a.Len)
	switch {
	case x.op == expr.Add:
		x.sum(out, a, b, left, right, s)
	case right.low == right.high:
		simd.Affine(out, integers(a, s), right.low, 0)
	case left.low == left.high:
		simd.Affine(out, integers(b, s), left.low, 0)
	default:
		simd.Product(out, integers(a, s), integers(b, s), 1, 0)
	}
	return x.rounded(out, bounds, valid, s)
}

// rounded is vector for values that may have more decimals than the result.
func (x *boundedArithmetic) rounded(values []int64, bounds interval, valid column.Bitmap, s *column.Scratch) *column.Vector {
	if x.rounding > 0 {
		simd.Quotients(values, values, x.rounding, true)
		bounds = interval{bounds.low/x.rounding - 1, bounds.high/x.rounding + 1}
	}
	return x.vector(values, bounds, valid, s)
}

func (x *boundedArithmetic) sum(out []int64, a, b *column.Vector, left, right interval, s *column.Scratch) {
	switch {
	case right.low == right.high:
		simd.Affine(out, integers(a, s), x.leftFactor, right.low*x.rightFactor)
	case left.low == left.high:
		simd.Affine(out, integers(b, s), x.rightFactor, left.low*x.leftFactor)
	case x.leftFactor == 1 && (x.rightFactor == 1 || x.rightFactor == -1):
		simd.Sum(out, a.Int64s(s), integers(b, s), x.rightFactor)
	default:
		scaled := column.Alloc[int64](s, len(out))
		simd.Affine(out, integers(a, s), x.leftFactor, 0)
		simd.Affine(scaled, integers(b, s), x.rightFactor, 0)
		simd.Sum(out, out, simd.Of(scaled), 1)
	}
}

// divide takes a positive constant divisor.
func (x *boundedArithmetic) divide(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) *column.Vector {
	if b.Encoding != column.Constant || !areNarrow(a, b) || b.IntAt(0) <= 0 {
		return nil
	}
	divisor, dividends, out := b.IntAt(0), boundsOf(a), column.Alloc[int64](s, a.Len)
	values := a.Int64s(s)[:len(out)]
	remainders := x.op != expr.IntegralDivide
	if dividends.low >= 0 && max(dividends.high, divisor) <= math.MaxInt32 {
		simd.SmallDivision(out, values, divisor, remainders)
	} else if simd.Quotients(out, values, divisor, false); remainders {
		for row, value := range values {
			out[row] = value - out[row]*divisor
		}
	}
	if !remainders {
		return x.vector(out, interval{dividends.low / divisor, dividends.high / divisor}, valid, s)
	}
	return x.vector(out, interval{max(min(dividends.low, 0), 1-divisor), min(max(dividends.high, 0), divisor-1)}, valid, s)
}

// fuseProduct turns a * (k ± b), for a literal k, into one pass over a and b.
func fuseProduct(n *node) {
	outer := n.arithmetic
	if outer.bounded == nil || outer.Op != expr.Multiply {
		return
	}
	for side := 1; side >= 0; side-- {
		factor, other := n.operands[side], n.operands[1-side]
		inner := factor.arithmetic
		if inner == nil || inner.bounded == nil || inner.bounded.op != expr.Add || inner.Try {
			continue
		}
		for at, operand := range factor.operands {
			sign := [...]int64{inner.bounded.rightFactor, inner.bounded.leftFactor}[at]
			if _, ok := keyOf(operand.literal()); ok && (sign == 1 || sign == -1) && (side == 1 || !other.mayFail) {
				n.args = []*node{other, factor.operands[0], factor.operands[1]}
				n.use("multiply_by_"+[...]string{"sum", "difference"}[inner.Op], fusedProduct(outer, inner, side, at))
				return
			}
		}
	}
}

// fusedProduct is the kernel for outer over a and inner, which is its operand on
// that side and has its constant at that place. Its arguments are a and inner's operands.
func fusedProduct(outer, inner *arithmetic, side, constant int) Kernel {
	factors := [...]int64{inner.bounded.leftFactor, inner.bounded.rightFactor}
	return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		a, k, b := args[0], args[1+constant], args[2-constant]
		sum := inner.bounded.sumBounds(boundsOf(args[1]), boundsOf(args[2]))
		if bounds := boundsOf(a).times(sum); inner.bounded.holds(sum) && outer.bounded.holds(bounds) {
			out := column.Alloc[int64](s, rows)
			simd.Product(out, integers(a, s), integers(b, s), factors[1-constant], k.IntAt(0)*factors[constant])
			return outer.bounded.rounded(out, bounds, column.Intersect(a.Valid, b.Valid, rows, s), s), nil
		}
		factor, err := inner.apply(args[1].WithValid(a.Valid, s), args[2], s)
		if err != nil {
			return nil, err
		}
		if side == 0 {
			return outer.apply(factor, a, s)
		}
		return outer.apply(a, factor, s)
	}
}
