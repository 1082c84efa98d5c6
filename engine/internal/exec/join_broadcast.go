package exec

import (
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/plans/expr"
)

// smallBroadcast is the most rows for which a broadcast's strings are worth turning into a dictionary.
const smallBroadcast = 1 << 17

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
			values := table.keys[i]
			build := sync.OnceValue(func() *keys.Sieve {
				if table.ranks != nil {
					return table.ranks.Sieve
				}
				return keys.NewSieve(r.arena, values)
			})
			sieves = append(sieves, &sieve{keys: build, sparse: keys.IsSparse(values), column: attribute})
		}
	}
	return sieves
}
