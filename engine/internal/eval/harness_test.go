package eval_test

import (
	"testing"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions"
	"gospark/plans/analyzer"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/types"
)

const testSchema = `tiny TINYINT, n INT, m INT, l BIGINT, price DECIMAL(15,2), rate DECIMAL(15,2), huge DECIMAL(38,6),
	d DOUBLE, e DOUBLE, f FLOAT, day DATE, s STRING, t STRING, p BOOLEAN, q BOOLEAN,
	a ARRAY<INT>, b ARRAY<INT>, kv MAP<STRING, INT>, r STRUCT<x: INT, y: STRING>`

var env = &eval.Env{TimeZone: time.UTC}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func columnsOf(ddl string) []*expr.Attribute { return expr.AttributesOf(must(parser.Schema(ddl))) }

// resolve analyzes SQL text over input, and folds its constants unless they fail.
func resolve(t testing.TB, text string, input []*expr.Attribute) expr.Expr {
	t.Helper()
	plan := &logical.Project{List: []expr.Expr{must(parser.Expression(text + " AS result"))}, Child: &logical.LocalRelation{Attributes: input}}
	analyzed, err := analyzer.Analyze(plan, analyzer.Environment{
		Settings: conf.Default(), Function: functions.Lookup,
		Evaluate: func(e expr.Expr) (types.Value, error) { return eval.Constant(e, env) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return expr.TransformUp(expr.Unalias(analyzed.Children()[0].(*logical.Project).List[0]), func(e expr.Expr) expr.Expr {
		if _, isLambda := e.(*expr.Lambda); !isLambda && expr.Foldable(e) {
			if value, err := eval.Constant(e, env); err == nil {
				return expr.NewLiteral(value, e.Type())
			}
		}
		return e
	})
}

// forRow evaluates e with one row's values in place of its columns.
func forRow(e expr.Expr, input []*expr.Attribute, b *column.Batch, row int) (types.Value, error) {
	return eval.Constant(expr.TransformUp(e, func(node expr.Expr) expr.Expr {
		if attribute, ok := node.(*expr.Attribute); ok {
			// A COALESCE of one value is that value, but gets none of a literal's shortcuts.
			value := b.Columns[expr.IndexOf(input, attribute.ID)].Value(row)
			return &expr.Coalesce{Args: []expr.Expr{expr.NewLiteral(value, node.Type())}}
		}
		return node
	}), env)
}
