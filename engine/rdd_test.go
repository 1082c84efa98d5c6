package engine

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func testContext(t *testing.T) (*SparkSession, *SparkContext) {
	spark, _ := testSession(t)
	return spark, spark.SparkContext()
}

func lastStages(spark *SparkSession) []StageInfo { return spark.Jobs()[len(spark.Jobs())-1].Stages }

type visit struct {
	Page string
	At   time.Time
	Tags []any
}

// skewedVisits gives half of its pairs one key, and has values that no encoder could spill exactly.
func skewedVisits(count int) (pairs []Pair[string, visit]) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		key := fmt.Sprint("user ", random.IntN(count)*(i%2))
		pairs = append(pairs, Pair[string, visit]{key, visit{fmt.Sprint(i), time.Unix(0, int64(i)).UTC(), []any{i, nil}}})
	}
	return pairs
}

func TestShufflesSpillAndGiveWhatMapsDo(t *testing.T) {
	pairs := skewedVisits(30_000)
	groups, latest := map[string][]visit{}, map[string]visit{}
	for _, p := range pairs {
		groups[p.Key], latest[p.Key] = append(groups[p.Key], p.Value), p.Value
	}
	descending := slices.Clone(pairs)
	slices.SortStableFunc(descending, func(a, b Pair[string, visit]) int { return cmp.Compare(b.Key, a.Key) })
	for _, limit := range []string{"1g", "2m"} {
		spark, sc := testContext(t)
		spark.Conf().Set(memoryKey, limit)
		visits := sc.ParallelizePairs(pairs, 3)
		last := visits.ReduceByKey(func(_, b visit) visit { return b }, 2)
		for name, same := range map[string]func() bool{
			"ReduceByKey": func() bool { return reflect.DeepEqual(last.CollectAsMap(), latest) },
			"GroupByKey":  func() bool { return reflect.DeepEqual(visits.GroupByKey(2).CollectAsMap(), groups) },
			"SortByKey":   func() bool { return reflect.DeepEqual(visits.SortByKey(false, 2).Collect(), descending) },
			"Distinct":    func() bool { return visits.Union(visits).Distinct(2).Count() == int64(len(pairs)) },
			"Join": func() bool {
				return visits.Join(last, 1).Filter(func(k string, p Pair[visit, visit]) bool { return p.Value.Page == latest[k].Page }).Count() == int64(len(pairs))
			},
		} {
			if !same() {
				t.Errorf("%s is wrong within %s", name, limit)
			}
			if spilled := spilledByLastJob(spark) > 0; spilled != (limit == "2m") {
				t.Errorf("%s within %s: spilled is %t", name, limit, spilled)
			}
		}
	}
}

func TestStorageLevels(t *testing.T) {
	for level, want := range map[StorageLevel]struct{ inMemory, onDisk, recomputes bool }{
		MemoryOnly: {true, false, true}, MemoryOnlySer: {true, false, true}, MemoryAndDisk: {true, true, false},
		MemoryAndDiskSer: {true, true, false}, OffHeap: {true, true, false}, DiskOnly: {false, true, false},
	} {
		spark, sc := testContext(t)
		spark.Conf().Set(memoryKey, "2m")
		computed := sc.LongAccumulator()
		cached := sc.Range(0, 200_000, 1, 20).Map(func(x int64) place { computed.Add(1); return place{City: fmt.Sprint(x)} }).Persist(level)
		first := cached.Collect()
		equal(t, cached.Collect(), first)
		stored := spark.Storage()[0]
		if stored.Bytes > 0 != want.inMemory || stored.DiskBytes > 0 != want.onDisk || computed.Value() > 200_000 != want.recomputes || stored.Bytes > 2<<20 {
			t.Errorf("%s: %+v after %d calls", level, stored, computed.Value())
		}
		cached.Unpersist()
		eventually(t, "the cache is freed", func() bool { return holdsNothing(spark) })
	}
	spark, sc := testContext(t)
	// A row of one long is its length, its null bits and its slot.
	sc.Range(100).Persist(MemoryOnlySer).SetName("longs").Count()
	equal(t, spark.Storage()[0].Bytes, 100*(4+8+8))
	fails(t, func() { sc.Parallelize([]struct{ Run func() }{}).Persist(MemoryOnlySer) }, "ENCODER_NOT_FOUND", "Run")
	fails(t, func() { sc.Range(1).Cache().Persist(DiskOnly) }, "CANNOT_CHANGE_STORAGE_LEVEL")
}

func holdsNothing(spark *SparkSession) bool {
	usage := spark.MemoryUsage()
	return usage.OffHeapBytes+usage.HeapBytes+usage.DiskBytes == 0
}

// eventually collects garbage until a condition holds. Its deadline only turns a hang into a failure.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func TestOnlyLostShuffleOutputIsRecomputed(t *testing.T) {
	spark, sc := testContext(t)
	computed := sc.LongAccumulator()
	sums := sc.Range(0, 800, 1, 8).MapToPair(func(x int64) (int64, int64) { computed.Add(1); return x % 5, x }).ReduceByKey(func(a, b int64) int64 { return a + b })
	want := sums.Collect()
	equal(t, sums.Collect(), want)
	equal(t, lastStages(spark)[0].Skipped, true)
	victim := sc.Executors()[0]
	sc.KillExecutor(victim.ID)
	equal(t, sums.Collect(), want)
	equal(t, lastStages(spark)[0].Tasks, victim.ShuffleBlocks)
	equal(t, computed.Value(), 800+100*int64(victim.ShuffleBlocks))
	eventually(t, "the output of an unreachable shuffle is freed", func() bool {
		return sc.Executors()[0].ShuffleBlocks+sc.Executors()[1].ShuffleBlocks == 0 && holdsNothing(spark)
	})
}

func TestJobsSurviveExecutorsKilledAtAnyPoint(t *testing.T) {
	_, sc := testContext(t)
	random := rand.New(rand.NewPCG(3, 4))
	var mu sync.Mutex
	var untilKill int
	step := func(x int64) int64 {
		mu.Lock()
		defer mu.Unlock()
		if untilKill--; untilKill == 0 {
			sc.KillExecutor(sc.Executors()[random.IntN(2)].ID)
		}
		return x
	}
	run := func() ([]Pair[int64, Pair[int64, int64]], int64) {
		seen := sc.LongAccumulator()
		keyed := sc.Range(0, 300, 1, 6).Map(step).Cache().KeyBy(func(x int64) int64 { return x % 20 })
		sums := keyed.ReduceByKey(func(a, b int64) int64 { return a + b }, 3).MapValues(step)
		return keyed.Join(sums, 4).MapValues(func(p Pair[int64, int64]) Pair[int64, int64] { seen.Add(1); step(0); return p }).Collect(), seen.Value()
	}
	want, _ := run()
	for range 60 {
		untilKill = 1 + random.IntN(620)
		got, seen := run()
		equal(t, got, want)
		equal(t, seen, 300)
	}
}

func TestReplicasAndCheckpointsOutliveAnExecutor(t *testing.T) {
	_, sc := testContext(t)
	computed := sc.LongAccumulator()
	counted := func() RDD[int64] { return sc.Range(0, 80, 1, 8).Map(func(x int64) int64 { computed.Add(1); return x }) }
	replicated, saved, local := counted().Persist(MemoryOnly2), counted(), counted().LocalCheckpoint()
	fails(t, saved.Checkpoint, "SetCheckpointDir")
	sc.SetCheckpointDir(t.TempDir())
	saved.Checkpoint()
	equal(t, sc.Union(replicated, saved, local).Count(), 240)
	equal(t, strings.Count(saved.ToDebugString(), "\n"), 1)
	equal(t, saved.IsCheckpointed() && local.IsCheckpointed(), true)
	computed.Reset()
	sc.KillExecutor(local.PreferredLocations(0)[0])
	equal(t, replicated.Sum()+saved.Sum(), 80*79)
	equal(t, computed.Value(), 0)
	fails(t, func() { local.Count() }, "CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND")
	if err := os.WriteFile(filepath.Join(saved.GetCheckpointFile(), "part-00003"), make([]byte, 80), 0o600); err != nil {
		t.Fatal(err)
	}
	fails(t, func() { saved.Count() }, "part-00003 has changed")
}

func TestRDDsOfFiles(t *testing.T) {
	_, sc := testContext(t)
	t.Chdir(t.TempDir())
	var zipped strings.Builder
	zipper := gzip.NewWriter(&zipped)
	fmt.Fprint(zipper, "три\n")
	check(zipper.Close())
	for name, content := range map[string]string{"a.txt": "\ufeffone\r\n\r\ntwo", "b.txt.gz": zipped.String(), "empty.txt": "", "_hidden": "no"} {
		check(os.WriteFile(name, []byte(content), 0o600))
	}
	for _, path := range []string{".", "*.txt*", "a.txt,b.txt.gz", "{a.txt,b.txt.gz}"} {
		equal(t, sc.TextFile(path).Collect(), []string{"one", "", "two", "три"})
	}
	equal(t, sc.WholeTextFiles(".").Values().Collect(), []string{"one\r\n\r\ntwo", "три\n", ""})
	equal(t, sc.BinaryFiles("b*").CollectAsMap(), map[string][]byte{"file:" + must(filepath.Abs("b.txt.gz")): []byte(zipped.String())})
	missing := sc.TextFile("missing").Map(strings.ToUpper)
	fails(t, func() { missing.Count() }, "PATH_NOT_FOUND")

	sc.Range(1000).Zip(sc.Range(1000)).Coalesce(1).SaveAsTextFile("pairs")
	lines := sc.TextFile("pairs", 7)
	equal(t, []any{lines.GetNumPartitions(), lines.Count(), lines.First()}, []any{7, int64(1000), "{0 0}"})
	fails(t, func() { lines.SaveAsTextFile("pairs") }, "PATH_ALREADY_EXISTS")
	fails(t, func() { lines.Map(func(s string) byte { return s[6] }).SaveAsTextFile("failed") }, "In partition 0", "index out of range")
	lines.SaveAsTextFile("failed", "org.apache.hadoop.io.compress.GzipCodec")
	equal(t, sc.TextFile("failed/part-*.gz").Collect(), lines.Collect())
}

func TestMistakesWithRDDsAreNamed(t *testing.T) {
	_, sc := testContext(t)
	words := sc.Parallelize([]string{"a", "b", "c"}, 2)
	keyed := words.KeyBy(strings.ToUpper)
	for want, mistake := range map[string]func(){
		"zero value":            func() { RDD[int]{}.Count() },
		"nil func":              func() { words.Filter(nil) },
		"not 0":                 func() { words.Repartition(0) },
		"RDD is empty":          func() { sc.EmptyRDD[int]().Reduce(cmp.Compare) },
		"RDD of numbers":        func() { words.Mean() },
		"does not fit in":       func() { sc.Parallelize([]int8{100, 100}).Sum() },
		"unequal numbers":       func() { words.Zip(words.Coalesce(1)).Count() },
		"same number of":        func() { words.Zip(words.Filter(func(s string) bool { return s != "b" })).Count() },
		"func(string) int":      func() { keyed.PartitionBy(2, func(int) int { return 0 }) },
		"number of partitions":  func() { keyed.GroupByKey("two") },
		"that gives a key":      func() { words.Top(1, 2) },
		"no executor":           func() { sc.KillExecutor("driver") },
		"cannot be compared":    func() { sc.Parallelize([]func(){nil}).Distinct().Count() },
		"TaskContext is nil":    func() { GetTaskContext().PartitionID() },
		"needs a func that add": func() { sc.Accumulator([]int{}) },
		"after yield returned": func() {
			words.MapPartitions(func(iter.Seq[string]) iter.Seq[int] { return func(yield func(int) bool) { yield(1); yield(2) } }).First()
		},
	} {
		fails(t, mistake, want)
	}
	equal(t, slices.Sorted(maps.Keys(keyed.CollectAsMap())), []string{"A", "B", "C"})
}
