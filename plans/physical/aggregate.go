package physical

import "gospark/plans/expr"

// AggregateMode says whether an aggregate reads rows or states, and gives states or results.
type AggregateMode uint8

// The modes of an aggregate.
const (
	Partial      AggregateMode = iota // rows to states
	PartialMerge                      // states to states
	Final                             // states to results
	Complete                          // rows to results
)

// ReadsStates reports whether the input holds partial results.
func (m AggregateMode) ReadsStates() bool { return m == PartialMerge || m == Final }

// GivesStates reports whether the output holds partial results.
func (m AggregateMode) GivesStates() bool { return m == Partial || m == PartialMerge }

// AggregateFunction is one function of an Aggregate.
type AggregateFunction struct {
	// Call is deduplicated by the operator only if it is Distinct and Mode is Complete.
	Call *expr.AggregateCall
	Mode AggregateMode
	// State has a column for each of Call.Signature.State. Both halves of an aggregate share it.
	State []*expr.Attribute
	// Result is the column that Final and Complete give.
	Result *expr.Attribute
}

// Aggregate is HashAggregate or, when Sorted, SortAggregate over input sorted
// by Keys. Without keys it gives one row in each partition, even an empty one.
type Aggregate struct {
	Unary
	Sorted bool
	// Deduplicates says that a distinct function above counts on each group coming out once, though the step is partial.
	Deduplicates bool
	// FewRepeats says that statistics expect a partial step to leave most of its rows.
	FewRepeats bool
	// Keys are Aliases or Attributes.
	Keys      []expr.Expr
	Functions []AggregateFunction
	// List holds Aliases or Attributes over Grouped.
	List []expr.Expr
}

func (p *Aggregate) Output() []*expr.Attribute { return expr.ToAttributes(p.List) }

// Grouped lists a group's columns: the keys, then each function's State or Result.
func (p *Aggregate) Grouped() []*expr.Attribute {
	columns := expr.ToAttributes(p.Keys)
	for _, function := range p.Functions {
		if function.Mode.GivesStates() {
			columns = append(columns, function.State...)
		} else {
			columns = append(columns, function.Result)
		}
	}
	return columns
}
