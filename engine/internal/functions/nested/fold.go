package nested

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// The functions here call their lambda in rounds, each for one step of every row that has one left.

func aggregate() *higherOrder {
	parameters := func(b *binder, index, count int) []types.StructField {
		total := field("", types.AsNullable(b.args[1].Type()), true)
		if index == 3 {
			return []types.StructField{total}
		}
		return append([]types.StructField{total}, elementParameter(b, index, count)...)
	}
	typing := func(b *binder) types.DataType {
		total := types.AsNullable(b.args[1].Type())
		if !types.SameShape(total, b.args[2].Type()) {
			b.unexpected(2, types.SQLName(total))
		}
		if b.Params[2] = total; len(b.args) == 3 {
			b.Nullable = true
			return total
		}
		b.lenient(3)
		return b.args[3].Type()
	}
	return &higherOrder{
		values: 2, lambdas: 2, parameters: parameters, typing: typing, body: fold,
		omitted: "lambdafunction(namedlambdavariable(), namedlambdavariable())",
	}
}

// roundsPerScratch bounds the memory that a long array's rounds use.
const roundsPerScratch = 64

func fold(b *batch) (*column.Vector, error) {
	lists, work := b.lists(0), new(column.Scratch)
	active := b.s.Sequence(0, b.rows)
	if b.valid != nil {
		active = b.valid.Selection(b.rows, b.s)
	}
	totals := b.args[1].Take(active, b.s)
	if err := totals.CheckWeight(); err != nil {
		return nil, err
	}
	finished, finishedRows := column.NewBuilder(totals.Type), column.Alloc[int32](b.s, len(active))[:0]
	for round := int32(0); len(active) > 0; round++ {
		if round%roundsPerScratch == roundsPerScratch-1 {
			totals = totals.Detached()
			work.Reset()
		}
		going, elements := column.Alloc[int32](work, len(active))[:0], column.Alloc[int32](work, len(active))[:0]
		for i, row := range active {
			if span := lists.Spans[row]; round < span.Len {
				active[len(going)] = row
				going, elements = append(going, int32(i)), append(elements, span.Start+round)
			} else {
				finished.AppendRow(totals, i)
				finishedRows = append(finishedRows, row)
			}
		}
		active = active[:len(going)]
		var err error
		if totals, err = b.lambdas[0](active, work, totals.Take(going, work), lists.Children[0].Take(elements, work)); err != nil {
			return nil, err
		}
	}
	results, err := finished.Vector(), error(nil)
	if len(b.lambdas) == 2 {
		if results, err = b.lambdas[1](finishedRows, b.s, results); err != nil {
			return nil, err
		}
	}
	return column.Merge(b.result, b.rows, []column.Part{{Rows: finishedRows, Values: results}}, b.s), nil
}

func arraySort() *higherOrder {
	parameters := func(b *binder, index, count int) []types.StructField {
		return slices.Repeat(elementParameter(b, index, count), 2)
	}
	typing := func(b *binder) types.DataType {
		if len(b.args) == 1 {
			return b.comparableArray(0)
		}
		if t := b.args[1].Type(); t != types.Integer {
			b.mismatch("UNEXPECTED_RETURN_TYPE", "The comparator must give an \"INT\", but gives %q.", types.SQLName(t))
		}
		b.MayFail = true
		return b.Params[0]
	}
	const x = "namedlambdavariable()"
	f := withLambda(1, parameters, typing, sortElements)
	f.omitted = "lambdafunction((IF(((" + x + " IS NULL) AND (" + x + " IS NULL)), 0, (IF((" + x + " IS NULL), 1, (IF((" + x +
		" IS NULL), -1, (IF((" + x + " < " + x + "), -1, (IF((" + x + " > " + x + "), 1, 0)))))))))), " + x + ", " + x + ")"
	return f
}

func sortElements(b *batch) (*column.Vector, error) {
	if len(b.lambdas) > 0 {
		return sortByComparator(b)
	}
	lists := b.lists(0)
	elements := lists.Children[0]
	compare := column.Comparer(elements, elements)
	return b.reorder(lists, func(positions []int32, _ int) {
		slices.SortStableFunc(positions, func(x, y int32) int {
			order := compare(int(x), int(y))
			if elements.IsNull(int(x)) || elements.IsNull(int(y)) {
				return -order
			}
			return order
		})
	})
}

// merge is two sorted runs of one row, from left to middle and from right to end, on their way to out.
type merge struct{ row, left, middle, right, end, out int32 }

// sortByComparator is a merge sort from the bottom up.
func sortByComparator(b *batch) (*column.Vector, error) {
	lists, work := b.packed(0), new(column.Scratch)
	elements := lists.Children[0]
	order := b.s.Sequence(0, elements.Len)
	for run := int32(1); ; run *= 2 {
		var merges []merge
		for row, span := range lists.Spans {
			for at := span.Start; at+run < end(span); at += 2 * run {
				merges = append(merges, merge{int32(row), at, at + run, at + run, min(at+2*run, end(span)), at})
			}
		}
		if merges == nil {
			return b.list(lists.Spans, elements.Take(order, b.s)), nil
		}
		runs := slices.Clone(order)
		for len(merges) > 0 {
			work.Reset()
			var err error
			if merges, err = b.advance(merges, elements, runs, order, work); err != nil {
				return nil, err
			}
		}
	}
}

// advance moves one element of each merge from runs to order, and returns the merges that are not done.
func (b *batch) advance(merges []merge, elements *column.Vector, runs, order []int32, s *column.Scratch) ([]merge, error) {
	rows, lefts, rights := column.Alloc[int32](s, len(merges)), column.Alloc[int32](s, len(merges)), column.Alloc[int32](s, len(merges))
	for i, m := range merges {
		rows[i], lefts[i], rights[i] = m.row, runs[m.left], runs[m.right]
	}
	signs, err := b.lambdas[0](rows, s, elements.Take(rights, s), elements.Take(lefts, s))
	if err != nil {
		return nil, err
	}
	going := merges[:0]
	for i, m := range merges {
		switch {
		case signs.IsNull(i):
			return nil, sqlerr.New("COMPARATOR_RETURNS_NULL", "The comparator gave NULL for %s and %s. It must give a negative, zero or positive integer.",
				types.Format(elements.Value(int(rights[i])), elements.Type, b.env.TimeZone),
				types.Format(elements.Value(int(lefts[i])), elements.Type, b.env.TimeZone))
		case signs.IntAt(i) < 0:
			order[m.out], m.right = rights[i], m.right+1
		default:
			order[m.out], m.left = lefts[i], m.left+1
		}
		if m.out++; m.left < m.middle && m.right < m.end {
			going = append(going, m)
		} else {
			copy(order[m.out:], runs[m.left:m.middle])
			copy(order[m.out:], runs[m.right:m.end])
		}
	}
	return going, nil
}
