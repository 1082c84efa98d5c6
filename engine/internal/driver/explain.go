package driver

import (
	"context"

	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/render"
)

// Explain implements backend.Backend.
func (s *Session) Explain(ctx context.Context, frame *logical.Frame, mode string) (string, error) {
	text, _, err := s.explain(ctx, frame, mode, false)
	return text, err
}

// Illustrate implements backend.Illustrator.
func (s *Session) Illustrate(ctx context.Context, frame *logical.Frame, mode string) (text, picture string, err error) {
	return s.explain(ctx, frame, mode, true)
}

func (s *Session) explain(ctx context.Context, frame *logical.Frame, modeName string, draw bool) (text, picture string, err error) {
	mode, err := render.ParseExplainMode(modeName)
	if err != nil {
		return "", "", err
	}
	e := render.Explanation{Parsed: parsedPlan(frame), Analyzed: frame.Analyzed}
	query, optimized, err := s.prepare(ctx, "explain", frame.Analyzed, func(rewrite optimizer.Rewrite) { e.Rewrites = append(e.Rewrites, rewrite) })
	if err != nil {
		return "", "", err
	}
	e.Optimized, e.Physical, e.WholeStage, e.TimeZone = optimized, query.Plan, query.Settings.WholeStage, query.Settings.TimeZone
	switch mode {
	case render.ExplainCodegen:
		e.Programs, err = query.Programs(ctx)
	case render.ExplainStages:
		e.Stages, err = query.Stages(ctx)
	case render.ExplainAnalyze:
		e.Metrics, e.Stages, err = query.Analyze(ctx)
	}
	if err != nil {
		return "", "", err
	}
	if e.Closures = query.Funcs.Tiers(); draw && mode != render.ExplainRules {
		if e.Stages == nil {
			e.Stages, _ = query.Stages(ctx) // a plan that cannot be opened is drawn with the stages found so far
		}
		picture = render.PlanPicture(e)
	}
	return render.Explain(mode, e), picture, nil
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
