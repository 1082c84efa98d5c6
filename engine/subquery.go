package engine

import (
	"errors"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Scalar makes a column of the only value in the DataFrame: a scalar subquery.
func (df DataFrame) Scalar() Column { return df.subquery(expr.ScalarSubquery) }

// Exists makes a column that is true if the DataFrame has a row: an EXISTS subquery.
func (df DataFrame) Exists() Column { return df.subquery(expr.ExistsSubquery) }

func (df DataFrame) subquery(kind expr.SubqueryKind, values ...expr.Expr) Column {
	return Column{&expr.Subquery{Kind: kind, Plan: df.plan(), Values: values}}
}

// LateralJoin is Join with a right side that reads the left's columns, through Column.Outer:
// LateralJoin(other), or with a Column to join on and then "inner", "left" or "cross".
func (df DataFrame) LateralJoin(other dataFrameOrDataset, onAndHow ...any) DataFrame {
	args := trailing("LateralJoin", onAndHow, 2)
	return df.derive(&logical.Join{
		Type: joinType(keyword(args, 1, "inner")), Lateral: true,
		Left: df.plan(), Right: frameOf(other).plan(), Condition: joinCondition("LateralJoin", args.at(0)),
	})
}

// Outer marks a column of the enclosing query, in a DataFrame that is to become a subquery or the right side of a LateralJoin.
func (c Column) Outer() Column {
	return Column{expr.TransformUp(c.expression(), func(e expr.Expr) expr.Expr {
		if name, ok := e.(*expr.UnresolvedAttribute); ok {
			return &expr.UnresolvedAttribute{Parts: name.Parts, Frame: name.Frame, Outer: true}
		}
		return e
	})}
}

func isUnresolvedColumn(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failure.Condition, "RESOLVE") && strings.Contains(failure.Condition, "COLUMN")
}

// readsOuterColumn reports whether a step, or an input of it that is not yet analyzed, has a column that Outer marked.
func readsOuterColumn(step logical.Plan) bool {
	expressions, inputs := step.Expressions(), step.Children()
	switch step := step.(type) {
	case *logical.Frame:
		return step.Analyzed == nil && readsOuterColumn(step.Child)
	case *logical.WithColumns:
		expressions = expr.Exprs(step.Columns)
	case *logical.GroupedAggregate:
		expressions = slices.Concat(step.GroupBy, step.Aggregates)
	case *logical.Join:
		if step.Lateral {
			inputs = inputs[:1]
		}
	}
	isOuter := func(name *expr.UnresolvedAttribute) bool { return name.Outer }
	return slices.ContainsFunc(expr.Collect[*expr.UnresolvedAttribute](expressions...), isOuter) || slices.ContainsFunc(inputs, readsOuterColumn)
}
