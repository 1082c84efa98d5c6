package typed

import (
	"reflect"
	"time"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// Aggregator is an aggregate function that keeps a Go value, its buffer, for each group: a UDAF, or the reducer of ReduceGroups.
type Aggregator struct {
	name string
	// step adds a row's value to a buffer. A reducer has no other func, and its buffers start as their first values.
	step, merge, finish callable
	// start is a UDAF's zero value, and zero that as a vector of one row.
	start any
	zero  *column.Vector
	// columns has the names of a reducer's arguments, which together are a row.
	columns         []string
	rows            *types.StructType
	buffers, result *encoder.Serializer
	zone            *time.Location
}

// NewUDAF takes a B, a func(B, IN) B, a func(B, B) B and a func(B) OUT. If that is the zero Given, the result is the B.
func NewUDAF(name string, zero any, step, merge, finish Given) (_ *Aggregator, err error) {
	a := &Aggregator{name: name, start: zero}
	for _, part := range []struct {
		*callable
		role  string
		given Given
	}{{&a.step, "reduce", step}, {&a.merge, "merge", merge}, {&a.finish, "finish", finish}} {
		if part.callable == &a.finish && finish.Func == nil {
			continue
		}
		if *part.callable, err = newCallable(name+"'s "+part.role, part.given); err != nil {
			return nil, err
		}
	}
	if a.buffers, err = encoder.NewSerializer(a.bufferType()); err != nil {
		return nil, err
	}
	if a.result = a.buffers; a.finishes() {
		if a.result, err = encoder.NewSerializer(a.finish.signature().Out(0)); err != nil {
			return nil, err
		}
	}
	a.zero, err = a.buffers.Vector(reflect.Append(newSlice(a.bufferType(), 0), reflect.ValueOf(zero)), new(column.Scratch))
	return a, err
}

// NewReducer takes a func(T, T) T, and the names of the columns that a T is made of. If T is Row, rows is its schema.
// The aggregate is NULL for no rows.
func NewReducer(method string, reduce Given, columns []string, rows *types.StructType) (_ *Aggregator, err error) {
	a := &Aggregator{name: "reduceaggregator", columns: columns, rows: rows}
	if a.step, err = newCallable(method, reduce); err != nil {
		return nil, err
	}
	a.buffers, err = Encoder{Type: a.bufferType(), rows: rows}.NewSerializer(time.UTC)
	a.merge, a.result = a.step, a.buffers
	return a, err
}

func (a *Aggregator) isReducer() bool          { return a.zero == nil }
func (a *Aggregator) finishes() bool           { return a.finish.Func != nil }
func (a *Aggregator) bufferType() reflect.Type { return a.step.signature().In(0) }
func (a *Aggregator) inputType() reflect.Type  { return a.step.signature().In(1) }

// Prepare returns the function as one action sees it.
func (a *Aggregator) Prepare(env closure.Environment) *Aggregator {
	prepared := *a
	if prepared.step, prepared.zone = a.step.prepare(env), env.Settings.TimeZone; a.isReducer() {
		prepared.merge = prepared.step
	} else if prepared.merge = a.merge.prepare(env); a.finishes() {
		prepared.finish = a.finish.prepare(env)
	}
	return &prepared
}

// Named implements Function.
func (a *Aggregator) Named(name string) Function {
	renamed := *a
	renamed.name = name
	return &renamed
}

// Name implements expr.Function.
func (a *Aggregator) Name() string { return a.name }

// UserDefined implements expr.UserDefined.
func (a *Aggregator) UserDefined() {}

// Class implements expr.Function.
func (a *Aggregator) Class() expr.FunctionClass { return expr.AggregateFunction }

// HoldsObjects implements physical.ObjectAggregate.
func (a *Aggregator) HoldsObjects() {}

// arguments says how some arguments become the step's value.
type arguments struct {
	// names are those that a struct's fields find them by. Without any, the only argument is the whole value.
	names []string
	// takers has the Go type of each argument of a UDAF, which passes over a row that has a NULL for one that cannot be nil.
	takers []reflect.Type
}

// arguments spreads a UDAF's arguments over the fields of a struct by position, as Spark does, unless it is given one struct.
func (a *Aggregator) arguments(args []expr.Expr) (spread arguments) {
	t := a.inputType()
	switch {
	case a.isReducer():
		return arguments{names: a.columns, takers: make([]reflect.Type, len(a.columns))}
	case !encoder.HasColumns(t) || len(args) == 1 && args[0].Type().Kind() == types.Struct:
		return arguments{takers: []reflect.Type{t}}
	}
	for i := range t.NumField() {
		if name := encoder.ColumnName(t, i); name != "" {
			spread.names, spread.takers = append(spread.names, name), append(spread.takers, t.Field(i).Type)
		}
	}
	return spread
}

// reader gives what makes the step's values of a batch of arguments. Each slice takes the place of the last.
func (a *Aggregator) reader(args []expr.Expr, zone *time.Location) (func(*column.Batch) (reflect.Value, error), error) {
	names, room := a.arguments(args).names, new(encoder.Recycler)
	if names == nil && len(args) == 1 {
		values, err := encoder.NewDeserializer(args[0].Type(), a.inputType(), parameterName(a.name, 0), zone)
		return func(b *column.Batch) (reflect.Value, error) { return values.SliceIn(room, b.Columns[0]) }, err
	}
	schema := new(types.StructType)
	for i, arg := range args {
		schema.Fields = append(schema.Fields, types.StructField{Name: names[i], DataType: arg.Type(), Nullable: true})
	}
	rows, err := encoder.NewRowDeserializer(schema, a.inputType(), zone)
	return func(b *column.Batch) (reflect.Value, error) { return rows.RowsIn(room, b) }, err
}

// Bind implements expr.Function.
func (a *Aggregator) Bind(args []expr.Expr) (signature expr.Signature, err error) {
	signature = expr.Signature{Result: a.result.Type(), Nullable: true, Params: make([]types.DataType, len(args)), State: []types.StructField{
		{Name: "buf", DataType: a.buffers.Type(), Nullable: true}, {Name: "started", DataType: types.Boolean},
	}}
	takers := a.arguments(args).takers
	if err := expr.CheckArgCount(a.name, args, len(takers), len(takers)); err != nil {
		return signature, err
	}
	if a.isReducer() {
		_, err = a.reader(args, time.UTC)
		return signature, err
	}
	for i := 0; i < len(args) && err == nil; i++ {
		signature.Params[i], err = parameterType(args[i].Type(), takers[i], parameterName(a.name, i))
	}
	return signature, err
}
