package aggregate

import (
	"slices"

	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// function is an aggregate of least to most arguments.
type function struct {
	name        string
	least, most int
	// constants lists the arguments that must be constant.
	constants []int
	bind      func(name string, args []expr.Expr) (expr.Signature, error)
	start     func(call *expr.AggregateCall, arena *memory.Arena) Accumulator
	// rewrite and spell may be nil.
	rewrite func(name string, args []expr.Expr) (expr.Expr, error)
	spell   func(name string, args []string) string
}

func (f *function) Named(name string) expr.Function { named := *f; named.name = name; return &named }
func (f *function) Name() string                    { return f.name }
func (f *function) Class() expr.FunctionClass       { return expr.AggregateFunction }
func (f *function) ConstantArguments() []int        { return f.constants }

func (f *function) Spell(args []string) string {
	if f.spell != nil {
		return f.spell(f.name, args)
	}
	return define.CallText(f.name, args)
}

func (f *function) Rewrite(args []expr.Expr) (expr.Expr, error) {
	if err := expr.CheckArgCount(f.name, args, f.least, f.most); err != nil || f.rewrite == nil {
		return nil, err
	}
	return f.rewrite(f.name, args)
}

func (f *function) Bind(args []expr.Expr) (expr.Signature, error) {
	for _, i := range f.constants {
		if i < len(args) && !expr.Foldable(args[i]) && !isSortOrder(args[i]) {
			return expr.Signature{}, expr.Mismatch("NON_FOLDABLE_INPUT", f.name, args, "The input %s should be a constant.", expr.Quote(args[i]))
		}
	}
	return f.bind(f.name, args)
}

func isSortOrder(e expr.Expr) bool { _, ok := e.(*expr.SortOrder); return ok }

func (f *function) NewAccumulator(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	return f.start(call, arena)
}

// macro returns an aggregate that stands for an expression of other ones.
func macro(count int, expand func(name string, args []expr.Expr) (expr.Expr, error)) *function {
	return &function{least: count, most: count, rewrite: expand}
}

// state lists the columns of a partial result, all of one type.
func state(t types.DataType, names ...string) []types.StructField {
	fields := make([]types.StructField, len(names))
	for i, name := range names {
		fields[i] = types.StructField{Name: name, DataType: t, Nullable: true}
	}
	return fields
}

// castTo checks that each argument can be cast to one of accepted, and gives what it becomes.
func castTo(name string, args []expr.Expr, accepted ...types.DataType) ([]types.DataType, error) {
	params := make([]types.DataType, len(args))
	for i, arg := range args {
		var ok bool
		if params[i], ok = types.ImplicitCast(arg.Type(), accepted...); !ok {
			return nil, expr.UnexpectedInput(name, args, i, types.SQLName(accepted[0]))
		}
	}
	return params, nil
}

func checkOrderable(name string, args []expr.Expr, index int) error {
	if t := args[index].Type(); !types.Orderable(t) {
		return expr.Mismatch("INVALID_ORDERING_TYPE", name, args, "The `%s` does not support ordering on type %q.", name, types.SQLName(t))
	}
	return nil
}

// Definitions lists the aggregate functions.
func Definitions() []define.Definition {
	return slices.Concat(
		countDefinitions(), sumDefinitions(), pickDefinitions(), momentDefinitions(), comomentDefinitions(),
		bitDefinitions(), listDefinitions(), percentileDefinitions())
}
