// Package typed runs a user's funcs over a DataFrame's rows: those of a Dataset's typed methods, and
// UDFs of every kind. When an action starts it prepares each one, and puts expressions in place of
// those that can be lifted. It may import closure, objects, encoder, rdd/objects, interchange, functions, aggregate, eval, column, host and plans.
package typed

import (
	"cmp"
	"context"
	"reflect"

	"gospark/engine/host"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/encoder"
	"gospark/plans/sqlerr"
)

// Given is a user's func as the API got it.
type Given struct {
	Func any
	// Loops, if not nil, gives the loops of a generic method. It is called only in a
	// compiled program: in a cell, they would be interpreted.
	Loops func() Loops
}

// callable is a Given that an action may have prepared.
type callable struct {
	name string
	Given
	prepared *closure.Func
	// iterators has an entry for each iter.Seq in the func's signature, or none.
	iterators []Iterators
}

func newCallable(name string, given Given) (callable, error) {
	if v := reflect.ValueOf(given.Func); v.Kind() != reflect.Func || v.IsNil() {
		return callable{}, sqlerr.New("INVALID_PARAMETER_VALUE", "%s needs a func that is not nil, and was given a %T.", name, given.Func)
	}
	return callable{name: name, Given: given}, nil
}

func (c callable) signature() reflect.Type { return reflect.TypeOf(c.Func) }

func (c callable) prepare(env closure.Environment) callable {
	var loops Loops
	if c.Loops != nil && env.Resolver == nil {
		loops = c.Loops()
	}
	c.prepared, c.iterators = closure.Prepare(c.name, host.Native{Func: c.Func, Map: loops.Map, Fold: loops.Fold}, env), loops.Iterators
	return c
}

func newSlice(element reflect.Type, length int) reflect.Value {
	return reflect.MakeSlice(reflect.SliceOf(element), length, length)
}

func (c callable) call(ctx context.Context, rows int, parameters, results []reflect.Value) error {
	if results != nil && !isArrowArray(c.signature().Out(0)) {
		return c.prepared.MapApart(ctx, rows, parameters, results)
	}
	return c.prepared.Map(ctx, rows, parameters, results)
}

// mapRows calls the func for each row of the parameters. It gives the first results,
// if there are any, in the memory of room, or else the first error that was returned.
func (c callable) mapRows(ctx context.Context, room *encoder.Recycler, rows int, parameters ...reflect.Value) (reflect.Value, error) {
	var results []reflect.Value
	for t := range c.signature().Outs() {
		results, room = append(results, room.Take(reflect.SliceOf(t), rows)), nil
	}
	if err := c.call(ctx, rows, parameters, results); err != nil || results == nil {
		return reflect.Value{}, err
	}
	if len(results) == 1 {
		return results[0], nil
	}
	return results[0], closure.Guard(c.name, func() error { return cmp.Or(results[1].Interface().([]error)...) })
}
