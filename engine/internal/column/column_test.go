package column_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/column/columntest"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func expectValues(t *testing.T, what string, v *column.Vector, want []types.Value) {
	t.Helper()
	if got := columntest.Values(v); !expr.SameValue(got, want) {
		t.Fatalf("%s of %s:\n got %v\nwant %v", what, v.Type.SimpleString(), got, want)
	}
	if v.Bounded {
		for row, value := range v.Int64s(new(column.Scratch)) {
			if !v.IsNull(row) && (value < v.Min || value > v.Max) {
				t.Fatalf("%s: %d is outside the bounds %d to %d", what, value, v.Min, v.Max)
			}
		}
	}
}

func TestRearrangingKeepsValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		var s column.Scratch
		v := columntest.Vector(r, columntest.Choose(r, columntest.Types...), 1+r.IntN(200), &s)
		values := columntest.Values(v)
		expectValues(t, "Flatten", v.Flatten(&s), values)

		from := r.IntN(v.Len)
		to := from + r.IntN(v.Len-from+1)
		expectValues(t, "Slice", v.Slice(from, to, &s), values[from:to])

		rows, taken := make([]int32, r.IntN(150)), []types.Value{}
		for i := range rows {
			rows[i] = r.Int32N(int32(v.Len)+1) - 1
			taken = append(taken, append([]types.Value{nil}, values...)[rows[i]+1])
		}
		expectValues(t, "TakeOrNull", v.TakeOrNull(rows, &s), taken)
	}
}

func TestStoredVectorsOutliveTheirSources(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(3, 4)), memory.NewPool(1<<30)
	for range 400 {
		first, second := pool.NewArena(), pool.NewArena()
		dataType, store := columntest.Choose(r, columntest.Types...), column.NewStore(first)
		var pieces []*column.Vector
		want := []types.Value{}
		for range r.IntN(5) {
			v := columntest.Vector(r, dataType, 1+r.IntN(200), new(column.Scratch))
			kept := store.Keep(&column.Batch{Columns: []*column.Vector{v}, Rows: v.Len}).Columns[0]
			expectValues(t, "Keep", kept, columntest.Values(v))
			pieces, want = append(pieces, kept), append(want, columntest.Values(v)...)
		}
		joined, encoded := column.Concat(second, dataType, pieces), column.Encode(second, dataType, [][]*column.Vector{pieces})[0]
		first.Free()
		pool.Trim()
		expectValues(t, "Concat", joined, want)
		expectValues(t, "Encode", encoded, want)
		second.Free()
	}
}

func TestEncodeNarrowsIntegersAndSharesStrings(t *testing.T) {
	arena := memory.NewPool(1 << 20).NewArena()
	defer arena.Free()
	encode := func(t types.DataType, values ...types.Value) *column.Vector {
		return column.Encode(arena, t, [][]*column.Vector{{column.FromValues(t, slices.Repeat(values, 50)...)}})[0]
	}
	if v := encode(types.Long, int64(-3), nil, int64(300)); v.Width != 2 || v.Min != -3 || v.Max != 300 {
		t.Errorf("integers have width %d and bounds %d to %d", v.Width, v.Min, v.Max)
	}
	if v := encode(types.String, "a", nil, "b"); v.Encoding != column.Dictionary || v.Width != 1 || v.Base.Len != 2 {
		t.Errorf("strings are held as %+v", v)
	}
}

func TestKeysOrderAsCompareDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		var s column.Scratch
		dataType := columntest.Choose(r, columntest.Types...)
		a, b := columntest.Vector(r, dataType, 40, &s), columntest.Vector(r, dataType, 40, &s)
		for row := range a.Len {
			if got := bytes.Compare(column.AppendKey(nil, a, row), column.AppendKey(nil, b, row)); got != column.Compare(a, row, b, row) {
				t.Fatalf("the keys of %v and %v compare as %d", a.Value(row), b.Value(row), got)
			}
		}
	}
}

func TestChunksShareALargeDictionaryThatStoresCopyWhenWorthIt(t *testing.T) {
	arena, r := memory.NewPool(1<<30).NewArena(), rand.New(rand.NewPCG(7, 7))
	defer arena.Pool().Trim()
	defer arena.Free()
	var chunks [][]*column.Vector
	for range 5 {
		values := make([]types.Value, 50_001)
		for i := range values {
			if n := r.IntN(40_000); n%50 != 0 {
				values[i] = strconv.Itoa(n)
			}
		}
		chunks = append(chunks, []*column.Vector{column.FromValues(types.String, values...)})
	}
	encoded, set, store := column.Encode(arena, types.String, chunks), column.NewStringSet(arena), column.NewStore(arena)
	var interner column.Interner
	for i, v := range encoded {
		if v.Base == nil || v.Base != encoded[0].Base {
			t.Fatalf("chunk %d does not share the dictionary", i)
		}
		v.Base.Lasting = false
		for from := 0; from < v.Len; from += column.BatchRows {
			var s column.Scratch
			to := min(from+column.BatchRows, v.Len)
			piece, want := v.Slice(from, to, &s), columntest.Values(chunks[i][0].Slice(from, to, &s))
			expectValues(t, "Keep", store.Keep(&column.Batch{Columns: []*column.Vector{piece}, Rows: piece.Len}).Columns[0], want)
			for row, id := range interner.IDs(piece, set.Add, &s) {
				if want[row] != nil && set.Take(types.String, []int32{int32(id)}, &s).StringAt(0) != want[row] {
					t.Fatalf("%v has the number of another string", want[row])
				}
			}
		}
	}
}
