// Package closure makes a user's Go func into a function that plans can call.
// It may import encoder, functions, aggregate, eval, column, host and plans.
package closure

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/encoder"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Function is a Go func as an expr.Function.
type Function struct {
	name   string
	fn     reflect.Value
	result types.DataType
	// row, if set, describes the arguments, which together are the func's only parameter.
	row *types.StructType
	// prepared is nil until an action starts.
	prepared *Func
}

// New takes a func with a parameter for each argument, that returns a value or a value and an error.
func New(name string, fn any) (*Function, error) {
	v := reflect.ValueOf(fn)
	if v.Kind() != reflect.Func || v.IsNil() {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "%s needs a func that is not nil, and was given a %T.", name, fn)
	}
	t := v.Type()
	if t.IsVariadic() || t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE",
			"%s needs a func with a fixed number of parameters that returns T or (T, error), not a %s.", name, t)
	}
	result, err := encoder.TypeOf(t.Out(0))
	return &Function{name: name, fn: v, result: result}, err
}

// OverRows takes a func of one whole row, which is called once for each row, with all columns as its arguments.
func OverRows(name string, fn any, row *types.StructType) (*Function, error) {
	f, err := New(name, fn)
	if err != nil {
		return nil, err
	}
	if f.fn.Type().NumIn() != 1 {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "%s needs a func of one row, not a %s.", name, f.fn.Type())
	}
	f.row = row
	return f, nil
}

// Named returns the function under another name.
func (f *Function) Named(name string) *Function {
	renamed := *f
	renamed.name = name
	return &renamed
}

// Name implements expr.Function.
func (f *Function) Name() string { return f.name }

// Class implements expr.Function.
func (f *Function) Class() expr.FunctionClass { return expr.ScalarFunction }

// Bind implements expr.Function.
func (f *Function) Bind(args []expr.Expr) (expr.Signature, error) {
	t := f.fn.Type()
	signature := expr.Signature{Result: f.result, Nullable: encoder.Nullable(t.Out(0)), MayFail: true}
	// A func of constants is called for each row too, as in Spark, and not folded.
	signature.Volatile = f.row != nil || !slices.ContainsFunc(args, func(arg expr.Expr) bool { return !expr.Foldable(arg) })
	if f.row != nil {
		// A struct is a whole row, which cannot be NULL.
		signature.Nullable = signature.Nullable && f.result.Kind() != types.Struct
		_, err := encoder.NewRowDeserializer(f.row, t.In(0), time.UTC)
		return signature, err
	}
	if err := expr.CheckArgCount(f.name, args, t.NumIn(), t.NumIn()); err != nil {
		return signature, err
	}
	for i, arg := range args {
		param, err := parameterType(arg.Type(), t.In(i), parameterName(i))
		if err != nil {
			return signature, err
		}
		signature.Params = append(signature.Params, param)
		signature.Nullable = signature.Nullable || !encoder.HoldsNull(t.In(i))
	}
	return signature, nil
}

func parameterName(index int) string { return fmt.Sprint("parameter ", index+1) }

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

// Resolve prepares a call's func for an action, or replaces the call with the func's expression.
func Resolve(call *expr.Call, env Environment) expr.Expr {
	f, ok := call.Function.(*Function)
	if !ok {
		return call
	}
	resolved := *f
	resolved.prepared = Prepare(f.name, host.Native{Func: f.fn.Interface()}, env)
	if f.row == nil {
		if lifted, err := resolved.prepared.LiftCall(call.Args); err == nil {
			return lifted
		}
	}
	return &expr.Call{Function: &resolved, Args: call.Args, Signature: call.Signature}
}
