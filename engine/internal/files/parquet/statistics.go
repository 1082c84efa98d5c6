package parquet

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"time"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// flatChunk returns the chunk that holds a column of the table, if the file has that column and it is flat.
func (f *footer) flatChunk(group *meta.RowGroup, position int) (*meta.ColumnMetaData, *node) {
	at := f.bindings[position].Position
	if at < 0 || f.columns[at].children != nil || f.columns[at].refusal != nil {
		return nil, nil
	}
	return &group.Columns[f.columns[at].chunk].MetaData, f.columns[at]
}

// limits returns the least and greatest value that the footer gives, as values of the table's type.
func (f *footer) limits(group *meta.RowGroup, position int) (low, high types.Value) {
	chunk, leaf := f.flatChunk(group, position)
	if chunk == nil || !leaf.ordered || leaf.physical == meta.Boolean {
		return nil, nil
	}
	least, greatest := chunk.Statistics.MinValue, chunk.Statistics.MaxValue
	if least == nil && greatest == nil && leaf.signed {
		least, greatest = chunk.Statistics.Min, chunk.Statistics.Max
	}
	convert := f.bindings[position].Convert
	low, high = leaf.statistic(least, convert), leaf.statistic(greatest, convert)
	if order, known := format.Order(low, high); !known || order > 0 {
		return nil, nil
	}
	return low, high
}

func (n *node) statistic(stored []byte, convert format.Conversion) types.Value {
	if stored == nil || n.size > 0 && len(stored) != n.size {
		return nil
	}
	if n.size == 0 {
		stored = append(binary.LittleEndian.AppendUint32(nil, uint32(len(stored))), stored...)
	}
	s := scratches.Get().(*column.Scratch)
	defer scratches.Put(s)
	s.Reset()
	v, _ := n.decodePlain(stored, 1, s)
	if convert != nil {
		v = convert(v, s)
	}
	return v.Value(0)
}

func (f *footer) rangeOf(group *meta.RowGroup, position int) format.Range {
	chunk, _ := f.flatChunk(group, position)
	if chunk == nil {
		return format.Range{AllNull: f.bindings[position].Position < 0}
	} else if chunk.Statistics.NullCount == group.NumRows {
		return format.Range{AllNull: true}
	}
	low, high := f.limits(group, position)
	if _, floating := high.(float64); floating {
		// Statistics leave out NaN, which is the greatest number.
		high = nil
	}
	return format.Range{Min: low, Max: high, CountsNoNulls: low != nil && chunk.Statistics.NullCount == 0 && f.countsNulls()}
}

// countsNulls reports whether the file's writer is one that counts nulls wherever it gives limits. A count that is left out decodes as zero.
func (f *footer) countsNulls() bool {
	return slices.ContainsFunc([]string{"Go-Spark", "parquet-mr", "parquet-cpp", "parquet-rs", "DuckDB", "Polars"}, func(writer string) bool {
		return strings.HasPrefix(f.CreatedBy, writer)
	})
}

func (t *table) estimate() logical.Statistics {
	statistics := logical.Statistics{Columns: make([]logical.ColumnStatistics, len(t.schema.Fields))}
	for _, f := range t.footers {
		for _, group := range f.RowGroups {
			statistics.Rows += float64(group.NumRows)
			for i := range group.Columns {
				statistics.Bytes += float64(max(0, group.Columns[i].MetaData.TotalUncompressedSize))
			}
		}
	}
	for position := range statistics.Columns {
		statistics.Columns[position] = t.estimateColumn(position, statistics.Rows)
	}
	return statistics
}

func (t *table) estimateColumn(position int, rows float64) logical.ColumnStatistics {
	estimate := logical.ColumnStatistics{NeverNull: true}
	// countedRows are in the groups that have a count of distinct values; ascending says that groups do not overlap.
	var largest, sum, countedRows float64
	bounded, ascending, probed := true, true, false
	for _, f := range t.footers {
		for i := range f.RowGroups {
			group := &f.RowGroups[i]
			estimate.NeverNull = estimate.NeverNull && (group.NumRows == 0 || f.rangeOf(group, position).CountsNoNulls)
			chunk, _ := f.flatChunk(group, position)
			if chunk == nil || group.NumRows == 0 {
				continue
			}
			if estimate.Nulls += float64(chunk.Statistics.NullCount); chunk.Statistics.NullCount == group.NumRows {
				continue
			}
			low, high := f.limits(group, position)
			bounded = bounded && low != nil
			if order, known := format.Order(low, estimate.Max); known && order < 0 {
				ascending = false
			}
			estimate.Min, estimate.Max = extreme(estimate.Min, low, -1), extreme(estimate.Max, high, 1)
			distinct := float64(chunk.Statistics.DistinctCount)
			if distinct <= 0 && !probed {
				distinct, probed = f.dictionarySize(chunk), true
			}
			if distinct > 0 {
				largest, sum = max(largest, distinct), sum+distinct
				countedRows += float64(group.NumRows - chunk.Statistics.NullCount)
			}
		}
	}
	if !bounded {
		estimate.Min, estimate.Max = nil, nil
	}
	switch values := rows - estimate.Nulls; {
	case countedRows <= 0:
	case bounded && ascending && estimate.Min != estimate.Max, sum > countedRows/2:
		estimate.Distinct = min(values, sum*values/countedRows)
	default:
		estimate.Distinct = largest
	}
	if low, ok := estimate.Min.(int64); ok {
		estimate.Distinct = min(estimate.Distinct, float64(estimate.Max.(int64))-float64(low)+1)
	}
	return estimate
}

// extreme returns whichever of two values lies further in a direction, which is 1 or -1.
func extreme(a, b types.Value, direction int) types.Value {
	if order, _ := format.Order(b, a); a == nil || b != nil && order == direction {
		return b
	}
	return a
}

// probeTime bounds the wait for a remote file while a query is planned.
const probeTime = 2 * time.Second

// dictionarySize returns the number of values in a chunk that a dictionary covers wholly, or zero.
func (f *footer) dictionarySize(chunk *meta.ColumnMetaData) float64 {
	overflowed := slices.ContainsFunc(chunk.EncodingStats, func(pages meta.PageEncodingStats) bool {
		return pages.PageType != meta.DictionaryPage && !isCodes(pages.Encoding)
	})
	if overflowed || chunk.DictionaryPageOffset == 0 {
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	var pages pager
	err := f.file.Use(ctx, func(file io.ReaderAt) (err error) {
		defer recoverCorruption(&err)
		pages.start(file, chunk, f.dataEnd)
		return pages.readHeader()
	})
	if err != nil {
		// The scan will report it.
		return 0
	}
	return float64(pages.header.DictionaryPageHeader.V.NumValues)
}
