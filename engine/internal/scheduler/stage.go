package scheduler

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"gospark/engine/host"
	"gospark/plans/sqlerr"
)

// maxAttempts ends a job whose executors are killed faster than it runs.
const maxAttempts = 20

// Stage is a set of tasks that need nothing from each other.
type Stage struct {
	Name  string
	Tasks int
	// Run is called again for a task that failed when its executor or its input was lost.
	Run func(*Task) error
	// Preferred, which may be nil, names the executors, hosts or racks on which a task would best run.
	Preferred func(index int) []string
	// LocalityWait is how long the stage waits before it settles for the next level of locality.
	LocalityWait time.Duration
	// Serial tasks run in order, and never beside another Serial task.
	Serial bool
	// MostRunning, unless it is zero, limits how many of the tasks run at once.
	MostRunning int
	// Once lets a task that has effects run to its end on an executor that was killed.
	Once bool
}

// Task is one run of a stage's work. It fills in its counters as it goes.
type Task struct {
	// Context ends when the job is interrupted, another task fails or the executor is lost.
	Context        context.Context
	StageID        int
	Index, Attempt int
	Executor       *Executor
	Locality       Locality
	Counters

	stage  *stageRun
	cancel context.CancelCauseFunc
}

type stageRun struct {
	Stage
	job       *Job
	ctx       context.Context
	cancel    context.CancelCauseFunc
	preferred [][]string
	// idle tells the driver that no task is running, and none can start.
	idle chan struct{}

	// These are guarded by Pool.mu.
	queue    queue
	attempts []int
	running  int
	missing  []*FetchFailed
	info     StageInfo

	reporting sync.Mutex
	progress  host.StageProgress
}

var (
	errExecutorLost = errors.New("the executor was lost")
	// errGoexit is the outcome of a task that never returned.
	errGoexit = &sqlerr.Error{Condition: "FAILED_EXECUTE_UDF", Message: "A func called runtime.Goexit inside a task."}
)

// RunStage returns once no task of the stage is running, with the first error.
func (j *Job) RunStage(stage Stage) error {
	if stage.Tasks == 0 {
		return context.Cause(j.ctx)
	}
	run := j.newStageRun(stage)
	defer run.cancel(nil)
	started := time.Now()
	run.report(func(*host.StageProgress) {})
	j.pool.submit(run)
	run.await()
	run.report(func(p *host.StageProgress) { p.Ended = true })
	run.info.Duration = time.Since(started)
	j.record(run.info)
	return context.Cause(run.ctx)
}

func (j *Job) newStageRun(stage Stage) *stageRun {
	r := &stageRun{
		Stage: stage, job: j, idle: make(chan struct{}, 1),
		preferred: make([][]string, stage.Tasks), attempts: make([]int, stage.Tasks),
		queue: queue{offers: map[spot][]offer{}, waiting: make([]bool, stage.Tasks), since: time.Now()},
		info:  StageInfo{ID: j.pool.history.nextStage(), Name: stage.Name, Tasks: stage.Tasks, Localities: map[Locality]int{}},
	}
	if stage.Preferred != nil {
		for index := range r.preferred {
			r.preferred[index] = stage.Preferred(index)
		}
	}
	r.progress = host.StageProgress{Job: j.info.ID, Stage: r.info.ID, Tasks: stage.Tasks}
	r.ctx, r.cancel = context.WithCancelCause(j.ctx)
	return r
}

func (p *Pool) submit(r *stageRun) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		r.cancel(errStopped)
		return
	}
	if !p.started {
		p.started, p.stopSharing = true, host.ShareMemory(p.memory.Shrink)
		for _, executor := range p.executors {
			executor.start()
		}
	}
	for index, locations := range r.preferred {
		r.queue.add(index, locations, p.executors)
	}
	p.stages = append(p.stages, r)
	p.dispatch()
}

// halted stages start no task.
func (r *stageRun) halted() bool { return r.ctx.Err() != nil || len(r.missing) > 0 }

func (r *stageRun) await() {
	var waited <-chan time.Time
	if r.Preferred != nil && r.LocalityWait > 0 {
		ticker := time.NewTicker(max(r.LocalityWait, time.Millisecond))
		defer ticker.Stop()
		waited = ticker.C
	}
	for cancelled := r.ctx.Done(); ; {
		select {
		case <-r.idle:
		case <-waited:
		case <-cancelled:
			cancelled = nil
		}
		missing, ended := r.review()
		if ended {
			return
		}
		if len(missing) > 0 {
			r.recompute(missing)
		}
	}
}

// review withdraws the stage if it has ended, or gives the inputs that it waits for.
func (r *stageRun) review() (missing []*FetchFailed, ended bool) {
	p := r.job.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dispatch()
	if r.running > 0 {
		return nil, false
	}
	if r.queue.count > 0 && r.ctx.Err() == nil {
		return r.missing, false
	}
	p.stages = slices.DeleteFunc(p.stages, func(other *stageRun) bool { return other == r })
	return nil, true
}

func (r *stageRun) recompute(missing []*FetchFailed) {
	for _, input := range missing {
		if err := guard(input.Recompute); err != nil {
			r.cancel(err)
			break
		}
	}
	p := r.job.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	r.missing = nil
	p.dispatch()
}

// launch is called with Pool.mu held.
func (r *stageRun) launch(index int, e *Executor, level Locality) {
	t := &Task{StageID: r.info.ID, Index: index, Attempt: r.attempts[index], Executor: e, Locality: level, stage: r}
	t.Context, t.cancel = context.WithCancelCause(r.ctx)
	r.attempts[index]++
	r.running++
	if r.Serial {
		r.job.pool.serialRuns = true
	}
	e.running = append(e.running, t)
	e.work <- t
}

func (t *Task) run() {
	started, err := time.Now(), error(errGoexit)
	defer func() {
		if err == nil {
			t.stage.report(func(p *host.StageProgress) { p.Completed++ })
		}
		t.stage.finish(t, time.Since(started), err)
		t.cancel(nil)
	}()
	err = guard(func() error {
		if err := context.Cause(t.Context); err != nil {
			return err
		}
		return t.stage.Run(t)
	})
}

func (r *stageRun) finish(t *Task, took time.Duration, err error) {
	fetch, _ := errors.AsType[*FetchFailed](err)
	p, e := r.job.pool, t.Executor
	t.SpilledBytes += p.memory.TakeSpilled()
	p.mu.Lock()
	defer p.mu.Unlock()
	attempt := TaskInfo{Index: t.Index, Attempt: t.Attempt, Executor: e.id, Locality: t.Locality, Duration: took, Counters: t.Counters}
	switch {
	case err == nil:
		attempt.Status = Succeeded
		e.completed++
		r.info.Localities[t.Locality]++
	case r.ctx.Err() != nil:
		attempt.Status = Cancelled
	case fetch != nil || e.lost && !r.Once:
		attempt.Status = Lost
		r.retry(t, fetch)
	default:
		attempt.Status = Failed
		r.cancel(err)
	}
	r.info.add(t.Counters)
	if len(r.info.Attempts) < keptAttempts {
		r.info.Attempts = append(r.info.Attempts, attempt)
	}
	e.running = slices.DeleteFunc(e.running, func(other *Task) bool { return other == t })
	if r.running--; r.Serial {
		p.serialRuns = false
	}
	if p.dispatch(); r.running == 0 {
		select {
		case r.idle <- struct{}{}:
		default:
		}
	}
}

func (r *stageRun) retry(t *Task, fetch *FetchFailed) {
	if t.Attempt+1 == maxAttempts {
		r.cancel(sqlerr.New("SPARK_JOB_CANCELLED", "Task %d of stage %d lost its executor or its input %d times.", t.Index, t.StageID, maxAttempts))
		return
	}
	if fetch != nil {
		r.missing = append(r.missing, fetch)
	}
	r.info.Retries++
	r.queue.add(t.Index, r.preferred[t.Index], r.job.pool.executors)
}

func (r *stageRun) report(change func(*host.StageProgress)) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	change(&r.progress)
	r.job.progress(r.progress)
}
