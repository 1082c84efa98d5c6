package parquet

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

// rows reads the page's next n entries, of a leaf that is a column in itself.
func (r *chunkReader) rows(n int, s *column.Scratch) (*column.Vector, error) {
	r.left -= n
	if r.leaf.definition == 0 {
		return r.values(n, s)
	}
	full, err := r.definitions.skipRepeats(1, n)
	if err != nil {
		return nil, err
	}
	if full {
		return r.values(n, s)
	}
	valid, err := r.definitions.readBits(n, s)
	if err != nil {
		return nil, err
	}
	count := valid.Count(n)
	if count == 0 {
		return column.Nulls(r.leaf.dataType, n, s), nil
	}
	dense, err := r.values(count, s)
	if err != nil || count == n {
		return dense, err
	}
	return spread(dense, valid, n, s), nil
}

// values reads the page's next n values, none of them null. The vector may point into the page.
func (r *chunkReader) values(n int, s *column.Scratch) (*column.Vector, error) {
	if !r.encoded {
		return r.plainValues(n, s)
	}
	codes := column.Alloc[int32](s, n)
	if err := r.runs.read(codes); err != nil {
		return nil, err
	}
	if r.dictionary == nil || !allBelow(codes, r.dictionary.Len) {
		return nil, corrupt("a code is not in its dictionary")
	}
	return column.OfDictionary(r.dictionary, codes, nil, s), nil
}

// allBelow checks two codes in each addition: the sum's top bit shows one that is too large.
func allBelow(codes []int32, limit int) bool {
	const tops = 1<<63 | 1<<31
	lift := (1<<31 - uint64(limit)) * (1<<32 | 1)
	var seen uint64
	pairs := memory.Cast[uint64](codes)
	for ; len(pairs) >= 4; pairs = pairs[4:] {
		a, b, c, d := pairs[0], pairs[1], pairs[2], pairs[3]
		seen |= (a + lift) | (b + lift) | (c + lift) | (d + lift) | a | b | c | d
	}
	for _, code := range codes[len(codes)&^7:] {
		seen |= (uint64(uint32(code)) + lift&(1<<32-1)) | uint64(uint32(code))
	}
	return seen&tops == 0
}

func (r *chunkReader) plainValues(n int, s *column.Scratch) (*column.Vector, error) {
	if r.leaf.physical == meta.Boolean {
		values, err := r.runs.readBits(n, s)
		return r.leaf.typed(column.OfBools(values, n, nil, s), s), err
	}
	v, rest := r.leaf.decodePlain(r.plain, n, s)
	if v == nil {
		return nil, corrupt("a page has too few values")
	}
	r.plain = rest
	return v, r.leaf.checkCalendar(v, s)
}

// decodePlain returns nil if data is too short.
func (n *node) decodePlain(data []byte, count int, s *column.Scratch) (v *column.Vector, rest []byte) {
	size := n.size
	if count*size > len(data) {
		return nil, nil
	}
	if n.physical != meta.Int96 && n.physical < meta.ByteArray {
		return n.typed(s.Vector(&column.Vector{Len: count, Width: size, Data: data[:count*size]}), s), data[count*size:]
	}
	text, at := unsafe.String(unsafe.SliceData(data), len(data)), 0
	values := s.Strings(count)
	if size > 0 {
		for i := range values {
			values[i], at = text[at:at+size], at+size
		}
	} else {
		for i := range values {
			end := at + 4 + int(binary.LittleEndian.Uint32(data[at:]))
			values[i], at = text[at+4:end], end
		}
	}
	return n.typed(column.OfStrings(n.dataType, values, nil, s), s), data[at:]
}

// typed turns stored values into values of the leaf's type.
func (n *node) typed(stored *column.Vector, s *column.Scratch) *column.Vector {
	if stored.Type = n.dataType; n.convert != nil {
		return n.convert(stored, s)
	}
	return stored
}

func holdsIntegers(v *column.Vector) bool {
	class := v.Class()
	return class == column.Ints || class == column.Wides && v.IsNarrow()
}

// tighten gives a dictionary of integers its exact bounds and the narrowest width.
func tighten(v *column.Vector, s *column.Scratch) *column.Vector {
	if v.Len == 0 || !holdsIntegers(v) {
		return v
	}
	low, high := v.Bounds(s)
	switch column.WidthFor(low, high) {
	case v.Width:
	case 1:
		v = narrow[int8](v, s)
	case 2:
		v = narrow[int16](v, s)
	default:
		v = narrow[int32](v, s)
	}
	v.Bounded, v.Min, v.Max = true, low, high
	return v
}

func narrow[T int8 | int16 | int32](v *column.Vector, s *column.Scratch) *column.Vector {
	values := column.Alloc[T](s, v.Len)
	for i, value := range v.Int64s(s) {
		values[i] = T(value)
	}
	return column.Of(v.Type, values, nil, s)
}

// spread moves the values of dense to the valid ones of n rows.
func spread(dense *column.Vector, valid column.Bitmap, n int, s *column.Scratch) *column.Vector {
	v := s.Vector(dense)
	switch dense.Width {
	case 4:
		v.Data = memory.Cast[byte](spreadValues(column.Alloc[int32](s, n), column.Raw[int32](dense), valid))
	case 8:
		v.Data = memory.Cast[byte](spreadValues(column.Alloc[int64](s, n), column.Raw[int64](dense), valid))
	default:
		v = dense.Take(spreadValues(column.Alloc[int32](s, n), s.Sequence(0, dense.Len), valid), s)
	}
	v.Len, v.Valid = n, valid
	return v
}

// spreadValues leaves zero under each null.
func spreadValues[T int32 | int64](out, dense []T, valid column.Bitmap) []T {
	clear(out)
	at := 0
	for i, word := range valid {
		part := out[i*64:]
		if word == ^uint64(0) {
			at += copy(part[:64], dense[at:])
			continue
		}
		for _, value := range dense[at : at+bits.OnesCount64(word)] {
			part[bits.TrailingZeros64(word)] = value
			word &= word - 1
		}
		at += bits.OnesCount64(valid[i])
	}
	return out
}
