package number

import (
	"math"
	"strconv"
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Any is a parameter that takes a number as it is, and text as a double.
func Any() types.DataType {
	return define.OneOf(double, types.Float, long, integer, types.Short, types.Byte, types.Decimal)
}

func roundings() []define.Definition {
	nearest := func(mode decimal.Rounding) *define.Function {
		return define.Takes(Any(), integer).Gives(nil, rounding(mode)).Defaults(define.Int(0)).Constant(1).Nullable().Check(roundedType)
	}
	return []define.Definition{
		define.New("round", "col, 'scale?", "rounds to scale digits after the point, halves away from zero.", nearest(decimal.HalfUp)),
		define.New("bround", "col, 'scale?", "rounds to scale digits after the point, halves to the even neighbor.", nearest(decimal.HalfEven)),
		define.New("ceil ceiling", "col, 'scale?", "rounds up, to a whole number or to scale digits after the point.", directed(decimal.Ceiling, math.Ceil)),
		define.New("floor", "col, 'scale?", "rounds down, to a whole number or to scale digits after the point.", directed(decimal.Floor, math.Floor)),
		define.New("rint", "col", "returns the nearest whole double, halves to the even one.", unary(math.RoundToEven)),
	}
}

func directed(mode decimal.Rounding, whole func(float64) float64) *define.Function {
	return define.Takes(double).Gives(long, define.Map1(func(x float64) int64 { return saturate(whole(x)) })).
		Or(define.Takes(define.Exactly(long)).Gives(long, define.Map1(func(x int64) int64 { return x }))).
		Or(define.Takes(define.Exactly(types.Decimal)).Gives(nil, rounding(mode))).
		Or(define.Takes(Any(), define.Any).Gives(nil, rounding(mode))).
		Folds(1).Nullable().
		Check(func(name string, args []expr.Expr, signature *expr.Signature) error {
			from := signature.Params[0]
			if len(args) == 2 {
				if _, ok := define.Literal[int64](args[1]); !ok || args[1].Type() != integer {
					return define.NeedConstant(name, "scale", integer)
				}
				signature.Params[0] = AsDecimal(args[0].Type())
				signature.Result = signature.Params[0]
			}
			err := roundedType(name, args, signature)
			if t, ok := from.(types.DecimalType); ok && len(args) == 1 && t.Scale == 0 {
				signature.Result = t
			}
			return err
		}).
		Spelled(func(name string, args []string) string {
			if len(args) == 2 {
				return define.CallText(name, args)
			}
			return spell(name, args)
		})
}

// AsDecimal gives the decimal type that Spark casts t to where any will do.
func AsDecimal(t types.DataType) types.DecimalType {
	switch kind := t.Kind(); {
	case kind == types.Float:
		return types.DecimalType{Precision: 14, Scale: 7}
	case kind == double:
		return types.DecimalType{Precision: 30, Scale: 15}
	case kind.IsNumeric():
		return types.AsDecimal(t)
	}
	return types.DefaultDecimal
}

// saturate converts as Java does: NaN is zero, and what is out of range the nearest limit.
func saturate(x float64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= math.MaxInt64:
		return math.MaxInt64
	}
	return int64(max(x, math.MinInt64))
}

// scaleOf reads the optional second argument. Beyond 400 digits either way, all scales act alike.
func scaleOf(args []expr.Expr) int {
	if len(args) < 2 {
		return 0
	}
	scale, _ := define.Literal[int64](args[1])
	return int(min(max(scale, -400), 400))
}

func roundedType(_ string, args []expr.Expr, signature *expr.Signature) error {
	scale := scaleOf(args)
	signature.MayFail = scale < 0 && !signature.Result.Kind().IsFloating()
	if t, ok := signature.Result.(types.DecimalType); ok {
		kept := max(min(t.Scale, scale), 0)
		precision := max(t.Precision-t.Scale+1+kept, 1-scale)
		signature.Result = types.DecimalType{Precision: min(precision, types.MaxPrecision), Scale: kept}
	}
	return nil
}

func rounding(mode decimal.Rounding) define.Body {
	return define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		scale := scaleOf(call.Args)
		switch kind := call.Type().Kind(); kind {
		case double:
			return define.Map1(func(x float64) float64 { return roundFloat(x, scale, mode, 64) }), nil
		case types.Float:
			return define.Map1(func(x float64) float64 { return float64(float32(roundFloat(x, scale, mode, 32))) }), nil
		case types.Decimal:
			return roundDecimal(call.Args[0].Type().(types.DecimalType), scale, call.Type().(types.DecimalType), mode), nil
		default:
			return roundInteger(kind, scale, mode), nil
		}
	})
}

// roundTo rounds a number of the scale from, and gives it at the scale to, or at zero if that is negative.
func roundTo(v types.Int128, from, to int, mode decimal.Rounding) (types.Int128, bool) {
	if to >= from {
		return v, true
	}
	to = max(to, -types.MaxPrecision-1)
	v, ok := decimal.Rescale(v, from, to, mode)
	if to < 0 && ok {
		return decimal.Rescale(v, to, 0, mode)
	}
	return v, ok
}

func roundDecimal(source types.DecimalType, to int, result types.DecimalType, mode decimal.Rounding) define.Body {
	from := source.Scale
	if column.ClassOf(source) == column.Ints && mode == decimal.HalfUp && to >= 0 && to < from {
		unit := int64(decimal.Pow10(from - to).Lo)
		return define.Map1(func(x int64) int64 { return (x + (x>>63|1)*(unit/2)) / unit })
	}
	return define.Try1(func(v types.Int128) (types.Int128, error) {
		if rounded, ok := roundTo(v, from, to, mode); ok {
			return rounded, nil
		}
		return v, decimal.OutOfRange(v.DecimalString(from), result)
	})
}

func roundInteger(kind types.Kind, scale int, mode decimal.Rounding) define.Body {
	low, high := cast.IntegerRange(kind)
	return define.Try1(func(x int64) (int64, error) {
		rounded, ok := roundTo(types.Int128Of(x), 0, scale, mode)
		if result := int64(rounded.Lo); ok && rounded.IsInt64() && result >= low && result <= high {
			return result, nil
		}
		return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "Rounding %d overflows %s.", x, types.SQLName(kind))
	})
}

// roundFloat rounds the shortest decimal text of x, as Java's BigDecimal does, so 2.675 goes up.
func roundFloat(x float64, scale int, mode decimal.Rounding, bits int) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}
	if scale >= 0 && scale <= 22 {
		power := math.Pow10(scale)
		scaled := float64(x * power)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1e12 && math.Abs(scaled-nearest) < 0.499 {
			return float64(int64(nearest)) / power
		}
		// A half has so few digits that it is the shortest text of the double nearest to it, and so divides the doubles as it does their texts.
		if half := math.Floor(math.Abs(scaled)) + 0.5; mode == decimal.HalfUp && half < 1e12 {
			if math.Abs(x) >= half/power {
				return math.Copysign((half+0.5)/power, x)
			}
			return math.Copysign(half-0.5, x)/power + 0
		}
	}
	digits, own := shortestDecimal(x)
	if own <= scale {
		return x
	}
	// Dropping more digits than there are gives zero all the same.
	rounded, _ := decimal.Rescale(types.Int128Of(digits), min(own-scale, 20), 0, mode)
	x, _ = strconv.ParseFloat(rounded.DecimalString(0)+"e"+strconv.Itoa(-scale), bits)
	return x
}

// shortestDecimal gives the fewest digits that read back as the finite x, and how many of them follow the point.
func shortestDecimal(x float64) (digits int64, scale int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, _ = strconv.ParseInt(whole+fraction, 10, 64)
	power, _ := strconv.Atoi(exponent)
	return digits, len(fraction) - power
}
