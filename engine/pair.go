package engine

// Pair is a key and its value.
type Pair[K, V any] struct {
	Key   K
	Value V
}
