package scheduler

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func lastStage(t *testing.T, pool *Pool, stage Stage) StageInfo {
	t.Helper()
	if err := pool.Run(t.Context(), "test", nil, func(job *Job) error { return job.RunStage(stage) }); err != nil {
		t.Fatal(err)
	}
	jobs := pool.Jobs()
	return jobs[len(jobs)-1].Stages[0]
}

func TestAKilledExecutorsTaskRunsAgainUnlessItIsOnce(t *testing.T) {
	for _, once := range []bool{false, true} {
		pool := testPool(t)
		info := lastStage(t, pool, Stage{Tasks: 1, Once: once, Run: func(task *Task) error {
			if task.Attempt == 0 {
				if err := pool.Kill(task.Executor.ID()); err != nil {
					return err
				}
			}
			return task.Context.Err()
		}})
		if (info.Retries == 0) != once || pool.Executors()[0].ID != "2" {
			t.Errorf("with Once %v the stage is %+v, on %+v", once, info, pool.Executors())
		}
	}
}

func TestATaskThatAlwaysLosesItsExecutorFailsTheJob(t *testing.T) {
	pool := testPool(t)
	err := runStage(t.Context(), pool, 1, func(task *Task) error { _ = pool.Kill(task.Executor.ID()); return untilStopped(task) })
	if err == nil || !strings.Contains(err.Error(), "20 times") {
		t.Errorf("the job ended with %v", err)
	}
	if err := pool.Kill("0"); err == nil || !strings.Contains(err.Error(), "There is no executor") {
		t.Errorf("killing an executor twice gave %v", err)
	}
}

// shuffled is a map stage whose blocks are read by the next.
type shuffled struct {
	job         *Job
	blocks      []*Block
	made, freed atomic.Int64
}

func (s *shuffled) recompute() error {
	var lost []int
	for i, block := range s.blocks {
		if !block.Present() {
			lost = append(lost, i)
		}
	}
	return s.job.RunStage(Stage{Tasks: len(lost), Run: func(task *Task) error {
		s.made.Add(1)
		s.blocks[lost[task.Index]] = task.Keep(ShuffleBlock, 1, func() { s.freed.Add(1) })
		s.blocks[lost[task.Index]].Release()
		return nil
	}})
}

func (s *shuffled) read() error {
	for _, block := range s.blocks {
		if !block.Acquire() {
			return &FetchFailed{Recompute: s.recompute}
		}
		block.Release()
	}
	return nil
}

func TestOnlyLostBlocksAreRecomputed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		pool := NewPool(Config{Executors: 1 + random.IntN(4), Cores: 1 + random.IntN(2)})
		s, killer, place := &shuffled{blocks: make([]*Block, 8)}, random.IntN(6), random.IntN(len(pool.executors))
		var lost, succeeded atomic.Int64
		err := pool.Run(t.Context(), "test", nil, func(job *Job) error {
			s.job = job
			if err := s.recompute(); err != nil {
				return err
			}
			victim := pool.Executors()[place]
			return job.RunStage(Stage{Tasks: 6, Run: func(task *Task) error {
				if task.Index == killer && pool.Kill(victim.ID) == nil {
					lost.Add(int64(victim.ShuffleBlocks))
				}
				err := s.read()
				if err == nil {
					succeeded.Add(1)
				}
				return err
			}})
		})
		pool.Stop()
		if made := s.made.Load(); err != nil || succeeded.Load() != 6 || made != 8+lost.Load() || s.freed.Load() != made {
			t.Fatalf("%v: %d tasks succeeded, %d blocks were lost, %d made and %d freed", err, succeeded.Load(), lost.Load(), made, s.freed.Load())
		}
	}
}

func TestTasksWaitForTheirPreferredLocations(t *testing.T) {
	pool := testPool(t)
	for location, want := range map[string]Locality{"1": ProcessLocal, "host-1": NodeLocal, "rack-0": RackLocal, "elsewhere": AnyLocality} {
		info := lastStage(t, pool, Stage{
			Tasks: 20, LocalityWait: time.Hour, Run: func(*Task) error { return nil },
			Preferred: func(int) []string { return []string{location} },
		})
		if info.Localities[want] != 20 {
			t.Errorf("tasks that prefer %s ran at %v", location, info.Localities)
		}
	}
	second := make(chan struct{})
	info := lastStage(t, pool, Stage{
		Tasks: 2, LocalityWait: time.Millisecond, Preferred: func(int) []string { return []string{"host-1"} },
		Run: func(task *Task) error {
			if task.Index == 1 {
				close(second)
			}
			<-second
			return nil
		},
	})
	if info.Localities[NodeLocal] != 1 || info.Localities[RackLocal] != 1 {
		t.Errorf("after the wait the tasks ran at %v", info.Localities)
	}
}

func TestSerialTasksRunInOrderOnEachExecutorInTurn(t *testing.T) {
	pool := testPool(t)
	var order []int
	lastStage(t, pool, Stage{Tasks: 50, Serial: true, Run: func(task *Task) error { order = append(order, task.Index); return nil }})
	if len(order) != 50 || !slices.IsSorted(order) || pool.Executors()[0].CompletedTasks != 25 {
		t.Errorf("the order was %v, on %+v", order, pool.Executors())
	}
}
