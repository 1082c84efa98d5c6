package optimizer_test

import (
	"fmt"
	"strings"
	"testing"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/planner"
	"gospark/plans/plantest"
	"gospark/plans/types"
)

// chain adds 1,000 columns, one at a time, each computed from the column that source picks.
func chain(plan logical.Plan, filters bool, source func(columns []*expr.Attribute) expr.Expr) logical.Plan {
	columns := plan.Output()
	for i := range 1000 {
		one := expr.NewLiteral(int64(1), types.Long)
		added := expr.NewAlias(&expr.Arithmetic{Left: source(columns), Right: one, Result: types.Long}, fmt.Sprint("c", i))
		plan, columns = &logical.Project{List: append(expr.Exprs(columns), added), Child: plan}, append(columns, expr.ToAttribute(added))
		if filters {
			test := &expr.Comparison{Op: expr.Gt, Left: expr.ToAttribute(added), Right: expr.NewLiteral(int64(-i), types.Long)}
			plan = &logical.Filter{Condition: test, Child: plan}
		}
	}
	return plan
}

func repeated(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func BenchmarkPlanning(b *testing.B) {
	first := func(columns []*expr.Attribute) expr.Expr { return columns[0] }
	last := func(columns []*expr.Attribute) expr.Expr { return columns[len(columns)-1] }
	ids := plantest.Analyze(b, "SELECT id FROM sales")
	for name, plan := range map[string]logical.Plan{
		"three tables": plantest.Analyze(b, `SELECT i.name, sum(units) AS total FROM sales s, items i, stores t
			WHERE s.item = i.id AND s.store = t.id AND region = 2 AND units BETWEEN 1 AND 5 GROUP BY i.name ORDER BY total LIMIT 10`),
		"independent columns": chain(ids, false, first),
		"dependent columns":   chain(ids, false, last),
		"filtered columns":    chain(ids, true, first),
		"filtered dependent":  chain(ids, true, last),
		"wide aggregate":      plantest.Analyze(b, "SELECT "+repeated(2000, "sum(units + %d)", ", ")+" FROM sales"),
		"wide distinct":       plantest.Analyze(b, "SELECT DISTINCT "+repeated(2000, "units + %d", ", ")+" FROM sales"),
		"wide except":         plantest.Analyze(b, strings.ReplaceAll("Q EXCEPT Q", "Q", "SELECT "+repeated(2000, "units + %d", ", ")+" FROM sales")),
		"long list":           plantest.Analyze(b, "SELECT units FROM sales s JOIN items i ON s.id = i.id WHERE s.id IN ("+repeated(10000, "%d", ", ")+")"),
		"many unions":         plantest.Analyze(b, repeated(1000, "SELECT id FROM sales WHERE item = %d", " UNION ALL ")),
		"many alternatives":   plantest.Analyze(b, "SELECT id FROM sales WHERE "+repeated(2000, "item = %d", " OR ")),
		"many joins":          plantest.Analyze(b, "SELECT count(*) FROM sales "+repeated(60, "JOIN items i%[1]d ON i%[1]d.id = item", " ")),
	} {
		b.Run(name, func(b *testing.B) {
			env := plantest.Environment(plantest.Settings())
			for b.Loop() {
				if _, err := planner.Plan(plantest.Optimize(b, plan, env), env.Settings); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
