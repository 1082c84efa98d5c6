package encoder

import (
	"cmp"
	"reflect"
	"time"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// decode stores each row of v in its slot, which holds a zero value. What the
// values of one call point to is allocated together.
type decode func(v *column.Vector, to slots, s *column.Scratch) error

type decoder struct {
	decode decode
	tree   *Tree
}

type decoders struct{ zone *time.Location }

func hasNulls(v *column.Vector) bool { return v.Valid != nil && v.Valid.Count(v.Len) < v.Len }

func (p Place) read() *Tree { return leaf(cmp.Or(p.Column, p.Field)) }

func (d decoders) nullable(from types.DataType, t reflect.Type, at Place) (decoder, error) {
	present := decoder{tree: at.read(), decode: func(*column.Vector, slots, *column.Scratch) error { return nil }}
	if from != types.Null {
		var err error
		if present, err = d.present(from, t, at); err != nil {
			return decoder{}, err
		}
	}
	if !HoldsNull(t) {
		return decoder{tree: step("assertnotnull", "", present.tree), decode: func(v *column.Vector, to slots, s *column.Scratch) error {
			if hasNulls(v) {
				return at.NullError(t)
			}
			return present.decode(v, to, s)
		}}, nil
	}
	return decoder{tree: present.tree, decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		if hasNulls(v) {
			if to.rows = v.Valid.Selection(v.Len, s); len(to.rows) == 0 {
				return nil
			}
			v = v.Take(to.rows, s)
		}
		return present.decode(v, to, s)
	}}, nil
}

// present decodes values that are not NULL.
func (d decoders) present(from types.DataType, t reflect.Type, at Place) (decoder, error) {
	if to := atomicType(t); to != nil {
		decode, name := d.atomic(from, to, t, at), "upcast"
		if decode == nil {
			return decoder{}, cannotUpCast(from, t, at)
		} else if from.Kind() == to.Kind() {
			name = "copy"
		}
		return decoder{decode, step(name, from.SimpleString()+" to "+t.String(), at.read())}, nil
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return d.pointer(from, t, at)
	case kind == reflect.Interface:
		return d.boxed(from, at)
	case t == rowType && from.Kind() == types.Struct:
		return d.row(from.(*types.StructType), at)
	case kind == reflect.Struct && from.Kind() == types.Struct:
		return d.fields(from.(*types.StructType), t, at)
	case (kind == reflect.Slice || kind == reflect.Array) && from.Kind() == types.Array:
		return d.elements(from.(*types.ArrayType), t, at)
	case kind == reflect.Map && from.Kind() == types.Map:
		return d.entries(from.(*types.MapType), t, at)
	}
	return decoder{}, cannotUpCast(from, t, at)
}

func cannotUpCast(from types.DataType, t reflect.Type, at Place) error {
	cure := "Cast the column, or choose a type that holds all of its values."
	if from == types.String {
		cure = "Cast the column or, if it comes from a CSV file, read that with a schema or inferSchema."
	}
	return sqlerr.New("CANNOT_UP_CAST_DATATYPE", "Cannot up cast %s from %s to %s. %s", at, from.SimpleString(), t, cure)
}

// intoNew decodes v into a new slice of that type.
func (d decoder) intoNew(slice reflect.Type, v *column.Vector, s *column.Scratch) (reflect.Value, error) {
	values := reflect.MakeSlice(slice, v.Len, v.Len)
	if v.Len == 0 {
		return values, nil
	}
	return values, d.decode(v, slotsOf(values), s)
}

func (d decoders) pointer(from types.DataType, t reflect.Type, at Place) (decoder, error) {
	pointee, err := d.present(from, t.Elem(), at)
	slice := reflect.SliceOf(t.Elem())
	return decoder{tree: step("wrapoption", t.String(), pointee.tree), decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		values, err := pointee.intoNew(slice, v, s)
		pointees := slotsOf(values)
		for row := range v.Len {
			*(*unsafe.Pointer)(to.at(row)) = pointees.at(row)
		}
		return err
	}}, err
}

func (d decoders) fields(schema *types.StructType, t reflect.Type, at Place) (decoder, error) {
	fields, err := MatchFields(schema, t, at)
	if err != nil {
		return decoder{}, err
	}
	parts, tree := make([]decoder, len(fields)), step("newInstance", t.String())
	for i, field := range fields {
		if field.Column == Promoted {
			parts[i], err = d.present(schema, field.Type, field.Place)
		} else {
			parts[i], err = d.nullable(schema.Fields[field.Column].DataType, field.Type, field.Place)
		}
		if err != nil {
			return decoder{}, err
		}
		tree.Args = append(tree.Args, parts[i].tree.labelled(t.Field(field.Index[0]).Name))
	}
	return decoder{tree: tree, decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		v = v.Flatten(s)
		for i := range fields {
			source := v
			if fields[i].Column != Promoted {
				source = v.Children[fields[i].Column]
			}
			if err := parts[i].decode(source, to.field(fields[i].Offset), s); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (d decoders) elements(from *types.ArrayType, t reflect.Type, at Place) (decoder, error) {
	element, err := d.nullable(from.Element, t.Elem(), at.part("[]"))
	slice := reflect.SliceOf(t.Elem())
	return decoder{tree: step("mapobjects", t.String(), element.tree), decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		v = v.Packed(s)
		values, err := element.intoNew(slice, v.Children[0], s)
		if err != nil {
			return err
		}
		elements := slotsOf(values)
		for row, span := range v.Spans {
			start, length := int(span.Start), int(span.Len)
			switch {
			case t.Kind() == reflect.Slice && length == 0:
				*(*sliceHeader)(to.at(row)) = sliceHeader{data: elements.base}
			case t.Kind() == reflect.Slice:
				*(*sliceHeader)(to.at(row)) = sliceHeader{elements.at(start), length, length}
			case length != t.Len():
				return sqlerr.New("VALUE_OUT_OF_BOUNDS", "%s is a %s, but the array has %d elements. Make it a slice.", at, t, length)
			case length > 0:
				reflect.NewAt(t, to.at(row)).Elem().Set(reflect.NewAt(t, elements.at(start)).Elem())
			}
		}
		return nil
	}}, err
}

func (d decoders) entries(from *types.MapType, t reflect.Type, at Place) (decoder, error) {
	key, err := d.nullable(from.Key, t.Key(), at.part(" key"))
	if err != nil {
		return decoder{}, err
	}
	value, err := d.nullable(from.Value, t.Elem(), at.part(" value"))
	keySlice, valueSlice := reflect.SliceOf(t.Key()), reflect.SliceOf(t.Elem())
	mayBeUnhashable := t.Key().Kind() != reflect.Pointer && atomicType(t.Key()) == nil
	tree := step("catalysttoexternalmap", t.String(), key.tree, value.tree)
	return decoder{tree: tree, decode: func(v *column.Vector, to slots, s *column.Scratch) error {
		v = v.Packed(s)
		keys, err := key.intoNew(keySlice, v.Children[0], s)
		if err != nil {
			return err
		}
		values, err := value.intoNew(valueSlice, v.Children[1], s)
		if err != nil {
			return err
		}
		if mayBeUnhashable && !makeHashable(keys) {
			return cannotUpCast(from, t, at)
		}
		for row, span := range v.Spans {
			entries := reflect.MakeMapWithSize(t, int(span.Len))
			for i := int(span.Start); i < int(span.Start+span.Len); i++ {
				entries.SetMapIndex(keys.Index(i), values.Index(i))
			}
			*(*unsafe.Pointer)(to.at(row)) = entries.UnsafePointer()
		}
		return nil
	}}, err
}
