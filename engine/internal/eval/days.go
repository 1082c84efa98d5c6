package eval

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// A table of days starts and ends on a multiple of dayBlock, so that it seldom has to grow.
const (
	dayBlock = 256
	maxDays  = 1 << 16
)

// dayTable is a dictionary of consecutive dates. Real dates span few days, so a function
// of one, such as its year, is cheaper to look up than to compute for each row.
type dayTable struct {
	// arg is the argument that is the date.
	arg  int
	span interval
	base *column.Vector
}

// tabulateDates gives n a table if a date is its only argument that varies.
func (n *node) tabulateDates() {
	varies := func(arg *node) bool { return !arg.constant }
	at := slices.IndexFunc(n.args, varies)
	if at >= 0 && n.args[at].source.Type() == types.Date && !slices.ContainsFunc(n.args[at+1:], varies) {
		n.days = &dayTable{arg: at}
	}
}

// overDays gives nil if the kernel must run on the rows.
func (n *node) overDays(args []*column.Vector, s *column.Scratch) *column.Vector {
	table := n.days
	if table == nil || n.volatile {
		return nil
	}
	dates := args[table.arg]
	if dates.Encoding != column.Flat || dates.Len < 64 || !table.cover(boundsOf(dates)) {
		return nil
	}
	codes := column.Alloc[int32](s, dates.Len)
	for row, day := range dates.Int64s(s)[:len(codes)] {
		codes[row] = int32(day - table.span.low)
	}
	column.ZeroNulls(codes, dates.Valid)
	coded := append(s.Vectors(len(args))[:0], args...)
	coded[table.arg] = column.OfDictionary(table.base, codes, dates.Valid, s)
	result := n.overDistinct(coded, dates.Len, s)
	if result == nil || result.Class() == column.Strings {
		return result
	}
	return result.Flatten(s)
}

// cover grows the table to hold those days, unless they lie too far apart.
func (t *dayTable) cover(days interval) bool {
	span := interval{days.low &^ (dayBlock - 1), days.high | (dayBlock - 1)}
	if t.base != nil {
		span = interval{min(span.low, t.span.low), max(span.high, t.span.high)}
	}
	if uint64(span.high-span.low) >= maxDays {
		return false
	}
	if span != t.span {
		heap := new(column.Scratch)
		t.span, t.base = span, column.Of(types.Date, heap.Sequence(int(span.low), int(span.high)+1), nil, heap)
		t.base.ID = column.NewID()
	}
	return true
}
