package closure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// Lifted is a func as expressions.
type Lifted struct {
	// Results have the column types of the func's results. They never fail, and mean nothing for a row that Check fails.
	Results []expr.Expr
	// Check is true, or fails as the func does. It is nil if no row can fail.
	Check expr.Expr
}

// Over returns the plan that the Results may be computed over, given the one that has the func's rows.
func (l Lifted) Over(child logical.Plan) logical.Plan {
	if l.Check == nil {
		return child
	}
	return &logical.Filter{Condition: l.Check, Child: child}
}

func (f *Func) encoding() encoding {
	return encoding{encoder: encoder.Encoder{TimeZone: f.settings.TimeZone}}
}

func (f *Func) signature() reflect.Type { return reflect.TypeOf(f.given.Func) }

func (f *Func) lift(parameters []expr.Expr, c encoding) (host.Lifting, error) {
	switch {
	case !f.settings.LiftLambdas:
		return host.Lifting{}, errors.New("gospark.lambdas.lift is false")
	case f.known.Lift == nil:
		return host.Lifting{}, errors.New("its source is not known")
	}
	return f.known.Lift(parameters, c)
}

// Lift takes, for each parameter, a resolved expression that is cheap, cannot
// fail, and decodes to that parameter's type. Its error says why the func is not lifted.
func (f *Func) Lift(parameters ...expr.Expr) (Lifted, error) {
	if slices.Contains(slices.Collect(f.signature().Outs()), reflect.TypeFor[error]()) {
		return Lifted{}, errors.New("it returns an error")
	}
	lifting, err := f.lift(parameters, f.encoding())
	if err != nil {
		return Lifted{}, err
	}
	return Lifted{Results: lifting.Results, Check: f.barrier(lifting, parameters)}, nil
}

func (f *Func) barrier(lifting host.Lifting, parameters []expr.Expr) expr.Expr {
	if len(lifting.Failures) == 0 {
		return nil
	}
	check := &expr.Check{Failures: lifting.Failures, Inputs: slices.Clone(parameters), Value: expr.NewLiteral(true, types.Boolean), Origin: f, Barrier: true}
	if !lifting.Opaque {
		used := expr.References(check.Conditions()...)
		for i, parameter := range parameters {
			check.Inputs[i] = f.encoding().withOnly(used, parameter, f.signature().In(i))
		}
	}
	return check
}

// withOnly puts zeros for the parts of a value that need none of the used columns, which a scan then need not read.
func (c encoding) withOnly(used expr.IDSet, e expr.Expr, t reflect.Type) expr.Expr {
	if isCallOf(e, namedStruct) {
		values := make([]expr.Expr, len(Columns(e)))
		c.fillUsed(values, used, e, t)
		for i, value := range values {
			values[i] = cmp.Or[expr.Expr](value, expr.NewLiteral(nil, types.Null))
		}
		return structOf(e.Type().(*types.StructType).FieldNames(), values)
	}
	if zero, err := c.Literal(reflect.Zero(t)); err == nil && !used.Touches(e) && expr.ReadsColumns(e) {
		return zero
	}
	return e
}

// fillUsed applies withOnly to each column of the struct e that a field of t takes.
func (c encoding) fillUsed(values []expr.Expr, used expr.IDSet, e expr.Expr, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var fields []encoder.Field
	if encoder.HasColumns(t) {
		fields, _ = encoder.MatchFields(e.Type().(*types.StructType), t, encoder.Place{}) // The replay reports an error.
	}
	if fields == nil {
		copy(values, Columns(e))
	}
	for _, field := range fields {
		switch {
		case field.Column == encoder.Promoted:
			c.fillUsed(values, used, e, field.Type)
		case values[field.Column] == nil:
			values[field.Column] = c.withOnly(used, fieldOf(e, field.Column), field.Type)
		default:
			values[field.Column] = fieldOf(e, field.Column)
		}
	}
}

// Replay implements expr.Origin. The func itself makes the failure, which is then the same in every tier.
func (f *Func) Replay(ctx context.Context, inputs []expr.Expr, values []types.Value) error {
	parameters := make([]reflect.Value, len(inputs))
	for i, input := range inputs {
		path := "value"
		if attribute, ok := input.(*expr.Attribute); ok {
			path = attribute.Name
		} else if isCallOf(input, namedStruct) {
			path = ""
		}
		deserializer, err := encoder.NewDeserializer(input.Type(), f.signature().In(i), path, f.settings.TimeZone)
		if err != nil {
			return err
		}
		if parameters[i], err = deserializer.Slice(column.FromValues(input.Type(), values[i])); err != nil {
			return err
		}
	}
	var results []reflect.Value
	for t := range f.signature().Outs() {
		results = append(results, reflect.MakeSlice(reflect.SliceOf(t), 1, 1))
	}
	// One call is not worth a build.
	asGiven := Func{name: f.name, given: f.given, known: f.known, settings: f.settings}
	if err := asGiven.Map(ctx, 1, parameters, results); err != nil || len(results) == 0 {
		return err
	}
	returned, _ := results[len(results)-1].Interface().([]error)
	return Guard(f.name, func() error { return cmp.Or(returned...) })
}

// LiftCall gives the expression for a call of a UDF, which returns T or (T, error).
// It is NULL, without failing, where an argument is NULL and its parameter cannot be nil.
func (f *Func) LiftCall(args []expr.Expr) (expr.Expr, error) {
	var required []expr.Expr
	for i, arg := range args {
		if expr.Volatile(arg) || expr.Any(arg, isOpaque) {
			return nil, fmt.Errorf("its argument %s must be computed just once", expr.SQL(arg))
		}
		if arg.Nullable() && !encoder.HoldsNull(f.signature().In(i)) {
			required = append(required, arg)
		}
	}
	lifting, err := f.lift(args, f.encoding())
	if err != nil {
		return nil, err
	}
	if len(lifting.Results) > 1 {
		lifting.Failures = append(lifting.Failures, expr.Failure{When: lifting.Results[1], Message: "The func of " + f.name + " returned an error."})
	}
	result, failures := nullIfAnyIs(required, lifting.Results[0]), unlessAnyIsNull(required, lifting.Failures)
	if len(failures) == 0 && !slices.ContainsFunc(args, expr.MayFail) {
		return result, nil
	}
	return &expr.Check{Failures: failures, Inputs: args, Value: result, Origin: f}, nil
}

func isOpaque(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	if ok {
		_, ok = call.Function.(eval.Opaque)
	}
	return ok
}

func nullIfAnyIs(args []expr.Expr, e expr.Expr) expr.Expr {
	var tests []expr.Expr
	for _, arg := range args {
		if !isNullWith(e, arg) {
			tests = append(tests, &expr.IsNull{Child: arg, Negated: true})
		}
	}
	if tests == nil {
		return e
	}
	return &expr.CaseWhen{Branches: []expr.Branch{{When: expr.Conjunction(tests), Then: e}}}
}

// isNullWith reports whether e is sure to be NULL where part is.
func isNullWith(e, part expr.Expr) bool {
	follows := func(operand expr.Expr) bool { return isNullWith(operand, part) }
	if expr.Equal(e, part) {
		return true
	}
	switch e := e.(type) {
	case *expr.And, *expr.Or:
		return follows(e.Children()[0]) && follows(e.Children()[1])
	}
	return slices.ContainsFunc(expr.StrictOperands(e), follows)
}

func unlessAnyIsNull(args []expr.Expr, failures []expr.Failure) (kept []expr.Failure) {
	for _, failure := range failures {
		if literal, ok := failure.When.(*expr.Literal); ok && literal.Value != true {
			continue
		}
		if test, ok := failure.When.(*expr.IsNull); ok && !test.Negated && expr.Index(args, test.Child) >= 0 {
			continue
		}
		for _, arg := range args {
			if !isNullWith(failure.When, arg) {
				failure.When = &expr.And{Left: &expr.IsNull{Child: arg, Negated: true}, Right: failure.When}
			}
		}
		kept = append(kept, failure)
	}
	return kept
}
