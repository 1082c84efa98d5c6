package define

import (
	"cmp"
	"slices"
	"strings"

	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Function is a scalar function, declared as in
//
//	Takes(types.String, types.Integer).Gives(types.String, Map2(left))
//
// Unless it says otherwise, it is NULL exactly when an argument is.
type Function struct {
	// original is the Function that Named copied, or nil.
	original  *Function
	name      string
	forms     []form
	defaults  []expr.Expr
	constants []int
	required  []int
	nullable  bool
	lenient   bool
	volatile  bool
	checks    []func(name string, args []expr.Expr, signature *expr.Signature) error
	rewrite   func(name string, args []expr.Expr) (expr.Expr, error)
	spell     func(name string, args []string) string
}

// Gives returns a function of one form. A nil result is the type of the first argument.
func (p Params) Gives(result types.DataType, body Body) *Function {
	return &Function{forms: []form{{Params: p, result: result, body: body}}}
}

// Custom returns a function that binds its calls by itself.
func Custom(bind func(name string, args []expr.Expr) (expr.Signature, error), body Body) *Function {
	f := Takes(Any).Repeated().Optional(1).Gives(types.Null, body)
	return f.Check(func(name string, args []expr.Expr, signature *expr.Signature) (err error) {
		*signature, err = bind(name, args)
		return err
	})
}

// Macro returns a function of least to most arguments that stands for another expression.
func Macro(least, most int, expand func(args []expr.Expr) (expr.Expr, error)) *Function {
	return new(Function).Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
		if err := expr.CheckArgCount(name, args, least, most); err != nil {
			return nil, err
		}
		return expand(args)
	})
}

// Or adds the forms of other. A call takes the first of the forms that fit with the fewest casts.
func (f *Function) Or(other *Function) *Function { f.forms = append(f.forms, other.forms...); return f }

// Defaults gives the last parameters values, which show in the column's name as they do in Spark.
func (f *Function) Defaults(values ...expr.Expr) *Function { f.defaults = values; return f }

// Constant requires constants for these arguments. Check and the body find them as Literals of the parameters' types.
func (f *Function) Constant(indexes ...int) *Function {
	f.required = append(f.required, indexes...)
	return f.Folds(indexes...).Check(func(name string, args []expr.Expr, _ *expr.Signature) error {
		for _, i := range indexes {
			if i < len(args) && !expr.Foldable(args[i]) {
				return expr.Mismatch("NON_FOLDABLE_INPUT", name, args, "The input %s should be a constant.", expr.Quote(args[i]))
			}
		}
		return nil
	})
}

// NeedConstant is the refusal that Spark gives where it checks for a constant before it looks at types.
func NeedConstant(function, parameter string, t types.DataType) error {
	return sqlerr.New("NON_FOLDABLE_ARGUMENT", "The function `%s` requires its %s to be a constant %s.", function, parameter, types.SQLName(t))
}

// Folds asks for these arguments as Literals when they are constants.
func (f *Function) Folds(indexes ...int) *Function {
	f.constants = append(f.constants, indexes...)
	return f
}

// Nullable says that the result may be NULL when no argument is, or that Spark's schema says so.
func (f *Function) Nullable() *Function { f.nullable = true; return f }

// Lenient says that a NULL argument need not give NULL. Only Rows and Vectors bodies see such rows.
func (f *Function) Lenient() *Function { f.lenient = true; return f }

// Volatile says that the same arguments can give different results.
func (f *Function) Volatile() *Function { f.volatile = true; return f }

// NeverFails frees the optimizer to move a call whose body returns no error but ErrNull.
func (f *Function) NeverFails() *Function {
	return f.Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
		signature.MayFail = false
		return nil
	})
}

// Check adds a step that may refuse a call or change its signature. The arguments are not cast yet.
func (f *Function) Check(check func(name string, args []expr.Expr, signature *expr.Signature) error) *Function {
	f.checks = append(f.checks, check)
	return f
}

// Rewrites lets a call stand for another expression, unless that is nil.
func (f *Function) Rewrites(rewrite func(name string, args []expr.Expr) (expr.Expr, error)) *Function {
	f.rewrite = rewrite
	return f
}

// Spelled says how calls name their column.
func (f *Function) Spelled(spell func(name string, args []string) string) *Function {
	f.spell = spell
	return f
}

// Shouted puts the function's name in upper case in column names, as in SQRT(x).
func (f *Function) Shouted() *Function {
	return f.Spelled(func(name string, args []string) string { return CallText(strings.ToUpper(name), args) })
}

// As spells every alias as name.
func As(name string) func(string, []string) string {
	return func(_ string, args []string) string { return CallText(name, args) }
}

// CallText writes name(a, b).
func CallText(name string, args []string) string { return name + "(" + strings.Join(args, ", ") + ")" }

// Named implements Nameable.
func (f *Function) Named(name string) expr.Function {
	named := *f
	named.name, named.original = name, f
	return &named
}

// Original implements expr.Aliased.
func (f *Function) Original() expr.Function { return cmp.Or(f.original, f) }

// Name implements expr.Function.
func (f *Function) Name() string { return f.name }

// Class implements expr.Function.
func (f *Function) Class() expr.FunctionClass { return expr.ScalarFunction }

// ConstantArguments implements expr.ConstantTaker.
func (f *Function) ConstantArguments() []int { return f.constants }

// Spell implements expr.Speller.
func (f *Function) Spell(args []string) string {
	if f.spell != nil {
		return f.spell(f.name, args)
	}
	return CallText(f.name, args)
}

// Rewrite implements expr.Rewriter.
func (f *Function) Rewrite(args []expr.Expr) (expr.Expr, error) {
	if len(f.defaults) > 0 {
		if missing := len(f.forms[0].accepted) - len(args); missing > 0 && missing <= len(f.defaults) {
			return expr.CallNamed(f.name, slices.Concat(args, f.defaults[len(f.defaults)-missing:])...), nil
		}
	}
	if f.rewrite != nil {
		if rewritten, err := f.rewrite(f.name, args); rewritten != nil || err != nil {
			return rewritten, err
		}
	}
	return f.castConstant(args), nil
}

// castConstant has the analyzer cast a required constant before it is read, and gives nil if none needs that.
func (f *Function) castConstant(args []expr.Expr) expr.Expr {
	if f.required == nil {
		return nil
	}
	_, params, _ := f.choose(args) // Bind reports the error.
	for _, i := range f.required {
		if i < len(params) && !types.Equal(args[i].Type(), params[i]) {
			args = slices.Clone(args)
			args[i] = &expr.Cast{Child: args[i], To: params[i], Implicit: true}
			return expr.CallNamed(f.name, args...)
		}
	}
	return nil
}

// Bind implements expr.Function.
func (f *Function) Bind(args []expr.Expr) (expr.Signature, error) {
	chosen, params, err := f.choose(args)
	if err != nil {
		return expr.Signature{}, err
	}
	signature := expr.Signature{
		Params: params, Result: chosen.result, Nullable: f.nullable,
		MayFail: chosen.body.fails, Volatile: f.volatile, Strict: !f.lenient,
	}
	if signature.Result == nil {
		signature.Result = params[0]
	}
	for _, check := range f.checks {
		if err := check(f.name, args, &signature); err != nil {
			return expr.Signature{}, err
		}
	}
	return signature, nil
}

// NewKernel implements eval.Scalar.
func (f *Function) NewKernel(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
	chosen, _, err := f.choose(call.Args)
	if err != nil {
		return nil, err
	}
	return chosen.body.newKernel(call, env)
}

// choose finds the form for args, and the types that it casts them to.
func (f *Function) choose(args []expr.Expr) (*form, []types.DataType, error) {
	var best *form
	var bestParams []types.DataType
	bestScore := -1
	for i := range f.forms {
		candidate := &f.forms[i]
		if !candidate.counts(len(args)) {
			continue
		}
		params := candidate.match(args)
		score := len(params) * (len(args) + 1)
		for i, param := range params {
			if types.Equal(param, args[i].Type()) {
				score++
			}
		}
		if score > bestScore {
			best, bestParams, bestScore = candidate, params, score
		}
	}
	switch refused := len(bestParams); {
	case best == nil:
		return nil, nil, f.wrongCount(args)
	case refused < len(args):
		return nil, nil, expr.UnexpectedInput(f.name, args, refused, strings.ToUpper(best.at(refused).SimpleString()))
	}
	return best, bestParams, nil
}

func (f *Function) wrongCount(args []expr.Expr) error {
	least, most := len(args)+1, 0
	for i, form := range f.forms {
		if fewest := len(form.accepted) - form.optional - len(f.defaults); i == 0 || fewest < least {
			least = fewest
		}
		if form.repeated || most == expr.Unbounded {
			most = expr.Unbounded
		} else {
			most = max(most, len(form.accepted))
		}
	}
	if err := expr.CheckArgCount(f.name, args, least, most); err != nil {
		return err
	}
	return sqlerr.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "The `%s` has no form with %d parameters.", f.name, len(args))
}
