package exec

import (
	"reflect"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/typed"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/render"
)

// objectOperator is an opened physical.ObjectOperator.
type objectOperator struct {
	*logical.ObjectOperator
	run  *run
	plan *physical.ObjectOperator
	// f is nil for a conversion.
	f *typed.Func
	// deserializer is nil if the first input gives objects, and otherwise takes its columns at positions.
	deserializer *encoder.Deserializer
	positions    []int
	// ownColumns serializes the input's objects, and resultColumns the func's results. Either may be nil.
	ownColumns, resultColumns *encoder.Serializer
}

func (r *run) openObjects(p *physical.ObjectOperator) (stream, error) {
	o := &objectOperator{ObjectOperator: p.Operator, run: r, plan: p}
	o.f, _ = o.Func.(*typed.Func)
	if o.Kind == logical.MapGroups || o.Kind == logical.CoGroup {
		return o.openGroups()
	}
	in, err := o.openInput(0)
	if err != nil {
		return stream{}, err
	}
	if err := o.prepareConversions(); err != nil {
		return stream{}, err
	}
	if o.Kind == logical.MapPartitions {
		return o.mapPartitions(in), nil
	}
	return in.then(func(t *task, _ int, emit emitter) (emitter, error) {
		step, s := &objectStep{objectOperator: o, task: t}, t.newScratch()
		return func(b *column.Batch) error { return inFittingParts(b, s, step.apply, emitUnlessEmpty(emit)) }, nil
	}), nil
}

// openInput opens an input. A Foreach must not see a row twice, so if its rows could be lost half way, they are all computed first.
func (o *objectOperator) openInput(index int) (stream, error) {
	r, readsRows := o.run, o.Inputs[index].Value.Schema != nil
	feedsEffects := r.feedsEffects || o.f != nil && o.f.HasEffects()
	r.feedsEffects = feedsEffects && !readsRows
	in, err := r.open(o.plan.Inputs[index], nil)
	if err != nil || !feedsEffects || !readsRows || !r.readsBlocks {
		return in, err
	}
	return in.reading(func(t *task, partition int, emit emitter) error {
		spool := r.newSpool(t.Executor.Memory(), 1)
		defer spool.Close()
		if err := fill(spool, nil, in.reader(t, partition)); err != nil {
			return err
		}
		return t.emitLane(spool, 0, emit)
	}), nil
}

func emitUnlessEmpty(emit emitter) func(_, result *column.Batch) error {
	return func(_, result *column.Batch) error {
		if result.Len() == 0 {
			return nil
		}
		return emit(result)
	}
}

func (o *objectOperator) prepareConversions() (err error) {
	source, zone := o.Inputs[0].Value, o.run.Settings.TimeZone
	if source.Schema != nil {
		o.positions = columnPositions(source.Columns, o.plan.Inputs[0].Output())
		if o.deserializer, err = encoder.NewRowDeserializer(source.Schema, source.Encoder.(typed.Encoder).Type, zone); err != nil {
			return err
		}
		o.run.report.list(o.plan, "deserialize each row: %s", o.deserializer.Tree().Line())
	}
	if o.f != nil {
		o.run.report.list(o.plan, "call the func of %s for each %s", o.f, source.Encoder)
	}
	if o.Kind == logical.SerializeFromObject || o.Kind == logical.AppendColumnsWithObject {
		if o.ownColumns, err = source.Encoder.(typed.Encoder).NewSerializer(zone); err != nil {
			return err
		}
		o.run.report.list(o.plan, "serialize each %s: %s", source.Encoder, o.ownColumns.Tree().Line())
	}
	if o.Kind == logical.AppendColumns || o.Kind == logical.AppendColumnsWithObject {
		o.resultColumns, err = o.f.Result().(typed.Encoder).NewSerializer(zone)
	}
	return err
}

// built counts Go values that op made.
func (rep *report) built(op physical.Plan, objects int) {
	rep.update(op, func(metrics *render.OperatorMetrics) { metrics.Objects += int64(objects) })
}

func batchOfObjects(values reflect.Value) *column.Batch {
	return &column.Batch{Objects: values, Rows: values.Len()}
}

// objectStep is one task's work for an operator that gives a row, or none, for each that it reads.
type objectStep struct {
	*objectOperator
	task            *task
	values, results encoder.Recycler
}

// valuesOf gives the Go values of b's selected rows.
func (o *objectStep) valuesOf(b *column.Batch, s *column.Scratch) (reflect.Value, error) {
	if o.deserializer == nil {
		return b.Objects, nil
	}
	o.run.report.built(o.plan, b.Len())
	return o.deserializer.RowsIn(&o.values, (&column.Batch{Columns: column.Pick(b.Columns, o.positions, s), Rows: b.Rows, Sel: b.Sel}).Compact(s))
}

func (o *objectStep) apply(b *column.Batch, s *column.Scratch) (*column.Batch, error) {
	values, err := o.valuesOf(b, s)
	switch {
	case err != nil:
		return nil, err
	case o.Kind == logical.DeserializeToObject:
		return batchOfObjects(values), nil
	case o.Kind == logical.TypedFilter:
		return o.filter(b, values, s)
	case o.Kind == logical.MapElements:
		return o.mapElements(values)
	}
	return o.serialize(b, values, s)
}

func (o *objectStep) filter(b *column.Batch, values reflect.Value, s *column.Scratch) (*column.Batch, error) {
	kept, err := o.f.Filter(o.task.Context, values)
	switch {
	case err != nil:
		return nil, err
	case o.deserializer == nil:
		return batchOfObjects(typed.Pick(values, kept)), nil
	}
	return b.Select(kept, s), nil
}

func (o *objectStep) mapElements(values reflect.Value) (*column.Batch, error) {
	results, err := o.f.MapIn(o.task.Context, &o.results, values)
	if err != nil {
		return nil, err
	}
	o.run.report.built(o.plan, results.Len())
	return batchOfObjects(results), nil
}

// serialize gives the columns of the rows, and then those of the func's results if there is a func.
func (o *objectStep) serialize(b *column.Batch, values reflect.Value, s *column.Scratch) (*column.Batch, error) {
	columns := b.Compact(s).Columns
	if o.ownColumns != nil {
		rows, err := o.ownColumns.Rows(values, s)
		if err != nil {
			return nil, err
		}
		columns = rows.Children
	}
	if o.f != nil {
		results, err := o.f.MapIn(o.task.Context, &o.results, values)
		if err != nil {
			return nil, err
		}
		rows, err := o.resultColumns.Rows(results, s)
		if err != nil {
			return nil, err
		}
		columns = slices.Concat(columns, rows.Children)
	}
	return &column.Batch{Columns: columns, Rows: values.Len()}, nil
}

// emitObjects hands on what the func gave, in batches of the usual size.
func (o *objectOperator) emitObjects(t *task, emit emitter) func(reflect.Value) error {
	var s column.Scratch
	return func(values reflect.Value) error {
		o.run.report.built(o.plan, values.Len())
		return t.emitAll(&s, emit, batchOfObjects(values))
	}
}

// forInput gives the task for reading an input in turns with other work, which scratch memory and the clock do not allow for.
func (t *task) forInput() *task {
	forked := *t
	forked.scratches, forked.clock = nil, clock{}
	return &forked
}

func (o *objectOperator) mapPartitions(in stream) stream {
	o.run.serial, o.run.once = o.run.serial || o.f.NeedsSerialTasks(), o.run.once || o.f.HasEffects()
	return in.reading(func(t *task, partition int, emit emitter) error {
		reader := t
		if o.f.TakesPartitions() {
			reader = t.forInput()
		}
		return o.f.MapPartition(t.Context, func(take func(reflect.Value) error) error {
			return in.read(reader, partition, func(b *column.Batch) error { return take(b.Objects) })
		}, o.emitObjects(t, emit))
	})
}

func (o *objectOperator) openGroups() (out stream, err error) {
	inputs := make([]stream, len(o.Inputs))
	for i, input := range o.Inputs {
		if inputs[i], err = o.openInput(i); err != nil {
			return stream{}, err
		}
		columns := slices.Concat(input.Key.Columns, input.Value.Columns)
		if inputs[i], err = o.run.projected(o.plan, inputs[i], columns, o.plan.Inputs[i].Output()); err != nil {
			return stream{}, err
		}
	}
	if out = inputs[0]; len(inputs) > 1 {
		out = sideBySide(inputs[0], inputs[1])
	}
	return out.reading(func(t *task, partition int, emit emitter) error {
		sides := make([]typed.GroupedRows, len(inputs))
		for i, in := range inputs {
			sides[i] = typed.GroupedRows{Values: o.Inputs[i].Value.Schema, Read: o.denseRows(t, in, partition, len(inputs) > 1)}
		}
		return o.f.MapGroups(t.Context, o.run.Settings.TimeZone, sides, o.emitObjects(t, emit))
	}), nil
}

func (o *objectOperator) denseRows(t *task, in stream, partition int, inTurns bool) typed.Push[*column.Batch] {
	if inTurns {
		t = t.forInput()
	}
	return func(take emitter) error {
		var s column.Scratch
		return in.read(t, partition, func(b *column.Batch) error {
			s.Reset()
			o.run.report.built(o.plan, b.Len())
			return take(b.Compact(&s))
		})
	}
}
