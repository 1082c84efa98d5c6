package scheduler

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gospark/engine/host"
)

func testPool(t *testing.T) *Pool {
	pool := NewPool(Config{Executors: 2, Cores: 1})
	t.Cleanup(pool.Stop)
	return pool
}

func runStage(ctx context.Context, pool *Pool, tasks int, run func(*Task) error) error {
	return pool.Run(ctx, "test", nil, func(job *Job) error { return job.RunStage(Stage{Tasks: tasks, Run: run}) })
}

func untilStopped(task *Task) error {
	<-task.Context.Done()
	return context.Cause(task.Context)
}

func TestConcurrentJobsRunEachTaskOnce(t *testing.T) {
	pool := testPool(t)
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			var total atomic.Int64
			var last host.StageProgress
			err := pool.Run(t.Context(), "sum", func(p host.StageProgress) { last = p }, func(job *Job) error {
				return job.RunStage(Stage{Tasks: 100, Run: func(task *Task) error { total.Add(int64(task.Index)); return nil }})
			})
			if err != nil || total.Load() != 4950 || !last.Ended || last.Completed != 100 {
				t.Errorf("total %d, last progress %+v, error %v", total.Load(), last, err)
			}
		})
	}
	jobs.Wait()
	if executors := pool.Executors(); executors[0].CompletedTasks+executors[1].CompletedTasks != 800 {
		t.Errorf("the executors are %+v", executors)
	}
}

func TestAPanicFailsOnlyItsJob(t *testing.T) {
	pool := testPool(t)
	err := runStage(t.Context(), pool, 50, func(task *Task) error {
		if task.Index == 1 {
			panic("boom")
		}
		return untilStopped(task)
	})
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("the job ended with %v", err)
	}
	if err := runStage(t.Context(), pool, 3, func(*Task) error { return nil }); err != nil {
		t.Error(err)
	}
	if jobs := pool.Jobs(); jobs[0].Status != Failed || jobs[1].Status != Succeeded {
		t.Errorf("the history is %+v", jobs)
	}
}

func TestAWaitingJobCanBeCancelledAndStopEndsARunningOne(t *testing.T) {
	pool, busy, ended := testPool(t), make(chan struct{}), make(chan error)
	go func() {
		ended <- runStage(t.Context(), pool, 2, func(task *Task) error { busy <- struct{}{}; return untilStopped(task) })
	}()
	<-busy
	<-busy
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := runStage(ctx, pool, 5, untilStopped); !errors.Is(err, context.Canceled) {
		t.Errorf("the waiting job ended with %v", err)
	}
	pool.Stop()
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "SPARK_JOB_CANCELLED") {
		t.Errorf("the running job ended with %v", err)
	}
}

func TestExecutorsOutliveTasksThatEndTheirGoroutines(t *testing.T) {
	pool := testPool(t)
	for range 2 * pool.Parallelism() {
		if err := runStage(t.Context(), pool, 5, func(*Task) error { runtime.Goexit(); return nil }); !errors.Is(err, errGoexit) {
			t.Fatalf("the job ended with %v", err)
		}
	}
	if err := runStage(t.Context(), pool, 3, func(*Task) error { return nil }); err != nil {
		t.Error(err)
	}
}
