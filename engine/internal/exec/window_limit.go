package exec

import (
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

// A group limit passes all further rows once it has more than these groups, or leaders in all of them.
const (
	maxLimitedGroups = 1 << 17
	maxLeaders       = 1 << 20
)

func (r *run) openWindowGroupLimit(p *physical.WindowGroupLimit, in stream) (stream, error) {
	input, err := r.withKeys(p, in, p.Child.Output(), append(slices.Clone(p.PartitionBy), p.OrderBy[0]))
	return in.reading(func(t *task, partition int, emit emitter) error {
		l := &groupLimiter{WindowGroupLimit: p, arena: t.pool.NewArena(), index: oneGroup{}}
		defer l.arena.Free()
		if len(p.PartitionBy) > 0 {
			l.index = keys.NewTable(l.arena, expr.TypesOf(p.PartitionBy), 0)
		}
		s := t.newScratch()
		return input.read(t, partition, func(b *column.Batch) error {
			if s.Reset(); l.index.Len() <= min(maxLimitedGroups, maxLeaders/p.Limit) {
				b = b.Select(l.contenders(input.keysOf(b, s), s), s)
			}
			if b.Len() == 0 {
				return nil
			}
			return emit(input.own(b))
		})
	}), err
}

// groupLimiter drops the rows that sort after enough earlier rows of their group, judging by prefixes of the first sort key.
type groupLimiter struct {
	*physical.WindowGroupLimit
	arena *memory.Arena
	index groupIndex
	// leaders has the Limit least prefixes of each group so far, in order.
	leaders []uint64
}

func (l *groupLimiter) contenders(columns []*column.Vector, s *column.Scratch) []int32 {
	prefixes := sorting.Order(l.OrderBy).Prefixes(columns[len(columns)-1], s)
	groups, _ := l.index.Insert(columns[:len(columns)-1], len(prefixes), s)
	known := len(l.leaders)
	l.leaders = memory.Grow(l.arena, l.leaders, l.index.Len()*l.Limit)
	for i := known; i < len(l.leaders); i++ {
		l.leaders[i] = math.MaxUint64
	}
	kept := column.Alloc[int32](s, len(prefixes))[:0]
	for row, prefix := range prefixes {
		end := l.Limit
		if groups != nil {
			end *= int(groups[row]) + 1
		}
		if prefix > l.leaders[end-1] {
			continue
		}
		kept = append(kept, int32(row))
		own := l.leaders[end-l.Limit : end]
		if at, tied := slices.BinarySearch(own, prefix); !tied || l.RankFunction != "dense_rank" {
			copy(own[at+1:], own[at:])
			own[at] = prefix
		}
	}
	return kept
}
