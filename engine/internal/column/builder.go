package column

import (
	"math"

	"gospark/engine/internal/memory"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Builder makes a flat vector row by row, on the Go heap. It copies what it is given.
type Builder struct {
	// Children take the elements of the next list, or the fields of the next struct.
	Children []*Builder

	dataType types.DataType
	class    Class
	rows     int
	hasNulls bool
	valid    Bitmap
	bits     Bitmap
	ints     []int64
	wides    []types.Int128
	floats   []float64
	offsets  []uint32
	bytes    []byte
	spans    []Span
	listed   int32
}

// NewBuilder returns an empty builder of t.
func NewBuilder(t types.DataType) *Builder {
	b := &Builder{dataType: t, class: ClassOf(t)}
	if b.class == Strings {
		b.offsets = []uint32{0}
	}
	for _, child := range types.Children(t) {
		b.Children = append(b.Children, NewBuilder(child))
	}
	return b
}

// Len returns the number of rows so far.
func (b *Builder) Len() int { return b.rows }

// Reset empties the builder, which ends the life of the vectors it gave.
func (b *Builder) Reset() {
	b.rows, b.listed, b.hasNulls = 0, 0, false
	b.valid, b.bits, b.bytes = b.valid[:0], b.bits[:0], b.bytes[:0]
	b.ints, b.wides, b.floats, b.spans = b.ints[:0], b.wides[:0], b.floats[:0], b.spans[:0]
	b.offsets = b.offsets[:min(len(b.offsets), 1)]
	for _, child := range b.Children {
		child.Reset()
	}
}

func (b *Builder) endRow() {
	if b.rows&63 == 0 {
		b.valid = append(b.valid, ^uint64(0))
	}
	b.rows++
}

// AppendBool adds a row of Bools.
func (b *Builder) AppendBool(value bool) {
	if b.rows&63 == 0 {
		b.bits = append(b.bits, 0)
	}
	if value {
		b.bits.Set(b.rows)
	}
	b.endRow()
}

// AppendInt adds a row of Ints or Wides.
func (b *Builder) AppendInt(value int64) {
	if b.class == Wides {
		b.wides = append(b.wides, types.Int128Of(value))
	} else {
		b.ints = append(b.ints, value)
	}
	b.endRow()
}

// AppendInt128 adds a row of Wides, or of Ints if the value fits.
func (b *Builder) AppendInt128(value types.Int128) {
	if b.class == Ints {
		b.AppendInt(int64(value.Lo))
		return
	}
	b.wides = append(b.wides, value)
	b.endRow()
}

// AppendFloat adds a row of Floats.
func (b *Builder) AppendFloat(value float64) {
	b.floats = append(b.floats, value)
	b.endRow()
}

// AppendString adds a row of Strings.
func (b *Builder) AppendString(value string) {
	b.bytes = append(b.bytes, value...)
	b.offsets = append(b.offsets, Offset(len(b.bytes)))
	b.endRow()
}

// Offset panics, as running out of memory does, when a vector's strings outgrow their offsets.
func Offset(bytes int) uint32 {
	if bytes > math.MaxUint32 {
		panic(sqlerr.Unsupported("more than 4 GB of text in one batch of one column"))
	}
	return uint32(bytes)
}

// EndNested adds a list or struct of what Children took since the last row.
func (b *Builder) EndNested() {
	if b.class == Lists {
		end := int32(b.Children[0].rows)
		b.spans = append(b.spans, Span{Start: b.listed, Len: end - b.listed})
		b.listed = end
	}
	b.endRow()
}

// AppendNull adds a NULL.
func (b *Builder) AppendNull() {
	switch b.class {
	case Bools:
		b.AppendBool(false)
	case Ints, Wides:
		b.AppendInt(0)
	case Floats:
		b.AppendFloat(0)
	case Strings:
		b.AppendString("")
	case Lists:
		b.EndNested()
	case Structs:
		for _, child := range b.Children {
			child.AppendNull()
		}
		b.EndNested()
	}
	b.valid.Clear(b.rows - 1)
	b.hasNulls = true
}

// AppendValue adds a value of the builder's type.
func (b *Builder) AppendValue(value types.Value) {
	switch value := value.(type) {
	case nil:
		b.AppendNull()
	case bool:
		b.AppendBool(value)
	case int64:
		b.AppendInt(value)
	case types.Int128:
		b.AppendInt128(value)
	case float64:
		b.AppendFloat(value)
	case string:
		b.AppendString(value)
	case types.MapValue:
		for i, key := range value.Keys {
			b.Children[0].AppendValue(key)
			b.Children[1].AppendValue(value.Values[i])
		}
		b.EndNested()
	case []types.Value:
		for i, item := range value {
			b.Children[min(i, len(b.Children)-1)].AppendValue(item)
		}
		b.EndNested()
	default:
		panic(sqlerr.Internal("A %T is not a value of %s.", value, b.dataType.SimpleString()))
	}
}

// AppendRow adds one row of a vector of the builder's type.
func (b *Builder) AppendRow(v *Vector, row int) {
	if v.IsNull(row) {
		b.AppendNull()
		return
	}
	switch v, row = v.Locate(row); b.class {
	case Bools:
		b.AppendBool(v.Bits.Get(row))
	case Ints:
		b.AppendInt(v.integer(row))
	case Wides:
		b.AppendInt128(v.Int128At(row))
	case Floats:
		b.AppendFloat(v.FloatAt(row))
	case Strings:
		b.AppendString(v.StringAt(row))
	default:
		span := Span{Start: int32(row), Len: 1}
		if b.class == Lists {
			span = v.Spans[row]
		}
		for i, child := range b.Children {
			child.AppendSpan(v.Children[i], span)
		}
		b.EndNested()
	}
}

// AppendSpan adds a run of rows of a vector of the builder's type.
func (b *Builder) AppendSpan(v *Vector, span Span) {
	for row := span.Start; row < span.Start+span.Len; row++ {
		b.AppendRow(v, int(row))
	}
}

// Vector returns the rows so far. It stays valid until Reset.
func (b *Builder) Vector() *Vector {
	v := &Vector{Type: b.dataType, Len: b.rows}
	if b.hasNulls {
		v.Valid = b.valid
	}
	switch b.class {
	case Bools:
		v.Bits = b.bits
	case Ints:
		v.Width, v.Data = 8, memory.Cast[byte](b.ints)
	case Wides:
		v.Width, v.Data = 16, memory.Cast[byte](b.wides)
		v = v.Narrowed(new(Scratch))
	case Floats:
		v.Width, v.Data = 8, memory.Cast[byte](b.floats)
	case Strings:
		v.Offsets, v.Data = b.offsets, b.bytes
	case Lists:
		v.Spans = b.spans
	}
	for _, child := range b.Children {
		v.Children = append(v.Children, child.Vector())
	}
	return v
}
