// Package driver is the Backend of our own engine. It owns the catalog and the
// list of cached plans, runs SQL commands, and takes a query through the analyzer, the
// optimizer and the planner to the executors. It may import any other internal package, host, render and plans.
package driver

import (
	"context"
	"slices"
	"sync"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/engine/internal/config"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Session implements backend.Backend.
type Session struct {
	*cluster
	config *config.Config
	views  views
	// registered holds the user's functions by their names in lower case.
	registered sync.Map
}

// cluster is what the sessions of one process share.
type cluster struct {
	sink        host.Sink
	globalViews views

	mu sync.Mutex
	// pool is nil until it is needed. It was made with poolConfig.
	pool       *scheduler.Pool
	poolConfig scheduler.Config
	caches     []*cached
	// changed has, for each path that was written or refreshed, the value of epoch after that.
	changed map[string]int
	epoch   int
	// successors has, by the identity of files that were cached and then changed, the source that stands for them now.
	successors map[string]logical.Source
}

// New returns a session whose executors start with its first job.
func New(settings *config.Config, sink host.Sink) *Session {
	return &Session{cluster: &cluster{sink: sink, changed: map[string]int{}, successors: map[string]logical.Source{}}, config: settings}
}

// NewSession implements backend.Backend.
func (s *Session) NewSession(settings *config.Config) backend.Backend {
	return &Session{cluster: s.cluster, config: settings}
}

// Analyze implements backend.Backend.
func (s *Session) Analyze(ctx context.Context, frame *logical.Frame) (*logical.Frame, *types.StructType, error) {
	analyzed, err := s.newAnalysis(ctx).analyze(frame)
	if err != nil {
		return nil, nil, err
	}
	return &logical.Frame{ID: frame.ID, Child: frame.Child, Analyzed: analyzed}, expr.SchemaOf(analyzed.Output()), nil
}

// SQL implements backend.Backend.
func (s *Session) SQL(ctx context.Context, statement *logical.SQLQuery) (logical.Plan, error) {
	parsed, err := parser.Statement(statement.Text)
	if err != nil {
		return nil, err
	}
	if given := len(statement.Positional); given > 1 && given > parser.CountMarkers(statement.Text) {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "There are %d values for %d ? markers. A marker takes one value: "+
			"to test against a slice, use array_contains(:list, column) with a map of arguments.", given, parser.CountMarkers(statement.Text))
	}
	if command, ok := parsed.(logical.Command); ok {
		return s.Run(ctx, bindParameters(command, statement))
	}
	return statement, nil
}

// bindParameters gives the query inside a command the statement's values.
func bindParameters(command logical.Command, statement *logical.SQLQuery) logical.Command {
	var query *logical.Plan
	switch command := command.(type) {
	case *logical.CreateView:
		query = &command.Query
	case *logical.CacheTable:
		query = &command.Query
	case *logical.DescribeQuery:
		query = &command.Query
	case *logical.Explain:
		query = &command.Statement
	}
	if query != nil && *query != nil && len(statement.Positional)+len(statement.Named) > 0 {
		*query = &logical.WithParameters{Positional: statement.Positional, Named: statement.Named, Child: *query}
	}
	return command
}

// SameSemantics implements backend.Backend.
func (s *Session) SameSemantics(_ context.Context, a, b *logical.Frame) (bool, error) {
	return logical.SameResult(a.Analyzed, b.Analyzed), nil
}

// executors gives the pool. One that no longer has the shape that the settings ask for is replaced if nothing depends on it.
func (s *Session) executors() *scheduler.Pool {
	wanted := s.config.Settings().Pool
	s.mu.Lock()
	defer s.mu.Unlock()
	old, reshaped := s.pool, wanted.Executors != s.poolConfig.Executors || wanted.Cores != s.poolConfig.Cores
	switch {
	case s.pool == nil:
		s.pool = scheduler.NewPool(wanted)
	case reshaped && len(s.caches) == 0 && !isBusy(s.pool):
		s.pool.Stop()
		s.pool = scheduler.NewPool(wanted)
	case reshaped:
		s.sink.Notice("The executors hold cached rows or a running job, so their number and cores change only after spark.Stop().")
	}
	if wanted != s.poolConfig || s.pool != old {
		s.pool.Configure(wanted)
	}
	s.poolConfig = wanted
	return s.pool
}

func isBusy(pool *scheduler.Pool) bool {
	return slices.ContainsFunc(pool.Jobs(), func(job scheduler.JobInfo) bool { return job.Status == scheduler.Running })
}

// Jobs implements backend.Backend.
func (s *Session) Jobs() []scheduler.JobInfo { return s.executors().Jobs() }

// Executors implements backend.Backend.
func (s *Session) Executors() []scheduler.ExecutorInfo { return s.executors().Executors() }

// MemoryUsage says what the executors and the driver hold.
func (s *Session) MemoryUsage() scheduler.MemoryUsage { return s.executors().MemoryUsage() }

// Stop implements backend.Backend.
func (s *Session) Stop() {
	s.dropCaches(func(*cached) bool { return true })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool != nil {
		s.pool.Stop()
		s.pool = nil
	}
}
