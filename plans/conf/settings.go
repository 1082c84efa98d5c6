// Package conf holds the settings that one query is planned and run under. It
// imports nothing of ours.
package conf

import (
	"runtime"
	"time"
)

// Settings is a snapshot of the session's configuration. ANSI mode is always on.
type Settings struct {
	CaseSensitive bool
	TimeZone      *time.Location
	// Parallelism is the number of tasks that can run at once.
	Parallelism       int
	ShufflePartitions int
	// WriteBuffer, unless it is zero, limits the bytes that a task gathers before it writes them to a file.
	WriteBuffer int64
	// BroadcastThreshold is the largest estimated size, in bytes, of a join's
	// broadcast side. A negative one turns automatic broadcasts off.
	BroadcastThreshold  int64
	PreferSortMergeJoin bool
	// SortAggregate groups rows by sorting them instead of hashing them.
	SortAggregate bool
	// Adaptive lets a running query coalesce small shuffle partitions and change joins.
	Adaptive bool
	// WholeStage fuses operators into pipelines; without it they pass one row at a time.
	WholeStage bool
	BatchSize  int
	// ExcludedRules names the optimizer rules that are switched off.
	ExcludedRules []string
	// LiftLambdas makes column expressions of the Go funcs that have one.
	LiftLambdas   bool
	NativeLambdas NativeMode
	// LocalityWait is how long a task waits for an executor at each level of its preferred locations.
	LocalityWait time.Duration
}

// NativeMode says whether Go funcs that are not lifted are compiled.
type NativeMode string

// The modes. With NativeOn tasks start interpreted, and with NativeWait they wait for the compiler.
const (
	NativeOff  NativeMode = "false"
	NativeOn   NativeMode = "true"
	NativeWait NativeMode = "wait"
)

// Default returns the settings of a new session.
func Default() Settings {
	cores := runtime.GOMAXPROCS(0)
	return Settings{
		TimeZone:            time.Local,
		Parallelism:         cores,
		ShufflePartitions:   max(4, 2*cores),
		BroadcastThreshold:  1 << 30,
		PreferSortMergeJoin: false,
		Adaptive:            true,
		WholeStage:          true,
		BatchSize:           4096,
		LiftLambdas:         true,
		NativeLambdas:       NativeOn,
		LocalityWait:        3 * time.Second,
	}
}
