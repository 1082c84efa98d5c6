package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// replaceSetOperations makes INTERSECT a semi join and EXCEPT an anti join. For
// ALL, both sides number their equal rows, and the nth of a row matches only the other's nth.
func replaceSetOperations(o *optimizer, p logical.Plan) logical.Plan {
	operation, ok := p.(*logical.SetOperation)
	if !ok {
		return p
	}
	left, right, columns := operation.Left, operation.Right, operation.Left.Output()
	if operation.All {
		left, _ = o.numberRows(left, expr.Exprs(columns), nil)
		right, _ = o.numberRows(right, expr.Exprs(right.Output()), nil)
	}
	join := &logical.Join{
		Type: logical.LeftSemi, Left: left, Right: right,
		Condition: expr.Conjunction(sameValues(left.Output(), right.Output())),
	}
	if operation.Except {
		join.Type = logical.LeftAnti
	}
	if operation.All {
		return projected(join, columns)
	}
	return &logical.Deduplicate{Keys: expr.Exprs(columns), Child: join}
}
