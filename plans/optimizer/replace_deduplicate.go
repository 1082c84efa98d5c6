package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// replaceDeduplicate groups by the keys, and takes the first value of every other column.
func replaceDeduplicate(o *optimizer, p logical.Plan) logical.Plan {
	deduplicate, ok := p.(*logical.Deduplicate)
	if !ok {
		return p
	}
	aggregate := &logical.Aggregate{Child: deduplicate.Child}
	keys := expr.IDSet{}
	for _, key := range deduplicate.Keys {
		if attribute, ok := key.(*expr.Attribute); !ok || !keys.Has(attribute.ID) {
			aggregate.GroupBy = append(aggregate.GroupBy, key)
		}
		if isColumn(key) {
			keys.AddReferences(key)
		}
	}
	if len(aggregate.GroupBy) == 0 {
		// Without a key, an aggregate would give a row even for no input.
		aggregate.GroupBy = []expr.Expr{expr.NewLiteral(int64(1), types.Integer)}
	}
	for _, column := range p.Output() {
		if keys.Has(column.ID) {
			aggregate.List = append(aggregate.List, column)
		} else {
			aggregate.List = append(aggregate.List, named(o.aggregateCall("first", column), column))
		}
	}
	return pullOutGroupingKeys(o, aggregate)
}
