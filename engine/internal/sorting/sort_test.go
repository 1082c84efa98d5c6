package sorting

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/column/columntest"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func checkSort(t *testing.T, order Order, keys ...*column.Vector) {
	t.Helper()
	arena := memory.NewPool(1 << 30).NewArena()
	defer arena.Pool().Trim()
	defer arena.Free()
	var s column.Scratch
	want := s.Sequence(0, keys[0].Len)
	slices.SortStableFunc(want, func(a, b int32) int { return order.Compare(keys, int(a), keys, int(b)) })
	if got, err := order.Sort(t.Context(), arena, keys); err != nil || !slices.Equal(got, want) {
		t.Fatalf("sorting by %s differs from a stable sort by comparison (%v)", keys[0].Type.SimpleString(), err)
	}
	if !slices.IsSorted(order.Prefixes(keys[0].Take(want, &s), &s)) {
		t.Fatalf("the prefixes of sorted %s are out of order", keys[0].Type.SimpleString())
	}
}

func TestSortAgreesWithComparison(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var order Order
		var keys []*column.Vector
		rows := columntest.Choose(r, 1, 5, 40, 300, 3000)
		for range 1 + r.IntN(3) {
			order = append(order, &expr.SortOrder{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
			keys = append(keys, columntest.Vector(r, columntest.Choose(r, columntest.Types...), rows, new(column.Scratch)))
		}
		checkSort(t, order, keys...)
	}
}

func TestSortStringsWithLongCommonStarts(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	values := make([]types.Value, 2000)
	for i := range values {
		values[i] = strings.Repeat("a", columntest.Choose(r, 0, 6, 7, 8, 14, 600)) + strings.Repeat(columntest.Choose(r, "\x00", "b", "\xff"), r.IntN(4))
	}
	checkSort(t, Order{{}}, column.FromValues(types.String, values...))
	checkSort(t, Order{{Descending: true}}, column.FromValues(types.String, values...))
}
