package physical

import "gospark/plans/expr"

// PartitioningKind says how an Exchange places rows.
type PartitioningKind uint8

// The kinds of partitioning. Equal keys of equal types hash to the same partition in every Exchange.
const (
	SinglePartition PartitioningKind = iota
	HashPartitioning
	RangePartitioning
	RoundRobinPartitioning
	// IDPartitioning has one key, which is the partition.
	IDPartitioning
)

// Partitioning places rows in Partitions partitions. A range's Keys are SortOrders.
type Partitioning struct {
	Kind       PartitioningKind
	Keys       []expr.Expr
	Partitions int
}

// ExchangeOrigin says who asked for an Exchange.
type ExchangeOrigin uint8

// The origins of an exchange.
const (
	EnsureRequirements ExchangeOrigin = iota
	RepartitionByColumn
	RepartitionByNumber
)

// Exchange is a shuffle: it ends a stage.
type Exchange struct {
	Unary
	Partitioning Partitioning
	Origin       ExchangeOrigin
}

// BroadcastExchange gathers its input for every task of a join, hashed by Keys if there are any.
type BroadcastExchange struct {
	Unary
	Keys []expr.Expr
}

// ReusedExchange gives the rows of an Exchange that stands elsewhere in the
// plan, under its own Attributes.
type ReusedExchange struct {
	Leaf
	Exchange *Exchange
}

// Coalesce joins neighbouring partitions until there are at most Partitions.
type Coalesce struct {
	Unary
	Partitions int
}
