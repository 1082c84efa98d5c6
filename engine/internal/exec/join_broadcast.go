package exec

import (
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/scan"
	"gospark/engine/internal/spill"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

// smallBroadcast is the most rows for which a broadcast's strings are worth turning into a dictionary.
const smallBroadcast = 1 << 17

func (r *run) openBroadcastJoin(j *join, sieves []*sieve) (stream, error) {
	stored, err := r.broadcast(j, sieves)
	if err != nil {
		return stream{}, err
	}
	// A nested loop reads its table from end to end, which paging serves well.
	var table *joinTable
	if j.Method == physical.BroadcastNestedLoopJoin || j.tableNeed(stored) <= r.Pool.Memory().Room()/2 {
		if table, err = r.broadcastTable(j, stored); err != nil {
			return stream{}, err
		}
		sieves = slices.Concat(r.sievesOf(j, table), sieves)
	}
	if j.GivesBuildRowsAlone() {
		defer r.report.beginStage()()
	}
	_, probe := sidesOf(j.Join)
	if j.probe, err = r.openSide(j.Join, probe, sieves); err != nil {
		return stream{}, err
	}
	if err := r.prepareCondition(j); err != nil {
		return stream{}, err
	}
	if table == nil {
		return r.broadcastInBuckets(j, probe.plan, stored)
	}
	out := j.probing(table)
	if table.rows.Rows == 0 && j.dropsUnmatchedProbeRows() {
		out.read = func(*task, int, emitter) error { return nil }
	}
	if !j.GivesBuildRowsAlone() {
		return out, nil
	}
	// Which build rows matched is known only once every probe has run, so that takes a stage.
	paired, err := r.store(probe.plan, "probe", out)
	if err != nil {
		return stream{}, err
	}
	pairs := slices.DeleteFunc(paired, func(spool *spill.Spool) bool { return spool == nil || spool.Rows[0] == 0 }).stream()
	alone := r.aloneRanges(table.rows.Rows)
	return stream{partitions: pairs.partitions + len(alone) - 1, read: func(t *task, partition int, emit emitter) error {
		if part := partition - pairs.partitions; part >= 0 {
			return j.emitBuildRows(t, table, int(alone[part]), int(alone[part+1]), emit)
		}
		return pairs.read(t, partition, emit)
	}}, nil
}

// aloneRanges cuts that many build rows into the partitions in which they come out by themselves.
func (r *run) aloneRanges(rows int) []int64 {
	bounds := make([]int64, 1+min(r.Settings.Parallelism, 1+rows/minTaskRows))
	for part := range bounds {
		bounds[part] = int64(scan.Share(uint64(rows), part, len(bounds)-1))
	}
	return bounds
}

// broadcast runs the build side's stage.
func (r *run) broadcast(j *join, sieves []*sieve) (_ partitioned, err error) {
	defer r.report.beginStage()()
	build, _ := sidesOf(j.Join)
	if j.build, err = r.openSide(j.Join, build, sieves); err != nil {
		return nil, err
	}
	return r.store(build.plan, "broadcast", j.build.stream)
}

// broadcastTable makes the one table that all tasks probe.
func (r *run) broadcastTable(j *join, stored partitioned) (*joinTable, error) {
	build, _ := sidesOf(j.Join)
	defer r.report.timeDriver(build.plan)()
	pool := r.report.account(build.plan, r.Pool.Memory())
	pool.Confine(pool.Room() / 3 * 2)
	arena := pool.NewArena()
	r.closeLast(arena.Free)
	rows, err := stored.whole(arena, j.build.types)
	if err != nil {
		return nil, err
	}
	for i, v := range rows.Columns {
		if rows.Rows <= smallBroadcast {
			rows.Columns[i] = column.AsDictionary(arena, v)
		}
	}
	table, err := j.newTable(r.ctx, arena, rows)
	// The tasks have that much less to share.
	used, _ := pool.Usage()
	r.closeLast(pool.SetAside(used))
	return table, err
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
