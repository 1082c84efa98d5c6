package aggregate

import (
	"cmp"
	"strings"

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
	ints    []int64
	wides   []types.Int128
	floats  []float64
	strings []string
	others  []*column.Vector
}

func newCells(arena *memory.Arena, t types.DataType) *cells {
	return &cells{arena: arena, dataType: t, class: column.ClassOf(t)}
}

func (c *cells) grow(groups int) {
	added := max(0, groups-len(c.present))
	c.present = memory.Grow(c.arena, c.present, groups)
	switch c.class {
	case column.Ints:
		c.ints = memory.Grow(c.arena, c.ints, groups)
	case column.Wides:
		c.wides = memory.Grow(c.arena, c.wides, groups)
	case column.Floats:
		c.floats = memory.Grow(c.arena, c.floats, groups)
	case column.Strings:
		c.strings = append(c.strings, make([]string, added)...)
	default:
		c.others = append(c.others, make([]*column.Vector, added)...)
	}
}

func (c *cells) set(group int, v *column.Vector, row int) {
	if c.present[group] = !v.IsNull(row); !c.present[group] {
		return
	}
	switch c.class {
	case column.Ints:
		c.ints[group] = v.IntAt(row)
	case column.Wides:
		c.wides[group] = v.Int128At(row)
	case column.Floats:
		c.floats[group] = v.FloatAt(row)
	case column.Strings:
		c.strings[group] = strings.Clone(v.StringAt(row))
	default:
		c.others[group] = column.FromValues(c.dataType, v.Value(row))
	}
}

// compare orders a row and a group's value, neither of them NULL.
func (c *cells) compare(v *column.Vector, row, group int) int {
	switch c.class {
	case column.Ints:
		return cmp.Compare(v.IntAt(row), c.ints[group])
	case column.Wides:
		return v.Int128At(row).Compare(c.wides[group])
	case column.Floats:
		return cmp.Compare(column.FloatKey(v.FloatAt(row)), column.FloatKey(c.floats[group]))
	case column.Strings:
		return strings.Compare(v.StringAt(row), c.strings[group])
	}
	return column.Compare(v, row, c.others[group], 0)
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
		return column.OfStrings(c.dataType, c.strings[from:to], valid, s)
	}
	builder := column.NewBuilder(c.dataType)
	for group := from; group < to; group++ {
		if c.present[group] {
			builder.AppendRow(c.others[group], 0)
		} else {
			builder.AppendNull()
		}
	}
	return builder.Vector()
}

func bitsOf(flags []bool, s *column.Scratch) column.Bitmap {
	bits := s.Bitmap(len(flags), false)
	for i, flag := range memory.Cast[uint8](flags) {
		bits[i>>6] |= uint64(flag) << (uint(i) & 63)
	}
	return bits
}
