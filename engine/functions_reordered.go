package engine

import "gospark/plans/expr"

// The functions here take their arguments in another order than in SQL, or have another name there.

// Trim removes spaces, or the given characters, from both ends. A string names a column.
func Trim(str any, characters ...any) Column { return trimming("trim", str, characters) }

// Ltrim removes leading spaces, or the given characters. A string names a column.
func Ltrim(str any, characters ...any) Column { return trimming("ltrim", str, characters) }

// Rtrim removes trailing spaces, or the given characters. A string names a column.
func Rtrim(str any, characters ...any) Column { return trimming("rtrim", str, characters) }

func trimming(function string, str any, characters []any) Column {
	return call(function, append(asColumns(given(characters)), asColumn(str))...)
}

// Log returns the logarithm of col to base, or the natural logarithm of its only argument.
func Log(base any, col ...any) Column {
	if len(col) == 0 {
		return call("ln", asColumn(base))
	}
	return call("log", append([]expr.Expr{asColumn(base)}, asColumns(col)...)...)
}

// BitwiseNot flips every bit of an integer.
func BitwiseNot(col any) Column { return call("~", asColumn(col)) }

// Negate is Negative.
func Negate(col any) Column { return call("negative", asColumn(col)) }
