//go:build !amd64 && !arm64

package simd

// Prefetch is only a hint, which this processor goes without.
func Prefetch([]uintptr) {}
