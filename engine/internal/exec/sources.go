package exec

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/engine/internal/scan"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func (r *run) openRange(p *physical.Range) stream {
	count, slices, step := p.Range.Count(), max(p.Range.Slices, 1), p.Range.Step
	r.report.list(p, "count from %d by %d", p.Range.Start, step)
	return stream{partitions: slices, read: func(t *task, partition int, emit emitter) error {
		s := t.newScratch()
		for next, end := scan.Share(count, partition, slices), scan.Share(count, partition+1, slices); next < end; {
			if err := t.interrupted(); err != nil {
				return err
			}
			s.Reset()
			ids := scan.Count(p.Range.Start+int64(next)*step, step, int(min(end-next, uint64(t.pace()))), s)
			next += uint64(ids.Len)
			t.InputRows += int64(ids.Len)
			if err := emit(&column.Batch{Columns: []*column.Vector{ids}, Rows: ids.Len}); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (r *run) openLocalTable(p *physical.LocalTableScan) stream {
	table := &column.Batch{Rows: len(p.Rows)}
	for i, attribute := range p.Attributes {
		builder := column.NewBuilder(attribute.DataType)
		for _, row := range p.Rows {
			builder.AppendValue(row[i])
		}
		table.Columns = append(table.Columns, builder.Vector())
	}
	return readSplits(splitLocal(table, r.Settings.Parallelism))
}

func (r *run) openScan(p *physical.Scan) (stream, error) {
	switch source := p.Source.(type) {
	case *Cache:
		return r.openCache(p, source)
	case scan.Staged:
		return r.openStaged(p, source)
	case scan.Source:
		filters, err := r.withSubqueryResults(p.Filters)
		if err != nil {
			return stream{}, err
		}
		splits, err := source.Splits(r.ctx, scan.Request{
			Columns: p.Columns, Attributes: p.Attributes, Filters: filters, Settings: r.Settings,
		})
		return readSplits(splits), err
	}
	return stream{}, sqlerr.Internal("A %T cannot be scanned.", p.Source)
}

// readSplits has at least one partition, so that an aggregate over no data still has a task.
func readSplits(splits []scan.Split) stream {
	return stream{partitions: max(1, len(splits)), read: func(t *task, partition int, emit emitter) error {
		if len(splits) == 0 {
			return nil
		}
		s := t.newScratch()
		return splits[partition].Read(t.Context, func(b *column.Batch) error {
			t.InputRows += int64(b.Len())
			return t.emitAll(s, emit, b)
		})
	}}
}

// LocalSource is a table that the user's program handed over.
type LocalSource struct {
	schema *types.StructType
	table  *column.Batch
}

// NewLocalSource wraps flat vectors on the Go heap, one for each field of schema.
func NewLocalSource(schema *types.StructType, columns []*column.Vector) *LocalSource {
	table := &column.Batch{Columns: columns}
	if len(columns) > 0 {
		table.Rows = columns[0].Len
	}
	return &LocalSource{schema: schema, table: table}
}

// Table gives the rows.
func (l *LocalSource) Table() *column.Batch { return l.table }

// Schema implements logical.Source.
func (l *LocalSource) Schema() *types.StructType { return l.schema }

// Describe implements logical.Source.
func (l *LocalSource) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.LocalSource}
}

// Statistics implements logical.Source.
func (l *LocalSource) Statistics() logical.Statistics {
	statistics := logical.Statistics{Rows: float64(l.table.Rows), Bytes: float64(l.table.ByteSize())}
	for _, v := range l.table.Columns {
		statistics.Columns = append(statistics.Columns, logical.ColumnStatistics{NeverNull: v.Valid == nil})
	}
	return statistics
}

// Splits implements scan.Source.
func (l *LocalSource) Splits(_ context.Context, request scan.Request) ([]scan.Split, error) {
	columns := column.Pick(l.table.Columns, request.Columns, new(column.Scratch))
	return splitLocal(&column.Batch{Columns: columns, Rows: l.table.Rows}, request.Settings.Parallelism), nil
}

type localSplit struct{ rows *column.Batch }

func (l localSplit) Read(_ context.Context, emit func(*column.Batch) error) error {
	return emit(l.rows)
}

func splitLocal(table *column.Batch, parallelism int) []scan.Split {
	splits := make([]scan.Split, min(table.Rows, parallelism))
	var s column.Scratch
	for i := range splits {
		from, to := scan.Share(uint64(table.Rows), i, len(splits)), scan.Share(uint64(table.Rows), i+1, len(splits))
		splits[i] = localSplit{table.Slice(int(from), int(to), &s)}
	}
	return splits
}

func (r *run) openUnion(p *physical.Union, sieves []*sieve) (stream, error) {
	type part struct {
		input     stream
		partition int
	}
	var parts []part
	output := p.Output()
	for _, input := range p.Inputs {
		columns := input.Output()
		in, err := r.open(input, renameSieves(sieves, func(id expr.ID) expr.Expr { return columns[expr.IndexOf(output, id)] }))
		if err != nil {
			return stream{}, err
		}
		for partition := range in.partitions {
			parts = append(parts, part{in, partition})
		}
	}
	return stream{partitions: len(parts), read: func(t *task, partition int, emit emitter) error {
		return parts[partition].input.read(t, parts[partition].partition, emit)
	}}, nil
}

func coalesced(in stream, partitions int) stream {
	partitions = max(1, min(partitions, in.partitions))
	return stream{partitions: partitions, read: func(t *task, partition int, emit emitter) error {
		total := uint64(in.partitions)
		for inner := scan.Share(total, partition, partitions); inner < scan.Share(total, partition+1, partitions); inner++ {
			if err := in.read(t, int(inner), emit); err != nil {
				return err
			}
		}
		return nil
	}}
}
