package driver

import (
	"context"
	"errors"
	"time"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/exec"
	"gospark/engine/internal/functions"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/plans/planner"
	"gospark/plans/types"
)

func evaluator(settings conf.Settings, now time.Time) func(expr.Expr) (types.Value, error) {
	return func(e expr.Expr) (types.Value, error) {
		return eval.Constant(e, &eval.Env{TimeZone: settings.TimeZone, Now: now})
	}
}

// LocalTable gives the plan of columns on the Go heap.
func LocalTable(schema *types.StructType, columns []*column.Vector) logical.Plan {
	return &logical.Relation{Source: exec.NewLocalSource(schema, columns), Attributes: expr.AttributesOf(schema)}
}

// prepare takes an analyzed plan to the query that runs it. trace may be nil.
func (s *Session) prepare(
	ctx context.Context, action string, analyzed logical.Plan, trace func(optimizer.Rewrite),
) (*exec.Query, logical.Plan, error) {
	if err := closure.CheckOutsideTask(); err != nil {
		return nil, nil, err
	}
	query := &exec.Query{Pool: s.executors(), Settings: s.config.Settings().Settings, Action: action, Progress: s.sink.Progress, Now: time.Now()}
	query.Settings.Parallelism = query.Pool.Parallelism()
	if err := s.renewCaches(ctx, analyzed); err != nil {
		return nil, nil, err
	}
	given := s.useCaches(s.withCurrentFiles(analyzed))
	lifted, funcs := s.prepareFuncs(given)
	if query.Funcs = funcs; trace != nil && lifted != given {
		trace(optimizer.Rewrite{Rules: []string{"LiftClosures"}, Before: given, After: lifted})
	}
	optimized, err := optimizer.Optimize(lifted, optimizer.Environment{
		Settings: query.Settings, Evaluate: evaluator(query.Settings, query.Now), Function: functions.Lookup, Trace: trace,
	})
	if err != nil {
		return nil, nil, err
	}
	query.Plan, err = planner.Plan(optimized, query.Settings)
	return query, optimized, err
}

// Collect implements backend.Backend.
func (s *Session) Collect(ctx context.Context, action string, frame *logical.Frame, emit func(*column.Batch) error) error {
	query, _, err := s.prepare(ctx, action, frame.Analyzed, nil)
	if err != nil {
		return err
	}
	if action == backend.Iterating {
		return query.Iterate(ctx, emit)
	}
	query.MaxResultSize = s.config.Settings().MaxResultSize
	if err = query.Collect(ctx, emit); errors.Is(err, exec.ErrStaleCache) && !query.HadEffects {
		return s.Collect(ctx, action, frame, emit)
	}
	return err
}
