package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectionAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		keys, spread := make([]int64, 1+r.IntN(300)), int64(1)<<r.IntN(12)
		for i := range keys {
			keys[i] = math.MaxInt64 - r.Int64N(spread)
		}
		sorted := slices.Sorted(slices.Values(keys))
		g := selection{keys: keys, placed: -1}
		for range 6 {
			if rank := r.Int64N(g.size()); g.key(rank) != sorted[rank] {
				t.Fatalf("rank %d of %v is not %d", rank, sorted, g.key(rank))
			}
		}
	}
}
