package exec

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// Statistics implements logical.Source. They are the plan's estimate until the cache is full.
func (c *Cache) Statistics() logical.Statistics {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.blocks.full() {
		return c.estimate
	}
	if c.blocks.statistics == nil {
		c.blocks.statistics = c.measure()
	}
	return *c.blocks.statistics
}

func (c *Cache) measure() *logical.Statistics {
	var chunks []*column.Batch
	statistics := &logical.Statistics{Columns: make([]logical.ColumnStatistics, len(c.schema.Fields))}
	for i := range c.blocks.blocks {
		chunks = append(chunks, c.blocks.blocks[i].chunks...)
	}
	for _, chunk := range chunks {
		statistics.Rows += float64(chunk.Rows)
		statistics.Bytes += float64(byteSize(chunk))
	}
	for i := range statistics.Columns {
		statistics.Columns[i] = measureColumn(column.Pieces(chunks, i), statistics.Rows)
	}
	return statistics
}

func measureColumn(chunks []*column.Vector, rows float64) (measured logical.ColumnStatistics) {
	low, high, bounded := int64(math.MaxInt64), int64(math.MinInt64), len(chunks) > 0
	for _, chunk := range chunks {
		if chunk.Valid != nil {
			measured.Nulls += float64(chunk.Len - chunk.Valid.Count(chunk.Len))
		}
		low, high, bounded = min(low, chunk.Min), max(high, chunk.Max), bounded && chunk.Bounded
	}
	measured.Distinct = keys.EstimateDistinct(chunks, rows-measured.Nulls)
	if bounded {
		measured.Min, measured.Max = low, high
		if chunks[0].Type.Kind() == types.Decimal {
			measured.Min, measured.Max = types.Int128Of(low), types.Int128Of(high)
		}
		measured.Distinct = min(measured.Distinct, float64(high)-float64(low)+1)
	}
	return measured
}
