package functions

import (
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
)

// analyzerDefinitions describes the functions that are expression nodes. The analyzer resolves most by itself.
func analyzerDefinitions() []define.Definition {
	node := func(names, params, doc string) define.Definition { return define.New(names, params, doc, nil) }
	definitions := []define.Definition{
		node("coalesce", "cols...", "returns the first argument that is not NULL."),
		node("if", "condition, yes, no", "returns yes where condition is true, and no elsewhere.").ForSQL(),
		node("nvl ifnull", "col, fallback", "returns fallback where col is NULL, and col elsewhere."),
		node("nvl2", "col, present, absent", "returns absent where col is NULL, and present elsewhere."),
		node("nullif", "col, other", "returns NULL where col equals other, and col elsewhere."),
		node("nullifzero", "col", "returns NULL where col is zero, and col elsewhere."),
		node("zeroifnull", "col", "returns zero where col is NULL, and col elsewhere."),
		node("isnull", "col", "reports whether col is NULL."),
		node("isnotnull", "col", "reports whether col is not NULL."),
		node("between", "col, lower, upper", "reports whether col lies from lower to upper, both included.").ForSQL(),
		node("in", "col, candidates...", "reports whether col equals one of the candidates.").ForSQL(),
		node("not", "col", "negates a boolean."),
		node("and", "left, right", "reports whether both conditions hold.").ForSQL(),
		node("or", "left, right", "reports whether either condition holds.").ForSQL(),
		node("negative", "col", "returns col with the opposite sign."),
		node("positive", "col", "returns the number or interval col as it is."),
		node("mod", "dividend, divisor", "returns the remainder, which has the sign of dividend.").ForSQL(),
		node("div", "dividend, divisor", "divides and drops the fraction.").ForSQL(),
		node("try_add", "left, right", "adds, and gives NULL on overflow."),
		node("try_subtract", "left, right", "subtracts, and gives NULL on overflow."),
		node("try_multiply", "left, right", "multiplies, and gives NULL on overflow."),
		node("try_divide", "dividend, divisor", "divides, and gives NULL for a zero divisor."),
		node("try_mod", "dividend, divisor", "returns the remainder, or NULL for a zero divisor."),
		node("grouping", "col", "returns 1 where a grouping set leaves col out, and 0 elsewhere."),
		node("grouping_id", "cols...", "returns the grouping bits of the columns as one number."),
		node("window", "time, 'duration, 'slide?, 'start?", "groups rows into windows of time, each a struct of start and end."),
		node("session_window", "time, 'gap", "groups rows into sessions, which end once gap passes with no row."),
		define.New("equal_null", "left, right", "is equality in which NULL equals NULL.",
			define.Macro(2, 2, func(args []expr.Expr) (expr.Expr, error) { return expr.Operation("<=>", args[0], args[1]), nil })),
		node("typeof", "col", "returns the name of the type of col."),
		node("struct", "cols...", "makes a struct whose fields are named after the columns."),
	}
	for _, name := range []string{
		"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "binary", "date", "timestamp",
	} {
		definitions = append(definitions, node(name, "col", "casts col to "+name+".").ForSQL())
	}
	return definitions
}
