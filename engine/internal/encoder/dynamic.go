package encoder

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/types"
)

// NaturalType gives the Go type that a Row holds the values of a column in.
func NaturalType(t types.DataType) reflect.Type {
	return reflect.TypeOf([...]any{
		types.Null: new(any), types.Boolean: false, types.Byte: int8(0), types.Short: int16(0), types.Integer: int32(0), types.Long: int64(0),
		types.Float: float32(0), types.Double: float64(0), types.String: "", types.Binary: []byte(nil),
		types.Date: values.Date{}, types.Timestamp: time.Time{}, types.TimestampNTZ: time.Time{}, types.Decimal: values.Decimal{},
		types.CalendarInterval: types.Interval{}, types.YearMonthInterval: types.Interval{}, types.DayTimeInterval: time.Duration(0),
		types.Array: []any(nil), types.Map: map[any]any(nil), types.Struct: values.Row{},
	}[t.Kind()])
}

// emptyInterface is the layout of an any.
type emptyInterface struct{ dynamicType, data unsafe.Pointer }

// boxed fills each any with a pointer into one slice of the values, where Go would allocate for every one.
func (d decoders) boxed(from types.DataType, at Place) (decoder, error) {
	t := NaturalType(from)
	inner, err := d.present(from, t, at)
	zero, slice := reflect.Zero(t).Interface(), reflect.SliceOf(t)
	dynamicType, isOwnPointer := (*emptyInterface)(unsafe.Pointer(&zero)).dynamicType, t.Kind() == reflect.Map
	return decoder{tree: step("box", "", inner.tree), decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		decoded, err := inner.intoNew(slice, v, s)
		boxes := slotsOf(decoded)
		for row := range v.Len {
			data := boxes.at(row)
			if isOwnPointer {
				data = *(*unsafe.Pointer)(data)
			}
			*(*emptyInterface)(to.at(row)) = emptyInterface{dynamicType, data}
		}
		return err
	}}, err
}

func (d decoders) row(schema *types.StructType, at Place) (_ decoder, err error) {
	width := len(schema.Fields)
	parts, tree := make([]decoder, width), step("createexternalrow", "")
	for i, field := range schema.Fields {
		if parts[i], err = d.nullable(field.DataType, reflect.TypeFor[any](), at.inside(field.Name, field.Name)); err != nil {
			return decoder{}, err
		}
		tree.Args = append(tree.Args, parts[i].tree.labelled(field.Name))
	}
	return decoder{tree: tree, decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		v = v.Flatten(s)
		cells := make([]any, v.Len*width)
		for i, part := range parts {
			if err := part.decode(v.Children[i], slots{base: unsafe.Pointer(&cells[i]), stride: width * int(unsafe.Sizeof(cells[i]))}, s); err != nil {
				return err
			}
		}
		for row := range v.Len {
			*(*values.Row)(to.at(row)) = values.NewRow(schema, cells[row*width:(row+1)*width:(row+1)*width])
		}
		return nil
	}}, nil
}

// makeHashable puts a pointer in place of each any that Go cannot hash. It reports whether all the keys can be hashed then.
func makeHashable(keys reflect.Value) bool {
	if boxed, ok := keys.Interface().([]any); ok {
		for i, key := range boxed {
			switch key := key.(type) {
			case []byte:
				boxed[i] = &key
			case []any:
				boxed[i] = &key
			case values.Row:
				boxed[i] = &key
			}
		}
	}
	for i := range keys.Len() {
		if !keys.Index(i).Comparable() {
			return false
		}
	}
	return true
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
