package closure

import (
	"cmp"
	"math"

	"gospark/engine/internal/column"
	"gospark/plans/expr"
)

// trial follows a reducer's branches for one pair of keys. It knows only the
// tests whose answer is the same for all pairs that stand in the same order.
type trial struct {
	key     *slot
	pair    [2]float64
	unknown bool
}

func (t *trial) choose(e expr.Expr) expr.Expr {
	choice, ok := e.(*expr.CaseWhen)
	if !ok {
		return e
	}
	for _, branch := range choice.Branches {
		if t.holds(branch.When) {
			return t.choose(branch.Then)
		}
	}
	return t.choose(choice.Else)
}

func (t *trial) holds(test expr.Expr) bool {
	switch test := test.(type) {
	case *expr.And:
		return t.holds(test.Left) && t.holds(test.Right)
	case *expr.Or:
		return t.holds(test.Left) || t.holds(test.Right)
	case *expr.Not:
		return !t.holds(test.Child)
	case *expr.Comparison:
		if limit, ok := test.Right.(*expr.Literal); ok && test.Op == expr.Le && limit.Value == math.Inf(1) {
			return !math.IsNaN(t.number(test.Left))
		}
		order := cmp.Compare(column.FloatKey(t.number(test.Left)), column.FloatKey(t.number(test.Right)))
		return [...]bool{expr.Eq: order == 0, expr.Lt: order < 0, expr.Le: order <= 0, expr.Gt: order > 0, expr.Ge: order >= 0}[test.Op]
	}
	t.unknown = true
	return false
}

func (t *trial) number(e expr.Expr) float64 {
	if e == t.key.a {
		return t.pair[0]
	}
	t.unknown = t.unknown || e != t.key.b
	return t.pair[1]
}
