// Package column holds the engine's encoded vectors and the batches made of
// them. It may import memory, simd and plans.
//
// A vector's memory is borrowed: it is valid until the call that was handed the
// vector returns, or until the Scratch that it came from is reset. Whoever needs
// it longer copies it off-heap with a Store. Nobody writes to a vector that they did not make.
package column

import (
	"reflect"
	"sync/atomic"

	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// BatchRows is how many rows of a long vector to work on at a time.
const BatchRows = 2048

// Class is how the values of a type are held.
type Class uint8

// The classes. Their values are those of types.Value.
const (
	Bools   Class = iota // booleans and the null type, in Bits
	Ints                 // in Data, 1, 2, 4 or 8 bytes wide whatever the type; decimals of up to 18 digits too
	Wides                // longer decimals and calendar intervals: 16 bytes wide, or narrowed like Ints
	Floats               // in Data, 4 or 8 bytes wide whatever the type
	Strings              // in Strs, or in Offsets and Data
	Lists                // arrays and maps: Spans of Children, which are the elements or the keys and values
	Structs              // Children, each as long as the vector
)

const maxNarrowPrecision = 18

// ClassOf returns the class of t.
func ClassOf(t types.DataType) Class {
	switch t.Kind() {
	case types.Null, types.Boolean:
		return Bools
	case types.Float, types.Double:
		return Floats
	case types.String, types.Binary:
		return Strings
	case types.Array, types.Map:
		return Lists
	case types.Struct:
		return Structs
	case types.CalendarInterval:
		return Wides
	case types.Decimal:
		if t.(types.DecimalType).Precision > maxNarrowPrecision {
			return Wides
		}
	}
	return Ints
}

// Encoding is how a vector maps rows to values.
type Encoding uint8

// The encodings.
const (
	Flat       Encoding = iota
	Constant            // every row is the only row of Base
	Dictionary          // Data holds a code for each row, 1, 2 or 4 bytes wide: a row of Base
)

// Span is the run of a list's children that belongs to one row.
type Span struct{ Start, Len int32 }

// Vector is a column of values. What lies under a null is unspecified but safe
// to read: strings, spans and codes there are in range.
type Vector struct {
	Type     types.DataType
	Len      int
	Encoding Encoding
	// Valid has a set bit for each row that is not null, whatever the encoding. Nil means all.
	Valid Bitmap

	Width    int
	Data     []byte
	Bits     Bitmap
	Strs     []string
	Offsets  []uint32
	Spans    []Span
	Children []*Vector
	// Base is flat and not empty. Its own Valid is ignored. A dictionary may hold
	// a value twice, and values that no row uses: an error on one of those is no error.
	Base *Vector

	// When Bounded, every integer that is not under a null is between Min and Max.
	Bounded  bool
	Min, Max int64

	// ID, if not zero, is the identity of a Base that many batches share, so that
	// what was computed from it can be kept. A vector with other content never has the same.
	ID uint64
	// Lasting marks a Base whose memory outlives the query.
	Lasting bool
}

var lastID atomic.Uint64

// NewID returns a value for Vector.ID.
func NewID() uint64 { return lastID.Add(1) }

// Class returns the class of the vector's type.
func (v *Vector) Class() Class { return ClassOf(v.Type) }

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int) bool { return v.Valid != nil && !v.Valid.Get(row) }

// IsNarrow reports whether Int64s can read a vector of Ints or Wides.
func (v *Vector) IsNarrow() bool {
	if v.Base != nil {
		return v.Base.Width <= 8
	}
	return v.Width <= 8
}

// Raw views Data as values of the vector's Width.
func Raw[T any](v *Vector) []T { return memory.Cast[T](v.Data)[:v.Len] }

// Batch is some rows of several columns.
type Batch struct {
	Columns []*Vector
	// Rows is the length of each column.
	Rows int
	// Sel, if not nil, lists in ascending order the rows that belong to the batch.
	Sel []int32
	// Objects, between a plan's object operators, is a slice with a Go value for each row. The batch then has no Columns and no Sel.
	Objects reflect.Value
}

// Len returns the number of selected rows.
func (b *Batch) Len() int {
	if b.Sel != nil {
		return len(b.Sel)
	}
	return b.Rows
}

// Dense returns the selected rows of a column.
func (b *Batch) Dense(column int, s *Scratch) *Vector {
	if b.Sel == nil {
		return b.Columns[column]
	}
	return b.Columns[column].Take(b.Sel, s)
}

// Compact returns the batch without a selection.
func (b *Batch) Compact(s *Scratch) *Batch {
	if b.Sel == nil {
		return b
	}
	return &Batch{Columns: TakeAll(b.Columns, b.Sel, s), Rows: len(b.Sel)}
}

// Slice returns the selected rows from and up to those positions.
func (b *Batch) Slice(from, to int, s *Scratch) *Batch {
	switch {
	case to-from == b.Len():
		return b
	case b.Sel != nil:
		return &Batch{Columns: b.Columns, Rows: b.Rows, Sel: b.Sel[from:to]}
	case b.Objects.IsValid():
		return &Batch{Objects: b.Objects.Slice(from, to), Rows: to - from}
	}
	columns := s.Vectors(len(b.Columns))
	for i, v := range b.Columns {
		columns[i] = v.Slice(from, to, s)
	}
	return &Batch{Columns: columns, Rows: to - from}
}

// ByteSize returns the size of the vector's buffers, without a Base.
func (v *Vector) ByteSize() int {
	size := len(v.Data) + 8*(len(v.Valid)+len(v.Bits)+len(v.Spans)) + 4*len(v.Offsets)
	for _, value := range v.Strs {
		size += len(value)
	}
	for _, child := range v.Children {
		size += child.ByteSize()
	}
	return size
}

// ByteSize returns that of all the columns.
func (b *Batch) ByteSize() (size int64) {
	for _, v := range b.Columns {
		size += int64(v.ByteSize())
	}
	return size
}

// Select keeps the selected rows at those positions, which ascend and are not nil.
func (b *Batch) Select(positions []int32, s *Scratch) *Batch {
	if len(positions) == b.Len() {
		return b
	}
	return &Batch{Columns: b.Columns, Rows: b.Rows, Sel: b.RowsAt(positions, s)}
}

// RowsAt returns the rows of the columns that stand at those positions of the selection.
func (b *Batch) RowsAt(positions []int32, s *Scratch) []int32 {
	if b.Sel == nil {
		return positions
	}
	return gather(Alloc[int32](s, len(positions)), b.Sel, positions)
}
