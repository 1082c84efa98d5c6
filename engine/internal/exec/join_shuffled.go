package exec

import (
	"slices"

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
	j := &join{Join: r.adapt(p, build.in, probe.in)}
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
	if p.Method == physical.SortMergeJoin && min(build.bytes, probe.bytes) <= r.Settings.BroadcastThreshold {
		adapted.Method = physical.ShuffledHashJoin
		r.report.note(p, "ran as a ShuffledHashJoin without the sorts, as one side turned out small")
	}
	if adapted.Method == physical.ShuffledHashJoin && build.bytes > 2*probe.bytes {
		adapted.BuildLeft = !p.BuildLeft
		r.report.note(p, "built from the other side, which turned out smaller")
	}
	return &adapted
}

// byPartition joins each partition of the probe side with the same one of the build side.
func (j *join) byPartition() stream {
	out := stream{partitions: j.probe.partitions}
	if j.build.rows != nil && j.probe.rows != nil {
		out.rows, out.bytes = slices.Clone(j.build.rows), j.build.bytes+j.probe.bytes
		for partition, rows := range j.probe.rows {
			out.rows[partition] += rows
		}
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
	})
}
