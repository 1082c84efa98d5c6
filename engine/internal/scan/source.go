// Package scan declares how the executor reads a source of rows. It may import
// column, scheduler, simd and plans.
package scan

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Source is a logical.Source that can be read.
type Source interface {
	logical.Source
	// Splits cuts the data into partitions, in order: enough to keep
	// Settings.Parallelism tasks evenly busy if it is large. There may be none.
	Splits(ctx context.Context, request Request) ([]Split, error)
}

// Request says what a query needs of a source.
type Request struct {
	// Columns are positions in the source's schema. There may be none, for a count.
	Columns []int
	// Attributes are what Filters call those columns.
	Attributes []*expr.Attribute
	// Filters are hints: the source may leave out rows for which one is not true.
	Filters  []expr.Expr
	Settings conf.Settings
}

// Split is one partition of a source.
type Split interface {
	// Read hands emit the rows in order, in batches of any size that are valid
	// until emit returns. It stops at emit's first error and returns it unwrapped.
	// It may be called more than once.
	Read(ctx context.Context, emit func(*column.Batch) error) error
}
