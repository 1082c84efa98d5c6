package window

import (
	"slices"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
)

// function is a window function of least to most arguments.
type function struct {
	name        string
	least, most int
	// defaults are what a column's name shows for the last arguments, if they are left out.
	defaults []string
	bind     func(name string, args []expr.Expr) (expr.Signature, error)
	compute  func(c callSite, call *expr.Call) (Result, error)
	// shoutedName, if not empty, is how Spark names the column.
	shoutedName string
}

func (f *function) Named(name string) expr.Function { named := *f; named.name = name; return &named }
func (f *function) Name() string                    { return f.name }
func (f *function) Class() expr.FunctionClass       { return expr.WindowFunction }

func (f *function) Spell(args []string) string {
	if f.shoutedName != "" {
		return f.shoutedName + "()"
	}
	missing := min(max(0, f.most-len(args)), len(f.defaults))
	return define.CallText(f.name, slices.Concat(args, f.defaults[len(f.defaults)-missing:]))
}

func (f *function) Bind(args []expr.Expr) (expr.Signature, error) {
	if err := expr.CheckArgCount(f.name, args, f.least, f.most); err != nil {
		return expr.Signature{}, err
	}
	signature, err := f.bind(f.name, args)
	signature.NeedsOrder = true
	return signature, err
}

// countArgument checks and evaluates an argument that must be a constant INT of at least least.
func countArgument(name string, args []expr.Expr, index int, least int64) (int64, error) {
	if !expr.Foldable(args[index]) {
		return 0, expr.Mismatch("NON_FOLDABLE_INPUT", name, args, "The input %s should be a constant.", expr.Quote(args[index]))
	}
	if !args[index].Type().Kind().IsIntegral() {
		return 0, expr.UnexpectedInput(name, args, index, "INT")
	}
	count, err := constantInt(args[index])
	if err == nil && count < least {
		err = expr.Mismatch("VALUE_OUT_OF_RANGE", name, args, "The input must be at least %d, but is %d.", least, count)
	}
	return count, err
}

// Definitions lists the window functions.
func Definitions() []define.Definition { return slices.Concat(rankDefinitions(), offsetDefinitions()) }
