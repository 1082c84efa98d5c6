package eval

import (
	"math"
	"math/bits"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

var arithmeticNames = [...]string{
	"add", "subtract", "multiply", "divide", "integral_divide", "remainder", "bitwise_and", "bitwise_or", "bitwise_xor",
}

// arithmetic is one operator over operands of known types.
type arithmetic struct {
	*expr.Arithmetic
	env *Env
	// compute takes the rows that are not NULL and have a divisor. It gives NULL for those that overflow, and the first or -1.
	compute func(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int)
	// bounded is set if the operator is plain integer arithmetic wherever it does not overflow.
	bounded *boundedArithmetic
	// total is set for Go's operators, which give some value for any operands.
	total bool
}

func (c *compiler) buildArithmetic(n *node, e *expr.Arithmetic) error {
	x := &arithmetic{Arithmetic: e, env: c.env, bounded: newBoundedArithmetic(e, c.env.TimeZone)}
	switch left, right := e.Left.Type().Kind(), e.Right.Type().Kind(); {
	case left == types.Null || right == types.Null:
		n.use("null", func(_ []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			return column.Nulls(e.Result, rows, s), nil
		})
		return nil
	case !left.IsNumeric() || !right.IsNumeric():
		x.compute = x.temporal
	case left.IsFloating() && right.IsFloating():
		x.compute = x.floats
	case e.Op >= expr.BitwiseAnd:
		x.compute = x.bitwise
	case left.IsIntegral() && right.IsIntegral():
		x.compute = x.integers
	case left.IsFloating() || right.IsFloating():
		return sqlerr.Internal("The operands of %s were not cast to one type.", expr.Quote(e))
	default:
		x.compute = x.decimals
	}
	n.arithmetic = x
	n.use(arithmeticNames[e.Op], x.kernel)
	fuseProduct(n)
	if e.Right.Type().Kind().IsInterval() {
		n.tabulateDates()
	}
	return nil
}

func (x *arithmetic) kernel(args []*column.Vector, _ int, s *column.Scratch) (*column.Vector, error) {
	return x.apply(args[0], args[1], s)
}

func (x *arithmetic) apply(a, b *column.Vector, s *column.Scratch) (*column.Vector, error) {
	valid := column.Intersect(a.Valid, b.Valid, a.Len, s)
	if x.bounded != nil {
		if result := x.bounded.apply(a, b, valid, s); result != nil {
			return result, nil
		}
	}
	if x.divides() && !x.total {
		if zeros := column.Intersect(interval{}.test(b, s), valid, a.Len, s); zeros.Count(a.Len) > 0 {
			if !x.Try {
				return nil, x.byZero()
			}
			valid = column.Intersect(valid, zeros.Not(a.Len, s), a.Len, s)
		}
	}
	result, failed := x.compute(a, b, valid, s)
	if failed >= 0 && !x.Try {
		return nil, x.overflow(a.Value(failed), b.Value(failed))
	}
	return result, nil
}

func (x *arithmetic) divides() bool { return x.Op >= expr.Divide && x.Op <= expr.Remainder }

func (x *arithmetic) byZero() error {
	switch {
	case x.Op == expr.Remainder:
		return sqlerr.New("REMAINDER_BY_ZERO", "Remainder by zero. Use `try_mod` to get NULL instead.")
	case x.Op == expr.Divide && x.Left.Type().Kind().IsInterval():
		return sqlerr.New("INTERVAL_DIVIDED_BY_ZERO", "Division by zero. Use `try_divide` to get NULL instead.")
	}
	return sqlerr.New("DIVIDE_BY_ZERO", "Division by zero. Use `try_divide` to get NULL instead.")
}

func (x *arithmetic) overflow(a, b types.Value) error {
	zone, kind := x.env.TimeZone, x.Result.Kind()
	text := types.Format(a, x.Left.Type(), zone) + " " + x.Op.String() + " " + types.Format(b, x.Right.Type(), zone)
	condition := "ARITHMETIC_OVERFLOW"
	switch {
	case kind == types.Decimal:
		return decimal.OutOfRange(text, x.Result.(types.DecimalType))
	case kind == types.Byte, kind == types.Short:
		condition = "BINARY_ARITHMETIC_OVERFLOW"
	case kind == types.Date && (hasMicroseconds(a) || hasMicroseconds(b)):
		return sqlerr.New("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
			"Cannot compute %s: the interval has a time of day. Cast the date to a timestamp first.", text)
	case kind.IsDatetime():
		condition = "DATETIME_OVERFLOW"
	case kind.IsANSIInterval():
		condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	}
	function := "try_" + arithmeticNames[min(x.Op, expr.Divide)]
	return sqlerr.New(condition, "%s overflows %s. Use `%s` to get NULL instead.", text, types.SQLName(x.Result), function)
}

func computed[T column.Number](t types.DataType, rows int, valid column.Bitmap, s *column.Scratch, f func(row int) (T, bool)) (*column.Vector, int) {
	out := column.Alloc[T](s, rows)
	valid, failed := column.Compute(out, valid, s, f)
	return column.Of(t, out, valid, s).Narrowed(s), failed
}

// integerResults also fails the rows that are outside the range of t.
func integerResults(t types.DataType, rows int, valid column.Bitmap, s *column.Scratch, f func(row int) (int64, bool)) (*column.Vector, int) {
	low, high := cast.Limits(t)
	return computed(t, rows, valid, s, func(row int) (int64, bool) {
		value, ok := f(row)
		return value, ok && value >= low && value <= high
	})
}

func (x *arithmetic) integers(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	left, right, operator := a.Int64s(s), b.Int64s(s), integerOperators[x.Op]
	return integerResults(x.Result, a.Len, valid, s, func(row int) (int64, bool) { return operator(left[row], right[row]) })
}

var integerOperators = [...]func(a, b int64) (int64, bool){
	expr.Add:            add,
	expr.Subtract:       subtract,
	expr.Multiply:       multiply,
	expr.IntegralDivide: func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
	expr.Remainder:      func(a, b int64) (int64, bool) { return a % b, true },
}

func (x *arithmetic) bitwise(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	// Each operator keeps the bits that both operands have, those that only one has, or both kinds.
	var shared, differing int64 = -1, -1
	switch x.Op {
	case expr.BitwiseAnd:
		differing = 0
	case expr.BitwiseXor:
		shared = 0
	}
	out := column.Alloc[int64](s, a.Len)
	left, right := a.Int64s(s)[:len(out)], b.Int64s(s)[:len(out)]
	for row := range out {
		out[row] = left[row]&right[row]&shared | (left[row]^right[row])&differing
	}
	return column.Of(x.Result, out, valid, s), -1
}

func add(a, b int64) (int64, bool) { return a + b, ((a+b)^a)&((a+b)^b) >= 0 }

func subtract(a, b int64) (int64, bool) { return a - b, (a^b)&((a-b)^a) >= 0 }

func multiply(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}

func (x *arithmetic) decimals(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	left, right := a.Int128s(s), b.Int128s(s)
	leftScale, rightScale := cast.ScaleOf(x.Left.Type()), cast.ScaleOf(x.Right.Type())
	if x.Op == expr.IntegralDivide {
		return computed(x.Result, a.Len, valid, s, func(row int) (int64, bool) {
			quotient, ok := decimal.Quotient(left[row], leftScale, right[row], rightScale)
			return int64(quotient.Lo), ok
		})
	}
	t, operator := x.Result.(types.DecimalType), decimalOperators[x.Op]
	return computed(t, a.Len, valid, s, func(row int) (types.Int128, bool) {
		value, ok := operator(left[row], leftScale, right[row], rightScale, t.Scale)
		return value, ok && decimal.Fits(value, t.Precision)
	})
}

var decimalOperators = [...]func(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool){
	expr.Add: decimal.Add,
	expr.Subtract: func(a types.Int128, aScale int, b types.Int128, bScale, scale int) (types.Int128, bool) {
		return decimal.Add(a, aScale, b.Neg(), bScale, scale)
	},
	expr.Multiply:  decimal.Multiply,
	expr.Divide:    decimal.Divide,
	expr.Remainder: decimal.Remainder,
}

func (x *arithmetic) floats(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	out := column.Alloc[float64](s, a.Len)
	if x.Op == expr.Remainder {
		left, right := a.Float64s(s), b.Float64s(s)
		column.Compute(out, valid, s, func(row int) (float64, bool) { return FloatRemainder(left[row], right[row]), true })
	} else {
		op := [...]simd.FloatOp{expr.Add: simd.Add, expr.Subtract: simd.Subtract, expr.Multiply: simd.Multiply, expr.Divide: simd.Divide}[x.Op]
		simd.Floats(op, out, floatOperand(a, s), floatOperand(b, s))
	}
	if x.Result == types.Float {
		// A float64 has bits enough that rounding twice equals rounding once.
		for row, value := range out {
			out[row] = float64(float32(value))
		}
	}
	return column.Of(x.Result, out, valid, s), -1
}

// FloatRemainder is math.Mod, which goes bit by bit. While the quotient is a small whole number, one fused step is exact too.
func FloatRemainder(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	if quotient := math.Trunc(a / b); quotient < 1<<52 && b <= math.MaxFloat64 {
		// A quotient that was rounded up leaves less than nothing.
		if rest := math.FMA(-quotient, b, a); rest >= 0 {
			return math.Copysign(rest, x)
		}
	}
	return math.Mod(x, y)
}

func floatOperand(v *column.Vector, s *column.Scratch) []float64 {
	if v.Encoding == column.Constant {
		v = v.Base
	}
	return v.Float64s(s)
}

var minusOne = []float64{-1}

func negate(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	v := args[0]
	if v.Class() == column.Floats {
		out := column.Alloc[float64](s, rows)
		simd.Floats(simd.Multiply, out, v.Float64s(s), minusOne)
		return column.Of(v.Type, out, v.Valid, s), nil
	}
	negation, bounds := boundedArithmetic{result: v.Type}, boundsOf(v).times(point(-1))
	negation.limits.low, negation.limits.high = cast.Limits(v.Type)
	var result *column.Vector
	failed := -1
	switch kind := v.Type.Kind(); {
	case kind != types.CalendarInterval && negation.holds(bounds):
		out := column.Alloc[int64](s, rows)
		simd.Affine(out, integers(v, s), -1, 0)
		return negation.vector(out, bounds, v.Valid, s), nil
	case kind == types.Decimal:
		values := v.Int128s(s)
		result, _ = computed(v.Type, rows, v.Valid, s, func(row int) (types.Int128, bool) { return values[row].Neg(), true })
	case kind == types.CalendarInterval:
		result, failed = computed(v.Type, rows, v.Valid, s, func(row int) (types.Int128, bool) {
			return combineIntervals(types.Int128{}, v.Int128At(row), subtract)
		})
	default:
		values := v.Int64s(s)
		result, failed = integerResults(v.Type, rows, v.Valid, s, func(row int) (int64, bool) { return subtract(0, values[row]) })
	}
	if failed < 0 {
		return result, nil
	}
	condition := "ARITHMETIC_OVERFLOW"
	if v.Type.Kind().IsANSIInterval() {
		condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"
	}
	return nil, sqlerr.New(condition, "-(%s) overflows %s.", types.Format(v.Value(failed), v.Type, nil), types.SQLName(v.Type))
}
