package connect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func call(name string, args ...*pb.Expression) *pb.Expression {
	return &pb.Expression{UnresolvedFunction: &pb.ExpressionUnresolvedFunction{FunctionName: name, Arguments: args}}
}

func cast(e *pb.Expression, to types.DataType, mode pb.ExpressionCastEvalMode) *pb.Expression {
	return &pb.Expression{Cast: &pb.ExpressionCast{Expr: e, Type: encodeType(to), EvalMode: mode}}
}

func alias(e *pb.Expression, names ...string) *pb.Expression {
	return &pb.Expression{Alias: &pb.ExpressionAlias{Expr: e, Name: names}}
}

// named refers to a column by the parts of its name.
func named(parts ...string) *pb.Expression {
	return &pb.Expression{UnresolvedAttribute: &pb.ExpressionUnresolvedAttribute{UnparsedIdentifier: types.QuoteName(parts...)}}
}

func extract(from, key *pb.Expression) *pb.Expression {
	return &pb.Expression{UnresolvedExtractValue: &pb.ExpressionUnresolvedExtractValue{Child: from, Extraction: key}}
}

func allColumns() *pb.Expression {
	return &pb.Expression{UnresolvedStar: &pb.ExpressionUnresolvedStar{}}
}

// planID is nil for a column that names no DataFrame.
func planID(frame int64) *int64 {
	if frame == 0 {
		return nil
	}
	return &frame
}

func (t *translator) expressions(es []expr.Expr) []*pb.Expression { return mapSlice(es, t.expression) }

// expression translates what the API builds. A nil e gives nil.
func (t *translator) expression(e expr.Expr) *pb.Expression {
	switch e := e.(type) {
	case nil:
		return nil
	case *expr.Literal:
		return constant(e.Value, e.DataType)
	case *expr.UnresolvedAttribute:
		return t.attribute(e)
	case *expr.Star:
		return star(e)
	case *expr.SQLText:
		t.mention(e.Text)
		return &pb.Expression{ExpressionString: &pb.ExpressionExpressionString{Expression: e.Text}}
	case *expr.Alias:
		return alias(t.expression(e.Child), e.Name)
	case *expr.MultiAlias:
		return alias(t.expression(e.Child), e.Names...)
	case *expr.Cast:
		if e.Try {
			return cast(t.expression(e.Child), e.To, pb.EvalModeTry)
		}
		return cast(t.expression(e.Child), e.To, pb.ExpressionCastEvalModeUnspecified)
	case *expr.FunctionCall:
		return t.functionCall(e)
	case *expr.Extract:
		return extract(t.expression(e.Child), t.expression(e.Key))
	case *expr.UpdateField:
		return &pb.Expression{UpdateFields: &pb.ExpressionUpdateFields{
			StructExpression: t.expression(e.Struct), FieldName: types.QuoteName(e.Path...), ValueExpression: t.expression(e.Value),
		}}
	case *expr.SortOrder:
		return &pb.Expression{SortOrder: t.sortOrder(e)}
	case *expr.WindowCall:
		return t.window(e)
	case *expr.Lambda:
		return t.lambda(e)
	case *expr.Subquery:
		return t.subquery(e)
	}
	name := operatorName(e)
	if name == "" {
		t.fail(sqlerr.Unsupported("the expression %s on a cluster", expr.SQL(e)))
	}
	return call(name, t.expressions(e.Children())...)
}

// operatorName gives the function that does with e's children what e does, if there is one.
func operatorName(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Arithmetic:
		return e.Op.String()
	case *expr.Comparison:
		return e.Op.String()
	case *expr.And:
		return "and"
	case *expr.Or:
		return "or"
	case *expr.Not:
		return "not"
	case *expr.In:
		return "in"
	case *expr.CaseWhen:
		return "when"
	case *expr.Coalesce:
		return "coalesce"
	case *expr.IsNull:
		if e.Negated {
			return "isnotnull"
		}
		return "isnull"
	}
	return ""
}

func (t *translator) attribute(e *expr.UnresolvedAttribute) *pb.Expression {
	if len(e.Parts) > 0 && slices.Contains(t.lambdaVariables, e.Parts[0]) {
		return &pb.Expression{UnresolvedNamedLambdaVariable: &pb.ExpressionUnresolvedNamedLambdaVariable{NameParts: e.Parts}}
	}
	column := named(e.Parts...)
	if t.current != nil {
		if known, ok := t.current.Analyzed.(*analysis); ok && known.byName && nameSuffices(t.current.Child, e) {
			return column
		}
	}
	column.UnresolvedAttribute.PlanID = planID(e.Frame)
	return column
}

func star(e *expr.Star) *pb.Expression {
	if e.Pattern != "" {
		return &pb.Expression{UnresolvedRegex: &pb.ExpressionUnresolvedRegex{ColName: "`" + e.Pattern + "`", PlanID: planID(e.Frame)}}
	}
	all := &pb.ExpressionUnresolvedStar{PlanID: planID(e.Frame)}
	if e.Target != nil {
		all.UnparsedTarget = new(types.QuoteName(e.Target...) + ".*")
	}
	return &pb.Expression{UnresolvedStar: all}
}

func (t *translator) functionCall(e *expr.FunctionCall) *pb.Expression {
	switch f := t.goFunction(e).(type) {
	case *typed.UDF:
		return t.callUDF(f, e)
	case *typed.Aggregator:
		return t.callAggregator(f, e, func(aggregate *pb.Expression) *pb.Expression { return aggregate })
	}
	args := t.expressions(e.Args)
	if e.IgnoreNulls {
		args = append(args, constant(true, types.Boolean))
	}
	function := call(e.Name, args...)
	function.UnresolvedFunction.IsDistinct = e.Distinct
	function.UnresolvedFunction.IsUserDefinedFunction = strings.ContainsAny(e.Name, ".`")
	return function
}

func (t *translator) sortOrder(e *expr.SortOrder) *pb.ExpressionSortOrder {
	order := &pb.ExpressionSortOrder{Child: t.expression(e.Child), Direction: pb.SortDirectionAscending, NullOrdering: pb.SortNullsLast}
	if e.Descending {
		order.Direction = pb.SortDirectionDescending
	}
	if e.NullsFirst {
		order.NullOrdering = pb.SortNullsFirst
	}
	return order
}

func (t *translator) window(e *expr.WindowCall) *pb.Expression {
	if f, ok := t.goFunction(e.Function).(*typed.Aggregator); ok {
		return t.callAggregator(f, e.Function.(*expr.FunctionCall), func(aggregate *pb.Expression) *pb.Expression { return t.over(aggregate, e) })
	}
	return t.over(t.expression(e.Function), e)
}

func (t *translator) over(function *pb.Expression, e *expr.WindowCall) *pb.Expression {
	window := &pb.ExpressionWindow{WindowFunction: function, PartitionSpec: t.expressions(e.PartitionBy), OrderSpec: mapSlice(e.OrderBy, t.sortOrder)}
	if frame := e.Frame; frame != nil {
		window.FrameSpec = &pb.ExpressionWindowWindowFrame{
			FrameType: pb.FrameTypeRow, Lower: t.bound(frame, frame.Lower, expr.UnboundedPreceding), Upper: t.bound(frame, frame.Upper, expr.UnboundedFollowing),
		}
		if frame.Range {
			window.FrameSpec.FrameType = pb.FrameTypeRange
		}
	}
	return &pb.Expression{Window: window}
}

// bound takes the only kind of unbounded that the protocol has for that end of a frame.
func (t *translator) bound(frame *expr.Frame, b expr.Bound, unbounded expr.BoundKind) *pb.ExpressionWindowWindowFrameFrameBoundary {
	offset, isOffset := b.Offset.(*expr.Literal)
	switch {
	case b.Kind == expr.CurrentRow:
		return &pb.ExpressionWindowWindowFrameFrameBoundary{CurrentRow: new(true)}
	case b.Kind == unbounded:
		return &pb.ExpressionWindowWindowFrameFrameBoundary{Unbounded: new(true)}
	case !isOffset:
		t.fail(sqlerr.New("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "A window's frame cannot start after all rows, or end before them."))
		return nil
	}
	distance, dataType := offset.Value.(int64), offset.DataType
	if b.Kind == expr.Preceding {
		distance = -distance
	}
	if frame.Range {
		dataType = types.Long
	}
	return &pb.ExpressionWindowWindowFrameFrameBoundary{Value: constant(distance, dataType)}
}

func (t *translator) lambda(e *expr.Lambda) *pb.Expression {
	defer func(outer []string) { t.lambdaVariables = outer }(t.lambdaVariables)
	function := &pb.ExpressionLambdaFunction{}
	for _, parameter := range e.Params {
		t.lambdaVariables = append(slices.Clip(t.lambdaVariables), parameter.Name)
		function.Arguments = append(function.Arguments, &pb.ExpressionUnresolvedNamedLambdaVariable{NameParts: []string{parameter.Name}})
	}
	function.Function = t.expression(e.Body)
	return &pb.Expression{LambdaFunction: function}
}

func (t *translator) subquery(e *expr.Subquery) *pb.Expression {
	frame := e.Plan.(*logical.Frame)
	query := t.relation(frame)
	t.subqueries = append(t.subqueries, query)
	kinds := [...]pb.SubqueryExpressionSubqueryType{
		expr.ScalarSubquery: pb.SubqueryTypeScalar, expr.ExistsSubquery: pb.SubqueryTypeExists, expr.InSubquery: pb.SubqueryTypeIn,
	}
	values := e.Values
	if len(values) == 1 {
		if row, ok := values[0].(*expr.FunctionCall); ok && row.Name == "struct" {
			values = row.Args
		}
	}
	return &pb.Expression{SubqueryExpression: &pb.SubqueryExpression{
		PlanID: *query.Common.PlanID, SubqueryType: kinds[e.Kind], InSubqueryValues: t.expressions(values),
	}}
}

func text(value string) *pb.Expression { return constant(value, types.String) }

func constant(value types.Value, t types.DataType) *pb.Expression {
	if bytes, ok := value.(string); ok && t == types.String && !utf8.ValidString(bytes) {
		// The protocol's strings must be UTF-8, unlike Spark's.
		return cast(constant(bytes, types.Binary), t, pb.EvalModeLegacy)
	}
	e := &pb.Expression{Literal: literal(value, t)}
	if interval, ok := t.(types.IntervalType); ok && value != nil && interval != wholeInterval(t.Kind()) {
		return cast(e, t, pb.EvalModeAnsi)
	}
	return e
}

func wholeInterval(kind types.Kind) types.IntervalType {
	if kind == types.YearMonthInterval {
		return types.IntervalType{Start: types.Year, End: types.Month}
	}
	return types.IntervalType{Start: types.Day, End: types.Second}
}

func literal(value types.Value, t types.DataType) *pb.ExpressionLiteral {
	switch value := value.(type) {
	case bool:
		return &pb.ExpressionLiteral{Boolean: &value}
	case int64:
		return integerLiteral(value, t.Kind())
	case float64:
		if t == types.Float {
			return &pb.ExpressionLiteral{Float: new(float32(value))}
		}
		return &pb.ExpressionLiteral{Double: &value}
	case string:
		if t == types.Binary {
			return &pb.ExpressionLiteral{Binary: append([]byte{}, value...)}
		}
		return &pb.ExpressionLiteral{String: &value}
	case types.Int128:
		if decimal, ok := t.(types.DecimalType); ok {
			return &pb.ExpressionLiteral{Decimal: &pb.ExpressionLiteralDecimal{
				Value: value.DecimalString(decimal.Scale), Precision: new(int32(decimal.Precision)), Scale: new(int32(decimal.Scale)),
			}}
		}
		return &pb.ExpressionLiteral{CalendarInterval: new(pb.ExpressionLiteralCalendarInterval(types.UnpackInterval(value)))}
	case nil:
		return &pb.ExpressionLiteral{Null: encodeType(t)}
	}
	return nestedLiteral(value, t)
}

func integerLiteral(value int64, kind types.Kind) *pb.ExpressionLiteral {
	narrow := new(int32(value))
	return &[]pb.ExpressionLiteral{
		types.Byte: {Byte: narrow}, types.Short: {Short: narrow}, types.Integer: {Integer: narrow}, types.Long: {Long: &value},
		types.Date: {Date: narrow}, types.Timestamp: {Timestamp: &value}, types.TimestampNTZ: {TimestampNTZ: &value},
		types.YearMonthInterval: {YearMonthInterval: narrow}, types.DayTimeInterval: {DayTimeInterval: &value},
	}[kind]
}

func nestedLiteral(value types.Value, t types.DataType) *pb.ExpressionLiteral {
	each := func(values []types.Value, t types.DataType) []*pb.ExpressionLiteral {
		return mapSlice(values, func(value types.Value) *pb.ExpressionLiteral { return literal(value, t) })
	}
	nested := &pb.ExpressionLiteral{DataType: encodeType(t)}
	switch t := t.(type) {
	case *types.ArrayType:
		nested.Array = &pb.ExpressionLiteralArray{Elements: each(value.([]types.Value), t.Element)}
	case *types.MapType:
		entries := value.(types.MapValue)
		nested.Map = &pb.ExpressionLiteralMap{Keys: each(entries.Keys, t.Key), Values: each(entries.Values, t.Value)}
	case *types.StructType:
		nested.Struct = &pb.ExpressionLiteralStruct{}
		for i, field := range value.([]types.Value) {
			nested.Struct.Elements = append(nested.Struct.Elements, literal(field, t.Fields[i].DataType))
		}
	}
	return nested
}
