package text

import (
	byteorder "encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/simd"
)

// haystack is the strings of a batch as one text, which is searched far faster than each of them.
type haystack struct {
	text string
	// bounds has where each row starts, and where the last one ends.
	bounds []uint32
}

// newHaystack reports false if the strings are too long together.
func newHaystack(v *column.Vector, s *column.Scratch) (h haystack, ok bool) {
	h.bounds = column.Alloc[uint32](s, v.Len+1)
	h.bounds[0] = 0
	size := v.StringEnds(h.bounds[1:], 0)
	if size > define.MaxValueBytes {
		return h, false
	}
	var text []byte
	if v.Offsets != nil {
		text = v.Data[v.Offsets[0]:]
	} else {
		text = column.Alloc[byte](s, size)
		simd.Join(text, v.Strings(s))
	}
	h.text = unsafe.String(unsafe.SliceData(text), size)
	return h, true
}

// searchedAtOnce is a number of bytes that stay in the nearest cache.
const searchedAtOnce = 8 << 10

// mark sets a bit for each of the bytes from and up to those given that is from low to high as a signed number.
func (h haystack) mark(marks []uint64, from, to int, low, high int8) {
	text := h.text[from:to]
	simd.Range(marks[:column.Words(len(text))], simd.Ints{Data: unsafe.Slice(unsafe.StringData(text), len(text)), Width: 1}, int64(low), int64(high))
	if rest := len(text) & 63; rest > 0 {
		marks[len(text)>>6] &= 1<<rest - 1
	}
}

// positions lists the set bits of marks.
func positions(marks column.Bitmap, s *column.Scratch) []int32 {
	listed, some := column.Alloc[int32](s, marks.Count(64*len(marks)))[:0], column.Alloc[int32](s, searchedAtOnce)
	for from := 0; from < 64*len(marks); from += searchedAtOnce {
		for _, at := range some[:simd.Selection(some, marks[from>>6:], min(searchedAtOnce, 64*len(marks)-from))] {
			listed = append(listed, int32(from)+at)
		}
	}
	return listed
}

// byRow gives, for each row, which of the set bits of marks start that many bytes inside it.
func (h haystack) byRow(marks column.Bitmap, size int, s *column.Scratch) []column.Span {
	before, count := column.Alloc[int32](s, len(marks)), 0
	for i, word := range marks {
		before[i], count = int32(count), count+bits.OnesCount64(word)
	}
	rank := func(at int) int32 { return before[at>>6] + int32(bits.OnesCount64(marks[at>>6]&(1<<(at&63)-1))) }
	rows, start := column.Alloc[column.Span](s, len(h.bounds)-1), 0
	for row, end := range h.bounds[1:] {
		first := rank(start)
		rows[row], start = column.Span{Start: first, Len: rank(max(start, int(end)-size+1)) - first}, int(end)
	}
	return rows
}

// matches is where in a haystack something starts and ends. Those that no row lists lie across two.
type matches struct {
	starts, ends []int32
	rows         []column.Span
}

// Finder finds all matches in a batch. They are not empty, and do not overlap.
type Finder func(h haystack, s *column.Scratch) matches

// Literal returns the Finder of part, or nil if that is empty or could overlap itself.
func Literal(part string) Finder {
	const longest = 256
	if part == "" || len(part) > longest {
		return nil
	}
	for size := 1; size < len(part); size++ {
		if strings.HasSuffix(part, part[:size]) {
			return nil
		}
	}
	return func(h haystack, s *column.Scratch) matches {
		marks := h.occurrences(part, s)
		found := matches{starts: positions(marks, s), rows: h.byRow(marks, len(part), s)}
		found.ends = column.Alloc[int32](s, len(found.starts))
		for i, start := range found.starts {
			found.ends[i] = start + int32(len(part))
		}
		return found
	}
}

// occurrences marks where part starts. It looks for three of its bytes at their distances, and then for the rest.
func (h haystack) occurrences(part string, s *column.Scratch) column.Bitmap {
	marks, distances := s.Bitmap(len(h.text)+1, false), []int{len(part) - 1, len(part) / 2}[:min(len(part)-1, 2)]
	var also [searchedAtOnce / 64]uint64
	for from, end := 0, len(h.text)-len(part)+1; from < end; from += searchedAtOnce {
		to := min(from+searchedAtOnce, end)
		some := marks[from>>6:][:column.Words(to-from)]
		h.mark(some, from, to, int8(part[0]), int8(part[0]))
		for _, distance := range distances {
			h.mark(also[:], from+distance, to+distance, int8(part[distance]), int8(part[distance]))
			for i := range some {
				some[i] &= also[i]
			}
		}
	}
	if len(part) > 1+len(distances) {
		h.confirm(marks, part, s)
	}
	return marks
}

// confirm clears the marks at which part does not start.
func (h haystack) confirm(marks column.Bitmap, part string, s *column.Scratch) {
	var padded [8]byte
	ignored := uint(64-8*copy(padded[:], part)) & 63
	word := byteorder.LittleEndian.Uint64(padded[:])
	for _, at := range positions(marks, s) {
		rest := h.text[at:]
		if len(part) <= 8 && len(rest) >= 8 {
			marks[at>>6] &^= min((byteorder.LittleEndian.Uint64([]byte(rest[:8]))^word)<<ignored, 1) << (at & 63)
		} else if !strings.HasPrefix(rest, part) {
			marks.Clear(int(at))
		}
	}
}

// ByteRange is the bytes from Low to High as signed numbers, so that all beyond ASCII are below zero.
type ByteRange struct{ Low, High int8 }

// Class returns the Finder of each byte in one of ranges, or of each longest run of them.
func Class(ranges []ByteRange, runs bool) Finder {
	return func(h haystack, s *column.Scratch) matches {
		inside := s.Bitmap(len(h.text)+1, false)
		var also [searchedAtOnce / 64]uint64
		for from := 0; from < len(h.text); from += searchedAtOnce {
			to := min(from+searchedAtOnce, len(h.text))
			for _, r := range ranges {
				h.mark(also[:], from, to, r.Low, r.High)
				for i, word := range also[:column.Words(to-from)] {
					inside[from>>6+i] |= word
				}
			}
		}
		// linked marks the bytes that go on with the match of the byte before.
		linked, carry := s.Bitmap(len(h.text)+1, false), uint64(0)
		for i, word := range inside {
			if runs {
				linked[i] = word & (word<<1 | carry)
			}
			carry = word >> 63
		}
		for _, start := range h.bounds {
			linked.Clear(int(start))
		}
		ends := s.Bitmap(len(h.text)+1, false)
		carry = 0
		for i, word := range inside {
			inside[i], ends[i], carry = word&^linked[i], (word<<1|carry)&^linked[i], word>>63
		}
		return matches{starts: positions(inside, s), ends: positions(ends, s), rows: h.byRow(inside, 1, s)}
	}
}
