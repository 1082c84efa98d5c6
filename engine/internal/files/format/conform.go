package format

import (
	"math/big"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Conversion gives a vector's values under another type.
type Conversion func(v *column.Vector, s *column.Scratch) *column.Vector

// Binding says where a table's column is among a file's own.
type Binding struct {
	// Position is -1 if the file lacks the column.
	Position int
	// Convert is nil if the file has the table's type.
	Convert Conversion
}

// bind finds each wanted column among a file's by name. A file's column may have a narrower type.
func bind(file storage.File, stored, wanted []types.StructField, caseSensitive bool) ([]Binding, error) {
	bindings := make([]Binding, len(wanted))
	for i, field := range wanted {
		at := i
		if i >= len(stored) || stored[i].Name != field.Name {
			at = FindField(stored, field.Name, caseSensitive)
		}
		bindings[i].Position = at
		if at < 0 || types.Equal(stored[at].DataType, field.DataType) {
			continue
		}
		if bindings[i].Convert = conform(stored[at].DataType, field.DataType, caseSensitive); bindings[i].Convert == nil {
			return nil, sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
				"Encountered error while reading file %s. The column %s is %s there, which cannot be read as %s.",
				file.Path, types.QuoteName(field.Name), types.SQLName(stored[at].DataType), types.SQLName(field.DataType))
		}
	}
	return bindings, nil
}

// conform returns nil unless to holds every value of from.
func conform(from, to types.DataType, caseSensitive bool) Conversion {
	a, b := from.Kind(), to.Kind()
	switch {
	case a == types.Null:
		return func(v *column.Vector, s *column.Scratch) *column.Vector { return column.Nulls(to, v.Len, s) }
	case a == b && a.IsNested():
		return conformNested(from, to, caseSensitive)
	case sameValues(from, to):
		return func(v *column.Vector, s *column.Scratch) *column.Vector { return v.WithType(to, s) }
	case a.IsIntegral() && a != types.Long && b == types.Double:
		return MapIntegers(to, func(value int64) float64 { return float64(value) })
	case a == types.Date && b == types.TimestampNTZ:
		return MapIntegers(to, func(days int64) int64 { return days * types.MicrosPerDay })
	case b == types.Decimal:
		return widenDecimal(from, to.(types.DecimalType))
	}
	return nil
}

// sameValues reports whether a vector of from is one of to as it stands.
func sameValues(from, to types.DataType) bool {
	a, b := from.Kind(), to.Kind()
	both := func(x, y types.Kind) bool { return (a == x || a == y) && (b == x || b == y) }
	return from == to || a.IsIntegral() && b.IsIntegral() && a <= b || a == types.Float && b == types.Double ||
		both(types.String, types.Binary) || both(types.Timestamp, types.TimestampNTZ) ||
		b == types.YearMonthInterval && (a == b || a == types.Integer) || b == types.DayTimeInterval && (a == b || a == types.Long)
}

// MapIntegers converts each integer to a value of the type to.
func MapIntegers[T int64 | float64](to types.DataType, convert func(int64) T) Conversion {
	return func(v *column.Vector, s *column.Scratch) *column.Vector {
		values := column.Alloc[T](s, v.Len)
		for i, value := range v.Int64s(s) {
			values[i] = convert(value)
		}
		return column.Of(to, values, v.Valid, s)
	}
}

// asDecimal returns the decimal type that holds all values of an integer or decimal type.
func asDecimal(t types.DataType) (types.DecimalType, bool) {
	if kind := t.Kind(); kind.IsIntegral() {
		return types.DecimalType{Precision: [...]int{3, 5, 10, 20}[kind-types.Byte]}, true
	}
	decimal, ok := t.(types.DecimalType)
	return decimal, ok
}

func widenDecimal(from types.DataType, to types.DecimalType) Conversion {
	narrow, ok := asDecimal(from)
	if !ok || to.Scale < narrow.Scale || to.Precision-to.Scale < narrow.Precision-narrow.Scale {
		return nil
	}
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(to.Scale-narrow.Scale)), nil)
	if column.ClassOf(to) == column.Ints {
		return MapIntegers(to, func(value int64) int64 { return value * factor.Int64() })
	}
	return func(v *column.Vector, s *column.Scratch) *column.Vector {
		values := column.Alloc[types.Int128](s, v.Len)
		for i, value := range v.Int128s(s) {
			values[i], _ = types.Int128OfBig(new(big.Int).Mul(value.Big(), factor))
		}
		return column.Of(to, values, v.Valid, s).Narrowed(s)
	}
}

func conformNested(from, to types.DataType, caseSensitive bool) Conversion {
	stored, wanted := types.Children(from), types.Children(to)
	children := make([]Binding, len(wanted))
	for i, child := range wanted {
		at := i
		if fields, ok := to.(*types.StructType); ok {
			at = FindField(from.(*types.StructType).Fields, fields.Fields[i].Name, caseSensitive)
		}
		if children[i].Position = at; at >= 0 {
			if children[i].Convert = conform(stored[at], child, caseSensitive); children[i].Convert == nil {
				return nil
			}
		}
	}
	return func(v *column.Vector, s *column.Scratch) *column.Vector {
		v = v.Flatten(s)
		conformed := s.Vector(v)
		conformed.Type, conformed.Children = to, s.Vectors(len(children))
		for i, child := range children {
			if child.Position < 0 {
				conformed.Children[i] = column.Nulls(wanted[i], v.Len, s)
			} else {
				conformed.Children[i] = child.Convert(v.Children[child.Position], s)
			}
		}
		return conformed
	}
}

// Unify returns the schema of files that each have their own: the input's, or else
// the columns of all files, or of the first unless merge is set. It sets each file's bindings.
func Unify(input Input, format string, merge bool, file func(i int) (*types.StructType, *[]Binding)) (*types.StructType, error) {
	schema := input.Schema
	for i := 0; input.Schema == nil && i < len(input.Files) && (merge || i == 0); i++ {
		own, _ := file(i)
		if schema == nil || types.Identical(schema, own) {
			schema = own
			continue
		}
		wider, ok := mergeTypes(schema, own, input.Settings.CaseSensitive).(*types.StructType)
		if !ok {
			return nil, sqlerr.New("CANNOT_MERGE_SCHEMAS", "Failed merging schemas: %s has %s, but the files before it have %s.",
				input.Files[i].Path, own.SimpleString(), schema.SimpleString())
		}
		schema = wider
	}
	if schema == nil {
		return nil, CannotInfer(format)
	}
	for i, stored := range input.Files {
		own, bindings := file(i)
		var err error
		if *bindings, err = bind(stored, own.Fields, schema.Fields, input.Settings.CaseSensitive); err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// mergeTypes returns a type that holds every value of both, or nil.
func mergeTypes(a, b types.DataType, caseSensitive bool) types.DataType {
	switch {
	case a.Kind() == b.Kind() && a.Kind().IsNested():
		return mergeNested(a, b, caseSensitive)
	case a == b || b == types.Null:
		return a
	case a == types.Null:
		return b
	case !a.Kind().IsNumeric() || !b.Kind().IsNumeric():
		return nil
	}
	common, ok := types.Common(a, b)
	if !ok || conform(a, common, caseSensitive) == nil || conform(b, common, caseSensitive) == nil {
		return nil
	}
	return common
}

func mergeNested(a, b types.DataType, caseSensitive bool) types.DataType {
	if first, ok := a.(*types.StructType); ok {
		fields := slices.Clone(first.Fields)
		for _, field := range b.(*types.StructType).Fields {
			at := FindField(first.Fields, field.Name, caseSensitive)
			if at < 0 {
				fields = append(fields, field)
			} else if fields[at].DataType = mergeTypes(fields[at].DataType, field.DataType, caseSensitive); fields[at].DataType == nil {
				return nil
			}
		}
		return &types.StructType{Fields: fields}
	}
	children := types.Children(a)
	for i, child := range types.Children(b) {
		if children[i] = mergeTypes(children[i], child, caseSensitive); children[i] == nil {
			return nil
		}
	}
	if a.Kind() == types.Array {
		return &types.ArrayType{Element: children[0], ContainsNull: true}
	}
	return &types.MapType{Key: children[0], Value: children[1], ValueContainsNull: true}
}
