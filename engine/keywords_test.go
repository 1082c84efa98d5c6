package engine

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesTakeKeywordsInSparksOrder(t *testing.T) {
	spark, _ := testSession(t)
	df, path := spark.SQL("SELECT 1 AS id, 'x' AS kind"), filepath.Join(t.TempDir(), "out")
	df.Write().CSV(path, nil, "gzip", "|", nil, nil, true)
	equal(t, fmt.Sprint(spark.Read().CSV(path, "id INT, kind STRING", "|", nil, nil, nil, nil, true).First().Values()), "[1 x]")
	equal(t, spark.Read().CSV(path, path).Count(), 4)
	df.Write().Parquet(path, "overwrite", []string{"kind"})
	equal(t, filepath.Base(filepath.Dir(spark.Read().Parquet(path).InputFiles()[0])), "kind=x")
	df.Write().Save(path, "json", "overwrite")
	equal(t, spark.Read().Load(path, "json", "id INT").String(), "DataFrame[id: int]")
	equal(t, spark.Read().JSON([]string{path}, NewStructType().Add("id", ByteType)).String(), "DataFrame[id: tinyint]")
}

func TestObserveFlatMapAndReduce(t *testing.T) {
	spark, _ := testSession(t)
	type pair struct{ A, B int64 }
	observation := NewObservation("metrics")
	ids := spark.Range(4).As[int64]().Observe(observation, Sum("id").Alias("total"))
	pairs := ids.FlatMap(func(id int64) []pair { return make([]pair, id) })
	equal(t, len(pairs.Checkpoint().Collect()), 6)
	equal(t, ids.Reduce(func(a, b int64) int64 { return a + b }), 6)
	equal(t, fmt.Sprint(observation.Get()), "map[total:6]")
	equal(t, spark.EmptyDataFrame().Count(), 0)
}

func TestSemanticHashFollowsSameSemantics(t *testing.T) {
	spark, _ := testSession(t)
	hash := func(sql string) int { return spark.Range(9).SelectExpr(sql).SemanticHash() }
	equal(t, hash("id + 1 AS a"), hash("id + 1 AS b"))
	equal(t, hash("id + 1") == hash("id + 2") || hash("id + 1") == hash("id - 1"), false)
}

func TestWhatIsLackingIsRefusedByName(t *testing.T) {
	spark, _ := testSession(t)
	df := spark.Range(1)
	for name, use := range map[string]func(){
		"WriteTo":      func() { df.WriteTo("t").Using("parquet").Append() },
		"BucketBy":     func() { df.Write().BucketBy(2, "id").SaveAsTable("t") },
		"ORC":          func() { df.Write().ORC("x") },
		"WithMetadata": func() { df.WithMetadata("id", nil) },
	} {
		if err := Try(use); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBatchesOfLongArraysAreCutToFit(t *testing.T) {
	spark, _ := testSession(t)
	rows, size := spark.Range(0, 2048, 1, 1), Size(Sequence("id", 40000))
	equal(t, rows.Filter(size.Gt(37960)).Agg(Sum(size)).First().GetLong(0), (40001+37961)*2041/2)
}
