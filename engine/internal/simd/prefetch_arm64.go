//go:build !purego

package simd

// Prefetch asks the processor to bring those addresses into its cache, and does not wait. They need not be valid.
//
//go:noescape
func Prefetch(addresses []uintptr)
