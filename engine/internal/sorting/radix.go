package sorting

import (
	"math/bits"
	"slices"
)

const (
	insertionRun = 24
	maxDigitBits = 11
)

// entries are rows, each with the word that it is being sorted by.
type entries struct {
	words []uint64
	rows  []int32
}

func (e entries) slice(from, to int) entries { return entries{e.words[from:to], e.rows[from:to]} }

type radixSorter struct {
	// ends is a stack of the tables of the calls in progress.
	ends []int32
}

// sort stably sorts e from the most significant bits in which its words differ, so that the
// later passes stay in cache. Each pass moves them between e and spare; they end in spare if toSpare.
func (r *radixSorter) sort(e, spare entries, toSpare bool) {
	target := e
	if toSpare {
		target = spare
	}
	if len(e.words) <= insertionRun {
		insert(target, e)
		return
	}
	if slices.IsSorted(e.words) {
		if toSpare {
			copy(spare.words, e.words)
			copy(spare.rows, e.rows)
		}
		return
	}
	below := len(r.ends)
	ends, isLast := r.distribute(e, spare)
	done, start := 0, 0
	for _, end := range ends {
		// Short runs are left to one insertion sort over all that are neighbours.
		if int(end)-start > insertionRun && !isLast {
			insert(target.slice(done, start), spare.slice(done, start))
			r.sort(spare.slice(start, int(end)), e.slice(start, int(end)), !toSpare)
			done = int(end)
		}
		start = int(end)
	}
	if !isLast {
		insert(target.slice(done, start), spare.slice(done, start))
	} else if !toSpare {
		copy(e.words, spare.words)
		copy(e.rows, spare.rows)
	}
	r.ends = r.ends[:below]
}

// distribute moves e to spare by one digit. It returns where each digit's run ends, and whether no bits are left.
func (r *radixSorter) distribute(e, spare entries) (ends []int32, isLast bool) {
	low, high := e.words[0], e.words[0]
	for _, word := range e.words {
		low, high = min(low, word), max(high, word)
	}
	digitBits := min(maxDigitBits, bits.Len(uint(len(e.words))))
	shift, below := uint(max(0, bits.Len64(high-low)-digitBits))&63, len(r.ends)
	r.ends = append(r.ends, make([]int32, (high-low)>>shift+1)...)
	ends = r.ends[below:]
	for _, word := range e.words {
		ends[(word-low)>>shift]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	rows, spareRows := e.rows[:len(e.words)], spare.rows[:len(spare.words)]
	for i, word := range e.words {
		digit := (word - low) >> shift
		at := ends[digit]
		spare.words[at], spareRows[at], ends[digit] = word, rows[i], at+1
	}
	return ends, shift == 0
}

// insert is an insertion sort of e into target, which may be e.
func insert(target, e entries) {
	words, rows := target.words[:len(e.words)], target.rows[:len(e.words)]
	for i, word := range e.words {
		row, at := e.rows[i], i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at], rows[at] = words[at-1], rows[at-1]
		}
		words[at], rows[at] = word, row
	}
}
