//go:build (!amd64 && !arm64) || purego

package simd

// Prefetch is only a hint, which Go alone cannot give.
func Prefetch([]uintptr) {}
