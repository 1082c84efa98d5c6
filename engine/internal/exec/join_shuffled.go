package exec

import (
	"gospark/plans/estimate"
	"gospark/plans/physical"
)

// shuffledSide is an input of a shuffled join, opened up to the sort that a merge would need.
type shuffledSide struct {
	joinSide
	in   stream
	sort *physical.Sort
}

func (r *run) openShuffledSide(p *physical.Join, side joinSide, sieves []*sieve) (_ shuffledSide, err error) {
	opened, plan := shuffledSide{joinSide: side}, side.plan
	if sort, ok := plan.(*physical.Sort); ok && p.Method == physical.SortMergeJoin {
		opened.sort, plan = sort, sort.Child
	}
	opened.in, err = r.open(plan, sievesOn(plan, sieves))
	return opened, err
}

func (r *run) finishSide(p *physical.Join, side shuffledSide) (keyed, error) {
	if side.sort != nil && p.Method == physical.SortMergeJoin {
		sorted, err := r.openSort(side.sort, side.in)
		if err != nil {
			return keyed{}, err
		}
		side.in = r.asOperator(side.sort, sorted)
	}
	return r.withKeys(p, side.in, side.plan.Output(), side.keys)
}

func (r *run) openShuffledJoin(p *physical.Join, sieves []*sieve) (stream, error) {
	buildSide, probeSide := sidesOf(p)
	build, err := r.openShuffledSide(p, buildSide, sieves)
	if err != nil {
		return stream{}, err
	}
	probe, err := r.openShuffledSide(p, probeSide, sieves)
	if err != nil {
		return stream{}, err
	}
	j := &join{Join: r.adapt(p, build.in, probe.in), planned: p}
	if j.BuildLeft != p.BuildLeft {
		build, probe = probe, build
	}
	if j.build, err = r.finishSide(j.Join, build); err != nil {
		return stream{}, err
	}
	if j.probe, err = r.finishSide(j.Join, probe); err != nil {
		return stream{}, err
	}
	return j.byPartition(), r.prepareCondition(j)
}

// adapt returns the join to run, now that the shuffles have shown how large its sides are.
func (r *run) adapt(p *physical.Join, build, probe stream) *physical.Join {
	if !r.Settings.Adaptive || p.Hinted || r.job == nil || build.rows == nil || probe.rows == nil {
		return p
	}
	adapted := *p
	// The bytes that were stored depend on encodings, and so on what was spilled. The order of the result must not.
	buildSide, probeSide := sidesOf(p)
	buildBytes := float64(sum(build.rows)) * estimate.RowBytes(buildSide.plan.Output())
	probeBytes := float64(sum(probe.rows)) * estimate.RowBytes(probeSide.plan.Output())
	if p.Method == physical.SortMergeJoin && min(buildBytes, probeBytes) <= float64(r.Settings.BroadcastThreshold) {
		adapted.Method = physical.ShuffledHashJoin
		r.report.note(p, "ran as a ShuffledHashJoin without the sorts, as one side turned out small")
	}
	if adapted.Method == physical.ShuffledHashJoin && buildBytes > 2*probeBytes {
		adapted.BuildLeft = !p.BuildLeft
		r.report.note(p, "built from the other side, which turned out smaller")
	}
	return &adapted
}

// byPartition joins each partition of the probe side with the same one of the build side.
func (j *join) byPartition() stream {
	return sideBySide(j.build.stream, j.probe.stream).reading(func(t *task, partition int, emit emitter) error {
		space := t.newWorkspace(j.planned)
		defer space.close()
		build := partitioned{space.newSpool(1)}
		if err := fill(build[0], nil, j.build.reader(t, partition)); err != nil {
			return err
		}
		if !space.fits(j.tableNeed(build)) {
			return j.joinInBuckets(space, partition, build[0], emit)
		}
		arena := space.newArena()
		rows, err := build.whole(arena, j.build.types)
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
	})
}
