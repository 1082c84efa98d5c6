package typed

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// GroupedRows is an input of MapGroups or CoGroup.
type GroupedRows struct {
	// Read gives dense batches, sorted upwards by their keys: the columns of the func's Key, and then those of Values.
	Read   Push[*column.Batch]
	Values *types.StructType
}

// group is all values of one key.
type group struct {
	// order sorts and equals as the key's columns do.
	order       string
	key, values reflect.Value
}

// groupReader cuts sorted batches into groups.
type groupReader struct {
	keyColumns   int
	keys, values *encoder.Deserializer
	// open is the last group so far, which the next batch may add to.
	open    group
	scratch column.Scratch
}

func (f *Func) groupsOf(index int, rows GroupedRows, zone *time.Location) Push[group] {
	return func(emit func(group) error) error {
		key, value := f.Key().(Encoder), f.Input(index).(Encoder)
		schema, err := key.Schema()
		if err != nil {
			return err
		}
		r := &groupReader{keyColumns: len(schema.Fields)}
		if r.keys, err = encoder.NewRowDeserializer(schema, key.Type, zone); err != nil {
			return err
		}
		if r.values, err = encoder.NewRowDeserializer(rows.Values, value.Type, zone); err != nil {
			return err
		}
		if err := rows.Read(func(b *column.Batch) error { return r.add(b, emit) }); err != nil || !r.open.key.IsValid() {
			return err
		}
		return emit(r.open)
	}
}

func (r *groupReader) add(b *column.Batch, emit func(group) error) error {
	r.scratch.Reset()
	columns := b.Columns[:r.keyColumns]
	starts := startsOfGroups(columns, b.Rows)
	keys, err := r.keys.Rows(&column.Batch{Columns: column.TakeAll(columns, starts, &r.scratch), Rows: len(starts)})
	if err != nil {
		return err
	}
	values, err := r.values.Rows(&column.Batch{Columns: b.Columns[r.keyColumns:], Rows: b.Rows})
	if err != nil {
		return err
	}
	starts = append(starts, int32(b.Rows))
	for i := range keys.Len() {
		from, to := int(starts[i]), int(starts[i+1])
		next := group{string(column.AppendRowKey(nil, columns, from)), keys.Index(i), values.Slice3(from, to, to)}
		switch {
		case !r.open.key.IsValid():
		case next.order == r.open.order:
			next.values = reflect.AppendSlice(r.open.values, next.values)
		default:
			if err := emit(r.open); err != nil {
				return err
			}
		}
		r.open = next
	}
	return nil
}

func startsOfGroups(keys []*column.Vector, rows int) []int32 {
	starts := []int32{0}
	for row := 1; row < rows; row++ {
		if column.CompareRows(keys, row-1, keys, row) != 0 {
			starts = append(starts, int32(row))
		}
	}
	return starts
}

// groupCalls gathers the arguments of the calls for several groups, which the func's loop then makes together.
type groupCalls struct {
	*Func
	ctx  context.Context
	emit func(reflect.Value) error
	// parameters has a slice of keys, and one of iterators for each input.
	parameters []reflect.Value
	sequences  []Iterators
	values     int
}

func (c *groupCalls) add(key reflect.Value, inputs ...reflect.Value) error {
	c.parameters[0] = reflect.Append(c.parameters[0], key)
	for i, values := range inputs {
		c.parameters[i+1] = reflect.Append(c.parameters[i+1], c.sequences[i].overSlice(values))
		c.values += values.Len()
	}
	if c.values < column.BatchRows {
		return nil
	}
	return c.flush()
}

func (c *groupCalls) flush() error {
	if c.values == 0 {
		return nil
	}
	results, err := c.mapRows(c.ctx, c.parameters[0].Len(), c.parameters...)
	for i, used := range c.parameters {
		c.parameters[i] = reflect.Zero(used.Type())
	}
	switch c.values = 0; {
	case err != nil:
		return err
	case c.operation == logical.MapGroup:
		return c.emit(results)
	}
	return flatten(results, c.emit)
}

// MapGroups runs a MapGroups over its input, or a CoGroup over its two. It holds all values of a group at once.
func (f *Func) MapGroups(ctx context.Context, zone *time.Location, inputs []GroupedRows, emit func(reflect.Value) error) (err error) {
	calls := &groupCalls{Func: f, ctx: ctx, emit: emit}
	for t := range f.signature().Ins() {
		if calls.parameters = append(calls.parameters, newSlice(t, 0)); len(calls.parameters) > 1 {
			calls.sequences = append(calls.sequences, f.iteratorsAt(len(calls.sequences), t))
		}
	}
	if left := f.groupsOf(0, inputs[0], zone); len(inputs) == 1 {
		err = left(func(g group) error { return calls.add(g.key, g.values) })
	} else {
		err = calls.merge(left, f.groupsOf(1, inputs[1], zone))
	}
	if err != nil {
		return err
	}
	return calls.flush()
}

// merge pairs the groups of two inputs that have equal keys.
func (c *groupCalls) merge(pushLeft, pushRight Push[group]) error {
	lefts, rights := newPuller(pushLeft), newPuller(pushRight)
	defer lefts.close()
	defer rights.close()
	noLeft, noRight := newSlice(c.inputType(0), 0), newSlice(c.inputType(1), 0)
	left, hasLeft, leftErr := lefts.next()
	right, hasRight, rightErr := rights.next()
	for (hasLeft || hasRight) && leftErr == nil && rightErr == nil {
		order := strings.Compare(left.order, right.order)
		takesLeft, takesRight := hasLeft && (!hasRight || order <= 0), hasRight && (!hasLeft || order >= 0)
		key, leftValues, rightValues := right.key, noLeft, noRight
		if takesLeft {
			key, leftValues = left.key, left.values
			left, hasLeft, leftErr = lefts.next()
		}
		if takesRight {
			rightValues = right.values
			right, hasRight, rightErr = rights.next()
		}
		if err := c.add(key, leftValues, rightValues); err != nil {
			return err
		}
	}
	return cmp.Or(leftErr, rightErr)
}
