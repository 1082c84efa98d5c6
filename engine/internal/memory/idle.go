package memory

import (
	"cmp"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"gospark/plans/sqlerr"
)

// extents is memory that is mapped and unused, by address. Neighbours are joined and
// large ones split, so that any size can be served: faulting a page in costs several times more than filling it.
type extents [][]byte

func address(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }

// take cuts size bytes from the smallest extent that has them, or returns nil.
func (e *extents) take(size int) []byte {
	list, best := *e, -1
	for i, extent := range list {
		if len(extent) >= size && (best < 0 || len(extent) < len(list[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	block := list[best][:size:size]
	if list[best] = list[best][size:]; len(list[best]) == 0 {
		*e = slices.Delete(list, best, best+1)
	}
	return block
}

func (e *extents) add(block []byte) {
	list := *e
	from, _ := slices.BinarySearchFunc(list, address(block), func(extent []byte, at uintptr) int { return cmp.Compare(address(extent), at) })
	to := from
	if to < len(list) && address(block)+uintptr(len(block)) == address(list[to]) {
		block, to = unsafe.Slice(&block[0], len(block)+len(list[to])), to+1
	}
	if from > 0 && address(list[from-1])+uintptr(len(list[from-1])) == address(block) {
		block, from = unsafe.Slice(&list[from-1][0], len(list[from-1])+len(block)), from-1
	}
	*e = slices.Replace(list, from, to, block)
}

// release gives at least wanted bytes back to the system, if it has them, and returns how many.
func (e *extents) release(wanted int64) (released int64) {
	for released < wanted && len(*e) > 0 {
		smallest := slices.MinFunc(*e, func(a, b []byte) int { return len(a) - len(b) })
		block := e.take(min(len(smallest), int(wanted-released+hugePage-1)&^(hugePage-1)))
		if err := unix.MunmapPtr(unsafe.Pointer(&block[0]), uintptr(len(block))); err != nil {
			panic(sqlerr.Internal("Freeing off-heap memory: %w.", err))
		}
		released += int64(len(block))
	}
	return released
}

// offer lets the system take the pages if it runs short, and reports whether it agreed. Those that it leaves need no fault.
func (e *extents) offer() bool {
	return !slices.ContainsFunc(*e, func(extent []byte) bool { return unix.Madvise(extent, unix.MADV_FREE) != nil })
}

func mapBlock(size int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	block := unsafe.Slice((*byte)(start), size)
	if size >= hugePage {
		adviseHugePages(block)
	}
	return block, nil
}
