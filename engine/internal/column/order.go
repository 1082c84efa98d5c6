package column

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"gospark/engine/internal/simd"
)

// FloatKey maps a float to an integer that orders and equals as Spark's floats do.
func FloatKey(value float64) int64 { return simd.FloatKey(value) }

// OrderKeys reads Bools, Floats or narrow integers as integers that order and equal as Compare does.
func (v *Vector) OrderKeys(s *Scratch) []int64 {
	class := v.Class()
	if class != Bools && class != Floats {
		return v.Int64s(s)
	}
	keys := Alloc[int64](s, v.Len)
	if class == Floats {
		simd.FloatKeys(keys, v.Float64s(s))
		return keys
	}
	flags := v.Bools(s)
	for row := range keys {
		keys[row] = int64(flags[row>>6] >> (uint(row) & 63) & 1)
	}
	return keys
}

// Prefix gives the first eight bytes of text as a number. A lesser number means a lesser text; equal ones decide nothing.
func Prefix(text string) uint64 {
	if len(text) >= 8 {
		return binary.BigEndian.Uint64([]byte(text[:8]))
	}
	var prefix uint64
	for i := range len(text) {
		prefix |= uint64(text[i]) << (uint(56-8*i) & 63)
	}
	return prefix
}

// Prefixes reads the Prefix of each of Strings.
func (v *Vector) Prefixes(s *Scratch) []uint64 {
	if v.Base != nil && v.Base.Len < v.Len/2 {
		return gather(Alloc[uint64](s, v.Len), v.Base.Prefixes(s), v.Codes(s))
	}
	prefixes := Alloc[uint64](s, v.Len)
	if v.Offsets == nil {
		values := v.Strings(s)
		if v.Base != nil && v.Base.Len > largeDictionary {
			Prefetch(values, s)
		}
		for row, value := range values[:len(prefixes)] {
			prefixes[row] = Prefix(value)
		}
		return prefixes
	}
	data, start := v.Data, int(v.Offsets[0])
	for row, end := range v.Offsets[1:][:len(prefixes)] {
		if start+8 <= len(data) {
			prefixes[row] = binary.BigEndian.Uint64(data[start:]) &^ (math.MaxUint64 >> (8 * uint(int(end)-start)))
		} else {
			prefixes[row] = Prefix(textOf(data[start:end]))
		}
		start = int(end)
	}
	return prefixes
}

// Compare orders row i of a and row j of b, which have one type, with nulls first.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if nullA, nullB := a.IsNull(i), b.IsNull(j); nullA || nullB {
		return compareBools(nullB, nullA)
	}
	a, i = a.Locate(i)
	b, j = b.Locate(j)
	switch a.Class() {
	case Bools:
		return compareBools(a.Bits.Get(i), b.Bits.Get(j))
	case Ints:
		return cmp.Compare(a.integer(i), b.integer(j))
	case Wides:
		return a.Int128At(i).Compare(b.Int128At(j))
	case Floats:
		return cmp.Compare(FloatKey(a.FloatAt(i)), FloatKey(b.FloatAt(j)))
	case Strings:
		return strings.Compare(a.StringAt(i), b.StringAt(j))
	case Structs:
		return CompareRows(a.Children, i, b.Children, j)
	}
	left, right := a.Spans[i], b.Spans[j]
	for k := range min(left.Len, right.Len) {
		if order := CompareRows(a.Children, int(left.Start+k), b.Children, int(right.Start+k)); order != 0 {
			return order
		}
	}
	return cmp.Compare(left.Len, right.Len)
}

// Comparer returns Compare for two vectors, with the choices that do not depend on the rows made once.
func Comparer(a, b *Vector) func(i, j int) int {
	var values func(i, j int) int
	switch class := a.Class(); {
	case class == Ints && a.Encoding == Flat && b.Encoding == Flat:
		values = func(i, j int) int { return cmp.Compare(a.integer(i), b.integer(j)) }
	case class == Ints:
		values = func(i, j int) int { return cmp.Compare(a.IntAt(i), b.IntAt(j)) }
	case class == Floats:
		values = func(i, j int) int { return cmp.Compare(FloatKey(a.FloatAt(i)), FloatKey(b.FloatAt(j))) }
	case class == Strings:
		values = func(i, j int) int { return strings.Compare(a.StringAt(i), b.StringAt(j)) }
	case class == Structs && a.Encoding == Flat && b.Encoding == Flat:
		values = fieldComparer(a.Children, b.Children)
	default:
		return func(i, j int) int { return Compare(a, i, b, j) }
	}
	if a.Valid == nil && b.Valid == nil {
		return values
	}
	return func(i, j int) int {
		if nullA, nullB := a.IsNull(i), b.IsNull(j); nullA || nullB {
			return compareBools(nullB, nullA)
		}
		return values(i, j)
	}
}

func fieldComparer(a, b []*Vector) func(i, j int) int {
	fields := make([]func(i, j int) int, len(a))
	for k := range fields {
		fields[k] = Comparer(a[k], b[k])
	}
	return func(i, j int) int {
		for _, compare := range fields {
			if order := compare(i, j); order != 0 {
				return order
			}
		}
		return 0
	}
}

// Changes has a bit for each row that differs from the row before, and no other.
func (v *Vector) Changes(s *Scratch) Bitmap {
	changes := s.Bitmap(v.Len, false)
	if v.Len < 2 {
		return changes
	}
	// Numbers decide by themselves. Of a dictionary's rows, only those whose codes differ need comparing.
	same, decided := s.Bitmap(v.Len-1, false), false
	if class := v.Class(); class < Strings && v.IsNarrow() {
		keys := v.OrderKeys(s)
		simd.Equal(same, simd.Of(keys[1:]), simd.Of(keys[:v.Len-1]))
		decided = true
	} else if v.Encoding != Flat {
		codes := v.Codes(s)
		simd.Equal(same, simd.Of(codes[1:]), simd.Of(codes[:v.Len-1]))
	}
	compare := Comparer(v, v)
	for before := range same.Nulls(v.Len - 1) {
		if decided || compare(before, before+1) != 0 {
			changes.Set(before + 1)
		}
	}
	for null := range v.Valid.Nulls(v.Len) {
		for row := max(null, 1); row <= min(null+1, v.Len-1); row++ {
			if changes.Clear(row); v.IsNull(row) != v.IsNull(row-1) {
				changes.Set(row)
			}
		}
	}
	return changes
}

// CompareRows applies Compare to each pair of columns until one differs.
func CompareRows(a []*Vector, i int, b []*Vector, j int) int {
	for k, v := range a {
		if order := Compare(v, i, b[k], j); order != 0 {
			return order
		}
	}
	return 0
}

func compareBools(a, b bool) int { return int(bit(a)) - int(bit(b)) }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// AppendKey appends bytes that order and equal as Compare does. No key is a
// prefix of another, so those of several columns can be joined.
func AppendKey(key []byte, v *Vector, row int) []byte {
	if v.IsNull(row) {
		return append(key, 0)
	}
	v, row = v.Locate(row)
	class := v.Class()
	if class == Ints {
		return appendShort(key, v.integer(row))
	}
	switch key = append(key, 1); class {
	case Bools:
		return append(key, bit(v.Bits.Get(row)))
	case Wides:
		value := v.Int128At(row)
		return binary.BigEndian.AppendUint64(appendOrdered(key, value.Hi), value.Lo)
	case Floats:
		return appendOrdered(key, FloatKey(v.FloatAt(row)))
	case Strings:
		return append(append(key, strings.ReplaceAll(v.StringAt(row), "\x00", "\x00\x01")...), 0, 0)
	case Structs:
		return AppendRowKey(key, v.Children, row)
	}
	span := v.Spans[row]
	for element := span.Start; element < span.Start+span.Len; element++ {
		key = AppendRowKey(append(key, 1), v.Children, int(element))
	}
	return append(key, 0)
}

// AppendRowKey applies AppendKey to a row of each column.
func AppendRowKey(key []byte, columns []*Vector, row int) []byte {
	for _, v := range columns {
		key = AppendKey(key, v, row)
	}
	return key
}

// appendShort writes how many bytes an integer needs, never as zero, and then those.
func appendShort(key []byte, value int64) []byte {
	sign := value >> 63
	size := (bits.Len64(uint64(value^sign)) + 7) / 8
	key = binary.BigEndian.AppendUint64(append(key, byte(0x80+(int64(size)^sign))), uint64(value)<<(64-8*size))
	return key[:len(key)-8+size]
}

func appendOrdered(key []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(value)^1<<63)
}

// FloatOfKey is the inverse of FloatKey.
func FloatOfKey(key int64) float64 {
	return math.Float64frombits(uint64(key ^ int64(uint64(key>>63)>>1)))
}
