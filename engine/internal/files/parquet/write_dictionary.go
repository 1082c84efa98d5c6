package parquet

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

const (
	// A dictionary that outgrows either limit takes no more pages.
	dictionaryEntries = 20 << 10
	dictionaryBytes   = 1 << 20
	// One that reaches trialEntries with hardly a repeat is all but sure to outgrow them.
	trialEntries = 4 << 10
)

// dictionary numbers the distinct values of a chunk by their plain bytes.
type dictionary struct {
	plain []byte
	// keys has each value of four or eight bytes, and the hash of any other. starts has where each is in plain.
	keys   []uint64
	starts []int32
	// slots is a hash table of codes plus one. It is at most a third full.
	slots   []uint16
	shift   uint
	repeats int
}

func (d *dictionary) len() int { return len(d.keys) }

func (d *dictionary) reset() {
	d.plain, d.keys, d.starts, d.repeats = d.plain[:0], d.keys[:0], d.starts[:0], 0
	clear(d.slots)
}

func (d *dictionary) home(key uint64) int {
	const golden = 0x9E3779B97F4A7C15
	return int((key ^ key>>32) * golden >> (d.shift & 63))
}

func (d *dictionary) grow() {
	if d.slots == nil {
		d.shift = 64 - 4
	}
	d.shift -= 4
	d.slots = make([]uint16, 1<<(64-d.shift))
	for code, key := range d.keys {
		at := d.home(key)
		for d.slots[at] != 0 {
			at = (at + 1) & (len(d.slots) - 1)
		}
		d.slots[at] = uint16(code + 1)
	}
}

// encode appends the codes of plain values of a size, which is zero if each follows its length. It stops once it is full.
func (d *dictionary) encode(codes []int32, plain []byte, size int) (_ []int32, full bool) {
	for len(plain) > 0 {
		if 3*d.len() >= len(d.slots) {
			d.grow()
		}
		var key uint64
		value := plain[:size]
		switch size {
		case 4:
			key = uint64(binary.LittleEndian.Uint32(value))
		case 8:
			key = binary.LittleEndian.Uint64(value)
		case 0:
			value = plain[:4+int(binary.LittleEndian.Uint32(plain))]
			fallthrough
		default:
			key = xxh3.Hash(value)
		}
		at := d.home(key)
		for ; d.slots[at] != 0; at = (at + 1) & (len(d.slots) - 1) {
			if code := d.slots[at] - 1; d.keys[code] == key && (size == 4 || size == 8 || bytes.HasPrefix(d.plain[d.starts[code]:], value)) {
				break
			}
		}
		if d.slots[at] == 0 {
			if d.len() == trialEntries && d.repeats < trialEntries/32 || d.len() == dictionaryEntries || len(d.plain)+len(value) > dictionaryBytes {
				return codes, true
			}
			d.keys, d.starts, d.plain = append(d.keys, key), append(d.starts, int32(len(d.plain))), append(d.plain, value...)
			d.slots[at] = uint16(d.len())
		} else {
			d.repeats++
		}
		codes, plain = append(codes, int32(d.slots[at]-1)), plain[len(value):]
	}
	return codes, false
}
