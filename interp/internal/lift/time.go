package lift

import (
	"go/types"
	"reflect"
	"strings"
	"time"

	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// timePackage lifts comparisons, and constant calls of time.Date.
func (l *lifter) timePackage(name string, arguments []value, ins, outs []types.Type) []value {
	compared := func(op expr.ComparisonOp, other value) expr.Expr {
		return l.eachScalar(arguments[0], func(a value) expr.Expr {
			return l.eachScalar(other, func(b value) expr.Expr { return l.compareTimes(op, a, b, ins[0]) })
		})
	}
	switch strings.TrimPrefix(name, "(time.Time).") {
	case "Before":
		return []value{compared(expr.Lt, arguments[1])}
	case "After":
		return []value{compared(expr.Gt, arguments[1])}
	case "Equal":
		return []value{compared(expr.Eq, arguments[1])}
	case "Compare":
		return []value{when(compared(expr.Lt, arguments[1]), long(-1), when(compared(expr.Gt, arguments[1]), long(1), long(0)))}
	case "IsZero":
		return []value{compared(expr.Eq, l.zero(ins[0]))}
	case "time.Date":
		return l.date(arguments, outs[0])
	}
	return nil
}

func storedTime(v value) (time.Time, bool) {
	if known, ok := v.(*stored); ok {
		return reflect.TypeAssert[time.Time](known.v)
	}
	return time.Time{}, false
}

// compareTimes takes care of a constant that lies between two of a column's microseconds.
func (l *lifter) compareTimes(op expr.ComparisonOp, a, b value, t types.Type) expr.Expr {
	first, isKnownFirst := storedTime(a)
	second, isKnownSecond := storedTime(b)
	switch {
	case isKnownFirst && isKnownSecond:
		return compare(op, long(int64(first.Compare(second))), long(0))
	case isKnownFirst:
		return l.compareTimes(op.Flip(), b, a, t)
	case isKnownSecond && second.Nanosecond()%1000 != 0 && op == expr.Eq:
		return truth(false)
	case isKnownSecond && second.Nanosecond()%1000 != 0 && op == expr.Lt:
		op = expr.Le
	}
	return compare(op, l.wholeColumn(a, t, sql.Timestamp), l.wholeColumn(b, t, sql.Timestamp))
}

func (l *lifter) date(arguments []value, t types.Type) []value {
	var fields [7]int
	for i := range fields {
		n, ok := constant[int64](l.scalar(arguments[i]))
		if fields[i] = int(n); !ok {
			return nil
		}
	}
	zone, ok := arguments[len(fields)].(*stored)
	if !ok {
		return nil
	}
	date := time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], fields[6], zone.v.Interface().(*time.Location))
	return []value{newStored(reflect.ValueOf(date), t)}
}
