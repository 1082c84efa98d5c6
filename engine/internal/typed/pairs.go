package typed

import (
	"context"
	"reflect"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// NewPairFunc is NewFunc for a func of one row that may take, and may return, a key and a value.
// Either two are then the columns Key and Value.
func NewPairFunc(method string, operation logical.Operation, given Given) (*Func, error) {
	c, err := newCallable(method, given)
	return &Func{callable: c, operation: operation, paired: true}, err
}

// PairOf gives a struct type with the fields of engine.Pair.
func PairOf(key, value reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Key", Type: key}, {Name: "Value", Type: value}})
}

func (f *Func) takesPair() bool { return f.paired && f.signature().NumIn() == 2 }
func (f *Func) givesPair() bool { return f.paired && f.signature().NumOut() == 2 }

func (f *Func) mapPairs(ctx context.Context, values reflect.Value) (reflect.Value, error) {
	rows, parameters := values.Len(), []reflect.Value{values}
	if f.takesPair() {
		parameters = []reflect.Value{objects.Of(values).Field(0).Reflect(), objects.Of(values).Field(1).Reflect()}
	}
	if !f.givesPair() {
		return f.mapRows(ctx, nil, rows, parameters...)
	}
	results := []reflect.Value{newSlice(f.signature().Out(0), rows), newSlice(f.signature().Out(1), rows)}
	err, pairs := f.prepared.Map(ctx, rows, parameters, results), newSlice(f.resultType(), rows)
	for i, result := range results {
		objects.Of(pairs).SetField(i, objects.Of(result))
	}
	return pairs, err
}

// liftRow gives one result for a row, even if the func has two.
func (f *Func) liftRow(rows logical.ObjectSource) (closure.Lifted, error) {
	parameters := rows.Columns
	if !f.takesPair() {
		parameters = []expr.Expr{closure.Row(rows.Columns, rows.Schema.FieldNames(), f.inputType(0))}
	}
	lifted, err := f.prepared.Lift(parameters...)
	if err == nil && f.givesPair() {
		lifted.Results = []expr.Expr{closure.Row(lifted.Results, []string{"Key", "Value"}, f.resultType())}
	}
	return lifted, err
}
