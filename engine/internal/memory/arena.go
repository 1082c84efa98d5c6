package memory

import (
	"sync"
	"unsafe"

	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"
)

const (
	alignment   = 64
	largestSlab = 4 << 20
	// ownBuffer is the size from which an allocation gets a buffer to itself.
	ownBuffer = 256 << 10
)

// Arena hands out off-heap memory that is freed all at once. It is safe for
// concurrent use. The collector does not see into it, so it must hold no
// pointer to the Go heap.
type Arena struct {
	pool    *Pool
	mu      sync.Mutex
	buffers map[*byte]*arrowmemory.Buffer
	slab    []byte
	size    int64
	// packed arenas put large allocations in slabs too, and so release nothing early.
	packed bool
}

// NewArena returns an empty arena.
func (p *Pool) NewArena() *Arena { return &Arena{pool: p} }

// NewPackedArena returns an arena for data that is written once and scanned often.
// It soon lies on huge pages, which a scan crosses with far fewer misses.
func (p *Pool) NewPackedArena() *Arena { return &Arena{pool: p, packed: true} }

// Pool returns the pool that the arena draws on.
func (a *Arena) Pool() *Pool { return a.pool }

// Size returns the bytes that the arena holds.
func (a *Arena) Size() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.size
}

func (a *Arena) allocate(size int) unsafe.Pointer {
	size = (size + alignment) &^ (alignment - 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	if size >= ownBuffer && (!a.packed || size >= hugePage) {
		return unsafe.Pointer(&a.newBuffer(size)[0])
	}
	if size > len(a.slab) {
		a.slab = a.newBuffer(max(size, a.nextSlab()))
	}
	start := unsafe.Pointer(&a.slab[0])
	a.slab = a.slab[size:]
	return start
}

// nextSlab grows with the arena, so that little of it is unused. From a quarter of a huge page on, it is whole ones.
func (a *Arena) nextSlab() int {
	size := int(min(a.size/4, largestSlab))
	if size >= hugePage/4 {
		return (size + hugePage - 1) &^ (hugePage - 1)
	}
	return size
}

func (a *Arena) newBuffer(size int) []byte {
	buffer := arrowmemory.NewResizableBuffer(a.pool)
	buffer.Resize(blockSize(size))
	if a.buffers == nil {
		a.buffers = map[*byte]*arrowmemory.Buffer{}
	}
	a.buffers[&buffer.Bytes()[0]] = buffer
	a.size += int64(buffer.Len())
	return buffer.Bytes()
}

// Free gives everything back. The arena can be used again.
func (a *Arena) Free() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, buffer := range a.buffers {
		buffer.Release()
	}
	a.buffers, a.slab, a.size = nil, nil, 0
}

// Make returns n values of unspecified content.
func Make[T any](a *Arena, n int) []T {
	var zero T
	return unsafe.Slice((*T)(a.allocate(n*int(unsafe.Sizeof(zero)))), n)
}

// MakeZeroed returns n zero values.
func MakeZeroed[T any](a *Arena, n int) []T {
	values := Make[T](a, n)
	clear(Cast[byte](values))
	return values
}

// Clone copies values into the arena.
func Clone[T any](a *Arena, values []T) []T {
	if values == nil {
		return nil
	}
	cloned := Make[T](a, len(values))
	copy(Cast[byte](cloned), Cast[byte](values))
	return cloned
}

// Release frees a large slice from Make early. A small one waits for Free.
func Release[T any](a *Arena, values []T) {
	bytes := Cast[byte](values[:cap(values)])
	if len(bytes) < ownBuffer || a.packed {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if buffer := a.buffers[&bytes[0]]; buffer != nil {
		delete(a.buffers, &bytes[0])
		a.size -= int64(buffer.Len())
		buffer.Release()
	}
}

// Extend lengthens values, which is nil or came from this arena, to n. The new
// values are unspecified.
func Extend[T any](a *Arena, values []T, n int) []T {
	if n > cap(values) {
		return move(a, values, n)
	}
	return values[:n]
}

func move[T any](a *Arena, values []T, n int) []T {
	moved := Make[T](a, max(n, 2*cap(values)))
	copy(Cast[byte](moved), Cast[byte](values))
	Release(a, values)
	return moved[:n]
}

// Grow is Extend with zero values. It never shortens values.
func Grow[T any](a *Arena, values []T, n int) []T {
	old := len(values)
	if n <= old {
		return values
	}
	values = Extend(a, values, n)
	clear(Cast[byte](values[old:]))
	return values
}

// Cast views the memory of values as another type.
func Cast[To, From any](values []From) []To {
	var from From
	var to To
	n := len(values) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), n)
}
