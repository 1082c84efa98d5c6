package engine

import (
	"iter"
	"testing"
)

// BenchmarkObjects times the ways that rows become Go values and back, over a million cached rows.
func BenchmarkObjects(b *testing.B) {
	type score struct {
		ID    int64
		Score float64
		Name  string
	}
	spark := newSession(processHost{})
	defer spark.Stop()
	ds := spark.Range(1_000_000).SelectExpr("pmod(hash(id), 1000000) + 0L AS id", "id * 0.5D AS score", "concat('n', id % 700) AS name").As[score]().Cache()
	ds.Count()
	byName := ds.GroupByKey(func(s score) string { return s.Name })
	sum := func(_ int64, rows iter.Seq[score]) (total float64) {
		for s := range rows {
			total += s.Score
		}
		return total
	}
	for name, run := range map[string]func(){
		"collect structs": func() { ds.Collect() },
		"collect rows":    func() { ds.ToDF().Collect() },
		"filter":          func() { ds.Filter(func(s score) bool { return s.ID > 500_000 }).Count() },
		"map":             func() { ds.Map(func(s score) score { s.Score *= 2; return s }).Count() },
		"flat map":        func() { ds.FlatMap(func(s score) []int64 { return []int64{s.ID, s.ID} }).Count() },
		"map partitions":  func() { ds.MapPartitions(func(rows iter.Seq[score]) iter.Seq[score] { return rows }).Count() },
		"reduce groups":   func() { byName.ReduceGroups(func(a, b score) score { a.Score += b.Score; return a }).Collect() },
		"map groups":      func() { ds.GroupByKey(func(s score) int64 { return s.ID }).MapGroups(sum).Count() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
