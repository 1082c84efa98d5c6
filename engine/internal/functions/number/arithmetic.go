package number

import (
	"cmp"
	"math"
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

func arithmetic() []define.Definition {
	floats := define.OneOf(double, types.Float)
	intervals := define.Exactly(types.YearMonthInterval, types.DayTimeInterval)
	return []define.Definition{
		define.New("abs", "col", "returns a number or an interval without its sign.",
			define.Takes(floats).Gives(nil, define.Map1(math.Abs)).
				Or(define.Takes(define.Exactly(types.Decimal)).Gives(nil, define.Map1(decimal.Abs))).
				Or(define.Takes(define.Exactly(long, integer, types.Short, types.Byte, types.YearMonthInterval, types.DayTimeInterval)).Gives(nil, define.Prepare(absolute)))),
		define.New("signum sign", "col", "returns -1.0, 0.0 or 1.0 by the sign of a number or an interval.",
			unary(signum).Or(define.Takes(intervals).Gives(double, define.Map1(func(x int64) float64 { return signum(float64(x)) })))),
		define.New("pmod", "dividend, divisor", "returns the remainder, which is not negative if divisor is positive.",
			define.Takes(Any(), Any()).Gives(nil, define.Prepare(positiveModulo)).Nullable().Folds(1).Check(moduloType)),
		define.New("factorial", "col", "returns the factorial of a number from 0 to 20, and NULL for any other.",
			define.Takes(integer).Gives(long, define.Try1(factorial)).Nullable().NeverFails()),
		define.New("greatest", "cols...", "returns the greatest argument, skipping NULLs.", extreme(1)),
		define.New("least", "cols...", "returns the least argument, skipping NULLs.", extreme(-1)),
		define.New("isnan", "col", "reports whether col is NaN, which NULL is not.",
			define.Takes(floats).Gives(types.Boolean, define.Rows(func(out *column.Builder, args []*column.Vector, row int) error {
				out.AppendBool(isNaN(args[0], row))
				return nil
			})).Lenient().NeverFails()),
		define.New("nanvl", "col, fallback", "returns fallback where col is NaN, and col elsewhere.",
			define.Takes(floats, floats).Gives(nil, define.Rows(replaceNaN)).Lenient().NeverFails().
				Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
					if signature.Params[0] != signature.Params[1] && args[1].Type() != types.Null {
						signature.Result = double
					}
					signature.Params = []types.DataType{signature.Result, signature.Result}
					signature.Nullable = args[0].Nullable() || args[1].Nullable()
					return nil
				})),
		define.New("width_bucket", "col, low, high, buckets", "returns which of that many equal buckets from low to high col falls in; 0 is below them.",
			define.Takes(double, double, double, long).Gives(long, define.Try(widthBucket)).
				Or(define.Takes(intervals, intervals, intervals, long).Gives(long, define.Try(widthBucket))).Nullable().NeverFails()),
	}
}

func absolute(call *expr.Call, _ *eval.Env) (define.Body, error) {
	low, _ := cast.IntegerRange(call.Type().Kind())
	return define.Try1(func(x int64) (int64, error) {
		if x == low {
			return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "abs(%d) overflows %s.", x, types.SQLName(call.Type()))
		}
		return max(x, -x), nil
	}), nil
}

func signum(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func factorial(n int64) (int64, error) {
	if n < 0 || n > 20 {
		return 0, define.ErrNull
	}
	product := int64(1)
	for ; n > 1; n-- {
		product *= n
	}
	return product, nil
}

func isNaN(v *column.Vector, row int) bool { return !v.IsNull(row) && math.IsNaN(v.FloatAt(row)) }

func replaceNaN(out *column.Builder, args []*column.Vector, row int) error {
	if isNaN(args[0], row) {
		args = args[1:]
	}
	out.AppendRow(args[0], row)
	return nil
}

// operandDecimal gives an integer literal only the digits that it has.
func operandDecimal(e expr.Expr) types.DecimalType {
	if value, ok := define.Literal[int64](e); ok {
		return types.DecimalType{Precision: len(decimal.Abs(types.Int128Of(value)).DecimalString(0))}
	}
	return AsDecimal(e.Type())
}

func moduloType(name string, args []expr.Expr, signature *expr.Signature) error {
	common, err := expr.CommonType(name, args)
	if err != nil {
		return err
	}
	if common == str {
		return expr.Mismatch("BINARY_OP_WRONG_TYPE", name, args, "The operands should be numbers.")
	}
	common, _ = types.ImplicitNumber(common)
	signature.Params, signature.Result = []types.DataType{common, common}, common
	if common.Kind() == types.Decimal {
		x, y := operandDecimal(args[0]), operandDecimal(args[1])
		scale := max(x.Scale, y.Scale)
		signature.Params = []types.DataType{x, y}
		signature.Result = types.DecimalType{Precision: min(x.Precision-x.Scale, y.Precision-y.Scale) + scale, Scale: scale}
	} else if divisor, _ := define.Literal[int64](args[1]); divisor != 0 {
		signature.MayFail = false
	}
	return nil
}

func remainderByZero() error {
	return sqlerr.New("REMAINDER_BY_ZERO", "Remainder by zero in pmod. Use `nullif(divisor, 0)` to get NULL instead.")
}

func positiveModulo(call *expr.Call, _ *eval.Env) (define.Body, error) {
	switch kind := call.Type().Kind(); {
	case kind == types.Decimal:
		return decimalModulo(cast.ScaleOf(call.Args[0].Type()), cast.ScaleOf(call.Args[1].Type()), call.Type().(types.DecimalType)), nil
	case kind.IsFloating():
		return define.Try2(func(x, y float64) (float64, error) {
			if y == 0 {
				return 0, remainderByZero()
			}
			if x = eval.FloatRemainder(x, y); x < 0 && kind == double {
				return eval.FloatRemainder(x+y, y), nil
			} else if x < 0 {
				return eval.FloatRemainder(float64(float32(x+y)), y), nil
			}
			return x, nil
		}), nil
	}
	return define.Try2(func(x, y int64) (int64, error) {
		if y == 0 {
			return 0, remainderByZero()
		}
		if x %= y; x < 0 && y > 0 {
			x += y
		}
		return x, nil
	}), nil
}

func decimalModulo(xScale, yScale int, result types.DecimalType) define.Body {
	return define.Try2(func(x, y types.Int128) (types.Int128, error) {
		if decimal.Sign(y) == 0 {
			return x, remainderByZero()
		}
		rest, ok := decimal.Remainder(x, xScale, y, yScale, result.Scale)
		if decimal.Sign(rest) < 0 && decimal.Sign(y) > 0 {
			rest, ok = decimal.Add(rest, result.Scale, y, yScale, result.Scale)
		}
		if !ok || !decimal.Fits(rest, result.Precision) {
			return x, decimal.OutOfRange(rest.DecimalString(result.Scale), result)
		}
		return rest, nil
	})
}

// extreme is greatest for the sign 1, and least for -1.
func extreme(sign int) *define.Function {
	bind := func(name string, args []expr.Expr) (expr.Signature, error) {
		common, err := expr.CommonType(name, args)
		if err = cmp.Or(expr.CheckArgCount(name, args, 2, expr.Unbounded), err); err != nil {
			return expr.Signature{}, err
		}
		signature := expr.Signature{Result: common, Nullable: true}
		for _, arg := range args {
			if arg.Type() == str && common != str {
				return signature, expr.Mismatch("DATA_DIFF_TYPES", name, args, "Input to `%s` should all be the same type.", name)
			}
			signature.Params = append(signature.Params, common)
			signature.Nullable = signature.Nullable && arg.Nullable()
		}
		if !types.Orderable(common) {
			return signature, expr.Mismatch("INVALID_ORDERING_TYPE", name, args, "Values of %s have no order.", types.SQLName(common))
		}
		return signature, nil
	}
	return define.Custom(bind, define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) { return extremeKernel(call.Type(), sign), nil }))
}

func extremeKernel(t types.DataType, sign int) eval.Kernel {
	return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		switch args[0].Class() {
		case column.Ints:
			return extremeNumbers(args, s, (*column.Vector).Int64s, func(x, best int64) bool { return cmp.Compare(x, best) == sign }), nil
		case column.Floats:
			return extremeNumbers(args, s, (*column.Vector).Float64s, func(x, best float64) bool {
				return cmp.Compare(column.FloatKey(x), column.FloatKey(best)) == sign
			}), nil
		case column.Strings:
			return extremeStrings(args, sign, s), nil
		}
		return extremeValues(t, args, rows, sign), nil
	}
}

func extremeNumbers[T int64 | float64](
	args []*column.Vector, s *column.Scratch, read func(*column.Vector, *column.Scratch) []T, beats func(x, best T) bool,
) *column.Vector {
	best := column.Alloc[T](s, args[0].Len)
	return column.Of(args[0].Type, best, pickBest(best, args, s, read, beats), s)
}

func extremeStrings(args []*column.Vector, sign int, s *column.Scratch) *column.Vector {
	best := s.Strings(args[0].Len)
	valid := pickBest(best, args, s, (*column.Vector).Strings, func(x, best string) bool { return strings.Compare(x, best) == sign })
	return column.OfStrings(args[0].Type, best, valid, s)
}

// pickBest returns the rows of best that are not NULL.
func pickBest[T any](best []T, args []*column.Vector, s *column.Scratch, read func(*column.Vector, *column.Scratch) []T, beats func(x, best T) bool) column.Bitmap {
	valid := s.Bitmap(len(best), args[0].Valid == nil)
	copy(best, read(args[0], s))
	copy(valid, args[0].Valid)
	for _, arg := range args[1:] {
		for row, x := range read(arg, s) {
			if !arg.IsNull(row) && (!valid.Get(row) || beats(x, best[row])) {
				best[row] = x
				valid.Set(row)
			}
		}
	}
	if valid.Count(len(best)) == len(best) {
		return nil
	}
	return valid
}

func extremeValues(t types.DataType, args []*column.Vector, rows, sign int) *column.Vector {
	out := column.NewBuilder(t)
	for row := range rows {
		best := args[0]
		for _, arg := range args[1:] {
			if !arg.IsNull(row) && (best.IsNull(row) || sign*column.Compare(arg, row, best, row) > 0) {
				best = arg
			}
		}
		out.AppendRow(best, row)
	}
	return out.Vector()
}

func widthBucket(args []*column.Vector, row int) (int64, error) {
	read := func(v *column.Vector) float64 {
		if v.Class() == column.Floats {
			return v.FloatAt(row)
		}
		return float64(v.IntAt(row))
	}
	x, low, high, buckets := read(args[0]), read(args[1]), read(args[2]), args[3].IntAt(row)
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case buckets <= 0 || buckets == math.MaxInt64 || math.IsNaN(x) || !(low < high) || math.IsInf(low, 0) || math.IsInf(high, 0):
		return 0, define.ErrNull
	case x < low:
		return 0, nil
	case x >= high:
		return buckets + 1, nil
	}
	return saturate(float64(buckets)*(x-low)/(high-low)) + 1, nil
}
