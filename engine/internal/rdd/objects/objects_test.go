package objects

import (
	"cmp"
	"io"
	"iter"
	"math"
	"math/big"
	"math/rand"
	"reflect"
	"slices"
	"testing"
	"testing/quick"
	"time"

	"gospark/engine/internal/column"
)

type record struct {
	Flag   bool
	Small  int8
	Name   string
	Ratio  float32
	Lists  [][]uint16
	Index  map[string]*int
	Couple [2]*struct {
		Text  string
		Empty struct{}
	}
}

func generated[T any](t *testing.T, count int) []T {
	random, values := rand.New(rand.NewSource(1)), make([]T, count)
	for i := range values {
		value, ok := quick.Value(reflect.TypeFor[T](), random)
		if !ok {
			t.Fatalf("no %T can be generated", values)
		}
		values[i] = value.Interface().(T)
	}
	return values
}

func of[T any](values ...T) Slice { return Of(reflect.ValueOf(values)) }

func decoded(s Slice) Slice {
	var codec Codec
	copied, _ := codec.Decode(codec.Encode(nil, s), s.Type, s.Len)
	return copied
}

func checkCopies[T any](t *testing.T, values []T) {
	s := of(values...)
	compacted, order := s.Type.Concat([]Slice{s}), new(column.Scratch).Sequence(0, s.Len)
	compacted.Compact()
	slices.Reverse(order)
	iterated := s.Type.Concat(slices.Collect(Batches(Sequence(reflect.TypeFor[iter.Seq[T]](), slices.Values([]Slice{s})), func() int { return 7 })))
	for name, copied := range map[string]Slice{"Clone": s.Clone(), "Compact": compacted, "Decode": decoded(s), "Take": s.Take(order).Take(order), "Batches": iterated} {
		if !reflect.DeepEqual(As[T](copied), values) {
			t.Errorf("%s changes a %T", name, values)
		}
		if !slices.Equal(copied.KeyBytes(new(column.Scratch)), s.KeyBytes(new(column.Scratch))) || copied.Bytes() != s.Bytes() {
			t.Errorf("%s changes the keys or the size of a %T", name, values)
		}
	}
}

func TestCopiesEqualTheirOriginals(t *testing.T) {
	checkCopies(t, generated[record](t, 40))
	checkCopies(t, generated[int32](t, 40))
	checkCopies(t, generated[float64](t, 40))
	checkCopies(t, generated[string](t, 40))
	checkCopies(t, generated[[]string](t, 40))
	checkCopies(t, generated[map[int8][3]byte](t, 40))
	checkCopies(t, []struct{}{{}, {}})
	checkCopies(t, []any{nil, 1, "a", []int(nil), []int{}, new(2), map[string]any{"k": 1.5}, time.Now(), big.NewInt(-5), io.EOF})
}

func TestCopiesShareOnlyWhatIsNotData(t *testing.T) {
	type node struct {
		next  *node
		cells []int
		err   error
	}
	ring := &node{cells: []int{1}, err: io.EOF}
	ring.next = &node{next: ring}
	for _, s := range []Slice{of(ring).Clone(), decoded(of(ring))} {
		copied := As[*node](s)[0]
		if copied.cells[0]++; copied == ring || copied.next.next != copied || ring.cells[0] != 1 || !reflect.ValueOf(copied.err).Equal(reflect.ValueOf(io.EOF)) {
			t.Errorf("the copy is %+v, and the original %+v", copied, ring)
		}
	}
}

func checkAscending[T any](t *testing.T, values ...T) {
	keys := of(values...).Keys(new(column.Scratch))
	for i := range values {
		for j := range values {
			if got := column.Compare(keys, i, keys, j); cmp.Compare(got, 0) != cmp.Compare(i, j) {
				t.Errorf("%v and %v compare as %d", values[i], values[j], got)
			}
		}
	}
}

func TestKeysAreOrderedByValue(t *testing.T) {
	type both struct {
		text   string
		number float64
	}
	checkAscending[uint64](t, 0, 1, 1<<63, math.MaxUint64)
	checkAscending[int8](t, -128, -1, 0, 127)
	checkAscending(t, both{"", 1}, both{"a", math.Inf(-1)}, both{"a", 0}, both{"a", math.NaN()}, both{"a\x00", -1}, both{"ab", -1})
	checkAscending(t, nil, []*int{nil}, []*int{new(-1)}, []*int{new(-1), nil}, []*int{new(0)})
	checkAscending(t, big.NewInt(-1<<40), big.NewInt(-3), big.NewInt(-2), big.NewInt(0), big.NewInt(255), big.NewInt(256))
	checkAscending(t, time.Unix(-1, 5).UTC(), time.Unix(0, 0).In(time.FixedZone("", 9000)), time.Unix(0, 1).UTC())
}
