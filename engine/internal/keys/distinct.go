package keys

import (
	"math"

	"gospark/engine/internal/column"
)

const (
	sampleRows = 8192
	// sampleRun neighbours are taken together, since sorted data repeats its values only among neighbours.
	sampleRun = 64
)

// EstimateDistinct guesses from a sample how many distinct values there are
// among the chunks of a column, of which that many are not null.
func EstimateDistinct(chunks []*column.Vector, values float64) float64 {
	var s column.Scratch
	var hasher Partitioner
	seen := map[uint64]struct{}{}
	sampled, runs := 0.0, 0.0
	for _, chunk := range chunks {
		for from, step := 0, max(sampleRun, int(values)/(sampleRows/sampleRun)); from < chunk.Len; from += step {
			s.Reset()
			piece := chunk.Slice(from, min(from+sampleRun, chunk.Len), &s)
			hashes := hasher.Hashes([]*column.Vector{piece}, piece.Len, &s)
			for row, hash := range hashes {
				if piece.IsNull(row) {
					continue
				}
				if sampled++; row == 0 || hash != hashes[row-1] {
					runs++
					seen[hash] = struct{}{}
				}
			}
		}
	}
	if sampled == 0 {
		return 0
	}
	return domainSize(float64(len(seen)), runs, values*runs/sampled)
}

// domainSize finds how many equally likely values, at most limit, would show that many distinct ones in that many draws.
func domainSize(distinct, draws, limit float64) float64 {
	low, high := distinct, max(limit, distinct)
	for high-low > 0.01*low {
		if middle := math.Sqrt(low * high); -middle*math.Expm1(-draws/middle) < distinct {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Round(high)
}
