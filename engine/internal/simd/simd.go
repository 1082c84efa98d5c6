// Package simd holds the innermost loops over columns. Each runs as AVX2 where
// the processor has it, and as its Go twin elsewhere and on the last few rows.
// It imports nothing of ours.
//
// A bitmap has a bit for each row, lowest first; its bits past the last row are unspecified.
package simd

//go:generate go run -C generate . -family comparisons -pkg simd -out ../comparisons_amd64.s -stubs ../comparisons_amd64.go
//go:generate go run -C generate . -family lookups -pkg simd -out ../lookups_amd64.s -stubs ../lookups_amd64.go
//go:generate go run -C generate . -family widths -pkg simd -out ../widths_amd64.s -stubs ../widths_amd64.go
//go:generate go run -C generate . -family arithmetic -pkg simd -out ../arithmetic_amd64.s -stubs ../arithmetic_amd64.go
//go:generate go run -C generate . -family text -pkg simd -out ../text_amd64.s -stubs ../text_amd64.go
//go:generate go run -C generate . -family memory -pkg simd -out ../memory_amd64.s -stubs ../memory_amd64.go

import (
	"math"
	"math/bits"
	"unsafe"
)

// Ints is a run of signed integers, each 1, 2, 4 or 8 bytes wide.
type Ints struct {
	Data  []byte
	Width int
}

type integer interface{ int8 | int16 | int32 | int64 }

// Of views values as Ints.
func Of[T integer](values []T) Ints {
	width := int(unsafe.Sizeof(T(0)))
	return Ints{Data: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*width), Width: width}
}

// Len returns the number of integers.
func (v Ints) Len() int { return len(v.Data) >> v.class() }

// class numbers the widths from 0 to 3.
func (v Ints) class() int { return bits.TrailingZeros(uint(v.Width)) & 3 }

func (v Ints) from(row int) Ints { return Ints{Data: v.Data[row*v.Width:], Width: v.Width} }

func view[T integer](v Ints) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.Data))), v.Len())
}

// Range sets the bits of the values from low to high.
func Range(out []uint64, v Ints, low, high int64) {
	most := int64(math.MaxInt64) >> (64 - 8*v.Width)
	if low, high = max(low, ^most), min(high, most); low > high {
		clear(out)
		return
	}
	done := fastRange(out, v, low, high)
	rangeTwins[v.class()](out[done>>6:], v.from(done), low, high)
}

// FloatRange sets the bits of the values from low to high, which no NaN is.
func FloatRange(out []uint64, values []float64, low, high float64) {
	done := fastFloatRange(out, values, low, high)
	floatRangeTwin(out[done>>6:], values[done:], low, high)
}

// Less sets the bits where a is less than b, which has the same width.
func Less(out []uint64, a, b Ints) {
	done := fastLess(out, a, b)
	lessTwins[a.class()](out[done>>6:], a.from(done), b.from(done))
}

// Equal sets the bits where a equals b, which has the same width.
func Equal(out []uint64, a, b Ints) {
	done := fastEqual(out, a, b)
	equalTwins[a.class()](out[done>>6:], a.from(done), b.from(done))
}

// Lookup gives each row the bit of table at its code, which is at most 4 bytes wide.
func Lookup(out []uint64, codes Ints, table []uint64) {
	done := fastLookup(out, codes, table)
	lookupTwins[codes.class()](out[done>>6:], codes.from(done), table)
}

// Selection writes the positions of the set bits among the first rows to out,
// which is rows long, and returns their number.
func Selection(out []int32, bitmap []uint64, rows int) int {
	done, count := fastSelection(out[:rows], bitmap[:rows>>6])
	return count + selectionTwin(out[count:], bitmap, done, rows)
}

// MinMax returns the least and the greatest value. Without values, low is above high.
func MinMax(v Ints) (low, high int64) {
	done, low, high := fastMinMax(v)
	return minMaxTwins[v.class()](v.from(done), low, high)
}

// Widen copies v to out, which is wider.
func Widen(out, v Ints) {
	done := fastWiden(out, v)
	widenTwins[out.class()][v.class()](out.from(done), v.from(done))
}

// Affine sets out to v*scale + offset, wrapping on overflow.
func Affine(out []int64, v Ints, scale, offset int64) {
	done := fastAffine(out, v, scale, offset)
	affineTwins[v.class()](out[done:], v.from(done), scale, offset)
}

// Sum sets out to a + sign*b, wrapping on overflow. sign is 1 or -1.
func Sum(out, a []int64, b Ints, sign int64) {
	done := fastSum(out, a, b, sign)
	sumTwins[b.class()](out[done:], a[done:], b.from(done), sign)
}

// Product sets out to a * (sign*b + offset), wrapping on overflow. sign is 1 or -1.
func Product(out []int64, a, b Ints, sign, offset int64) {
	done := fastProduct(out, a, b, sign, offset)
	affineTwins[b.class()](out[done:], b.from(done), sign, offset)
	multiplyTwins[a.class()](out[done:], a.from(done))
}

// Quotients sets out to values divided by a positive divisor, rounded half up or else
// toward zero. It multiplies by the reciprocal, and AVX2 has no instruction that would help.
func Quotients(out, values []int64, divisor int64, halfUp bool) {
	reciprocal, bias := math.MaxUint64/uint64(divisor), uint64(divisor)/2*bit(halfUp)
	for row, value := range values[:len(out)] {
		sign := value >> 63
		magnitude := uint64(value^sign-sign) + bias
		quotient, _ := bits.Mul64(magnitude, reciprocal)
		// The estimate is at most one too small.
		quotient += (uint64(divisor) - 1 - (magnitude - quotient*uint64(divisor))) >> 63
		out[row] = int64(quotient) ^ sign - sign
	}
}

// SmallDivision sets out to the quotients or the remainders of values. They and the divisor, which is not zero, have at most 31 bits.
func SmallDivision(out, values []int64, divisor int64, remainders bool) {
	shift := 31 + uint64(bits.Len64(uint64(divisor)-1))
	reciprocal := (1<<shift + uint64(divisor) - 1) / uint64(divisor)
	for row := fastSmallDivision(out, values, uint64(divisor), reciprocal, shift, remainders); row < len(out); row++ {
		if out[row] = int64(uint64(values[row]) * reciprocal >> (shift & 63)); remainders {
			out[row] = values[row] - out[row]*divisor
		}
	}
}

// FloatOp is an operator of Floats.
type FloatOp uint8

// The operators.
const (
	Add FloatOp = iota
	Subtract
	Multiply
	Divide
)

// Floats sets out to a op b. An operand of one value has it in every row.
func Floats(op FloatOp, out, a, b []float64) {
	done := fastFloats(op, out, a, b)
	floatsTwin(op, out, a, b, done)
}

// FloatKey maps a float to an integer that orders and equals as Spark's floats
// do: -0.0 is 0.0, and every NaN is one value above infinity.
func FloatKey(value float64) int64 {
	if value != value {
		return math.MaxInt64
	}
	raw := int64(math.Float64bits(value + 0))
	return raw ^ int64(uint64(raw>>63)>>1)
}

// FloatKeys sets out to the FloatKey of each of values.
func FloatKeys(out []int64, values []float64) {
	for row := fastFloatKeys(out, values); row < len(out); row++ {
		out[row] = FloatKey(values[row])
	}
}
