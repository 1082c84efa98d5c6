package closure

import (
	"gospark/plans/expr"
)

// Accumulation is what a lifted step does to one total, over all rows of a group.
type Accumulation struct {
	// Call is the aggregate of what the rows bring. It is NULL if they bring nothing.
	Call *expr.AggregateCall
	// Combine applies the step's operator: to the total's start and Call, or to two totals.
	Combine func(total, more expr.Expr) expr.Expr
}

// Accumulate recognises a lifted step of the form total ⊕ x, perhaps under
// a condition, where neither that nor x reads any of the columns totals.
func Accumulate(step expr.Expr, total *expr.Attribute, totals expr.IDSet) (Accumulation, bool) {
	if choice, ok := step.(*expr.CaseWhen); ok {
		return accumulateChoice(choice, total, totals)
	}
	name := foldName(step)
	if name == "" {
		return Accumulation{}, false
	}
	x, ok := otherOperand(step.Children(), total, totals)
	if !ok {
		return Accumulation{}, false
	}
	return accumulation(name, x, func(total, more expr.Expr) expr.Expr { return step.WithChildren([]expr.Expr{total, more}) })
}

func accumulation(name string, x expr.Expr, combine func(total, more expr.Expr) expr.Expr) (Accumulation, bool) {
	call, ok := aggregateCall(name, x).(*expr.AggregateCall)
	return Accumulation{Call: call, Combine: combine}, ok
}

func otherOperand(operands []expr.Expr, total expr.Expr, totals expr.IDSet) (expr.Expr, bool) {
	for i, operand := range operands {
		if other := operands[1-i]; other != nil && operand != nil && expr.Equal(operand, total) && !totals.Touches(other) {
			return other, true
		}
	}
	return nil, false
}

func accumulateChoice(choice *expr.CaseWhen, total *expr.Attribute, totals expr.IDSet) (Accumulation, bool) {
	if len(choice.Branches) != 1 || choice.Else == nil {
		return Accumulation{}, false
	}
	when, then, otherwise := choice.Branches[0].When, choice.Branches[0].Then, choice.Else
	if totals.Touches(when) {
		return accumulateExtreme(when, then, otherwise, total, totals)
	}
	if expr.Equal(then, total) {
		when, then, otherwise = &expr.Not{Child: when}, otherwise, then
	}
	inner, ok := Accumulate(then, total, totals)
	if !ok || !expr.Equal(otherwise, total) {
		return Accumulation{}, false
	}
	inner.Call.Filter = expr.Conjunction(append([]expr.Expr{when}, expr.Conjuncts(inner.Call.Filter)...))
	return inner, true
}

// accumulateExtreme recognises the lesser or greater of two values that are not floats, whose NaN is neither.
func accumulateExtreme(when, then, otherwise expr.Expr, total *expr.Attribute, totals expr.IDSet) (Accumulation, bool) {
	test, isComparison := when.(*expr.Comparison)
	x, ok := otherOperand([]expr.Expr{then, otherwise}, total, totals)
	if !isComparison || !ok || test.Op < expr.Lt || total.Type().Kind().IsFloating() {
		return Accumulation{}, false
	}
	op := test.Op
	if expr.Equal(test.Left, otherwise) && expr.Equal(test.Right, then) {
		op = op.Flip()
	} else if !expr.Equal(test.Left, then) || !expr.Equal(test.Right, otherwise) {
		return Accumulation{}, false
	}
	name := "max"
	if op == expr.Lt || op == expr.Le {
		name = "min"
	}
	return accumulation(name, x, func(total, more expr.Expr) expr.Expr {
		return &expr.CaseWhen{Branches: []expr.Branch{{When: &expr.Comparison{Op: op, Left: total, Right: more}, Then: total}}, Else: more}
	})
}
