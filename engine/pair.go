package engine

// Pair is a key and its value, or two values side by side.
type Pair[K, V any] struct {
	Key   K
	Value V
}
