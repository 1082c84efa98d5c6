package number

import "math"

// Java's StrictMath fixes the last digit of these functions by fixing their
// approximations and the order of their operations, so we use the same. The
// conversions to float64 keep the compiler from fusing a product into a sum.

// polynomial takes its coefficients from the constant one up.
func polynomial(x float64, coefficients ...float64) float64 {
	sum := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = coefficients[i] + float64(x*sum)
	}
	return sum
}

// leading keeps the first 21 bits of x, so that products with it are exact.
func leading(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 32 << 32) }

func highWord(x float64) uint64 { return math.Float64bits(x) >> 32 }

const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10

// expKernel gives c such that e^x is 1 + x + xc/(2 - c), for x within ln(2)/2 of zero.
func expKernel(x float64) float64 {
	square := x * x
	return x - float64(square*polynomial(square, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
		6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08))
}

func exp(x float64) float64 {
	if size := math.Abs(x); !(size < 750) || size < 0x1p-28 {
		return math.Exp(x)
	}
	doublings := math.Round(x * math.Log2E)
	high, low := x-float64(doublings*ln2High), float64(doublings*ln2Low)
	c := expKernel(high - low)
	return math.Ldexp(1-(low-(high-low)*c/(2-c)-high), int(doublings))
}

func ln(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	fraction, exponent := math.Frexp(x)
	mantissa := highWord(fraction) & 0xfffff
	if mantissa < 0x6a09c {
		fraction, exponent = 2*fraction, exponent-1
	}
	f, high, low := fraction-1, float64(float64(exponent)*ln2High), float64(float64(exponent)*ln2Low)
	if (mantissa+2)&0xfffff < 3 {
		return high - (float64(f*f*(0.5-float64(f*(1.0/3)))) - low - f)
	}
	s := f / (2 + f)
	square := s * s
	fourth := square * square
	rest := float64(square*polynomial(fourth, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)) +
		float64(fourth*polynomial(fourth, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01))
	if half := float64(0.5 * f * f); mantissa >= 0x6147a && mantissa <= 0x6b851 {
		return high - (half - (float64(s*(half+rest)) + low) - f)
	}
	return high - (float64(s*(f-rest)) - low - f)
}

// preciseLog2 gives the logarithm of a positive x as its leading bits and the rest.
func preciseLog2(x float64) (high, low float64) {
	const scale, scaleHigh, scaleLow = 2 / (3 * math.Ln2), 9.61796700954437255859e-01, -7.02846165095275826516e-09
	x, exponent := math.Frexp(x)
	center, centerLog := 1.0, pair{}
	if mantissa := highWord(x) & 0xfffff; mantissa < 0xbb67a {
		if x, exponent = 2*x, exponent-1; mantissa > 0x3988e {
			center, centerLog = 1.5, pair{5.84962487220764160156e-01, 1.35003920212974897128e-08}
		}
	}
	// The logarithm of x/center is a series in s.
	inverse := 1 / (x + center)
	s := float64((x - center) * inverse)
	sHigh, sumHigh := leading(s), leading(leading(x)+center)
	sLow := float64(inverse * (x - center - float64(sHigh*sumHigh) - float64(sHigh*(x-(sumHigh-center)))))
	square := s * s
	rest := float64(square*square*polynomial(square, 5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
		2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01)) + float64(sLow*(sHigh+s))
	square = float64(sHigh * sHigh)
	factor := leading(3 + square + rest)
	u, v := float64(sHigh*factor), float64(sLow*factor)+float64((rest-(factor-3-square))*s)
	series := leading(u + v)
	u, v = float64(scaleHigh*series), float64(scaleLow*series)+float64((v-(series-u))*scale)+centerLog.lo
	high = leading(u + v + centerLog.hi + float64(exponent))
	return high, v - (high - float64(exponent) - centerLog.hi - u)
}

func pow(x, y float64) float64 {
	const ln2Leading, ln2Rest = 6.93147182464599609375e-01, -1.90465429995776804525e-09
	switch size := math.Abs(x); {
	case y == 2:
		return x * x
	case math.IsNaN(y), size == 1 && math.IsInf(y, 0):
		return math.NaN()
	case !(size > 0 && size <= math.MaxFloat64) || math.IsInf(y, 0) || y == 0.5 || math.Abs(y) == 1:
		return math.Pow(x, y)
	case x < 0:
		return math.Pow(-1, y) * pow(size, y)
	}
	logHigh, logLow := preciseLog2(x)
	high, low := float64(leading(y)*logHigh), float64((y-leading(y))*logHigh)+float64(y*logLow)
	doublings := math.Round(high + low)
	if !(math.Abs(doublings) < 1100) {
		return math.Pow(x, y)
	}
	high -= doublings
	t := leading(low + high)
	u, v := float64(t*ln2Leading), float64((low-(t-high))*math.Ln2)+float64(t*ln2Rest)
	z := u + v
	lost, c := v-(z-u), expKernel(z)
	return math.Ldexp(1-(z*c/(c-2)-(lost+float64(z*lost))-z), int(doublings))
}

// cbrt guesses from the exponent, refines that to 23 bits, and takes one step of Newton's method.
func cbrt(x float64) float64 {
	size := math.Abs(x)
	if !(size >= 0x1p-1022 && size <= math.MaxFloat64) {
		return math.Cbrt(x)
	}
	t := math.Float64frombits((highWord(size)/3 + 715094163) << 32)
	s := 19.0/35 + float64(t*t/size*t)
	t *= 5.0/14 + 45.0/28/(s+99.0/70-864.0/1225/s)
	t = math.Float64frombits((highWord(t) + 1) << 32)
	quotient := size / (t * t)
	return math.Copysign(t+float64(t*((quotient-t)/(t+t+quotient))), x)
}

func hypot(x, y float64) float64 {
	a, b := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	if !(a < 0x1p500 && b > 0x1p-500) {
		return math.Hypot(x, y)
	}
	if gap := a - b; gap <= b {
		twice, bHigh := leading(2*a), leading(b)
		return math.Sqrt(float64(twice*bHigh) + (float64(gap*gap) + (float64(twice*(b-bHigh)) + float64((2*a-twice)*b))))
	}
	aHigh := leading(a)
	return math.Sqrt(float64(aHigh*aHigh) + (float64(b*b) + float64((a-aHigh)*(a+aHigh))))
}

func log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, exponent := math.Frexp(x)
	if x >= 1 {
		fraction, exponent = 2*fraction, exponent-1
	}
	doublings := float64(exponent)
	return float64(doublings*log2Low) + float64(math.Log10E*ln(fraction)) + float64(doublings*log2High)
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

// arcHyperbolic is asinh for the offset 1, and acosh for -1, by Spark's formulas.
func arcHyperbolic(x, offset float64) float64 {
	if x < 1 && offset < 0 {
		return math.NaN()
	}
	if square := float64(x * x); !math.IsInf(square, 1) {
		return ln(x + math.Sqrt(square+offset))
	}
	return math.Copysign(ln(math.Abs(x))+math.Ln2, x)
}
