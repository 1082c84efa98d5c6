package optimizer

import "gospark/plans/expr"

// simplifyBooleans drops constant and repeated operands, and moves NOT inward by De Morgan's laws.
func simplifyBooleans(_ *optimizer, e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.And:
		return simplifyConnective[*expr.And](e, e.Left, e.Right, true)
	case *expr.Or:
		return simplifyConnective[*expr.Or](e, e.Left, e.Right, false)
	case *expr.Not:
		return negate(e)
	case *expr.Comparison:
		if e.Op == expr.Eq && isValue(e.Right, true) {
			return e.Left
		} else if e.Op == expr.Eq && isValue(e.Right, false) {
			return &expr.Not{Child: e.Left}
		}
	case *expr.In:
		if len(e.List) == 0 {
			return boolean(false)
		} else if len(e.List) == 1 {
			return compare(expr.Eq, e.Value, e.List[0])
		}
	}
	return e
}

// simplifyConnective simplifies an And or an Or, which the operand neutral leaves as it is.
func simplifyConnective[T expr.Expr](e, left, right expr.Expr, neutral bool) expr.Expr {
	switch {
	case isValue(left, neutral), isValue(right, !neutral):
		return right
	case isValue(right, neutral), isValue(left, !neutral), hasOperand[T](left, right) && !expr.Volatile(right):
		return left
	}
	return e
}

// maxOperandsCompared keeps a chain of thousands of operands from taking quadratic time.
const maxOperandsCompared = 64

// hasOperand reports whether operand is among the last of those that a chain of Ts connects.
func hasOperand[T expr.Expr](chain, operand expr.Expr) bool {
	for range maxOperandsCompared {
		if _, ok := chain.(T); !ok {
			return expr.Equal(chain, operand)
		}
		var last expr.Expr
		if chain, last, _ = expr.Operands(chain); expr.Equal(last, operand) {
			return true
		}
	}
	return false
}

func negate(not *expr.Not) expr.Expr {
	switch e := not.Child.(type) {
	case *expr.Not:
		return e.Child
	case *expr.And:
		return &expr.Or{Left: &expr.Not{Child: e.Left}, Right: &expr.Not{Child: e.Right}}
	case *expr.Or:
		return &expr.And{Left: &expr.Not{Child: e.Left}, Right: &expr.Not{Child: e.Right}}
	case *expr.IsNull:
		return &expr.IsNull{Child: e.Child, Negated: !e.Negated}
	case *expr.Comparison:
		// This holds for NaN too, since SQL gives it a place in the order.
		if e.Op != expr.Eq && e.Op != expr.EqNullSafe {
			opposite := [...]expr.ComparisonOp{expr.Lt: expr.Ge, expr.Le: expr.Gt, expr.Gt: expr.Le, expr.Ge: expr.Lt}
			return compare(opposite[e.Op], e.Left, e.Right)
		}
	}
	return not
}
