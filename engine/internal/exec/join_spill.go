package exec

import (
	"slices"
	"sort"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/spill"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// tableBytes is about what a hash table needs for each row and key, beside the row itself.
const tableBytes = 48

// tableNeed is about the most memory that making a table of build takes.
func (j *join) tableNeed(build partitioned) int64 {
	rows, bytes := build.size()
	return 2*bytes + int64(rows)*tableBytes*int64(len(j.build.keys))
}

// bucketedJoin is a join whose build side does not fit in memory. Both of its sides have a tag after their own columns.
type bucketedJoin struct {
	*join
	// builds and probes have a lane for each bucket, and a spool for each partition that was dealt.
	buckets        int
	builds, probes []*spill.Spool
	// alone has the first tag of each range of build rows that come out by themselves, and the end of the last.
	alone []int64
	// results has for each bucket a run for each of probes, and then one for each of those ranges.
	results [][]spill.Run
}

func (j *join) inBuckets(buckets, builds, probes int, alone []int64) *bucketedJoin {
	tagged := *j
	tagged.build, tagged.probe = j.build.withTag(), j.probe.withTag()
	if !j.GivesBuildRowsAlone() {
		alone = []int64{0}
	}
	return &bucketedJoin{
		join: &tagged, buckets: buckets, alone: alone,
		builds: make([]*spill.Spool, builds), probes: make([]*spill.Spool, probes), results: make([][]spill.Run, buckets),
	}
}

func (k keyed) withTag() keyed {
	k.types, k.keys = slices.Insert(slices.Clone(k.types), k.width, types.DataType(types.Long)), slices.Clone(k.keys)
	for i, position := range k.keys {
		if position >= k.width {
			k.keys[i]++
		}
	}
	k.width++
	return k
}

// deal tags the rows of one side, and puts them in their buckets.
func (b *bucketedJoin) deal(side keyed, spool *spill.Spool, first int64, read func(emitter) error) error {
	return fill(spool, newBucketer(side.keys, b.buckets, 0), func(emit emitter) error {
		return read(tagging(side.width-1, first, emit))
	})
}

// joinBucket writes the results of one bucket. A key with too many rows for memory makes a table that is paged.
func (b *bucketedJoin) joinBucket(w *workspace, bucket int, partitionOf func(probe int) int, writer *spill.Writer) error {
	arena := w.own.NewArena()
	defer arena.Free()
	pieces := column.Buffer{Arena: w.own.NewArena()}
	defer pieces.Arena.Free()
	for _, spool := range b.builds {
		if err := w.emitLane(spool, bucket, func(rows *column.Batch) error { pieces.Add(rows); return nil }); err != nil {
			return err
		}
	}
	table, err := b.newTable(w.Context, arena, pieces.Drain(arena, b.build.types))
	if err != nil {
		return err
	}
	runs := make([]spill.Run, len(b.probes)+len(b.alone)-1)
	for i := range runs {
		runs[i], err = writeRun(writer, func(emit emitter) error {
			if part := i - len(b.probes); part >= 0 {
				return b.emitBuildRows(w.task, table, b.firstTagged(table, b.alone[part]), b.firstTagged(table, b.alone[part+1]), emit)
			}
			return b.probeLane(w.task, table, partitionOf(i), b.probes[i], bucket, emit)
		})
		if err != nil {
			return err
		}
	}
	b.results[bucket] = runs
	return nil
}

func (b *bucketedJoin) probeLane(t *task, table *joinTable, partition int, probe *spill.Spool, bucket int, emit emitter) error {
	defer t.releaseScratches(len(t.scratches))
	j := *b.join
	j.probe.read = func(t *task, _ int, emit emitter) error { return t.emitLane(probe, bucket, emit) }
	return j.probing(table).read(t, partition, emit)
}

// firstTagged returns the first row of a table whose tag is at least that.
func (b *bucketedJoin) firstTagged(table *joinTable, tag int64) int {
	tags := table.rows.Columns[b.build.width-1]
	return sort.Search(tags.Len, func(row int) bool { return tags.IntAt(row) >= tag })
}

// runs gives every bucket's run at that index of results.
func (b *bucketedJoin) runs(index int) (runs []spill.Run) {
	for _, results := range b.results {
		runs = append(runs, results[index])
	}
	return runs
}

// emitResults merges the runs at that index of results, and takes the tags out.
func (b *bucketedJoin) emitResults(t *task, pool *memory.Pool, index int, emit emitter) error {
	first, second := b.probe.width, b.build.width
	if b.BuildLeft {
		first, second = second, first
	}
	tags := []int{first - 1}
	if b.pairsRows() {
		tags = append(tags, first+second-1)
	}
	by := tags[0]
	if ofBuildRows := index >= len(b.probes); ofBuildRows != b.BuildLeft {
		by = tags[len(tags)-1]
	}
	return t.merge(byTag(pool, by), b.runs(index), without(tags, emit))
}

// joinInBuckets joins one partition of a shuffled join.
func (j *join) joinInBuckets(w *workspace, partition int, build *spill.Spool, emit emitter) error {
	b := j.inBuckets(bucketsFor(j.tableNeed(partitioned{build}), w.budget()), 1, 1, []int64{0, int64(build.Rows[0])})
	b.builds[0], b.probes[0] = w.newSpool(b.buckets), w.newSpool(b.buckets)
	if err := b.deal(b.build, b.builds[0], 0, func(emit emitter) error { return w.emitLane(build, 0, emit) }); err != nil {
		return err
	}
	build.Close()
	if err := b.deal(b.probe, b.probes[0], 0, j.probe.reader(w.task, partition)); err != nil {
		return err
	}
	writer := w.newWriter()
	for bucket := range b.buckets {
		if err := b.joinBucket(w, bucket, func(int) int { return partition }, writer); err != nil {
			return err
		}
	}
	b.builds[0].Close()
	b.probes[0].Close()
	for index := range b.results[0] {
		if err := b.emitResults(w.task, w.spilling, index, emit); err != nil {
			return err
		}
	}
	return nil
}

// broadcastInBuckets is a broadcast hash join in three stages, which gives the partitions that one table would have.
func (r *run) broadcastInBuckets(j *join, probe physical.Plan, build partitioned) (stream, error) {
	r.report.note(j.Join, "joined in buckets on disk, as the broadcast side did not fit in memory")
	pool := r.report.account(j.Join, r.Pool.Memory())
	budget := max(pool.Room()/int64(r.width)/3*2, smallestPage)
	b := j.inBuckets(bucketsFor(j.tableNeed(build), budget), len(build), j.probe.partitions, r.aloneRanges(build.rows()))
	defer func() { partitioned(slices.Concat(b.builds, b.probes)).close() }()
	if j.NullAware {
		if err := b.meanNotIn(build); err != nil {
			return stream{}, err
		}
	}
	err := r.runTasks(tasks{name: "join (build buckets)", bounds: eachAlone(0, len(build))}, func(t *task, partition int) error {
		b.builds[partition] = r.newSpool(pool, b.buckets)
		return b.deal(b.build, b.builds[partition], int64(build[:partition].rows()), build.stream().reader(t, partition))
	})
	if build.close(); err != nil {
		return stream{}, err
	}
	err = r.stage(probe, "join (probe buckets)", j.probe.stream, func(t *task, partition int) error {
		b.probes[partition].Close()
		b.probes[partition] = r.newSpool(pool, b.buckets)
		return b.deal(b.probe, b.probes[partition], 0, b.probe.reader(t, partition))
	})
	if err != nil {
		return stream{}, err
	}
	if err := r.joinBuckets(b, j.Join, pool); err != nil {
		return stream{}, err
	}
	var indexes []int
	for index := range b.results[0] {
		if index >= len(b.probes) || !j.GivesBuildRowsAlone() || slices.ContainsFunc(b.runs(index), func(run spill.Run) bool { return run.Rows() > 0 }) {
			indexes = append(indexes, index)
		}
	}
	out := stream{partitions: len(indexes)}
	if !j.GivesBuildRowsAlone() {
		out.rows, out.bytes = j.probe.rows, j.probe.bytes
	}
	return out.reading(func(t *task, partition int, emit emitter) error {
		return b.emitResults(t, pool, indexes[partition], emit)
	}), nil
}

// joinBuckets runs a stage in which each task writes the results of some buckets to one file.
func (r *run) joinBuckets(b *bucketedJoin, op physical.Plan, pool *memory.Pool) error {
	parts := min(b.buckets, 4*r.width)
	return r.runTasks(tasks{name: "join (buckets)", bounds: eachAlone(0, parts)}, func(t *task, part int) error {
		w, writer := t.newWorkspace(op), spill.NewWriter(pool)
		defer w.close()
		r.closeFirst(writer.Close)
		for bucket := part; bucket < b.buckets; bucket += parts {
			if err := b.joinBucket(w, bucket, func(probe int) int { return probe }, writer); err != nil {
				return err
			}
		}
		return nil
	})
}

// meanNotIn drops the probe rows that NOT IN drops whatever their bucket holds: those
// whose key is NULL, and all of them if a key of build is.
func (b *bucketedJoin) meanNotIn(build partitioned) error {
	untagged := func(side keyed) int {
		if side.keys[0] >= side.width {
			return side.keys[0] - 1
		}
		return side.keys[0]
	}
	hasNull := false
	err := build.each(func(rows *column.Batch) error {
		valid := rows.Columns[untagged(b.build)].Valid
		hasNull = hasNull || valid != nil && valid.Count(rows.Rows) < rows.Rows
		return nil
	})
	key := untagged(b.probe)
	b.probe.stream = b.probe.then(func(t *task, _ int, emit emitter) (emitter, error) {
		s := t.newScratch()
		return func(rows *column.Batch) error {
			s.Reset()
			if valid := rows.Dense(key, s).Valid; valid != nil {
				rows = rows.Select(valid.Selection(rows.Len(), s), s)
			}
			if hasNull || rows.Len() == 0 {
				return nil
			}
			return emit(rows)
		}, nil
	})
	return err
}
