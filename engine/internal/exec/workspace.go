package exec

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/spill"
	"gospark/plans/physical"
)

const (
	// leastBudget is what an operator may always use, unless the limit itself is that small.
	leastBudget = 2 << 20
	// Spools that are being filled or read take about a pageShare of the limit.
	pageShare                 = 8
	smallestPage, largestPage = 256 << 10, 256 << 20
)

// workspace is the memory and the files of one operator, while it reads one partition.
type workspace struct {
	*task
	// own is for what must stay in memory, and spilling for what can leave it.
	own, spilling *memory.Pool
	cleanups      []func()
}

// newWorkspace returns a workspace that the caller must close.
func (t *task) newWorkspace(op physical.Plan) *workspace {
	w := &workspace{task: t, own: t.run.report.account(op, t.pool), spilling: t.run.report.account(op, t.Executor.Memory())}
	// What cannot be spilled in parts may take more than its budget, before it is paged.
	w.own.Confine(max(w.budget()/4*5, w.pool.Room()/2))
	return w
}

// budget is the most that the operator should need at once: the running tasks share what is not
// pinned, and each operator leaves a third of what it finds of its task's share to those after it.
func (w *workspace) budget() int64 {
	own, limit := w.own.Usage()
	all, _ := w.pool.Usage()
	peers := min(w.unfinished.Load(), int64(w.run.width))
	return max((w.pool.Room()/max(peers, 1)-(all-own))/3*2, min(leastBudget, limit/4))
}

func (w *workspace) fits(bytes int64) bool { return bytes <= w.budget() }

func (w *workspace) newArena() *memory.Arena {
	arena := w.own.NewArena()
	w.cleanups = append(w.cleanups, arena.Free)
	return arena
}

func (w *workspace) newSpool(lanes int) *spill.Spool {
	spool := spill.NewSpool(w.run.spoolConfig(w.spilling), lanes)
	w.cleanups = append(w.cleanups, spool.Close)
	return spool
}

func (w *workspace) newWriter() *spill.Writer {
	writer := spill.NewWriter(w.spilling)
	w.cleanups = append(w.cleanups, writer.Close)
	return writer
}

func (w *workspace) close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

// merge emits runs that are each sorted, as one.
func (t *task) merge(m spill.Merger, runs []spill.Run, emit emitter) error {
	var s column.Scratch
	return m.Merge(t.Context, runs, func(b *column.Batch) error { return t.emitAll(&s, emit, b) })
}

func (r *run) spoolConfig(pool *memory.Pool) spill.SpoolConfig {
	return spill.SpoolConfig{Pool: pool, PageBytes: min(max(r.share/pageShare, smallestPage), largestPage)}
}

// newSpool returns a spool that is closed when the run ends, if not before. Tasks may call it.
func (r *run) newSpool(pool *memory.Pool, lanes int) *spill.Spool {
	spool := spill.NewSpool(r.spoolConfig(pool), lanes)
	r.closeFirst(spool.Close)
	return spool
}

// fill deals the batches of read into spool, and seals it. If that fails, it closes it.
func fill(spool *spill.Spool, place spill.Placer, read func(emitter) error) error {
	sealed := false
	defer func() {
		if !sealed {
			spool.Close()
		}
	}()
	err := read(func(b *column.Batch) error { return spool.Deal(b, place) })
	if err == nil {
		err = spool.Seal()
	}
	sealed = err == nil
	return err
}

// emitLane emits a lane of a spool in batches of the usual size.
func (t *task) emitLane(spool *spill.Spool, lane int, emit emitter) error {
	defer t.releaseScratches(len(t.scratches))
	s := t.newScratch()
	return spool.Read(lane, func(b *column.Batch) error { return t.emitAll(s, emit, b) })
}
