package host

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// assumedMemory stands in for the size of a machine that will not tell.
const assumedMemory = 4 << 30

// Memory returns the bytes of the machine, or of the container if that has fewer.
var Memory = sync.OnceValue(physicalMemory)

// HeapBytes returns the size of the objects on the Go heap, garbage included.
func HeapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// HeapIsWithin reports whether the live objects take at most limit bytes. It collects garbage only if it must.
func HeapIsWithin(limit int64) bool {
	if HeapBytes() <= limit {
		return true
	}
	runtime.GC()
	return HeapBytes() <= limit
}

// HeapBudget returns a test, to be made often, of whether the live objects have grown by at most limit bytes.
func HeapBudget(limit int64) (fits func() bool) {
	start, settled := HeapBytes(), false
	return func() bool {
		// The start may have counted much garbage, which one collection early on takes out of it.
		if !settled && HeapBytes() > start+limit/8 {
			runtime.GC()
			settled = true
		}
		start = min(start, HeapBytes())
		return HeapIsWithin(start + limit)
	}
}

// processLimit is for the Go heap and off-heap memory together. It leaves the rest to the system and other programs.
func processLimit() int64 { return Memory() / 100 * 85 }

// RoomBesideHeap returns how much off-heap memory the process can have, with the Go heap as it is.
func RoomBesideHeap() int64 { return processLimit() - HeapBytes() }

// offHeapUsers holds the argument of each ShareMemory that has not ended.
var offHeapUsers sync.Map

// ShareMemory lets MakeRoom call shrink, which gets down to that many off-heap bytes if it can, and returns how many are left.
func ShareMemory(shrink func(bytes int64) int64) (end func()) {
	offHeapUsers.Store(&shrink, shrink)
	return func() { offHeapUsers.Delete(&shrink) }
}

// MakeRoom reports whether the Go heap can grow by that many bytes and stay within limit, which is three quarters
// of memory at most. It moves off-heap data to disk if that makes the difference.
func MakeRoom(bytes uint64) (limit int64, ok bool) {
	if limit = Memory() / 4 * 3; bytes > uint64(limit) || !HeapIsWithin(limit-int64(bytes)) {
		return limit, false
	}
	shrinkTo := func(room int64) (offHeap int64) {
		for _, shrink := range offHeapUsers.Range {
			offHeap += shrink.(func(int64) int64)(room - offHeap)
		}
		return offHeap
	}
	if HeapIsWithin(processLimit() - shrinkTo(processLimit()) - int64(bytes)) {
		return limit, true
	}
	limit = processLimit() - shrinkTo(RoomBesideHeap()-int64(bytes))
	return limit, HeapIsWithin(limit - int64(bytes))
}
