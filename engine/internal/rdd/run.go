package rdd

import (
	"context"
	"errors"
	"slices"

	"gospark/engine/host"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
	"gospark/plans/sqlerr"
)

// Driver is what one action needs of the session that runs it.
type Driver struct {
	Context context.Context
	Pool    *scheduler.Pool
	closure.Environment
	Progress func(host.StageProgress)
	// Memory is the configured limit. Where a task spills follows from it alone, so that results repeat.
	Memory int64
	// MaxResult bounds the bytes that an action returns, unless it is zero.
	MaxResult int64
}

// run is the driver's state for one job. Tasks only read it, and the driver changes it only while none runs.
type run struct {
	*Driver
	job      *scheduler.Job
	streams  map[*RDD]*stream
	prepared map[*Func]*bound
	versions map[*RDD]uint64
	// generations has what the run uses of each cache and shuffle.
	generations map[*store]*generation
	// serialQueries says of each DataFrame that was opened whether its tasks must take turns.
	serialQueries map[*Query]bool
	cleanups      []func()
}

// stream is an opened RDD.
type stream struct {
	read reader
	// serial says that it runs a func which may write to what it captured, so that the order of its tasks matters.
	serial bool
}

// errStale ends a run that has used stored rows, lost some, and cannot make the same ones again.
var errStale = sqlerr.New("INDETERMINATE_STAGE_OUTPUT", "Cached or shuffled rows were lost while they were being read, "+
	"and the funcs or captured values that made them have changed since. Run the action again: it will compute them all anew.")

// maxRestarts bounds the times that an action starts again after errStale.
const maxRestarts = 20

func (d *Driver) newRun(job *scheduler.Job) *run {
	return &run{
		Driver: d, job: job, streams: map[*RDD]*stream{}, prepared: map[*Func]*bound{},
		versions: map[*RDD]uint64{}, generations: map[*store]*generation{}, serialQueries: map[*Query]bool{},
	}
}

func (r *run) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

// job runs an action on n, and then writes the checkpoints that are due.
func (d *Driver) job(call Call, n *RDD, drive func(*run) error) error {
	if err := d.restarting(call, n, drive); err != nil {
		return err
	}
	return d.writeCheckpoints(call, n)
}

// restarting runs a job again from its start if what it had read turned out stale.
func (d *Driver) restarting(call Call, n *RDD, drive func(*run) error) error {
	for restarts := 0; ; restarts++ {
		if err := d.jobOnce(call, n, drive); !errors.Is(err, errStale) || restarts == maxRestarts {
			return err
		}
	}
}

func (d *Driver) jobOnce(call Call, n *RDD, drive func(*run) error) error {
	if err := closure.CheckOutsideTask(); err != nil {
		return err
	}
	if _, err := n.NumPartitions(d); err != nil {
		return err
	}
	return d.Pool.Run(d.Context, call.Method, d.Progress, func(job *scheduler.Job) error {
		r := d.newRun(job)
		defer r.close()
		return drive(r)
	})
}

// prepare gives nil for nil.
func (r *run) prepare(f *Func) *bound {
	if f != nil && r.prepared[f] == nil {
		r.prepared[f] = f.bind(r.Environment)
	}
	return r.prepared[f]
}

// open runs the stages that n's partitions depend on.
func (r *run) open(n *RDD) (opened *stream, err error) {
	if opened = r.streams[n]; opened != nil {
		return opened, nil
	}
	if cache := n.cacheStore(); cache != nil {
		opened, err = r.openCached(n, cache)
	} else {
		opened, err = r.openRecipe(n)
	}
	r.streams[n] = opened
	return opened, err
}

func (r *run) openRecipe(n *RDD) (_ *stream, err error) {
	recipe, opened := n.Recipe(), new(stream)
	var inputs []reader
	for _, dependency := range recipe.Dependencies {
		input := new(stream)
		if dependency.Shuffle != nil {
			input.read, err = r.openShuffle(dependency)
		} else if !dependency.described {
			input, err = r.open(dependency.Parent)
		}
		if err != nil {
			return nil, err
		}
		inputs, opened.serial = append(inputs, input.read), opened.serial || input.serial
	}
	opened.read, err = recipe.Operator.open(r, n, inputs)
	switch op := recipe.Operator.(type) {
	case calling:
		opened.serial = opened.serial || r.mayWrite(op.funcs())
	case *Query:
		opened.serial = r.serialQueries[op]
	}
	return opened, err
}

// mayWrite reports whether one of some funcs is not known to leave what it captured as it is.
func (r *run) mayWrite(funcs []*Func) bool {
	return slices.ContainsFunc(funcs, func(f *Func) bool { return f != nil && !r.prepare(f).Concurrent() })
}

// version identifies the funcs and captured values behind the rows that this run gets from n.
func (r *run) version(n *RDD) uint64 {
	if cache := n.cacheStore(); cache != nil {
		return r.cacheGeneration(n, cache).version
	}
	return r.recipeVersion(n)
}

func (r *run) recipeVersion(n *RDD) (version uint64) {
	if known, ok := r.versions[n]; ok {
		return known
	}
	recipe := n.Recipe()
	for _, dependency := range recipe.Dependencies {
		if dependency.Shuffle != nil {
			version = objects.Mix(version ^ r.shuffleGeneration(dependency).version)
		} else if !dependency.described {
			version = objects.Mix(version ^ r.version(dependency.Parent))
		}
	}
	if op, ok := recipe.Operator.(calling); ok {
		version = r.withFuncs(version, op.funcs())
	} else if query, ok := recipe.Operator.(*Query); ok {
		version = query.Version()
	}
	r.versions[n] = version
	return version
}

func (r *run) withFuncs(version uint64, funcs []*Func) uint64 {
	for _, f := range funcs {
		if f != nil {
			version = objects.Mix(version ^ r.prepare(f).Version())
		}
	}
	return version
}

// stage is work to do on some partitions of an RDD.
type stage struct {
	call Call
	rdd  *RDD
	// partitions is nil for all of them.
	partitions []int
	// effects marks work that should not be repeated, and serial work that may not run beside its like.
	effects, serial bool
	// work starts afresh if it is called again for a partition.
	work func(t *task, rows source) error
}

func (r *run) runStage(s stage) error {
	in, err := r.open(s.rdd)
	if err != nil {
		return err
	}
	if s.partitions == nil {
		s.partitions = sequence(0, s.rdd.count())
	}
	var updated updates
	defer updated.settle()
	scheduled := scheduler.Stage{Name: s.call.String(), Tasks: len(s.partitions), Serial: in.serial || s.serial, Once: s.effects}
	preferred := make([][]string, len(s.partitions))
	for i, partition := range s.partitions {
		var own bool
		if preferred[i], own = s.rdd.locations(partition, map[partitionID]bool{}); own {
			scheduled.LocalityWait = r.Settings.LocalityWait
		}
	}
	scheduled.Preferred = func(index int) []string { return preferred[index] }
	scheduled.Run = func(given *scheduler.Task) error {
		partition := s.partitions[given.Index]
		err := r.runTask(given, partition, &updated, func(t *task) error { return s.work(t, t.sourceOf(in.read, partition)) })
		return closure.InPartition(err, partition)
	}
	return r.job.RunStage(scheduled)
}

// eachPartition is a job of one stage.
func (d *Driver) eachPartition(call Call, n *RDD, work func(t *task, rows source) error) error {
	return d.job(call, n, func(r *run) error { return r.runStage(stage{call: call, rdd: n, work: work}) })
}

// perPartition is a job that gives one result for each partition.
func perPartition[R any](d *Driver, call Call, n *RDD, work func(t *task, rows source) (R, error)) ([]R, error) {
	count, err := n.NumPartitions(d)
	if err != nil {
		return nil, err
	}
	results := make([]R, count)
	return results, d.eachPartition(call, n, func(t *task, rows source) (err error) {
		results[t.partition], err = work(t, rows)
		return err
	})
}

type partitionID struct {
	rdd       *RDD
	partition int
}

// locations gives where a partition is cached, or else the first preference along
// its narrow dependencies. own says that this is a custom RDD's, and worth waiting for.
func (n *RDD) locations(partition int, seen map[partitionID]bool) (locations []string, own bool) {
	if seen[partitionID{n, partition}] {
		return nil, false
	}
	seen[partitionID{n, partition}] = true
	if locations = n.cacheStore().location(partition); locations != nil {
		return locations, false
	}
	if locations = n.PreferredLocations(partition); locations != nil {
		return locations, true
	}
	for _, dependency := range n.Recipe().Dependencies {
		if dependency.Class == ShuffleDependency || dependency.described {
			continue
		}
		for _, parent := range dependency.Parents(partition) {
			if locations, own = dependency.Parent.locations(parent, seen); locations != nil {
				return locations, own
			}
		}
	}
	return nil, false
}

// Locations says where a task for a partition would best run.
func (n *RDD) Locations(partition int) []string {
	locations, _ := n.locations(partition, map[partitionID]bool{})
	return slices.Clone(locations)
}
