package physical

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// ObjectOperator runs Operator over Inputs, which stand for its own. Those of
// MapGroups and CoGroup are clustered and sorted by their keys.
type ObjectOperator struct {
	Operator *logical.ObjectOperator
	Inputs   []Plan
}

func (p *ObjectOperator) Children() []Plan { return p.Inputs }

func (p *ObjectOperator) Output() []*expr.Attribute {
	if p.Operator.KeepsColumns() {
		return slices.Concat(p.Inputs[0].Output(), p.Operator.Attributes)
	}
	return p.Operator.Attributes
}

// ObjectAggregate is an aggregate function whose state is Go values. Its operator shows as an ObjectHashAggregate.
type ObjectAggregate interface{ HoldsObjects() }

// HoldsObjects reports whether one of the functions is an ObjectAggregate.
func (p *Aggregate) HoldsObjects() bool {
	return slices.ContainsFunc(p.Functions, func(f AggregateFunction) bool { _, ok := f.Call.Function.(ObjectAggregate); return ok })
}
