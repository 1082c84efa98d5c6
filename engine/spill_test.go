package engine

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"gospark/engine/internal/config"
)

const memoryKey = "spark.memory.offHeap.size"

func spilledByLastJob(spark *SparkSession) (bytes int64) {
	jobs := spark.Jobs()
	for _, stage := range jobs[len(jobs)-1].Stages {
		bytes += stage.SpilledBytes
	}
	return bytes
}

// sameWithin checks that a query gives the same rows in the same order under a limit as without, and reports whether it spilled.
func sameWithin(t *testing.T, spark *SparkSession, limit any, query string) (spilled bool) {
	t.Helper()
	spark.Conf().Unset(memoryKey)
	want, err := orderedRows(spark, query)
	if err != nil {
		t.Fatalf("%s\n%v", query, err)
	}
	spark.Conf().Set(memoryKey, limit)
	if got, err := orderedRows(spark, query); err != nil {
		t.Errorf("%s\n%v", query, err)
	} else if !slices.Equal(got, want) {
		at := 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		t.Errorf("%s\ngives %d rows within %v and %d without a limit. Row %d is %q, not %q",
			query, len(got), limit, len(want), at, got[at:min(at+1, len(got))], want[at:min(at+1, len(want))])
	}
	return spilledByLastJob(spark) > 0
}

func wantNothingHeld(t *testing.T, spark *SparkSession) {
	t.Helper()
	spark.Catalog().ClearCache()
	if usage := spark.MemoryUsage(); usage.OffHeapBytes+usage.HeapBytes+usage.DiskBytes != 0 {
		t.Errorf("left behind: %+v", usage)
	}
}

// TestGeneratedQueriesSpill takes the flags of TestGeneratedQueries.
func TestGeneratedQueriesSpill(t *testing.T) {
	defer func(least int64) { config.MinMemory = least }(config.MinMemory)
	config.MinMemory = 1
	variants := slices.DeleteFunc(queryVariants(), func(v queryVariant) bool { return strings.HasPrefix(v.name, "no ") })
	for i, variant := range variants {
		t.Run(variant.name, func(t *testing.T) {
			spark, spills := variant.start(t), 0
			spark.Conf().Set("spark.local.dir", t.TempDir())
			for n := range *queryCount / 4 {
				if sameWithin(t, spark, 1024, generateQuery(*firstQuerySeed+n*uint64(len(variants))+uint64(i))) {
					spills++
				}
			}
			if wantNothingHeld(t, spark); spills == 0 {
				t.Error("no query spilled")
			}
		})
	}
}

func TestLargerQueriesSpill(t *testing.T) {
	text, err := os.ReadFile("testdata/spill.sql")
	if err != nil {
		t.Fatal(err)
	}
	spark, _ := testSession(t)
	spark.Conf().Set("spark.local.dir", t.TempDir())
	for statement := range strings.SplitSeq(strings.TrimSuffix(string(text), ";\n"), ";\n") {
		lines := strings.Split(strings.TrimSpace(statement), "\n")
		if lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "--") }); !strings.HasPrefix(lines[0], "SELECT") {
			spark.SQL(statement)
		} else if !sameWithin(t, spark, "1m", statement) {
			t.Errorf("%s\nspilled nothing", statement)
		}
	}
	wantNothingHeld(t, spark)
}

func TestTheCacheFollowsTheLimit(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("spark.local.dir", t.TempDir())
	df := spark.SQL("SELECT id, concat('s', id % 9) s FROM range(1000000)").Cache()
	check := func(df DataFrame, inMemory, onDisk bool) {
		t.Helper()
		equal(t, df.Filter("s = 's1'").Count(), 111111)
		info := spark.Storage()[0]
		equal(t, []bool{info.Bytes > 1<<20, info.DiskBytes > 0}, []bool{inMemory, onDisk})
		equal(t, spark.MemoryUsage().OffHeapBytes+spark.MemoryUsage().HeapBytes, info.Bytes)
	}
	check(df, true, false)
	spark.Conf().Set(memoryKey, "1m")
	check(df, false, true)
	spark.Conf().Unset(memoryKey)
	check(df, true, false)
	check(df.Unpersist().Persist(DiskOnly), false, true)
	spark.Conf().Set("spark.memory.offHeap.enabled", false)
	check(df.Unpersist().Cache(), true, false)
	equal(t, spark.MemoryUsage().OffHeapBytes, 0)
	wantNothingHeld(t, spark)
}

func TestTooMuchIsAnErrorThatLeavesNothing(t *testing.T) {
	spark, _ := testSession(t)
	for key, value := range map[string]string{
		memoryKey: "4m", "spark.local.dir": t.TempDir(), "gospark.local.maxSize": "16m", "spark.driver.maxResultSize": "8m",
	} {
		spark.Conf().Set(key, value)
	}
	endless := spark.Range(0, int64(1e15), 1, 100_000)
	fails(t, func() { endless.Collect() }, "RESULT_TOO_LARGE")
	fails(t, func() { endless.Sort(Desc("id")).Collect() }, "SPILL_FAILED")
	fails(t, func() { endless.Cache().Count() }, "SPILL_FAILED")
	wantNothingHeld(t, spark)
	spark.Range(900_000).Cache().Count()
	spark.Conf().Set("gospark.local.maxSize", 1)
	spark.Conf().Set(memoryKey, "1m")
	equal(t, spark.Range(3).Distinct().Count(), 3)
	spark.Conf().Set("gospark.local.maxSize", "16m")
	for row := range spark.Range(0, int64(1e10), 1, 100_000).ToLocalIterator() {
		if row.Values()[0] == int64(500_000) {
			break
		}
	}
	wantNothingHeld(t, spark)
	if plan := spark.Range(500_000).Sort(Desc("id")).ExplainString("analyze"); !strings.Contains(plan, "spilled=") {
		t.Errorf("the plan shows no spill:\n%s", plan)
	}
}

func TestJobsAtOnceEvictEachOther(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("spark.local.dir", t.TempDir())
	df := spark.SQL("SELECT id, concat('s', id % 900) s, 1e0 / (id + 1) x FROM range(0, 60000, 1, 4)")
	answer := func() Row {
		return df.Join(df.GroupBy("s").Agg(Median("x").As("m")), "s").OrderBy("m", "x").Agg(Sum(Expr("x * m")), Last("id")).First()
	}
	df.Cache().Count()
	want := answer().String()
	var jobs sync.WaitGroup
	for _, limit := range []string{"1m", "2m", "1g"} {
		jobs.Go(func() {
			for range 3 {
				spark.Conf().Set(memoryKey, limit)
				equal(t, answer().String(), want)
			}
		})
	}
	jobs.Wait()
	wantNothingHeld(t, spark)
}
