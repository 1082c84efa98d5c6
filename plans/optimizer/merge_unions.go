package optimizer

import "gospark/plans/logical"

// mergeUnions makes one union of nested ones.
func mergeUnions(_ *optimizer, p logical.Plan) logical.Plan {
	union, ok := p.(*logical.Union)
	if !ok {
		return p
	}
	var inputs []logical.Plan
	for _, input := range union.Inputs {
		if nested, ok := input.(*logical.Union); ok {
			inputs = append(inputs, nested.Inputs...)
		} else {
			inputs = append(inputs, input)
		}
	}
	if len(inputs) == len(union.Inputs) {
		return p
	}
	return &logical.Union{Inputs: inputs}
}
