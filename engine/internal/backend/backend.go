// Package backend declares what the public API needs of an engine that analyzes
// and runs its unresolved plans. It may import column, config, scheduler and plans.
package backend

import (
	"context"

	"gospark/engine/internal/column"
	"gospark/engine/internal/config"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Backend is one session of an engine. Its methods may be called from several goroutines.
// The frames that they take are those that Analyze gave.
type Backend interface {
	// Analyze checks a DataFrame's plan, and gives the frame again with whatever the backend wants remembered.
	Analyze(ctx context.Context, frame *logical.Frame) (*logical.Frame, *types.StructType, error)
	// SQL gives the plan of a statement's result: a query as it is, or the rows of a command, which it runs.
	SQL(ctx context.Context, statement *logical.SQLQuery) (logical.Plan, error)
	// Run runs a command, and gives the plan of its rows.
	Run(ctx context.Context, command logical.Command) (logical.Plan, error)
	// Register lets the session's SQL call a function by its name.
	Register(function expr.Function)

	// Collect hands emit the rows in order, in dense batches that are valid during the call.
	// action names the job for the user. It returns emit's first error.
	Collect(ctx context.Context, action string, frame *logical.Frame, emit func(*column.Batch) error) error
	Write(ctx context.Context, frame *logical.Frame, destination Destination) error
	Explain(ctx context.Context, frame *logical.Frame, mode string) (string, error)

	// Persist takes Spark's name of a storage level, and StorageLevel gives it back, or "" for a frame that is not cached.
	Persist(ctx context.Context, frame *logical.Frame, level string) error
	Unpersist(ctx context.Context, frame *logical.Frame) error
	StorageLevel(ctx context.Context, frame *logical.Frame) (string, error)
	// Refresh makes the views and caches that read a path list its files again.
	Refresh(ctx context.Context, path string) error
	InputFiles(ctx context.Context, frame *logical.Frame) ([]string, error)
	SameSemantics(ctx context.Context, a, b *logical.Frame) (bool, error)

	Jobs() []scheduler.JobInfo
	Executors() []scheduler.ExecutorInfo
	Storage() []StorageInfo

	// NewSession gives a session with its own settings and temporary views, over the same executors and cache.
	NewSession(settings *config.Config) Backend
	// Stop frees the executors and the cache, until the next use.
	Stop()
}

// Illustrator is a Backend that can draw its plans.
type Illustrator interface {
	// Illustrate is Explain with an SVG picture of the stages, which is empty if there is none to give.
	Illustrate(ctx context.Context, frame *logical.Frame, mode string) (text, picture string, err error)
}

// Iterating is the action of a Collect whose caller keeps no rows, so that they may be of any size.
const Iterating = "toLocalIterator"

// The storage levels that the engine tells apart. OffHeap is the default.
const (
	OffHeap  = "OFF_HEAP"
	DiskOnly = "DISK_ONLY"
)

// ResultTooLarge is the error of a result that is past spark.driver.maxResultSize.
func ResultTooLarge(limit int64) error {
	return sqlerr.New("RESULT_TOO_LARGE", "The rows take more than the %d MB that spark.driver.maxResultSize allows. "+
		"Use Limit, ToLocalIterator or Write, or raise that setting.", limit>>20)
}

// Destination says where and how rows are written.
type Destination struct {
	Format, Path, Mode string
	// Options has its keys in lower case.
	Options     map[string]string
	PartitionBy []string
	// Table, if set, is written in place of a Path. Insert adds to it by position. Only a cluster has tables.
	Table  string
	Insert bool
	Layout
}

// Layout says how a table's files are arranged.
type Layout struct {
	Buckets                     int
	BucketBy, SortBy, ClusterBy []string
}

// StorageInfo describes one cached DataFrame.
type StorageInfo struct {
	// Name is empty unless a view was cached by name.
	Name    string
	Columns []string
	Level   string
	// The rest is zero until an action fills the cache. Bytes are in memory.
	Partitions, CachedPartitions int
	Rows, Bytes, DiskBytes       int64
}
