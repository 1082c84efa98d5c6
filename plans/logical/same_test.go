package logical_test

import (
	"testing"

	"gospark/plans/logical"
	"gospark/plans/plantest"
)

// Each query differs from all the others in one detail.
var differentQueries = []string{
	"SELECT id FROM stores",
	"SELECT region FROM stores",
	"SELECT id FROM items",
	"SELECT id FROM stores WHERE id > 1",
	"SELECT id FROM stores WHERE id > 2",
	"SELECT id FROM stores LIMIT 1",
	"SELECT id FROM stores LIMIT 1 OFFSET 1",
	"SELECT id FROM stores ORDER BY id",
	"SELECT id FROM stores ORDER BY id DESC",
	"SELECT a.id FROM stores a JOIN stores b ON a.id = b.region",
	"SELECT b.id FROM stores a JOIN stores b ON a.id = b.region",
	"SELECT a.id FROM stores a LEFT JOIN stores b ON a.id = b.region",
	"SELECT count(region) FROM stores",
	"SELECT count(DISTINCT region) FROM stores",
	"SELECT id FROM stores EXCEPT SELECT id FROM regions",
	"SELECT id FROM stores INTERSECT SELECT id FROM regions",
	"SELECT id FROM stores s WHERE EXISTS (SELECT * FROM regions WHERE id = s.id)",
	"SELECT id FROM stores s WHERE EXISTS (SELECT * FROM regions WHERE id = s.region)",
	"SELECT x FROM stores, LATERAL (SELECT id AS x)",
	"SELECT x FROM stores, LATERAL (SELECT region AS x)",
	"SELECT * FROM range(3)",
	"SELECT * FROM range(4)",
	"VALUES (1), (2)",
	"VALUES (1), (3)",
	"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n",
}

func TestSameResult(t *testing.T) {
	for _, first := range differentQueries {
		plan := plantest.Analyze(t, first)
		if !logical.SameResult(plan, logical.Renew(plan, func(bool) {})) {
			t.Errorf("%s differs from its own copy", first)
		}
		for _, second := range differentQueries {
			if got := logical.SameResult(plan, plantest.Analyze(t, second)); got != (first == second) {
				t.Errorf("%s\n%s\nSameResult = %v", first, second, got)
			}
		}
	}
}
