package simd

import "unsafe"

const (
	// cachedBytes is a size up to which a table stays near the processor.
	cachedBytes = 512 << 10
	// aheadRun is how many entries are used while as many more are fetched.
	aheadRun = 128
)

// Ahead serves a loop that visits entries of table in any order. It returns where the run of indexes that starts at
// from ends, and starts to fetch the entries of the next run. That halves the wait in a large table.
func Ahead[T any, I int32 | uint64](table []T, indexes []I, from int) (to int) {
	size := unsafe.Sizeof(table[0])
	if uintptr(len(table))*size <= cachedBytes || len(indexes) < aheadRun/8 {
		return len(indexes)
	}
	to = min(from+aheadRun, len(indexes))
	if from > 0 {
		from = to
	}
	if wanted := indexes[from:min(to+aheadRun, len(indexes))]; len(wanted) > 0 {
		prefetchEntries(uintptr(unsafe.Pointer(&table[0])), size, (*int32)(unsafe.Pointer(&wanted[0])), unsafe.Sizeof(wanted[0]), len(wanted))
	}
	return to
}
