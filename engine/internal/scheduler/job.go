package scheduler

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"gospark/engine/host"
	"gospark/plans/sqlerr"
)

// Job runs the stages of one action, each when its driver asks, so that what
// one stage found can shape the next.
type Job struct {
	pool     *Pool
	ctx      context.Context
	info     *JobInfo
	progress func(host.StageProgress)
}

// Run makes a job of the stages that drive runs. progress may be nil.
func (p *Pool) Run(ctx context.Context, action string, progress func(host.StageProgress), drive func(*Job) error) error {
	p.start()
	if progress == nil {
		progress = func(host.StageProgress) {}
	}
	job := &Job{pool: p, ctx: ctx, info: p.history.addJob(action), progress: progress}
	err := guard(func() error { return drive(job) })
	p.history.update(func() {
		job.info.Duration = time.Since(job.info.Started)
		switch {
		case err == nil:
			job.info.Status = Succeeded
		case ctx.Err() != nil:
			job.info.Status = Cancelled
		default:
			job.info.Status = Failed
		}
	})
	return err
}

// guard turns a panic into an error, so that no fault in a task ends the process.
func guard(run func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *sqlerr.Error:
			err = cause
		default:
			err = &Panic{Value: cause, Stack: debug.Stack()}
		}
	}()
	return run()
}

// Stage is a set of tasks that need nothing from each other.
type Stage struct {
	Name  string
	Tasks int
	Run   func(*Task) error
}

// Task is one run of a stage's work. It fills in its counters as it goes.
type Task struct {
	// Context ends when the job is interrupted or another task fails.
	Context  context.Context
	Index    int
	Executor *Executor

	InputRows, CachedRows, ShuffleBytes int64
}

type stageRun struct {
	Stage
	job    *Job
	ctx    context.Context
	cancel context.CancelCauseFunc
	next   atomic.Int64
	done   chan struct{}

	mu        sync.Mutex
	info      StageInfo
	completed int
}

// RunStage returns once no task of the stage is running, with the first error.
func (j *Job) RunStage(stage Stage) error {
	if stage.Tasks == 0 {
		return context.Cause(j.ctx)
	}
	ctx, cancel := context.WithCancelCause(j.ctx)
	defer cancel(nil)
	run := &stageRun{Stage: stage, job: j, ctx: ctx, cancel: cancel, done: make(chan struct{})}
	run.info = StageInfo{ID: j.pool.history.nextStage(), Name: stage.Name, Tasks: stage.Tasks}
	started := time.Now()
	run.report()
	run.await()
	run.info.Duration = time.Since(started)
	j.pool.history.update(func() { j.info.Stages = append(j.info.Stages, run.info) })
	return context.Cause(ctx)
}

func (r *stageRun) await() {
	pool := r.job.pool
	for offers := min(r.Tasks, pool.Parallelism()); ; offers-- {
		work := pool.work
		if offers <= 0 {
			work = nil
		}
		select {
		case work <- r:
			continue
		case <-r.done:
			return
		case <-pool.stopped:
			r.cancel(sqlerr.New("SPARK_JOB_CANCELLED", "The job was cancelled because the session stopped."))
		case <-r.ctx.Done():
		}
		// Executors may be busy or gone: write off the tasks that none has taken.
		r.runTasks(nil)
		<-r.done
		return
	}
}

func (r *stageRun) runTasks(executor *Executor) {
	for {
		task := &Task{Context: r.ctx, Index: int(r.next.Add(1) - 1), Executor: executor}
		if task.Index >= r.Tasks {
			return
		}
		r.runTask(task)
	}
}

// errGoexit is the outcome of a task that never returned.
var errGoexit = &sqlerr.Error{Condition: "FAILED_EXECUTE_UDF", Message: "A func called runtime.Goexit inside a task."}

func (r *stageRun) runTask(task *Task) {
	defer r.finish(task)
	if r.ctx.Err() != nil {
		return
	}
	var err error = errGoexit
	defer func() {
		if err != nil {
			r.cancel(err)
		} else {
			task.Executor.tasks.Add(1)
		}
	}()
	err = guard(func() error { return r.Run(task) })
}

func (r *stageRun) finish(task *Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.info.InputRows += task.InputRows
	r.info.CachedRows += task.CachedRows
	r.info.ShuffleBytes += task.ShuffleBytes
	r.completed++
	r.report()
	if r.completed == r.Tasks {
		close(r.done)
	}
}

func (r *stageRun) report() {
	r.job.progress(host.StageProgress{
		Job: r.job.info.ID, Stage: r.info.ID, Completed: r.completed, Tasks: r.Tasks, Ended: r.completed == r.Tasks,
	})
}

// Panic is a panic that ended a task.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return p.Unwrap().Error() }

// Unwrap gives the panic as an internal error, which in turn wraps Value if that is an error.
func (p *Panic) Unwrap() error {
	if cause, ok := p.Value.(error); ok {
		return sqlerr.Internal("A task failed: %w", cause)
	}
	return sqlerr.Internal("A task failed: %v", p.Value)
}
