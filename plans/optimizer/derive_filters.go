package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// deriveFilters filters each side of a join by what the tests that must stay in its condition imply for that
// side alone: (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) implies a.x = 1 OR a.x = 3.
func deriveFilters(o *optimizer, plan logical.Plan) logical.Plan {
	return o.addJoinFilters(plan, func(join *logical.Join, side logical.Plan) []expr.Expr {
		var derived []expr.Expr
		columns := columnsOf(side)
		for _, conjunct := range expr.Conjuncts(join.Condition) {
			if test := implied(conjunct, columns); test != nil && test != conjunct {
				derived = append(derived, test)
			}
		}
		return derived
	})
}

// addJoinFilters gives each side of a join that may be filtered the tests that find returns for it,
// and pushes them down as it goes, so that the joins below can build on them.
func (o *optimizer) addJoinFilters(plan logical.Plan, find func(join *logical.Join, side logical.Plan) []expr.Expr) logical.Plan {
	return logical.TransformDown(plan, func(p logical.Plan) logical.Plan {
		if filter, ok := p.(*logical.Filter); ok && o.enabled("PushFilters") {
			p = o.pushFilter(filter)
		}
		join, ok := p.(*logical.Join)
		if !ok || join.Condition == nil || expr.Volatile(join.Condition) {
			return p
		}
		toLeft, toRight := filterableSides(join)
		return logical.MapChildren(join, func(side logical.Plan) logical.Plan {
			if side == join.Left && toLeft || side == join.Right && toRight {
				return filtered(side, find(join, side))
			}
			return side
		})
	})
}

// implied returns a test of these columns alone that cannot fail, and holds wherever test holds or fails. It is nil if there is none.
func implied(test expr.Expr, columns expr.IDSet) expr.Expr {
	if columns.Covers(test) && !expr.MayFail(test) {
		return test
	}
	switch test := test.(type) {
	case *expr.And:
		left, right := implied(test.Left, columns), implied(test.Right, columns)
		return expr.Conjunction(append(expr.Conjuncts(left), expr.Conjuncts(right)...))
	case *expr.Or:
		if left, right := implied(test.Left, columns), implied(test.Right, columns); left != nil && right != nil {
			return &expr.Or{Left: left, Right: right}
		}
	}
	if columns.Covers(test) {
		if attempt := attempted(test); attempt != nil {
			return &expr.Coalesce{Args: []expr.Expr{attempt, boolean(true)}}
		}
	}
	return nil
}

// attempted rewrites e to give NULL where it would fail, or returns nil if it cannot.
func attempted(e expr.Expr) expr.Expr {
	if !expr.MayFail(e) {
		return e
	}
	switch node := e.(type) {
	case *expr.Arithmetic:
		e = &expr.Arithmetic{Op: node.Op, Left: node.Left, Right: node.Right, Result: node.Result, Try: true}
	case *expr.Cast:
		e = &expr.Cast{Child: node.Child, To: node.To, Try: true}
	case *expr.CaseWhen:
		if !all(node.Branches, func(branch expr.Branch) bool { return isSafe(branch.When) }) {
			return nil
		}
	default:
		if len(expr.StrictOperands(e)) != len(e.Children()) {
			return nil
		}
	}
	possible := true
	e = expr.MapChildren(e, func(child expr.Expr) expr.Expr {
		if attempt := attempted(child); attempt != nil {
			return attempt
		}
		possible = false
		return child
	})
	if !possible || expr.MayFail(e) || e.Type().Kind().IsNested() {
		return nil
	}
	return e
}
