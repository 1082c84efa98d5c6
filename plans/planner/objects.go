package planner

import (
	"gospark/plans/logical"
	"gospark/plans/physical"
)

func (p *planner) objects(node *logical.ObjectOperator) planned {
	operator := &physical.ObjectOperator{Operator: node}
	var in planned
	for _, input := range node.Inputs {
		in = p.plan(input.Plan)
		switch keys := input.Key.Columns; {
		case node.Kind == logical.CoGroup && len(keys) > 0:
			// Equal keys of the two sides must meet in one partition.
			in = sorted(hashed(in, keys, p.settings.ShufflePartitions), ascending(keys), false)
		case input.Key.Encoder != nil:
			in = sorted(p.clustered(in, keys), ascending(keys), false)
		}
		operator.Inputs = append(operator.Inputs, in.Plan)
	}
	if node.KeepsColumns() {
		return in.under(operator)
	}
	return planned{Plan: operator}
}
