package lift

import (
	"go/token"
	"go/types"
	"math"
	"strings"

	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// library lifts a call of Go's library, and gives nil if it knows no way to.
func (l *lifter) library(name string, arguments []value, ins, outs []types.Type) []value {
	switch {
	case name == "errors.New":
		return []value{fault{}}
	case name == "fmt.Errorf":
		l.requireNoMethods(name, arguments[1])
		return []value{fault{}}
	case name == "fmt.Sprintf":
		return []value{l.sprintf(l.scalar(arguments[0]), l.elements(arguments[1]))}
	case name == "fmt.Sprint" && len(l.elements(arguments[0])) == 1:
		return []value{l.formatted("fmt.Sprint", "v", l.elements(arguments[0])[0])}
	case name == "slices.Contains":
		return []value{l.contains(arguments[0], arguments[1], ins[1])}
	case name == "cmp.Compare":
		return []value{l.threeWay(l.scalar(arguments[0]), l.scalar(arguments[1]), kindOf(ins[0]))}
	case name == "time.Date", strings.HasPrefix(name, "(time.Time)."):
		return l.timePackage(name, arguments, ins, outs)
	}
	path := name[:max(strings.LastIndexByte(name, '.'), 0)]
	if path != "strings" && path != "strconv" && path != "math" && path != "unicode" && path != "unicode/utf8" {
		return nil
	}
	args := make([]expr.Expr, len(arguments))
	for i, argument := range arguments {
		if _, isBasic := basicKind(ins[i]); isBasic {
			args[i] = l.scalar(argument)
		} else if name == "strings.Join" {
			list := l.column(argument, ins[i])
			args[i] = orElse(list, expr.NewLiteral([]sql.Value{}, list.Type()))
		} else {
			return nil
		}
	}
	if results := l.rewritten(name, args, outs); results != nil {
		return results
	}
	return l.direct(name, args, outs)
}

// direct calls the engine's function of that name, and for an error its twin that tests for one.
func (l *lifter) direct(name string, args []expr.Expr, outs []types.Type) []value {
	if len(outs) == 0 || !isTotal(name, args) {
		return nil
	}
	var held sql.DataType = &sql.ArrayType{Element: sql.String, ContainsNull: true}
	if k, ok := basicKind(outs[0]); ok {
		held = k.column
	}
	result := l.call(name, held, args...)
	switch {
	case result == nil:
		return nil
	case len(outs) == 1:
		return []value{result}
	}
	return []value{result, choose(l.call(name+".fails", sql.Boolean, args...), fault{}, null{})}
}

// maxTextFactor bounds the constants that say how long a string gets.
const maxTextFactor = 400

// isTotal reports whether a call is sure not to panic, or to make a huge string.
func isTotal(name string, args []expr.Expr) bool {
	within := func(index int, low, high int64) bool {
		n, ok := constant[int64](args[index])
		return ok && n >= low && n <= high
	}
	switch name {
	case "strings.Repeat":
		return within(1, 0, maxTextFactor)
	case "strconv.FormatInt", "strconv.FormatUint":
		return within(1, 2, 36)
	case "strconv.FormatFloat":
		return within(2, -1, maxTextFactor) && (within(3, 32, 32) || within(3, 64, 64))
	}
	return true
}

// rewritten lifts the functions that SQL has, or that are made of others.
func (l *lifter) rewritten(name string, args []expr.Expr, outs []types.Type) []value {
	switch name {
	case "strings.Contains":
		return []value{l.call("contains", sql.Boolean, args...)}
	case "strings.HasPrefix":
		return []value{l.call("startswith", sql.Boolean, args...)}
	case "strings.HasSuffix":
		return []value{l.call("endswith", sql.Boolean, args...)}
	case "strings.CutPrefix":
		return []value{l.call("strings.TrimPrefix", sql.String, args...), l.call("startswith", sql.Boolean, args...)}
	case "strings.CutSuffix":
		return []value{l.call("strings.TrimSuffix", sql.String, args...), l.call("endswith", sql.Boolean, args...)}
	case "strings.Cut":
		return l.cut(args[0], args[1])
	case "strconv.Itoa", "strconv.FormatBool":
		return []value{&expr.Cast{Child: args[0], To: sql.String}}
	case "strconv.Atoi":
		return l.direct("strconv.ParseInt", []expr.Expr{args[0], long(10), long(0)}, outs)
	case "math.NaN":
		return []value{expr.NewLiteral(math.NaN(), sql.Double)}
	case "math.Inf":
		return []value{when(compare(expr.Ge, args[0], long(0)), infinity(1), infinity(-1))}
	case "math.IsNaN":
		return []value{not(isNumber(args[0]))}
	case "math.IsInf":
		return []value{or(
			and(compare(expr.Ge, args[1], long(0)), compare(expr.Eq, args[0], infinity(1))),
			and(compare(expr.Le, args[1], long(0)), compare(expr.Eq, args[0], infinity(-1))))}
	}
	return nil
}

func infinity(sign int) expr.Expr { return expr.NewLiteral(math.Inf(sign), sql.Double) }

func (l *lifter) cut(s, separator expr.Expr) []value {
	start := l.call("strings.Index", sql.Long, s, separator)
	end, found := l.integers(token.ADD, start, l.textLength(separator), kinds[types.Int]), compare(expr.Ge, start, long(0))
	return []value{
		when(found, l.call(expr.GoSlice, sql.String, s, long(0), start), s),
		when(found, l.call(expr.GoSlice, sql.String, s, end, l.textLength(s)), text("")),
		found,
	}
}

// threeWay is cmp.Compare, for which NaN is least.
func (l *lifter) threeWay(a, b expr.Expr, k kind) expr.Expr {
	less, greater := k.compare(expr.Lt, a, b), k.compare(expr.Gt, a, b)
	if k.isFloat() {
		less, greater = or(less, and(not(isNumber(a)), isNumber(b))), or(greater, and(isNumber(a), not(isNumber(b))))
	}
	return when(less, long(-1), when(greater, long(1), long(0)))
}
