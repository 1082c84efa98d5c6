package files

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// WriteSpec says what to write where.
type WriteSpec struct {
	// Mode is one of Spark's save modes, in any case. Empty means errorifexists.
	Format, Path, Mode string
	Options            map[string]string
	PartitionBy        []string
}

// Query runs the query whose rows are written. It calls each, from parallel
// tasks, for every partition; a second call for a partition replaces the first.
type Query = func(ctx context.Context, each func(partition int, read func(emit func(*column.Batch) error) error) error) error

// Write saves the rows of a query.
func Write(ctx context.Context, spec WriteSpec, schema *types.StructType, settings conf.Settings, run Query) error {
	return sqlerr.Unsupported("writing %s", spec.Format)
}
