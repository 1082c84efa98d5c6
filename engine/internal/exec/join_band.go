package exec

import (
	"context"
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// A join whose condition bounds one side by the other, as BETWEEN does, need not test every pair. Its build rows are
// sorted by one bound, and each probe row searches for the few that can pass. The whole condition is still applied
// to those, and they keep their order, so only the time changes.
const (
	// longSpan is how many candidates of one row are worth a search.
	longSpan = 32
	// The rows are sorted once that many times their number have been candidates in long spans.
	sortingCost = 8
	// Putting candidates back in order pays while they are at most one in narrowingGain of their span.
	narrowingGain = 16
	// mostNarrowed is about how many candidates are listed at once.
	mostNarrowed = 1 << 16
)

// band is one or two inequalities of a join's condition. Each says that a value of the build
// side comes no later than one of the probe side, the first ascending and the second descending or the reverse.
type band struct {
	build, probe compiler[*eval.Program]
	descending   []bool
}

// newBand returns nil if the condition has no such inequality. The attributes are those that it reads of each side.
func (r *run) newBand(condition expr.Expr, probe, build []*expr.Attribute) *band {
	b := new(band)
	var ofBuild, ofProbe []expr.Expr
	for _, conjunct := range expr.Conjuncts(condition) {
		c, ok := conjunct.(*expr.Comparison)
		if !ok || c.Op == expr.Eq || c.Op == expr.EqNullSafe || !types.Equal(c.Left.Type(), c.Right.Type()) {
			continue
		}
		if !isLimitOver(c.Left, build) {
			c = &expr.Comparison{Op: c.Op.Flip(), Left: c.Right, Right: c.Left}
		}
		descending := c.Op == expr.Gt || c.Op == expr.Ge
		if isLimitOver(c.Left, build) && isLimitOver(c.Right, probe) && !slices.Contains(b.descending, descending) {
			ofBuild, ofProbe, b.descending = append(ofBuild, c.Left), append(ofProbe, c.Right), append(b.descending, descending)
		}
	}
	if ofBuild == nil {
		return nil
	}
	b.build = func(partition int) (*eval.Program, error) { return eval.Compile(ofBuild, build, r.env(partition)) }
	b.probe = func(partition int) (*eval.Program, error) { return eval.Compile(ofProbe, probe, r.env(partition)) }
	return b
}

// isLimitOver reports whether e reads only those attributes, and can be computed once more without anyone noticing.
func isLimitOver(e expr.Expr, attributes []*expr.Attribute) bool {
	side := expr.SetOf(attributes)
	return side.Touches(e) && side.Covers(e) && !expr.Volatile(e) && !expr.Any(e, func(node expr.Expr) bool {
		call, isCall := node.(*expr.Call)
		_, isSubquery := node.(*expr.Subquery)
		return isSubquery || isCall && expr.BuiltinName(call.Function) == ""
	})
}

// limits gives a word for each inequality and row: a pair can pass only if the build row's is at most the probe row's.
// It gives nil if they fail, since the condition may have kept them from that row.
func (b *band) limits(program *eval.Program, rows *column.Batch, columns []int, isProbe bool, s *column.Scratch) (words [][]uint64) {
	values, err := program.Run(&column.Batch{Columns: column.Pick(rows.Columns, columns, s), Rows: rows.Rows, Sel: rows.Sel}, s)
	if err != nil {
		return nil
	}
	for i, v := range values {
		words = append(words, sorting.Order{{Descending: b.descending[i], NullsFirst: isProbe}}.Prefixes(v, s))
	}
	return words
}

// bandIndex has the positions of a table, those of each key in the order of their first limit.
type bandIndex struct {
	positions []int32
	// least has the least second limit of a key's rows so far. Both are nil with one inequality.
	first, second, least []uint64
}

// newBandIndex returns nil if the limits cannot be computed.
func (j *join) newBandIndex(ctx context.Context, table *joinTable) *bandIndex {
	program, err := j.band.build(0)
	if err != nil {
		return nil
	}
	count, working := table.rows.Rows, table.arena.Pool().NewArena()
	defer working.Free()
	limits, keys := make([][]uint64, len(j.band.descending)), memory.Make[int32](working, count)
	for i := range limits {
		limits[i] = memory.Make[uint64](working, count)
	}
	var s column.Scratch
	for from := 0; from < count; from += column.BatchRows {
		s.Reset()
		rows := s.Sequence(from, min(from+column.BatchRows, count))
		for i, position := range rows {
			rows[i], keys[position] = table.row(position), position
			if position > 0 && column.CompareRows(table.keys, int(table.row(position-1)), table.keys, int(rows[i])) == 0 {
				keys[position] = keys[position-1]
			}
		}
		some := &column.Batch{Columns: column.TakeAll(table.rows.Columns, rows, &s), Rows: len(rows)}
		words := j.band.limits(program, some, j.conditionColumns[1], false, &s)
		if words == nil || ctx.Err() != nil {
			return nil
		}
		for i := range limits {
			copy(limits[i][from:], words[i])
		}
	}
	return sortedBand(ctx, table.arena, working, keys, limits)
}

// sortedBand is given, for each position, where those of its key start.
func sortedBand(ctx context.Context, arena, working *memory.Arena, keys []int32, limits [][]uint64) *bandIndex {
	signed, s := memory.Make[int64](working, len(keys)), new(column.Scratch)
	for position, word := range limits[0] {
		signed[position] = int64(word) + math.MinInt64
	}
	positions, err := sorting.Order{{}, {}}.Sort(ctx, arena, []*column.Vector{column.Of(types.Integer, keys, nil, s), column.Of(types.Long, signed, nil, s)})
	if err != nil {
		return nil
	}
	inOrder := func(words []uint64) []uint64 {
		ordered := memory.Make[uint64](arena, len(words))
		for i, position := range positions {
			ordered[i] = words[position]
		}
		return ordered
	}
	index := &bandIndex{positions: positions, first: inOrder(limits[0])}
	if len(limits) == 2 {
		index.second = inOrder(limits[1])
		index.least = memory.Clone(arena, index.second)
		for i := range index.least {
			if int(keys[i]) < i {
				index.least[i] = min(index.least[i], index.least[i-1])
			}
		}
	}
	return index
}

// appendPassing appends the positions of span that can pass the limits of a probe row, and reports whether they are few enough.
func (index *bandIndex) appendPassing(listed []int32, span column.Span, limits [][]uint64, row int) (_ []int32, few bool) {
	from, before := int(span.Start), len(listed)
	to := from + sorting.CountUpTo(index.first[from:][:span.Len], limits[0][row])
	if index.second == nil {
		if to-from > int(span.Len)/narrowingGain {
			return listed, false
		}
		listed = append(listed, index.positions[from:to]...)
	} else {
		limit := limits[1][row]
		// The least limits descend. Going back by ever longer steps finds a near start soonest.
		step := 1
		for to-step >= from && index.least[to-step] <= limit {
			step *= 2
		}
		if from = max(from, to-step+1); to-from > int(span.Len)/2 {
			return listed, false
		}
		count := before
		listed = slices.Grow(listed, to-from)[:before+to-from]
		for i, word := range index.second[from:to] {
			if listed[count] = index.positions[from+i]; word <= limit {
				count++
			}
		}
		if listed = listed[:count]; count-before > int(span.Len)/narrowingGain {
			return listed[:before], false
		}
	}
	slices.Sort(listed[before:])
	return listed, true
}

// narrower is a prober's use of a band.
type narrower struct {
	program *eval.Program
	// spent counts the candidates of long spans.
	spent int
	index *bandIndex
	// limits are those of the probe batch, and nil if its spans stay as they are.
	limits [][]uint64
	// listed has the positions of the narrowed spans, whose starts count from the least int32.
	listed []int32
}

// prepareBand is called for each probe batch.
func (p *prober) prepareBand() {
	n, before := &p.narrower, p.narrower.spent
	if n.limits = nil; p.band == nil {
		return
	}
	for _, span := range p.spans {
		if span.Len >= longSpan {
			n.spent += int(span.Len)
		}
	}
	if n.spent == before || n.spent < sortingCost*p.table.rows.Rows {
		return
	}
	if n.index == nil {
		if n.index = p.table.bandIndex(p.task.Context, p.join); n.index == nil {
			return
		}
		p.task.run.report.note(p.planned, "sorted the build side, to search it by the condition's bounds")
	}
	n.limits = p.band.limits(n.program, p.batch, p.conditionColumns[0], true, p.forBatch)
}

// narrow replaces long spans from first on, and returns the first that it has not looked at.
func (n *narrower) narrow(spans []column.Span, first int) (next int) {
	if n.listed = n.listed[:0]; n.limits == nil {
		return len(spans)
	}
	for next = first; next < len(spans) && len(n.listed) < mostNarrowed; next++ {
		if before, few := len(n.listed), false; spans[next].Len >= longSpan {
			if n.listed, few = n.index.appendPassing(n.listed, spans[next], n.limits, next); few {
				spans[next] = column.Span{Start: math.MinInt32 + int32(before), Len: int32(len(n.listed) - before)}
			}
		}
	}
	return next
}

// resolve turns the places of narrowed spans into the positions that they list.
func (n *narrower) resolve(positions []int32) {
	if len(n.listed) == 0 {
		return
	}
	for i, position := range positions {
		if position < 0 {
			positions[i] = n.listed[position-math.MinInt32]
		}
	}
}
