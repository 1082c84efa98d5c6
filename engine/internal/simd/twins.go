package simd

import "math/bits"

// The Go twins, by the class of their operand's width.
var (
	rangeTwins    = [...]func([]uint64, Ints, int64, int64){rangeTwin[int8], rangeTwin[int16], rangeTwin[int32], rangeTwin[int64]}
	lessTwins     = [...]func([]uint64, Ints, Ints){lessTwin[int8], lessTwin[int16], lessTwin[int32], lessTwin[int64]}
	equalTwins    = [...]func([]uint64, Ints, Ints){equalTwin[int8], equalTwin[int16], equalTwin[int32], equalTwin[int64]}
	lookupTwins   = [...]func([]uint64, Ints, []uint64){lookupTwin[int8], lookupTwin[int16], lookupTwin[int32]}
	minMaxTwins   = [...]func(Ints, int64, int64) (int64, int64){minMaxTwin[int8], minMaxTwin[int16], minMaxTwin[int32], minMaxTwin[int64]}
	affineTwins   = [...]func([]int64, Ints, int64, int64){affineTwin[int8], affineTwin[int16], affineTwin[int32], affineTwin[int64]}
	sumTwins      = [...]func([]int64, []int64, Ints, int64){sumTwin[int8], sumTwin[int16], sumTwin[int32], sumTwin[int64]}
	multiplyTwins = [...]func([]int64, Ints){multiplyTwin[int8], multiplyTwin[int16], multiplyTwin[int32], multiplyTwin[int64]}
	widenTwins    = [...][3]func(out, v Ints){
		1: {widenTwin[int16, int8]},
		2: {widenTwin[int32, int8], widenTwin[int32, int16]},
		3: {widenTwin[int64, int8], widenTwin[int64, int16], widenTwin[int64, int32]},
	}
)

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// test is small enough to be inlined together with its closure.
func test(out []uint64, rows int, passes func(row int) uint64) {
	var word uint64
	for row := rows - 1; row >= 0; row-- {
		if word = word<<1 | passes(row); row&63 == 0 {
			out[row>>6] = word
		}
	}
}

func rangeTwin[T integer](out []uint64, v Ints, low, high int64) {
	values := view[T](v)
	test(out, len(values), func(row int) uint64 { return bit(uint64(int64(values[row])-low) <= uint64(high-low)) })
}

func floatRangeTwin(out []uint64, values []float64, low, high float64) {
	test(out, len(values), func(row int) uint64 { return bit(values[row] >= low) & bit(values[row] <= high) })
}

func lessTwin[T integer](out []uint64, a, b Ints) {
	left, right := view[T](a), view[T](b)
	test(out, len(left), func(row int) uint64 { return bit(left[row] < right[row]) })
}

func equalTwin[T integer](out []uint64, a, b Ints) {
	left, right := view[T](a), view[T](b)
	test(out, len(left), func(row int) uint64 { return bit(left[row] == right[row]) })
}

func lookupTwin[T integer](out []uint64, v Ints, table []uint64) {
	codes := view[T](v)
	test(out, len(codes), func(row int) uint64 { return table[codes[row]>>6] >> (uint(codes[row]) & 63) & 1 })
}

// selectionTwin starts at a row that begins a word.
func selectionTwin(out []int32, bitmap []uint64, from, rows int) int {
	count := 0
	for ; from < rows; from += 64 {
		word := bitmap[from>>6]
		if rows-from < 64 {
			word &= 1<<uint(rows-from) - 1
		}
		// A sparse word's few bits are written blindly, since a loop over them would end at a mispredicted branch.
		if set := bits.OnesCount64(word); set <= 4 && count+4 <= len(out) {
			second := word & (word - 1)
			third := second & (second - 1)
			next := (*[4]int32)(out[count:])
			next[0], next[1] = int32(from+bits.TrailingZeros64(word)), int32(from+bits.TrailingZeros64(second))
			next[2], next[3] = int32(from+bits.TrailingZeros64(third)), int32(from+bits.TrailingZeros64(third&(third-1)))
			count += set
			continue
		}
		for ; word != 0; word &= word - 1 {
			out[count] = int32(from + bits.TrailingZeros64(word))
			count++
		}
	}
	return count
}

func minMaxTwin[T integer](v Ints, low, high int64) (int64, int64) {
	for _, value := range view[T](v) {
		low, high = min(low, int64(value)), max(high, int64(value))
	}
	return low, high
}

func widenTwin[To, From integer](to, from Ints) {
	values := view[From](from)
	out := view[To](to)[:len(values)]
	for i, value := range values {
		out[i] = To(value)
	}
}

func affineTwin[T integer](out []int64, v Ints, scale, offset int64) {
	for i, value := range view[T](v)[:len(out)] {
		out[i] = int64(value)*scale + offset
	}
}

func sumTwin[T integer](out, a []int64, b Ints, sign int64) {
	a = a[:len(out)]
	for i, value := range view[T](b)[:len(out)] {
		out[i] = a[i] + sign*int64(value)
	}
}

func multiplyTwin[T integer](out []int64, v Ints) {
	for i, value := range view[T](v)[:len(out)] {
		out[i] *= int64(value)
	}
}

func floatsTwin(op FloatOp, out, a, b []float64, from int) {
	maskA, maskB := -int(bit(len(a) > 1)), -int(bit(len(b) > 1))
	for i := from; i < len(out); i++ {
		switch x, y := a[i&maskA], b[i&maskB]; op {
		case Add:
			out[i] = x + y
		case Subtract:
			out[i] = x - y
		case Multiply:
			out[i] = x * y
		case Divide:
			out[i] = x / y
		}
	}
}
