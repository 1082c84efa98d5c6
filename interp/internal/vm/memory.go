package vm

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"gospark/engine/host"
)

// LargeAllocation is how many bytes may be allocated between looks at the heap.
const LargeAllocation = 32 << 20

// isAddressable reports whether Go would try to allocate so many elements at all.
func isAddressable(count int, size uintptr) bool {
	return count >= 0 && (size == 0 || uint64(count) <= 1<<48/uint64(size))
}

var uncheckedBytes atomic.Uint64

// reserve panics if the heap has no room for an allocation, since the runtime
// would end the process.
func reserve(count int, size uintptr) {
	bytes := uint64(count) * uint64(size)
	if uncheckedBytes.Add(bytes) < LargeAllocation {
		return
	}
	uncheckedBytes.Store(0)
	if limit, ok := host.MakeRoom(bytes); !ok {
		panic(runtimeError(fmt.Sprintf("out of memory: cannot allocate %d bytes within the limit of %d MB", bytes, limit>>20)))
	}
}

// Allocate returns a zeroed variable, and panics if there is no room for it.
func Allocate(shadow reflect.Type) unsafe.Pointer {
	reserve(1, shadow.Size())
	return reflect.New(shadow).UnsafePointer()
}

// New is new, for large types.
func New(shadow reflect.Type) Op {
	return func(*Frame, []reflect.Value) []reflect.Value { return one(Allocate(shadow)) }
}

// ReserveStrings checks that there is room to concatenate two strings.
func ReserveStrings(_ *Frame, arguments []reflect.Value) []reflect.Value {
	reserve(arguments[0].Len()+arguments[1].Len(), 1)
	return nil
}
