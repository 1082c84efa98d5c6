package planner

import (
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// maxReuseCandidates bounds the earlier shuffles that each new one is compared with.
const maxReuseCandidates = 64

// shuffle is an exchange, with a logical plan that is the same for exchanges that give the same rows.
type shuffle struct {
	rows     logical.Plan
	exchange *physical.Exchange
}

// shared replaces in, if it is an exchange like an earlier one, by a second reading of that one.
func (p *planner) shared(in planned, rows logical.Plan) planned {
	exchange, ok := in.Plan.(*physical.Exchange)
	if !ok || exchange.Origin != physical.EnsureRequirements || p.recursions > 0 {
		return in
	}
	for _, earlier := range p.shuffles[max(0, len(p.shuffles)-maxReuseCandidates):] {
		if earlier.exchange.Partitioning.Partitions == exchange.Partitioning.Partitions && logical.SameResult(earlier.rows, rows) {
			return in.under(&physical.ReusedExchange{Leaf: physical.Leaf{Attributes: exchange.Output()}, Exchange: earlier.exchange})
		}
	}
	p.shuffles = append(p.shuffles, shuffle{rows: rows, exchange: exchange})
	return in
}
