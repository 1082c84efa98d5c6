package engine

import (
	"slices"
	"testing"
)

// Spark fails on some of these, since it moves the division ahead of what guards it.
func TestGuardsHoldInEveryPlan(t *testing.T) {
	const tables = `WITH n AS (SELECT * FROM VALUES (0), (2), (4) AS t(v)), safe AS (SELECT * FROM VALUES (2), (4) AS t(k)) `
	queries := []string{
		"SELECT v FROM n JOIN safe ON v = k WHERE 8 / v > 3",
		"SELECT v FROM n, safe a, safe b WHERE v = a.k AND a.k = b.k AND 8 / v > 3",
		"SELECT v FROM n WHERE v IN (SELECT k FROM safe) AND 8 / v > 3",
		"SELECT v FROM n JOIN safe ON v = k AND 8 DIV v = k + 2",
		"SELECT k FROM safe WHERE EXISTS (SELECT * FROM n WHERE v = k AND 8 / v > 3)",
		"SELECT k FROM safe WHERE (SELECT max(8 / v) FROM n WHERE v = k) > 3",
		"SELECT k FROM safe WHERE 4 IN (SELECT 8 / v FROM n WHERE v = k)",
		"SELECT v FROM (SELECT v, rank() OVER (ORDER BY v) AS r FROM n) WHERE r > 1 AND 8 / v > 3",
		"SELECT v FROM n LATERAL VIEW explode(array_repeat(1, sign(v)::int)) WHERE 8 / v > 3",
	}
	for _, variant := range queryVariants() {
		spark := variant.start(t)
		for _, query := range queries {
			if rows, err := sortedRows(spark, tables+query); err != nil || !slices.Equal(rows, []string{"2\n"}) {
				t.Errorf("%s, with %s: got %q, %v", query, variant.name, rows, err)
			}
		}
	}
}
