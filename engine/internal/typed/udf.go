package typed

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Function is a user's function for columns: a *UDF or an *Aggregator.
type Function interface {
	expr.Function
	// Named returns the function under another name.
	Named(name string) Function
	// ResultType is the type of its calls.
	ResultType() types.DataType
	// Recipe takes the function apart.
	Recipe() (_ Recipe, parts []any)
}

// UDF is a func of a row's values or, as a BatchUDF, of a batch's.
type UDF struct {
	callable
	result           types.DataType
	batched          bool
	nondeterministic bool
}

// NewUDF takes a func with a parameter for each argument, that returns a value or a value and an error.
func NewUDF(name string, fn any) (*UDF, error) {
	f, err := newUDF(name, Given{Func: fn, Loops: func() Loops { return commonLoops(fn) }})
	if err != nil {
		return nil, err
	}
	f.result, err = encoder.TypeOf(f.signature().Out(0))
	return f, err
}

func newUDF(name string, given Given) (*UDF, error) {
	c, err := newCallable(name, given)
	if err != nil {
		return nil, err
	}
	if t := c.signature(); t.IsVariadic() || t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE",
			"%s needs a func with a fixed number of parameters that returns T or (T, error), not a %s.", name, t)
	}
	return &UDF{callable: c}, nil
}

// Named implements Function.
func (f *UDF) Named(name string) Function {
	renamed := *f
	renamed.name = name
	return &renamed
}

// Nondeterministic returns the function as one whose calls are never merged, repeated or moved.
func (f *UDF) Nondeterministic() *UDF {
	marked := *f
	marked.nondeterministic = true
	return &marked
}

// Prepare returns the function as one action sees it.
func (f *UDF) Prepare(env closure.Environment) *UDF {
	prepared := *f
	prepared.callable = f.prepare(env)
	return &prepared
}

// Name implements expr.Function.
func (f *UDF) Name() string { return f.name }

// UserDefined implements expr.UserDefined.
func (f *UDF) UserDefined() {}

// Class implements expr.Function.
func (f *UDF) Class() expr.FunctionClass { return expr.ScalarFunction }

// Opaque implements eval.Opaque.
func (f *UDF) Opaque() {}

// valueType gives the Go type of one row's part of a parameter or the result, or nil for an Arrow array.
func (f *UDF) valueType(t reflect.Type) reflect.Type {
	switch {
	case !f.batched:
		return t
	case t.Kind() == reflect.Slice:
		return t.Elem()
	}
	return nil
}

// Bind implements expr.Function.
func (f *UDF) Bind(args []expr.Expr) (expr.Signature, error) {
	t := f.signature()
	signature := expr.Signature{Result: f.result, Nullable: f.batched || encoder.Nullable(t.Out(0)), MayFail: true}
	// A func of constants is called for each row too, as in Spark, and not folded.
	signature.Volatile = f.nondeterministic || !slices.ContainsFunc(args, func(arg expr.Expr) bool { return !expr.Foldable(arg) })
	if err := expr.CheckArgCount(f.name, args, t.NumIn(), t.NumIn()); err != nil {
		return signature, err
	}
	signature.Params = make([]types.DataType, len(args))
	for i, arg := range args {
		var err error
		if value := f.valueType(t.In(i)); value == nil {
			signature.Params[i], err = arrowParameterType(arg.Type(), t.In(i), parameterName(f.name, i))
		} else {
			signature.Params[i], err = parameterType(arg.Type(), value, parameterName(f.name, i))
			signature.Nullable = signature.Nullable || !encoder.HoldsNull(value)
		}
		if err != nil {
			return signature, err
		}
	}
	return signature, nil
}

func parameterName(function string, index int) string {
	return fmt.Sprintf("parameter %d of %s", index+1, function)
}

// parameterType gives the type to cast an argument to, or nil if the parameter takes it as it is.
func parameterType(arg types.DataType, param reflect.Type, name string) (types.DataType, error) {
	_, err := encoder.NewDeserializer(arg, param, name, time.UTC)
	if err == nil {
		return nil, nil
	}
	if wanted, unknown := encoder.TypeOf(param); unknown == nil && !wanted.Kind().IsNested() {
		if cast, ok := types.ImplicitCast(arg, wanted); ok {
			return cast, nil
		}
	}
	return nil, err
}

// rowsToCall lists the rows in which no argument is NULL for a Go type that cannot be nil. It is nil for all.
func rowsToCall(args []*column.Vector, takers []reflect.Type, rows int, s *column.Scratch) []int32 {
	var valid column.Bitmap
	for i, arg := range args {
		if takers[i] != nil && !encoder.HoldsNull(takers[i]) {
			valid = column.Intersect(valid, arg.Valid, rows, s)
		}
	}
	if valid == nil || valid.Count(rows) == rows {
		return nil
	}
	return valid.Selection(rows, s)
}

// scatter returns a vector that has v's values in the listed rows, and NULL in the rest.
func scatter(v *column.Vector, listed []int32, rows int, s *column.Scratch) *column.Vector {
	sources := column.Alloc[int32](s, rows)
	for row := range sources {
		sources[row] = -1
	}
	for i, row := range listed {
		sources[row] = int32(i)
	}
	return v.TakeOrNull(sources, s)
}

// udfCall is a call of a UDF in one task.
type udfCall struct {
	*UDF
	ctx    context.Context
	takers []reflect.Type
	// readers and writer are nil for Arrow arrays.
	readers    []*encoder.Deserializer
	writer     *encoder.Serializer
	parameters []encoder.Recycler
	results    encoder.Recycler
}

// NewKernel implements eval.Scalar.
func (f *UDF) NewKernel(call *expr.Call, env *eval.Env) (_ eval.Kernel, err error) {
	if f.prepared == nil { // The analyzer needs a constant, and no action has started.
		f = f.Prepare(closure.Environment{})
	}
	c := &udfCall{UDF: f, ctx: cmp.Or(env.Context, context.Background())}
	c.readers, c.parameters = make([]*encoder.Deserializer, len(call.Args)), make([]encoder.Recycler, len(call.Args))
	for i, arg := range call.Args {
		if c.takers = append(c.takers, f.valueType(f.signature().In(i))); c.takers[i] == nil {
			continue
		}
		if c.readers[i], err = encoder.NewDeserializer(arg.Type(), c.takers[i], parameterName(f.name, i), env.TimeZone); err != nil {
			return nil, err
		}
	}
	if result := f.valueType(f.signature().Out(0)); result != nil {
		c.writer, err = encoder.NewSerializer(result)
	}
	return c.kernel, err
}

func (c *udfCall) kernel(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	called := rowsToCall(args, c.takers, rows, s)
	switch {
	case rows == 0 || called != nil && len(called) == 0:
		return column.Nulls(c.result, rows, s), nil
	case called == nil:
		return c.call(args, rows, s)
	}
	results, err := c.call(column.TakeAll(args, called, s), len(called), s)
	if err != nil {
		return nil, err
	}
	return scatter(results, called, rows, s), nil
}

func (c *udfCall) call(args []*column.Vector, rows int, s *column.Scratch) (_ *column.Vector, err error) {
	if c.batched {
		return c.callBatch(args, rows, s)
	}
	parameters := make([]reflect.Value, len(args))
	for i, arg := range args {
		if parameters[i], err = c.readers[i].SliceIn(&c.parameters[i], arg); err != nil {
			return nil, err
		}
	}
	results, err := c.mapRows(c.ctx, &c.results, rows, parameters...)
	if err != nil {
		return nil, err
	}
	return c.writer.Vector(results, s)
}
