// Package unsaferow writes and reads rows in Spark's UnsafeRow format, byte for
// byte. It may import encoder, column and plans.
//
// A row is a bit for each field that is NULL, an 8-byte slot for each field, and a
// variable part. A slot holds a small value, or else the size and the offset of its
// value in the variable part. An array is a count and then much the same, with
// narrower slots. A map is the size of its array of keys, that array, and one of values.
package unsaferow

import (
	"encoding/binary"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

const (
	word = 8
	// wideSize is the room that a row keeps for a long decimal or a calendar interval, even a NULL one.
	wideSize = 16
)

var littleEndian = binary.LittleEndian

func padded(size int) int { return (size + word - 1) &^ (word - 1) }

// widthOf gives the bytes of a value that its slot holds, and zero for one in the variable part.
func widthOf(t types.DataType) int {
	switch t.Kind() {
	case types.Boolean, types.Byte:
		return 1
	case types.Short:
		return 2
	case types.Integer, types.Float, types.Date, types.YearMonthInterval:
		return 4
	}
	if column.ClassOf(t) <= column.Ints || t == types.Double {
		return word
	}
	return 0
}

// layout gives the offsets of the parts of a row or an array from its start.
type layout struct{ nulls, slots, slotSize, variable int }

func rowLayout(fields int) layout {
	slots := column.Words(fields) * word
	return layout{slots: slots, slotSize: word, variable: slots + fields*word}
}

func arrayLayout(element types.DataType, count int) layout {
	l := layout{nulls: word, slots: word + column.Words(count)*word, slotSize: word}
	if width := widthOf(element); width > 0 {
		l.slotSize = width
	}
	l.variable = l.slots + padded(count*l.slotSize)
	return l
}

func (l layout) isNull(data []byte, index int) bool { return data[l.nulls+index/8]>>(index%8)&1 != 0 }

func (l layout) slot(data []byte, index int) []byte {
	return data[l.slots+index*l.slotSize:][:l.slotSize]
}

// reference reads a slot that points into the variable part.
func (l layout) reference(data []byte, index int) (offset, size int) {
	slot := l.slot(data, index)
	return int(littleEndian.Uint32(slot[4:])), int(littleEndian.Uint32(slot))
}

// value gives the bytes of a value that is not NULL.
func (l layout) value(data []byte, index int, t types.DataType) []byte {
	if width := widthOf(t); width > 0 {
		return l.slot(data, index)[:width]
	}
	offset, size := l.reference(data, index)
	return data[offset:][:size]
}

// IsNull reads a field's null bit.
func IsNull(row []byte, field int) bool { return layout{}.isNull(row, field) }

func countOf(data []byte) int { return int(littleEndian.Uint64(data)) }

// splitMap gives the arrays of a map's keys and values.
func splitMap(data []byte) (keys, values []byte) {
	return data[word:][:countOf(data)], data[word+countOf(data):]
}
