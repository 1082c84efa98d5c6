package engine

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestMisuseGetsAClearError(t *testing.T) {
	spark, _ := testSession(t)
	df := spark.Range(3)
	for want, misuse := range map[string]func(){
		"DataFrame is its zero value":   func() { DataFrame{}.Show() },
		"Column is its zero value":      func() { df.Select(Column{}) },
		"SparkSession is nil":           func() { (*SparkSession)(nil).Range(1) },
		"The DataFrame is nil":          func() { df.Union(nil) },
		"For a constant, use Lit":       func() { df.Select(1) },
		"A DataFrame is not a column":   func() { df.Filter(Col("id").Eq(df)) },
		"Show needs a value of type in": func() { df.Show("all") },
		"1 more arguments":              func() { df.Show(1, 2, true, 4) },
		"Range needs":                   func() { spark.Range(1.5) },
		"step of a Range":               func() { spark.Range(0, 1, 0) },
		"from 1 to 100000 partitions":   func() { df.Repartition(math.MaxInt) },
		"Join needs a Column":           func() { df.Join(df, 1) },
		"Unknown explain mode":          func() { df.Explain("fast") },
		"missing or incomplete":         func() { spark.Read().Schema(NewStructType().Add("a", nil)) },
		"no type decimal(2,3)":          func() { DecimalOf(2, 3) },
		"a slice of rows":               func() { spark.CreateDataFrame(nil) },
		"No column type holds a func()": func() { Lit(func() {}) },
		"UNRESOLVED_COLUMN":             func() { df.Col("none") },
		"2 values for 1 ? markers":      func() { spark.SQL("SELECT 1 IN (?), '?'", []int{1, 2}) },
		"needs one path":                func() { df.Write().CSV("") },
		"permanent tables":              func() { df.Write().SaveAsTable("t") },
		"permanent views":               func() { spark.SQL("CREATE VIEW v AS SELECT 1") },
	} {
		fails(t, misuse, want)
	}
}

func TestTryLetsOtherPanicsThrough(t *testing.T) {
	spark, _ := testSession(t)
	equal(t, Try(func() {}), nil)
	defer func() { equal(t, recover(), any("mine")) }()
	_ = Try(func() {
		for range spark.Range(1).ToLocalIterator() {
			panic("mine")
		}
	})
}

func TestSettings(t *testing.T) {
	spark, output := testSession(t)
	for range 2 {
		spark.Conf().Set("spark.ui.enabled", false)
		spark.Conf().Set("spark.sql.ansi.enabled", "TRUE")
	}
	equal(t, output.notices, []string{"The setting spark.ui.enabled has no effect in Go-Spark."})
	for key, value := range map[string]any{
		"spark.sql.ansi.enabled": false, "spark.sql.legacy.timeParserPolicy": "LEGACY", "spark.master": "yarn",
		"spark.sql.shuffle.partitions": 0, "spark.sql.casesensitive": true, "gospark.nothing": 1, "spark.memory.offHeap.size": "9999999p",
	} {
		fails(t, func() { spark.Conf().Set(key, value) }, key)
	}
	equal(t, spark.Conf().Get("spark.sql.shuffle.partitions"), "4")
	spark.Conf().Set("spark.sql.autoBroadcastJoinThreshold", "10MB")
	equal(t, spark.settings().BroadcastThreshold, 10<<20)

	spark.Conf().Set("spark.master", "local[6]")
	equal(t, mapSlice(spark.Executors(), func(e ExecutorInfo) int { return e.Cores }), []int{3, 3})
	other := spark.NewSession()
	other.Conf().Set("spark.sql.caseSensitive", true)
	equal(t, spark.Conf().Get("spark.sql.caseSensitive"), "false")
}

func readsCache(df DataFrame) bool { return strings.Contains(df.ExplainString(), "InMemoryTableScan") }

func TestEveryQueryThatContainsACachedOneReadsIt(t *testing.T) {
	spark, _ := testSession(t)
	calls := 0
	counted := UDF(func(n int) int { calls++; return n })
	df := spark.Range(100).Select("id", counted("id").Alias("n"), Expr("rand()").Alias("r"), "id").Cache()
	equal(t, df.Count(), 100)
	df.CreateOrReplaceTempView("v")
	equal(t, spark.SQL("SELECT count(*) FROM v a JOIN v b USING (n, r) WHERE a.n < (SELECT max(n) FROM v)").First().GetLong(0), 99)
	equal(t, len(df.Union(df).Collect()), 200)
	equal(t, calls, 100)
	equal(t, spark.Storage()[0].Rows, 100)
	equal(t, df.StorageLevel(), OffHeap)

	above := df.Filter("n > 0").Cache()
	equal(t, readsCache(df.Unpersist()), false)
	equal(t, above.Count(), 99)
	spark.Stop()
	equal(t, above.IsCached(), false)
	equal(t, above.Count(), 99)
}

func TestAWriteRefreshesWhatReadsItsPath(t *testing.T) {
	spark, _ := testSession(t)
	path := filepath.Join(t.TempDir(), "numbers")
	spark.Range(3).Write().Parquet(path)
	spark.SQL(fmt.Sprintf("CREATE TEMP VIEW made_in_sql USING parquet OPTIONS (path '%s')", path))
	spark.Read().Parquet(path).Filter("id >= 0").CreateTempView("made_in_go")
	equal(t, spark.Read().Parquet(path).Cache().Count(), 3)
	equal(t, readsCache(spark.Table("made_in_sql")), true)

	equal(t, filepath.Dir(spark.Table("made_in_go").InputFiles()[0]), path)

	spark.Range(5).Write().Parquet(path, "overwrite")
	equal(t, len(spark.Storage()), 1)
	for _, table := range []string{"made_in_sql", "made_in_go", "parquet.`" + path + "`"} {
		equal(t, spark.Table(table).Count(), 5)
	}

	elsewhere, _ := testSession(t)
	spark.Catalog().CacheTable("made_in_go")
	elsewhere.Range(2).Write().Mode("append").Parquet(path)
	spark.SQL("REFRESH TABLE made_in_go")
	equal(t, spark.Table("made_in_go").Count(), 7)
	equal(t, spark.Catalog().IsCached("made_in_go"), true)
}

func TestSettingsGiveFileOptionsTheirDefaults(t *testing.T) {
	spark, _ := testSession(t)
	path := t.TempDir()
	spark.Conf().Set("spark.sql.sources.partitionOverwriteMode", "DYNAMIC")
	for _, day := range []int{1, 2} {
		spark.Range(3).WithColumn("day", Lit(day)).Write().PartitionBy("day").Parquet(path, "overwrite")
	}
	equal(t, spark.Read().Parquet(path).Count(), 6)
}

func TestACancelledContextStopsAnAction(t *testing.T) {
	spark, output := testSession(t)
	ctx, cancel := context.WithCancel(t.Context())
	output.ctx = ctx
	endless := spark.Range(math.MaxInt64).Filter(func(Row) bool { cancel(); return false })
	fails(t, func() { endless.Count() }, "SPARK_JOB_CANCELLED")
}

func TestASessionServesManyGoroutines(t *testing.T) {
	spark, _ := testSession(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			name := fmt.Sprint("v", i)
			spark.Conf().Set("my.key", i)
			spark.Range(i).Cache().CreateOrReplaceTempView(name)
			equal(t, spark.Table(name).Count(), int64(i))
			equal(t, spark.Catalog().DropTempView(name), true)
		})
	}
	group.Wait()
}

func TestDisplayEscapesTextAndReadsFewRows(t *testing.T) {
	spark, _ := testSession(t)
	bundle := spark.Range(math.MaxInt64).SelectExpr("id", "'<script>&' AS `<b>`", "NULL AS n", "'NULL' AS word").MIMEBundle()
	page := bundle["text/html"]
	for _, part := range []string{"&lt;script&gt;&amp;", "&lt;b&gt;", "bigint", "NULL</i>", ">NULL</td>", "text-align:right", "only showing top 20 rows"} {
		if !strings.Contains(page, part) {
			t.Errorf("there is no %q in\n%s", part, page)
		}
	}
	equal(t, strings.Count(page, "<tr>"), 21)
	equal(t, strings.Contains(page, "<script>"), false)
	equal(t, strings.Contains(bundle["text/plain"], "| 19|<script>&|NULL|NULL|"), true)
}

func TestRandomSplitsShareOutTheRows(t *testing.T) {
	spark, _ := testSession(t)
	splits := spark.Range(10_000).Repartition(3).As[int]().RandomSplit([]float64{1, 3}, 7)
	equal(t, splits[0].Union(splits[1]).Distinct().Count(), 10_000)
	equal(t, splits[0].Count()+splits[1].Count(), 10_000)
	equal(t, math.Abs(float64(splits[0].Count())-2500) < 200, true)
}

func TestASliceIsBoundByName(t *testing.T) {
	spark, _ := testSession(t)
	equal(t, spark.SQL("SELECT * FROM range(9) WHERE array_contains(:ids, id)", map[string]any{"ids": []int{2, 5}}).As[int]().Collect(), []int{2, 5})
}

func TestColumnsMaySwapNames(t *testing.T) {
	spark, _ := testSession(t)
	equal(t, spark.SQL("SELECT 1 a, 2 b").WithColumnsRenamed(map[string]string{"a": "b", "b": "a"}).Columns(), []string{"b", "a"})
}

// largePlans each give a DataFrame of ten rows.
var largePlans = map[string]func(DataFrame) DataFrame{
	"1000 WithColumn": func(df DataFrame) DataFrame {
		for i := range 1000 {
			df = df.WithColumn(fmt.Sprint("c", i), Col("id").Add(i))
		}
		return df
	},
	"1000 WithColumn of one column": func(df DataFrame) DataFrame {
		for range 1000 {
			df = df.WithColumn("id", df.Col("id").Add(1))
		}
		return df
	},
	"2000 columns": func(df DataFrame) DataFrame {
		columns := make([]Column, 2000)
		for i := range columns {
			columns[i] = Col("id").Mul(i).Alias(fmt.Sprint("c", i))
		}
		return df.Select(columns).Na().Fill(0).Na().Drop().Distinct()
	},
	"10000 values in IsIn": func(df DataFrame) DataFrame {
		values := make([]int, 10_000)
		for i := range values {
			values[i] = i
		}
		return df.Filter(Col("id").IsIn(values))
	},
}

func TestLargePlansRun(t *testing.T) {
	spark, _ := testSession(t)
	for name, build := range largePlans {
		t.Run(name, func(t *testing.T) { equal(t, len(build(spark.Range(10)).Collect()), 10) })
	}
}

func BenchmarkLargePlans(b *testing.B) {
	spark, _ := testSession(b)
	for name, build := range largePlans {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				build(spark.Range(10)).Collect()
			}
		})
	}
}

func BenchmarkCollectAMillionRows(b *testing.B) {
	spark, _ := testSession(b)
	df := spark.Range(1_000_000).SelectExpr("id", "id / 2 AS half", "CAST(id % 100 AS STRING) AS name").Cache()
	type record struct {
		ID   int
		Half float64
		Name string
	}
	records := df.As[record]().Collect()
	for name, move := range map[string]func(){
		"rows": func() { df.Collect() }, "structs": func() { df.As[record]().Collect() },
		"arrow": func() { df.ToArrow() }, "create": func() { spark.CreateDataset(records) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				move()
			}
		})
	}
}
