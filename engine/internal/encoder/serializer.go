package encoder

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Serializer makes vectors of the values of one Go type, a column at a time. It may be used from several goroutines.
type Serializer struct {
	encoding
	goType   reflect.Type
	schema   *types.StructType
	dataType types.DataType
}

// NewSerializer fails for a type that has no column type.
func NewSerializer(t reflect.Type) (*Serializer, error) {
	schema, err := SchemaOf(t)
	if err != nil {
		return nil, err
	}
	dataType, _ := TypeOf(t)
	return &Serializer{encoding: newEncoding(t, dataType, Place{Column: "input[0, " + t.String() + "]"}), goType: t, schema: schema, dataType: dataType}, nil
}

// NewRowSerializer takes Rows, whose type does not say what their columns are. A Date starts a timestamp in zone.
func NewRowSerializer(schema *types.StructType, zone *time.Location) *Serializer {
	tree := step("named_struct", "")
	for i, field := range schema.Fields {
		column := step("validateexternaltype", field.DataType.SimpleString(), leaf(fmt.Sprintf("input[0, %s].Get(%d)", rowType, i)))
		if !field.Nullable {
			column = step("assertnotnull", "", column)
		}
		tree.Args = append(tree.Args, column.labelled(field.Name))
	}
	return &Serializer{goType: rowType, schema: schema, dataType: schema, encoding: encoding{tree: tree, encode: func(from source, _ *column.Scratch) (*column.Vector, error) {
		builder, values := column.NewBuilder(schema), &Encoder{TimeZone: zone}
		for row := range from.rows {
			if err := values.Append(builder, schema, false, reflect.NewAt(rowType, from.at(row))); err != nil {
				return nil, err
			}
		}
		return builder.Vector(), nil
	}}}
}

// Schema is SchemaOf the Go type. The caller must not change it.
func (z *Serializer) Schema() *types.StructType { return z.schema }

// Type is TypeOf the Go type.
func (z *Serializer) Type() types.DataType { return z.dataType }

// Tree describes the steps. Its Args make the columns.
func (z *Serializer) Tree() *Tree {
	switch {
	case !IsRecord(z.goType):
		return step("named_struct", "", z.tree.labelled(valueColumn))
	case z.goType.Kind() == reflect.Pointer:
		return z.tree.Args[0]
	}
	return z.tree
}

// Vector encodes a slice of values as their TypeOf. The result lives in s, and shares the values' strings.
func (z *Serializer) Vector(values reflect.Value, s *column.Scratch) (_ *column.Vector, err error) {
	defer column.RecoverElements(&err)
	return z.encode(sourceOf(values), s)
}

// Rows is Vector for the structs of Schema, none of which is NULL.
func (z *Serializer) Rows(values reflect.Value, s *column.Scratch) (*column.Vector, error) {
	v, err := z.Vector(values, s)
	switch {
	case err != nil:
		return nil, err
	case !IsRecord(z.goType):
		return &column.Vector{Type: z.schema, Len: v.Len, Children: []*column.Vector{v}}, nil
	case hasNulls(v):
		return nil, errNilRow()
	}
	return v, nil
}

func errNilRow() error {
	return sqlerr.New("NOT_NULL_ASSERT_VIOLATION", "A whole row is nil, and only a column can be NULL. Leave it out, or put the pointer in a struct.")
}

// source says where the Go value of each of some rows is: evenly spaced from base, or else where pointers say.
type source struct {
	rows           int
	base           unsafe.Pointer
	stride, offset int
	pointers       []unsafe.Pointer
}

func sourceOf(slice reflect.Value) source {
	return source{rows: slice.Len(), base: slice.UnsafePointer(), stride: int(slice.Type().Elem().Size())}
}

func pointedToBy(pointers []unsafe.Pointer) source {
	return source{rows: len(pointers), pointers: pointers}
}

func (from *source) at(row int) unsafe.Pointer {
	if from.pointers != nil {
		return unsafe.Add(from.pointers[row], from.offset)
	}
	return unsafe.Add(from.base, row*from.stride+from.offset)
}

// present returns the rows of pointers, slices or maps that are not nil, or nil for all.
func (from *source) present(s *column.Scratch) (valid column.Bitmap) {
	for row := range from.rows {
		if *(*unsafe.Pointer)(from.at(row)) != nil {
			continue
		}
		if valid == nil {
			valid = s.Bitmap(from.rows, true)
		}
		valid.Clear(row)
	}
	return valid
}

type encode func(from source, s *column.Scratch) (*column.Vector, error)

type encoding struct {
	encode encode
	tree   *Tree
}

// newEncoding takes a Go type and its TypeOf.
func newEncoding(t reflect.Type, to types.DataType, at Place) encoding {
	switch {
	case t.Kind() == reflect.Pointer:
		return encodePointers(newEncoding(t.Elem(), to, at))
	case to.Kind() == types.Struct:
		return encodeFields(t, to.(*types.StructType), at)
	case to.Kind() == types.Array:
		return encodeElements(t, to.(*types.ArrayType), at)
	case to.Kind() == types.Map:
		return encodeEntries(t, to.(*types.MapType), at)
	}
	return encoding{encodeAtomic(t, to, at), step("copy", t.String()+" to "+to.SimpleString(), at.read())}
}

func encodePointers(pointee encoding) encoding {
	return encoding{tree: step("unwrapoption", "", pointee.tree), encode: func(from source, s *column.Scratch) (*column.Vector, error) {
		pointers, positions := make([]unsafe.Pointer, 0, from.rows), column.Alloc[int32](s, from.rows)
		for row := range positions {
			if pointer := *(*unsafe.Pointer)(from.at(row)); pointer != nil {
				positions[row], pointers = int32(len(pointers)), append(pointers, pointer)
			} else {
				positions[row] = -1
			}
		}
		v, err := pointee.encode(pointedToBy(pointers), s)
		if err != nil || len(pointers) == from.rows {
			return v, err
		}
		return v.TakeOrNull(positions, s).Flatten(s), nil
	}}
}

func encodeFields(t reflect.Type, schema *types.StructType, at Place) encoding {
	fields := fieldsOf(t)
	parts, tree := make([]encoding, len(fields)), step("named_struct", "")
	for i, field := range fields {
		name := t.Field(field.Index[0]).Name
		parts[i] = newEncoding(field.Type, schema.Fields[i].DataType, at.inside(name, name))
		tree.Args = append(tree.Args, parts[i].tree.labelled(field.Name))
	}
	return encoding{tree: tree, encode: func(from source, s *column.Scratch) (_ *column.Vector, err error) {
		v := s.Vector(&column.Vector{Type: schema, Len: from.rows, Children: s.Vectors(len(parts))})
		for i, part := range parts {
			field := from
			field.offset += int(fields[i].Offset)
			if v.Children[i], err = part.encode(field, s); err != nil {
				return nil, err
			}
		}
		return v, nil
	}}
}

// newLists returns a vector with no children yet, and how many elements those are to have.
func newLists(t types.DataType, rows int, length func(row int) int, s *column.Scratch) (v *column.Vector, elements int) {
	spans := column.Alloc[column.Span](s, rows)
	for row := range spans {
		spans[row] = column.Span{Start: int32(elements), Len: int32(column.ElementCount(length(row)))}
		elements = column.ElementCount(elements + int(spans[row].Len))
	}
	return s.Vector(&column.Vector{Type: t, Len: rows, Spans: spans}), elements
}

func encodeElements(t reflect.Type, to *types.ArrayType, at Place) encoding {
	element, size := newEncoding(t.Elem(), to.Element, at.part("[]")), int(t.Elem().Size())
	isSlice := t.Kind() == reflect.Slice
	header := func(value unsafe.Pointer) sliceHeader {
		if isSlice {
			return *(*sliceHeader)(value)
		}
		return sliceHeader{data: value, len: t.Len()}
	}
	return encoding{tree: step("mapobjects", to.SimpleString(), element.tree), encode: func(from source, s *column.Scratch) (*column.Vector, error) {
		v, count := newLists(to, from.rows, func(row int) int { return header(from.at(row)).len }, s)
		if isSlice {
			v.Valid = from.present(s)
		}
		pointers := make([]unsafe.Pointer, 0, count)
		for row := range from.rows {
			list := header(from.at(row))
			for i := range list.len {
				pointers = append(pointers, unsafe.Add(list.data, i*size))
			}
		}
		elements, err := element.encode(pointedToBy(pointers), s)
		v.Children = []*column.Vector{elements}
		return v, err
	}}
}

func encodeEntries(t reflect.Type, to *types.MapType, at Place) encoding {
	key, value := newEncoding(t.Key(), to.Key, at.part(" key")), newEncoding(t.Elem(), to.Value, at.part(" value"))
	tree := step("externalmaptocatalyst", to.SimpleString(), key.tree, value.tree)
	return encoding{tree: tree, encode: func(from source, s *column.Scratch) (_ *column.Vector, err error) {
		mapAt := func(row int) reflect.Value { return reflect.NewAt(t, from.at(row)).Elem() }
		v, count := newLists(to, from.rows, func(row int) int { return mapAt(row).Len() }, s)
		v.Valid, v.Children = from.present(s), s.Vectors(2)
		keys, values := reflect.MakeSlice(reflect.SliceOf(t.Key()), count, count), reflect.MakeSlice(reflect.SliceOf(t.Elem()), count, count)
		var entry reflect.MapIter
		for row, span := range v.Spans {
			entry.Reset(mapAt(row))
			for i := int(span.Start); i < int(span.Start+span.Len) && entry.Next(); i++ {
				keys.Index(i).SetIterKey(&entry)
				values.Index(i).SetIterValue(&entry)
			}
		}
		if v.Children[0], err = key.encode(sourceOf(keys), s); err != nil {
			return nil, err
		}
		if hasNulls(v.Children[0]) {
			return nil, at.refusal(sqlerr.New("NULL_MAP_KEY", "A map's key cannot be nil."))
		}
		if v.Children[1], err = value.encode(sourceOf(values), s); err != nil {
			return nil, err
		}
		sortEntries(v, s)
		return v, nil
	}}
}

// sortEntries orders each map by its keys, since Go's own order changes from run to run.
func sortEntries(maps *column.Vector, s *column.Scratch) {
	keys := maps.Children[0]
	order, compare := s.Sequence(0, keys.Len), column.Comparer(keys, keys)
	for _, span := range maps.Spans {
		slices.SortFunc(order[span.Start:span.Start+span.Len], func(a, b int32) int { return compare(int(a), int(b)) })
	}
	maps.Children = column.TakeAll(maps.Children, order, s)
}

// refusal says which field a value was in that no column can hold.
func (p Place) refusal(err error) error {
	if p.Field == "" {
		return err
	}
	return within(err, "Field "+p.Field)
}
