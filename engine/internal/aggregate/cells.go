package aggregate

import (
	"strings"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// cells holds one value of any type for each group, NULL until it is set.
type cells struct {
	arena    *memory.Arena
	dataType types.DataType
	class    column.Class
	present  []bool
	// The class says which of these is used.
	ints   []int64
	wides  []types.Int128
	floats []float64
	texts  []text
	// nested has values of arrays and structs, those of the groups at the rows that ints has.
	nested *column.Builder
	// view is nested as a vector, or nil after a change.
	view *column.Vector
	// spare is room for more texts.
	spare []byte
}

// text is off-heap, as are its bytes. It is overwritten in place while the next value fits.
type text []byte

func (t text) String() string { return unsafe.String(unsafe.SliceData(t), len(t)) }

const spareText = 16 << 10

func (c *cells) setText(group int, value string) {
	kept := c.texts[group]
	if len(value) > cap(kept) {
		size := max(len(value), 2*cap(kept))
		if size > len(c.spare) {
			c.spare = memory.Make[byte](c.arena, max(size, spareText))
		}
		kept, c.spare = c.spare[:0:size], c.spare[size:]
	}
	c.texts[group] = append(kept[:0], value...)
}

func newCells(arena *memory.Arena, t types.DataType) *cells {
	c := &cells{arena: arena, dataType: t, class: column.ClassOf(t)}
	if t.Kind().IsNested() {
		c.nested = column.NewBuilder(t)
	}
	return c
}

func (c *cells) grow(groups int) {
	c.present = memory.Grow(c.arena, c.present, groups)
	switch c.class {
	case column.Wides:
		c.wides = memory.Grow(c.arena, c.wides, groups)
	case column.Floats:
		c.floats = memory.Grow(c.arena, c.floats, groups)
	case column.Strings:
		c.texts = memory.Grow(c.arena, c.texts, groups)
	default:
		c.ints = memory.Grow(c.arena, c.ints, groups)
	}
}

func (c *cells) set(group int, v *column.Vector, row int) {
	if c.present[group] = !v.IsNull(row); !c.present[group] {
		return
	}
	switch c.class {
	case column.Bools:
		c.ints[group] = flagAt(v, row)
	case column.Ints:
		c.ints[group] = v.IntAt(row)
	case column.Wides:
		c.wides[group] = v.Int128At(row)
	case column.Floats:
		c.floats[group] = v.FloatAt(row)
	case column.Strings:
		c.setText(group, v.StringAt(row))
	default:
		c.ints[group], c.view = int64(c.nested.Len()), nil
		if c.nested.AppendRow(v, row); c.nested.Len() > 3*len(c.present)/2+spareNested {
			c.dropReplaced()
		}
	}
}

// spareNested is how many replaced values may be kept, beside half as many as there are groups.
const spareNested = 4

func (c *cells) dropReplaced() {
	old := c.nested.Vector()
	c.nested = column.NewBuilder(c.dataType)
	for group, present := range c.present {
		if at := int(c.ints[group]); present {
			c.ints[group] = int64(c.nested.Len())
			c.nested.AppendRow(old, at)
		}
	}
}

func (c *cells) nestedValues() *column.Vector {
	if c.view == nil {
		c.view = c.nested.Vector()
	}
	return c.view
}

// compare orders a row and a group's value, which are not NULL, and are strings, wide or nested.
func (c *cells) compare(v *column.Vector, row, group int) int {
	switch c.class {
	case column.Strings:
		return strings.Compare(v.StringAt(row), c.texts[group].String())
	case column.Wides:
		return v.Int128At(row).Compare(c.wides[group])
	}
	return column.Compare(v, row, c.nestedValues(), int(c.ints[group]))
}

func (c *cells) vector(from, to int, s *column.Scratch) *column.Vector {
	valid := bitsOf(c.present[from:to], s)
	switch c.class {
	case column.Ints:
		return column.Of(c.dataType, c.ints[from:to], valid, s)
	case column.Wides:
		return column.Of(c.dataType, c.wides[from:to], valid, s).Narrowed(s)
	case column.Floats:
		return column.Of(c.dataType, c.floats[from:to], valid, s)
	case column.Strings:
		values := s.Strings(to - from)
		for i := range values {
			values[i] = c.texts[from+i].String()
		}
		return column.OfStrings(c.dataType, values, valid, s)
	case column.Bools:
		bits := column.Test(to-from, valid, s, func(i int) bool { return c.ints[from+i] != 0 })
		return column.OfBools(bits, to-from, valid, s).WithType(c.dataType, s)
	}
	rows := column.Alloc[int32](s, to-from)
	for i, at := range c.ints[from:to] {
		rows[i] = int32(at)
	}
	column.FillNulls(rows, valid, -1)
	return c.nestedValues().TakeOrNull(rows, s)
}

func bitsOf(flags []bool, s *column.Scratch) column.Bitmap {
	bits := s.Bitmap(len(flags), false)
	for i, flag := range memory.Cast[uint8](flags) {
		bits[i>>6] |= uint64(flag) << (uint(i) & 63)
	}
	return bits
}

func flagAt(v *column.Vector, row int) int64 {
	v, row = v.Locate(row)
	return int64(v.Bits[row>>6] >> (uint(row) & 63) & 1)
}
