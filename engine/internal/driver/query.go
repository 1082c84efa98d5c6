package driver

import (
	"context"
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
	"gospark/render"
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
func (s *Session) prepare(action string, analyzed logical.Plan, trace func(optimizer.Rewrite)) (*exec.Query, logical.Plan, error) {
	if err := closure.CheckOutsideTask(); err != nil {
		return nil, nil, err
	}
	query := &exec.Query{Pool: s.executors(), Settings: s.config.Settings().Settings, Action: action, Progress: s.sink.Progress, Now: time.Now()}
	query.Settings.Parallelism = query.Pool.Parallelism()
	optimized, err := optimizer.Optimize(s.resolveClosures(s.useCaches(s.withCurrentFiles(analyzed))), optimizer.Environment{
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
	query, _, err := s.prepare(action, frame.Analyzed, nil)
	if err != nil {
		return err
	}
	return query.Collect(ctx, emit)
}

// ForEachPartition implements backend.Backend.
func (s *Session) ForEachPartition(ctx context.Context, frame *logical.Frame, each func(backend.Partition) error) error {
	query, _, err := s.prepare("foreachPartition", frame.Analyzed, nil)
	if err != nil {
		return err
	}
	return query.ForEachPartition(ctx, func(_ int, read backend.Partition) error {
		var scratch column.Scratch
		return each(func(emit func(*column.Batch) error) error {
			return read(func(batch *column.Batch) error {
				defer scratch.Reset()
				return emit(batch.Compact(&scratch))
			})
		})
	})
}

// Explain implements backend.Backend.
func (s *Session) Explain(ctx context.Context, frame *logical.Frame, modeName string) (string, error) {
	mode, err := render.ParseExplainMode(modeName)
	if err != nil {
		return "", err
	}
	e := render.Explanation{Parsed: parsedPlan(frame), Analyzed: frame.Analyzed}
	query, optimized, err := s.prepare("explain", frame.Analyzed, func(rewrite optimizer.Rewrite) { e.Rewrites = append(e.Rewrites, rewrite) })
	if err != nil {
		return "", err
	}
	e.Optimized, e.Physical, e.WholeStage, e.TimeZone = optimized, query.Plan, query.Settings.WholeStage, query.Settings.TimeZone
	switch mode {
	case render.ExplainCodegen:
		e.Programs, err = query.Programs(ctx)
	case render.ExplainStages:
		e.Stages, err = query.Stages(ctx)
	case render.ExplainAnalyze:
		e.Metrics, err = query.Analyze(ctx)
	}
	if err != nil {
		return "", err
	}
	return render.Explain(mode, e), nil
}

// parsedPlan is what the analyzer was given, as Spark shows it: the last step, over the analyzed plans of its inputs.
func parsedPlan(frame *logical.Frame) logical.Plan {
	return logical.MapChildren(frame.Child, func(input logical.Plan) logical.Plan {
		if frame, ok := input.(*logical.Frame); ok && frame.Analyzed != nil {
			return frame.Analyzed
		}
		return input
	})
}
