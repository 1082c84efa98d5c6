package exec

import (
	"slices"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/spill"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/types"
)

const (
	// tableGrowth is how many times its size a table of groups needs while it doubles.
	tableGrowth = 3
	// With ampleBytes for each row to come, a table may make room for them early.
	ampleBytes = 512
	// unsizedBuckets is the number of buckets for an input of unknown size.
	unsizedBuckets = 32
	// maxDepth is how many times rows are dealt. What is still too large then is a few huge groups, and is paged.
	maxDepth = 3
	// collectedBytes is about what a function that keeps its rows needs for each, beside copies of its values.
	collectedBytes = 48
)

// boundedGrouping is a grouping that takes no new groups once it has used up its budget. The rows of those go to
// buckets, which are grouped afterwards. So each group still takes its rows in order, and float sums do not change.
type boundedGrouping struct {
	*grouping
	space            *workspace
	partition, depth int
	// expected is the number of rows to come in all, or zero if that is not known, and seen those so far.
	expected, seen int

	// overflow is nil while there is room. finder finds the groups that there were, and is nil if none.
	overflow *spill.Spool
	place    spill.Placer
	finder   *keys.Finder
}

// aggregate emits the groups of one partition of in.
func (a *aggregation) aggregate(t *task, in stream, partition int, emit emitter) error {
	space := t.newWorkspace(a.Aggregate)
	defer space.close()
	g, err := a.newBoundedGrouping(space, partition, 0, emit)
	if err != nil {
		return err
	}
	read, bytes := in.reader(t, partition), int64(0)
	if _, shuffled := a.Child.(*physical.Exchange); shuffled && in.rows != nil {
		g.expected = in.rows[partition]
		bytes = int64(float64(in.bytes) * float64(g.expected) / float64(max(1, sum(in.rows))))
	} else if a.collectors() > 0 {
		spool := space.newSpool(1)
		if err := fill(spool, nil, read); err != nil {
			return err
		}
		g.expected, bytes = spool.Rows[0], spool.Bytes
		read = func(emit emitter) error { defer spool.Close(); return t.emitLane(spool, 0, emit) }
	}
	if space.fits(ampleBytes * int64(g.expected)) {
		g.mostGroups = g.expected
	}
	g.plan(g.need(bytes))
	if err := read(func(b *column.Batch) error { return inFittingParts(b, g.scratch, g.program.Run, g.take) }); err != nil {
		return err
	}
	return g.finish()
}

func sum(values []int) (total int) {
	for _, value := range values {
		total += value
	}
	return total
}

func (a *aggregation) newBoundedGrouping(space *workspace, partition, depth int, emit emitter) (*boundedGrouping, error) {
	g, err := a.newGrouping(space.task, space.newArena(), partition, emit)
	return &boundedGrouping{grouping: g, space: space, partition: partition, depth: depth}, err
}

func (a *aggregation) canBeDealt() bool { return len(a.Keys) > 0 && !a.Sorted }

// collectors counts the functions whose groups grow with their rows, if spilling those could help.
func (a *aggregation) collectors() (count int64) {
	for _, f := range a.functions {
		if _, isTag := f.implementation.(firstTag); a.canBeDealt() && len(f.State) == 0 && !isTag || !a.Sorted && f.deduplicates() {
			count++
		}
	}
	return count
}

// need is about the memory of groups that keep their rows, if those take that many bytes.
func (g *boundedGrouping) need(bytes int64) int64 {
	return min(g.collectors(), 1)*3*bytes + g.collectors()*collectedBytes*int64(g.expected)
}

// plan deals all rows from the start, if their groups would not fit.
func (g *boundedGrouping) plan(need int64) {
	switch {
	case g.space.fits(need), g.depth > 1, g.depth > 0 && len(g.Keys) == 0:
	case len(g.Keys) == 0:
		g.startOverflow(1)
	default:
		g.startOverflow(bucketsFor(need, g.space.budget()))
	}
}

func (g *boundedGrouping) startOverflow(buckets int) {
	positions := make([]int, len(g.Keys))
	for i := range positions {
		positions[i] = g.rawWidth + i
	}
	g.overflow, g.place = g.space.newSpool(buckets), newBucketer(positions, buckets, g.depth)
}

// take is given the rows of b with their inputs. It decides on a bypass at an exact row, wherever batches end.
func (g *boundedGrouping) take(b *column.Batch, inputs []*column.Vector) error {
	next := lateTrial
	if g.FewRepeats && g.seen < earlyTrial.rows {
		next = earlyTrial
	}
	count := next.rows - g.seen
	if g.bypassed || !g.repeatsAllowed || !g.canBeDealt() || count <= 0 || count > b.Len() {
		return g.sortOut(b, inputs)
	}
	s, all := g.scratch, &column.Batch{Columns: inputs, Rows: b.Len()}
	if err := g.sortOut(b.Slice(0, count, s), all.Slice(0, count, s).Columns); err != nil {
		return err
	}
	if err := g.considerBypass(next); err != nil || count == b.Len() {
		return err
	}
	return g.take(b.Slice(count, b.Len(), s), all.Slice(count, b.Len(), s).Columns)
}

func (g *boundedGrouping) considerBypass(by trial) error {
	writer := g.space.newWriter()
	defer writer.Close()
	runs, err := g.groupBuckets(writer)
	if err != nil {
		return err
	}
	groups := g.index.Len()
	for _, run := range runs {
		groups += run.Rows()
	}
	if float64(groups) <= by.share*float64(by.rows) {
		return nil
	}
	g.space.run.report.note(g.Aggregate, "stopped grouping, as nearly every key was new")
	if err := g.flush(); err != nil {
		return err
	}
	g.overflow.Close()
	g.bypassed, g.overflow, g.finder = true, nil, nil
	return g.emitRuns(runs)
}

// sortOut adds rows to their groups, or to the overflow.
func (g *boundedGrouping) sortOut(b *column.Batch, inputs []*column.Vector) error {
	first := g.seen
	if g.seen += b.Len(); g.overflow == nil {
		err := g.add(b, inputs)
		g.closeIfFull()
		return err
	}
	s := g.scratch
	late := &column.Batch{Columns: inputs, Rows: b.Len()}
	if g.rawWidth > 0 {
		late.Columns = slices.Concat(b.Compact(s).Columns, inputs)
	}
	if g.depth == 0 {
		late.Columns = append(slices.Clip(late.Columns), tagsFrom(int64(first), late, s))
	}
	if g.finder == nil {
		return g.overflow.Deal(late, g.place)
	}
	known, unknown := column.Alloc[int32](s, b.Len())[:0], column.Alloc[int32](s, b.Len())[:0]
	for position, group := range g.finder.Find(inputs[:len(g.Keys)], b.Len(), s) {
		if group >= 0 {
			known = append(known, int32(position))
		} else {
			unknown = append(unknown, int32(position))
		}
	}
	if len(unknown) > 0 {
		if err := g.overflow.Deal(late.Select(unknown, s), g.place); err != nil {
			return err
		}
	}
	if len(known) == 0 {
		return nil
	}
	return g.add(b.Select(known, s), column.TakeAll(inputs, known, s))
}

// closeIfFull starts the overflow if the table could not double again.
func (g *boundedGrouping) closeIfFull() {
	table, hashed := g.index.(*keys.Table)
	if !hashed || g.depth >= maxDepth || g.seen == g.expected || g.collectors() > 0 {
		return
	}
	need := tableGrowth*g.arena.Size() + int64(table.Len())*g.heapBytes
	if g.space.fits(need) {
		return
	}
	buckets := unsizedBuckets
	if g.expected > 0 {
		buckets = bucketsFor(int64(float64(need)*float64(g.expected)/float64(g.seen)), g.space.budget())
	}
	g.finder = table.NewFinder()
	g.startOverflow(buckets)
}

// finish emits the groups in memory, and then those of the overflow, which all came later.
func (g *boundedGrouping) finish() error {
	if g.overflow == nil {
		return g.flush()
	}
	if g.finder != nil {
		if err := g.flush(); err != nil {
			return err
		}
	}
	writer := g.space.newWriter()
	defer writer.Close()
	runs, err := g.groupBuckets(writer)
	if g.overflow.Close(); err != nil {
		return err
	}
	return g.emitRuns(runs)
}

func (g *boundedGrouping) emitRuns(runs []spill.Run) error {
	tag, emit := len(g.Grouped()), g.emit
	if g.depth == 0 {
		emit = without([]int{tag}, emit)
	}
	return g.space.merge(byTag(g.space.spilling, tag), runs, emit)
}

// groupBuckets gives a run for each bucket of the overflow: its groups, each with the tag of its first row.
func (g *boundedGrouping) groupBuckets(writer *spill.Writer) (runs []spill.Run, err error) {
	if g.overflow == nil {
		return nil, nil
	}
	if err := g.overflow.Seal(); err != nil {
		return nil, err
	}
	for bucket, rows := range g.overflow.Rows {
		if rows == 0 {
			continue
		}
		run, err := writeRun(writer, func(emit emitter) error { return g.groupBucket(bucket, emit) })
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (g *boundedGrouping) groupBucket(bucket int, emit emitter) error {
	space := g.space.newWorkspace(g.Aggregate)
	defer space.close()
	defer space.releaseScratches(len(space.scratches))
	a := g.aggregation
	if g.depth == 0 {
		a = a.withFirstTag()
	}
	inner, err := a.newBoundedGrouping(space, g.partition, g.depth+1, emit)
	if err != nil {
		return err
	}
	inner.expected = g.overflow.Rows[bucket]
	read := func(into *boundedGrouping) error {
		return space.emitLane(g.overflow, bucket, func(b *column.Batch) error {
			into.scratch.Reset()
			b = b.Compact(into.scratch)
			return into.sortOut(&column.Batch{Columns: b.Columns[:a.rawWidth], Rows: b.Rows}, b.Columns[a.rawWidth:])
		})
	}
	need := inner.need(int64(float64(g.overflow.Bytes) * float64(inner.expected) / float64(sum(g.overflow.Rows))))
	if space.fits(need) || !slices.ContainsFunc(a.functions, func(f aggregateFunction) bool { return f.deduplicates() }) {
		inner.plan(need)
	} else if err := inner.findFirstRows(need, read); err != nil {
		return err
	}
	if err := read(inner); err != nil {
		return err
	}
	return inner.finish()
}

// withFirstTag returns the aggregation with one more input, the tag, and one more function.
func (a *aggregation) withFirstTag() *aggregation {
	tagged, inputs := *a, len(a.Keys)
	if len(a.functions) > 0 {
		inputs = a.functions[len(a.functions)-1].to
	}
	tagged.repeatsAllowed = false
	tagged.functions = append(slices.Clip(a.functions), aggregateFunction{
		AggregateFunction: physical.AggregateFunction{Call: new(expr.AggregateCall), Mode: physical.Complete},
		implementation:    firstTag{}, from: inputs, to: inputs + 1,
	})
	return &tagged
}

// firstTag gives the tag of each group's first row.
type firstTag struct{ expr.Function }

func (firstTag) NewAccumulator(_ *expr.AggregateCall, arena *memory.Arena) aggregate.Accumulator {
	return &firstTags{arena: arena}
}

type firstTags struct {
	arena *memory.Arena
	tags  []int64
	// known is the number of groups that have had a row. Groups are numbered as they come.
	known int
}

func (f *firstTags) Grow(groups int) { f.tags = memory.Extend(f.arena, f.tags, groups) }

func (f *firstTags) Update(rows aggregate.Rows, args []*column.Vector, s *column.Scratch) error {
	for row, tag := range args[0].Int64s(s) {
		if rows.Group(row) == f.known {
			f.tags[f.known] = tag
			f.known++
		}
	}
	return nil
}

func (f *firstTags) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return column.Of(types.Long, f.tags[from:to], nil, s), nil
}
