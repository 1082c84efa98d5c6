package exec

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// Statistics implements logical.Source. They are the plan's estimate until the cache has been full.
func (c *Cache) Statistics() logical.Statistics {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blocks.full() && c.blocks.statistics == nil {
		c.blocks.statistics = c.measure()
	}
	if c.blocks == nil || c.blocks.statistics == nil {
		return c.Estimate
	}
	return *c.blocks.statistics
}

// measure gives nil if a block is lost or cannot be read, which the next scan finds too.
func (c *Cache) measure() *logical.Statistics {
	var stored partitioned
	for i := range c.blocks.blocks {
		rows := c.blocks.blocks[i].rows
		if !rows.block.Acquire() {
			return nil
		}
		defer rows.block.Release()
		stored = append(stored, rows.Spool)
	}
	rows, bytes := stored.size()
	columns := make([]columnMeasure, len(c.schema.Fields))
	for i := range columns {
		columns[i] = columnMeasure{low: math.MaxInt64, high: math.MinInt64, bounded: rows > 0, sample: keys.NewSample(rows)}
	}
	err := stored.each(func(chunk *column.Batch) error {
		for i, v := range chunk.Columns {
			columns[i].add(v)
		}
		return nil
	})
	if err != nil {
		return nil
	}
	statistics := &logical.Statistics{Rows: float64(rows), Bytes: float64(bytes)}
	for i, field := range c.schema.Fields {
		statistics.Columns = append(statistics.Columns, columns[i].result(field.DataType, statistics.Rows))
	}
	return statistics
}

type columnMeasure struct {
	nulls     int
	low, high int64
	bounded   bool
	sample    *keys.Sample
}

func (m *columnMeasure) add(chunk *column.Vector) {
	if chunk.Valid != nil {
		m.nulls += chunk.Len - chunk.Valid.Count(chunk.Len)
	}
	m.low, m.high, m.bounded = min(m.low, chunk.Min), max(m.high, chunk.Max), m.bounded && chunk.Bounded
	m.sample.Add(chunk)
}

func (m *columnMeasure) result(t types.DataType, rows float64) logical.ColumnStatistics {
	measured := logical.ColumnStatistics{Nulls: float64(m.nulls), NeverNull: m.nulls == 0, Distinct: m.sample.Distinct(rows - float64(m.nulls))}
	if m.bounded {
		measured.Min, measured.Max = m.low, m.high
		if t.Kind() == types.Decimal {
			measured.Min, measured.Max = types.Int128Of(m.low), types.Int128Of(m.high)
		}
		measured.Distinct = min(measured.Distinct, float64(m.high)-float64(m.low)+1)
	}
	return measured
}
