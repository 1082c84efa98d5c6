package column

import (
	"strings"
	"unsafe"

	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// The methods here read a vector of any encoding and width. What they return
// may be the vector's own memory.

// Flatten returns v in the Flat encoding.
func (v *Vector) Flatten(s *Scratch) *Vector {
	if v.Encoding == Flat {
		return v
	}
	if v.Class() == Bools {
		return s.Vector(&Vector{Type: v.Type, Len: v.Len, Valid: v.Valid, Bits: v.Bools(s)})
	}
	flat := v.Base.Take(v.Codes(s), s)
	flat.Type, flat.Valid = v.Type, v.Valid
	flat.Bounded, flat.Min, flat.Max = v.Bounded, v.Min, v.Max
	return flat
}

// Codes returns the row of Base for each row of a constant or dictionary vector.
func (v *Vector) Codes(s *Scratch) []int32 {
	if v.Encoding == Dictionary && v.Width == 4 {
		return Raw[int32](v)
	}
	codes := Alloc[int32](s, v.Len)
	if v.Encoding == Constant {
		clear(codes)
	} else {
		readIntegers(codes, v)
	}
	return codes
}

func convert[To, From Integer | float32 | float64](to []To, from []From) {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = To(value)
	}
}

// Integers views the integers or codes in Data.
func (v *Vector) Integers() simd.Ints { return simd.Ints{Data: v.Data[:v.Len*v.Width], Width: v.Width} }

// readIntegers converts the integers in v.Data to the width of to.
func readIntegers[T Integer](to []T, v *Vector) {
	if wider := simd.Of(to); wider.Width > v.Width {
		simd.Widen(wider, v.Integers())
		return
	}
	switch v.Width {
	case 1:
		convert(to, Raw[int8](v))
	case 2:
		convert(to, Raw[int16](v))
	case 4:
		convert(to, Raw[int32](v))
	default:
		convert(to, Raw[int64](v))
	}
}

// Int64s reads Ints, or Wides that are narrow.
func (v *Vector) Int64s(s *Scratch) []int64 {
	if v.Encoding == Constant {
		values := Alloc[int64](s, v.Len)
		fill(values, v.Base.IntAt(0))
		return values
	}
	if v = v.Flatten(s); v.Width == 8 {
		return Raw[int64](v)
	}
	values := Alloc[int64](s, v.Len)
	readIntegers(values, v)
	return values
}

// Int128s reads Wides or Ints.
func (v *Vector) Int128s(s *Scratch) []types.Int128 {
	if !v.IsNarrow() {
		return Raw[types.Int128](v.Flatten(s))
	}
	values := Alloc[types.Int128](s, v.Len)
	for i, value := range v.Int64s(s) {
		values[i] = types.Int128Of(value)
	}
	return values
}

// Float64s reads Floats.
func (v *Vector) Float64s(s *Scratch) []float64 {
	if v.Encoding == Constant {
		values := Alloc[float64](s, v.Len)
		fill(values, v.Base.FloatAt(0))
		return values
	}
	if v = v.Flatten(s); v.Width == 8 {
		return Raw[float64](v)
	}
	values := Alloc[float64](s, v.Len)
	convert(values, Raw[float32](v))
	return values
}

// Strings reads Strings. They point into the vector's memory: clone any that you keep.
func (v *Vector) Strings(s *Scratch) []string {
	if v = v.Flatten(s); v.Offsets == nil {
		return v.Strs
	}
	values, data, start := s.Strings(v.Len), v.Data, v.Offsets[0]
	for i, end := range v.Offsets[1:][:len(values)] {
		values[i], start = textOf(data[start:end]), end
	}
	return values
}

func (v *Vector) storedString(row int) string { return textOf(v.Data[v.Offsets[row]:v.Offsets[row+1]]) }

// textOf views bytes as a string, whose header is the start of a slice's.
func textOf(bytes []byte) string { return *(*string)(unsafe.Pointer(&bytes)) }

// Bools reads Bools.
func (v *Vector) Bools(s *Scratch) Bitmap {
	if v.Encoding == Constant {
		return s.Bitmap(v.Len, v.Base.Bits.Get(0))
	}
	if v.Encoding == Flat {
		return v.Bits
	}
	bits := Alloc[uint64](s, Words(v.Len))
	simd.Lookup(bits, v.Integers(), v.Base.Bits)
	return bits
}

// Locate returns the flat vector, and the row of it, that holds a row's value.
func (v *Vector) Locate(row int) (*Vector, int) {
	switch v.Encoding {
	case Constant:
		return v.Base, 0
	case Dictionary:
		return v.Base, int(v.integer(row))
	}
	return v, row
}

func (v *Vector) integer(row int) int64 {
	at := unsafe.Pointer(&v.Data[row*v.Width])
	switch v.Width {
	case 1:
		return int64(*(*int8)(at))
	case 2:
		return int64(*(*int16)(at))
	case 4:
		return int64(*(*int32)(at))
	}
	return *(*int64)(at)
}

// IntAt reads one row of what Int64s reads.
func (v *Vector) IntAt(row int) int64 {
	v, row = v.Locate(row)
	return v.integer(row)
}

// Int128At reads one row of Wides or Ints.
func (v *Vector) Int128At(row int) types.Int128 {
	if v, row = v.Locate(row); v.Width == 16 {
		return Raw[types.Int128](v)[row]
	}
	return types.Int128Of(v.integer(row))
}

// FloatAt reads one row of Floats.
func (v *Vector) FloatAt(row int) float64 {
	if v, row = v.Locate(row); v.Width == 4 {
		return float64(Raw[float32](v)[row])
	}
	return Raw[float64](v)[row]
}

// StringAt reads one row of Strings, without copying it.
func (v *Vector) StringAt(row int) string {
	if v, row = v.Locate(row); v.Offsets != nil {
		return v.storedString(row)
	}
	return v.Strs[row]
}

// BoolAt reads one row of Bools.
func (v *Vector) BoolAt(row int) bool {
	v, row = v.Locate(row)
	return v.Bits.Get(row)
}

// Value copies one row to the Go heap.
func (v *Vector) Value(row int) types.Value {
	if v.IsNull(row) {
		return nil
	}
	switch v.Class() {
	case Bools:
		return v.BoolAt(row)
	case Ints, Wides:
		if kind := v.Type.Kind(); kind == types.Decimal || kind == types.CalendarInterval {
			return v.Int128At(row)
		}
		return v.IntAt(row)
	case Floats:
		return v.FloatAt(row)
	case Strings:
		return strings.Clone(v.StringAt(row))
	case Lists:
		flat, at := v.Locate(row)
		elements := flat.Children[0].values(flat.Spans[at])
		if v.Type.Kind() == types.Map {
			return types.MapValue{Keys: elements, Values: flat.Children[1].values(flat.Spans[at])}
		}
		return elements
	}
	flat, at := v.Locate(row)
	fields := make([]types.Value, len(flat.Children))
	for i, child := range flat.Children {
		fields[i] = child.Value(at)
	}
	return fields
}

func (v *Vector) values(span Span) []types.Value {
	values := make([]types.Value, span.Len)
	for i := range values {
		values[i] = v.Value(int(span.Start) + i)
	}
	return values
}
