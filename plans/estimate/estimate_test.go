package estimate_test

import (
	"testing"

	"gospark/plans/estimate"
	"gospark/plans/plantest"
)

// The tables' values are uniform and independent, so these are the true counts.
func TestRows(t *testing.T) {
	for sql, want := range map[string]float64{
		"SELECT * FROM sales WHERE store = 7":                                         1e4,
		"SELECT * FROM sales WHERE store IN (7, 8) AND store = 7":                     1e4,
		"SELECT * FROM sales WHERE store > 10 AND store <= 20 AND units < 26":         5e4,
		"SELECT * FROM sales WHERE NOT (store = 1 OR units = 1)":                      970_200,
		"SELECT * FROM sales JOIN items i ON item = i.id":                             1e6,
		"SELECT * FROM sales JOIN items i ON item = i.id WHERE brand = 3":             5e3,
		"SELECT * FROM stores s LEFT JOIN regions r ON region = r.id AND r.id = 1":    100,
		"SELECT * FROM sales WHERE store IN (SELECT id FROM stores WHERE region = 1)": 2e5,
		"SELECT * FROM stores, regions":                                               500,
		"SELECT store, units FROM sales GROUP BY store, units":                        5e3,
		"SELECT id % 7 FROM range(1000) GROUP BY 1":                                   7,
		"SELECT id FROM items UNION ALL (SELECT id FROM stores LIMIT 10 OFFSET 95)":   10_005,
	} {
		plan := plantest.Optimize(t, plantest.Analyze(t, sql), plantest.Environment(plantest.Settings()))
		if got := estimate.New().Rows(plan); got < 0.99*want || got > 1.01*want {
			t.Errorf("%s: got %.0f rows, want %.0f", sql, got, want)
		}
	}
}
