// Package number holds the mathematical and bitwise functions. It may import
// define, decimal, cast, column, eval and plans.
package number

import (
	"math"
	"slices"
	"strings"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

const (
	str     = types.String
	integer = types.Integer
	long    = types.Long
	double  = types.Double
)

// Definitions lists the functions on numbers.
func Definitions() []define.Definition {
	return slices.Concat(arithmetic(), roundings(), powers(), trigonometry(), bitwise())
}

// unary is a function of a double, which Spark's schema calls nullable.
func unary(f func(float64) float64) *define.Function {
	return define.Takes(double).Gives(double, define.Map1(f)).Nullable().Spelled(spell)
}

func binary(f func(x, y float64) float64) *define.Function {
	return define.Takes(double, double).Gives(double, define.Map2(f)).Spelled(spell)
}

// spell writes the names of Spark's mathematical functions in upper case, but for a few aliases.
func spell(name string, args []string) string {
	if !slices.Contains([]string{"ln", "pow", "sign", "ceiling", "rint"}, name) {
		name = strings.ToUpper(name)
	}
	return define.CallText(name, args)
}

func constant(value float64) *define.Function {
	return define.Macro(0, 0, func([]expr.Expr) (expr.Expr, error) { return expr.NewLiteral(value, double), nil }).Shouted()
}

// logarithm gives NULL at and below its asymptote.
func logarithm(f func(float64) float64, asymptote float64) *define.Function {
	return define.Takes(double).Gives(double, define.Try1(func(x float64) (float64, error) {
		if x <= asymptote {
			return 0, define.ErrNull
		}
		return f(x), nil
	})).Nullable().NeverFails().Spelled(spell)
}

func logOfBase(base, x float64) (float64, error) {
	if base <= 0 || x <= 0 {
		return 0, define.ErrNull
	}
	return ln(x) / ln(base), nil
}

func powers() []define.Definition {
	return []define.Definition{
		define.New("e", "", "returns Euler's number.", constant(math.E)),
		define.New("sqrt", "col", "returns the square root.", unary(math.Sqrt)),
		define.New("cbrt", "col", "returns the cube root.", unary(cbrt)),
		define.New("exp", "col", "raises e to the power col.", unary(exp)),
		define.New("expm1", "col", "returns exp(col) - 1, precisely near zero.", unary(math.Expm1)),
		define.New("pow power", "base, exponent", "raises base to the power exponent.", binary(pow)),
		define.New("hypot", "x, y", "returns the square root of the sum of the squares.", binary(hypot)),
		define.New("ln", "col", "returns the natural logarithm, or NULL unless col is positive.", logarithm(ln, 0)),
		define.New("log10", "col", "returns the logarithm to base 10.", logarithm(log10, 0)),
		define.New("log2", "col", "returns the logarithm to base 2.", logarithm(func(x float64) float64 { return ln(x) / math.Ln2 }, 0)),
		define.New("log1p", "col", "returns ln(1 + col), precisely near zero.", logarithm(math.Log1p, -1)),
		define.New("log", "base, col?", "returns the logarithm of col to base, or the natural logarithm of its only argument.",
			define.Takes(double, double).Gives(double, define.Try2(logOfBase)).Nullable().NeverFails().Shouted().
				Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
					if len(args) != 1 {
						return nil, nil
					}
					return expr.CallNamed(name, expr.CallNamed("e"), args[0]), nil
				})),
	}
}

func trigonometry() []define.Definition {
	inverse := func(f func(float64) float64) *define.Function {
		return unary(func(x float64) float64 { return 1 / f(x) })
	}
	return []define.Definition{
		define.New("pi", "", "returns π.", constant(math.Pi)),
		define.New("degrees", "radians", "converts radians to degrees.", unary(func(x float64) float64 { return x * (180 / math.Pi) })),
		define.New("radians", "degrees", "converts degrees to radians.", unary(func(x float64) float64 { return x * (math.Pi / 180) })),
		define.New("sin", "radians", "returns the sine.", unary(sin)),
		define.New("cos", "radians", "returns the cosine.", unary(cos)),
		define.New("tan", "radians", "returns the tangent.", unary(tan)),
		define.New("csc", "radians", "returns the cosecant.", inverse(sin)),
		define.New("sec", "radians", "returns the secant.", inverse(cos)),
		define.New("cot", "radians", "returns the cotangent.", inverse(tan)),
		define.New("asin", "col", "returns the arc sine, in radians.", unary(asin)),
		define.New("acos", "col", "returns the arc cosine, in radians.", unary(acos)),
		define.New("atan", "col", "returns the arc tangent, in radians.", unary(atan)),
		define.New("atan2", "y, x", "returns the angle of the point (x, y), in radians.", binary(atan2)),
		define.New("sinh", "col", "returns the hyperbolic sine.", unary(sinh)),
		define.New("cosh", "col", "returns the hyperbolic cosine.", unary(cosh)),
		define.New("tanh", "col", "returns the hyperbolic tangent.", unary(tanh)),
		define.New("asinh", "col", "returns the inverse hyperbolic sine.", unary(func(x float64) float64 { return arcHyperbolic(x, 1) })),
		define.New("acosh", "col", "returns the inverse hyperbolic cosine.", unary(func(x float64) float64 { return arcHyperbolic(x, -1) })),
		define.New("atanh", "col", "returns the inverse hyperbolic tangent.", unary(func(x float64) float64 { return (math.Log1p(x) - math.Log1p(-x)) / 2 })),
	}
}
