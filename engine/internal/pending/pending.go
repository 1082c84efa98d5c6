// Package pending refuses to run queries, until the executor is wired in.
package pending

import (
	"context"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
	"gospark/render"
)

var errPending = sqlerr.Unsupported("running queries yet")

type Query struct {
	Pool     *scheduler.Pool
	Plan     physical.Plan
	Settings conf.Settings
	Action   string
	Progress func(host.StageProgress)
	Now      time.Time
}

func (*Query) Collect(context.Context, func(*column.Batch) error) error { return errPending }
func (*Query) ForEachPartition(context.Context, func(int, func(func(*column.Batch) error) error) error) error {
	return errPending
}
func (*Query) Programs(context.Context) ([]render.Program, error)            { return nil, errPending }
func (*Query) Stages(context.Context) ([]render.Stage, error) { return nil, errPending }
func (*Query) Analyze(context.Context) (map[physical.Plan]render.OperatorMetrics, error) {
	return nil, errPending
}

type Cache struct {
	schema      *types.StructType
	Partitions  int
	Rows, Bytes int64
}

func NewCache(_ *scheduler.Pool, plan physical.Plan, _ conf.Settings, _ logical.Statistics) *Cache {
	return &Cache{schema: expr.SchemaOf(plan.Output())}
}
func NewLocalSource(schema *types.StructType, _ []*column.Vector) *Cache {
	return &Cache{schema: schema}
}
func (c *Cache) Schema() *types.StructType { return c.schema }
func (c *Cache) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.LocalSource}
}
func (c *Cache) Statistics() logical.Statistics { return logical.Statistics{} }
func (c *Cache) Unpersist()                     {}
func (c *Cache) Info() *Cache                   { return c }
