package aggregate

import "gospark/engine/internal/column"

// With few groups, neighbouring rows keep adding to the same total, and each must
// wait for the one before. So each group gets several totals, its banks, that rows take in turn.
const (
	banks        = 4
	bankSlots    = 256
	maxFewGroups = bankSlots / banks
)

// fewGroups is what the functions of one batch share.
type fewGroups struct {
	// slots has each row's bank among those of all groups.
	slots  []uint8
	counts []int64
	// totals remembers each column's sums, since sum and avg often read the same one.
	totals map[*column.Vector][]int64
}

func newFewGroups(groups []int32, count int, s *column.Scratch) *fewGroups {
	slots := column.Alloc[uint8](s, len(groups))
	var counts [bankSlots]int64
	for row, group := range groups {
		slot := uint8(group*banks) + uint8(row)%banks
		slots[row] = slot
		counts[slot]++
	}
	return &fewGroups{slots: slots, counts: joinBanks(&counts, count, s), totals: map[*column.Vector][]int64{}}
}

func sumInBanks[T column.Integer](few *fewGroups, values []T, s *column.Scratch) []int64 {
	var sums [bankSlots]int64
	slots := few.slots
	for ; len(slots) >= banks && len(values) >= banks; slots, values = slots[banks:], values[banks:] {
		sums[slots[0]] += int64(values[0])
		sums[slots[1]] += int64(values[1])
		sums[slots[2]] += int64(values[2])
		sums[slots[3]] += int64(values[3])
	}
	for row, slot := range slots {
		sums[slot] += int64(values[row])
	}
	return joinBanks(&sums, len(few.counts), s)
}

func joinBanks(sums *[bankSlots]int64, groups int, s *column.Scratch) []int64 {
	totals := column.Alloc[int64](s, groups)
	clear(totals)
	for slot, sum := range sums[:groups*banks] {
		totals[slot/banks] += sum
	}
	return totals
}

func addEach(totals, amounts []int64) {
	for group, amount := range amounts {
		totals[group] += amount
	}
}
