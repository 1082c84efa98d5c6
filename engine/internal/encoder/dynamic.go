package encoder

import (
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/types"
)

// value gives one row of a vector the Go type that a Row holds it in.
func (d decoders) value(v *column.Vector, row int, t types.DataType) (any, error) {
	if v.IsNull(row) {
		return nil, nil
	}
	switch kind := t.Kind(); kind {
	case types.Boolean:
		return v.BoolAt(row), nil
	case types.Byte:
		return int8(v.IntAt(row)), nil
	case types.Short:
		return int16(v.IntAt(row)), nil
	case types.Integer:
		return int32(v.IntAt(row)), nil
	case types.Long:
		return v.IntAt(row), nil
	case types.Float:
		return float32(v.FloatAt(row)), nil
	case types.Double:
		return v.FloatAt(row), nil
	case types.String:
		return strings.Clone(v.StringAt(row)), nil
	case types.Binary:
		return []byte(v.StringAt(row)), nil
	case types.Decimal:
		return values.NewDecimal(v.Int128At(row), t.(types.DecimalType).Scale), nil
	case types.Date:
		return dateOf(v.IntAt(row)), nil
	case types.Timestamp, types.TimestampNTZ:
		return d.timeOf(v.IntAt(row), kind), nil
	case types.DayTimeInterval:
		return durationOf(v.IntAt(row))
	case types.YearMonthInterval, types.CalendarInterval:
		return intervalOf(v, row, kind), nil
	case types.Array:
		return d.list(v, row, 0, t.(*types.ArrayType).Element)
	case types.Map:
		return d.mapValue(v, row, t.(*types.MapType))
	case types.Struct:
		return d.row(v, row, t.(*types.StructType))
	}
	return nil, nil
}

func (d decoders) row(v *column.Vector, row int, schema *types.StructType) (_ values.Row, err error) {
	v, row = v.Locate(row)
	fields := make([]any, len(v.Children))
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i], err = d.value(v.Children[i], row, schema.Fields[i].DataType)
	}
	return values.NewRow(schema, fields), err
}

func (d decoders) list(v *column.Vector, row, child int, t types.DataType) (_ []any, err error) {
	v, row = v.Locate(row)
	span := v.Spans[row]
	items := make([]any, span.Len)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = d.value(v.Children[child], int(span.Start)+i, t)
	}
	return items, err
}

func (d decoders) mapValue(v *column.Vector, row int, t *types.MapType) (map[any]any, error) {
	keys, err := d.list(v, row, 0, t.Key)
	if err != nil {
		return nil, err
	}
	items, err := d.list(v, row, 1, t.Value)
	if err != nil {
		return nil, err
	}
	entries := make(map[any]any, len(keys))
	for i, key := range keys {
		entries[hashable(key)] = items[i]
	}
	return entries, nil
}

// hashable points to a key that Go cannot hash.
func hashable(key any) any {
	switch key := key.(type) {
	case []byte:
		return &key
	case []any:
		return &key
	case values.Row:
		return &key
	}
	return key
}

// Clone copies a type, so that a user who changes it changes no plan.
func Clone(t types.DataType) types.DataType {
	switch t := t.(type) {
	case *types.ArrayType:
		return &types.ArrayType{Element: Clone(t.Element), ContainsNull: t.ContainsNull}
	case *types.MapType:
		return &types.MapType{Key: Clone(t.Key), Value: Clone(t.Value), ValueContainsNull: t.ValueContainsNull}
	case *types.StructType:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].DataType = Clone(fields[i].DataType)
		}
		return &types.StructType{Fields: fields}
	}
	return t
}
