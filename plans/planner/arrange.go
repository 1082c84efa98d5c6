package planner

import (
	"cmp"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// maxTopRows is the most rows that TakeOrderedAndProject keeps. Past it a sort, which uses every core, is better.
const maxTopRows = 1 << 18

func (p *planner) sort(node *logical.Sort) planned {
	in, order := p.plan(node.Child), p.sortOrders(node.Order)
	if node.Global && !in.layout.rangedBy(order) {
		ranges := physical.Partitioning{Kind: physical.RangePartitioning, Keys: expr.Exprs(order), Partitions: p.settings.ShufflePartitions}
		in = exchange(in, ranges, physical.EnsureRequirements)
	}
	return sorted(in, order, node.Global)
}

// With manyLeaders groups, a group limit that started anew in every partition would pass many more rows than one for each core.
const manyLeaders = 1000

// window plans node, over limit unless that is nil.
func (p *planner) window(node *logical.Window, limit *physical.WindowGroupLimit) planned {
	calls := p.expressions(node.Calls)
	over := expr.Unalias(calls[0]).(*expr.WindowCall)
	in := p.plan(node.Child)
	if limit != nil {
		rows := p.estimator.Rows(node.Child)
		if groups := p.estimator.Groups(over.PartitionBy, rows); p.mayJoinPartitions(in, node.Child) && groups >= manyLeaders && groups*float64(limit.Limit) <= rows/100 {
			in = p.coalescedPerCore(in)
		}
		limit.Unary, limit.PartitionBy, limit.OrderBy = in.unary(), over.PartitionBy, over.OrderBy
		in = in.under(limit)
	}
	in = p.clustered(in, over.PartitionBy)
	in = sorted(in, slices.Concat(ascending(over.PartitionBy), over.OrderBy), false)
	return in.under(&physical.Window{Unary: in.unary(), Calls: calls, PartitionBy: over.PartitionBy, OrderBy: over.OrderBy})
}

func (p *planner) limit(node *logical.Limit, atRoot bool) planned {
	if top, ok := p.topRows(node); ok {
		return top
	}
	in := p.plan(node.Child)
	if node.Local {
		return in.under(&physical.Limit{Unary: in.unary(), Kind: physical.LocalLimit, Count: node.Count})
	}
	limit := &physical.Limit{Kind: physical.CollectLimit, Count: node.Count, Offset: node.Offset}
	if !atRoot {
		if end := node.Count + node.Offset; node.Count != logical.NoLimit && end >= 0 && !in.layout.single() {
			in = in.under(&physical.Limit{Unary: in.unary(), Kind: physical.LocalLimit, Count: end})
		}
		in, limit.Kind = p.clustered(in, nil), physical.GlobalLimit
	}
	limit.Unary = in.unary()
	return planned{Plan: limit, layout: singlePartition, order: in.order}
}

// topRows plans a limit on sorted rows without sorting them all.
func (p *planner) topRows(node *logical.Limit) (planned, bool) {
	child := node.Child
	project, projects := child.(*logical.Project)
	if projects {
		child = project.Child
	}
	sort, ok := child.(*logical.Sort)
	if !ok || !sort.Global || node.Count == logical.NoLimit || node.Count > maxTopRows || node.Offset > maxTopRows {
		return planned{}, false
	}
	list := expr.Exprs(sort.Output())
	if projects {
		list = p.expressions(project.List)
	}
	in := p.plan(sort.Child)
	top := &physical.TakeOrderedAndProject{
		Unary: in.unary(), Count: node.Count, Offset: node.Offset, Order: p.sortOrders(sort.Order), List: list,
	}
	return planned{layout: singlePartition, order: top.Order}.through(top, list), true
}

func (p *planner) repartition(node *logical.Repartition) planned {
	in := p.plan(node.Child)
	partitioning := physical.Partitioning{
		Kind: physical.HashPartitioning, Keys: p.expressions(node.By),
		Partitions: cmp.Or(node.Partitions, p.settings.ShufflePartitions),
	}
	if !node.Shuffle {
		result := planned{Plan: &physical.Coalesce{Unary: in.unary(), Partitions: partitioning.Partitions}}
		if partitioning.Partitions == 1 {
			result.layout = singlePartition
		}
		return result
	}
	switch {
	case partitioning.Partitions == 1:
		partitioning.Kind, partitioning.Keys = physical.SinglePartition, nil
	case node.ByID:
		partitioning.Kind = physical.IDPartitioning
	case len(node.By) == 0:
		partitioning.Kind = physical.RoundRobinPartitioning
	case unordered(node.By[0]) != node.By[0]:
		partitioning.Kind = physical.RangePartitioning
	}
	if node.Partitions == 0 {
		return exchange(in, partitioning, physical.RepartitionByColumn)
	}
	return exchange(in, partitioning, physical.RepartitionByNumber)
}
