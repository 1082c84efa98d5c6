// Package columntest makes random vectors for tests. It may import column, decimal and plans.
package columntest

import (
	"math"
	"math/rand/v2"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/plans/types"
)

// Types has a type of each kind that Value can make.
var Types = []types.DataType{
	types.Boolean, types.Byte, types.Integer, types.Long, types.Date, types.Float, types.Double, types.String,
	types.DecimalType{Precision: 15, Scale: 2}, types.DecimalType{Precision: 38, Scale: 6},
	&types.ArrayType{Element: types.Integer, ContainsNull: true},
	&types.StructType{Fields: []types.StructField{
		{Name: "x", DataType: types.Integer, Nullable: true}, {Name: "y", DataType: types.String, Nullable: true},
	}},
}

// Choose picks one of options.
func Choose[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// Value gives a value that is not NULL. Only a wild one comes near the ends of its type.
func Value(r *rand.Rand, t types.DataType, wild bool) types.Value {
	integer := func(bits int) int64 {
		if wild && r.IntN(3) == 0 {
			return Choose(r, math.MinInt64, math.MaxInt64, int64(r.Uint64())>>r.IntN(64)) >> (64 - bits)
		}
		return r.Int64N(9) - 3
	}
	part := func(t types.DataType) types.Value {
		return Choose(r, nil, Value(r, t, wild), Value(r, t, wild))
	}
	switch t.Kind() {
	case types.Boolean:
		return r.IntN(2) == 0
	case types.Byte:
		return integer(8)
	case types.Integer:
		return integer(32)
	case types.Date:
		return integer(8 + 12*(r.IntN(200)/199))
	case types.Long:
		return integer(64)
	case types.Decimal:
		if t.(types.DecimalType).Precision < 38 {
			return types.Int128Of(integer(49) * Choose[int64](r, 1, 1, 0, -1))
		}
		value, _ := decimal.Multiply(types.Int128Of(integer(64)), 0, types.Int128Of(integer(63)), 0, 0)
		return value
	case types.Float, types.Double:
		return Choose(r, float64(integer(20))/4, 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.75)
	case types.String:
		return Choose(r, "", "a", "b", "1", "12", " 7", "true", "é", "more than eight", "more than seven")
	case types.Map:
		keys := []types.Value{"a", "1", "b"}[r.IntN(2) : 1+r.IntN(3)]
		return types.MapValue{Keys: keys, Values: []types.Value{part(types.Integer), part(types.Integer), part(types.Integer)}[:len(keys)]}
	case types.Struct:
		return []types.Value{part(types.Integer), part(types.String)}
	}
	return []types.Value{part(types.Integer), part(types.Integer), part(types.Integer)}[:r.IntN(4)]
}

// Vector gives a vector in some encoding and width, with garbage under its nulls.
func Vector(r *rand.Rand, t types.DataType, rows int, s *column.Scratch) *column.Vector {
	wild, encoding := r.IntN(2) == 0, Choose(r, column.Flat, column.Flat, column.Dictionary, column.Dictionary, column.Constant)
	var valid column.Bitmap
	if sparseness := Choose(r, 0, 0, 1, 4, 4, 50); sparseness > 0 {
		valid = column.Test(rows, nil, s, func(int) bool { return r.IntN(sparseness) > 0 })
	}
	values := make([]types.Value, [...]int{column.Flat: rows, column.Constant: 1, column.Dictionary: Choose(r, 3, 20, 120, 300)}[encoding])
	for row := range values {
		values[row] = Value(r, t, wild || encoding == column.Flat && valid != nil && !valid.Get(row))
	}
	v := reencoded(r, column.FromValues(t, values...), s)
	switch encoding {
	case column.Constant:
		v = v.Repeat(0, rows, s)
	case column.Dictionary:
		codes := make([]types.Value, rows)
		for row := range codes {
			codes[row] = r.Int64N(int64(v.Len+1) / 2)
		}
		base := v
		base.ID = Choose(r, 0, column.NewID())
		v = InWidth(column.FromValues(types.Integer, codes...), max(column.WidthFor(0, int64(base.Len)), Choose(r, 1, 2, 4)), s)
		v.Type, v.Encoding, v.Base = t, column.Dictionary, base
	}
	v = v.WithValid(valid, s)
	if class := v.Class(); (class == column.Ints || class == column.Wides) && v.IsNarrow() && r.IntN(2) == 0 {
		v.Min, v.Max = v.Bounds(s)
		v.Bounded = true
	}
	return v
}

func reencoded(r *rand.Rand, v *column.Vector, s *column.Scratch) *column.Vector {
	switch class := v.Class(); {
	case class == column.Wides && (!v.IsNarrow() || r.IntN(3) == 0):
		return column.Of(v.Type, v.Int128s(s), nil, s)
	case class == column.Ints || class == column.Wides:
		return InWidth(v, max(column.WidthFor(v.Bounds(s)), Choose(r, 1, 1, 2, 4, 8)), s)
	case class == column.Floats && r.IntN(2) == 0:
		return column.Of(v.Type, converted[float32](v.Float64s(s)), nil, s)
	case class == column.Strings && r.IntN(2) == 0:
		return column.OfStrings(v.Type, v.Strings(s), nil, s)
	}
	return v
}

// InWidth holds the integers of v in that many bytes.
func InWidth(v *column.Vector, width int, s *column.Scratch) *column.Vector {
	switch values := v.Int64s(s); width {
	case 1:
		return column.Of(v.Type, converted[int8](values), nil, s)
	case 2:
		return column.Of(v.Type, converted[int16](values), nil, s)
	case 4:
		return column.Of(v.Type, converted[int32](values), nil, s)
	}
	return v
}

func converted[To int8 | int16 | int32 | float32, From int64 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return out
}

// Values copies every row of v.
func Values(v *column.Vector) []types.Value {
	values := make([]types.Value, v.Len)
	for row := range values {
		values[row] = v.Value(row)
	}
	return values
}
