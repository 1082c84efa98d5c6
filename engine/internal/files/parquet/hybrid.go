package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"

	"gospark/engine/internal/column"
)

// hybrid decodes Parquet's mix of repeated and bit-packed runs, a batch at a
// time. Its data has padding beyond its length, as all page buffers do.
type hybrid struct {
	data  []byte
	width uint
	// repeats or packed values are left in the current run.
	repeats, packed int
	value           int32
	// The last held values of group were unpacked but not yet asked for.
	group [8]int32
	held  int
	// bit is where readBits goes on in data's first byte.
	bit uint
}

func (h *hybrid) startRun() error {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header >= 1<<32 {
		return corrupt("a page has too few values")
	}
	h.data = h.data[n:]
	if header&1 != 0 {
		h.packed = int(header>>1) * 8
		return nil
	}
	size := int(h.width+7) / 8
	h.repeats, h.value = int(header>>1), int32(binary.LittleEndian.Uint32(h.data[:4])&(1<<(8*size)-1))
	h.data = h.data[size:]
	return nil
}

// skipRepeats passes over n values if one run says that they all equal value.
func (h *hybrid) skipRepeats(value int32, n int) (bool, error) {
	if h.repeats+h.packed+h.held == 0 {
		if err := h.startRun(); err != nil {
			return false, err
		}
	}
	if h.repeats < n || h.value != value {
		return false, nil
	}
	h.repeats -= n
	return true, nil
}

func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		var n int
		var err error
		switch {
		case h.held > 0:
			n = copy(out, h.group[len(h.group)-h.held:])
			h.held -= n
		case h.repeats > 0:
			n = min(len(out), h.repeats)
			for i, value := 0, h.value; i < n; i++ {
				out[i] = value
			}
			h.repeats -= n
		case h.packed == 0:
			err = h.startRun()
		case len(out) < len(h.group):
			h.held, err = len(h.group), h.unpack(h.group[:])
		default:
			n = min(len(out), h.packed) &^ 7
			err = h.unpack(out[:n])
		}
		if err != nil {
			return err
		}
		out = out[n:]
	}
	return nil
}

// unpack fills out with whole groups of eight. Some writers cut the last group short.
func (h *hybrid) unpack(out []int32) error {
	h.packed -= len(out)
	if h.width == 0 {
		clear(out)
		return nil
	}
	size := len(out) / 8 * int(h.width)
	if size-int(h.width) >= len(h.data) {
		return corrupt("a page has too few values")
	}
	bitpack.Unpack(out, h.data, h.width)
	h.data = h.data[min(size, len(h.data)):]
	return nil
}

// readBits reads n values of width 1. A decoder is used through this or through read, never both.
func (h *hybrid) readBits(n int, s *column.Scratch) (column.Bitmap, error) {
	const step = 56
	bits := s.Bitmap(n+64, false)
	for at := 0; at < n; {
		var word uint64
		count := min(n-at, h.repeats+h.packed, step)
		switch {
		case h.repeats > 0:
			word = -uint64(h.value & 1)
			h.repeats -= count
		case h.packed > 0:
			word = binary.LittleEndian.Uint64(h.data[:8]) >> h.bit
			h.packed, h.bit = h.packed-count, h.bit+uint(count)
			h.data, h.bit = h.data[h.bit/8:], h.bit%8
		default:
			if err := h.startRun(); err != nil {
				return nil, err
			}
		}
		word &= 1<<uint(count) - 1
		shift := uint(at) % 64
		bits[at/64] |= word << shift
		bits[at/64+1] |= word >> (64 - shift)
		at += count
	}
	return bits[:column.Words(n)], nil
}
