package exec

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

func cachedRange(t *testing.T, q *Query, rows int64) (*Cache, *physical.Scan) {
	source := rangeOf(rows, 4)
	cache := NewCache(CacheConfig{Plan: source, Settings: q.Settings})
	t.Cleanup(cache.Unpersist)
	return cache, &physical.Scan{Leaf: source.Leaf, Source: cache, Columns: []int{0}}
}

func TestTheCacheComputesEachPartitionOnceAndOnlyWhenRead(t *testing.T) {
	q := testQuery(t)
	cache, scan := cachedRange(t, q, 1000)
	collect(t, q, &physical.Limit{Unary: over(scan), Kind: physical.CollectLimit, Count: 3})
	if info := cache.Info(); info.CachedPartitions != 1 || info.Rows != 250 {
		t.Errorf("after a limit the cache is %+v", info)
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if got := collect(t, new(*q), scan); len(got) != 1000 || got[999] != "[999]" {
				t.Errorf("read %d rows", len(got))
			}
		})
	}
	readers.Wait()
	computed := int64(0)
	for _, job := range q.Pool.Jobs() {
		for _, stage := range job.Stages {
			computed += stage.InputRows
		}
	}
	if statistics := cache.Statistics(); computed != 1000 || statistics.Rows != 1000 || statistics.Columns[0].Max != int64(999) {
		t.Errorf("computed %d rows, with the statistics %+v", computed, statistics)
	}
}

func TestUnpersistWaitsForReaders(t *testing.T) {
	q := testQuery(t)
	cache, scan := cachedRange(t, q, 100_000)
	want := collect(t, q, scan)
	q.Progress = func(host.StageProgress) { cache.Unpersist(); q.Pool.Memory().Trim() }
	if got := collect(t, q, scan); !slices.Equal(got, want) || cache.Info().Bytes != 0 {
		t.Errorf("read %d rows, and the cache is %+v", len(got), cache.Info())
	}
}

func TestFailedJobsFreeTheirMemory(t *testing.T) {
	q := testQuery(t)
	ignore := func(*column.Batch) error { return nil }
	cache, scan := cachedRange(t, q, 1<<40)
	endless := rangeOf(1<<40, 2)
	q.Pool.Configure(scheduler.Config{Memory: 8 << 20, Disk: 32 << 20})
	for _, plan := range []physical.Plan{
		scan, sortedBy(endless, endless.Range.ID), hashedBy(endless, endless.Range.ID),
		&physical.Aggregate{Unary: over(endless), Keys: expr.Exprs(endless.Attributes), List: expr.Exprs(endless.Attributes)},
	} {
		q.Plan, q.Progress = plan, nil
		if err := q.Collect(t.Context(), ignore); err == nil || !strings.Contains(err.Error(), "spark.memory.offHeap.size") {
			t.Errorf("%T past the memory limit gave %v", plan, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		q.Progress = func(host.StageProgress) { cancel() }
		if err := q.Collect(ctx, ignore); !errors.Is(err, context.Canceled) {
			t.Errorf("%T after an interrupt gave %v", plan, err)
		}
		if used, _ := q.Pool.Memory().Usage(); used+q.Pool.Memory().DiskUsage() != 0 || cache.Info().CachedPartitions != 0 {
			t.Errorf("%T left %d bytes in use", plan, used)
		}
	}
}
