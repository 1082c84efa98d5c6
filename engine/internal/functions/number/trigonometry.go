package number

import "math"

// Java's sin, cos and tan are as good as correctly rounded, and Go's are often
// off in the last digit, which a table shows. So we compute in pairs of floats.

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
	return pair{product, math.FMA(a.hi, b.hi, -product) + (a.hi*b.lo + a.lo*b.hi)}
}

func (a pair) div(b pair) pair {
	quotient := a.hi / b.hi
	return exactSum(quotient, (math.FMA(-quotient, b.hi, a.hi)+a.lo-quotient*b.lo)/b.hi)
}

// taylor sums square^n / (2n + odd)!. Only its first terms need pairs.
func taylor(square pair, odd int) pair {
	const terms, precise = 10, 2
	divisor := func(n int) float64 { return float64((2*n + odd) * (2*n + odd - 1)) }
	sum := pair{hi: 1}
	for n := terms; n > precise; n-- {
		sum.hi = 1 + square.hi/divisor(n)*sum.hi
	}
	for n := precise; n > 0; n-- {
		sum = square.div(pair{hi: divisor(n)}).mul(sum).add(pair{hi: 1})
	}
	return sum
}

// shiftedSine gives the sine of x plus that many quarter turns.
func shiftedSine(x float64, quarters int) pair {
	const halfPiLowest = -1.4973849048591698e-33
	turns := pair{hi: -math.Round(x / (math.Pi / 2))}
	rest := turns.mul(pair{hi: math.Pi / 2}).add(pair{hi: x}).add(turns.mul(pair{halfPiLow, halfPiLowest}))
	quarters -= int(turns.hi)
	result := taylor(rest.mul(rest).neg(), 1-quarters&1)
	if quarters&1 == 0 {
		result = rest.mul(result)
	}
	if quarters&2 != 0 {
		result = result.neg()
	}
	return exactSum(result.hi, result.lo)
}

func isReducible(x float64) bool { return math.Abs(x) > 1e-100 && math.Abs(x) < 1e15 }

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

// The inverses follow StrictMath, as the functions in strict.go do.

// halfPiLow is what π/2 loses as a float.
const halfPiLow = 6.123233995736766e-17

// atan measures from the nearest of the angles whose tangents are 0, 1/2, 1, 3/2 and infinity.
func atan(x float64) float64 {
	var from pair
	t := math.Abs(x)
	switch {
	case t < 7.0/16:
	case t < 11.0/16:
		from, t = pair{4.63647609000806093515e-01, 2.26987774529616870924e-17}, (2*t-1)/(2+t)
	case t < 19.0/16:
		from, t = pair{math.Pi / 4, halfPiLow / 2}, (t-1)/(t+1)
	case t < 39.0/16:
		from, t = pair{9.82793723247329054082e-01, 1.39033110312309984516e-17}, (t-1.5)/(1+float64(1.5*t))
	default:
		from, t = pair{math.Pi / 2, halfPiLow}, -1/t
	}
	square := t * t
	fourth := square * square
	odd := polynomial(fourth, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)
	even := polynomial(fourth, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
		-5.83357013379057348645e-02, -3.65315727442169155270e-02)
	return math.Copysign(from.hi-(float64(t*(float64(square*odd)+float64(fourth*even)))-from.lo-t), x)
}

func atan2(y, x float64) float64 {
	slope := math.Abs(y / x)
	switch {
	case !(slope > 0x1p-60 && slope < 0x1p60):
		return math.Atan2(y+0, x+0)
	case x > 0:
		return math.Copysign(atan(slope), y)
	}
	return math.Copysign(math.Pi-(atan(slope)-2*halfPiLow), y)
}

// arcExcess approximates asin(x)/x - 1 from x², up to 1/4.
func arcExcess(square float64) float64 {
	return square * polynomial(square, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05) /
		polynomial(square, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01, 7.70381505559019352791e-02)
}

// halfAngle gives the sine of half of acos(x), in two parts too, and its arcExcess.
func halfAngle(x float64) (sine float64, parts pair, excess float64) {
	square := (1 - x) / 2
	sine = math.Sqrt(square)
	high := leading(sine)
	return sine, pair{high, (square - float64(high*high)) / (sine + high)}, arcExcess(square)
}

func asin(x float64) float64 {
	if math.Abs(x) < 0.5 {
		return x + float64(x*arcExcess(x*x))
	}
	sine, parts, excess := halfAngle(math.Abs(x))
	if math.Abs(x) >= 0.975 {
		return math.Copysign(math.Pi/2-(2*(sine+float64(sine*excess))-halfPiLow), x)
	}
	return math.Copysign(math.Pi/4-(float64(2*sine*excess)-(halfPiLow-2*parts.lo)-(math.Pi/4-2*parts.hi)), x)
}

func acos(x float64) float64 {
	if math.Abs(x) < 0.5 {
		return math.Pi/2 - (x - (halfPiLow - float64(x*arcExcess(x*x))))
	}
	sine, parts, excess := halfAngle(math.Abs(x))
	switch {
	case x == 1:
		return 0
	case x < 0:
		return math.Pi - 2*(sine+(float64(excess*sine)-halfPiLow))
	}
	return 2 * (parts.hi + (float64(excess*sine) + parts.lo))
}
