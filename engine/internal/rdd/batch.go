package rdd

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
)

// batch is some elements of a partition: in one field or, for pairs, perhaps in two. It is never empty.
type batch struct {
	rows   int
	fields []field
}

// emitter takes a batch, and may change it. It may keep the batch's values, but not its vectors.
type emitter = func(*batch) error

// source pushes rows to emit, and stops at its first error.
type source = func(emit emitter) error

// reader is the source of each partition of an RDD.
type reader = func(t *task, partition int, emit emitter) error

// field holds values as Go objects, as a column, or as both. Either is made from the other when it is needed.
type field struct {
	of *objects.Type
	// values has no Type until it is built. Nothing writes to its elements.
	values objects.Slice
	vector *column.Vector
	// selected, if not nil, lists the rows of values and vector that belong to the field. It is borrowed.
	selected []int32
	// shared says that what the values refer to is kept elsewhere, and must be copied for a user's func.
	shared bool
}

func fieldOf(values objects.Slice) field { return field{of: values.Type, values: values} }

func batchOf(columns ...objects.Slice) *batch {
	b := &batch{rows: columns[0].Len, fields: make([]field, len(columns))}
	for i, values := range columns {
		b.fields[i] = fieldOf(values)
	}
	return b
}

func (b *batch) sharedIf(shared bool) *batch {
	for i := range b.fields {
		b.fields[i].shared = shared
	}
	return b
}

// objects returns the values, which only the engine may see.
func (f *field) objects(t *task) objects.Slice {
	switch {
	case f.values.Type == nil:
		t.scratch.Reset()
		f.values = decode(f.of, f.column(&t.scratch))
		f.vector = nil
	case f.selected != nil:
		f.values, f.vector, f.selected = f.values.Take(f.selected), nil, nil
	}
	return f.values
}

// owned returns values that a user's func may change.
func (f *field) owned(t *task) objects.Slice {
	if f.objects(t); f.shared {
		f.values, f.shared = f.values.Clone(), false
	}
	if f.of.Mutable() {
		f.vector = nil
	}
	return f.values
}

// column returns a vector that is valid until s is reset. The type must be columnar.
func (f *field) column(s *column.Scratch) *column.Vector {
	switch {
	case f.vector == nil && f.selected != nil:
		f.values, f.selected = f.values.Take(f.selected), nil
		fallthrough
	case f.vector == nil:
		f.vector = encode(f.values, s)
	case f.selected != nil:
		f.vector, f.values, f.selected = f.vector.Take(f.selected, s), objects.Slice{}, nil
	}
	return f.vector
}

// take returns the given rows, which it borrows.
func (f field) take(rows []int32, s *column.Scratch) field {
	if f.selected != nil {
		composed := column.Alloc[int32](s, len(rows))
		for i, row := range rows {
			composed[i] = f.selected[row]
		}
		rows = composed
	}
	f.selected = rows
	return f
}

func (b *batch) take(rows []int32, s *column.Scratch) *batch {
	taken := &batch{rows: len(rows), fields: make([]field, len(b.fields))}
	for i, f := range b.fields {
		taken.fields[i] = f.take(rows, s)
	}
	return taken
}

func (b *batch) cut(from, to int, s *column.Scratch) *batch {
	part := &batch{rows: to - from, fields: make([]field, len(b.fields))}
	for i, f := range b.fields {
		if f.selected != nil {
			f.selected = f.selected[from:to]
		}
		if f.selected == nil && f.values.Type != nil {
			f.values = f.values.Cut(from, to)
		}
		if f.selected == nil && f.vector != nil {
			f.vector = f.vector.Slice(from, to, s)
		}
		part.fields[i] = f
	}
	return part
}

// whole returns the elements as one field.
func (b *batch) whole(t *task, element *objects.Type) *field {
	if len(b.fields) == 2 {
		pairs := fieldOf(element.Make(b.rows))
		for i := range b.fields {
			pairs.values.SetField(i, b.fields[i].objects(t))
			pairs.shared = pairs.shared || b.fields[i].shared
		}
		b.fields = []field{pairs}
	}
	return &b.fields[0]
}

// split returns the keys and the values of pairs.
func (b *batch) split(t *task) (keys, values *field) {
	if len(b.fields) == 1 {
		pairs, shared := b.fields[0].objects(t), b.fields[0].shared
		b.fields = batchOf(pairs.Field(0), pairs.Field(1)).sharedIf(shared).fields
	}
	return &b.fields[0], &b.fields[1]
}

// Part names what a func is given of each element.
type Part uint8

// The parts. A func of Both takes a key and a value.
const (
	Whole Part = iota
	Both
	Keys
	Values
)

func (b *batch) parts(t *task, part Part, element *objects.Type) []*field {
	if part == Whole {
		return []*field{b.whole(t, element)}
	}
	keys, values := b.split(t)
	return [...][]*field{Both: {keys, values}, Keys: {keys}, Values: {values}}[part]
}

// columns returns all the fields as Go objects, and whether any is shared.
func (b *batch) columns(t *task) (columns []objects.Slice, shared bool) {
	for i := range b.fields {
		columns, shared = append(columns, b.fields[i].objects(t)), shared || b.fields[i].shared
	}
	return columns, shared
}

func bytesOf(columns []objects.Slice) (bytes int64) {
	for _, values := range columns {
		bytes += values.Bytes()
	}
	return bytes
}
