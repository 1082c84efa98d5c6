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

// Sample guesses how many distinct values a column has. What it takes does not depend on where the chunks end.
type Sample struct {
	hasher  Partitioner
	scratch column.Scratch
	seen    map[uint64]struct{}
	// A run starts at each step rows, and row counts those so far.
	step, row     int
	last          uint64
	sampled, runs float64
}

// NewSample returns an empty sample of a column of that many rows.
func NewSample(rows int) *Sample {
	return &Sample{seen: map[uint64]struct{}{}, step: max(sampleRun, rows/(sampleRows/sampleRun))}
}

// Add takes the next rows of the column.
func (m *Sample) Add(chunk *column.Vector) {
	for start := -(m.row % m.step); start < chunk.Len; start += m.step {
		from, to := max(start, 0), min(start+sampleRun, chunk.Len)
		if from >= to {
			continue
		}
		m.scratch.Reset()
		piece := chunk.Slice(from, to, &m.scratch)
		for row, hash := range m.hasher.Hashes([]*column.Vector{piece}, piece.Len, &m.scratch) {
			if !piece.IsNull(row) {
				if m.sampled++; from+row == start || hash != m.last {
					m.runs++
					m.seen[hash] = struct{}{}
				}
			}
			m.last = hash
		}
	}
	m.row += chunk.Len
}

// Distinct gives the guess, for a column in which that many values are not null.
func (m *Sample) Distinct(values float64) float64 {
	if m.sampled == 0 {
		return 0
	}
	return domainSize(float64(len(m.seen)), m.runs, values*m.runs/m.sampled)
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
