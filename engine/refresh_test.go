package engine

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCachedFilesFollowWrites(t *testing.T) {
	spark := Builder().GetOrCreate().NewSession()
	defer spark.Catalog().ClearCache()
	for _, format := range []string{"parquet", "json"} {
		path := filepath.Join(t.TempDir(), "table")
		write := func(df DataFrame, mode string) { df.Write().Format(format).Mode(mode).Save(path) }
		write(spark.Range(3), "error")
		cached := spark.Read().Format(format).Load(path).Cache()
		doubled := cached.Select(Col("id").Mul(2).Alias("id")).Cache()
		expect := func(step string, want int64) {
			t.Helper()
			sum := func(df DataFrame) int64 { return df.Agg(Sum("id")).First().GetLong(0) }
			fresh := spark.Read().Format(format).Load(path)
			if sum(cached) != want || sum(doubled) != 2*want || sum(fresh) != want || !cached.IsCached() || !doubled.IsCached() {
				t.Errorf("%s, %s: sums %d, %d and %d, want %d; cached %t", format, step, sum(cached), sum(doubled), sum(fresh), want, cached.IsCached())
			}
		}
		expect("at first", 3)
		write(spark.Range(5), "overwrite")
		expect("overwritten", 10)
		write(spark.Range(3), "append")
		expect("appended to", 13)
		write(doubled, "overwrite")
		expect("overwritten from itself", 26)
		write(cached.Select(Lit("x").Alias("added"), "id"), "overwrite")
		expect("with another column", 26)
		if cached.Unpersist(); cached.IsCached() || cached.Count() != 8 {
			t.Errorf("%s: Unpersist left the cache, or lost rows", format)
		}
	}
}

func TestDoublingAPlanIsRefused(t *testing.T) {
	doubled := Builder().GetOrCreate().Range(1)
	err := Try(func() {
		for range 17 {
			doubled = doubled.Union(doubled)
		}
	})
	if err == nil || !strings.Contains(err.Error(), "LocalCheckpoint") {
		t.Errorf("got %v", err)
	}
}
