package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/memory"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// selector finds percentiles of numbers that fit in a word. It keeps them as integers
// that order as they do, and puts only the ranks that are asked for in place.
type selector struct {
	arena *memory.Arena
	// value is the argument that holds the numbers.
	value  int
	result types.DataType
	write  func(result *column.Builder, sorted ranked) error
	group  selection
	count  int
	rows   int
	// Each batch gave a piece of keys, and one of groups that is nil if all were the first.
	keyPieces   [][]int64
	groupPieces [][]int32
	// The rest is set once results are asked for.
	keys   []int64
	starts []int32
}

func (a *selector) Grow(groups int) { a.count = groups }

func (a *selector) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	rows, args = rows.withoutNulls(args[a.value:a.value+1], 1, s)
	if a.rows += rows.Len; a.rows > math.MaxInt32 {
		return sqlerr.Unsupported("a percentile of more than %d rows in one partition", math.MaxInt32)
	}
	keys := memory.Clone(a.arena, args[0].OrderKeys(s))
	if a.group.floats && slices.Contains(keys, 0) {
		for row, value := range args[0].Float64s(s) {
			if value == 0 && math.Signbit(value) {
				keys[row] = negativeZero
			}
		}
	}
	a.keyPieces, a.groupPieces = append(a.keyPieces, keys), append(a.groupPieces, memory.Clone(a.arena, rows.Groups))
	return nil
}

// negativeZero is the key that column.FloatOfKey reads as -0.0.
const negativeZero = -1

// arrange puts the keys of each group together. Those that came without groups go first.
func (a *selector) arrange() {
	a.keys, a.starts = memory.Make[int64](a.arena, a.rows), column.GroupStarts(a.arena, a.count, a.groupPieces...)
	ungrouped := 0
	for i, keys := range a.keyPieces {
		if a.groupPieces[i] == nil {
			ungrouped += copy(a.keys[ungrouped:], keys)
		}
	}
	cursors := a.starts[1:]
	for group := range cursors {
		cursors[group] += int32(ungrouped)
	}
	for i, groups := range a.groupPieces {
		keys := a.keyPieces[i]
		for row, group := range groups {
			a.keys[cursors[group]] = keys[row]
			cursors[group]++
		}
	}
}

func (a *selector) Results(from, to int, _ *column.Scratch) (*column.Vector, error) {
	if a.starts == nil {
		a.arrange()
	}
	result := column.NewBuilder(a.result)
	for group := from; group < to; group++ {
		a.group.keys, a.group.placed = a.keys[a.starts[group]:a.starts[group+1]], -1
		if err := a.write(result, &a.group); err != nil {
			return nil, err
		}
	}
	return result.Vector(), nil
}

// selection is a group's values, ordered no further than they had to be.
type selection struct {
	floats, descending bool
	scale              int
	keys               []int64
	// placed is the latest position that was put in order: no key before it is greater, and none after it less.
	placed int
}

func (g *selection) size() int64 { return int64(len(g.keys)) }

func (g *selection) key(rank int64) int64 {
	at := int(rank)
	if g.descending {
		at = len(g.keys) - 1 - at
	}
	if at > g.placed {
		place(g.keys[g.placed+1:], at-g.placed-1)
	} else if at < g.placed {
		place(g.keys[:g.placed], at)
	}
	g.placed = at
	return g.keys[at]
}

func (g *selection) number(rank int64) float64 {
	if g.floats {
		return column.FloatOfKey(g.key(rank))
	}
	return decimal.ToFloat(types.Int128Of(g.key(rank)), g.scale)
}

func (g *selection) appendValue(result *column.Builder, rank int64) {
	if g.floats {
		result.AppendFloat(g.number(rank))
	} else {
		result.AppendInt(g.key(rank))
	}
}

// place is quickselect: it moves to position at the key that sorting would put there.
func place(keys []int64, at int) {
	if at == 0 {
		lowest := slices.Index(keys, slices.Min(keys))
		keys[0], keys[lowest] = keys[lowest], keys[0]
		return
	}
	// Sorting ends a run of bad pivots.
	for rounds := 2 * bits.Len(uint(len(keys))); rounds > 0 && len(keys) > 4; rounds-- {
		a, b, c := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		less := moveForward(keys, pivot)
		if less == 0 {
			// The pivot is the least key, so its equals are done.
			if less = len(keys); pivot < math.MaxInt64 {
				less = moveForward(keys, pivot+1)
			}
			if at < less {
				return
			}
		}
		if at < less {
			keys = keys[:less]
		} else {
			keys, at = keys[less:], at-less
		}
	}
	slices.Sort(keys)
}

// moveForward moves the keys below limit to the front, without a branch on them, and returns their number.
func moveForward(keys []int64, limit int64) (count int) {
	for i, key := range keys {
		keys[i], keys[count] = keys[count], key
		step := 0
		if key < limit {
			step = 1
		}
		count += step
	}
	return count
}
