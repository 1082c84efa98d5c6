package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// upward applies a rule on one node to each, from the leaves.
func upward(f pass) pass {
	return func(o *optimizer, plan logical.Plan) logical.Plan {
		return logical.TransformUp(plan, func(p logical.Plan) logical.Plan { return f(o, p) })
	}
}

// downward applies a rule on one node to each, from the root.
func downward(f pass) pass {
	return func(o *optimizer, plan logical.Plan) logical.Plan {
		return logical.TransformDown(plan, func(p logical.Plan) logical.Plan { return f(o, p) })
	}
}

// everywhere is upward, with the plans of a node's subqueries done before the node.
func everywhere(f pass) pass {
	return func(o *optimizer, plan logical.Plan) logical.Plan {
		// Two mentions of one subquery must stay equal, as a grouping key and its mention in the select list.
		done := map[expr.Plan]logical.Plan{}
		var node func(logical.Plan) logical.Plan
		enter := func(subquery *expr.Subquery) logical.Plan {
			if done[subquery.Plan] == nil {
				done[subquery.Plan] = logical.TransformUp(subquery.Plan.(logical.Plan), node)
			}
			return done[subquery.Plan]
		}
		node = func(p logical.Plan) logical.Plan { return f(o, mapSubqueries(p, enter)) }
		return logical.TransformUp(plan, node)
	}
}

// mapSubqueries replaces the plan of each subquery in p's own expressions.
func mapSubqueries(p logical.Plan, f func(*expr.Subquery) logical.Plan) logical.Plan {
	return transformExpressions(p, func(e expr.Expr) expr.Expr {
		if subquery, ok := e.(*expr.Subquery); ok {
			if plan := f(subquery); plan != subquery.Plan {
				changed := *subquery
				changed.Plan = plan
				return &changed
			}
		}
		return e
	})
}

// transformExpressions applies f to each node of p's own expressions but the Attributes, from the leaves.
func transformExpressions(p logical.Plan, f func(expr.Expr) expr.Expr) logical.Plan {
	var visit func(expr.Expr) expr.Expr
	visit = func(e expr.Expr) expr.Expr {
		if isColumn(e) {
			return e
		}
		return f(expr.MapChildren(e, visit))
	}
	return logical.MapExpressions(p, visit)
}

// substitution gives the expressions that some columns stand for.
type substitution map[expr.ID]expr.Expr

func aliasesOf(list []expr.Expr) substitution {
	aliases := substitution{}
	for _, item := range list {
		if alias, ok := item.(*expr.Alias); ok {
			aliases[alias.ID] = alias.Child
		}
	}
	return aliases
}

// renaming puts each of to in the place of the same position of from.
func renaming(from, to []*expr.Attribute) substitution {
	names := make(substitution, len(from))
	for i, attribute := range slices.Backward(from) {
		names[attribute.ID] = to[i]
	}
	return names
}

func (s substitution) apply(e expr.Expr) expr.Expr {
	if attribute, ok := e.(*expr.Attribute); ok {
		if replacement := s[attribute.ID]; replacement != nil {
			return replacement
		}
		return e
	}
	return expr.MapChildren(e, s.apply)
}

func (s substitution) applyAll(es []expr.Expr) []expr.Expr {
	es, _ = expr.MapSlice(es, s.apply)
	return es
}

// named makes value give column.
func named(value expr.Expr, column *expr.Attribute) expr.Expr {
	if attribute, ok := value.(*expr.Attribute); ok && attribute.ID == column.ID {
		return value
	}
	return &expr.Alias{Child: value, Name: column.Name, ID: column.ID}
}

// filtered keeps the rows of child that meet all conjuncts.
func filtered(child logical.Plan, conjuncts []expr.Expr) logical.Plan {
	if len(conjuncts) == 0 {
		return child
	}
	return &logical.Filter{Condition: expr.Conjunction(conjuncts), Child: child}
}

// projected gives exactly these columns of child.
func projected(child logical.Plan, columns []*expr.Attribute) logical.Plan {
	if list := expr.Exprs(columns); !expr.AreColumns(list, child.Output()) {
		return &logical.Project{List: list, Child: child}
	}
	return child
}

// extended adds columns, each an Alias, to those of child.
func extended(child logical.Plan, aliases ...expr.Expr) logical.Plan {
	if len(aliases) == 0 {
		return child
	}
	return &logical.Project{List: append(expr.Exprs(child.Output()), aliases...), Child: child}
}

// renewed copies p under new column IDs, so that it can stand in one plan with p.
func renewed(p logical.Plan) logical.Plan { return logical.Renew(p, func(bool) {}) }

func withChild(p, child logical.Plan) logical.Plan {
	return logical.MapChildren(p, func(logical.Plan) logical.Plan { return child })
}

func rejoined(join *logical.Join, left, right logical.Plan, conjuncts []expr.Expr) *logical.Join {
	changed := *join
	changed.Left, changed.Right, changed.Condition = left, right, expr.Conjunction(conjuncts)
	return &changed
}

func columnsOf(p logical.Plan) expr.IDSet { return expr.SetOf(p.Output()) }

func isInner(join *logical.Join) bool {
	return join.Type == logical.Inner || join.Type == logical.Cross
}

func isHinted(join *logical.Join) bool {
	return join.LeftHint != logical.AnyStrategy || join.RightHint != logical.AnyStrategy
}

func isColumn(e expr.Expr) bool { _, ok := e.(*expr.Attribute); return ok }

func isLiteral(e expr.Expr) bool { _, ok := e.(*expr.Literal); return ok }

// isValue reports whether e is a literal with that value: nil, true or false.
func isValue(e expr.Expr, value types.Value) bool {
	literal, ok := e.(*expr.Literal)
	return ok && expr.SameValue(value, literal.Value)
}

func boolean(value bool) expr.Expr { return expr.NewLiteral(value, types.Boolean) }

func null(t types.DataType) expr.Expr { return expr.NewLiteral(nil, t) }

func isNotNull(e expr.Expr) expr.Expr { return &expr.IsNull{Child: e, Negated: true} }

func compare(op expr.ComparisonOp, left, right expr.Expr) expr.Expr {
	return &expr.Comparison{Op: op, Left: left, Right: right}
}

// sameValues tests, column by column, that two rows are the same, NULLs included.
func sameValues(left, right []*expr.Attribute) []expr.Expr {
	tests := make([]expr.Expr, len(left))
	for i := range left {
		if left[i].CanBeNull && right[i].CanBeNull {
			tests[i] = compare(expr.EqNullSafe, left[i], right[i])
		} else {
			tests[i] = compare(expr.Eq, left[i], right[i])
		}
	}
	return tests
}

// isSafe reports whether e may be evaluated on any row, any number of times.
func isSafe(e expr.Expr) bool { return !expr.MayFail(e) && !expr.Volatile(e) }

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// largerThan reports whether e has more than limit nodes, without counting further.
func largerThan(e expr.Expr, limit int) bool {
	return expr.Any(e, func(expr.Expr) bool { limit--; return limit < 0 })
}

// atMost reports whether p is sure to give no more than that many rows.
func atMost(p logical.Plan, rows int64) bool {
	switch p := p.(type) {
	case *logical.LocalRelation:
		return int64(len(p.Rows)) <= rows
	case *logical.Range:
		return p.Count() <= uint64(rows)
	case *logical.Limit:
		return p.Count != logical.NoLimit && p.Count <= rows && !p.Local || atMost(p.Child, rows)
	case *logical.Aggregate:
		if len(p.GroupBy) == 0 {
			return rows >= 1
		}
		return atMost(p.Child, rows)
	case *logical.Project, *logical.Filter, *logical.Sort, *logical.Window, *logical.Hint:
		return atMost(p.Children()[0], rows)
	}
	return false
}
