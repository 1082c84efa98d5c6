package rdd

import (
	"cmp"
	"context"
	"reflect"
	"runtime/pprof"
	"slices"
	"sync"
	"unsafe"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
	"gospark/plans/sqlerr"
)

// task is what operators know of the task that runs them.
type task struct {
	*scheduler.Task
	run       *run
	partition int
	// scratch serves work that ends before the next operator's starts.
	scratch column.Scratch
	// sipping asks for few rows at a time, as an action does that may want no more. sipped counts the batches so far.
	sipping, exact bool
	sipped         int
	alone          bool

	// mu guards what a user's goroutines can reach.
	mu        sync.Mutex
	listeners []any
	// failure is an error that had to pass through a user's func as a panic.
	failure error
	added   map[*Accumulator]*tally
}

//go:linkname profilerLabels runtime/pprof.runtime_getProfLabel
func profilerLabels() unsafe.Pointer

// running has the tasks by the address of their profiler labels, which
// is the only state that Go hands on to the goroutines that a task starts.
var running sync.Map

func currentTask() *task {
	if labels := profilerLabels(); labels != nil {
		if t, ok := running.Load(labels); ok {
			return t.(*task)
		}
	}
	return nil
}

func (r *run) runTask(scheduled *scheduler.Task, partition int, updated *updates, work func(*task) error) (err error) {
	t := &task{Task: scheduled, run: r, partition: partition}
	pprof.Do(context.Background(), pprof.Labels("task", "rdd"), func(context.Context) {
		labels := profilerLabels()
		running.Store(labels, t)
		defer running.Delete(labels)
		defer func() { err = cmp.Or(t.failed(nil), err, t.complete()) }()
		err = work(t)
	})
	if err == nil {
		updated.commit(t)
	}
	return err
}

// complete runs the listeners, the latest first.
func (t *task) complete() (err error) {
	defer func() {
		if t.alone {
			<-oneIterator
		}
	}()
	for {
		t.mu.Lock()
		listeners := t.listeners
		t.listeners = nil
		t.mu.Unlock()
		if listeners == nil {
			return err
		}
		for _, listener := range slices.Backward(listeners) {
			err = cmp.Or(err, t.notify(listener))
		}
	}
}

func (t *task) notify(listener any) error {
	f := &Func{Name: "addTaskCompletionListener", Native: host.Native{Func: listener}}
	arguments := []objects.Slice{objects.Of(reflect.ValueOf([]*TaskContext{t.context()}))}
	bound := t.run.occasional(f)
	bound.RunAfterInterrupts()
	_, err := bound.call(context.WithoutCancel(t.Context), 1, arguments[:f.signature().NumIn()]...)
	return err
}

// failed records err unless it is nil or another came first, and returns the first.
func (t *task) failed(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = cmp.Or(t.failure, err)
	return t.failure
}

// oneIterator is held by the task that runs funcs over iterators which may write to what they captured.
// Serial stages take turns anyway, but a stage may meet such a func only when a cached block turns out to be lost.
var oneIterator = make(chan struct{}, 1)

func (t *task) runAlone() error {
	if !t.alone {
		select {
		case oneIterator <- struct{}{}:
			t.alone = true
		case <-t.Context.Done():
		}
	}
	return t.interrupted()
}

// interrupted is checked wherever batches start, so that every operator stops soon.
func (t *task) interrupted() error {
	if t.Context.Err() == nil {
		return nil
	}
	return context.Cause(t.Context)
}

// A sipping task reads single rows at first, and then a small part more than it has so far.
const (
	singleSips = 2048
	sipGrowth  = 8
)

// batchRows is the size of the next batch.
func (t *task) batchRows() int {
	if !t.sipping {
		return t.run.Settings.BatchSize
	}
	if t.sipped++; t.exact {
		return 1
	}
	return min(max(1, (t.sipped-singleSips)/sipGrowth), t.run.Settings.BatchSize)
}

// gulp reads rows that are all needed before any goes on.
func (t *task) gulp(rows source, emit emitter) error {
	defer func(sipping bool) { t.sipping = sipping }(t.sipping)
	t.sipping = false
	return rows(emit)
}

// emitAll emits a batch of any size, or of none, as batches of the usual one.
func (t *task) emitAll(b *batch, emit emitter) error { return t.inBatches(b, t.batchRows, emit) }

func (t *task) inBatches(b *batch, size func() int, emit emitter) error {
	var s column.Scratch
	for from, to := 0, 0; from < b.rows; from = to {
		if err := t.interrupted(); err != nil {
			return err
		}
		s.Reset()
		to = min(from+size(), b.rows)
		if err := emit(b.cut(from, to, &s)); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) memory() *memory.Pool { return t.Executor.Memory() }

// A task's rows are held about three times over while they are grouped, and the collector lets the heap double.
const (
	budgetShare = 8
	leastBudget = 256 << 10
)

// budget is the size of the rows that a task works on at once.
func (t *task) budget() int64 {
	return max(leastBudget, t.run.Memory/int64(budgetShare*t.run.Pool.Parallelism()))
}

// checkHeld fails a task that needs more objects at once than the process could hold, since Go would end it.
func (t *task) checkHeld(bytes int64) error {
	if most := max(2*t.budget(), host.Memory()/int64(budgetShare*t.run.Pool.Parallelism())); bytes > most {
		return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "A task needs more than %d MB of elements in memory at once: one key's values, one partition "+
			"for Glom or Cartesian, or the n of Top. Use more partitions, or ReduceByKey or AggregateByKey in place of GroupByKey.", most>>20)
	}
	return nil
}

// TaskContext is what a func knows of the task that calls it.
type TaskContext struct{ task *task }

func (t *task) context() *TaskContext { return &TaskContext{t} }

// CurrentTask returns nil outside the tasks of RDDs.
func CurrentTask() *TaskContext {
	if t := currentTask(); t != nil {
		return t.context()
	}
	return nil
}

func (c *TaskContext) checked() *task {
	if c == nil || c.task == nil {
		panic(invalid("The TaskContext is nil: there is one only inside a func that an RDD's task calls."))
	}
	return c.task
}

// PartitionID is the partition that the task computes of its stage's last RDD.
func (c *TaskContext) PartitionID() int { return c.checked().partition }

// StageID is the task's stage, as Jobs lists it.
func (c *TaskContext) StageID() int { return c.checked().StageID }

// AttemptNumber counts the earlier runs of the task, which lost their executor or their input.
func (c *TaskContext) AttemptNumber() int { return c.checked().Attempt }

// ExecutorID is the executor that runs the task.
func (c *TaskContext) ExecutorID() string { return c.checked().Executor.ID() }

// Host is the label of that executor's host.
func (c *TaskContext) Host() string { return c.checked().Executor.Host() }

// Locality says how near to its preferred locations the task runs, as in "PROCESS_LOCAL".
func (c *TaskContext) Locality() string { return string(c.checked().Locality) }

// Context ends when the job is interrupted, another task fails or the executor is lost.
func (c *TaskContext) Context() context.Context { return c.checked().Context }

// IsInterrupted reports whether Context has ended.
func (c *TaskContext) IsInterrupted() bool { return c.checked().interrupted() != nil }

// AddTaskCompletionListener has the task call listener when it ends, however
// it does, and before the listeners that were added earlier.
func (c *TaskContext) AddTaskCompletionListener[F func() | func(*TaskContext)](listener F) *TaskContext {
	return c.addListener(listener)
}

func (c *TaskContext) addListener(listener any) *TaskContext {
	t := c.checked()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(t.listeners, listener)
	return c
}
