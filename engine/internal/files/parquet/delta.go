package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack"
)

// The encodings here are rewritten as PLAIN a page at a time, so that one reader serves all.

const (
	maxDeltaBlock = 1 << 16
	// maxPageSize is what a page header can state.
	maxPageSize = 1<<31 - 1
)

// decodeDeltas reads at most limit integers in DELTA_BINARY_PACKED, and returns what follows them.
func decodeDeltas(data []byte, limit int) (values []int64, rest []byte, err error) {
	cutShort := false
	unsigned := func() uint64 {
		value, n := binary.Uvarint(data)
		cutShort, data = cutShort || n <= 0, data[max(n, 0):]
		return value
	}
	signed := func() int64 { value := unsigned(); return int64(value>>1) ^ -int64(value&1) }
	block, parts, count, last := unsigned(), unsigned(), unsigned(), signed()
	if cutShort || block > maxDeltaBlock || parts == 0 || block < parts || block%(parts*8) != 0 || count > uint64(limit) {
		return nil, nil, corrupt("a page of deltas has a bad header")
	}
	total, partSize := int(count), int(block/parts)
	values = append(values, last)
	for len(values) < total && !cutShort {
		least := signed()
		widths := data[:parts]
		data = data[parts:]
		for _, width := range widths {
			start, size := len(values), partSize/8*int(width)
			if start >= total {
				break
			}
			if width > 64 || (min(partSize, total-start)*int(width)+7)/8 > len(data) {
				return nil, nil, corrupt("a page has too few values")
			}
			values = append(values, make([]int64, min(partSize, total-start))...)
			if width > 0 {
				bitpack.Unpack(values[start:], data, uint(width))
			}
			data = data[min(size, len(data)):]
			for i := start; i < len(values); i++ {
				last += least + values[i]
				values[i] = last
			}
		}
	}
	if cutShort {
		return nil, nil, corrupt("a page has too few values")
	}
	return values[:total], data, nil
}

func plainFromDeltas(plain, data []byte, limit, size int) ([]byte, error) {
	values, _, err := decodeDeltas(data, limit)
	plain = slices.Grow(plain, len(values)*size+8)
	for _, value := range values {
		plain = binary.LittleEndian.AppendUint64(plain, uint64(value))[:len(plain)+size]
	}
	return plain, err
}

// plainFromDeltaStrings reads DELTA_LENGTH_BYTE_ARRAY or, with prefixed set,
// DELTA_BYTE_ARRAY. Values of a fixed size get no length before them.
func plainFromDeltaStrings(plain, data []byte, limit int, prefixed, fixed bool) ([]byte, error) {
	var prefixes []int64
	var err error
	if prefixed {
		if prefixes, data, err = decodeDeltas(data, limit); err != nil {
			return nil, err
		}
	}
	lengths, data, err := decodeDeltas(data, limit)
	var previous []byte
	for i, length := range lengths {
		shared := previous[:0]
		if prefixed {
			shared = slices.Clip(previous)[:int32(prefixes[i])]
		}
		suffix := slices.Clip(data)[:int32(length)]
		if !fixed {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(shared)+len(suffix)))
		}
		start := len(plain)
		plain = append(append(plain, shared...), suffix...)
		if previous, data = plain[start:], data[len(suffix):]; len(plain) > maxPageSize {
			return nil, corrupt("a page of strings is larger than 2 GB")
		}
	}
	return plain, err
}

// plainFromStreams reads BYTE_STREAM_SPLIT, which has all first bytes, then all second ones, and so on.
func plainFromStreams(plain, data []byte, size int) []byte {
	count := len(data) / size
	plain = sized(plain, count*size)
	for stream := range size {
		for i, b := range data[stream*count : (stream+1)*count] {
			plain[i*size+stream] = b
		}
	}
	return plain
}
