package connect

import (
	"slices"
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/functions"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// goFunction gives the user's function that e calls, or nil.
func (t *translator) goFunction(e expr.Expr) typed.Function {
	call, ok := e.(*expr.FunctionCall)
	if !ok {
		return nil
	}
	if registered, ok := t.registered.Load(strings.ToLower(call.Name)); ok && call.Function == nil {
		return registered.(*definition).function
	}
	function, _ := call.Function.(typed.Function)
	return function
}

func (t *translator) callsGo(e expr.Expr) bool {
	return expr.Any(e, func(e expr.Expr) bool { return t.goFunction(e) != nil })
}

// columns names each column that calls a Go func, since Spark's name for it would depend on whether that is lifted.
func (t *translator) columns(list []expr.Expr) []*pb.Expression {
	return mapSlice(list, func(e expr.Expr) *pb.Expression {
		switch e := e.(type) {
		case *expr.Alias, *expr.MultiAlias:
			return t.expression(e)
		case *expr.FunctionCall:
			if function, ok := functions.Lookup(e.Name); ok && function.Class() == expr.GeneratorFunction {
				return t.expression(e)
			}
		}
		if t.callsGo(e) {
			return alias(t.expression(e), expr.SQL(e))
		}
		return t.expression(e)
	})
}

// describe gives the column that Spark makes of e over the input of the present step. It is nil if e is not one column there.
func (t *translator) describe(e expr.Expr) *expr.Attribute {
	if literal, ok := e.(*expr.Literal); ok {
		return expr.NewAttribute(expr.SQL(e), literal.DataType, literal.Value == nil)
	}
	if t.current == nil || t.current.Analyzed == nil || len(t.current.Child.Children()) == 0 || len(t.lambdaVariables) > 0 {
		return nil
	}
	known := &t.current.Analyzed.(*analysis).described
	column, ok := known.Load(e)
	if !ok {
		if column = t.askFor(e); t.ctx.Err() == nil {
			known.Store(e, column)
		}
	}
	return column.(*expr.Attribute)
}

func (t *translator) askFor(e expr.Expr) *expr.Attribute {
	inputs := t.current.Child.Children()
	if name, ok := e.(*expr.UnresolvedAttribute); ok && len(inputs) == 1 && len(name.Parts) == 1 && name.Frame == 0 {
		if input := inputs[0].(*logical.Frame).Analyzed; input != nil {
			if i := slices.IndexFunc(input.Output(), func(column *expr.Attribute) bool { return column.Name == name.Parts[0] }); i >= 0 {
				return input.Output()[i]
			}
		}
	}
	over := inputs[0]
	if len(inputs) > 1 {
		over = &logical.Join{Type: logical.Cross, Left: inputs[0], Right: inputs[1]}
	}
	// A fault in e is reported when the whole step is analyzed.
	probe := t.newTranslator(t.ctx, false)
	probe.current = &logical.Frame{Child: t.current.Child, Analyzed: t.current.Analyzed}
	relation := project(probe.relation(over), probe.columns([]expr.Expr{e})...)
	if probe.err != nil || probe.subqueries != nil {
		return nil
	}
	response, err := t.analyze(t.ctx, &pb.AnalyzePlanRequest{Schema: &pb.AnalyzePlanRequestSchema{Plan: &pb.Plan{Root: relation}}})
	if columns := expr.AttributesOf(decodeSchema(response.Schema.Schema)); err == nil && len(columns) == 1 {
		return columns[0]
	}
	return nil
}

// goCall is a call of a user's function.
type goCall struct {
	args []*pb.Expression
	// bound is nil unless the types of the arguments are known. It reads columns that stand for them, as references says.
	bound      *expr.Call
	references map[expr.ID]*pb.Expression
	liftable   bool
}

func (t *translator) bind(f typed.Function, e *expr.FunctionCall) goCall {
	t.hasFuncs = true
	c := goCall{args: t.expressions(e.Args), references: map[expr.ID]*pb.Expression{}}
	var columns []expr.Expr
	for i, arg := range e.Args {
		described := t.describe(arg)
		if described == nil {
			return c
		}
		column := expr.NewAttribute(described.Name, described.DataType, described.CanBeNull)
		c.args[i] = withoutForeignType(c.args[i], column.DataType)
		column.DataType = asText(column.DataType)
		columns, c.references[column.ID] = append(columns, column), c.args[i]
	}
	var err error
	c.bound, err = typed.Bound(f, columns)
	t.fail(err)
	c.liftable = err == nil && t.runs && !slices.ContainsFunc(e.Args, t.mayDiffer)
	return c
}

// mayDiffer reports whether e might give another value, or cost much, if it were written twice.
func (t *translator) mayDiffer(e expr.Expr) bool {
	return expr.Any(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.SQLText, *expr.Subquery:
			return true
		case *expr.FunctionCall:
			_, isOurs := functions.Lookup(e.Name)
			return !isOurs || t.goFunction(e) != nil ||
				slices.Contains(strings.Fields("rand randn random randstr uniform uuid shuffle monotonically_increasing_id"), strings.ToLower(e.Name))
		}
		return false
	})
}

func (t *translator) callUDF(f *typed.UDF, e *expr.FunctionCall) *pb.Expression {
	if len(t.lambdaVariables) > 0 {
		t.fail(sqlerr.Unsupported("%s inside the func of Transform, Filter and the like on a cluster. Give it the whole array", f.Name()))
	}
	c := t.bind(f, e)
	if c.liftable && f.IsDeterministic() {
		if lifted, err := f.Prepare(t.environment()).Lift(c.bound.Args); err == nil {
			l := &lifting{references: c.references}
			if result := l.expression(lifted); !l.failed {
				return result
			}
		}
	}
	return calling(t.udfInWorker(f, len(c.args)), c.args...)
}

func (t *translator) udfInWorker(f *typed.UDF, arguments int) *pb.CommonInlineUserDefinedFunction {
	job := task.Task{Kind: task.Call, Arguments: arguments, Result: types.SQLName(f.ResultType())}
	function := t.inWorker(f, overRows, job, types.AsNullable(f.ResultType()))
	function.Deterministic = f.IsDeterministic()
	return function
}

// callAggregator has Spark gather each group's arguments, unless the call is lifted. over is applied to each of Spark's aggregates.
func (t *translator) callAggregator(f *typed.Aggregator, e *expr.FunctionCall, over func(*pb.Expression) *pb.Expression) *pb.Expression {
	c := t.bind(f, e)
	if lifted := t.liftAggregator(f, c, over); lifted != nil {
		return lifted
	}
	var fields []*pb.Expression
	for i, arg := range c.args {
		fields = append(fields, text(positional(i)), arg)
	}
	function := t.inWorker(f, overRows, task.Task{Kind: task.Fold}, types.AsNullable(f.ResultType()))
	return calling(function, over(call("collect_list", call("named_struct", fields...))))
}

func (t *translator) liftAggregator(f *typed.Aggregator, c goCall, over func(*pb.Expression) *pb.Expression) *pb.Expression {
	if !c.liftable {
		return nil
	}
	lifted, err := f.Prepare(t.environment()).Lift(&expr.AggregateCall{Function: f, Args: c.bound.Args, Signature: c.bound.Signature})
	if err != nil {
		return nil
	}
	l := &lifting{references: c.references, over: over, check: lifted.Check}
	if result := l.expression(lifted.Results[0]); !l.failed {
		return result
	}
	return nil
}

// combineFirst has a worker fold each partition before the shuffle, so that no group's rows are ever held
// together. It is nil unless the aggregates are one Aggregator that is not lifted and, perhaps, counts of rows.
func (t *translator) combineFirst(p *logical.GroupedAggregate) *pb.Relation {
	others := slices.DeleteFunc(slices.Clone(p.Aggregates), countsRows)
	if len(others) != 1 || slices.ContainsFunc(p.GroupBy, expr.Contains[*expr.GroupingSets]) {
		return nil
	}
	f, ok := t.goFunction(expr.Unalias(others[0])).(*typed.Aggregator)
	if !ok {
		return nil
	}
	c := t.bind(f, expr.Unalias(others[0]).(*expr.FunctionCall))
	keys := mapSlice(p.GroupBy, t.describe)
	if c.bound == nil || slices.Contains(keys, nil) || !survivesArrow(expr.SchemaOf(keys)) ||
		t.liftAggregator(f, c, func(aggregate *pb.Expression) *pb.Expression { return aggregate }) != nil {
		return nil
	}
	partial := expr.SchemaOf(keys).Add("rows", types.Long).Add("state", task.StateType(c.bound.Signature.State))
	combine := t.inWorker(f, overPartition, task.Task{Kind: task.Combine, Keys: len(keys)}, types.AsNullable(workerColumns(partial)))
	final := &pb.Aggregate{
		Input:     mapInArrow(t.relation(p.Child), append(t.expressions(p.GroupBy), c.args...), combine),
		GroupType: pb.GroupTypeGroupby, GroupingExpressions: byPosition(len(keys)),
	}
	names := expr.SchemaOf(keys).FieldNames()
	for _, aggregate := range p.Aggregates {
		result := call("coalesce", call("sum", named(positional(len(keys)))), constant(int64(0), types.Long))
		if !countsRows(aggregate) {
			result = t.merge(f, c, named(positional(len(keys)+1)))
		}
		names, final.AggregateExpressions = append(names, columnName(aggregate)), append(final.AggregateExpressions, result)
	}
	return toDF(&pb.Relation{Aggregate: final}, names)
}

func (t *translator) merge(f *typed.Aggregator, c goCall, state *pb.Expression) *pb.Expression {
	args := []*pb.Expression{call("collect_list", state)}
	for _, arg := range c.bound.Args {
		args = append(args, constant(nil, arg.Type()))
	}
	return calling(t.inWorker(f, overRows, task.Task{Kind: task.Merge}, types.AsNullable(f.ResultType())), args...)
}

func countsRows(e expr.Expr) bool { return expr.SQL(expr.Unalias(e)) == "count(1)" }

func columnName(e expr.Expr) string {
	if alias, ok := e.(*expr.Alias); ok {
		return alias.Name
	}
	return expr.SQL(e)
}

// survivesArrow reports whether values come back from a worker with the type that they went with.
func survivesArrow(t types.DataType) bool {
	return !hasForeign(t) && !types.Contains(t, types.YearMonthInterval) && !types.Contains(t, types.DayTimeInterval)
}
