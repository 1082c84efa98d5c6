package connect

import (
	"math"
	"runtime"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// goSpaces are the characters that strings.TrimSpace removes.
const goSpaces = "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

// mostSearched is the longest constant list that is searched from end to end for each row. A worker would use a map.
const mostSearched = 64

// truncated converts as Go does, keeping the low bits of an integer or a decimal.
func truncated(e *pb.Expression, to types.DataType) *pb.Expression {
	return cast(e, to, pb.EvalModeLegacy)
}

func integer(value int64) *pb.Expression { return constant(value, types.Integer) }

func long(e *pb.Expression) *pb.Expression { return truncated(e, types.Long) }

// widened gives an integer a type in which the product of two cannot overflow.
func widened(e *pb.Expression, t types.DataType) *pb.Expression {
	if t == types.Long {
		return truncated(e, types.DecimalType{Precision: 19})
	}
	return long(e)
}

// elementAt is NULL past either end.
func elementAt(array, index *pb.Expression) *pb.Expression {
	return call("get", array, cast(index, types.Integer, pb.EvalModeTry))
}

func literalOf[T any](e expr.Expr) (value T, ok bool) {
	if literal, isLiteral := e.(*expr.Literal); isLiteral {
		value, ok = literal.Value.(T)
	}
	return value, ok
}

// function translates Go's operators and library, and the functions of SQL that a lifted func uses as they are.
func (l *lifting) function(e *expr.Call) *pb.Expression {
	args := mapSlice(e.Args, l.expression)
	switch name := e.Function.Name(); name {
	case "concat", "contains", "startswith", "endswith", "named_struct":
		return call(name, args...)
	case "array":
		return truncated(call(name, args...), types.AsNullable(e.Type()))
	}
	for _, translate := range []func(*expr.Call, []*pb.Expression) *pb.Expression{l.arithmetic, l.conversion, container, library} {
		if result := translate(e, args); result != nil {
			return truncated(result, types.AsNullable(e.Type()))
		}
	}
	return l.giveUp()
}

// again gives an operand for a second use, which counts towards the size of the whole.
func (l *lifting) again(e *expr.Call, index int) *pb.Expression { return l.expression(e.Args[index]) }

func (l *lifting) arithmetic(e *expr.Call, args []*pb.Expression) *pb.Expression {
	t := e.Type()
	inWord := func() *pb.Expression {
		return call("and", call(">=", l.again(e, 1), integer(0)), call("<", l.again(e, 1), integer(64)))
	}
	switch name := e.Function.Name(); name {
	case expr.GoAdd, expr.GoSubtract, expr.GoMultiply:
		symbol := map[string]string{expr.GoAdd: "+", expr.GoSubtract: "-", expr.GoMultiply: "*"}[name]
		return call(symbol, widened(args[0], t), widened(args[1], t))
	case expr.GoDivide:
		if t.Kind().IsFloating() {
			// The reciprocal of a zero is the infinity of its sign.
			overZero := call("*", l.again(e, 0), call("power", l.again(e, 1), constant(-1.0, types.Double)))
			return call("coalesce", call("try_divide", args[0], args[1]), overZero)
		}
		return call("div", widened(args[0], t), widened(call("nullif", args[1], integer(0)), t))
	case expr.GoRemainder:
		return call("%", args[0], call("nullif", args[1], integer(0)))
	case expr.GoShiftLeft, expr.GoShiftRightUnsigned:
		shift := map[string]string{expr.GoShiftLeft: "shiftleft", expr.GoShiftRightUnsigned: "shiftrightunsigned"}[name]
		return call("&", call(shift, long(args[0]), truncated(args[1], types.Integer)), call("negative", long(inWord())))
	case expr.GoShiftRight:
		// Every bit of a count that is out of range is set, which shifts by 63.
		return call("shiftright", long(args[0]), call("|", truncated(args[1], types.Integer), call("-", truncated(inWord(), types.Integer), integer(1))))
	}
	return nil
}

func (l *lifting) conversion(e *expr.Call, args []*pb.Expression) *pb.Expression {
	switch e.Function.Name() {
	case expr.GoInt8, expr.GoInt16, expr.GoInt32, expr.GoInt64:
		if !e.Args[0].Type().Kind().IsFloating() {
			return args[0]
		}
		word, least := types.Integer, int64(math.MinInt32)
		if e.Type() == types.Long {
			word, least = types.Long, math.MinInt64
		}
		// Past the range, Java saturates as arm64 does, but amd64 gives the least integer.
		if runtime.GOARCH != "amd64" {
			return truncated(args[0], word)
		}
		return call("when", call(">=", l.again(e, 0), constant(-float64(least), types.Double)), constant(least, word), truncated(args[0], word))
	case expr.GoUnsignedDecimal, expr.GoUnsignedDouble:
		unsigned := types.DecimalType{Precision: 20}
		return call("pmod", truncated(args[0], unsigned), constant(types.Int128{Hi: 1}, unsigned))
	}
	return nil
}

func container(e *expr.Call, args []*pb.Expression) *pb.Expression {
	kind, list := e.Args[0].Type().Kind(), args[0]
	if kind == types.Map {
		list = call("map_values", list)
	}
	switch name := e.Function.Name(); {
	case name == expr.GoLen && kind.IsNested():
		return call("array_size", list)
	case name == expr.GoLen:
		return call("octet_length", args[0])
	case name == expr.GoIndex && kind == types.Array:
		return elementAt(list, args[1])
	case name == expr.GoSlice:
		from, to := long(truncated(args[1], types.Integer)), long(truncated(args[2], types.Integer))
		start, length := truncated(call("+", from, integer(1)), types.Integer), truncated(call("-", to, from), types.Integer)
		return call("substring", truncated(args[0], types.Binary), start, length)
	case name == expr.GoPosition:
		if values, _ := literalOf[[]types.Value](e.Args[1]); len(values) <= mostSearched {
			return call("-", call("array_position", args[1], args[0]), integer(1))
		}
	case name == expr.GoHasNull:
		return call("<", call("array_size", call("array_compact", list)), call("array_size", list))
	}
	return nil
}

// library knows the functions that Spark computes to the last bit and byte as Go does.
func library(e *expr.Call, args []*pb.Expression) *pb.Expression {
	switch name := e.Function.Name(); name {
	case "math.Abs", "math.Sqrt", "math.RoundToEven":
		return call(map[string]string{"math.Abs": "abs", "math.Sqrt": "sqrt", "math.RoundToEven": "rint"}[name], args...)
	case "strings.TrimSpace":
		return call("btrim", args[0], text(goSpaces))
	case "strings.Trim":
		return call("btrim", args...)
	case "strings.TrimLeft", "strings.TrimRight":
		return call(map[string]string{"strings.TrimLeft": "ltrim", "strings.TrimRight": "rtrim"}[name], args[1], args[0])
	case "strings.Join":
		return call("array_join", args...)
	case "strings.ReplaceAll":
		if old, _ := literalOf[string](e.Args[1]); old != "" {
			return call("replace", args...)
		}
	case "strconv.FormatInt":
		if base, _ := literalOf[int64](e.Args[1]); base == 10 {
			return args[0]
		}
	}
	return nil
}
