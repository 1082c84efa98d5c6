//go:build !purego

package simd

import "testing"

func TestSelectionWithoutAVX512(t *testing.T) {
	defer func(had bool) { hasCompress = had }(hasCompress)
	hasCompress = false
	testSelection(t)
}
