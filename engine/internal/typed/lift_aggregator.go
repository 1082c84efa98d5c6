package typed

import (
	"errors"
	"reflect"
	"slices"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/types"
)

var errNoTotals = errors.New("its buffer is not made of sums, products, minimums, maximums, ands and ors that merge alike")

// Lift gives a call of the prepared function as one result, which is made of built-in aggregates.
func (a *Aggregator) Lift(call *expr.AggregateCall) (closure.Lifted, error) {
	if a.rows != nil {
		return closure.Lifted{}, errors.New("it returns a Row")
	} else if a.isReducer() {
		return a.step.prepared.LiftReducer(closure.Row(call.Args, a.columns, a.inputType()))
	}
	if call.Distinct {
		return closure.Lifted{}, errors.New("it takes distinct values")
	}
	if err := checkRepeatable(call.Args); err != nil {
		return closure.Lifted{}, err
	}
	if slices.ContainsFunc(call.Children(), func(e expr.Expr) bool { return expr.Volatile(e) || expr.Any(e, callsAFunc) }) {
		return closure.Lifted{}, errors.New("its arguments must be computed just once")
	}
	buffer, err := a.liftBuffer(call)
	if err != nil || !a.finishes() {
		return closure.Lifted{Results: []expr.Expr{buffer}}, err
	}
	result, err := a.finish.prepared.LiftCall([]expr.Expr{buffer})
	return closure.Lifted{Results: []expr.Expr{result}}, err
}

func callsAFunc(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	if ok {
		_, ok = call.Function.(eval.Opaque)
	}
	return ok
}

// totals stands for a UDAF's buffer: a column for each of its fields, or for the whole if it is no struct.
type totals struct {
	columns []*expr.Attribute
	goType  reflect.Type
}

func (a *Aggregator) newTotals() totals {
	columns := expr.AttributesOf(a.buffers.Schema())
	for _, column := range columns {
		column.CanBeNull = false
	}
	return totals{columns, a.bufferType()}
}

// of makes a buffer of a value for each column.
func (t totals) of(values []expr.Expr) expr.Expr {
	return closure.Row(values, expr.SchemaOf(t.columns).FieldNames(), t.goType)
}

func (t totals) buffer() expr.Expr { return t.of(expr.Exprs(t.columns)) }

// isFlat reports whether each total is a value that is never nil, and that holds no others.
func (t totals) isFlat() bool {
	isPlain := func(t reflect.Type) bool { return t.Kind() <= reflect.Float64 || t.Kind() == reflect.String }
	if !encoder.HasColumns(t.goType) {
		return isPlain(t.goType)
	}
	return !encoder.LeavesOutFields(t.goType) &&
		!slices.ContainsFunc(slices.Collect(t.goType.Fields()), func(field reflect.StructField) bool { return !isPlain(field.Type) })
}

// liftSteps gives what a func of a buffer and another value makes of each total.
func liftSteps(f callable, buffer totals, value expr.Expr) ([]expr.Expr, error) {
	lifted, err := f.prepared.Lift(buffer.buffer(), value)
	switch {
	case err != nil:
		return nil, err
	case lifted.Check != nil:
		return nil, errors.New("it is an aggregate that can panic")
	}
	return closure.Columns(lifted.Results[0]), nil
}

// liftBuffer gives the buffer that a group's rows come to.
func (a *Aggregator) liftBuffer(call *expr.AggregateCall) (expr.Expr, error) {
	own, other := a.newTotals(), a.newTotals()
	value, bind, conditions := a.standIns(call)
	steps, err := liftSteps(a.step, own, value)
	if err != nil {
		return nil, err
	} else if !own.isFlat() {
		return nil, errNoTotals
	}
	merges, err := liftSteps(a.merge, own, other.buffer())
	if err != nil {
		return nil, err
	}
	results, ids := make([]expr.Expr, len(steps)), expr.SetOf(own.columns)
	for i, total := range own.columns {
		step, isStep := closure.Accumulate(steps[i], total, ids)
		merge, isMerge := closure.Accumulate(merges[i], total, ids)
		if !isStep || !isMerge || step.Call.Function.Name() != merge.Call.Function.Name() ||
			merge.Call.Filter != nil || !expr.Equal(merge.Call.Args[0], other.columns[i]) {
			return nil, errNoTotals
		}
		all := *bind(step.Call).(*expr.AggregateCall)
		all.Filter = expr.Conjunction(slices.Concat(conditions, expr.Conjuncts(all.Filter)))
		zero := a.zeroOf(i, total.DataType)
		results[i] = &expr.CaseWhen{Branches: []expr.Branch{{When: &expr.IsNull{Child: &all}, Then: zero}}, Else: step.Combine(zero, &all)}
	}
	return own.of(results), nil
}

func (a *Aggregator) zeroOf(index int, t types.DataType) expr.Expr {
	if encoder.HasColumns(a.bufferType()) {
		return expr.NewLiteral(a.zero.Children[index].Value(0), t)
	}
	return expr.NewLiteral(a.zero.Value(0), t)
}

// standIns gives the step's value over columns that stand for a call's arguments, what
// puts the arguments in their place, and the conditions under which a row counts.
func (a *Aggregator) standIns(call *expr.AggregateCall) (value expr.Expr, bind func(expr.Expr) expr.Expr, conditions []expr.Expr) {
	spread, columns := a.arguments(call.Args), make([]*expr.Attribute, len(call.Args))
	conditions = expr.Conjuncts(call.Filter)
	for i, arg := range call.Args {
		columns[i] = expr.NewAttribute("value", arg.Type(), arg.Nullable() && encoder.HoldsNull(spread.takers[i]))
		if arg.Nullable() && !columns[i].CanBeNull {
			conditions = append(conditions, &expr.IsNull{Child: arg, Negated: true})
		}
	}
	if spread.names == nil && len(columns) == 1 {
		value = columns[0]
	} else {
		value = closure.Row(expr.Exprs(columns), spread.names, a.inputType())
	}
	return value, func(e expr.Expr) expr.Expr {
		return expr.TransformUp(e, func(e expr.Expr) expr.Expr {
			if column, ok := e.(*expr.Attribute); ok {
				return call.Args[expr.IndexOf(columns, column.ID)]
			}
			return e
		})
	}, conditions
}
