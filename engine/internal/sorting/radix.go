package sorting

import (
	"math/bits"
	"slices"

	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
)

const (
	insertionRun = 24
	maxDigitBits = 11
)

// radixSorter sorts words of 63 bits that have a key above a row. Rows of equal keys come in ascending order.
type radixSorter struct {
	rowBits uint
	// ends is a stack of the tables of the calls in progress.
	ends []int32
}

// sort works from the most significant bits in which words differ, so that the later passes
// stay in cache. Each pass moves them between words and spare; they end in spare if toSpare.
func (r *radixSorter) sort(words, spare []uint64, toSpare bool) {
	target := words
	if toSpare {
		target = spare
	}
	if len(words) <= insertionRun {
		insert(target, words)
		return
	}
	if slices.IsSorted(words) {
		copy(target, words)
		return
	}
	below := len(r.ends)
	defer func() { r.ends = r.ends[:below] }()
	ends, isLast := r.distribute(words, spare)
	if isLast {
		copy(target, spare)
		return
	}
	done, start := 0, 0
	for _, end := range ends {
		// Short runs are left to one insertion sort over all that are neighbours.
		if int(end)-start > insertionRun {
			insert(target[done:start], spare[done:start])
			r.sort(spare[start:end], words[start:end], !toSpare)
			done = int(end)
		}
		start = int(end)
	}
	insert(target[done:start], spare[done:start])
}

// distribute moves words to spare by one digit. It returns where each digit's run ends, and whether no bits of the key are left.
func (r *radixSorter) distribute(words, spare []uint64) (ends []int32, isLast bool) {
	least, greatest := simd.MinMax(simd.Of(memory.Cast[int64](words)))
	low := uint64(least) >> r.rowBits << r.rowBits
	span, digitBits := uint64(greatest)-low, min(maxDigitBits, bits.Len(uint(len(words)))+1)
	shift, below := uint(max(int(r.rowBits), bits.Len64(span)-digitBits))&63, len(r.ends)
	r.ends = append(r.ends, make([]int32, span>>shift+1)...)
	ends = r.ends[below:]
	for _, word := range words {
		ends[(word-low)>>shift]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, word := range words {
		digit := (word - low) >> shift
		at := ends[digit]
		spare[at], ends[digit] = word, at+1
	}
	return ends, shift == r.rowBits
}

// insert is an insertion sort of words into target, which may be words. The first two steps
// of each word take no branch, since after a pass most words need no more and none can be predicted.
func insert(target, words []uint64) {
	if len(words) < 2 {
		copy(target, words)
		return
	}
	target = target[:len(words)]
	before, last := min(words[0], words[1]), max(words[0], words[1])
	for i := 2; i < len(words); i++ {
		word := words[i]
		middle := min(word, last)
		settled, at := min(middle, before), i-2
		before, last = max(middle, before), max(word, last)
		for ; at > 0 && target[at-1] > settled; at-- {
			target[at] = target[at-1]
		}
		target[at] = settled
	}
	target[len(words)-2], target[len(words)-1] = before, last
}
