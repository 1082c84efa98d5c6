package encoder

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Deserializer makes Go values of one type from vectors of one type, a column at a time.
// It may be used from several goroutines.
type Deserializer struct {
	decoder
	slice reflect.Type
	// row is the schema of the batches that Append takes.
	row *types.StructType
}

// NewDeserializer fails unless the Go type t holds every value of from. Errors call the value path.
func NewDeserializer(from types.DataType, t reflect.Type, path string, zone *time.Location) (*Deserializer, error) {
	if err := checkReadable(t); err != nil {
		return nil, err
	}
	d, err := decoders{zone}.nullable(Clone(from), t, Place{Field: path})
	return &Deserializer{decoder: d, slice: reflect.SliceOf(t)}, err
}

// NewRowDeserializer matches columns with the fields of a struct by name. Any other type but Row takes the only column.
func NewRowDeserializer(schema *types.StructType, t reflect.Type, zone *time.Location) (*Deserializer, error) {
	if err := checkReadable(t); err != nil {
		return nil, err
	}
	schema = Clone(schema).(*types.StructType)
	if IsRecord(t) {
		d, err := decoders{zone}.present(schema, t, Place{})
		return &Deserializer{decoder: d, slice: reflect.SliceOf(t), row: schema}, err
	}
	if len(schema.Fields) != 1 {
		return nil, sqlerr.New("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
			"A %s holds one column, but there are %d. Select one, or use a struct.", t, len(schema.Fields))
	}
	only := schema.Fields[0]
	d, err := decoders{zone}.nullable(only.DataType, t, Place{Field: only.Name, Column: only.Name})
	decode := d.decode
	d.decode = func(v *column.Vector, to slots, s *column.Scratch) error { return decode(v.Children[0], to, s) }
	return &Deserializer{decoder: d, slice: reflect.SliceOf(t), row: schema}, err
}

// Tree describes the steps.
func (d *Deserializer) Tree() *Tree { return d.tree }

// Slice returns a new slice of v's values.
func (d *Deserializer) Slice(v *column.Vector) (reflect.Value, error) {
	return d.SliceIn(nil, v)
}

// Rows returns a new slice of the rows of a dense batch.
func (d *Deserializer) Rows(batch *column.Batch) (reflect.Value, error) {
	return d.RowsIn(nil, batch)
}

// Recycler hands out one slice again and again, which spares the collector a slice for each batch. The zero value is ready.
type Recycler struct{ slice reflect.Value }

// Take returns a slice of that many zero values, in place of the last. A nil Recycler makes a new one.
func (r *Recycler) Take(slice reflect.Type, length int) reflect.Value {
	switch {
	case r == nil:
		return reflect.MakeSlice(slice, length, length)
	case !r.slice.IsValid() || r.slice.Len() < length:
		r.slice = reflect.MakeSlice(slice, length, length)
		return r.slice
	}
	values := r.slice.Slice(0, length)
	values.Clear()
	return values
}

// SliceIn is Slice with the memory of a Recycler.
func (d *Deserializer) SliceIn(r *Recycler, v *column.Vector) (reflect.Value, error) {
	values := r.Take(d.slice, v.Len)
	return values, d.fill(values, v)
}

// RowsIn is Rows with the memory of a Recycler.
func (d *Deserializer) RowsIn(r *Recycler, batch *column.Batch) (reflect.Value, error) {
	return d.SliceIn(r, d.vectorOf(batch))
}

// Append adds the rows of a dense batch to a settable slice whose spare capacity is zeroed.
func (d *Deserializer) Append(slice reflect.Value, batch *column.Batch) error {
	start := slice.Len()
	if slice.Cap() < start+batch.Rows {
		slice.Grow(max(batch.Rows, start))
	}
	slice.SetLen(start + batch.Rows)
	return d.fill(slice.Slice(start, slice.Len()), d.vectorOf(batch))
}

func (d *Deserializer) vectorOf(batch *column.Batch) *column.Vector {
	return &column.Vector{Type: d.row, Len: batch.Rows, Children: batch.Columns}
}

var idleScratches = sync.Pool{New: func() any { return new(column.Scratch) }}

// fill works on a batch's worth of rows at a time, so that each field finds its structs still in the cache.
func (d *Deserializer) fill(values reflect.Value, v *column.Vector) error {
	s := idleScratches.Get().(*column.Scratch)
	defer idleScratches.Put(s)
	to := slotsOf(values)
	for from := 0; from < v.Len; from += column.BatchRows {
		s.Reset()
		part := v.Slice(from, min(from+column.BatchRows, v.Len), s)
		if err := d.decode(part, slots{base: to.at(from), stride: to.stride}, s); err != nil {
			return err
		}
	}
	return nil
}

// slots says where the Go value of each row is.
type slots struct {
	base   unsafe.Pointer
	stride int
	// rows, if not nil, has the slot of each row.
	rows []int32
}

func slotsOf(slice reflect.Value) slots {
	return slots{base: slice.UnsafePointer(), stride: int(slice.Type().Elem().Size())}
}

func (s slots) at(row int) unsafe.Pointer {
	if s.rows != nil {
		row = int(s.rows[row])
	}
	return unsafe.Add(s.base, row*s.stride)
}

func (s slots) field(offset uintptr) slots {
	s.base = unsafe.Add(s.base, offset)
	return s
}

// Place names a value in errors.
type Place struct {
	// Field is the way to it in Go, and Column that in the row.
	Field, Column string
}

func (p Place) String() string {
	if p.Column == "" || p.Column == p.Field {
		return p.Field
	}
	return fmt.Sprintf("%s (the column %s)", p.Field, types.QuoteName(p.Column))
}

func (p Place) inside(field, column string) Place {
	return Place{Field: strings.TrimPrefix(p.Field+"."+field, "."), Column: strings.TrimPrefix(p.Column+"."+column, ".")}
}

func (p Place) part(suffix string) Place {
	return Place{Field: p.Field + suffix, Column: p.Column + suffix}
}

// NullError says that a NULL reached a Go type that cannot hold it.
func (p Place) NullError(t reflect.Type) *sqlerr.Error {
	return sqlerr.New("NOT_NULL_ASSERT_VIOLATION", "NULL value appeared in non-nullable field: %s, of type %s. "+
		"Make it a *%[2]s, filter with IsNotNull, or fill with Na().Fill.", p, t)
}

// Promoted is the Column of an embedded struct that has no column of its own, and whose fields take its neighbours.
const Promoted = -1

// Field is a field of a struct, under its column's name, and the position of the column that fills it.
type Field struct {
	reflect.StructField
	Column int
	Place  Place
}

// MatchFields finds the column for each field of the struct t, which lies at a place.
func MatchFields(schema *types.StructType, t reflect.Type, at Place) ([]Field, error) {
	names, fields := schema.FieldNames(), fieldsOf(t)
	byPosition := isPair(t) && len(names) == 2 && (matchName("Key", names) == nil || matchName("Value", names) == nil)
	matched := make([]Field, len(fields))
	for i, field := range fields {
		goName, matches := t.Field(field.Index[0]).Name, matchName(field.Name, names)
		if byPosition {
			matches = []int{i}
		}
		switch path := at.inside(goName, "").Field; {
		case len(matches) == 0 && field.Anonymous && IsRecord(field.Type):
			matched[i] = Field{field, Promoted, Place{Field: path, Column: at.Column}}
		case len(matches) == 0:
			return nil, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "No column matches the field %s, named %s. The columns are [%s]. "+
				"Name its column with a tag `spark:\"name\"`, leave it out with `spark:\"-\"`, or add the column with WithColumn.",
				path, types.QuoteName(field.Name), strings.Join(names, ", "))
		case len(matches) > 1:
			return nil, sqlerr.New("AMBIGUOUS_REFERENCE", "The field %s matches both %s and %s. Drop or rename one.",
				path, types.QuoteName(names[matches[0]]), types.QuoteName(names[matches[1]]))
		default:
			matched[i] = Field{field, matches[0], at.inside(goName, names[matches[0]])}
		}
	}
	return matched, nil
}

// isPair reports whether t is the API's Pair which, like a tuple in Spark, can take any two columns.
func isPair(t reflect.Type) bool {
	return t.PkgPath() == "gospark/engine" && strings.HasPrefix(t.Name(), "Pair[")
}

// ColumnsRead lists in order the positions of the columns that rows of type t are made of. It fails as NewRowDeserializer does.
func ColumnsRead(schema *types.StructType, t reflect.Type) ([]int, error) {
	if _, err := NewRowDeserializer(schema, t, time.UTC); err != nil {
		return nil, err
	}
	read := columnsRead(schema, t)
	slices.Sort(read)
	return slices.Compact(read), nil
}

func columnsRead(schema *types.StructType, t reflect.Type) (read []int) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !IsRecord(t) || t == rowType {
		for i := range schema.Fields {
			read = append(read, i)
		}
		return read
	}
	fields, _ := MatchFields(schema, t, Place{})
	for _, field := range fields {
		if field.Column == Promoted {
			read = append(read, columnsRead(schema, field.Type)...)
		} else {
			read = append(read, field.Column)
		}
	}
	return read
}
