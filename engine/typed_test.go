package engine

import (
	"iter"
	"slices"
	"strings"
	"testing"
)

// The cases in testdata/cells cover the typed methods in cells. These run them through a compiled program's own loops.

type tally struct {
	Key int
	Sum float64
	IDs []int
}

func TestTypedGroupingAgreesWithSQL(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("gospark.sql.batchSize", 100)
	numbers := spark.Range(0, 20_000, 1, 5).SelectExpr("IF(id % 2 = 0, 0, pmod(hash(id), 3000)) + 0L AS key", "id / 2 AS sum", "array(id) AS ids").As[tally]()
	want := numbers.GroupBy("key").Agg(Sum("sum").Alias("sum"), ArraySort(Flatten(CollectList("ids"))).Alias("ids")).OrderBy("key").As[tally]().Collect()
	add := func(a, b tally) tally { return tally{b.Key, a.Sum + b.Sum, append(a.IDs, b.IDs...)} }
	addAll := func(_ int, rows iter.Seq[tally]) (total tally) {
		for row := range rows {
			total = add(total, row)
		}
		return total
	}
	key := func(row tally) int { return row.Key }
	groups, aggregate := numbers.GroupByKey(key), UDAF(tally{}, add, add, func(total tally) tally { return total })
	early, late := numbers.Filter(func(row tally) bool { return row.Sum < 100 }), numbers.Filter("sum >= 100")
	for name, got := range map[string]DataFrame{
		"ReduceGroups": groups.ReduceGroups(add).Select("value.*"),
		"MapGroups":    groups.MapGroups(addAll).ToDF(),
		"UDAF":         groups.Agg(aggregate("key", "sum", "ids").Alias("value")).Select("value.*"),
		"CoGroup": early.GroupByKey(key).CoGroup(late.GroupByKey(key), func(k int, a, b iter.Seq[tally]) []tally {
			return []tally{addAll(k, slices.Values(slices.AppendSeq(slices.Collect(a), b)))}
		}).ToDF(),
	} {
		t.Run(name, func(t *testing.T) { equal(t, got.OrderBy("key").As[tally]().Collect(), want) })
	}
	equal(t, len(numbers.Reduce(add).IDs), 20_000)
}

func TestAPartitionsRowsMayBeReadFromAnotherGoroutine(t *testing.T) {
	spark, _ := testSession(t)
	words := spark.Range(0, 30_000, 1, 3).Repartition(2).As[string]().MapPartitions(func(rows iter.Seq[string]) iter.Seq[string] {
		return func(yield func(string) bool) {
			queue := make(chan string, 30_000)
			go func() {
				defer close(queue)
				for row := range rows {
					queue <- row
				}
			}()
			for row := range queue {
				if !yield(row + " x") {
					return
				}
			}
		}
	}).FlatMap(strings.Fields)
	equal(t, words.Distinct().Count(), 30_001)
	equal(t, strings.Contains(words.ExplainString("analyze"), "built 60000 objects"), true)
}

func TestForeachSeesEachRowOnceThoughAnExecutorIsLost(t *testing.T) {
	spark, _ := testSession(t)
	numbers, seen := spark.Range(0, 40_000, 1, 4).Repartition(4).As[int](), 0
	numbers.Map(func(n int) int { return n }).Foreach(func(int) {
		if seen++; seen == 5000 {
			for _, executor := range spark.Executors() {
				spark.SparkContext().KillExecutor(executor.ID)
			}
		}
	})
	equal(t, seen, 40_000)
}
