package analyzer

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// clauses are the resolved parts of a call besides its arguments.
type clauses struct {
	distinct, ignoreNulls bool
	filter                expr.Expr
	window                *expr.WindowCall
}

// rewriting describes a call while the expression that it stands for is resolved.
type rewriting struct {
	// arguments are resolved already. Each is true once the expression has used it.
	arguments map[expr.Expr]bool
	// clauses pass to each aggregate or window function in the expression.
	clauses
}

func (r *rewriting) isArgument(e expr.Expr) bool {
	if r == nil {
		return false
	}
	_, ok := r.arguments[e]
	return ok
}

// useArgument gives an argument for one place in the expression. A subquery gets new IDs for each.
func (s *scope) useArgument(e expr.Expr) expr.Expr {
	if !s.rewriting.arguments[e] {
		s.rewriting.arguments[e] = true
		return e
	}
	s.countAgain(e)
	return expr.TransformUp(e, func(node expr.Expr) expr.Expr {
		subquery, ok := node.(*expr.Subquery)
		if !ok {
			return node
		}
		renewed := *subquery
		renewed.ID, renewed.Plan = expr.NewID(), s.renew(subquery.Plan.(logical.Plan))
		return &renewed
	})
}

// standIn resolves e, which is built around the resolved args.
func (s *scope) standIn(e expr.Expr, args []expr.Expr, c clauses) expr.Expr {
	inner := *s
	inner.rewriting = &rewriting{arguments: make(map[expr.Expr]bool, len(args)), clauses: c}
	for _, arg := range args {
		inner.rewriting.arguments[arg] = false
		if order, ok := arg.(*expr.SortOrder); ok {
			inner.rewriting.arguments[order.Child] = false
		}
	}
	return inner.resolve(e)
}

// apply calls a function on resolved arguments.
func (s *scope) apply(name string, args ...expr.Expr) expr.Expr {
	return s.standIn(expr.CallNamed(name, args...), args, clauses{})
}

// spelledAs names e as a call of name.
func (b *binder) spelledAs(e expr.Expr, name string, args ...expr.Expr) expr.Expr {
	return &expr.Spelled{Child: e, SQL: b.printer.Text(expr.CallNamed(name, args...))}
}

// findFunction gives nil if there is none. explode_outer is explode, and outer.
func (b *binder) findFunction(name string) (function expr.Function, outer bool) {
	if plain, ok := strings.CutSuffix(name, "_outer"); ok {
		if function, ok := b.env.Function(plain); ok && function.Class() == expr.GeneratorFunction {
			return function, true
		}
	}
	if function, ok := b.env.Function(name); ok {
		return function, false
	}
	return nil, false
}

// refusal gives nil unless function is one that we lack.
func refusal(function expr.Function) error {
	if lacking, ok := function.(expr.Lacking); ok {
		return lacking.Refusal()
	}
	return nil
}

func (b *binder) unknownFunction(name string) {
	names := BuiltinNames()
	if b.env.FunctionNames != nil {
		names = append(names, b.env.FunctionNames()...)
	}
	fail("UNRESOLVED_ROUTINE", "Cannot resolve routine %s: Go-Spark has no such function.%s", types.QuoteName(name), didYouMean(name, names))
}

// call resolves a function call. window is its resolved OVER clause, or nil.
func (s *scope) call(call *expr.FunctionCall, window *expr.WindowCall) expr.Expr {
	s.pointAt(call.At)
	name := strings.ToLower(call.Name)
	c := clauses{distinct: call.Distinct, ignoreNulls: call.IgnoreNulls, filter: call.Filter, window: window}
	function, outer := call.Function, false
	if function == nil {
		if builtin, ok := builtins()[name]; ok {
			c.check(name, expr.ScalarFunction)
			return builtin.call(s, name, call)
		}
		if function, outer = s.findFunction(name); function == nil {
			s.unknownFunction(call.Name)
		}
	}
	class := function.Class()
	check(refusal(function))
	c.check(name, class)
	inner := s.argumentScope(class == expr.AggregateFunction && window == nil)
	if c.filter != nil {
		c.filter = inner.aggregateFilter(c.filter)
	}
	if s.rewriting != nil && (class == expr.AggregateFunction || class == expr.WindowFunction) {
		c = c.merge(s.rewriting.clauses)
	}
	resolved := s.invoke(function, inner.arguments(function, name, call), c)
	if outer {
		resolved.(*generator).keepEmpty()
	}
	return resolved
}

// argumentScope gives the scope of a call's arguments. An aggregate's are columns of the rows before grouping.
func (s *scope) argumentScope(aggregates bool) *scope {
	if !aggregates || s.aggregated == nil {
		return s
	}
	inner := *s
	inner.prefersAggregated = true
	return &inner
}

func (c clauses) merge(inherited clauses) clauses {
	c.distinct, c.ignoreNulls = c.distinct || inherited.distinct, c.ignoreNulls || inherited.ignoreNulls
	c.filter = expr.Conjunction(append(expr.Conjuncts(inherited.filter), expr.Conjuncts(c.filter)...))
	if c.window == nil {
		c.window = inherited.window
	}
	return c
}

func (c clauses) check(name string, class expr.FunctionClass) {
	refuse := func(syntax string) {
		fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "The function `%s` does not support %s.", name, syntax)
	}
	switch {
	case c.distinct && class != expr.AggregateFunction:
		refuse("DISTINCT")
	case c.filter != nil && c.window != nil:
		refuse("FILTER together with OVER")
	case c.filter != nil && class != expr.AggregateFunction:
		refuse("FILTER")
	case c.ignoreNulls && !slices.Contains([]string{"first", "first_value", "last", "last_value", "any_value", "nth_value", "lag", "lead"}, name):
		refuse("IGNORE NULLS")
	case c.window != nil && class != expr.AggregateFunction && class != expr.WindowFunction:
		fail("UNSUPPORTED_EXPR_FOR_WINDOW", "The function `%s` cannot be used with OVER.", name)
	}
}

func (s *scope) aggregateFilter(e expr.Expr) expr.Expr {
	e = s.operand(e)
	switch {
	case e.Type() != types.Boolean:
		fail("INVALID_AGGREGATE_FILTER.NOT_BOOLEAN", "The FILTER expression %s must be a boolean.", expr.Quote(e))
	case hasSpecial(e):
		fail("INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "The FILTER expression %s cannot have an aggregate or a window.", expr.Quote(e))
	case expr.Volatile(e):
		fail("INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC", "The FILTER expression %s must be deterministic.", expr.Quote(e))
	}
	return e
}

// expandArguments resolves all but the lambdas, and writes out stars.
func (s *scope) expandArguments(args []expr.Expr, takesLambdas bool) []expr.Expr {
	resolved := make([]expr.Expr, 0, len(args))
	for _, arg := range args {
		switch arg := parsed(arg).(type) {
		case *expr.Star:
			resolved = append(resolved, mapped(s.expand(arg), expr.Unalias)...)
		case *expr.Lambda:
			if !takesLambdas {
				s.resolve(arg)
			}
			resolved = append(resolved, arg)
		case *expr.SortOrder:
			resolved = append(resolved, s.sortArgument(arg))
		default:
			resolved = append(resolved, s.operand(arg))
		}
	}
	return resolved
}

// sortArgument allows a sort order as an argument only where a function passes its WITHIN GROUP on.
func (s *scope) sortArgument(order *expr.SortOrder) expr.Expr {
	if s.rewriting != nil {
		return s.resolve(order)
	}
	return s.operand(order)
}

func (s *scope) arguments(function expr.Function, name string, call *expr.FunctionCall) []expr.Expr {
	if name == "count" && len(call.Args) == 1 && !call.Distinct {
		if star, ok := parsed(call.Args[0]).(*expr.Star); ok && star.Target == nil && star.Except == nil {
			return []expr.Expr{expr.NewLiteral(int64(1), types.Integer)}
		} else if ok && star.Target != nil {
			fail("INVALID_USAGE_OF_STAR_OR_REGEX", "count(%s) is not allowed. Use count(*), or list the columns.", expr.SQL(star))
		}
	}
	higherOrder, takesLambdas := function.(expr.HigherOrder)
	args := s.expandArguments(call.Args, takesLambdas)
	for i, arg := range args {
		if lambda, ok := arg.(*expr.Lambda); ok && !s.rewriting.isArgument(arg) {
			args[i] = s.lambda(lambda, must(higherOrder.LambdaParameters(args, i, len(lambda.Params))))
		}
	}
	if taker, ok := function.(expr.ConstantTaker); ok {
		for _, i := range taker.ConstantArguments() {
			if i < len(args) && !is[*expr.Literal](args[i]) && expr.Foldable(args[i]) && !hasSpecial(args[i]) {
				args[i] = &expr.Literal{Value: s.evaluate(args[i]), DataType: args[i].Type(), Written: s.printer.Text(args[i])}
			}
		}
	}
	if len(call.WithinGroup) > 0 && !slices.Contains([]string{"percentile_cont", "percentile_disc", "mode", "listagg", "string_agg"}, name) {
		fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "The function `%s` does not support WITHIN GROUP.", name)
	}
	return append(args, s.resolveAll(expr.Exprs(call.WithinGroup))...)
}

func (s *scope) lambda(lambda *expr.Lambda, parameters []types.StructField) expr.Expr {
	if len(parameters) != len(lambda.Params) {
		fail("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "A higher order function expects %d arguments, but got %d.",
			len(parameters), len(lambda.Params))
	}
	resolved := &expr.Lambda{}
	for i, parameter := range lambda.Params {
		if slices.ContainsFunc(resolved.Params, func(earlier *expr.LambdaVariable) bool { return s.sameName(earlier.Name, parameter.Name) }) {
			fail("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "The lambda function has the argument `%s` twice.", parameter.Name)
		}
		resolved.Params = append(resolved.Params, &expr.LambdaVariable{
			ID: expr.NewID(), Name: parameter.Name, DataType: parameters[i].DataType, CanBeNull: parameters[i].Nullable,
		})
	}
	inner := *s
	inner.lambdaParameters = slices.Concat(s.lambdaParameters, resolved.Params)
	resolved.Body = inner.operand(lambda.Body)
	return resolved
}

// invoke builds the call of a function on resolved arguments.
func (s *scope) invoke(function expr.Function, args []expr.Expr, c clauses) expr.Expr {
	if rewriter, ok := function.(expr.Rewriter); ok {
		if replacement := must(rewriter.Rewrite(args)); replacement != nil {
			return s.rewritten(function, args, c, replacement)
		}
	}
	signature := must(function.Bind(args))
	args = castArguments(args, &signature)
	call := &expr.Call{Function: function, Args: args, Signature: signature, IgnoreNulls: c.ignoreNulls}
	var resolved expr.Expr = call
	switch function.Class() {
	case expr.ScalarFunction:
		return call
	case expr.GeneratorFunction:
		return s.remember(newGenerator(call))
	case expr.AggregateFunction:
		resolved = s.aggregateCall(call, c)
	case expr.WindowFunction:
		if c.window == nil {
			fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "Window function %s requires an OVER clause.", expr.Quote(call))
		}
	}
	if c.window != nil {
		resolved = s.over(resolved, signature, *c.window)
	}
	return s.remember(resolved)
}

func castArguments(args []expr.Expr, signature *expr.Signature) []expr.Expr {
	args = slices.Clone(args)
	for i, to := range signature.Params[:min(len(args), len(signature.Params))] {
		if to == nil || types.Equal(args[i].Type(), to) {
			continue
		}
		if is[*expr.Lambda](args[i]) || is[*expr.SortOrder](args[i]) {
			args[i] = expr.MapChildren(args[i], func(child expr.Expr) expr.Expr { return cast(child, to) })
		} else {
			args[i] = cast(args[i], to)
		}
	}
	return args
}

// rewritten resolves the replacement of a call, and names it as the call was written.
func (s *scope) rewritten(function expr.Function, args []expr.Expr, c clauses, replacement expr.Expr) expr.Expr {
	resolved := s.standIn(replacement, args, c)
	call, isCall := replacement.(*expr.FunctionCall)
	if is[*expr.Spelled](replacement) && c.window == nil || is[*generator](resolved) || isCall && strings.EqualFold(call.Name, function.Name()) {
		return resolved
	}
	var written expr.Expr = &expr.AggregateCall{Function: function, Args: args, Distinct: c.distinct, Filter: c.filter}
	if is[*expr.Spelled](replacement) {
		written = replacement
	}
	if windows := expr.Collect[*expr.WindowCall](resolved); c.window != nil && windows != nil {
		window := *windows[0]
		window.Function, written = written, &window
	}
	return &expr.Spelled{Child: resolved, SQL: s.printer.Text(written)}
}

func (s *scope) aggregateCall(call *expr.Call, c clauses) expr.Expr {
	aggregate := &expr.AggregateCall{
		Function: call.Function, Args: call.Args, Signature: call.Signature,
		Distinct: c.distinct, IgnoreNulls: c.ignoreNulls, Filter: c.filter,
	}
	for _, order := range expr.Collect[*expr.SortOrder](call.Args...) {
		if c.distinct && !expr.Equal(order.Child, call.Args[0]) {
			fail("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT", "With DISTINCT, WITHIN GROUP can order only by the function's input.")
		}
	}
	if c.window != nil {
		return aggregate
	}
	for _, arg := range aggregate.Children() {
		switch {
		case expr.Contains[*expr.WindowCall](arg):
			fail("INVALID_WINDOW_IN_AGGREGATE", "A window function cannot be inside an aggregate function. Compute it in a subquery first.")
		case hasAggregate(arg):
			fail("NESTED_AGGREGATE_FUNCTION", "It is not allowed to use an aggregate function in the argument of another aggregate function. "+
				"Please use the inner aggregate function in a sub-query.")
		case expr.Contains[*generator](arg):
			s.refuseSpecial(arg, "an aggregate function")
		case expr.Volatile(arg):
			fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
				"Non-deterministic expression %s should not appear in the arguments of an aggregate function.", expr.Quote(arg))
		}
	}
	if expr.Contains[*expr.OuterReference](aggregate) && !expr.ReadsColumns(aggregate) {
		return s.outer.aggregate(aggregate)
	}
	return aggregate
}
