//go:build !purego

package simd

import (
	"encoding/binary"
	"sync"
)

// Prefetch asks the processor to bring those addresses into its cache, and does not wait. They need not be valid.
func Prefetch(addresses []uintptr) {
	if len(addresses) > 0 {
		prefetch(&addresses[0], len(addresses))
	}
}

// fastJoin returns how many of values it copied, and their size.
func fastJoin(out []byte, values []string) (count, size int) {
	if !hasAVX2 || len(out) == 0 {
		return 0, 0
	}
	left, size := join(&out[0], len(out), &values[0], len(values))
	return len(values) - left, size
}

// snappyTables is laid out as the assembly expects.
type snappyTables struct {
	// tags has each one's length, the high byte of its offset, and a mask of the offset's bytes that follow it.
	tags [256]struct {
		length, high uint8
		mask         uint16
	}
	// patterns repeat the first bytes of a register, for each offset below 16. strides say how far whole repeats reach.
	patterns [16][16]uint8
	strides  [16]uint8
}

var theSnappyTables = sync.OnceValue(func() *snappyTables {
	const tooLong = 255
	t := new(snappyTables)
	for tag := range t.tags {
		entry := &t.tags[tag]
		switch entry.length = uint8(tag>>2 + 1); {
		case tag&3 == 1:
			entry.length, entry.high, entry.mask = uint8(tag>>2&7+4), uint8(tag>>5), 0xff
		case tag&3 == 2:
			entry.mask = 0xffff
		case tag&3 == 3 || entry.length > longestShortLiteral:
			entry.length = tooLong
		}
	}
	for offset := 1; offset < len(t.patterns); offset++ {
		for i := range t.patterns[offset] {
			t.patterns[offset][i] = uint8(i % offset)
		}
		t.strides[offset] = uint8(16 - 16%offset)
	}
	return t
})

const (
	longestShortLiteral = 60
	// snappyMargin is more than the assembly reads or writes past the start of an element.
	snappyMargin = 96
)

// DecodeSnappy fills out from a block of Snappy, about twice as fast as a decoder that branches on each
// element. It reports false if the processor cannot, or if the block is not one of that size: then use such a decoder.
func DecodeSnappy(out, in []byte) bool {
	size, read := binary.Uvarint(in)
	if !hasAVX2 || read <= 0 || size != uint64(len(out)) {
		return false
	}
	written, tables := 0, &theSnappyTables().tags[0].length
	for read < len(in) {
		if len(out)-written > snappyMargin && len(in)-read > snappyMargin {
			written, read = snappyElements(&out[0], &in[0], written, read, len(out)-snappyMargin, len(in)-snappyMargin, tables)
		}
		var ok bool
		if written, read, ok = snappyElement(out, in, written, read); !ok {
			return false
		}
	}
	return written == len(out)
}

// snappyElement is the twin of the assembly, for one element of any kind.
func snappyElement(out, in []byte, written, read int) (nowWritten, nowRead int, ok bool) {
	var head [8]byte
	copy(head[:], in[read:])
	tag, following := int(head[0]), int(binary.LittleEndian.Uint32(head[1:]))
	length, offset := tag>>2+1, 0
	switch tag & 3 {
	case 0:
		extra := max(0, length-longestShortLiteral)
		if read += 1 + extra; extra > 0 {
			length = following&(1<<(8*extra)-1) + 1
		}
		if length > len(in)-read || length > len(out)-written {
			return 0, 0, false
		}
		return written + copy(out[written:], in[read:read+length]), read + length, true
	case 1:
		length, offset, read = tag>>2&7+4, tag>>5<<8|following&0xff, read+2
	case 2:
		offset, read = following&0xffff, read+3
	default:
		offset, read = following, read+5
	}
	if read > len(in) || offset == 0 || offset > written || length > len(out)-written {
		return 0, 0, false
	}
	for i := written; i < written+length; i++ {
		out[i] = out[i-offset]
	}
	return written + length, read, true
}
