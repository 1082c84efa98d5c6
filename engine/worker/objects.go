package worker

import (
	"reflect"

	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/typed"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// schemaOf gives the first of some columns their names.
func schemaOf(names []string, columns []*column.Vector) *types.StructType {
	schema := new(types.StructType)
	for i, name := range names {
		schema.Fields = append(schema.Fields, types.StructField{Name: name, DataType: columns[i].Type, Nullable: true})
	}
	return schema
}

// apply runs the func of a typed method.
func (r *run) apply(f *typed.Func) error {
	results, err := f.Result().(typed.Encoder).NewSerializer(r.zone)
	if err != nil {
		return err
	}
	emit := func(values reflect.Value) error {
		rows, err := results.Rows(values, &r.scratch)
		switch {
		case err != nil:
			return err
		case r.Kind == task.Row:
			return r.write([]*column.Vector{rows}, rows.Len)
		case len(rows.Children) == 0:
			// Spark cannot take rows of no columns.
			return r.write([]*column.Vector{column.Nulls(types.Boolean, rows.Len, &r.scratch)}, rows.Len)
		}
		return r.write(rows.Children, rows.Len)
	}
	switch {
	case r.Kind == task.Groups:
		return r.groups(f, emit)
	case r.Kind == task.Row || f.Operation() == logical.MapRows:
		return r.values(f)(func(values reflect.Value) error {
			mapped, err := f.Map(r.ctx, values)
			if err != nil {
				return err
			}
			return emit(mapped)
		})
	}
	return f.MapPartition(r.ctx, r.values(f), emit)
}

// values gives slices of the func's parameter.
func (r *run) values(f *typed.Func) typed.Push[reflect.Value] {
	return func(take func(reflect.Value) error) error {
		var deserializer *encoder.Deserializer
		return r.read(func(b *column.Batch) (err error) {
			if deserializer == nil {
				if deserializer, err = encoder.NewRowDeserializer(schemaOf(r.Inputs[0], b.Columns), f.Input(0).(typed.Encoder).Type, r.zone); err != nil {
					return err
				}
			}
			values, err := deserializer.Rows(&column.Batch{Columns: b.Columns[:len(r.Inputs[0])], Rows: b.Rows})
			if err != nil {
				return err
			}
			return take(values)
		})
	}
}

// side holds the rows of one input of a grouped func, until their groups are whole.
type side struct {
	// columns lists the positions of its keys and values among those that are read.
	columns  []int
	builders []*column.Builder
	schema   *types.StructType
	rows     int
}

func (r *run) newSides(b *column.Batch) (sides []*side) {
	next := r.Keys
	for _, names := range r.Inputs {
		s := &side{schema: schemaOf(names, b.Columns[next:])}
		for i, v := range b.Columns[:next+len(names)] {
			if i < r.Keys || i >= next {
				s.columns, s.builders = append(s.columns, i), append(s.builders, column.NewBuilder(v.Type))
			}
		}
		sides, next = append(sides, s), next+len(names)
	}
	return sides
}

func (s *side) grouped() typed.GroupedRows {
	return typed.GroupedRows{Values: s.schema, Read: func(emit func(*column.Batch) error) error {
		b := &column.Batch{Rows: s.rows}
		for _, builder := range s.builders {
			b.Columns = append(b.Columns, builder.Vector())
			defer builder.Reset()
		}
		if s.rows = 0; b.Rows == 0 {
			return nil
		}
		return emit(b)
	}}
}

// groups parts one stream into the func's inputs, and runs it on all whole groups after each batch.
func (r *run) groups(f *typed.Func, emit func(reflect.Value) error) error {
	var sides []*side
	flush := func() error {
		var inputs []typed.GroupedRows
		for _, s := range sides {
			inputs = append(inputs, s.grouped())
		}
		return f.MapGroups(r.ctx, r.zone, inputs, emit)
	}
	hold := func(b *column.Batch, from, to int) {
		for row := from; row < to; row++ {
			s := sides[0]
			if len(sides) > 1 && b.Columns[len(b.Columns)-1].BoolAt(row) {
				s = sides[1]
			}
			for i, position := range s.columns {
				s.builders[i].AppendRow(b.Columns[position], row)
			}
			s.rows++
		}
	}
	err := r.read(func(b *column.Batch) error {
		if sides == nil {
			sides = r.newSides(b)
		}
		keys, lastGroup := b.Columns[:r.Keys], b.Rows-1
		for lastGroup > 0 && column.CompareRows(keys, lastGroup-1, keys, lastGroup) == 0 {
			lastGroup--
		}
		defer hold(b, lastGroup, b.Rows)
		if hold(b, 0, lastGroup); lastGroup == 0 {
			return nil
		}
		return flush()
	})
	if err != nil || sides == nil {
		return err
	}
	return flush()
}
