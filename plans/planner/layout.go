package planner

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/physical"
)

// layout says which partition each row is in. The zero layout says nothing.
type layout struct {
	known      bool
	kind       physical.PartitioningKind
	partitions int
	// keys has, for each key, the expressions that are known to equal it. A range's are SortOrders.
	keys [][]expr.Expr
}

var singlePartition = layout{known: true, kind: physical.SinglePartition, partitions: 1}

func layoutOf(partitioning physical.Partitioning) layout {
	result := layout{known: true, kind: partitioning.Kind, partitions: partitioning.Partitions}
	for _, key := range partitioning.Keys {
		result.keys = append(result.keys, []expr.Expr{key})
	}
	return result
}

func (l layout) single() bool { return l.known && l.partitions == 1 }

// clusters reports whether rows with equal keys are in one partition.
func (l layout) clusters(keys []expr.Expr) bool {
	for _, forms := range l.keys {
		if !slices.ContainsFunc(forms, func(form expr.Expr) bool { return expr.Index(keys, unordered(form)) >= 0 }) {
			return l.single()
		}
	}
	return l.single() || len(l.keys) > 0
}

// hashedBy reports whether rows are where an exchange on exactly these keys would put them.
func (l layout) hashedBy(keys []expr.Expr) bool {
	return l.kind == physical.HashPartitioning &&
		slices.EqualFunc(l.keys, keys, func(forms []expr.Expr, key expr.Expr) bool { return expr.Index(forms, key) >= 0 })
}

// rangedBy reports whether sorting each partition would sort all rows.
func (l layout) rangedBy(order []*expr.SortOrder) bool {
	if l.single() || l.kind != physical.RangePartitioning {
		return l.single()
	}
	for i, forms := range l.keys[:min(len(l.keys), len(order))] {
		if expr.Index(forms, order[i]) < 0 {
			return false
		}
	}
	return true
}

func unordered(e expr.Expr) expr.Expr {
	if order, ok := e.(*expr.SortOrder); ok {
		return order.Child
	}
	return e
}

// through gives what is still known of in's rows once op has computed list from them.
func (in planned) through(op physical.Plan, list []expr.Expr) planned {
	result := planned{Plan: op, layout: in.layout}
	result.layout.keys = nil
	for _, forms := range in.layout.keys {
		var renamed []expr.Expr
		for _, form := range forms {
			renamed = append(renamed, namesOf(form, list)...)
		}
		if len(renamed) == 0 {
			result.layout = layout{known: true, kind: physical.RoundRobinPartitioning, partitions: in.layout.partitions}
			break
		}
		result.layout.keys = append(result.layout.keys, renamed)
	}
	for _, order := range in.order {
		renamed := namesOf(order, list)
		if len(renamed) == 0 {
			break
		}
		result.order = append(result.order, renamed[0].(*expr.SortOrder))
	}
	return result
}

// namesOf gives key once for each column of list that holds it.
func namesOf(key expr.Expr, list []expr.Expr) []expr.Expr {
	var names []expr.Expr
	for _, item := range list {
		if !expr.Equal(expr.Unalias(item), unordered(key)) || expr.Volatile(item) {
			continue
		}
		var name expr.Expr = expr.ToAttribute(item)
		if order, ok := key.(*expr.SortOrder); ok {
			name = order.WithChildren([]expr.Expr{name})
		}
		names = append(names, name)
	}
	return names
}

func exchange(in planned, partitioning physical.Partitioning, origin physical.ExchangeOrigin) planned {
	return planned{
		Plan:   &physical.Exchange{Unary: in.unary(), Partitioning: partitioning, Origin: origin},
		layout: layoutOf(partitioning),
	}
}

func hashed(in planned, keys []expr.Expr, partitions int) planned {
	return exchange(in, physical.Partitioning{Kind: physical.HashPartitioning, Keys: keys, Partitions: partitions}, physical.EnsureRequirements)
}

// clustered brings rows with equal keys together, and all rows if there are no keys.
func (p *planner) clustered(in planned, keys []expr.Expr) planned {
	switch {
	case in.layout.clusters(keys):
		return in
	case len(keys) == 0:
		return exchange(in, physical.Partitioning{Kind: physical.SinglePartition, Partitions: 1}, physical.EnsureRequirements)
	}
	return hashed(in, keys, p.settings.ShufflePartitions)
}

// sorted sorts each partition, unless it is sorted already.
func sorted(in planned, order []*expr.SortOrder, global bool) planned {
	same := func(a, b *expr.SortOrder) bool { return expr.Equal(a, b) }
	if len(order) <= len(in.order) && slices.EqualFunc(order, in.order[:len(order)], same) {
		return in
	}
	return planned{Plan: &physical.Sort{Unary: in.unary(), Order: order, Global: global}, layout: in.layout, order: order}
}

func ascending(keys []expr.Expr) []*expr.SortOrder {
	order := make([]*expr.SortOrder, len(keys))
	for i, key := range keys {
		order[i] = expr.Ascending(key)
	}
	return order
}
