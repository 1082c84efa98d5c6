package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// foldConstants computes an operator whose operands are all literals. One that
// fails is left to fail when it runs, since no row may ever reach it.
func foldConstants(o *optimizer, e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Literal, *expr.Alias, *expr.SortOrder, *expr.AggregateCall, *expr.WindowCall, *expr.Subquery,
		*expr.Lambda, *expr.LambdaVariable, *expr.OuterReference, *expr.Raise, *expr.Check:
		return e
	case *expr.Call:
		if e.Signature.Volatile || e.Function.Class() != expr.ScalarFunction {
			return e
		}
	case *expr.Cast:
		// Long IN lists are mostly these, and they need no evaluator.
		if literal, ok := e.Child.(*expr.Literal); ok && widensInteger(literal.DataType, e.To) {
			return expr.NewLiteral(literal.Value, e.To)
		}
	}
	if !all(e.Children(), isLiteral) {
		return e
	}
	if value, err := o.Evaluate(e); err == nil {
		return expr.NewLiteral(value, e.Type())
	}
	return e
}

func widensInteger(from, to types.DataType) bool {
	return from.Kind().IsIntegral() && to.Kind().IsIntegral() && from.Kind() <= to.Kind()
}

// foldEarly runs before subqueries become joins, when CAST('1994-01-01' AS DATE) would still count as able to fail.
func foldEarly(o *optimizer, p logical.Plan) logical.Plan {
	return transformExpressions(p, func(e expr.Expr) expr.Expr { return foldConstants(o, e) })
}
