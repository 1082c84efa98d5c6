//go:build !purego

package simd

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasTextLoops = hasAVX2 && cpu.X86.HasBMI1

func fastClassify(cuts, lines, quotes []uint64, text []byte, separator, quote byte) int {
	rows := whole(len(text))
	if rows > 0 {
		classify(first(cuts, rows>>6), first(lines, rows>>6), first(quotes, rows>>6), &text[0], rows, int64(separator), int64(quote))
	}
	return rows
}

// divisors has the power of ten of each shape, and then its negative.
var divisors = func() (table [2][32]float64) {
	for shape := range MostPlaces + 1 {
		table[0][shape] = math.Pow10(max(0, shape-1))
		table[1][shape] = -table[0][shape]
	}
	return table
}()

type fieldLoop[T any] func(values *T, shapes, text *byte, cuts, firsts *int32, rows, gap int, point int64, divisors *[2][32]float64)

func (loop fieldLoop[T]) run(values []T, shapes []int8, f Fields, point byte) int {
	rows := len(values)
	if !hasTextLoops || rows == 0 {
		return 0
	}
	loop(&values[0], Of(shapes).first(rows), unsafe.StringData(f.Text), &f.Cuts[0], first(f.Firsts, rows), rows, f.Gap, int64(point), &divisors)
	return rows
}

func fastNumbers(values []int64, shapes []int8, f Fields, point byte) int {
	return fieldLoop[int64](scanNumbers).run(values, shapes, f, point)
}

func fastDoubles(values []float64, shapes []int8, f Fields, point byte) int {
	return fieldLoop[float64](scanFloats).run(values, shapes, f, point)
}

func fastDates(values []int64, shapes []int8, f Fields) int {
	return fieldLoop[int64](func(values *int64, shapes, text *byte, cuts, firsts *int32, rows, gap int, _ int64, _ *[2][32]float64) {
		scanDates(values, shapes, text, cuts, firsts, rows, gap)
	}).run(values, shapes, f, 0)
}
