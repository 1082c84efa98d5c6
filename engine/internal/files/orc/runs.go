package orc

import (
	"encoding/binary"
	"slices"

	"gospark/engine/internal/column"
)

// runs decodes a stream of run-length encoded integers.
type runs struct {
	*stream
	signed bool
	// decode sets values to the next run.
	decode func(*runs)
	// unused is the end of values.
	values, unused []int64
	packed         []byte
}

func (r *runs) read(n int, s *column.Scratch) []int64 {
	out := column.Alloc[int64](s, n)
	r.into(out)
	return out
}

func (r *runs) into(out []int64) {
	for len(out) > 0 {
		if len(r.unused) == 0 {
			r.values = r.values[:0]
			r.decode(r)
			r.unused = r.values
		}
		n := copy(out, r.unused)
		out, r.unused = out[n:], r.unused[n:]
	}
}

func unzigzag(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }

func (r *runs) value(stored uint64) int64 {
	if r.signed {
		return unzigzag(stored)
	}
	return int64(stored)
}

func (r *runs) sequence(first, step int64, count int) {
	for i := range int64(count) {
		r.values = append(r.values, first+i*step)
	}
}

// shortestRun is added to the count that a run stores.
const shortestRun = 3

func byteRun(r *runs) {
	header := int(int8(r.byte()))
	if header >= 0 {
		r.sequence(int64(int8(r.byte())), 0, header+shortestRun)
	}
	for range -header {
		r.values = append(r.values, int64(int8(r.byte())))
	}
}

// bitRun gives the bits of a run of bytes, highest first.
func bitRun(r *runs) {
	byteRun(r)
	bytes := len(r.values)
	r.values = slices.Grow(r.values, 7*bytes)[:8*bytes]
	for i := 8*bytes - 1; i >= 0; i-- {
		r.values[i] = r.values[i/8] >> (7 - i%8) & 1
	}
}

func version1Run(r *runs) {
	header := int(int8(r.byte()))
	if header >= 0 {
		step := int64(int8(r.byte()))
		r.sequence(r.value(r.varint()), step, header+shortestRun)
	}
	for range -header {
		r.values = append(r.values, r.value(r.varint()))
	}
}

// widths are the sizes in bits that five bits of a header can name.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

func version2Run(r *runs) {
	const shortRepeat, direct, patchedBase = 0, 1, 2
	header := r.byte()
	if header>>6 == shortRepeat {
		r.sequence(r.value(r.bigEndian(int(header>>3)+1)), 0, int(header&7)+shortestRun)
		return
	}
	code, count := header>>1&31, int(header&1)<<8+int(r.byte())+1
	switch header >> 6 {
	case direct:
		for i, stored := range r.unpack(count, widths[code]) {
			r.values[i] = r.value(uint64(stored))
		}
	case patchedBase:
		r.patched(count, widths[code])
	default:
		r.deltas(count, code)
	}
}

// unpack adds count values of width bits, highest bit first, and returns them.
func (r *runs) unpack(count, width int) []int64 {
	r.packed = append(r.append(r.packed[:0], (count*width+7)/8), 0, 0, 0, 0, 0, 0, 0, 0)
	start := len(r.values)
	r.values = slices.Grow(r.values, count)[:start+count]
	out := r.values[start:]
	for i := range out {
		// A width past 56 is whole bytes, so a value never spans more than eight.
		bit := uint(i * width)
		out[i] = int64(binary.BigEndian.Uint64(r.packed[bit/8:]) << (bit % 8) >> (uint(64-width) & 63))
	}
	return out
}

// deltas reads a first value and step, and the sizes of the later steps, which all go the same way.
func (r *runs) deltas(count int, code byte) {
	first := r.value(r.varint())
	step := unzigzag(r.varint())
	if code == 0 {
		r.sequence(first, step, count)
		return
	}
	require(count >= 2)
	r.sequence(first, step, 2)
	r.unpack(count-2, widths[code])
	for i, direction := 2, step>>63|1; i < count; i++ {
		r.values[i] = r.values[i-1] + direction*r.values[i]
	}
}

// patched reads offsets from a base, and then the high bits of the few that are wider.
func (r *runs) patched(count, width int) {
	third, fourth := r.byte(), r.byte()
	baseBytes, patchWidth, gapWidth := int(third>>5)+1, widths[third&31], int(fourth>>5)+1
	stored, sign := r.bigEndian(baseBytes), uint64(1)<<(8*baseBytes-1)
	base := int64(stored &^ sign)
	if stored&sign != 0 {
		base = -base
	}
	entryWidth, _ := slices.BinarySearch(widths[:], gapWidth+patchWidth)
	require(entryWidth < len(widths))
	r.unpack(count, width)
	at := 0
	for _, entry := range r.unpack(int(fourth&31), widths[entryWidth]) {
		at += int(uint64(entry) >> patchWidth)
		require(at < count)
		r.values[at] |= entry & (1<<patchWidth - 1) << width
	}
	r.values = r.values[:count]
	for i := range r.values {
		r.values[i] += base
	}
}
