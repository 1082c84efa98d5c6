package connect

import (
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/task"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// mostLiftedNodes keeps an expression within what Spark plans quickly and compiles.
const mostLiftedNodes = 2000

// lifting writes a lifted func as Spark's expressions. They have Go's meaning, and only a Check fails,
// whatever the server's ANSI setting. If Spark has no exact expression for some part, failed is set.
type lifting struct {
	references map[expr.ID]*pb.Expression
	// over is applied to each aggregate, and check is what each row must pass on its way into one.
	over  func(*pb.Expression) *pb.Expression
	check expr.Expr

	nodes  int
	failed bool
}

func (l *lifting) giveUp() *pb.Expression {
	l.failed = true
	return &pb.Expression{}
}

// plan translates what typed.Func.Lift puts over an input.
func (l *lifting) plan(plan logical.Plan, input *pb.Relation) *pb.Relation {
	switch p := plan.(type) {
	case *analysis:
		return input
	case *logical.Filter:
		guard, isGuarded := p.Child.(*logical.Filter)
		if !isGuarded {
			return filter(l.plan(p.Child, input), l.expression(p.Condition))
		}
		// Nothing moves past a Check, so the condition goes first, where it can reach a scan, and lets the rows that fail through.
		passes := &expr.Or{Left: p.Condition, Right: expr.Disjunction(guard.Condition.(*expr.Check).Conditions())}
		return filter(filter(l.plan(guard.Child, input), l.expression(passes)), l.expression(guard.Condition))
	case *logical.Generate:
		child := l.plan(p.Child, input)
		l.references[p.Generated[0].ID] = named("element")
		return project(child, alias(call("explode", l.expression(p.Generator.Children()[0])), "element"))
	case *logical.Project:
		child := l.plan(p.Child, input)
		return project(child, mapSlice(p.List, l.expression)...)
	}
	l.giveUp()
	return input
}

func (l *lifting) expression(e expr.Expr) *pb.Expression {
	if l.nodes++; l.failed || l.nodes > mostLiftedNodes {
		return l.giveUp()
	}
	switch e := e.(type) {
	case *expr.Attribute:
		return l.references[e.ID]
	case *expr.Literal:
		return constant(e.Value, e.DataType)
	case *expr.Alias:
		return alias(l.expression(e.Child), e.Name)
	case *expr.Cast:
		if e.Implicit {
			return cast(l.expression(e.Child), e.To, pb.EvalModeAnsi)
		}
		return truncated(l.expression(e.Child), e.To)
	case *expr.GetField:
		return extract(l.expression(e.Child), text(e.Field().Name))
	case *expr.GetItem:
		if e.Child.Type().Kind() == types.Map {
			return call("try_element_at", l.expression(e.Child), l.expression(e.Key))
		}
		return elementAt(l.expression(e.Child), l.expression(e.Key))
	case *expr.Arithmetic:
		return truncated(call(e.Op.String(), l.expression(e.Left), l.expression(e.Right)), e.Type())
	case *expr.Negate:
		return call("negative", l.expression(e.Child))
	case *expr.Check:
		return l.checked(e)
	case *expr.Call:
		return l.function(e)
	case *expr.AggregateCall:
		return l.aggregate(e)
	}
	if name := operatorName(e); name != "" {
		return call(name, mapSlice(e.Children(), l.expression)...)
	}
	return l.giveUp()
}

// checked raises the error of the first failure that a row has.
func (l *lifting) checked(e *expr.Check) *pb.Expression {
	var branches []*pb.Expression
	isFilter := e.Barrier && l.over == nil
	for _, failure := range e.Failures {
		condition, message := "FAILED_EXECUTE_UDF", failure.Message
		switch {
		case strings.HasPrefix(message, "NULL "):
			condition, message = "NOT_NULL_ASSERT_VIOLATION", message+" Make it a pointer, filter with IsNotNull, or fill with Na().Fill."
		case strings.HasPrefix(message, "A value "):
			condition = "CAST_OVERFLOW"
		case strings.HasPrefix(message, "panic: "):
			message = "The func panicked: " + strings.TrimPrefix(message, "panic: ")
		}
		said := text(task.Marked(condition, message))
		if condition == "FAILED_EXECUTE_UDF" && isFilter {
			before, after, _ := strings.Cut(task.Marked(condition, "In partition \x00: "+message), "\x00")
			said = call("concat", text(before), truncated(call("spark_partition_id"), types.String), text(after))
		}
		branches = append(branches, l.expression(failure.When), call("raise_error", said))
	}
	value := l.expression(e.Value)
	if isFilter {
		// Spark moves no filter that it cannot predict, so this one sees just the rows that the func would have.
		value = call(">=", call("spark_partition_id"), integer(0))
	}
	if branches == nil {
		return value
	}
	return call("when", append(branches, value)...)
}

// aggregate knows those whose result does not depend on the order of the rows, floats' last digits aside.
func (l *lifting) aggregate(e *expr.AggregateCall) *pb.Expression {
	input, t := l.expression(e.Args[0]), e.Type()
	for _, condition := range []expr.Expr{e.Filter, l.check} {
		if condition != nil {
			input = call("when", l.expression(condition), input)
		}
	}
	switch name := e.Function.Name(); {
	case name == expr.GoSum && t.Kind().IsIntegral():
		return truncated(l.over(call("sum", truncated(input, types.DecimalType{Precision: 28}))), t)
	case name == expr.GoSum && t == types.Double:
		return l.over(call("sum", input))
	case name == "min", name == "max", name == "bit_and", name == "bit_or", name == "bit_xor":
		return l.over(call(name, input))
	}
	return l.giveUp()
}
