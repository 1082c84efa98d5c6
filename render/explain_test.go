package render_test

import (
	"strings"
	"testing"
	"time"

	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/plans/physical"
	"gospark/plans/planner"
	"gospark/plans/plantest"
	"gospark/render"
)

// TestExplain runs cases whose directions are a mode.
func TestExplain(t *testing.T) {
	plantest.RunCases(t, "testdata/explain.txt", func(t *testing.T, directions, sql string) string {
		mode, err := render.ParseExplainMode(directions)
		if err != nil {
			t.Fatal(err)
		}
		e := render.Explanation{Parsed: &logical.SQLQuery{Text: sql}, Analyzed: plantest.Analyze(t, sql), WholeStage: true}
		env := plantest.Environment(plantest.Settings())
		env.Trace = func(rewrite optimizer.Rewrite) { e.Rewrites = append(e.Rewrites, rewrite) }
		e.Optimized = plantest.Optimize(t, e.Analyzed, env)
		if e.Physical, err = planner.Plan(e.Optimized, env.Settings); err != nil {
			t.Fatal(err)
		}
		e.Programs = []render.Program{{Pipeline: 1, Lines: []string{"first step", "second step"}}}
		e.Metrics = map[physical.Plan]render.OperatorMetrics{e.Physical: {Rows: 3, Time: time.Millisecond, Notes: []string{"a note"}}}
		cutStages(e.Physical, &e.Stages)
		return render.Explain(mode, e)
	})
}

// cutStages adds the stage that ends at root, after those that end at the exchanges below it.
func cutStages(root physical.Plan, stages *[]render.Stage) (id int) {
	stage := render.Stage{Root: root, Tasks: 2}
	for pending := root.Children(); len(pending) > 0; pending = pending[1:] {
		switch op := pending[0].(type) {
		case *physical.Exchange, *physical.BroadcastExchange:
			stage.Parents = append(stage.Parents, cutStages(op, stages))
		default:
			pending = append(pending, op.Children()...)
		}
	}
	stage.ID = len(*stages)
	*stages = append(*stages, stage)
	return stage.ID
}

func TestUnknownExplainModeListsTheModes(t *testing.T) {
	if _, err := render.ParseExplainMode("verbose"); err == nil || !strings.Contains(err.Error(), "'extended'") {
		t.Errorf("got %v", err)
	}
}
