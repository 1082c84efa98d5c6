package typed

import (
	"bytes"
	"cmp"
	"context"
	"reflect"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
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
	order       []byte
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
	orders := make([]byte, 0, 16*keys.Len())
	for i := range keys.Len() {
		from, to := int(starts[i]), int(starts[i+1])
		orders = column.AppendRowKey(orders[len(orders):], columns, from)
		next := group{orders, keys.Index(i), values.Slice3(from, to, to)}
		switch {
		case !r.open.key.IsValid():
		case i == 0 && bytes.Equal(next.order, r.open.order):
			// Go ends a process whose heap outgrows the machine.
			if !host.HeapIsWithin(host.Memory() / 3) {
				return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "A group of more than %d values does not fit in memory. "+
					"ReduceGroups, Agg and UDAFs combine a group without holding it.", r.open.values.Len())
			}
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
	// keys has room for a batch of groups, and so has each of sequences: a slice of iterators for each input.
	keys              reflect.Value
	sequences         []reflect.Value
	iterators         []Iterators
	groups, values    int
	results, elements encoder.Recycler
}

func (c *groupCalls) add(key reflect.Value, inputs ...reflect.Value) error {
	c.keys.Index(c.groups).Set(key)
	for i, values := range inputs {
		c.sequences[i].Index(c.groups).Set(c.iterators[i].overSlice(objects.Of(values)))
		c.values += values.Len()
	}
	if c.groups++; c.values < column.BatchRows {
		return nil
	}
	return c.flush()
}

func (c *groupCalls) flush() error {
	if c.groups == 0 {
		return nil
	}
	parameters := []reflect.Value{c.keys.Slice(0, c.groups)}
	for _, sequences := range c.sequences {
		parameters = append(parameters, sequences.Slice(0, c.groups))
	}
	results, err := c.mapRows(c.ctx, &c.results, c.groups, parameters...)
	for _, used := range parameters {
		used.Clear()
	}
	switch c.groups, c.values = 0, 0; {
	case err != nil:
		return err
	case c.operation == logical.MapGroup:
		return c.emit(results)
	}
	return flatten(results, &c.elements, c.emit)
}

// MapGroups runs a MapGroups over its input, or a CoGroup over its two. It holds all values of a group at once.
func (f *Func) MapGroups(ctx context.Context, zone *time.Location, inputs []GroupedRows, emit func(reflect.Value) error) (err error) {
	calls := &groupCalls{Func: f, ctx: ctx, emit: emit, keys: newSlice(f.signature().In(0), column.BatchRows)}
	for i := range inputs {
		t := f.signature().In(i + 1)
		calls.sequences, calls.iterators = append(calls.sequences, newSlice(t, column.BatchRows)), append(calls.iterators, f.iteratorsAt(i, t))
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
		order := bytes.Compare(left.order, right.order)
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
