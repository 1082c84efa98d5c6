package sorting

import (
	"context"
	"math/bits"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// field is a part of a sort key: whether it is null, its value, or half of a wide one.
type field struct {
	key        *column.Vector
	descending bool
	// bits is how many bits the field's numbers have, and zero for a string, or an array as one.
	bits int
	// read gives a number for each of rows. Less low, it orders as the field does.
	read func(numbers []uint64, rows []int32)
	low  uint64
	// valid, if not nil, has the rows that have a value. The others tie.
	valid column.Bitmap
}

func fieldsOf(ctx context.Context, arena *memory.Arena, key *column.Vector, order *expr.SortOrder) (fields []field, err error) {
	var s column.Scratch
	if key.Valid != nil {
		fields = append(fields, field{descending: !order.NullsFirst, bits: 1, read: bitReader(key.Valid)})
	}
	if key.Encoding == column.Constant || key.Len == 0 {
		return fields, nil
	}
	value := field{key: key, descending: order.Descending, valid: key.Valid}
	switch class := key.Class(); {
	case key.Encoding == column.Dictionary && key.Base.Len < key.Len/2:
		err = value.readRanks(ctx, arena)
	case class == column.Strings:
	case class == column.Lists:
		value.key = keyBytes(arena, key)
	case class == column.Structs:
		return appendStructFields(ctx, arena, fields, key, order.Descending)
	case key.Encoding == column.Dictionary:
		return fieldsOf(ctx, arena, column.Concat(arena, key.Type, []*column.Vector{key}), order)
	case class == column.Bools:
		value.bits, value.read = 1, bitReader(key.Bits)
	case class == column.Floats:
		value.bits, value.low, value.read = 64, signBit, floatReader(key)
	case key.IsNarrow():
		bounded := key.WithBounds(&s)
		value.bits, value.low, value.read = max(1, bits.Len64(uint64(bounded.Max-bounded.Min))), uint64(bounded.Min), integerReader(key)
	default:
		value.bits, value.low, value.read = 64, signBit, halfReader(key, 1)
		fields = append(fields, value)
		value.low, value.read = 0, halfReader(key, 0)
	}
	return append(fields, value), err
}

// keyBytes gives strings that order as the values of v do.
func keyBytes(arena *memory.Arena, v *column.Vector) *column.Vector {
	encoded := &column.Vector{Type: types.Binary, Len: v.Len, Valid: v.Valid, Offsets: memory.MakeZeroed[uint32](arena, v.Len+1)}
	var key []byte
	for row := range v.Len {
		key = column.AppendKey(key[:0], v, row)
		encoded.Data = memory.Extend(arena, encoded.Data, len(encoded.Data)+len(key))
		encoded.Offsets[row+1] = column.Offset(len(encoded.Data))
		copy(encoded.Data[encoded.Offsets[row]:], key)
	}
	return encoded
}

func appendStructFields(ctx context.Context, arena *memory.Arena, fields []field, v *column.Vector, descending bool) ([]field, error) {
	for i := range types.Children(v.Type) {
		inner, err := fieldsOf(ctx, arena, v.Field(i, new(column.Scratch)), &expr.SortOrder{Descending: descending, NullsFirst: !descending})
		if err != nil {
			return nil, err
		}
		fields = append(fields, inner...)
	}
	return fields, nil
}

// readRanks makes the field read a dictionary's values as their positions in ascending order.
func (f *field) readRanks(ctx context.Context, arena *memory.Arena) error {
	base := new(*f.key.Base)
	base.Valid = nil
	sorted, err := Order{{}}.Sort(ctx, arena, []*column.Vector{base})
	if err != nil {
		return err
	}
	ranks, rank := memory.MakeZeroed[uint32](arena, base.Len), uint32(0)
	for i := 1; i < len(sorted); i++ {
		rank += uint32(column.Compare(base, int(sorted[i]), base, int(sorted[i-1])))
		ranks[sorted[i]] = rank
	}
	codes := integerReader(f.key)
	f.bits, f.read = max(1, bits.Len32(rank)), func(numbers []uint64, rows []int32) {
		codes(numbers, rows)
		for i, code := range numbers {
			numbers[i] = uint64(ranks[code])
		}
	}
	return nil
}

type reader = func(numbers []uint64, rows []int32)

func bitReader(bitmap column.Bitmap) reader {
	return func(numbers []uint64, rows []int32) {
		for i, row := range rows[:len(numbers)] {
			numbers[i] = bitmap[row>>6] >> (uint(row) & 63) & 1
		}
	}
}

func integerReader(v *column.Vector) reader {
	switch v.Width {
	case 1:
		return integersOf(column.Raw[int8](v))
	case 2:
		return integersOf(column.Raw[int16](v))
	case 4:
		return integersOf(column.Raw[int32](v))
	}
	return integersOf(column.Raw[int64](v))
}

func integersOf[T column.Integer](values []T) reader {
	return func(numbers []uint64, rows []int32) {
		for from, to := 0, 0; from < len(rows); from = to {
			to = simd.Ahead(values, rows, from)
			run := numbers[from:to]
			for i, row := range rows[from:to] {
				run[i] = uint64(values[row])
			}
		}
	}
}

func floatReader(v *column.Vector) reader {
	if v.Width == 4 {
		return floatsOf(column.Raw[float32](v))
	}
	return floatsOf(column.Raw[float64](v))
}

func floatsOf[T float32 | float64](values []T) reader {
	return func(numbers []uint64, rows []int32) {
		for from, to := 0, 0; from < len(rows); from = to {
			to = simd.Ahead(values, rows, from)
			run := numbers[from:to]
			for i, row := range rows[from:to] {
				run[i] = uint64(column.FloatKey(float64(values[row])))
			}
		}
	}
}

// halfReader reads the low half of wide values, or with 1 the high one.
func halfReader(v *column.Vector, half int) reader {
	values := column.Raw[types.Int128](v)
	return func(numbers []uint64, rows []int32) {
		for i, row := range rows[:len(numbers)] {
			numbers[i] = [2]uint64{values[row].Lo, uint64(values[row].Hi)}[half&1]
		}
	}
}

// appendTo shifts kept bits of the field of each of rows into words: those after the first skipped.
func (f *field) appendTo(words, numbers []uint64, rows []int32, skipped, kept int) {
	f.read(numbers, rows)
	low, above, below, room := f.low, uint(64-f.bits+skipped)&63, uint(64-kept)&63, uint(kept-1)&63
	var flip uint64
	if f.descending {
		flip = ^flip
	}
	numbers, rows = numbers[:len(words)], rows[:len(words)]
	if valid := f.valid; valid != nil {
		for i, row := range rows {
			words[i] = words[i]<<room<<1 | ((numbers[i]-low)^flip)<<above>>below&-(valid[row>>6]>>(uint(row)&63)&1)
		}
		return
	}
	for i, number := range numbers {
		words[i] = words[i]<<room<<1 | ((number-low)^flip)<<above>>below
	}
}
