package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/column/columntest"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

func testArena(t *testing.T) *memory.Arena {
	arena := memory.NewPool(1 << 30).NewArena()
	t.Cleanup(arena.Free)
	return arena
}

func keyOf(columns []*column.Vector, row int) string {
	return string(column.AppendRowKey(nil, columns, row))
}

// model is what a Table must agree with.
type model struct {
	table      *Table
	numbers    map[string]int32
	partitions map[string]int32
}

func (m *model) check(t *testing.T, keys []*column.Vector) {
	t.Helper()
	var s column.Scratch
	rows := keys[0].Len
	found, placed := m.table.NewFinder().Find(keys, rows, &s), new(Partitioner).Assign(keys, rows, 7, &s)
	for row, id := range found {
		if want, ok := m.numbers[keyOf(keys, row)]; ok && id != want || !ok && id != -1 {
			t.Fatalf("found %q as %d, want %d (%v)", keyOf(keys, row), id, want, ok)
		}
	}
	ids, fresh := m.table.Insert(keys, rows, &s)
	for row, id := range ids {
		key := keyOf(keys, row)
		if _, seen := m.numbers[key]; !seen {
			if fresh[0] != int32(row) {
				t.Fatalf("row %d has a new key, but the next fresh row is %d", row, fresh[0])
			}
			m.numbers[key], m.partitions[key], fresh = int32(len(m.numbers)), placed[row], fresh[1:]
		}
		if id != m.numbers[key] || placed[row] != m.partitions[key] || keyOf(m.table.Keys(int(id), int(id)+1, &s), 0) != key {
			t.Fatalf("%q is number %d in partition %d, want %d in %d", key, id, placed[row], m.numbers[key], m.partitions[key])
		}
	}
}

func newModel(arena *memory.Arena, keyTypes ...types.DataType) *model {
	return &model{table: NewTable(arena, keyTypes, 0), numbers: map[string]int32{}, partitions: map[string]int32{}}
}

func TestTableAgreesWithAMap(t *testing.T) {
	r, arena := rand.New(rand.NewPCG(1, 1)), testArena(t)
	for range 300 {
		keyTypes := make([]types.DataType, 1+r.IntN(3))
		for i := range keyTypes {
			keyTypes[i] = columntest.Choose(r, columntest.Types...)
		}
		m := newModel(arena, keyTypes...)
		for range 5 {
			keys, rows := make([]*column.Vector, len(keyTypes)), 1+r.IntN(120)
			for i, dataType := range keyTypes {
				keys[i] = columntest.Vector(r, dataType, rows, new(column.Scratch))
			}
			m.check(t, keys)
		}
		arena.Free()
	}
}

func TestTableGrowsThroughEachKindOfIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	m := newModel(testArena(t), types.Long, types.Long)
	for bits := 2; bits < 64; bits += 2 {
		keys := make([]*column.Vector, 2)
		for i := range keys {
			values := make([]int64, 1000)
			for row := range values {
				values[row] = r.Int64N(1<<bits) - 1<<(bits-1)
			}
			keys[i] = column.Of(types.Long, values, nil, new(column.Scratch))
		}
		m.check(t, keys)
		m.check(t, keys)
	}
}

func TestSievePassesItsSetAndLittleElse(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, spread := range []int64{1 << 20, 1 << 21, math.MaxInt64} {
		var s column.Scratch
		values := make([]int64, 10_000)
		for i := range values {
			values[i] = r.Int64N(spread) - spread>>21<<20
		}
		all := column.Encode(testArena(t), types.Long, [][]*column.Vector{{column.Of(types.Long, values, nil, &s)}})[0]
		passed := NewSieve(testArena(t), all.Slice(0, 5000, &s)).Select(all, nil, &s)
		if len(passed) < 5000 || !slices.Equal(passed[:5000], s.Sequence(0, 5000)) || len(passed) > 5200 {
			t.Errorf("with a spread of %d, %d of 10000 passed a sieve of the first 5000", spread, len(passed))
		}
	}
}

func TestEstimateDistinct(t *testing.T) {
	const rows = 400_000
	r := rand.New(rand.NewPCG(4, 4))
	for want, value := range map[float64]func(row int64) int64{
		7:        func(row int64) int64 { return row % 7 },
		20_000:   func(int64) int64 { return r.Int64N(20_000) * 977 },
		rows / 4: func(row int64) int64 { return row / 4 },
		rows:     func(row int64) int64 { return row },
	} {
		values := make([]int64, rows)
		for row := range values {
			values[row] = value(int64(row))
		}
		sample := NewSample(rows)
		sample.Add(column.Of(types.Long, values, nil, new(column.Scratch)))
		got := sample.Distinct(rows)
		if got < want/1.5 || got > want*1.5 {
			t.Errorf("estimated %v distinct values for %v", got, want)
		}
	}
}

func TestKeysThatShareAHashStayApart(t *testing.T) {
	keys := func(first ...int64) []*column.Vector {
		second := make([]int64, len(first))
		for i, value := range first {
			second[i] = -int64(mix(mix(uint64(value) + 1<<63)))
		}
		var s column.Scratch
		return []*column.Vector{column.Of(types.Long, first, nil, &s), column.Of(types.Long, second, nil, &s)}
	}
	m := newModel(testArena(t), types.Long, types.Long)
	m.check(t, keys(1))
	m.check(t, keys(1, math.MaxInt64, 1, math.MinInt64, 5))
	m.check(t, keys(5, 6, 1))
	if m.table.layout.seed == 0 {
		t.Error("the keys did not collide")
	}
}

// Each batch brings, as values, what has so far stood for NULL.
func TestNoValueIsTakenForNull(t *testing.T) {
	for _, start := range []int64{5, math.MinInt64 + 2, math.MaxInt64} {
		m, s := newModel(testArena(t), types.Long, types.Long), new(column.Scratch)
		for first, second := start, -start; m.table.Len() < 150; {
			m.check(t, []*column.Vector{
				column.Of(types.Long, []int64{first, first, start, 0}, column.Bitmap{0b0101}, s),
				column.Of(types.Long, []int64{second, second, second, second}, column.Bitmap{0b0011}, s),
			})
			first, second = m.table.layout.ranges[valueLane].null, m.table.layout.ranges[lanesPerColumn+valueLane].null
			start--
		}
	}
}
