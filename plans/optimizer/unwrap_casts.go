package optimizer

import (
	"math"
	"math/big"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// unwrapCasts drops casts that change nothing, and compares a column with a
// constant in the column's own type, which kernels and scans can work with:
// cast(price AS double) < 0.055 is price <= 0.05.
func unwrapCasts(o *optimizer, e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Cast:
		if types.Identical(e.Child.Type(), e.To) {
			return e.Child
		}
	case *expr.Comparison:
		return o.unwrapComparison(e)
	case *expr.In:
		return o.unwrapList(e)
	}
	return e
}

func (o *optimizer) unwrapComparison(e *expr.Comparison) expr.Expr {
	value, other, op := e.Left, e.Right, e.Op
	if isLiteral(value) {
		value, other, op = other, value, op.Flip()
	}
	cast, ok := value.(*expr.Cast)
	if !ok {
		return e
	}
	floor, exact := o.floorIn(cast.Child.Type(), other)
	switch {
	case floor == nil:
		return e
	case exact:
		return compare(op, cast.Child, floor)
	case op == expr.Lt, op == expr.Le:
		return compare(expr.Le, cast.Child, floor)
	case op == expr.Gt, op == expr.Ge:
		return compare(expr.Gt, cast.Child, floor)
	}
	return e
}

func (o *optimizer) unwrapList(e *expr.In) expr.Expr {
	cast, ok := e.Value.(*expr.Cast)
	if !ok || len(e.List) == 0 {
		return e
	}
	list := make([]expr.Expr, len(e.List))
	for i, item := range e.List {
		floor, exact := o.floorIn(cast.Child.Type(), item)
		if !exact {
			return e
		}
		list[i] = floor
	}
	return &expr.In{Value: cast.Child, List: list}
}

// floorIn finds the greatest value of t that, cast to the constant's type, is no
// more than it. It gives nil unless that cast never fails and keeps the values around there apart.
func (o *optimizer) floorIn(t types.DataType, constant expr.Expr) (floor expr.Expr, exact bool) {
	literal, ok := constant.(*expr.Literal)
	if !ok || literal.Value == nil {
		return nil, false
	}
	var unscaled *big.Int
	switch from, to := t.Kind(), literal.DataType.Kind(); {
	case from == types.Date && (to == types.Timestamp || to == types.TimestampNTZ):
		return o.floorDate(literal)
	case !from.IsIntegral() && from != types.Decimal, !types.CastNeverFails(t, literal.DataType):
	case to.IsIntegral():
		unscaled, exact = big.NewInt(literal.Value.(int64)), true
	case to == types.Decimal:
		shift := literal.DataType.(types.DecimalType).Scale - types.AsDecimal(t).Scale
		quotient, remainder := new(big.Int).DivMod(literal.Value.(types.Int128).Big(), types.PowerOfTen(shift), new(big.Int))
		unscaled, exact = quotient, remainder.Sign() == 0
	case to == types.Double:
		unscaled, exact = floorDouble(literal.Value.(float64), types.AsDecimal(t).Scale)
	}
	if unscaled == nil {
		return nil, false
	}
	floor = exactNumber(unscaled, t)
	return floor, exact && floor != nil
}

// floorDouble works within 15 digits, where each decimal has a double of its own and dividing gives it.
func floorDouble(value float64, scale int) (unscaled *big.Int, exact bool) {
	unit := math.Pow10(scale)
	nearest := math.Round(value * unit)
	if !(math.Abs(nearest) < 1e15) || scale > 22 {
		return nil, false
	}
	if nearest/unit > value {
		nearest--
	}
	return big.NewInt(int64(nearest)), nearest/unit == value
}

// exactNumber makes a literal of an integral or decimal type, or gives nil if it is out of range.
func exactNumber(unscaled *big.Int, t types.DataType) expr.Expr {
	if decimal, ok := t.(types.DecimalType); ok {
		if value, ok := types.Int128OfBig(unscaled); ok && unscaled.CmpAbs(types.PowerOfTen(decimal.Precision)) < 0 {
			return expr.NewLiteral(value, t)
		}
	} else if unscaled.BitLen() < 8<<(t.Kind()-types.Byte) {
		return expr.NewLiteral(unscaled.Int64(), t)
	}
	return nil
}

func (o *optimizer) floorDate(timestamp *expr.Literal) (floor expr.Expr, exact bool) {
	day, err := o.Evaluate(&expr.Cast{Child: timestamp, To: types.Date})
	if err != nil {
		return nil, false
	}
	floor = expr.NewLiteral(day, types.Date)
	midnight, err := o.Evaluate(&expr.Cast{Child: floor, To: timestamp.DataType})
	if err != nil {
		return nil, false
	}
	return floor, midnight == timestamp.Value
}
