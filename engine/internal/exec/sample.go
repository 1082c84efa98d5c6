package exec

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/hashing"
	"gospark/plans/physical"
)

// poissonStep keeps exp(-mean) well inside a float's range.
const poissonStep = 500

// openSample draws Spark's numbers, so that without replacement the same partitions give the same rows.
func openSample(p *physical.Sample, in stream) stream {
	return in.then(func(t *task, partition int, emit emitter) (emitter, error) {
		random := hashing.NewXORShift(p.Seed + int64(partition))
		var s column.Scratch
		positions := []int32{}
		return func(b *column.Batch) error {
			s.Reset()
			positions = positions[:0]
			for position := range int32(b.Len()) {
				if err := t.interrupted(); err != nil {
					return err
				}
				for range copies(p, random) {
					positions = append(positions, position)
				}
			}
			return t.emitRows(b.Columns, b.RowsAt(positions, &s), emit)
		}, nil
	})
}

// copies draws how many times the next row comes out.
func copies(p *physical.Sample, random *hashing.XORShift) int {
	if !p.WithReplacement {
		if draw := random.Float64(); draw >= p.Lower && draw < p.Upper {
			return 1
		}
		return 0
	}
	count := 0
	for mean := p.Upper - p.Lower; mean > 0; mean -= poissonStep {
		limit := math.Exp(-min(mean, poissonStep))
		for product := random.Float64(); product > limit; product *= random.Float64() {
			count++
		}
	}
	return count
}
