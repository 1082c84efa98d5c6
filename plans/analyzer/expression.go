package analyzer

import (
	"fmt"
	"strings"
	"time"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func (s *scope) resolveAll(es []expr.Expr) []expr.Expr { return mapped(es, s.resolve) }

// resolve gives e with its names, types and functions resolved, and its implicit casts added.
func (s *scope) resolve(e expr.Expr) expr.Expr {
	if s.rewriting.isArgument(e) {
		return s.useArgument(e)
	}
	s.enter()
	at := s.at
	resolved := s.expression(e)
	s.at = at
	s.leave()
	return resolved
}

// countAgain charges for a resolved expression that is used in one more place.
func (b *binder) countAgain(e expr.Expr) {
	b.enter()
	for _, child := range e.Children() {
		b.countAgain(child)
	}
	b.leave()
}

func (s *scope) expression(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case nil:
		fail("INVALID_EXPRESSION", "A column is missing: it is nil or was never given a value.")
	case *expr.Located:
		s.pointAt(e.At)
		return s.resolve(e.Child)
	case *expr.SQLText:
		return s.resolve(must(parser.Expression(e.Text)))
	case *expr.UnresolvedAttribute:
		s.pointAt(e.At)
		return s.attribute(e)
	case *expr.LambdaVariable:
		if e.DataType == nil {
			return s.attribute(&expr.UnresolvedAttribute{Parts: []string{e.Name}})
		}
	case *expr.Parameter:
		s.pointAt(e.At)
		return s.parameter(e)
	case *expr.TypedLiteral:
		s.pointAt(e.At)
		return s.typedLiteral(e)
	case *expr.FunctionCall:
		return s.call(e, nil)
	case *expr.WindowCall:
		return s.windowCall(e)
	case *expr.Subquery:
		return s.subquery(e)
	case *expr.Extract:
		return s.extract(s.resolve(e.Child), s.resolve(e.Key))
	case *expr.UpdateField:
		return s.updateField(e)
	case *expr.Alias:
		child := s.resolve(e.Child)
		return &expr.Spelled{Child: child, SQL: s.printer.Text(&expr.Alias{Child: child, Name: e.Name})}
	case *expr.Star:
		s.pointAt(e.At)
		fail("INVALID_USAGE_OF_STAR_OR_REGEX", "Invalid usage of '*': it can only be selected, or be the arguments of a function.")
	case *expr.Lambda:
		fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "A lambda function should only be used in a higher order function.")
	case *expr.MultiAlias:
		fail("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator in a select list can have several names.")
	case *expr.GroupingSets, *expr.Ordinal:
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "%s cannot be used here.", expr.Quote(e))
	}
	return s.typed(expr.MapChildren(e, s.operand))
}

// operand resolves a part of an expression.
func (s *scope) operand(e expr.Expr) expr.Expr {
	resolved := s.resolve(e)
	if is[*expr.SortOrder](resolved) {
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "The sort order %s can only be used to sort.", expr.Quote(resolved))
	}
	return resolved
}

func (b *binder) evaluate(e expr.Expr) types.Value {
	if literal, ok := e.(*expr.Literal); ok {
		return literal.Value
	}
	return must(b.env.Evaluate(unspelled(e)))
}

// unspelled removes what only serves to name a column.
func unspelled(e expr.Expr) expr.Expr {
	return expr.TransformUp(e, func(node expr.Expr) expr.Expr {
		if spelled, ok := node.(*expr.Spelled); ok {
			return spelled.Child
		}
		return node
	})
}

func (s *scope) parameter(marker *expr.Parameter) expr.Expr {
	var value expr.Expr
	name := marker.Name
	if name == "" {
		name = fmt.Sprint("_", marker.At.Offset)
	}
	if bound := s.parameters; bound != nil && marker.Name != "" {
		value = bound.Named[name]
	} else if bound != nil && marker.Index < len(bound.Positional) {
		value = bound.Positional[marker.Index]
	}
	if value == nil {
		fail("UNBOUND_SQL_PARAMETER", "Found the unbound parameter: %s. Give it a value in the arguments of SQL.", name)
	}
	defer s.restore(s.enclosing)
	s.enclosing = enclosing{}
	if value = s.scopeOf().resolve(value); !expr.Foldable(value) {
		fail("INVALID_SQL_ARG", "The argument %s of SQL is invalid: it must be a constant.", name)
	}
	return value
}

func (s *scope) typedLiteral(e *expr.TypedLiteral) expr.Expr {
	kind := e.DataType.Kind()
	text := e.Text
	if kind.IsDatetime() {
		text = s.specialDatetime(text)
	}
	var value expr.Expr = &expr.Cast{Child: expr.NewLiteral(text, types.String), To: e.DataType}
	if e.Negated {
		value = &expr.Negate{Child: value}
	}
	result, err := s.env.Evaluate(value)
	if err != nil || result == nil {
		condition := "INVALID_TYPED_LITERAL"
		if kind.IsInterval() {
			condition = "INVALID_INTERVAL_FORMAT"
		}
		fail(condition, "The value of the typed literal %q is invalid: '%s'.", types.SQLName(e.DataType), e.Text)
	}
	return expr.NewLiteral(result, e.DataType)
}

// specialDatetime spells out the words that a date or timestamp literal can be.
func (b *binder) specialDatetime(text string) string {
	zone := b.env.Settings.TimeZone
	days := 0
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "epoch":
		return "1970-01-01 00:00:00Z"
	case "now":
		return string(types.AppendTimestamp(nil, time.Now().UnixMicro(), zone))
	case "yesterday":
		days = -1
	case "tomorrow":
		days = 1
	case "today":
	default:
		return text
	}
	return time.Now().In(zone).AddDate(0, 0, days).Format(time.DateOnly)
}

// correlated resolves a plan that can read the columns of s, and lists those that it does.
func (s *scope) correlated(p logical.Plan) (logical.Plan, []expr.Expr) {
	defer s.restore(s.enclosing)
	s.outer = &correlation{scope: s}
	plan := s.secondPlan(p)
	var read []expr.Expr
	for _, column := range s.outer.read {
		if expr.Index(read, column) < 0 {
			read = append(read, column)
		}
	}
	return plan, read
}

func (s *scope) subquery(e *expr.Subquery) expr.Expr {
	if len(s.lambdaParameters) > 0 {
		check(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
			"Subquery expressions are not supported within higher-order functions."))
	}
	values := s.resolveAll(e.Values)
	plan, outer := s.correlated(e.Plan.(logical.Plan))
	subquery := &expr.Subquery{Kind: e.Kind, Plan: plan, ID: expr.NewID(), Values: values, Outer: outer}
	width := len(plan.Output())
	if e.Kind == expr.ScalarSubquery && width != 1 {
		fail("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
			"Scalar subquery must return only one column, but got %d.", width)
	}
	if e.Kind == expr.InSubquery {
		coerceInSubquery(subquery, plan)
	}
	return subquery
}

func coerceInSubquery(e *expr.Subquery, plan logical.Plan) {
	columns := plan.Output()
	if len(e.Values) != len(columns) {
		check(expr.MismatchIn("IN_SUBQUERY_LENGTH_MISMATCH", e,
			"The left side of IN has %d columns, and the subquery has %d.", len(e.Values), len(columns)))
	}
	targets := make([]types.DataType, len(columns))
	for i, column := range columns {
		common, ok := commonByPosition(e.Values[i].Type(), column.DataType)
		if !ok {
			check(expr.MismatchIn("IN_SUBQUERY_DATA_TYPE_MISMATCH", e, "%s is %q, and the subquery's column is %q.",
				expr.Quote(e.Values[i]), types.SQLName(e.Values[i].Type()), types.SQLName(column.DataType)))
		}
		checkOrderable(e, common)
		e.Values[i], targets[i] = cast(e.Values[i], common), common
	}
	e.Plan = castColumns(plan, targets)
}

// replace rewrites e from the root, going no further where f gives a replacement.
// The nodes above a replacement are typed again, since it may be nullable where the original was not.
func replace(e expr.Expr, f func(expr.Expr) expr.Expr) expr.Expr {
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return replaceChildren(e, f)
}

func replaceChildren(e expr.Expr, f func(expr.Expr) expr.Expr) expr.Expr {
	changed := expr.MapChildren(e, func(child expr.Expr) expr.Expr { return replace(child, f) })
	if changed == e {
		return e
	}
	switch changed := changed.(type) {
	case *expr.Call:
		changed.Signature = rebind(changed.Function, changed.Args, changed.Signature)
	case *expr.AggregateCall:
		changed.Signature = rebind(changed.Function, changed.Args, changed.Signature)
	case *expr.Subquery:
		changed.Outer = mapped(changed.Outer, expr.Unalias)
		changed.Plan = redirectOuter(changed.Plan.(logical.Plan), e.(*expr.Subquery).Outer, changed.Outer)
	}
	return changed
}

// rebind keeps the old signature but for nullability: casts to it are in the tree already.
func rebind(function expr.Function, args []expr.Expr, old expr.Signature) expr.Signature {
	if signature, err := function.Bind(args); err == nil && types.Equal(signature.Result, old.Result) {
		old.Result, old.Nullable = signature.Result, signature.Nullable
	}
	return old
}

// redirectOuter makes a subquery's plan read the columns to, where it read from.
func redirectOuter(plan logical.Plan, from, to []expr.Expr) logical.Plan {
	columns := expr.ToAttributes(from)
	return logical.TransformUp(plan, func(p logical.Plan) logical.Plan {
		return logical.MapExpressions(p, func(e expr.Expr) expr.Expr {
			return replace(e, func(node expr.Expr) expr.Expr {
				if outer, ok := node.(*expr.OuterReference); ok {
					if i := expr.IndexOf(columns, outer.Attribute.ID); i >= 0 {
						return &expr.OuterReference{Attribute: to[i].(*expr.Attribute)}
					}
				}
				return nil
			})
		})
	})
}
