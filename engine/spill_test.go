package engine

import (
	"os"
	"slices"
	"strings"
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
	if usage := spark.MemoryUsage(); usage.OffHeapBytes != 0 || usage.DiskBytes != 0 {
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
