package engine

import "testing"

func TestAResultTooLargeIsRefusedEachTime(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("spark.driver.maxResultSize", "16m")
	// The constant takes no room in the engine, only once it is copied to each row.
	large := spark.Range(1_000_000).SelectExpr("repeat('x', 500)")
	for range 3 {
		fails(t, func() { large.Collect() }, "spark.driver.maxResultSize")
	}
	fails(t, func() { large.Show(1_000_000) }, "spark.driver.maxResultSize")
	fails(t, func() { large.ToArrow() }, "spark.driver.maxResultSize")
	equal(t, len(large.Take(1000)), 1000)
}
