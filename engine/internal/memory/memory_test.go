package memory

import (
	"testing"

	"gospark/plans/sqlerr"
)

func TestGrowKeepsValuesAndZeroesTheRest(t *testing.T) {
	pool := NewPool(1 << 30)
	arena := pool.NewArena()
	// The second round gets the blocks that the first left dirty.
	for range 2 {
		var values []int64
		for n := 1; n < 1<<20; n *= 3 {
			old := len(values)
			values = Grow(arena, values, n)
			for i, value := range values {
				if i < old && value != -1 || i >= old && value != 0 {
					t.Fatalf("after growing from %d to %d, value %d is %d", old, n, i, value)
				}
				values[i] = -1
			}
		}
		if used, _ := pool.Usage(); used != arena.Size() || used > 2*8*int64(len(values)) {
			t.Errorf("the pool counts %d bytes and the arena %d, for %d values", used, arena.Size(), len(values))
		}
		arena.Free()
		if used, _ := pool.Usage(); used != 0 {
			t.Errorf("%d bytes are in use after Free", used)
		}
	}
}

func TestTheLimitRefusesAndLeavesThePoolUsable(t *testing.T) {
	arena := NewPool(1 << 20).NewArena()
	defer arena.Free()
	defer func() {
		if err, ok := recover().(*sqlerr.Error); !ok || err.Condition != "UNABLE_TO_ACQUIRE_MEMORY" {
			t.Errorf("going past the limit gave %v", err)
		}
		if got := len(Make[byte](arena, 1<<19)); got != 1<<19 {
			t.Errorf("got %d bytes afterwards", got)
		}
	}()
	Make[byte](arena, 2<<20)
}
