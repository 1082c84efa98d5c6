package exec

import (
	"context"
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

// run is the driver's state for one run of a query.
type run struct {
	*Query
	ctx context.Context
	// job is nil in a rehearsal, which opens the plan and runs no task.
	job *scheduler.Job
	// report is nil unless someone will ask what the operators did.
	report *report
	// width is the number of tasks that run at once, and share each one's part of the memory limit.
	width int
	share int64
	// arena holds what must last until the run ends.
	arena *memory.Arena
	// mu guards the cleanups. Stored rows go first, since they may point into what the others free.
	mu          sync.Mutex
	first, last []func()
	// readsBlocks says that a task may find its input lost, and be run again.
	readsBlocks bool
	// serial and once are what the funcs opened so far ask of every later stage.
	serial, once bool
	// feedsEffects is set from a Foreach down to the operator that makes its objects.
	feedsEffects bool

	// shuffles has an entry for each exchange that is read twice, nil until it has run.
	shuffles   map[*physical.Exchange]*shuffle
	subqueries map[expr.Plan]*expr.Literal
	rounds     map[expr.ID]partitioned
	// vetted holds the caches that were not stale when the job began to add to them.
	vetted map[*Cache]bool
	// deduplicated holds the operators whose repeated rows an aggregate above drops.
	deduplicated map[physical.Plan]bool
	// separated holds each Expand whose projections an aggregate above never puts in one group.
	separated map[*physical.Expand]bool
}

func (q *Query) newRun(ctx context.Context, job *scheduler.Job, report *report) *run {
	r := &run{
		Query: q, ctx: ctx, job: job, report: report,
		shuffles:     map[*physical.Exchange]*shuffle{},
		subqueries:   map[expr.Plan]*expr.Literal{},
		rounds:       map[expr.ID]partitioned{},
		vetted:       map[*Cache]bool{},
		deduplicated: map[physical.Plan]bool{},
		separated:    map[*physical.Expand]bool{},
	}
	r.width, r.share = q.Pool.Affordable()
	r.arena = r.Pool.Memory().NewArena()
	r.closeLast(r.arena.Free)
	r.findReuse(q.Plan, map[physical.Plan]bool{})
	return r
}

// closeFirst and closeLast add to what is done when the run ends. Tasks may call them.
func (r *run) closeFirst(cleanup func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.first = append(r.first, cleanup)
}

func (r *run) closeLast(cleanup func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = append(r.last, cleanup)
}

func (r *run) close() {
	for _, cleanup := range slices.Concat(r.first, r.last) {
		cleanup()
	}
}

func (r *run) findReuse(p physical.Plan, seen map[physical.Plan]bool) {
	if reused, ok := p.(*physical.ReusedExchange); ok {
		r.shuffles[reused.Exchange] = nil
	}
	if exchange, ok := p.(*physical.Exchange); ok && seen[p] {
		r.shuffles[exchange] = nil
	}
	if seen[p] {
		return
	}
	seen[p] = true
	for _, child := range p.Children() {
		r.findReuse(child, seen)
	}
	for _, subquery := range physical.Subqueries(p) {
		r.findReuse(subquery.Plan.(physical.Plan), seen)
	}
}

// emitter takes a batch, which is never empty and is valid until it returns.
type emitter = func(*column.Batch) error

// stream is an opened operator.
type stream struct {
	partitions int
	// read pushes one partition's rows to emit, and stops at its first error.
	read func(t *task, partition int, emit emitter) error
	// rows, if not nil, has the size of the shuffle partition that each partition reads, and bytes that of them all.
	rows  []int
	bytes int64
	// preferred, if not nil, names the executor that has what a partition reads.
	preferred func(partition int) []string
}

// sideBySide gives the partitions of a stream that reads the same partition of each of two.
func sideBySide(a, b stream) stream {
	out := stream{partitions: b.partitions}
	if a.rows != nil && b.rows != nil {
		out.rows, out.bytes = slices.Clone(a.rows), a.bytes+b.bytes
		for partition, rows := range b.rows {
			out.rows[partition] += rows
		}
	}
	return out
}

// reader returns what reads one partition.
func (in stream) reader(t *task, partition int) func(emitter) error {
	return func(emit emitter) error { return in.read(t, partition, emit) }
}

// step is an operator's work on one partition. It returns what takes its input.
type step func(t *task, partition int, emit emitter) (emitter, error)

// then passes each batch of the stream through next.
func (in stream) then(next step) stream {
	return in.reading(func(t *task, partition int, emit emitter) error {
		push, err := next(t, partition, emit)
		if err != nil {
			return err
		}
		return in.read(t, partition, push)
	})
}

// reading returns a stream with in's partitions and another way to read them.
func (in stream) reading(read func(t *task, partition int, emit emitter) error) stream {
	in.read = read
	return in
}

// open makes a stream of p. It leaves out rows that sieves reject, as early as it can.
func (r *run) open(p physical.Plan, sieves []*sieve) (stream, error) {
	below, here := passSieves(p, sieves)
	out, err := r.openOperator(p, below)
	if err != nil {
		return stream{}, err
	}
	return r.asOperator(p, r.sifted(p, out, here)), nil
}

// asOperator adds to p's stream what every operator does with its output.
func (r *run) asOperator(p physical.Plan, out stream) stream {
	if r.report.addPartitions(p, out.partitions); !r.Settings.WholeStage {
		out = out.then(rowByRow)
	}
	return r.report.measured(p, out.releasingScratches())
}

func (r *run) openOperator(p physical.Plan, sieves []*sieve) (stream, error) {
	switch p := p.(type) {
	case *physical.Range:
		return r.openRange(p), nil
	case *physical.LocalTableScan:
		return r.openLocalTable(p), nil
	case *physical.Scan:
		return r.openScan(p)
	case *physical.RecursionRef:
		return r.rounds[p.ID].single(), nil
	case *physical.Recursion:
		return r.openRecursion(p)
	case *physical.Union:
		return r.openUnion(p, sieves)
	case *physical.Exchange:
		return r.openExchange(p, sieves)
	case *physical.ReusedExchange:
		return r.openExchange(p.Exchange, nil)
	case *physical.Join:
		return r.openJoin(p, sieves)
	case *physical.Aggregate:
		return r.openAggregate(p, sieves)
	case *physical.ObjectOperator:
		return r.openObjects(p)
	}
	in, err := r.open(p.Children()[0], sieves)
	if err != nil {
		return stream{}, err
	}
	return r.openUnary(p, in)
}

func (r *run) openUnary(p physical.Plan, in stream) (stream, error) {
	switch p := p.(type) {
	case *physical.Filter:
		return r.openFilter(p, in)
	case *physical.Project:
		return r.projected(p, in, p.List, p.Child.Output())
	case *physical.Expand:
		return r.openExpand(p, in)
	case *physical.Generate:
		return r.openGenerate(p, in)
	case *physical.Sample:
		return openSample(p, in), nil
	case *physical.Sort:
		return r.openSort(p, in)
	case *physical.Window:
		return r.openWindow(p, in)
	case *physical.WindowGroupLimit:
		return r.openWindowGroupLimit(p, in)
	case *physical.Limit:
		return r.openLimit(p, in)
	case *physical.TakeOrderedAndProject:
		return r.openTakeOrdered(p, in)
	case *physical.Coalesce:
		return coalesced(in, p.Partitions), nil
	case *physical.BroadcastExchange:
		return in, nil
	}
	return stream{}, sqlerr.Internal("The executor has no operator %T.", p)
}

func rowByRow(_ *task, _ int, emit emitter) (emitter, error) {
	var s column.Scratch
	return func(b *column.Batch) error {
		for row := range b.Len() {
			s.Reset()
			if err := emit(b.Slice(row, row+1, &s)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
