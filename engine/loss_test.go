package engine

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gospark/engine/host"
)

// killer loses an executor when a task ends, as often as its test says.
type killer struct {
	*testHost
	spark *SparkSession

	deciding sync.Mutex
	decide   func(host.StageProgress) bool
	kills    int
}

func (k *killer) Progress(p host.StageProgress) {
	k.deciding.Lock()
	defer k.deciding.Unlock()
	if k.decide != nil && k.decide(p) {
		k.kills++
		k.spark.SparkContext().KillExecutor(k.spark.Executors()[k.kills%2].ID)
	}
}

func (k *killer) when(decide func(host.StageProgress) bool) {
	k.deciding.Lock()
	defer k.deciding.Unlock()
	k.decide = decide
}

func newKiller(t *testing.T) *killer {
	k := &killer{testHost: &testHost{ctx: t.Context()}}
	k.spark = newSession(k)
	t.Cleanup(k.spark.Stop)
	k.spark.Conf().Set("spark.master", "local[2]")
	k.spark.Conf().Set("spark.local.dir", t.TempDir())
	return k
}

func rowsRead(spark *SparkSession) (input int64) {
	jobs := spark.Jobs()
	for _, stage := range jobs[len(jobs)-1].Stages {
		input += stage.InputRows
	}
	return input
}

func TestLostExecutorsChangeNoAnswer(t *testing.T) {
	k, random := newKiller(t), rand.New(rand.NewPCG(5, 6))
	spark, out := k.spark, filepath.Join(t.TempDir(), "out")
	spark.SQL("CREATE TEMP VIEW t AS SELECT id, pmod(hash(id), 5000) k, concat('s', id % 50) s, rand(1) x FROM range(0, 20000, 1, 6)")
	spark.SQL("CACHE LAZY TABLE c AS SELECT k, first(s) s, sum(x) x FROM t GROUP BY k")
	queries := []string{
		"SELECT s, sum(x), collect_list(k) FROM t GROUP BY s",
		"SELECT * FROM t ORDER BY s, x LIMIT 15000",
		"SELECT *, rand(2) FROM (SELECT /*+ REPARTITION(5) */ * FROM t TABLESAMPLE (30 PERCENT) REPEATABLE (3)) ORDER BY k",
		"SELECT /*+ BROADCAST(c) */ * FROM t FULL JOIN c ON t.id = c.k + 17000",
		"SELECT /*+ MERGE(c), COALESCE(1) */ id, c.s, rank() OVER (PARTITION BY c.s ORDER BY t.x) FROM t JOIN c USING (k)",
		"SELECT * FROM (SELECT DISTINCT k FROM t) WHERE k > (SELECT avg(k) FROM c) LIMIT 2000",
		"WITH RECURSIVE r(n) AS (SELECT k FROM c WHERE k < 3 UNION ALL SELECT k + 1 FROM r JOIN c ON n = k WHERE n < 5) SELECT * FROM r",
	}
	actions := map[string]func(DataFrame) string{
		"Collect":         func(df DataFrame) string { return fmt.Sprint(df.Collect()) },
		"ToLocalIterator": func(df DataFrame) string { return fmt.Sprint(slices.Collect(df.ToLocalIterator())) },
		"Foreach": func(df DataFrame) string {
			var rows []string
			df.ForeachPartition(func(partition iter.Seq[Row]) {
				for row := range partition {
					rows = append(rows, row.String())
				}
			})
			slices.Sort(rows)
			return fmt.Sprint(rows)
		},
		"Write": func(df DataFrame) string {
			df.Select(Expr("to_json(struct(*))")).Write().Mode("overwrite").Text(out)
			return fmt.Sprint(spark.Read().Text(out).Collect())
		},
	}
	for i, query := range queries {
		for _, name := range slices.Sorted(maps.Keys(actions)) {
			k.when(nil)
			spark.Conf().Set(memoryKey, []string{"1g", "1m"}[(i+len(name))%2])
			want, left := actions[name](spark.SQL(query)), 4
			k.when(func(host.StageProgress) bool {
				kill := left > 0 && random.IntN(5) == 0
				if kill {
					left--
				}
				return kill
			})
			if got := actions[name](spark.SQL(query)); got != want {
				t.Errorf("%s of %s gives other rows when executors are lost", name, query)
			}
		}
	}
	if wantNothingHeld(t, spark); k.kills < len(queries) {
		t.Errorf("only %d executors were lost", k.kills)
	}
}

func TestOnlyWhatWasLostIsComputedAgain(t *testing.T) {
	k := newKiller(t)
	spark := k.spark
	cached := spark.Range(0, 8000, 1, 8).Cache()
	cached.Count()
	victim := spark.Executors()[0]
	spark.SparkContext().KillExecutor(victim.ID)
	equal(t, spark.Storage()[0].CachedPartitions, 8-victim.CachedBlocks)
	equal(t, cached.Count(), 8000)
	equal(t, rowsRead(spark), 1000*int64(victim.CachedBlocks))

	lost := 0
	k.when(func(p host.StageProgress) bool {
		first := p.Ended && k.kills == 0
		if first {
			lost = spark.Executors()[1].ShuffleBlocks
		}
		return first
	})
	equal(t, len(spark.Range(0, 6000, 1, 6).Repartition(3).Collect()), 6000)
	equal(t, rowsRead(spark), 6000+1000*int64(lost))
	if lost == 0 || victim.CachedBlocks == 0 {
		t.Error("an executor was given no task")
	}
}

func TestALostCacheOfChangedFilesIsFilledAnew(t *testing.T) {
	spark, folder := newKiller(t).spark, t.TempDir()
	write := func(text string) {
		for _, name := range []string{"a", "b"} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Repeat(text+"\n", 1<<18)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("old")
	lines := spark.Read().Text(folder).Cache()
	lines.Count()
	write("newer")
	equal(t, fmt.Sprint(lines.Distinct().Collect()[0].Values()), "[old]")
	spark.SparkContext().KillExecutor(spark.Executors()[0].ID)
	equal(t, mapSlice(lines.Distinct().Collect(), func(row Row) any { return row.Values()[0] }), []any{"newer"})
}
