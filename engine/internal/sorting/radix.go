package sorting

import "math/bits"

const (
	insertionRun = 32
	maxDigitBits = 11
)

// radixSort stably sorts words, and rows with them, from the most significant
// bits in which they differ, so that the later passes stay in cache.
func radixSort(words []uint64, rows []int32, spareWords []uint64, spareRows []int32) {
	if len(words) <= insertionRun {
		insertionSort(words, rows)
		return
	}
	low, high, sorted := words[0], words[0], true
	for _, word := range words {
		sorted = sorted && word >= high
		low, high = min(low, word), max(high, word)
	}
	if sorted {
		return
	}
	digitBits := min(maxDigitBits, bits.Len(uint(len(words)))-2)
	shift := uint(max(0, bits.Len64(high-low)-digitBits))
	var storage [1 << maxDigitBits]int32
	ends := storage[:(high-low)>>shift+1]
	for _, word := range words {
		ends[(word-low)>>shift]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for i, word := range words {
		at := &ends[(word-low)>>shift]
		spareWords[*at], spareRows[*at] = word, rows[i]
		*at++
	}
	if shift > 0 {
		start := int32(0)
		for _, end := range ends {
			if end-start > insertionRun {
				radixSort(spareWords[start:end], spareRows[start:end], words[start:end], rows[start:end])
			} else if end-start > 1 {
				insertionSort(spareWords[start:end], spareRows[start:end])
			}
			start = end
		}
	}
	copy(words, spareWords)
	copy(rows, spareRows)
}

func insertionSort(words []uint64, rows []int32) {
	for i := 1; i < len(words); i++ {
		word, row, at := words[i], rows[i], i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at], rows[at] = words[at-1], rows[at-1]
		}
		words[at], rows[at] = word, row
	}
}
