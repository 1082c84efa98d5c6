package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"gospark/engine/internal/column"
)

const (
	// A dictionary that outgrows either limit takes no more pages.
	dictionaryEntries = 20 << 10
	dictionaryBytes   = 1 << 20
	// After each trialValues, it is judged whether it will outgrow them.
	trialValues = 4 << 10
)

// dictionary numbers the distinct values of a chunk by their plain bytes.
type dictionary struct {
	plain []byte
	// keys has each value of four or eight bytes, and the hash of any other. starts has where each is in plain.
	keys   []uint64
	starts []int32
	// slots is a hash table of codes plus one. It is at most a third full.
	slots []uint16
	shift uint
	// tried counts the values since the last trial, which left that many entries.
	tried, entriesBefore int
}

func (d *dictionary) len() int { return len(d.keys) }

func (d *dictionary) reset() {
	d.plain, d.keys, d.starts, d.tried, d.entriesBefore = d.plain[:0], d.keys[:0], d.starts[:0], 0, 0
	clear(d.slots)
}

func (d *dictionary) home(key uint64) int {
	const golden = 0x9E3779B97F4A7C15
	return int((key ^ key>>32) * golden >> (d.shift & 63))
}

func (d *dictionary) grow() {
	if d.slots == nil {
		d.shift = 64 - 6
	}
	d.shift -= 2
	d.slots = make([]uint16, 1<<(64-d.shift))
	for code, key := range d.keys {
		at := d.home(key)
		for d.slots[at] != 0 {
			at = (at + 1) & (len(d.slots) - 1)
		}
		d.slots[at] = uint16(code + 1)
	}
}

// failsTrial reports whether more values were new than if they were drawn evenly from as many as fit.
func (d *dictionary) failsTrial() bool {
	const chance = 0.03
	before, tried := d.entriesBefore, d.tried
	d.entriesBefore, d.tried = d.len(), 0
	return float64(d.len()-before)/float64(tried) > 1-float64(before+d.len())/2/dictionaryEntries+chance
}

// encode appends the codes of count plain values of a size, which is zero if each follows its length. It stops once it is full.
func (d *dictionary) encode(codes []int32, plain []byte, count, size int, s *column.Scratch) (_ []int32, full bool) {
	keys, starts := keysOf(plain, count, size, s)
	first, exact := len(codes), size == 4 || size == 8
	codes = slices.Grow(codes, count)[:first+count]
	if d.slots == nil {
		d.grow()
	}
	for i, key := range keys {
		slots, at := d.slots, d.home(key)
		for ; slots[at] != 0; at = (at + 1) & (len(slots) - 1) {
			if code := slots[at] - 1; d.keys[code] == key && (exact || bytes.HasPrefix(d.plain[d.starts[code]:], plain[starts[i]:starts[i+1]])) {
				break
			}
		}
		if codes[first+i] = int32(slots[at]) - 1; slots[at] != 0 {
			continue
		}
		value := plain[starts[i]:starts[i+1]]
		if d.len() == dictionaryEntries || len(d.plain)+len(value) > dictionaryBytes {
			return codes, true
		}
		d.keys, d.starts, d.plain = append(d.keys, key), append(d.starts, int32(len(d.plain))), append(d.plain, value...)
		if codes[first+i], slots[at] = int32(d.len()-1), uint16(d.len()); 3*d.len() >= len(slots) {
			d.grow()
		}
	}
	d.tried += count
	return codes, d.tried >= trialValues && d.failsTrial()
}

// keysOf also gives where each value starts, and where the last ends.
func keysOf(plain []byte, count, size int, s *column.Scratch) (keys []uint64, starts []int) {
	keys, starts = column.Alloc[uint64](s, count), column.Alloc[int](s, count+1)
	at := 0
	for i := range keys {
		length := size
		switch starts[i] = at; size {
		case 4:
			keys[i] = uint64(binary.LittleEndian.Uint32(plain[at:]))
		case 8:
			keys[i] = binary.LittleEndian.Uint64(plain[at:])
		case 0:
			length = 4 + int(binary.LittleEndian.Uint32(plain[at:]))
			fallthrough
		default:
			keys[i] = xxh3.Hash(plain[at : at+length])
		}
		at += length
	}
	starts[count] = at
	return keys, starts
}
