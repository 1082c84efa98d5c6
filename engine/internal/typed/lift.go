package typed

import (
	"errors"
	"slices"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/functions"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// The errors here say why a func is not lifted.
var (
	errIterator = errors.New("it takes an iterator")
	errNilRow   = errors.New("it may return nil for a whole row")
)

// Lift gives the plan, with no objects, of a prepared func over some rows of child. Its columns are
// defined, which stand for the func's Result, after those of child for FilterRows and AppendResult.
func (f *Func) Lift(rows logical.ObjectSource, child logical.Plan, defined []*expr.Attribute) (logical.Plan, error) {
	switch f.operation {
	case logical.FilterRows, logical.MapRows, logical.FlatMapRows, logical.AppendResult:
	case logical.ForeachRow:
		return nil, errors.New("it is called for its effects")
	default:
		return nil, errIterator
	}
	if f.rows != nil {
		return nil, errors.New("it returns a Row")
	}
	lifted, err := f.liftRow(rows)
	if err != nil {
		return nil, err
	}
	result, input := lifted.Results[0], lifted.Over(child)
	var list []expr.Expr
	switch f.operation {
	case logical.FilterRows:
		return &logical.Filter{Condition: result, Child: input}, nil
	case logical.FlatMapRows:
		if input, result, err = f.explode(result, input); err != nil {
			return nil, err
		}
	case logical.AppendResult:
		list = expr.Exprs(child.Output())
	}
	columns := []expr.Expr{result}
	if encoder.IsRecord(f.resultType()) {
		if columns = closure.Columns(result); result.Nullable() && encoder.HoldsNull(f.resultType()) {
			return nil, errNilRow
		}
	}
	for i, column := range defined {
		list = append(list, &expr.Alias{Child: columns[i], Name: column.Name, ID: column.ID})
	}
	return &logical.Project{List: list, Child: input}, nil
}

// explode gives a row for each element of a list.
func (f *Func) explode(list expr.Expr, child logical.Plan) (_ logical.Plan, element expr.Expr, err error) {
	if list.Type().Kind() != types.Array {
		return nil, nil, errors.New("it returns bytes")
	}
	function, _ := functions.Lookup("explode")
	call := &expr.Call{Function: function, Args: []expr.Expr{list}}
	if call.Signature, err = function.Bind(call.Args); err != nil {
		return nil, nil, err
	}
	generated := expr.AttributesOf(call.Type().(*types.StructType))
	generated[0].CanBeNull = encoder.HoldsNull(f.resultType())
	return &logical.Generate{Generator: call, Generated: generated, Child: child}, generated[0], nil
}

// maxArgumentNodes keeps calls within calls from growing without bound, since an expression repeats its arguments.
const maxArgumentNodes = 256

// checkRepeatable fails unless args may be written out several times.
func checkRepeatable(args []expr.Expr) error {
	nodes := 0
	if slices.ContainsFunc(args, func(arg expr.Expr) bool {
		return expr.Any(arg, func(expr.Expr) bool { nodes++; return nodes > maxArgumentNodes }) || expr.Contains[*expr.Subquery](arg)
	}) {
		return errors.New("its arguments are too costly to repeat")
	}
	return nil
}

// Lift gives the expression for a call of the prepared function.
func (f *UDF) Lift(args []expr.Expr) (expr.Expr, error) {
	if f.batched {
		return nil, errors.New("it takes whole batches")
	}
	if err := checkRepeatable(args); err != nil {
		return nil, err
	}
	return f.prepared.LiftCall(args)
}
