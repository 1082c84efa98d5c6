package optimizer_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/plans/plantest"
)

// TestRules runs the cases in testdata, whose directions name the rules that must fire and, after a !, those that must not.
func TestRules(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	untested := optimizer.RuleNames()
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			plantest.RunCases(t, file, func(t *testing.T, directions, sql string) string {
				plan, fired := optimize(t, plantest.Analyze(t, sql))
				for _, direction := range strings.Fields(directions) {
					if name, forbidden := strings.CutPrefix(direction, "!"); slices.Contains(fired, name) == forbidden {
						t.Errorf("%swant %s, but these fired: %v", sql, direction, fired)
					}
					untested = slices.DeleteFunc(untested, func(name string) bool { return name == direction })
				}
				if again, _ := optimize(t, plan); !logical.SameResult(again, plan) {
					t.Errorf("%soptimizing again changes\n%sto\n%s", sql, outline(plan, ""), outline(again, ""))
				}
				return outline(plan, "")
			})
		})
	}
	if len(untested) > 0 {
		t.Errorf("no case fires %v", untested)
	}
}

// optimize also checks that each rewrite leaves the plan resolved, with the same types of column.
func optimize(t *testing.T, plan logical.Plan, excluded ...string) (optimized logical.Plan, fired []string) {
	env := plantest.Environment(plantest.Settings())
	env.Settings.ExcludedRules = excluded
	env.Trace = func(rewrite optimizer.Rewrite) {
		fired = append(fired, rewrite.Rules...)
		sameType := func(a, b *expr.Attribute) bool { return a.DataType.SimpleString() == b.DataType.SimpleString() }
		if !slices.EqualFunc(rewrite.Before.Output(), rewrite.After.Output(), sameType) || !isResolved(rewrite.After) {
			t.Errorf("%v broke\n%sinto\n%s", rewrite.Rules, outline(rewrite.Before, ""), outline(rewrite.After, ""))
		}
	}
	return plantest.Optimize(t, plan, env), fired
}

func isResolved(p logical.Plan) bool {
	input := expr.IDSet{}
	for _, child := range p.Children() {
		if maps.Copy(input, expr.SetOf(child.Output())); !isResolved(child) {
			return false
		}
	}
	return !slices.ContainsFunc(p.Expressions(), func(e expr.Expr) bool { return !input.Covers(e) })
}

func outline(p logical.Plan, indent string) string {
	var printer expr.Printer
	printer.Override = func(e expr.Expr) (string, bool) {
		switch e := e.(type) {
		case *expr.Attribute:
			return fmt.Sprintf("%s#%d", e.Name, e.ID), true
		case *expr.Alias:
			return fmt.Sprintf("%s AS %s#%d", printer.Text(e.Child), e.Name, e.ID), true
		case *expr.Cast:
			return fmt.Sprintf("%s::%s", printer.Text(e.Child), e.To.SimpleString()), true
		case *expr.Arithmetic:
			return fmt.Sprintf("try(%s %s %s)", printer.Text(e.Left), e.Op, printer.Text(e.Right)), e.Try
		case *expr.Raise:
			return e.Condition, true
		}
		return "", false
	}
	words := []string{strings.TrimPrefix(fmt.Sprintf("%T", p), "*logical.")}
	switch p := p.(type) {
	case *logical.Relation:
		words = p.Source.Describe().Paths
	case *logical.Join:
		words = append(words, p.Type.String())
	case *logical.Limit:
		words = append(words, fmt.Sprint(p.Count, " offset ", p.Offset))
	}
	text := strings.TrimSpace(strings.Join(words, " ") + " " + strings.Join(printer.Texts(p.Expressions()), ", "))
	text = indent + text + "\n"
	for _, subquery := range expr.Collect[*expr.Subquery](p.Expressions()...) {
		text += outline(subquery.Plan.(logical.Plan), indent+"  | ")
	}
	for _, child := range p.Children() {
		text += outline(child, indent+"  ")
	}
	return text
}

func TestExcludingRules(t *testing.T) {
	plan := plantest.Analyze(t, "SELECT * FROM (SELECT DISTINCT item FROM sales) WHERE item > 1 + 1")
	_, fired := optimize(t, plan, "FoldConstants", "org.apache.spark.sql.catalyst.optimizer.PushDownPredicates", "ReplaceDeduplicate")
	if slices.Contains(fired, "FoldConstants") || slices.Contains(fired, "PushFilters") || !slices.Contains(fired, "ReplaceDeduplicate") {
		t.Errorf("rules go off by our name or Spark's unless they are required, but these fired: %v", fired)
	}
}

func TestSubstitutionDoesNotGrowExponentially(t *testing.T) {
	sql := "SELECT units FROM sales"
	for range 60 {
		sql = "SELECT units + units AS units FROM (" + sql + ") WHERE units > 0"
	}
	if plan, _ := optimize(t, plantest.Analyze(t, sql)); len(outline(plan, "")) > 100_000 {
		t.Errorf("the plan's text is %d bytes long", len(outline(plan, "")))
	}
}

func TestSubqueriesDoNotCopyOneAnother(t *testing.T) {
	const subquery = "(SELECT count(*) FROM stores WHERE region < r.id + %d)"
	sql := "SELECT " + repeated(20, subquery, ", ") + " FROM regions r WHERE " + repeated(20, subquery+" > 0", " AND ")
	if plan, _ := optimize(t, plantest.Analyze(t, sql)); strings.Count(outline(plan, ""), "\n") > 20_000 {
		t.Errorf("the plan has %d nodes", strings.Count(outline(plan, ""), "\n"))
	}
}

func TestManyJoinsNeedNoCrossJoin(t *testing.T) {
	for _, count := range []int{9, 18, 60} {
		from, where := "sales", "true"
		for i := range count {
			from, where = fmt.Sprintf("items i%d, %s", i, from), fmt.Sprintf("%s AND i%d.id = item", where, i)
		}
		plan, _ := optimize(t, plantest.Analyze(t, "SELECT count(*) FROM "+from+" WHERE "+where))
		if text := outline(plan, ""); strings.Count(text, "Join Inner (") != count {
			t.Errorf("want %d joins, each with a condition:\n%s", count, text)
		}
	}
}
