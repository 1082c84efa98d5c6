package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// joinTable is a join's build side.
type joinTable struct {
	rows *column.Batch
	keys []*column.Vector
	// One of these numbers the keys, if the join hashes.
	index *keys.Table
	ranks *keys.Ranks
	// byKey lists the rows by key, and starts says where each key's begin. Both are nil if a key's number is its row.
	byKey, starts []int32
	// matched has a bit for each row that a probe matched, if the join needs to know.
	matched    column.Bitmap
	hasNullKey bool
	// band is made in arena by the first prober that wants it.
	arena    *memory.Arena
	banding  sync.Mutex
	band     *bandIndex
	unbanded bool
}

func (j *join) newTable(ctx context.Context, arena *memory.Arena, rows *column.Batch) (*joinTable, error) {
	table := &joinTable{arena: arena, rows: rows, keys: j.build.keysOf(rows, new(column.Scratch))}
	table.hasNullKey = slices.ContainsFunc(table.keys, func(key *column.Vector) bool { return key.Valid != nil })
	if j.GivesBuildRowsAlone() {
		table.matched = memory.MakeZeroed[uint64](arena, column.Words(rows.Rows))
	}
	if j.Method != physical.BroadcastHashJoin && j.Method != physical.ShuffledHashJoin {
		return table, nil
	}
	return table, table.buildIndex(ctx, arena)
}

func (table *joinTable) buildIndex(ctx context.Context, arena *memory.Arena) error {
	all := &column.Batch{Columns: table.keys, Rows: table.rows.Rows}
	keyTypes := make([]types.DataType, len(table.keys))
	for i, key := range table.keys {
		table.keys[i], keyTypes[i] = key.WithBounds(new(column.Scratch)), key.Type
	}
	if table.ranks = keys.NewRanks(arena, table.keys); table.ranks == nil {
		table.index = keys.NewTable(arena, keyTypes, all.Rows)
	}
	ids := memory.Make[int32](arena, all.Rows)
	defer memory.Release(arena, ids)
	var s column.Scratch
	for from := 0; from < all.Rows; from += column.BatchRows {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.Reset()
		if b := all.Slice(from, min(from+column.BatchRows, all.Rows), &s); table.ranks != nil {
			copy(ids[from:], table.ranks.Find(b.Columns, b.Rows, &s))
		} else {
			numbers, _ := table.index.Insert(b.Columns, b.Rows, &s)
			copy(ids[from:], numbers)
		}
	}
	if table.ranks != nil {
		table.byKey, table.starts = column.GroupRows(arena, ids, table.ranks.Len())
	} else if table.index.Len() < all.Rows {
		table.byKey, table.starts = column.GroupRows(arena, ids, table.index.Len())
	}
	return nil
}

// bandIndex returns nil if there can be none.
func (table *joinTable) bandIndex(ctx context.Context, j *join) *bandIndex {
	table.banding.Lock()
	defer table.banding.Unlock()
	if table.band == nil && !table.unbanded {
		table.band = j.newBandIndex(ctx, table)
		table.unbanded = table.band == nil && ctx.Err() == nil
	}
	return table.band
}

// mark may be called from several tasks at once.
func (table *joinTable) mark(row int32) {
	if !table.isMarked(row) {
		atomic.OrUint64(&table.matched[row>>6], 1<<(row&63))
	}
}

func (table *joinTable) isMarked(row int32) bool {
	return atomic.LoadUint64(&table.matched[row>>6])>>(row&63)&1 != 0
}

// row returns the build row at a position of a candidate span.
func (table *joinTable) row(position int32) int32 {
	if table.byKey == nil {
		return position
	}
	return table.byKey[position]
}

// matcher gives, for each row of keys, the positions of the build rows with an equal key. NULL equals NULL here.
type matcher func(keys []*column.Vector, rows int, s *column.Scratch) []column.Span

func (j *join) newMatcher(table *joinTable) matcher {
	switch j.Method {
	case physical.SortMergeJoin:
		return table.mergeMatcher()
	case physical.BroadcastNestedLoopJoin:
		return func(_ []*column.Vector, rows int, s *column.Scratch) []column.Span {
			spans := column.Alloc[column.Span](s, rows)
			for i := range spans {
				spans[i] = column.Span{Len: int32(table.rows.Rows)}
			}
			return spans
		}
	}
	return table.hashMatcher()
}

func (table *joinTable) hashMatcher() matcher {
	find := table.ranks.Find
	if table.index != nil {
		find = table.index.NewFinder().Find
	}
	return func(keys []*column.Vector, rows int, s *column.Scratch) []column.Span {
		ids, spans := find(keys, rows, s), column.Alloc[column.Span](s, rows)
		if table.starts == nil {
			for i, id := range ids {
				spans[i] = column.Span{Start: id, Len: 1 + id>>31}
			}
			return spans
		}
		for i, id := range ids {
			start := table.starts[max(id, 0)]
			spans[i] = column.Span{Start: start, Len: table.starts[id+1] - start}
		}
		return spans
	}
}

func (table *joinTable) mergeMatcher() matcher {
	start, end := 0, 0
	return func(keys []*column.Vector, rows int, s *column.Scratch) []column.Span {
		spans := column.Alloc[column.Span](s, rows)
		for i := range spans {
			if start == end || column.CompareRows(table.keys, start, keys, i) != 0 {
				for start = end; start < table.rows.Rows && column.CompareRows(table.keys, start, keys, i) < 0; {
					start++
				}
				for end = start; end < table.rows.Rows && column.CompareRows(table.keys, end, keys, i) == 0; {
					end++
				}
			}
			spans[i] = column.Span{Start: int32(start), Len: int32(end - start)}
		}
		return spans
	}
}

// emitBuildRows gives those build rows, from and up to the ones given, that come out by themselves.
func (j *join) emitBuildRows(t *task, table *joinTable, first, end int, emit emitter) error {
	var s column.Scratch
	all := j.build.own(table.rows)
	return t.inBatches(end-first, &s, func(from, to int) error {
		b := all.Slice(first+from, first+to, &s)
		matched := s.Bitmap(b.Rows, false)
		for row := range b.Rows {
			if table.isMarked(int32(first + from + row)) {
				matched.Set(row)
			}
		}
		if b = j.byMatch(b, matched, &s); b.Len() == 0 {
			return nil
		}
		if j.pairsRows() {
			nulls := s.Vectors(j.probe.width)
			for i := range nulls {
				nulls[i] = column.Nulls(j.probe.types[i], b.Rows, &s)
			}
			b = &column.Batch{Columns: j.inOutputOrder(nulls, b.Columns), Rows: b.Rows, Sel: b.Sel}
		}
		return emit(b)
	})
}

// byMatch gives the rows of b that come out by themselves, knowing which of them matched.
func (j *join) byMatch(b *column.Batch, matched column.Bitmap, s *column.Scratch) *column.Batch {
	rows := b.Len()
	if j.Type == logical.Existence {
		columns := append(slices.Clip(b.Compact(s).Columns), column.OfBools(matched, rows, nil, s))
		return &column.Batch{Columns: columns, Rows: rows}
	}
	if j.Type != logical.LeftSemi {
		for i := range matched {
			matched[i] = ^matched[i]
		}
	}
	return b.Select(matched.Selection(rows, s), s)
}

// pairsRows reports whether the output has the columns of both sides.
func (j *join) pairsRows() bool { return j.Type < logical.LeftSemi }

func (j *join) inOutputOrder(probe, build []*column.Vector) []*column.Vector {
	if j.BuildLeft {
		return slices.Concat(build, probe)
	}
	return slices.Concat(probe, build)
}
