package exec

import (
	"fmt"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// testQuery returns a query without a plan, whose pool must end the test with no memory in use.
func testQuery(t *testing.T) *Query {
	pool := scheduler.NewPool(scheduler.Config{})
	t.Cleanup(func() {
		if used, _ := pool.Memory().Usage(); used != 0 {
			t.Errorf("%d off-heap bytes leaked", used)
		}
		pool.Stop()
	})
	return &Query{Pool: pool, Settings: conf.Default()}
}

func rowText(values ...types.Value) string { return fmt.Sprint(values) }

func collect(t *testing.T, q *Query, plan physical.Plan) (rows []string) {
	t.Helper()
	q.Plan = plan
	err := q.Collect(t.Context(), func(b *column.Batch) error {
		for row := range b.Rows {
			var values []types.Value
			for _, v := range b.Columns {
				values = append(values, v.Value(row))
			}
			rows = append(rows, rowText(values...))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func over(child physical.Plan) physical.Unary { return physical.Unary{Child: child} }

func rangeOf(rows int64, slices int) *physical.Range {
	id := expr.NewAttribute("id", types.Long, false)
	return &physical.Range{
		Leaf:  physical.Leaf{Attributes: []*expr.Attribute{id}},
		Range: &logical.Range{End: rows, Step: 1, Slices: slices, ID: id},
	}
}

func hashedBy(child physical.Plan, key expr.Expr) *physical.Exchange {
	partitioning := physical.Partitioning{Kind: physical.HashPartitioning, Keys: []expr.Expr{key}, Partitions: 3}
	return &physical.Exchange{Unary: over(child), Partitioning: partitioning}
}

func sortedBy(child physical.Plan, key expr.Expr) *physical.Sort {
	return &physical.Sort{Unary: over(child), Order: []*expr.SortOrder{expr.Ascending(key)}}
}
