package lift

import (
	"go/token"
	"go/types"
	"math"

	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// kind is a basic type as expressions hold it.
type kind struct {
	column   sql.DataType
	bits     int
	unsigned bool
}

var kinds = [...]kind{
	types.Bool: {column: sql.Boolean}, types.String: {column: sql.String},
	types.Float32: {column: sql.Float}, types.Float64: {column: sql.Double},
	types.Int8: {sql.Byte, 8, false}, types.Int16: {sql.Short, 16, false}, types.Int32: {sql.Integer, 32, false},
	types.Int64: {sql.Long, 64, false}, types.Int: {sql.Long, 64, false},
	types.Uint8: {sql.Short, 8, true}, types.Uint16: {sql.Integer, 16, true}, types.Uint32: {sql.Long, 32, true},
	types.Uint64: {sql.Long, 64, true}, types.Uint: {sql.Long, 64, true},
}

func basicKind(t types.Type) (kind, bool) {
	basic, ok := types.Default(t).Underlying().(*types.Basic)
	if !ok || int(basic.Kind()) >= len(kinds) {
		return kind{}, false
	}
	return kinds[basic.Kind()], kinds[basic.Kind()].column != nil
}

func kindOf(t types.Type) kind {
	k, ok := basicKind(t)
	if !ok {
		panic(refuse("it computes with a %s", types.TypeString(t, (*types.Package).Name)))
	}
	return k
}

func (k kind) isInteger() bool { return k.bits > 0 }
func (k kind) isFloat() bool   { return k.column.Kind().IsFloating() }
func (k kind) isUint64() bool  { return k.unsigned && k.bits == 64 }

// literal wraps an integer into the type's range.
func (k kind) literal(n int64) expr.Expr {
	unused := 64 - k.bits
	if k.unsigned {
		return expr.NewLiteral(int64(uint64(n)<<unused>>unused), k.column)
	}
	return expr.NewLiteral(n<<unused>>unused, k.column)
}

// masked clears the bits that an unsigned type's column has to spare.
func (k kind) masked(e expr.Expr) expr.Expr {
	if !k.unsigned || k.bits == 64 {
		return e
	}
	return arithmetic(expr.BitwiseAnd, e, k.literal(-1))
}

func arithmetic(op expr.ArithmeticOp, a, b expr.Expr) expr.Expr {
	return &expr.Arithmetic{Op: op, Left: a, Right: b, Result: a.Type()}
}

func (l *lifter) call(name string, result sql.DataType, args ...expr.Expr) expr.Expr {
	return l.encoding.Call(name, result, args...)
}

var comparisons = map[token.Token]expr.ComparisonOp{token.LSS: expr.Lt, token.LEQ: expr.Le, token.GTR: expr.Gt, token.GEQ: expr.Ge}

func (l *lifter) binary(op token.Token, x, y value, t, right types.Type) expr.Expr {
	switch op {
	case token.EQL:
		return l.equal(x, y, t)
	case token.NEQ:
		return not(l.equal(x, y, t))
	}
	k, a, b := kindOf(t), l.scalar(x), l.scalar(y)
	if comparison, ok := comparisons[op]; ok {
		return k.compare(comparison, a, b)
	}
	switch {
	case op == token.SHL || op == token.SHR:
		return l.shift(op, a, b, k, kindOf(right))
	case k.isInteger():
		return l.integers(op, a, b, k)
	case !k.isFloat():
		return l.concat(a, b)
	case op == token.QUO:
		return l.call(expr.GoDivide, k.column, a, b)
	}
	return arithmetic(map[token.Token]expr.ArithmeticOp{token.ADD: expr.Add, token.SUB: expr.Subtract, token.MUL: expr.Multiply}[op], a, b)
}

func (k kind) compare(op expr.ComparisonOp, a, b expr.Expr) expr.Expr {
	switch {
	case k.isFloat():
		return compareFloats(op, a, b)
	case k.isUint64() && op != expr.Eq:
		return compare(op, withSignFlipped(a), withSignFlipped(b))
	}
	return compare(op, a, b)
}

func withSignFlipped(e expr.Expr) expr.Expr {
	if n, ok := constant[int64](e); ok {
		return long(n ^ math.MinInt64)
	}
	return arithmetic(expr.BitwiseXor, e, long(math.MinInt64))
}

func (l *lifter) equal(x, y value, t types.Type) expr.Expr {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return kindOf(t).compare(expr.Eq, l.scalar(x), l.scalar(y))
	case *types.Struct, *types.Array:
		same := truth(true)
		for i, part := range elementTypes(t) {
			if structure, ok := underlying.(*types.Struct); !ok || structure.Field(i).Name() != "_" {
				same = l.sized(and(same, l.equal(l.part(x, i), l.part(y, i), part)))
			}
		}
		return same
	}
	if x == (null{}) {
		return l.isNil(y)
	} else if y == (null{}) {
		return l.isNil(x)
	}
	panic(refusal("it compares pointers or interfaces"))
}

// concat makes one call of a chain of them.
func (l *lifter) concat(parts ...expr.Expr) expr.Expr {
	var args []expr.Expr
	for _, part := range parts {
		if call, ok := part.(*expr.Call); ok && call.Function.Name() == "concat" {
			args = append(args, call.Args...)
		} else if known, ok := constant[string](part); !ok || known != "" {
			args = append(args, part)
		}
	}
	switch len(args) {
	case 0:
		return text("")
	case 1:
		return args[0]
	}
	return l.call("concat", sql.String, args...)
}

func (l *lifter) integers(op token.Token, a, b expr.Expr, k kind) expr.Expr {
	if op == token.QUO || op == token.REM {
		l.panicIf(compare(expr.Eq, b, k.literal(0)), "runtime error: integer divide by zero")
	}
	x, isKnownX := constant[int64](a)
	y, isKnownY := constant[int64](b)
	if folded, ok := map[token.Token]int64{token.ADD: x + y, token.SUB: x - y, token.MUL: x * y}[op]; ok && isKnownX && isKnownY {
		return k.literal(folded)
	}
	switch {
	case op == token.AND:
		return arithmetic(expr.BitwiseAnd, a, b)
	case op == token.OR:
		return arithmetic(expr.BitwiseOr, a, b)
	case op == token.XOR:
		return arithmetic(expr.BitwiseXor, a, b)
	case op == token.AND_NOT:
		return arithmetic(expr.BitwiseAnd, a, l.complement(b, k))
	case op == token.QUO && k.isUint64():
		return l.call(expr.GoDivideUnsigned, k.column, a, b)
	case op == token.REM && k.isUint64():
		return l.call(expr.GoRemainderUnsigned, k.column, a, b)
	case op == token.QUO:
		return l.call(expr.GoDivide, k.column, a, b)
	case op == token.REM:
		return l.call(expr.GoRemainder, k.column, a, b)
	}
	return k.masked(l.call(map[token.Token]string{token.ADD: expr.GoAdd, token.SUB: expr.GoSubtract, token.MUL: expr.GoMultiply}[op], k.column, a, b))
}

func (l *lifter) shift(op token.Token, a, count expr.Expr, k, countKind kind) expr.Expr {
	if !countKind.unsigned {
		l.panicIf(compare(expr.Lt, count, countKind.literal(0)), "runtime error: negative shift amount")
	}
	switch {
	case op == token.SHL:
		return k.masked(l.call(expr.GoShiftLeft, k.column, a, count))
	case k.isUint64():
		return l.call(expr.GoShiftRightUnsigned, k.column, a, count)
	}
	return l.call(expr.GoShiftRight, k.column, a, count)
}

func (l *lifter) negate(e expr.Expr, k kind) expr.Expr {
	if x, ok := constant[float64](e); ok {
		return expr.NewLiteral(-x, k.column)
	} else if k.isFloat() {
		return &expr.Negate{Child: e}
	}
	return l.integers(token.SUB, k.literal(0), e, k)
}

func (l *lifter) complement(e expr.Expr, k kind) expr.Expr {
	return arithmetic(expr.BitwiseXor, e, k.literal(-1))
}

// extreme is the built-in min or max of two values.
func (l *lifter) extreme(isMin bool, a, b expr.Expr, k kind) expr.Expr {
	name, op := expr.GoMax, expr.Ge
	if isMin {
		name, op = expr.GoMin, expr.Le
	}
	if k.isFloat() {
		return l.call(name, k.column, a, b)
	}
	return l.sized(when(k.compare(op, a, b), a, b))
}

func (l *lifter) convert(v value, from, to types.Type) value {
	source, isBasicSource := basicKind(from)
	target, isBasicTarget := basicKind(to)
	switch {
	case isBytes(from) && target.column == sql.String:
		return orElse(&expr.Cast{Child: l.column(v, from), To: sql.String}, text(""))
	case !isBasicSource || !isBasicTarget:
		panic(refuse("it converts to %s", types.TypeString(to, (*types.Package).Name)))
	}
	switch e := l.scalar(v); {
	case source == target:
		return e
	case target.column == sql.String:
		return l.call(expr.GoRune, sql.String, e)
	case target.isFloat():
		return l.toFloat(e, source, target)
	case source.isInteger():
		return l.convertInteger(e, source, target)
	case target.isUint64():
		return l.call(expr.GoUint64, sql.Long, e)
	case target.column == sql.Long: // As the compiler does, which shows if the float is out of range.
		return l.convertInteger(l.call(expr.GoInt64, sql.Long, e), kinds[types.Int64], target)
	default:
		return l.convertInteger(l.call(expr.GoInt32, sql.Integer, e), kinds[types.Int32], target)
	}
}

func isBytes(t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)
	return ok && types.Identical(slice.Elem().Underlying(), types.Typ[types.Byte])
}

func orElse(e, otherwise expr.Expr) expr.Expr {
	if !e.Nullable() {
		return e
	}
	return &expr.Coalesce{Args: []expr.Expr{e, otherwise}}
}

func (l *lifter) toFloat(e expr.Expr, from, to kind) expr.Expr {
	n, isKnown := constant[int64](e)
	switch {
	case from.isUint64() && to.column == sql.Float:
		return l.call(expr.GoUnsignedFloat, sql.Float, e)
	case from.isUint64():
		return l.call(expr.GoUnsignedDouble, sql.Double, e)
	case isKnown && to.column == sql.Double:
		return expr.NewLiteral(float64(n), sql.Double)
	}
	return &expr.Cast{Child: e, To: to.column}
}

func (l *lifter) convertInteger(e expr.Expr, from, to kind) expr.Expr {
	if n, ok := constant[int64](e); ok {
		return to.literal(n)
	}
	if source, target := from.column.Kind(), to.column.Kind(); source < target {
		e = &expr.Cast{Child: e, To: to.column}
	} else if source > target {
		e = l.call([...]string{expr.GoInt8, expr.GoInt16, expr.GoInt32}[target-sql.Byte], to.column, e)
	}
	if from.unsigned && from.bits <= to.bits {
		return e
	}
	return to.masked(e)
}

// uint64Bits takes a decimal(20,0).
func (l *lifter) uint64Bits(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok && cast.Child.Type() == sql.Long {
		return cast.Child
	}
	return l.call(expr.GoInt64, sql.Long, e)
}
