package memory

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestReusedBlocksNeverOverlap(t *testing.T) {
	const limit, stride = 64 << 20, 16 << 10
	pool, random := NewPool(limit), rand.New(rand.NewPCG(1, 2))
	var held [][]byte
	for step := range 2000 {
		if len(held) < 8 {
			block := pool.Allocate(1 + random.IntN(1<<random.IntN(23)))
			for i := 0; i < len(block); i += stride {
				block[i] = byte(step)
			}
			held = append(held, block)
			continue
		}
		at := random.IntN(len(held))
		for i := 0; i < len(held[at]); i += stride {
			if held[at][i] != held[at][0] {
				t.Fatalf("step %d: another block wrote into this one", step)
			}
		}
		pool.Free(held[at])
		held = slices.Delete(held, at, at+1)
		if listed := len(slices.Concat(pool.small, pool.large)); pool.idle > limit/idleShare || (pool.idle == 0) != (listed == 0) {
			t.Fatalf("step %d: %d bytes are idle, in %d extents", step, pool.idle, listed)
		}
	}
	for _, block := range held {
		pool.Free(block)
	}
	if pool.Trim(); pool.total != 0 || pool.idle != 0 || len(pool.small)+len(pool.large) != 0 {
		t.Errorf("%d bytes are used and %d idle", pool.total, pool.idle)
	}
}
