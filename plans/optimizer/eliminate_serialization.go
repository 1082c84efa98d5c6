package optimizer

import (
	"slices"

	"gospark/plans/logical"
)

// eliminateSerialization hands objects straight to the operator that would have made them again from their columns.
// It leaves a type with a field that is no column, which the next func must find zero as it does when lifted or cached.
func eliminateSerialization(_ *optimizer, p logical.Plan) logical.Plan {
	operator, ok := p.(*logical.ObjectOperator)
	if !ok {
		return p
	}
	input := operator.Inputs[0]
	if deserialize := logical.AsObjectOperator(input.Plan, logical.DeserializeToObject); deserialize != nil {
		input = deserialize.Inputs[0]
	}
	serialize := logical.AsObjectOperator(input.Plan, logical.SerializeFromObject)
	if serialize == nil || serialize.Inputs[0].Value.Encoder != input.Value.Encoder || !input.Value.Encoder.IsWhole() {
		return p
	}
	direct := *operator
	direct.Inputs = serialize.Inputs
	switch operator.Kind {
	case logical.MapElements, logical.MapPartitions:
		return &direct
	case logical.TypedFilter:
		return withChild(serialize, &direct)
	case logical.AppendColumns:
		direct.Kind, direct.Attributes = logical.AppendColumnsWithObject, slices.Concat(serialize.Attributes, operator.Attributes)
		return &direct
	}
	return p
}
