package analyzer

import (
	"strconv"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// withOperands gives e resolved.
func withOperands(e *expr.Arithmetic, left, right expr.Expr, result types.DataType) *expr.Arithmetic {
	return &expr.Arithmetic{Op: e.Op, Left: left, Right: right, Result: result, Try: e.Try}
}

func (b *binder) arithmetic(e *expr.Arithmetic) expr.Expr {
	if resolved := b.temporal(e); resolved != nil {
		return resolved
	}
	left, right := narrowLiteral(e.Left, e.Right), narrowLiteral(e.Right, e.Left)
	common, ok := types.Common(left.Type(), right.Type())
	if !ok {
		check(differentTypes(e))
	}
	kind := common.Kind()
	switch {
	case e.Op >= expr.BitwiseAnd:
		common = bitwiseType(e, common)
	case kind == types.Decimal && (e.Op != expr.Divide || left.Type() != types.Null):
		return decimalArithmetic(e, asDecimal(left, common), asDecimal(right, common))
	case e.Op == expr.IntegralDivide && (kind.IsIntegral() || kind == types.Null):
		common = types.Long
	case e.Op == expr.IntegralDivide && kind.IsANSIInterval():
		return withOperands(e, cast(left, common), cast(right, common), types.Long)
	case e.Op == expr.IntegralDivide:
		check(wrongType(e, "BIGINT, DECIMAL or INTERVAL", common))
	case kind == types.Null, e.Op == expr.Divide && kind.IsNumeric():
		common = types.Double
	case !kind.IsNumeric() && (!kind.IsInterval() || e.Op > expr.Subtract):
		check(wrongType(e, "NUMERIC", common))
	}
	return withOperands(e, cast(left, common), cast(right, common), common)
}

func bitwiseType(e expr.Expr, common types.DataType) types.DataType {
	if common == types.Null {
		return types.Integer
	}
	if !common.Kind().IsIntegral() {
		check(wrongType(e, "INTEGRAL", common))
	}
	return common
}

// narrowLiteral gives an integer constant that meets a decimal only as many digits as it has.
func narrowLiteral(e, other expr.Expr) expr.Expr {
	literal, ok := e.(*expr.Literal)
	if !ok || literal.Value == nil || literal.DataType == types.Byte || !literal.DataType.Kind().IsIntegral() || other.Type().Kind() != types.Decimal {
		return e
	}
	digits := strings.TrimPrefix(strconv.FormatInt(literal.Value.(int64), 10), "-")
	return cast(e, types.DecimalType{Precision: len(digits)})
}

// asDecimal converts an operand without changing its scale. NULL takes the other operand's type.
func asDecimal(e expr.Expr, common types.DataType) expr.Expr {
	if e.Type() == types.Null {
		return cast(e, common)
	}
	return cast(e, types.AsDecimal(e.Type()))
}

func decimalArithmetic(e *expr.Arithmetic, left, right expr.Expr) expr.Expr {
	const leastScale = 6
	x, y := left.Type().(types.DecimalType), right.Type().(types.DecimalType)
	xWhole, yWhole := x.Precision-x.Scale, y.Precision-y.Scale
	whole, scale := max(xWhole, yWhole)+1, max(x.Scale, y.Scale)
	switch e.Op {
	case expr.IntegralDivide:
		return withOperands(e, left, right, types.Long)
	case expr.Multiply:
		whole, scale = xWhole+yWhole+1, x.Scale+y.Scale
	case expr.Divide:
		whole, scale = xWhole+y.Scale, max(leastScale, x.Scale+y.Precision+1)
	case expr.Remainder:
		whole = min(xWhole, yWhole)
	}
	// Past 38 digits, those after the point give way, down to six.
	scale = min(scale, max(types.MaxPrecision-whole, leastScale))
	return withOperands(e, left, right, types.DecimalType{Precision: min(whole+scale, types.MaxPrecision), Scale: scale})
}

// temporal types arithmetic on dates, timestamps and intervals, with the date,
// timestamp or interval on the left. It gives nil for operands that must be of one type.
func (b *binder) temporal(e *expr.Arithmetic) expr.Expr {
	left, right := e.Left.Type().Kind(), e.Right.Type().Kind()
	swapped := &expr.Arithmetic{Op: e.Op, Left: e.Right, Right: e.Left, Try: e.Try}
	switch e.Op {
	case expr.Add:
		if moves(right, left) {
			return b.moved(swapped)
		}
		if moves(left, right) {
			return b.moved(e)
		}
	case expr.Subtract:
		if !right.IsInterval() && (right.IsDatetime() || left.IsDatetime() && (left != types.Date || right == types.String || right == types.Null)) {
			return difference(e)
		}
		if moves(left, right) {
			return b.moved(e)
		}
	case expr.Multiply, expr.Divide:
		if left.IsInterval() {
			return b.scaled(e)
		}
		if right.IsInterval() && e.Op == expr.Multiply {
			return b.scaled(swapped)
		}
	}
	return nil
}

// moves reports whether adding an amount of that kind moves a point in time of that kind.
func moves(point, amount types.Kind) bool {
	switch point {
	case types.String:
		return amount == types.DayTimeInterval || amount == types.CalendarInterval
	case types.Date:
		return amount != types.String && !amount.IsDatetime()
	}
	return point.IsDatetime() && (amount.IsInterval() || amount == types.Null)
}

// moved adds an amount to a date or a timestamp, or subtracts it.
func (b *binder) moved(e *expr.Arithmetic) expr.Expr {
	point, amount := e.Left, e.Right
	if amount.Type() == types.Null {
		amount = cast(amount, types.IntervalType{Start: types.Day, End: types.Second})
	}
	switch kind := amount.Type().Kind(); {
	case point.Type() == types.String:
		return &expr.Spelled{
			Child: cast(withOperands(e, cast(point, types.Timestamp), amount, types.Timestamp), types.String),
			SQL:   b.printer.Text(point) + " " + e.Op.String() + " " + b.printer.Text(amount),
		}
	case point.Type() != types.Date:
	case amount.Type() == types.IntervalType{Start: types.Day, End: types.Day}:
		days := "extractansiintervaldays(" + b.printer.Text(amount) + ")"
		if e.Op == expr.Subtract {
			days = "(- " + days + ")"
		}
		return &expr.Spelled{Child: withOperands(e, point, amount, types.Date), SQL: "date_add(" + b.printer.Text(point) + ", " + days + ")"}
	case kind == types.DayTimeInterval:
		point = cast(point, types.Timestamp)
	case !kind.IsInterval():
		name := [...]string{expr.Add: "date_add", expr.Subtract: "date_sub"}[e.Op]
		if !kind.IsIntegral() || kind == types.Long {
			check(expr.UnexpectedInput(name, e.Children(), 1, "INT, SMALLINT or TINYINT"))
		}
		return b.spelledAs(withOperands(e, point, cast(amount, types.Integer), types.Date), name, point, amount)
	}
	return withOperands(e, point, amount, point.Type())
}

// difference subtracts one date or timestamp from another.
func difference(e *expr.Arithmetic) expr.Expr {
	left, right := e.Left.Type(), e.Right.Type()
	common, ok := types.Common(left, right)
	if !ok {
		index := 0
		if left.Kind().IsDatetime() {
			index = 1
		}
		check(expr.UnexpectedInputIn(e, index, "DATE or TIMESTAMP"))
	}
	if left == types.TimestampNTZ || right == types.TimestampNTZ {
		common = types.TimestampNTZ
	}
	result := types.IntervalType{Start: types.Day, End: types.Second}
	if common == types.Date {
		result.End = types.Day
	}
	return withOperands(e, cast(e.Left, common), cast(e.Right, common), result)
}

// scaled multiplies or divides an interval by a number.
func (b *binder) scaled(e *expr.Arithmetic) expr.Expr {
	factor, ok := types.ImplicitNumber(e.Right.Type())
	if !ok {
		check(expr.UnexpectedInputIn(e, 1, "NUMERIC"))
	}
	switch e.Left.Type().Kind() {
	case types.YearMonthInterval:
		return withOperands(e, e.Left, cast(e.Right, factor), types.IntervalType{Start: types.Year, End: types.Month})
	case types.DayTimeInterval:
		return withOperands(e, e.Left, cast(e.Right, factor), types.IntervalType{Start: types.Day, End: types.Second})
	}
	name := [...]string{expr.Multiply: "multiply_interval", expr.Divide: "divide_interval"}[e.Op]
	return b.spelledAs(withOperands(e, e.Left, cast(e.Right, types.Double), types.CalendarInterval), name, e.Left, e.Right)
}
