package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// dropNullChecks spares a lifted func its tests for NULL in columns that are known to have none. Every
// column of a file may be NULL by its schema, and a test would keep the func's predicates from being a column's.
func dropNullChecks(_ *optimizer, p logical.Plan) logical.Plan {
	filter, ok := p.(*logical.Filter)
	if !ok || !expr.IsBarrier(filter.Condition) {
		return p
	}
	check := *filter.Condition.(*expr.Check)
	possible, impossible := partition(check.Failures, func(failure expr.Failure) bool {
		test, ok := failure.When.(*expr.IsNull)
		return !ok || test.Negated || !isNeverNull(test.Child, filter.Child)
	})
	switch check.Failures = possible; {
	case len(impossible) == 0:
		return p
	case len(possible) == 0:
		return filter.Child
	}
	return &logical.Filter{Condition: &check, Child: filter.Child}
}

// isNeverNull reports whether e is sure not to be NULL for a row of p.
func isNeverNull(e expr.Expr, p logical.Plan) bool {
	if !e.Nullable() {
		return true
	}
	known := substitution{}
	for _, column := range expr.Collect[*expr.Attribute](e) {
		if column.CanBeNull && known[column.ID] == nil {
			known[column.ID] = column.WithNullable(!hasNoNulls(column, p))
		}
	}
	return !known.apply(e).Nullable()
}

func hasNoNulls(column *expr.Attribute, p logical.Plan) bool {
	switch p := p.(type) {
	case *logical.Relation:
		columns, at := p.Source.Statistics().Columns, expr.IndexOf(p.Attributes, column.ID)
		return at >= 0 && columns != nil && columns[at].NeverNull
	case *logical.Project:
		at := slices.IndexFunc(p.List, func(item expr.Expr) bool { return expr.ColumnID(item) == column.ID })
		return at >= 0 && isNeverNull(expr.Unalias(p.List[at]), p.Child)
	case *logical.Filter:
		return passesNoNull(p.Condition, column) || hasNoNulls(column, p.Child)
	case *logical.Sort, *logical.Limit, *logical.Sample, *logical.Repartition, *logical.Hint:
		return hasNoNulls(column, p.Children()[0])
	case *logical.Join:
		left, right := isInner(p) || p.Type == logical.LeftOuter || p.Type >= logical.LeftSemi, isInner(p) || p.Type == logical.RightOuter
		return left && hasNoNulls(column, p.Left) || right && hasNoNulls(column, p.Right)
	}
	return false
}

func passesNoNull(condition expr.Expr, column *expr.Attribute) bool {
	if check, ok := condition.(*expr.Check); ok {
		return check.Barrier && expr.Index(check.Conditions(), &expr.IsNull{Child: column}) >= 0
	}
	return expr.Index(expr.Conjuncts(condition), isNotNull(column)) >= 0
}
