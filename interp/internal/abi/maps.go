package abi

import "unsafe"

// The runtime's own operations on a map, which take its type's descriptor and the address of a key.

// MapAccess returns the address of an element, and whether the key was found.
//
//go:linkname MapAccess runtime.mapaccess2
func MapAccess(descriptor, m, key unsafe.Pointer) (unsafe.Pointer, bool)

// MapAssign returns the address at which to store a key's element.
//
//go:linkname MapAssign runtime.mapassign
func MapAssign(descriptor, m, key unsafe.Pointer) unsafe.Pointer

// MapDelete is delete.
//
//go:linkname MapDelete runtime.mapdelete
func MapDelete(descriptor, m, key unsafe.Pointer)

// MapStart starts an iterator: four pointers, of which the first two are the
// addresses of the present key and element, or nil at the end.
//
//go:linkname MapStart runtime.mapiterinit
func MapStart(descriptor, m, iterator unsafe.Pointer)

// MapNext advances an iterator.
//
//go:linkname MapNext runtime.mapiternext
func MapNext(iterator unsafe.Pointer)

// StackUsed returns how many bytes of the calling goroutine's stack are in use.
//
//go:nosplit
//go:nocheckptr
func StackUsed() uintptr {
	g := Goroutine()
	bounds := *(**[2]uintptr)(unsafe.Pointer(&g)) // A goroutine's record starts with them.
	return bounds[1] - uintptr(unsafe.Pointer(&g))
}
