package exec

import (
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/keys"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// smallBroadcast is the most rows for which a broadcast's strings are worth turning into a dictionary.
const smallBroadcast = 1 << 17

// join is an opened physical.Join, seen as a build side and a probe side.
type join struct {
	*physical.Join
	build, probe keyed
	// condition is nil if keys alone decide. It reads conditionColumns of the probe side and then of the build side.
	condition        compiler[*eval.Filter]
	conditionColumns [2][]int
}

// joinSide is one input of a join, not yet opened.
type joinSide struct {
	plan physical.Plan
	keys []expr.Expr
}

func sidesOf(p *physical.Join) (build, probe joinSide) {
	left, right := joinSide{p.Left, p.LeftKeys}, joinSide{p.Right, p.RightKeys}
	if p.BuildLeft {
		return left, right
	}
	return right, left
}

func (r *run) openSide(p *physical.Join, side joinSide, sieves []*sieve) (keyed, error) {
	in, err := r.open(side.plan, sievesOn(side.plan, sieves))
	if err != nil {
		return keyed{}, err
	}
	return r.withKeys(p, in, side.plan.Output(), side.keys)
}

func (r *run) openJoin(p *physical.Join, sieves []*sieve) (stream, error) {
	if p.Method == physical.BroadcastHashJoin || p.Method == physical.BroadcastNestedLoopJoin {
		return r.openBroadcastJoin(&join{Join: p}, sieves)
	}
	return r.openShuffledJoin(&join{Join: p}, sieves)
}

func (r *run) prepareCondition(j *join) (err error) {
	build, probe := sidesOf(j.Join)
	r.report.list(j.Join, "%s", [...]string{
		physical.BroadcastHashJoin:       "look each row up in the broadcast hash table",
		physical.ShuffledHashJoin:        "build the partition's hash table, and look each row up in it",
		physical.SortMergeJoin:           "merge each row with the sorted rows of the other side",
		physical.BroadcastNestedLoopJoin: "pair each row with every broadcast row",
	}[j.Method])
	if j.Condition == nil {
		return nil
	}
	read := expr.References(j.Condition)
	var input []*expr.Attribute
	for side, plan := range []physical.Plan{probe.plan, build.plan} {
		for position, attribute := range plan.Output() {
			if read.Touches(attribute) {
				j.conditionColumns[side], input = append(j.conditionColumns[side], position), append(input, attribute)
			}
		}
	}
	j.condition, err = r.filter(j.Join, j.Condition, input)
	return err
}

func (r *run) openShuffledJoin(j *join, sieves []*sieve) (_ stream, err error) {
	build, probe := sidesOf(j.Join)
	if j.build, err = r.openSide(j.Join, build, sieves); err != nil {
		return stream{}, err
	}
	if j.probe, err = r.openSide(j.Join, probe, sieves); err != nil {
		return stream{}, err
	}
	if r.Settings.Adaptive && j.buildsFromLargerSide() {
		r.report.note(j.Join, "built from the other side, which turned out smaller")
		swapped := *j.Join
		swapped.BuildLeft = !j.BuildLeft
		j = &join{Join: &swapped, build: j.probe, probe: j.build}
	}
	if err := r.prepareCondition(j); err != nil {
		return stream{}, err
	}
	out := j.probe.stream
	if out.rows = slices.Clone(j.build.rows); out.rows == nil || j.probe.rows == nil {
		out.rows = nil
	}
	for partition := range out.rows {
		out.rows[partition] += j.probe.rows[partition]
	}
	return out.reading(func(t *task, partition int, emit emitter) error {
		arena := t.pool.NewArena()
		defer arena.Free()
		rows, err := j.build.whole(t, partition, j.build.types, arena)
		if err != nil {
			return err
		}
		table, err := j.newTable(t.Context, arena, rows)
		if err != nil {
			return err
		}
		if err := j.probing(table).read(t, partition, emit); err != nil || !j.GivesBuildRowsAlone() {
			return err
		}
		return j.emitBuildRows(t, table, 0, rows.Rows, emit)
	}), nil
}

// buildsFromLargerSide reports whether the shuffles have shown the planner's choice to be much the worse.
func (j *join) buildsFromLargerSide() bool {
	return j.Method == physical.ShuffledHashJoin && j.build.rows != nil && j.probe.rows != nil &&
		total(j.build.rows) > max(minTaskRows, 2*total(j.probe.rows))
}

func total(sizes []int) int {
	sum := 0
	for _, size := range sizes {
		sum += size
	}
	return sum
}

func (r *run) openBroadcastJoin(j *join, sieves []*sieve) (stream, error) {
	table, err := r.broadcast(j, sieves)
	if err != nil {
		return stream{}, err
	}
	if j.GivesBuildRowsAlone() {
		defer r.report.beginStage()()
	}
	_, probe := sidesOf(j.Join)
	if j.probe, err = r.openSide(j.Join, probe, slices.Concat(r.sievesOf(j, table), sieves)); err != nil {
		return stream{}, err
	}
	if err := r.prepareCondition(j); err != nil {
		return stream{}, err
	}
	out := j.probing(table)
	if table.rows.Rows == 0 && j.dropsUnmatchedProbeRows() {
		out.read = func(*task, int, emitter) error { return nil }
	}
	if !j.GivesBuildRowsAlone() {
		return out, nil
	}
	// Which build rows matched is known only once every probe has run, so that takes a stage.
	paired, err := r.store(probe.plan, "probe", out, r.arena)
	pairs := r.replay(slices.DeleteFunc(paired, func(batches []*column.Batch) bool { return len(batches) == 0 }))
	rows := uint64(table.rows.Rows)
	parts := min(r.Settings.Parallelism, 1+table.rows.Rows/minTaskRows)
	return stream{partitions: pairs.partitions + parts, read: func(t *task, partition int, emit emitter) error {
		if part := partition - pairs.partitions; part >= 0 {
			return j.emitBuildRows(t, table, int(share(rows, part, parts)), int(share(rows, part+1, parts)), emit)
		}
		return pairs.read(t, partition, emit)
	}}, err
}

// broadcast runs the build side's stage, and makes the one table that all tasks probe.
func (r *run) broadcast(j *join, sieves []*sieve) (_ *joinTable, err error) {
	defer r.report.beginStage()()
	build, _ := sidesOf(j.Join)
	if j.build, err = r.openSide(j.Join, build, sieves); err != nil {
		return nil, err
	}
	pieces := r.newArena()
	defer pieces.Free()
	stored, err := r.store(build.plan, "broadcast", j.build.stream, pieces)
	if err != nil {
		return nil, err
	}
	defer r.report.timeDriver(build.plan)()
	rows := concat(r.arena, j.build.types, stored.all())
	for i, v := range rows.Columns {
		if rows.Rows <= smallBroadcast {
			rows.Columns[i] = column.AsDictionary(r.arena, v)
		}
	}
	return j.newTable(r.ctx, r.arena, rows)
}

func (j *join) dropsUnmatchedProbeRows() bool {
	return j.Type == logical.LeftSemi || !j.givesProbeRowsAlone()
}

// givesProbeRowsAlone is GivesBuildRowsAlone for the other side.
func (j *join) givesProbeRowsAlone() bool {
	mirrored := physical.Join{Type: j.Type, BuildLeft: !j.BuildLeft}
	return mirrored.GivesBuildRowsAlone()
}

// sievesOf makes a run-time filter of each integer key that is a column of the probe side.
func (r *run) sievesOf(j *join, table *joinTable) []*sieve {
	if !j.dropsUnmatchedProbeRows() {
		return nil
	}
	var sieves []*sieve
	_, probe := sidesOf(j.Join)
	for i, key := range probe.keys {
		attribute, ok := key.(*expr.Attribute)
		if ok && column.ClassOf(attribute.DataType) == column.Ints && !j.nullSafe(i) {
			values := table.rows.Columns[j.build.keys[i]]
			build := sync.OnceValue(func() *keys.Sieve { return keys.NewSieve(r.arena, values) })
			sieves = append(sieves, &sieve{keys: build, column: attribute})
		}
	}
	return sieves
}

func (j *join) nullSafe(key int) bool { return j.NullSafe != nil && j.NullSafe[key] }
