package column

import (
	"unsafe"

	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// Integer is a width that integers and dictionary codes are held in.
type Integer interface{ int8 | int16 | int32 | int64 }

// Number is a value that Data holds.
type Number interface {
	Integer | float32 | float64 | types.Int128
}

// Of wraps values as a flat vector of the class Ints, Wides or Floats.
func Of[T Number](t types.DataType, values []T, valid Bitmap, s *Scratch) *Vector {
	var zero T
	return s.Vector(&Vector{
		Type: t, Len: len(values), Valid: valid, Width: int(unsafe.Sizeof(zero)), Data: memory.Cast[byte](values),
	})
}

// OfStrings wraps strings as a flat vector.
func OfStrings(t types.DataType, values []string, valid Bitmap, s *Scratch) *Vector {
	return s.Vector(&Vector{Type: t, Len: len(values), Valid: valid, Strs: values})
}

// OfBools wraps a bitmap as a flat boolean vector.
func OfBools(bits Bitmap, rows int, valid Bitmap, s *Scratch) *Vector {
	return s.Vector(&Vector{Type: types.Boolean, Len: rows, Valid: valid, Bits: bits})
}

// OfDictionary wraps codes, which are rows of the flat vector base. Rows whose value in base is null are null.
func OfDictionary[T int8 | int16 | int32](base *Vector, codes []T, valid Bitmap, s *Scratch) *Vector {
	v := Of(base.Type, codes, valid, s)
	v.Encoding = Dictionary
	return v.WithBase(base, s)
}

// WithBase returns the rows of a constant or dictionary vector over other values:
// how a function of the few values in Base becomes a function of all rows.
func (v *Vector) WithBase(base *Vector, s *Scratch) *Vector {
	base = base.Flatten(s)
	mapped := s.Vector(v)
	mapped.Type, mapped.Base = base.Type, base
	mapped.Bounded, mapped.Min, mapped.Max = base.Bounded, base.Min, base.Max
	if base.Valid != nil {
		mapped.Valid = Intersect(v.Valid, base.Valid.take(v.Codes(s), s), v.Len, s)
	}
	return mapped
}

// Repeat returns a constant vector that has one row of v, rows times.
func (v *Vector) Repeat(row, rows int, s *Scratch) *Vector {
	base := v
	if v.Len > 1 || v.Encoding != Flat {
		base = v.Slice(row, row+1, s).Flatten(s)
	}
	repeated := s.Vector(&Vector{Type: v.Type, Len: rows, Encoding: Constant, Base: base})
	if v.IsNull(row) {
		repeated.Valid = s.Bitmap(rows, false)
	} else if class := v.Class(); class == Ints || class == Wides && base.IsNarrow() {
		value := base.IntAt(0)
		repeated.Bounded, repeated.Min, repeated.Max = true, value, value
	}
	return repeated
}

// Nulls returns a vector of NULLs.
func Nulls(t types.DataType, rows int, s *Scratch) *Vector {
	return FromValues(t, types.Value(nil)).Repeat(0, rows, s)
}

// FromValues returns a flat vector on the Go heap, which therefore stays valid.
func FromValues(t types.DataType, values ...types.Value) *Vector {
	builder := NewBuilder(t)
	for _, value := range values {
		builder.AppendValue(value)
	}
	return builder.Vector()
}

// WithValid returns v with the rows that valid leaves out made null too.
func (v *Vector) WithValid(valid Bitmap, s *Scratch) *Vector {
	if valid == nil {
		return v
	}
	masked := s.Vector(v)
	masked.Valid = Intersect(v.Valid, valid, v.Len, s)
	return masked
}

// WithType returns v's values under another type that holds them in the same way.
func (v *Vector) WithType(t types.DataType, s *Scratch) *Vector {
	retyped := s.Vector(v)
	retyped.Type = t
	if v.Base != nil {
		retyped.Base = v.Base.WithType(t, s)
	}
	return retyped
}
