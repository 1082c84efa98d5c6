package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// rewriteSubqueries turns lateral joins, and all subqueries but the uncorrelated scalar ones, into plain joins.
func rewriteSubqueries(o *optimizer, p logical.Plan) logical.Plan {
	if join, ok := p.(*logical.Join); ok && join.Lateral {
		return o.rewriteLateral(join)
	}
	if !slices.ContainsFunc(p.Expressions(), needsJoin) {
		return p
	}
	switch p := p.(type) {
	case *logical.Filter:
		return o.rewriteFilter(p)
	case *logical.Join:
		return o.rewriteJoinCondition(p)
	case *logical.Aggregate:
		if grouped, list := splitAggregate(p); slices.ContainsFunc(list, needsJoin) {
			return rewriteSubqueries(o, &logical.Project{List: list, Child: rewriteSubqueries(o, grouped)})
		}
	}
	input := &subqueryJoiner{optimizer: o, plan: p.Children()[0]}
	rewritten := logical.MapExpressions(p, input.value)
	return projected(withChild(rewritten, input.plan), p.Output())
}

func needsJoin(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		subquery, ok := node.(*expr.Subquery)
		return ok && (subquery.Kind != expr.ScalarSubquery || isCorrelated(subquery.Plan.(logical.Plan)))
	})
}

// splitAggregate returns an aggregate that gives only keys and calls, and the list that computes p's columns from those.
func splitAggregate(p *logical.Aggregate) (*logical.Aggregate, []expr.Expr) {
	grouped := &logical.Aggregate{GroupBy: p.GroupBy, List: slices.Clone(p.GroupBy), Child: p.Child}
	list, _ := expr.MapSlice(p.List, func(item expr.Expr) expr.Expr {
		return expr.Replace(item, func(e expr.Expr) expr.Expr {
			if _, ok := e.(*expr.AggregateCall); !ok {
				return nil
			}
			alias := expr.NewAlias(e, expr.SQL(e))
			grouped.List = append(grouped.List, alias)
			return expr.ToAttribute(alias)
		})
	})
	return grouped, list
}

// rewriteFilter joins the subqueries after the plain tests that can go first.
func (o *optimizer) rewriteFilter(p *logical.Filter) logical.Plan {
	first, rest := splitMovable(expr.Conjuncts(p.Condition), func(e expr.Expr) bool { return !needsJoin(e) })
	input := &subqueryJoiner{optimizer: o, plan: filtered(p.Child, first)}
	for _, conjunct := range rest {
		test, negated := conjunct, false
		if not, ok := conjunct.(*expr.Not); ok {
			test, negated = not.Child, true
		}
		subquery, ok := test.(*expr.Subquery)
		switch {
		case !ok || !input.joinsAsTest(subquery):
			conjunct = input.value(conjunct)
			input.plan = filtered(input.plan, []expr.Expr{conjunct})
		case negated:
			input.joinTest(subquery, logical.LeftAnti, true)
		default:
			input.joinTest(subquery, logical.LeftSemi, false)
		}
	}
	return projected(input.plan, p.Output())
}

func (o *optimizer) rewriteJoinCondition(p *logical.Join) logical.Plan {
	if isInner(p) {
		return o.rewriteFilter(&logical.Filter{Condition: p.Condition, Child: rejoined(p, p.Left, p.Right, nil)})
	}
	left, right := &subqueryJoiner{optimizer: o, plan: p.Left}, &subqueryJoiner{optimizer: o, plan: p.Right}
	leftColumns := columnsOf(p.Left)
	condition := replaceSubqueries(p.Condition, false, func(subquery *expr.Subquery, negated bool) expr.Expr {
		switch {
		case leftColumns.Covers(subquery):
			return left.join(subquery, negated)
		case !leftColumns.Touches(subquery):
			return right.join(subquery, negated)
		}
		o.fail(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
			"A subquery in the condition of a %s join may read the columns of only one of its sides.", p.Type))
		return subquery
	})
	return projected(rejoined(p, left.plan, right.plan, []expr.Expr{condition}), p.Output())
}

// replaceSubqueries applies f to each subquery in e, telling it whether an odd number of NOTs stand over it.
func replaceSubqueries(e expr.Expr, negated bool, f func(*expr.Subquery, bool) expr.Expr) expr.Expr {
	below := false
	switch e := e.(type) {
	case *expr.Subquery:
		return f(e, negated)
	case *expr.Not:
		below = !negated
	case *expr.And, *expr.Or:
		below = negated
	}
	return expr.MapChildren(e, func(child expr.Expr) expr.Expr { return replaceSubqueries(child, below, f) })
}

// subqueryJoiner joins subqueries to a plan, one after another.
type subqueryJoiner struct {
	*optimizer
	plan logical.Plan
}

// value rewrites e over the columns that its subqueries add to the plan.
func (j *subqueryJoiner) value(e expr.Expr) expr.Expr { return replaceSubqueries(e, false, j.join) }

func (j *subqueryJoiner) join(subquery *expr.Subquery, negated bool) expr.Expr {
	plan := subquery.Plan.(logical.Plan)
	switch {
	case j.joinsAsTest(subquery):
		return j.joinTest(subquery, logical.Existence, negated)
	case subquery.Kind == expr.ExistsSubquery:
		one := &logical.Project{List: []expr.Expr{expr.NewAlias(boolean(true), "found")}, Child: plan}
		return isNotNull(&expr.Subquery{ID: subquery.ID, Plan: &logical.Limit{Count: 1, Child: one}})
	case isCorrelated(plan):
		return j.joinScalar(renewed(plan))
	}
	return subquery
}

func (*subqueryJoiner) joinsAsTest(subquery *expr.Subquery) bool {
	return subquery.Kind == expr.InSubquery || subquery.Kind == expr.ExistsSubquery && isCorrelated(subquery.Plan.(logical.Plan))
}

// joinTest joins an EXISTS or IN subquery, and returns the column that an Existence join adds. As in
// Spark, an IN that is unknown counts as true under NOT, so that NOT IN fails, and as false elsewhere.
func (j *subqueryJoiner) joinTest(subquery *expr.Subquery, joinType logical.JoinType, negated bool) expr.Expr {
	values, _ := expr.MapSlice(subquery.Values, j.value)
	plan := renewed(subquery.Plan.(logical.Plan))
	if subquery.Kind == expr.ExistsSubquery {
		plan = forExistence(plan)
	}
	// Only an anti join has a hash table that knows about NULLs.
	asksApart := negated && joinType == logical.Existence && len(values) == 1 && !isCorrelated(plan)
	var tests []expr.Expr
	var unknown expr.Expr
	for i, value := range values {
		if expr.Volatile(value) {
			alias := expr.NewAlias(value, "_value")
			j.plan, value = extended(j.plan, alias), expr.ToAttribute(alias)
		}
		test := compare(expr.Eq, value, plan.Output()[i])
		if asksApart && test.Nullable() {
			unknown = j.mayBeAmong(value, renewed(plan))
		} else if negated && test.Nullable() {
			test = logical.NullAwareEquality(test)
		}
		tests = append(tests, test)
	}
	right, links := j.decorrelate(plan, j.plan)
	join := &logical.Join{Type: joinType, Left: j.plan, Right: right, Condition: expr.Conjunction(append(links, tests...))}
	if j.plan = join; joinType == logical.Existence {
		join.Exists = expr.NewAttribute("exists", types.Boolean, false)
	}
	if unknown != nil {
		return &expr.Or{Left: join.Exists, Right: unknown}
	}
	return join.Exists
}

// mayBeAmong tests whether comparing value with some row of p gives NULL.
func (o *optimizer) mayBeAmong(value expr.Expr, p logical.Plan) expr.Expr {
	anyNull := expr.NewAlias(o.aggregateCall("max", &expr.IsNull{Child: p.Output()[0]}), "has_null")
	hasNull := &expr.Subquery{ID: expr.NewID(), Plan: &logical.Aggregate{List: []expr.Expr{anyNull}, Child: p}}
	return &expr.And{Left: isNotNull(hasNull), Right: &expr.Or{Left: hasNull, Right: &expr.IsNull{Child: value}}}
}

// forExistence drops the operators at the top of p that don't change whether it has rows.
func forExistence(p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Project, *logical.Sort, *logical.Window:
		return forExistence(p.Children()[0])
	case *logical.Limit:
		if p.Count != 0 && p.Offset == 0 {
			return forExistence(p.Child)
		}
	case *logical.Aggregate:
		if len(p.GroupBy) > 0 {
			return forExistence(p.Child)
		}
	}
	return p
}
