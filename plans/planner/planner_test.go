package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/planner"
	"gospark/plans/plantest"
)

// TestOperators runs cases whose directions name a change to the default settings.
func TestOperators(t *testing.T) {
	changes := map[string]func(*conf.Settings){
		"default":        func(*conf.Settings) {},
		"no-broadcast":   func(s *conf.Settings) { s.BroadcastThreshold = -1 },
		"low-threshold":  func(s *conf.Settings) { s.BroadcastThreshold = 50_000 },
		"sort-aggregate": func(s *conf.Settings) { s.SortAggregate = true },
	}
	plantest.RunCases(t, "testdata/operators.txt", func(t *testing.T, directions, sql string) string {
		settings := plantest.Settings()
		changes[directions](&settings)
		root, err := planner.Plan(plantest.Optimize(t, plantest.Analyze(t, sql), plantest.Environment(settings)), settings)
		if err != nil {
			t.Fatal(err)
		}
		return outline(root, physical.Pipelines(root), "")
	})
}

func outline(op physical.Plan, pipelines map[physical.Plan]int, indent string) string {
	texts := expr.Printer{}.Texts
	line := strings.TrimPrefix(fmt.Sprintf("%T", op), "*physical.")
	switch op := op.(type) {
	case *physical.Scan:
		line = fmt.Sprint("Scan ", op.Source.Describe().Paths[0], " ", op.Columns, texts(op.Filters))
	case *physical.Join:
		line = fmt.Sprint(op.Method, " ", op.Type, " ", texts(op.LeftKeys), texts(op.RightKeys), texts(expr.Conjuncts(op.Condition)),
			" buildLeft=", op.BuildLeft, " nullAware=", op.NullAware)
	case *physical.Aggregate:
		line = fmt.Sprint("Aggregate sorted=", op.Sorted, " ", texts(op.Keys))
		for _, function := range op.Functions {
			line += " " + [...]string{"partial", "merge", "final", "complete"}[function.Mode] + ":" + expr.SQL(function.Call)
		}
	case *physical.Exchange:
		line = fmt.Sprint("Exchange ", [...]string{"single", "hash", "range", "round-robin"}[op.Partitioning.Kind], " ", texts(op.Partitioning.Keys))
	case *physical.Limit:
		line = fmt.Sprint([...]string{"Local", "Global", "Collect"}[op.Kind], "Limit ", op.Count, " offset ", op.Offset)
	case *physical.Generate:
		line = fmt.Sprint("Generate keeping ", texts(expr.Exprs(op.Kept)))
	}
	if number := pipelines[op]; number > 0 {
		line = fmt.Sprintf("*(%d) %s", number, line)
	}
	text := indent + line + "\n"
	for _, subquery := range physical.Subqueries(op) {
		plan := subquery.Plan.(physical.Plan)
		text += outline(plan, physical.Pipelines(plan), indent+"  | ")
	}
	for _, child := range op.Children() {
		text += outline(child, pipelines, indent+"  ")
	}
	return text
}
