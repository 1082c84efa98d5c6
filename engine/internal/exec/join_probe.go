package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
)

// prober joins the batches of one partition of the probe side with a table.
type prober struct {
	*join
	task   *task
	table  *joinTable
	match  matcher
	filter *eval.Filter
	emit   emitter
	// forBatch lasts for one probe batch, and forPairs for one batch of pairs.
	forBatch, forPairs *column.Scratch

	batch *column.Batch
	spans []column.Span
	// matched has a bit for each position of batch that has found a partner.
	matched  column.Bitmap
	narrower narrower
}

func (j *join) probing(table *joinTable) stream {
	return j.probe.then(func(t *task, partition int, emit emitter) (_ emitter, err error) {
		p := &prober{join: j, task: t, table: table, match: j.newMatcher(table), emit: emit}
		p.forBatch, p.forPairs = t.newScratch(), t.newScratch()
		if j.condition != nil {
			p.filter, err = j.condition(partition)
		}
		if j.band != nil && err == nil {
			p.narrower.program, err = j.band.probe(partition)
		}
		return p.push, err
	})
}

func (p *prober) push(b *column.Batch) error {
	s := p.forBatch
	s.Reset()
	keys := p.probe.keysOf(b, s)
	p.batch, p.spans, p.matched = b, p.match(keys, b.Len(), s), s.Bitmap(b.Len(), false)
	for i, key := range keys {
		if !p.nullSafe(i) {
			column.ZeroNulls(p.spans, key.Valid)
		}
	}
	if p.pairsRows() || p.filter != nil {
		if err := p.visitPairs(); err != nil {
			return err
		}
	} else {
		p.matchByKeys(keys)
	}
	if p.pairsRows() || p.BuildLeft {
		return nil
	}
	if out := p.byMatch(p.probe.own(b), p.matched, s); out.Len() > 0 {
		return p.emit(out)
	}
	return nil
}

// matchByKeys finds which rows have partners without pairing them.
func (p *prober) matchByKeys(keys []*column.Vector) {
	if p.BuildLeft {
		for _, span := range p.spans {
			if span.Len > 0 && !p.table.isMarked(p.table.row(span.Start)) {
				for position := span.Start; position < span.Start+span.Len; position++ {
					p.table.mark(p.table.row(position))
				}
			}
		}
		return
	}
	for i, span := range p.spans {
		p.matched[i>>6] |= uint64(uint32(-span.Len)>>31) << (uint(i) & 63)
	}
	if p.NullAware && p.table.rows.Rows > 0 {
		// NOT IN is not true for a NULL, nor for any value once the list holds a NULL.
		for i := range p.spans {
			if p.table.hasNullKey || keys[0].IsNull(i) {
				p.matched.Set(i)
			}
		}
	}
}

// pairs lists positions of the probe batch beside build rows, a negative one meaning none.
type pairs struct{ probe, build []int32 }

// visitPairs goes through the candidate pairs in probe order, a batch of them at a time.
func (p *prober) visitPairs() error {
	s := p.forPairs
	p.prepareBand()
	for next, narrowed := 0, 0; next < len(p.spans); {
		if err := p.task.interrupted(); err != nil {
			return err
		}
		s.Reset()
		if next == narrowed {
			narrowed = p.narrower.narrow(p.spans, next)
		}
		first := next
		var found pairs
		found, next = p.candidates(first, narrowed, s)
		found, err := p.meetingCondition(found, s)
		if err != nil {
			return err
		}
		p.record(found)
		if !p.pairsRows() {
			continue
		}
		if p.givesProbeRowsAlone() {
			found = p.withUnmatched(found, first, next, s)
		}
		if err := p.emitPairs(found, s); err != nil {
			return err
		}
	}
	return nil
}

// candidates uses up spans from first up to end, and returns the first that it did not finish.
func (p *prober) candidates(first, end int, s *column.Scratch) (pairs, int) {
	room := p.task.pace()
	probe, build := column.Alloc[int32](s, room+1), column.Alloc[int32](s, room+1)
	if !p.pairsRows() && !p.BuildLeft && p.matched.Get(first) {
		p.spans[first].Len = 0
	}
	n, next := 0, first
	for ; next < end && n < room; next++ {
		span := p.spans[next]
		if probe[n], build[n] = int32(next), span.Start; span.Len <= 1 {
			n += int(span.Len)
			continue
		}
		taken := min(span.Len, int32(room-n))
		for k := range taken {
			probe[n], build[n] = int32(next), span.Start+k
			n++
		}
		if taken < span.Len {
			p.spans[next] = column.Span{Start: span.Start + taken, Len: span.Len - taken}
			break
		}
	}
	if p.narrower.resolve(build[:n]); p.table.byKey != nil {
		for i, position := range build[:n] {
			build[i] = p.table.byKey[position]
		}
	}
	return pairs{probe[:n], build[:n]}, next
}

func (p *prober) meetingCondition(found pairs, s *column.Scratch) (pairs, error) {
	if p.filter == nil || len(found.probe) == 0 {
		return found, nil
	}
	columns := append(
		column.TakeAll(column.Pick(p.batch.Columns, p.conditionColumns[0], s), p.batch.RowsAt(found.probe, s), s),
		column.TakeAll(column.Pick(p.table.rows.Columns, p.conditionColumns[1], s), found.build, s)...)
	kept, err := p.filter.Select(&column.Batch{Columns: columns, Rows: len(found.probe)}, s)
	if err != nil || kept.Sel == nil {
		return found, err
	}
	for i, pair := range kept.Sel {
		found.probe[i], found.build[i] = found.probe[pair], found.build[pair]
	}
	return pairs{found.probe[:len(kept.Sel)], found.build[:len(kept.Sel)]}, nil
}

func (p *prober) record(found pairs) {
	if p.givesProbeRowsAlone() {
		for _, position := range found.probe {
			p.matched.Set(int(position))
		}
	}
	if p.table.matched != nil {
		for _, row := range found.build {
			p.table.mark(row)
		}
	}
}

// withUnmatched puts in its place each probe row, from and up to those given, that found no partner.
func (p *prober) withUnmatched(found pairs, from, to int, s *column.Scratch) pairs {
	room := len(found.probe) + to - from
	all := pairs{column.Alloc[int32](s, room)[:0], column.Alloc[int32](s, room)[:0]}
	next := 0
	for position := int32(from); position < int32(to); position++ {
		if !p.matched.Get(int(position)) {
			all = pairs{append(all.probe, position), append(all.build, -1)}
		}
		for ; next < len(found.probe) && found.probe[next] == position; next++ {
			all = pairs{append(all.probe, position), append(all.build, found.build[next])}
		}
	}
	return pairs{append(all.probe, found.probe[next:]...), append(all.build, found.build[next:]...)}
}

func (p *prober) emitPairs(found pairs, s *column.Scratch) error {
	if len(found.probe) == 0 {
		return nil
	}
	probe, build := p.batch.Columns[:p.probe.width], p.table.rows.Columns[:p.build.width]
	if !p.isEachRowOnce(found.probe) {
		probe = column.TakeAll(probe, p.batch.RowsAt(found.probe, s), s)
	}
	if p.givesProbeRowsAlone() {
		build = takeAllOrNull(build, found.build, s)
	} else {
		build = column.TakeAll(build, found.build, s)
	}
	return p.emit(&column.Batch{Columns: p.inOutputOrder(probe, build), Rows: len(found.probe)})
}

func (p *prober) isEachRowOnce(positions []int32) bool {
	if len(positions) != p.batch.Rows || p.batch.Len() != p.batch.Rows {
		return false
	}
	for i, position := range positions {
		if position != int32(i) {
			return false
		}
	}
	return true
}
