package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// simplifyExpressions applies the rules on expressions until none has more to do.
func simplifyExpressions(o *optimizer, p logical.Plan) logical.Plan {
	return logical.MapExpressions(p, o.simplify)
}

func (o *optimizer) simplify(e expr.Expr) expr.Expr {
	switch e.(type) {
	case *expr.Attribute, *expr.Literal:
		return e
	case *expr.And, *expr.Or:
		if o.simplest[e] {
			return e
		}
	}
	e = expr.MapChildren(e, o.simplify)
	for _, rule := range o.expressionRules {
		if result := rule.apply(o, e); result != e {
			if o.Trace != nil && !slices.Contains(o.fired, rule.name) {
				o.fired = append(o.fired, rule.name)
			}
			return o.simplify(result)
		}
	}
	switch e.(type) {
	case *expr.And, *expr.Or:
		o.simplest[e] = true
	}
	return e
}
