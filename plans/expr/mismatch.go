package expr

import (
	"fmt"
	"strings"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Unbounded is the most arguments of a function that takes any number.
const Unbounded = -1

// CheckArgCount gives WRONG_NUM_ARGS unless there are from least to most args.
func CheckArgCount(function string, args []Expr, least, most int) error {
	if len(args) >= least && (most == Unbounded || len(args) <= most) {
		return nil
	}
	expected := fmt.Sprintf("%d to %d", least, most)
	switch most {
	case least:
		expected = fmt.Sprint(least)
	case Unbounded:
		expected = fmt.Sprint("at least ", least)
	}
	return sqlerr.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
		"The `%s` requires %s parameters but the actual number is %d.", function, expected, len(args))
}

// Mismatch gives DATATYPE_MISMATCH.subclass for a call, with a sentence that says why.
func Mismatch(subclass, function string, args []Expr, format string, values ...any) error {
	return MismatchIn(subclass, CallNamed(function, args...), format, values...)
}

// MismatchIn is Mismatch for any expression.
func MismatchIn(subclass string, e Expr, format string, values ...any) error {
	return sqlerr.New("DATATYPE_MISMATCH."+subclass, "Cannot resolve %s due to data type mismatch: %s",
		Quote(e), fmt.Sprintf(format, values...))
}

// UnexpectedInput says that args[index] is not of the type expected, such as "INT" or "ARRAY or MAP".
func UnexpectedInput(function string, args []Expr, index int, expected string) error {
	return UnexpectedInputIn(CallNamed(function, args...), index, expected)
}

// UnexpectedInputIn is UnexpectedInput for a child of any expression.
func UnexpectedInputIn(e Expr, index int, expected string) error {
	ordinal := fmt.Sprint(index+1, "th")
	if index < 3 {
		ordinal = [...]string{"first", "second", "third"}[index]
	}
	arg := e.Children()[index]
	return MismatchIn("UNEXPECTED_INPUT_TYPE", e, "The %s parameter requires the %q type, however %s has the type %q.",
		ordinal, expected, Quote(arg), types.SQLName(arg.Type()))
}

// CommonType gives the common type of args, or DATATYPE_MISMATCH.DATA_DIFF_TYPES.
func CommonType(function string, args []Expr) (types.DataType, error) {
	ts := TypesOf(args)
	if common, ok := types.Common(ts...); ok {
		return common, nil
	}
	return nil, Mismatch("DATA_DIFF_TYPES", function, args,
		"Input to `%s` should all be the same type, but it's %s.", function, QuoteTypes(ts))
}

// TypesOf gives the type of each of es.
func TypesOf(es []Expr) []types.DataType {
	ts := make([]types.DataType, len(es))
	for i, e := range es {
		ts[i] = e.Type()
	}
	return ts
}

// QuoteTypes lists the distinct types among ts for a message.
func QuoteTypes(ts []types.DataType) string {
	var names []string
	seen := map[string]bool{}
	for _, t := range ts {
		if name := types.SQLName(t); !seen[name] {
			seen[name] = true
			names = append(names, `"`+name+`"`)
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// Quote shows e in a message, shortened if it is long.
func Quote(e Expr) string {
	const longest = 200
	text := SQL(e)
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return `"` + text + `"`
}

// Foldable reports whether a resolved expression has one value for all rows.
func Foldable(e Expr) bool {
	return !Any(e, func(node Expr) bool {
		switch node := node.(type) {
		case *Attribute, *OuterReference, *LambdaVariable, *Subquery, *AggregateCall, *WindowCall:
			return true
		case *Call:
			return node.Signature.Volatile || node.Function.Class() != ScalarFunction
		}
		return false
	})
}
