package exec

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gospark/engine/internal/column/columntest"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// randomTable has a key and a value, both nullable.
func randomTable(r *rand.Rand, spacing int64) *physical.LocalTableScan {
	table := &physical.LocalTableScan{Rows: make([][]types.Value, columntest.Choose(r, 0, 1, 6, 40))}
	table.Attributes = []*expr.Attribute{expr.NewAttribute("k", types.Long, true), expr.NewAttribute("v", types.Long, true)}
	keys, nullOdds := columntest.Choose[int64](r, 3, 60), columntest.Choose(r, 12, 200)
	for i := range table.Rows {
		table.Rows[i] = []types.Value{r.Int64N(keys) * spacing, r.Int64N(5)}
		if null := r.IntN(nullOdds); null < 2 {
			table.Rows[i][null] = nil
		}
	}
	return table
}

// joinByDefinition tries every pair.
func joinByDefinition(joinType logical.JoinType, left, right [][]types.Value, matches func(l, r []types.Value) bool) (rows []string) {
	nulls := []types.Value{nil, nil}
	add := func(wanted bool, parts ...[]types.Value) {
		if wanted {
			rows = append(rows, rowText(slices.Concat(parts...)...))
		}
	}
	for _, l := range left {
		matched := false
		for _, r := range right {
			matched = matched || matches(l, r)
			add(matches(l, r) && joinType < logical.LeftSemi, l, r)
		}
		add(!matched && (joinType == logical.LeftOuter || joinType == logical.FullOuter), l, nulls)
		add(matched && joinType == logical.LeftSemi || !matched && joinType == logical.LeftAnti, l)
		add(joinType == logical.Existence, l, []types.Value{matched})
	}
	for _, r := range right {
		matched := slices.ContainsFunc(left, func(l []types.Value) bool { return matches(l, r) })
		add(!matched && (joinType == logical.RightOuter || joinType == logical.FullOuter), nulls, r)
	}
	return rows
}

// planInputs gives the join the inputs that its method needs.
func planInputs(join *physical.Join, left, right physical.Plan) {
	join.Left, join.Right = left, right
	leftKey, rightKey := left.Output()[0], right.Output()[0]
	join.LeftKeys, join.RightKeys = []expr.Expr{leftKey}, []expr.Expr{rightKey}
	switch join.Method {
	case physical.ShuffledHashJoin:
		join.Left, join.Right = hashedBy(left, leftKey), hashedBy(right, rightKey)
		return
	case physical.SortMergeJoin:
		join.Left, join.Right = sortedBy(hashedBy(left, leftKey), leftKey), sortedBy(hashedBy(right, rightKey), rightKey)
		return
	case physical.BroadcastNestedLoopJoin:
		equal := &expr.Comparison{Op: expr.Eq, Left: leftKey, Right: rightKey}
		if join.NullSafe[0] {
			equal.Op = expr.EqNullSafe
		}
		join.LeftKeys, join.RightKeys, join.Condition = nil, nil, expr.Conjunction(append(expr.Conjuncts(join.Condition), equal))
	}
	if join.BuildLeft {
		join.Left = &physical.BroadcastExchange{Unary: over(left)}
	} else {
		join.Right = &physical.BroadcastExchange{Unary: over(right)}
	}
}

func TestEveryJoinAgreesWithItsDefinition(t *testing.T) {
	r, q := rand.New(rand.NewPCG(1, 1)), testQuery(t)
	for range 3000 {
		// Each spacing gets another kind of index.
		spacing := columntest.Choose[int64](r, 1, 31, 1<<40)
		left, right := randomTable(r, spacing), randomTable(r, spacing)
		join := &physical.Join{
			Method: physical.JoinMethod(r.IntN(4)), Type: logical.JoinType(r.IntN(8)), BuildLeft: r.IntN(2) == 0,
			Hinted: r.IntN(2) == 0, NullSafe: []bool{r.IntN(4) == 0}, Exists: expr.NewAttribute("exists", types.Boolean, false),
		}
		conditional := r.IntN(2) == 0
		if conditional {
			join.Condition = &expr.Comparison{Op: expr.Lt, Left: left.Attributes[1], Right: right.Attributes[1]}
		}
		planInputs(join, left, right)
		q.Settings.BatchSize = columntest.Choose(r, 1, 7, 2048)
		want := joinByDefinition(join.Type, left.Rows, right.Rows, func(l, r []types.Value) bool {
			return l[0] == r[0] && (l[0] != nil || join.NullSafe[0]) &&
				(!conditional || l[1] != nil && r[1] != nil && l[1].(int64) < r[1].(int64))
		})
		if got := collect(t, q, join); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("%+v of %v and %v:\n got %v\nwant %v", join, left.Rows, right.Rows, got, want)
		}
	}
}

func TestAJoinAdaptsToItsSidesAndSaysSo(t *testing.T) {
	q, join := testQuery(t), &physical.Join{Method: physical.SortMergeJoin}
	planInputs(join, rangeOf(10, 2), rangeOf(3000, 2))
	q.Plan = join
	for _, adaptive := range []bool{true, false} {
		q.Settings.Adaptive = adaptive
		metrics, _, err := q.Analyze(t.Context())
		if err != nil || metrics[join].Rows != 10 {
			t.Fatalf("%d rows, error %v", metrics[join].Rows, err)
		}
		notes := strings.Join(metrics[join].Notes, "; ")
		for _, note := range []string{"ShuffledHashJoin", "other side", "coalesced 3 shuffle partitions into 1"} {
			if strings.Contains(notes, note) != adaptive {
				t.Errorf("with adaptive %v the notes are %q", adaptive, notes)
			}
		}
		if _, sorted := metrics[join.Left]; sorted == adaptive {
			t.Errorf("with adaptive %v, sorted is %v", adaptive, sorted)
		}
	}
}
