package lift

import (
	"cmp"
	"math"
	"slices"

	"gospark/plans/expr"
	sql "gospark/plans/types"
)

func truth(value bool) expr.Expr  { return expr.NewLiteral(value, sql.Boolean) }
func long(value int64) expr.Expr  { return expr.NewLiteral(value, sql.Long) }
func text(value string) expr.Expr { return expr.NewLiteral(value, sql.String) }
func isTruth(e expr.Expr, value bool) bool {
	known, ok := constant[bool](e)
	return ok && known == value
}

func constant[T any](e expr.Expr) (value T, ok bool) {
	if literal, isLiteral := e.(*expr.Literal); isLiteral {
		value, ok = literal.Value.(T)
	}
	return value, ok
}

func isLiteral(e expr.Expr) bool { _, ok := e.(*expr.Literal); return ok }

func and(a, b expr.Expr) expr.Expr {
	switch {
	case isTruth(a, true), isTruth(b, false):
		return b
	case isTruth(b, true), isTruth(a, false):
		return a
	}
	return &expr.And{Left: a, Right: b}
}

func or(a, b expr.Expr) expr.Expr {
	switch {
	case isTruth(a, false), isTruth(b, true):
		return b
	case isTruth(b, false), isTruth(a, true):
		return a
	}
	return &expr.Or{Left: a, Right: b}
}

func not(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Literal:
		return truth(e.Value == false)
	case *expr.Not:
		return e.Child
	case *expr.IsNull:
		return &expr.IsNull{Child: e.Child, Negated: !e.Negated}
	case *expr.And:
		return or(not(e.Left), not(e.Right))
	case *expr.Or:
		return and(not(e.Left), not(e.Right))
	case *expr.Comparison:
		if e.Op >= expr.Lt { // SQL orders all values, NaN too.
			opposite := [...]expr.ComparisonOp{expr.Lt: expr.Ge, expr.Le: expr.Gt, expr.Gt: expr.Le, expr.Ge: expr.Lt}
			return &expr.Comparison{Op: opposite[e.Op], Left: e.Left, Right: e.Right}
		}
	}
	return &expr.Not{Child: e}
}

func isNull(e expr.Expr) expr.Expr {
	if !e.Nullable() || isLiteral(e) {
		return truth(e.Nullable())
	}
	return &expr.IsNull{Child: e}
}

// compare is SQL's comparison, with any constant on the right, where scans look for it.
func compare(op expr.ComparisonOp, a, b expr.Expr) expr.Expr {
	if !isLiteral(a) {
		return &expr.Comparison{Op: op, Left: a, Right: b}
	} else if !isLiteral(b) {
		return &expr.Comparison{Op: op.Flip(), Left: b, Right: a}
	}
	switch x := a.(*expr.Literal).Value.(type) {
	case int64:
		return compareConstants(op, x, b)
	case float64:
		return compareConstants(op, x, b)
	case string:
		return compareConstants(op, x, b)
	}
	return truth(a.(*expr.Literal).Value == b.(*expr.Literal).Value)
}

func compareConstants[T cmp.Ordered](op expr.ComparisonOp, x T, b expr.Expr) expr.Expr {
	y, _ := constant[T](b)
	return truth([...]bool{expr.Eq: x == y, expr.Lt: x < y, expr.Le: x <= y, expr.Gt: x > y, expr.Ge: x >= y}[op])
}

// compareFloats is Go's comparison, which is false for NaN. SQL's has NaN above
// infinity, so it is enough to rule that out for the operand that is to be greater.
func compareFloats(op expr.ComparisonOp, a, b expr.Expr) expr.Expr {
	if isTruth(isNumber(a), false) || isTruth(isNumber(b), false) {
		return truth(false)
	}
	greater := a
	if op == expr.Lt || op == expr.Le || op == expr.Eq && isLiteral(b) {
		greater = b
	}
	return and(compare(op, a, b), isNumber(greater))
}

// isNumber tests that a float is not NaN.
func isNumber(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok && cast.Child.Type().Kind().IsIntegral() {
		return truth(true)
	}
	return compare(expr.Le, e, expr.NewLiteral(math.Inf(1), e.Type()))
}

// excludes reports whether condition is plainly false wherever path is true.
func excludes(path, condition expr.Expr) bool {
	known := expr.Conjuncts(path)
	return !slices.ContainsFunc(expr.Disjuncts(condition), func(test expr.Expr) bool {
		opposite := not(test)
		return !slices.ContainsFunc(known, func(fact expr.Expr) bool { return expr.Equal(fact, opposite) || areDisjoint(fact, test) })
	})
}

// areDisjoint reports whether two tests hold one integer to ranges that do not meet.
func areDisjoint(a, b expr.Expr) bool {
	x, lowX, highX := rangeOf(a)
	y, lowY, highY := rangeOf(b)
	return x != nil && y != nil && (highX < lowY || highY < lowX) && expr.Equal(x, y)
}

func rangeOf(test expr.Expr) (operand expr.Expr, low, high int64) {
	comparison, ok := test.(*expr.Comparison)
	if !ok {
		return nil, 0, 0
	}
	limit, ok := constant[int64](comparison.Right)
	if !ok || limit == math.MinInt64 || limit == math.MaxInt64 {
		return nil, 0, 0
	}
	low = [...]int64{expr.Eq: limit, expr.Lt: math.MinInt64, expr.Le: math.MinInt64, expr.Gt: limit + 1, expr.Ge: limit}[comparison.Op]
	high = [...]int64{expr.Eq: limit, expr.Lt: limit - 1, expr.Le: limit, expr.Gt: math.MaxInt64, expr.Ge: math.MaxInt64}[comparison.Op]
	return comparison.Left, low, high
}

// when gives a where condition is true and else b. It puts back together the &&s and ||s that SSA takes apart.
func when(condition, a, b expr.Expr) expr.Expr {
	switch {
	case isTruth(condition, true), expr.Equal(a, b):
		return a
	case isTruth(condition, false):
		return b
	case isTruth(isNull(a), true) && expr.Equal(condition, isNull(b)):
		return b
	}
	if a.Type() == sql.Boolean && !isTruth(isNull(a), true) && !isTruth(isNull(b), true) {
		if joined := connective(condition, a, b); joined != nil {
			return joined
		} else if joined := connective(not(condition), b, a); joined != nil {
			return joined
		}
	}
	if inner, ok := a.(*expr.CaseWhen); ok && len(inner.Branches) == 1 && inner.Else != nil {
		if first := inner.Branches[0]; expr.Equal(inner.Else, b) {
			return when(and(condition, first.When), first.Then, b)
		} else if expr.Equal(first.Then, b) {
			return when(and(condition, not(first.When)), inner.Else, b)
		}
	}
	rest, ok := b.(*expr.CaseWhen)
	if !ok {
		return &expr.CaseWhen{Branches: []expr.Branch{{When: condition, Then: a}}, Else: b}
	}
	branches := rest.Branches
	if expr.Equal(branches[0].Then, a) {
		condition, branches = or(condition, branches[0].When), branches[1:]
	}
	return &expr.CaseWhen{Branches: append([]expr.Branch{{When: condition, Then: a}}, branches...), Else: rest.Else}
}

// connective is when for booleans, if b is a constant or ends a, and otherwise nil.
func connective(condition, a, b expr.Expr) expr.Expr {
	switch {
	case isTruth(b, false):
		return and(condition, a)
	case isTruth(b, true):
		return or(not(condition), a)
	}
	switch a := a.(type) {
	case *expr.Or:
		if expr.Equal(a.Right, b) {
			return or(and(condition, a.Left), b)
		}
	case *expr.And:
		if expr.Equal(a.Right, b) {
			return and(or(not(condition), a.Left), b)
		}
	}
	return nil
}
