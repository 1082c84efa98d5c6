package lift

import (
	"go/types"
	"strconv"
	"strings"

	"gospark/interp/internal/vm"
	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// requireNoMethods refuses arguments of which fmt might call a cell's method.
func (l *lifter) requireNoMethods(name string, arguments value) {
	for _, argument := range l.elements(arguments) {
		l.each(argument, func(v value) value {
			if box, ok := v.(*boxed); ok {
				if _, isBasic := basicKind(box.t); !isBasic || len(vm.Methods(l.real(box.t))) > 0 {
					panic(callOf(name))
				}
			}
			return v
		})
	}
}

// sprintf takes a constant format whose verbs have no flags or width.
func (l *lifter) sprintf(format expr.Expr, arguments []value) expr.Expr {
	const name = "fmt.Sprintf"
	rest, isKnown := constant[string](format)
	var parts []expr.Expr
	for isKnown {
		before, after, hasVerb := strings.Cut(rest, "%")
		parts = append(parts, text(before))
		end := len(after) - len(strings.TrimLeft(after, ".0123456789")) + 1
		switch {
		case !hasVerb && len(arguments) == 0:
			return l.concat(parts...)
		case strings.HasPrefix(after, "%"):
			parts = append(parts, text("%"))
		case !hasVerb || end > len(after) || len(arguments) == 0:
			panic(callOf(name))
		default:
			parts, arguments = append(parts, l.formatted(name, after[:end], arguments[0])), arguments[1:]
		}
		rest = after[end:]
	}
	panic(callOf(name))
}

// formatted is what fmt prints for a verb, which may start with a precision.
func (l *lifter) formatted(name, verb string, argument value) expr.Expr {
	box, ok := argument.(*boxed)
	if !ok {
		panic(callOf(name))
	}
	k, isBasic := basicKind(box.t)
	if !isBasic || types.NewMethodSet(box.t).Len() > 0 {
		panic(callOf(name))
	}
	switch e := l.scalar(box.v); {
	case k.column == sql.String && (verb == "s" || verb == "v"):
		return e
	case k.column == sql.String && verb == "q":
		return l.call("strconv.Quote", sql.String, e)
	case k.isUint64() && (verb == "d" || verb == "v"):
		return l.call("strconv.FormatUint", sql.String, e, long(10))
	case k.isInteger() && (verb == "d" || verb == "v"), k.column == sql.Boolean && (verb == "t" || verb == "v"):
		return &expr.Cast{Child: e, To: sql.String}
	case k.isFloat():
		if precision, ok := fixedPrecision(verb); ok {
			return l.call("strconv.FormatFloat", sql.String, e, long('f'), long(precision), long(64))
		}
	}
	panic(callOf(name))
}

func fixedPrecision(verb string) (int64, bool) {
	if verb == "f" {
		return 6, true
	}
	digits, isFixed := strings.CutSuffix(verb, "f")
	digits, hasPoint := strings.CutPrefix(digits, ".")
	precision, err := strconv.ParseInt(digits, 10, 64)
	return precision, isFixed && hasPoint && err == nil && precision <= maxTextFactor
}
