package number

import "math"

// Go's math package is often a digit or two off from Java in the last place, and
// a table shows every digit. Where Java's result is as good as correctly rounded
// we compute in pairs of floats; where it follows a known formula, so do we.
// Conversions to float64 keep the compiler from fusing a product into a sum.

// pair is the exact sum of a float and a far smaller one.
type pair struct{ hi, lo float64 }

func exactSum(a, b float64) pair {
	sum := a + b
	part := sum - a
	return pair{sum, a - (sum - part) + (b - part)}
}

func (a pair) neg() pair { return pair{-a.hi, -a.lo} }

func (a pair) add(b pair) pair {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+(a.lo+b.lo))
}

func (a pair) mul(b pair) pair {
	product := float64(a.hi * b.hi)
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+(a.hi*b.lo+a.lo*b.hi))
}

func (a pair) div(b pair) pair {
	quotient := a.hi / b.hi
	return exactSum(quotient, (math.FMA(-quotient, b.hi, a.hi)+a.lo-quotient*b.lo)/b.hi)
}

func (a pair) sqrt() pair {
	root := math.Sqrt(a.hi)
	if root == 0 {
		return pair{}
	}
	return exactSum(root, (math.FMA(-root, root, a.hi)+a.lo)/(2*root))
}

// series sums 1 + x/d(1) * (1 + x/d(2) * …). Only its first terms need pairs.
func series(x pair, terms, precise int, divisor func(n float64) float64) pair {
	sum := pair{hi: 1}
	for n := terms; n > precise; n-- {
		sum.hi = 1 + x.hi/divisor(float64(n))*sum.hi
	}
	for n := precise; n > 0; n-- {
		sum = x.div(pair{hi: divisor(float64(n))}).mul(sum).add(pair{hi: 1})
	}
	return sum
}

// exp gives e^a as a fraction near 1 and a power of two.
func (a pair) exp() (fraction pair, exponent int) {
	const ln2Low = 2.3190468138462996e-17
	doublings := math.Round(a.hi / math.Ln2)
	rest := a.add(pair{math.Ln2, ln2Low}.mul(pair{hi: -doublings}))
	return series(rest, 17, 6, func(n float64) float64 { return n }), int(doublings)
}

func pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y), math.Abs(x) == 1 && math.IsInf(y, 0):
		return math.NaN()
	}
	rough := math.Pow(x, y)
	if size := math.Abs(rough); y == 0.5 || !(size > 1e-300 && size <= math.MaxFloat64) || y == 0 || math.Abs(x) < 1e-300 {
		return rough
	}
	// One step of Newton's method doubles the digits of the logarithm.
	log := math.Log(math.Abs(x))
	inverse, exponent := pair{hi: -log}.exp()
	correction := inverse.mul(pair{hi: math.Ldexp(math.Abs(x), exponent)}).add(pair{hi: -1})
	fraction, exponent := correction.add(pair{hi: log}).mul(pair{hi: y}).exp()
	return math.Copysign(math.Ldexp(fraction.hi, exponent), rough)
}

// isModerate reports whether pairs can work on x without overflow or underflow.
func isModerate(x float64) bool { return math.Abs(x) > 1e-100 && math.Abs(x) < 1e100 }

func hypot(x, y float64) float64 {
	if !isModerate(x) || !isModerate(y) {
		return math.Hypot(x, y)
	}
	return pair{hi: x}.mul(pair{hi: x}).add(pair{hi: y}.mul(pair{hi: y})).sqrt().hi
}

// shiftedSine gives the sine of x plus that many quarter turns.
func shiftedSine(x float64, quarters int) pair {
	const halfPiMiddle, halfPiLow = 6.123233995736766e-17, -1.4973849048591698e-33
	turns := pair{hi: -math.Round(x / (math.Pi / 2))}
	rest := turns.mul(pair{hi: math.Pi / 2}).add(pair{hi: x}).add(turns.mul(pair{halfPiMiddle, halfPiLow}))
	square := rest.mul(rest).neg()
	var result pair
	if quarters -= int(turns.hi); quarters&1 == 0 {
		result = rest.mul(series(square, 10, 3, func(n float64) float64 { return 2 * n * (2*n + 1) }))
	} else {
		result = series(square, 10, 3, func(n float64) float64 { return 2 * n * (2*n - 1) })
	}
	if quarters&2 != 0 {
		return result.neg()
	}
	return result
}

func isReducible(x float64) bool { return isModerate(x) && math.Abs(x) < 1e15 }

func sin(x float64) float64 {
	if !isReducible(x) {
		return math.Sin(x)
	}
	return shiftedSine(x, 0).hi
}

func cos(x float64) float64 {
	if !isReducible(x) {
		return math.Cos(x)
	}
	return shiftedSine(x, 1).hi
}

func tan(x float64) float64 {
	if !isReducible(x) {
		return math.Tan(x)
	}
	return shiftedSine(x, 0).div(shiftedSine(x, 1)).hi
}

// angle is atan2, refined by turning the point back through the rough angle.
func angle(y, x pair) float64 {
	rough := math.Atan2(y.hi, x.hi)
	if !isModerate(x.hi) || !isModerate(y.hi) || !isModerate(rough) {
		return rough
	}
	sine, cosine := shiftedSine(rough, 0), shiftedSine(rough, 1)
	return rough + y.mul(cosine).add(x.mul(sine).neg()).hi/(x.hi*cosine.hi+y.hi*sine.hi)
}

func otherSide(x float64) pair { return exactSum(1, x).mul(exactSum(1, -x)).sqrt() }
func asin(x float64) float64   { return angle(pair{hi: x}, otherSide(x)) }
func acos(x float64) float64   { return angle(otherSide(x), pair{hi: x}) }

// exp uses the rational approximation that Java's StrictMath specifies.
func exp(x float64) float64 {
	if size := math.Abs(x); !(size < 700) || size < 0x1p-28 {
		return math.Exp(x)
	}
	const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	doublings := math.Round(x * math.Log2E)
	high, low := x-float64(doublings*ln2High), float64(doublings*ln2Low)
	rest := high - low
	square, polynomial := float64(rest*rest), 0.0
	for _, coefficient := range [...]float64{
		4.13813679705723846039e-08, -1.65339022054652515390e-06, 6.61375632143793436117e-05,
		-2.77777777770155933842e-03, 1.66666666666666019037e-01,
	} {
		polynomial = float64(square * (coefficient + polynomial))
	}
	c := rest - polynomial
	return math.Ldexp(1-(low-float64(rest*c)/(2-c)-high), int(doublings))
}

func log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, exponent := math.Frexp(x)
	if x >= 1 {
		fraction, exponent = 2*fraction, exponent-1
	}
	doublings := float64(exponent)
	return float64(doublings*log2Low) + float64(math.Log10E*math.Log(fraction)) + float64(doublings*log2High)
}

// Past this size e^-x is too small to matter beside e^x.
const negligibleInverse = 22

func sinh(x float64) float64 {
	size, half := math.Abs(x), math.Copysign(0.5, x)
	switch grown := math.Expm1(size); {
	case size < 1:
		return half * (2*grown - float64(grown*grown)/(grown+1))
	case size < negligibleInverse:
		return half * (grown + grown/(grown+1))
	}
	return half * exp(size)
}

func cosh(x float64) float64 {
	size := math.Abs(x)
	if size < math.Ln2/2 {
		grown := math.Expm1(size)
		return 1 + float64(grown*grown)/(2*(1+grown))
	}
	grown := exp(size)
	return grown/2 + 0.5/grown
}

func tanh(x float64) float64 {
	if size := math.Abs(x); size >= 1 {
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	}
	shrunk := math.Expm1(-2 * math.Abs(x))
	return math.Copysign(shrunk/(shrunk+2), x)
}

func asinh(x float64) float64 {
	if math.IsInf(x, -1) {
		return x
	}
	return math.Log(x + math.Sqrt(float64(x*x)+1))
}
