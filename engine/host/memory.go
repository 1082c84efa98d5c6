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

// heapBytes returns the size of the objects on the Go heap, garbage included.
func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// HeapIsWithin reports whether the live objects take at most limit bytes. It collects garbage only if it must.
func HeapIsWithin(limit int64) bool {
	if heapBytes() <= limit {
		return true
	}
	runtime.GC()
	return heapBytes() <= limit
}

// HeapBudget returns a test, to be made often, of whether the live objects have grown by at most limit bytes.
func HeapBudget(limit int64) (fits func() bool) {
	start, settled := heapBytes(), false
	return func() bool {
		// The start may have counted much garbage, which one collection early on takes out of it.
		if !settled && heapBytes() > start+limit/8 {
			runtime.GC()
			settled = true
		}
		start = min(start, heapBytes())
		return HeapIsWithin(start + limit)
	}
}
