package logical

import "gospark/plans/expr"

// JoinKey is an equality between an expression of a join's left side and one of its right side.
type JoinKey struct {
	Left, Right expr.Expr
	NullSafe    bool
}

// AsJoinKey reads conjunct as a key of a join whose left side gives the columns left.
func AsJoinKey(conjunct expr.Expr, left expr.IDSet) (JoinKey, bool) {
	equality, ok := conjunct.(*expr.Comparison)
	if !ok || equality.Op != expr.Eq && equality.Op != expr.EqNullSafe || expr.Volatile(equality) {
		return JoinKey{}, false
	}
	key := JoinKey{Left: equality.Left, Right: equality.Right, NullSafe: equality.Op == expr.EqNullSafe}
	if !left.Touches(key.Left) {
		key.Left, key.Right = key.Right, key.Left
	}
	return key, left.Touches(key.Left) && left.Covers(key.Left) && expr.ReadsColumns(key.Right) && !left.Touches(key.Right)
}

// NullAwareEquality is NOT IN's condition for one column: the values are equal, or one is NULL.
func NullAwareEquality(equality expr.Expr) expr.Expr {
	return &expr.Or{Left: equality, Right: &expr.IsNull{Child: equality}}
}

// AsNullAwareEquality is the inverse of NullAwareEquality.
func AsNullAwareEquality(e expr.Expr) (expr.Expr, bool) {
	if or, ok := e.(*expr.Or); ok {
		if test, ok := or.Right.(*expr.IsNull); ok && !test.Negated && expr.Equal(or.Left, test.Child) {
			return or.Left, true
		}
	}
	return nil, false
}
