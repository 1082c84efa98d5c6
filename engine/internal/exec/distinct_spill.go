package exec

import (
	"cmp"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/spill"
	"gospark/plans/types"
)

// The distinct values of a few huge groups cannot be cut up by group. So the rows are read twice. The first
// reading deals the values into buckets, where the first row of each is found. The second takes only those rows.

// deduplicator tells a DISTINCT function which rows are the first with their values. keys.Table is the usual one.
type deduplicator interface {
	Insert(values []*column.Vector, rows int, s *column.Scratch) (ids, fresh []int32)
}

// valueRecorder is the deduplicator of the first reading, which passes no row.
type valueRecorder struct {
	spool *spill.Spool
	place spill.Placer
	types []types.DataType
	rows  int64
	err   error
}

func (v *valueRecorder) Insert(values []*column.Vector, rows int, s *column.Scratch) (_, _ []int32) {
	if v.place == nil {
		var positions []int
		for i, value := range values {
			positions, v.types = append(positions, i), append(v.types, value.Type)
		}
		v.place = newBucketer(positions, len(v.spool.Rows), maxDepth)
	}
	b := &column.Batch{Rows: rows}
	b.Columns = append(slices.Clip(values), tagsFrom(v.rows, b, s))
	if v.rows += int64(rows); v.err == nil {
		v.err = v.spool.Deal(b, v.place)
	}
	return nil, nil
}

// firstRows is the deduplicator of the second reading. It has a bit for each row that it will be asked about.
type firstRows struct {
	first column.Bitmap
	next  int
}

func (f *firstRows) Insert(_ []*column.Vector, rows int, s *column.Scratch) (_, fresh []int32) {
	fresh = column.Alloc[int32](s, rows)[:0]
	for row := range rows {
		if f.first.Get(f.next + row) {
			fresh = append(fresh, int32(row))
		}
	}
	f.next += rows
	return nil, fresh
}

// findFirstRows does the first reading for g, whose distinct values could need that much memory.
func (g *boundedGrouping) findFirstRows(need int64, read func(*boundedGrouping) error) error {
	space := g.space.newWorkspace(g.Aggregate)
	defer space.close()
	distinct := *g.aggregation
	distinct.functions = slices.DeleteFunc(slices.Clone(g.functions), func(f aggregateFunction) bool { return !f.deduplicates() })
	rehearsal, err := distinct.newBoundedGrouping(space, g.partition, maxDepth, nil)
	if err != nil {
		return err
	}
	for i := range rehearsal.states {
		rehearsal.states[i].foreseen = &valueRecorder{spool: space.newSpool(bucketsFor(need, space.budget()))}
	}
	if err := read(rehearsal); err != nil {
		return err
	}
	recorded := rehearsal.states
	for i := range g.states {
		if !g.states[i].deduplicates() {
			continue
		}
		if g.states[i].foreseen, err = recorded[0].foreseen.(*valueRecorder).firstRows(space, g.space.newArena()); err != nil {
			return err
		}
		recorded = recorded[1:]
	}
	return nil
}

func (v *valueRecorder) firstRows(space *workspace, lasting *memory.Arena) (*firstRows, error) {
	defer v.spool.Close()
	if err := cmp.Or(v.err, v.spool.Seal()); err != nil {
		return nil, err
	}
	first := column.Bitmap(memory.MakeZeroed[uint64](lasting, column.Words(int(v.rows))))
	arena, width := space.newArena(), len(v.types)
	var s column.Scratch
	for bucket := range v.spool.Rows {
		seen := keys.NewTable(arena, v.types, 0)
		err := space.emitLane(v.spool, bucket, func(b *column.Batch) error {
			s.Reset()
			b = b.Compact(&s)
			_, fresh := seen.Insert(b.Columns[:width], b.Rows, &s)
			for _, tag := range b.Columns[width].Take(fresh, &s).Int64s(&s) {
				first.Set(int(tag))
			}
			return nil
		})
		if arena.Free(); err != nil {
			return nil, err
		}
	}
	return &firstRows{first: first}, nil
}
