package analyzer

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Answers are checked against Spark's by the engine's recorded cases. These
// tests cover what those cannot see: positions, limits and the shape of plans.

// identity is a function whose result has the type of its first argument.
type identity struct {
	name  string
	class expr.FunctionClass
}

func (f identity) Name() string              { return f.name }
func (f identity) Class() expr.FunctionClass { return f.class }

func (f identity) Bind(args []expr.Expr) (expr.Signature, error) {
	if err := expr.CheckArgCount(f.name, args, 1, expr.Unbounded); err != nil {
		return expr.Signature{}, err
	}
	signature := expr.Signature{Result: args[0].Type(), Nullable: args[0].Nullable()}
	if f.class == expr.GeneratorFunction {
		signature.Result = &types.StructType{Fields: []types.StructField{{Name: "col", DataType: args[0].Type()}}}
	}
	return signature, nil
}

func table(ddl string) logical.Plan {
	return &logical.LocalRelation{Attributes: expr.AttributesOf(must(parser.Schema(ddl)))}
}

func testEnvironment() Environment {
	emp := table("id INT NOT NULL, name STRING, dept STRING NOT NULL, s STRUCT<a: INT>")
	classes := map[string]expr.FunctionClass{
		"abs": expr.ScalarFunction, "named_struct": expr.ScalarFunction, "max": expr.AggregateFunction, "first": expr.AggregateFunction,
		"lag": expr.WindowFunction, "explode": expr.GeneratorFunction,
	}
	return Environment{
		Settings: conf.Default(),
		Table: func(name []string) (logical.Plan, error) {
			return map[string]logical.Plan{"emp": emp}[name[0]], nil
		},
		TableNames: func() []string { return []string{"emp"} },
		Function: func(name string) (expr.Function, bool) {
			class, ok := classes[name]
			return identity{name, class}, ok
		},
		Evaluate: func(e expr.Expr) (types.Value, error) {
			if e.Type().Kind().IsIntegral() {
				return int64(1), nil
			}
			return nil, nil
		},
	}
}

func analyzeSQL(text string) (logical.Plan, error) {
	return Analyze(&logical.SQLQuery{Text: text}, testEnvironment())
}

func failure(t *testing.T, err error) *sqlerr.Error {
	t.Helper()
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		t.Fatalf("got %v, want an error with a condition", err)
	}
	return failure
}

func TestErrorsPointAtTheTokenAndSuggest(t *testing.T) {
	for marked, message := range map[string]string{
		"SELECT id, abs(‸namr) FROM emp":                         "[`name`, ",
		"SELECT ‸e.dpt FROM emp e":                               "[`e`.`dept`, ",
		"SELECT * FROM ‸epm":                                     "[`emp`]",
		"SELECT ‸coalesec(1)":                                    "[`coalesce`, ",
		"SELECT 1,\n  id + 1 ‸+ true FROM emp":                   `"INT" and "BOOLEAN"`,
		"SELECT max(id), ‸id FROM emp GROUP BY dept":             "any_value(id)",
		"SELECT dept FROM emp GROUP BY dept ORDER BY ‸id":        "[`dept`]",
		"SELECT id FROM emp WHERE id > 1 AND ‸max(id) > 1":       "WHERE",
		"SELECT id FROM emp ORDER BY ‸2":                         "[1, 1]",
		"SELECT ‸id FROM emp a, emp b":                           "[`a`.`id`, `b`.`id`]",
		"SELECT * FROM emp WHERE id IN (SELECT ‸s.b FROM emp e)": "in `a`",
	} {
		before, after, _ := strings.Cut(marked, "‸")
		_, err := analyzeSQL(before + after)
		want := sqlerr.Position{Text: before + after, Offset: len(before)}.Pointer()
		if got := failure(t, err); got.Pointer != want || !strings.Contains(got.Message, message) {
			t.Errorf("%v\nwant %s and the pointer\n%s", err, message, want)
		}
	}
}

// checkPlan reports a column that is defined twice, or read where its input does not give it just so.
func checkPlan(p logical.Plan, defined expr.IDSet) error {
	var input []*expr.Attribute
	for _, child := range p.Children() {
		if err := checkPlan(child, defined); err != nil {
			return err
		}
		input = append(input, child.Output()...)
	}
	for _, column := range expr.Collect[*expr.Attribute](p.Expressions()...) {
		i := expr.IndexOf(input, column.ID)
		if i < 0 || input[i].CanBeNull != column.CanBeNull || !types.Equal(input[i].DataType, column.DataType) {
			return fmt.Errorf("the input of a %T does not give %+v", p, *column)
		}
	}
	for id := range expr.SetOf(without(p.Output(), expr.SetOf(input))) {
		if defined.Has(id) {
			return fmt.Errorf("a %T defines column %d again", p, id)
		}
		defined[id] = struct{}{}
	}
	for _, subquery := range expr.Collect[*expr.Subquery](p.Expressions()...) {
		if err := checkPlan(subquery.Plan.(logical.Plan), defined); err != nil {
			return err
		}
	}
	return nil
}

// FuzzAnalyzer checks that any query gets an error with a condition, or a plan whose columns all connect.
func FuzzAnalyzer(f *testing.F) {
	for _, seed := range []string{
		"WITH t AS (SELECT id + 1 AS a, a * 2.5 AS b FROM emp) SELECT * FROM t x FULL JOIN t y USING (a) WHERE y.a > (SELECT max(a) FROM t WHERE b = x.b) ORDER BY x.a",
		"SELECT dept, abs(id) AS k, grouping(id), lag(max(name)) OVER (PARTITION BY dept ORDER BY id) FROM emp GROUP BY ROLLUP (dept, id) HAVING max(id) > 1 ORDER BY grouping_id(), max(s.a)",
		"SELECT explode(id) AS x, s.*, nullif(id, 1), CASE id WHEN 1 THEN name END FROM emp LATERAL VIEW OUTER explode(dept) v AS y ORDER BY y LIMIT 1",
		"SELECT * FROM emp PIVOT (max(id) FOR dept IN ('a' AS a, 'b')) UNPIVOT (v FOR k IN (a, b))",
		"WITH RECURSIVE r(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM r) SELECT DISTINCT n, n FROM r INTERSECT SELECT id, 1L FROM range(3), LATERAL (SELECT id AS z)",
		"SELECT dept, (SELECT max(id) FROM emp x WHERE x.dept = e.dept) FROM emp e GROUP BY CUBE (1) HAVING dept IN (SELECT name FROM emp)",
		"SELECT /*+ BROADCAST(b) */ a.*, max(b.id) OVER (ORDER BY b.id RANGE 1 PRECEDING) FROM emp a LEFT JOIN emp b USING (id) JOIN emp c ON c.id = b.id",
	} {
		if _, err := analyzeSQL(seed); err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := analyzeSQL(text)
		if err != nil {
			if failure(t, err).Condition == "INTERNAL_ERROR" {
				t.Error(err)
			}
		} else if err := checkPlan(plan, expr.IDSet{}); err != nil {
			t.Error(err)
		}
	})
}

func TestQueriesThatDoubleAtEachLevelAreRefused(t *testing.T) {
	ctes := "WITH t0 AS (SELECT 1 AS a)"
	for i := range 40 {
		ctes += fmt.Sprintf(", t%d AS (SELECT * FROM t%d UNION ALL SELECT * FROM t%[2]d)", i+1, i)
	}
	for _, text := range []string{
		ctes + " SELECT * FROM t40",
		"SELECT " + strings.Repeat("nullif(", 40) + "1" + strings.Repeat(", 2)", 40),
		"SELECT " + strings.Repeat("CASE ", 40) + "1" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 40),
		"SELECT 1 FROM emp GROUP BY CUBE (" + strings.Repeat("id, ", 40) + "id)",
	} {
		if _, err := analyzeSQL(text); failure(t, err).Condition != "LIMIT_EXCEEDED" {
			t.Error(err)
		}
	}
}

func TestAnAnalyzedFrameIsTakenAsItIs(t *testing.T) {
	env := testEnvironment()
	analyzed := must(Analyze(&logical.Frame{ID: 1, Child: &logical.Table{Name: []string{"emp"}}}, env))
	known := &logical.Frame{ID: 1, Analyzed: analyzed, Child: &logical.Table{Name: []string{"dropped since"}}}
	plan, err := Analyze(&logical.Frame{ID: 2, Child: &logical.Limit{Count: 1, Child: known}}, env)
	if err != nil || plan.Children()[0].Children()[0] != analyzed {
		t.Errorf("got %v, %v", plan, err)
	}
}
