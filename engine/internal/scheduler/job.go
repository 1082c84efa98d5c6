package scheduler

import (
	"context"
	"runtime/debug"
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
	if progress == nil {
		progress = func(host.StageProgress) {}
	}
	// What a lowered limit evicted between jobs is no job's spill.
	p.memory.TakeSpilled()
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

// Skip records that the job did not run a stage, because its shuffle output was still there.
func (j *Job) Skip(name string, tasks int) {
	j.record(StageInfo{ID: j.pool.history.nextStage(), Name: name, Tasks: tasks, Skipped: true})
}

func (j *Job) record(stage StageInfo) {
	j.pool.history.update(func() { j.info.Stages = append(j.info.Stages, stage) })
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
