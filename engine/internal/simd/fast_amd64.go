//go:build !purego

package simd

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Each fast loop here does the first rows, a multiple of 64, and returns how many.

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

var hasCompress = cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512BW

// whole returns how many of rows the assembly takes.
func whole(rows int) int {
	if !hasAVX2 {
		return 0
	}
	return rows &^ 63
}

// first returns the address of values, which must be at least that long.
func first[T any](values []T, length int) *T { return &values[:length:len(values)][0] }

func (v Ints) first(rows int) *byte { return first(v.Data, rows*v.Width) }

func fastRange(out []uint64, v Ints, low, high int64) int {
	rows, least := whole(v.Len()), int64(-1)<<(8*v.Width-1)
	if rows == 0 || low == least && high == ^least {
		return 0
	}
	// Shifting low to the least value of the width leaves one signed comparison.
	loop := [...]func(*uint64, *byte, int, int64, int64){range8, range16, range32, range64}[v.class()]
	loop(first(out, rows>>6), v.first(rows), rows, least-low, least+(high-low)+1)
	return rows
}

func fastFloatRange(out []uint64, values []float64, low, high float64) int {
	rows := whole(len(values))
	if rows > 0 {
		floatRange64(first(out, rows>>6), &values[0], rows, math.Float64bits(low), math.Float64bits(high))
	}
	return rows
}

type comparisonLoops [4]func(out *uint64, a, b *byte, rows int)

func (loops comparisonLoops) run(out []uint64, a, b Ints) int {
	rows := whole(a.Len())
	if rows > 0 {
		loops[a.class()](first(out, rows>>6), a.first(rows), first(b.Data, rows*a.Width), rows)
	}
	return rows
}

func fastLess(out []uint64, a, b Ints) int {
	return comparisonLoops{less8, less16, less32, less64}.run(out, a, b)
}

func fastEqual(out []uint64, a, b Ints) int {
	return comparisonLoops{equal8, equal16, equal32, equal64}.run(out, a, b)
}

func fastLookup(out []uint64, codes Ints, table []uint64) int {
	rows := whole(codes.Len())
	switch {
	case rows == 0:
	case codes.Width == 1:
		var small [2]uint64
		copy(small[:], table)
		lookup8(first(out, rows>>6), codes.first(rows), rows, &small)
	case codes.Width == 2:
		lookup16(first(out, rows>>6), codes.first(rows), rows, &table[0], 2*len(table)-1)
	default:
		lookup32(first(out, rows>>6), codes.first(rows), rows, &table[0], 2*len(table)-1)
	}
	return rows
}

// bitPositions lists the set bits of each byte, one position to a byte.
var bitPositions = func() (table [256]uint64) {
	for i := 1; i < len(table); i++ {
		table[i] = table[i&(i-1)]<<8 | uint64(bits.TrailingZeros(uint(i)))
	}
	return table
}()

func fastSelection(out []int32, bitmap []uint64) (rows, count int) {
	for _, word := range bitmap {
		count += bits.OnesCount64(word)
	}
	// The twin's time goes by the set bits, and the assembly's by the rows.
	if rows = whole(64 * len(bitmap)); count*32 <= rows || rows == 0 {
		return 0, 0
	}
	if hasCompress {
		compress32(first(out, rows), &bitmap[0], rows)
	} else {
		selection32(first(out, rows), &bitmap[0], rows, &bitPositions)
	}
	return rows, count
}

func fastMinMax(v Ints) (rows int, low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	if rows = whole(v.Len()); rows == 0 {
		return 0, low, high
	}
	var words [16]int64
	extremes := (*[128]byte)(unsafe.Pointer(&words))
	switch lanes := (Ints{Data: extremes[:], Width: v.Width}); v.Width {
	case 1:
		minMax8(extremes, v.first(rows), rows)
		low, high = minMaxTwin[int8](lanes, low, high)
	case 2:
		minMax16(extremes, v.first(rows), rows)
		low, high = minMaxTwin[int16](lanes, low, high)
	case 4:
		minMax32(extremes, v.first(rows), rows)
		low, high = minMaxTwin[int32](lanes, low, high)
	default:
		minMax64(extremes, v.first(rows), rows)
		low, high = minMaxTwin[int64](lanes, low, high)
	}
	return rows, low, high
}

func fastWiden(out, v Ints) int {
	rows := whole(v.Len())
	if rows > 0 {
		loops := [...][3]func(out, values *byte, rows int){1: {widen8x16}, 2: {widen8x32, widen16x32}, 3: {widen8x64, widen16x64, widen32x64}}
		loops[out.class()][v.class()](out.first(rows), v.first(rows), rows)
	}
	return rows
}

func fastAffine(out []int64, v Ints, scale, offset int64) int {
	rows := whole(len(out))
	if rows > 0 {
		loop := [...]func(*int64, *byte, int, int64, int64){affine8, affine16, affine32, affine64}[v.class()]
		loop(&out[0], v.first(rows), rows, scale, offset)
	}
	return rows
}

// binaryLoops combine a with sign*b + offset, by the class of b.
type binaryLoops [4]func(out *int64, a, b *byte, rows int, flip, offset int64)

func (loops binaryLoops) run(out []int64, a, b Ints, sign, offset int64) int {
	rows, flip := whole(len(out)), sign>>1
	if rows > 0 {
		loops[b.class()](&out[0], a.first(rows), b.first(rows), rows, flip, offset-flip)
	}
	return rows
}

func fastSum(out, a []int64, b Ints, sign int64) int {
	return binaryLoops{sum8, sum16, sum32, sum64}.run(out, Of(a), b, sign, 0)
}

func fastProduct(out []int64, a, b Ints, sign, offset int64) int {
	if a.Width == 4 {
		return binaryLoops{product32x8, product32x16, product32x32, product32x64}.run(out, a, b, sign, offset)
	}
	if a.Width < 4 {
		fastWiden(Of(out), a)
		a = Of(out)
	}
	return binaryLoops{product64x8, product64x16, product64x32, product64x64}.run(out, a, b, sign, offset)
}

func fastSmallDivision(out, values []int64, divisor, reciprocal, shift uint64, wantsRemainders bool) int {
	rows, loop := whole(len(out)), quotients
	if wantsRemainders {
		loop = remainders
	}
	if rows > 0 {
		loop(&out[0], &values[:rows][0], rows, divisor, reciprocal, shift)
	}
	return rows
}

func fastFloats(op FloatOp, out, a, b []float64) int {
	rows := whole(len(out))
	if rows == 0 {
		return 0
	}
	var constantA, constantB [4]float64
	left, stepA := floatOperand(a, rows, &constantA)
	right, stepB := floatOperand(b, rows, &constantB)
	switch op {
	case Add:
		addFloat64(&out[0], left, right, rows, stepA, stepB)
	case Subtract:
		subtractFloat64(&out[0], left, right, rows, stepA, stepB)
	case Multiply:
		multiplyFloat64(&out[0], left, right, rows, stepA, stepB)
	case Divide:
		divideFloat64(&out[0], left, right, rows, stepA, stepB)
	}
	return rows
}

// floatOperand spreads a single value over the lanes of constant, which the loop then never leaves.
func floatOperand(values []float64, rows int, constant *[4]float64) (start *float64, step int) {
	if len(values) > 1 {
		return first(values, rows), 32
	}
	*constant = [4]float64{values[0], values[0], values[0], values[0]}
	return &constant[0], 0
}

func fastFloatKeys(out []int64, values []float64) int {
	rows := whole(len(out))
	if rows > 0 {
		floatKeys64(&out[0], first(values, rows), rows)
	}
	return rows
}
