package exec

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/render"
)

// report records what a run or a rehearsal did, for Explain. A nil report records nothing.
type report struct {
	stages []render.Stage
	// parents are the stages that feed the one being opened.
	parents    []int
	listing    []listedLine
	partitions map[physical.Plan]int

	mu      sync.Mutex
	metrics map[physical.Plan]render.OperatorMetrics
	// accounts has the pools through which each operator spilled.
	accounts map[physical.Plan][]*memory.Pool
}

type listedLine struct {
	op   physical.Plan
	text string
}

// Stages describes the stages that the query would run.
func (q *Query) Stages(ctx context.Context) ([]render.Stage, error) {
	rehearsed, err := q.rehearse(ctx)
	return rehearsed.stages, err
}

// Programs lists what each whole-stage pipeline would run.
func (q *Query) Programs(ctx context.Context) ([]render.Program, error) {
	rehearsed, err := q.rehearse(ctx)
	pipelines, lines := physical.Pipelines(q.Plan), map[int][]string{}
	for _, line := range rehearsed.listing {
		if number := pipelines[line.op]; number > 0 {
			lines[number] = append(lines[number], line.text)
		}
	}
	var programs []render.Program
	for _, number := range slices.Sorted(maps.Keys(lines)) {
		programs = append(programs, render.Program{Pipeline: number, Lines: lines[number]})
	}
	return programs, err
}

// Analyze runs the query, drops its rows, and says what each operator did, in which stages. Times are summed over tasks.
func (q *Query) Analyze(ctx context.Context) (map[physical.Plan]render.OperatorMetrics, []render.Stage, error) {
	measured := &report{metrics: map[physical.Plan]render.OperatorMetrics{}, accounts: map[physical.Plan][]*memory.Pool{}}
	err := q.execute(ctx, measured, discardRows)
	for op, accounts := range measured.accounts {
		for _, account := range accounts {
			if spilled := account.Spilled(); spilled > 0 {
				measured.update(op, func(metrics *render.OperatorMetrics) { metrics.Spilled += spilled })
			}
		}
	}
	return measured.metrics, measured.stages, err
}

// account returns an account of pool whose spill is reported as op's.
func (rep *report) account(op physical.Plan, pool *memory.Pool) *memory.Pool {
	account := pool.Account()
	if rep != nil && rep.accounts != nil {
		rep.mu.Lock()
		defer rep.mu.Unlock()
		rep.accounts[op] = append(rep.accounts[op], account)
	}
	return account
}

func discardRows(r *run) error {
	return r.consume(func(_ int, read func(emitter) error) error {
		return read(func(*column.Batch) error { return nil })
	})
}

func (q *Query) rehearse(ctx context.Context) (*report, error) {
	r := q.newRun(ctx, nil, new(report))
	defer r.close()
	return r.report, discardRows(r)
}

// beginStage starts collecting the parents of a stage, and returns what ends that.
func (rep *report) beginStage() (end func()) {
	if rep == nil {
		return func() {}
	}
	siblings := rep.parents
	rep.parents = nil
	return func() { rep.parents = append(siblings, rep.parents...) }
}

// addStage records a stage that reads those opened since the last beginStage, and takes their place.
func (rep *report) addStage(root physical.Plan, tasks int) {
	if rep != nil {
		rep.stages = append(rep.stages, render.Stage{ID: len(rep.stages), Tasks: tasks, Root: root, Parents: rep.parents})
		rep.parents = []int{rep.lastStage()}
	}
}

func (rep *report) lastStage() int {
	if rep == nil {
		return 0
	}
	return len(rep.stages) - 1
}

func (rep *report) reuseStage(id int) {
	if rep != nil {
		rep.parents = append(rep.parents, id)
	}
}

// list adds a line to the program of op's pipeline.
func (rep *report) list(op physical.Plan, format string, args ...any) {
	if rep != nil {
		rep.listing = append(rep.listing, listedLine{op, fmt.Sprintf(format, args...)})
	}
}

func (rep *report) update(op physical.Plan, change func(*render.OperatorMetrics)) {
	if rep == nil || rep.metrics == nil {
		return
	}
	rep.mu.Lock()
	defer rep.mu.Unlock()
	metrics := rep.metrics[op]
	change(&metrics)
	rep.metrics[op] = metrics
}

// note records a choice that op made as it ran.
func (rep *report) note(op physical.Plan, format string, args ...any) {
	rep.update(op, func(metrics *render.OperatorMetrics) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(metrics.Notes, text) {
			metrics.Notes = append(metrics.Notes, text)
		}
	})
}

// timeDriver charges op with the time until stop is called.
func (rep *report) timeDriver(op physical.Plan) (stop func()) {
	started := time.Now()
	return func() {
		rep.update(op, func(metrics *render.OperatorMetrics) { metrics.Time += time.Since(started) })
	}
}

// clock charges a task's time to whichever operator is running.
type clock struct {
	account *time.Duration
	since   time.Time
}

// charge starts charging account, which may be nil, and returns the one before.
func (c *clock) charge(account *time.Duration) *time.Duration {
	now, previous := time.Now(), c.account
	if previous != nil {
		*previous += now.Sub(c.since)
	}
	c.account, c.since = account, now
	return previous
}

// measured counts the rows that op gives, and its own time without its inputs' and consumers'.
func (rep *report) measured(op physical.Plan, in stream) stream {
	if rep == nil || rep.metrics == nil {
		return in
	}
	return in.reading(func(t *task, partition int, emit emitter) error {
		var own time.Duration
		rows := 0
		consumer := t.clock.charge(&own)
		err := in.read(t, partition, func(b *column.Batch) error {
			rows += b.Len()
			defer t.clock.charge(t.clock.charge(consumer))
			return emit(b)
		})
		t.clock.charge(consumer)
		rep.update(op, func(metrics *render.OperatorMetrics) {
			metrics.Rows += int64(rows)
			metrics.Time += own
		})
		return err
	})
}

// columnNames lists keys in a line of a program.
func columnNames(keys []expr.Expr) string {
	names := make([]string, len(keys))
	for i, key := range unordered(keys) {
		names[i] = expr.SQL(expr.Unalias(key))
	}
	return strings.Join(names, ", ")
}
