package analyzer

import (
	"math/big"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// cast converts e implicitly, if it is not of that type already.
func cast(e expr.Expr, to types.DataType) expr.Expr {
	if types.Identical(e.Type(), to) {
		return e
	}
	return &expr.Cast{Child: e, To: to, Implicit: true}
}

func castAll(es []expr.Expr, to types.DataType) []expr.Expr {
	return mapped(es, func(e expr.Expr) expr.Expr { return cast(e, to) })
}

func null(t types.DataType) expr.Expr { return expr.NewLiteral(nil, t) }

func long(n int64) expr.Expr { return expr.NewLiteral(n, types.Long) }

// commonOrSameShape is types.Common, but structs that differ only in their fields' names also meet.
func commonOrSameShape(ts ...types.DataType) (types.DataType, bool) {
	if common, ok := types.Common(ts...); ok {
		return common, true
	}
	common, ok := commonByPosition(ts...)
	return common, ok && !slices.ContainsFunc(ts, func(t types.DataType) bool { return t != types.Null && !types.SameShape(t, common) })
}

// commonByPosition is types.Common where the names of structs' fields do not matter.
func commonByPosition(ts ...types.DataType) (types.DataType, bool) {
	if common, ok := types.Common(ts...); ok {
		return common, true
	}
	model := ts[slices.IndexFunc(ts, func(t types.DataType) bool { return t != types.Null })]
	return types.Common(mapped(ts, func(t types.DataType) types.DataType { return types.WithFieldNames(t, model) })...)
}

// typed checks an operator whose operands are resolved, and casts them.
func (b *binder) typed(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Arithmetic:
		if e.Result == nil {
			return b.arithmetic(e)
		}
	case *expr.Negate:
		return &expr.Negate{Child: signed(e)}
	case *expr.Comparison:
		return comparison(e)
	case *expr.And, *expr.Or:
		return connective(e)
	case *expr.Not:
		return &expr.Not{Child: implicitChild(e, 0, types.Boolean)}
	case *expr.In:
		return in(e)
	case *expr.CaseWhen:
		return caseWhen(e)
	case *expr.Coalesce:
		return &expr.Coalesce{Args: castAll(e.Args, must(expr.CommonType("coalesce", e.Args)))}
	case *expr.Cast:
		return explicitCast(e)
	case *expr.SortOrder:
		checkOrderable(e, e.Type())
	}
	return e
}

// implicitChild gives the child of e at index, cast to a type that is accepted there.
func implicitChild(e expr.Expr, index int, accepted types.DataType) expr.Expr {
	child := e.Children()[index]
	to, ok := types.ImplicitCast(child.Type(), accepted)
	if !ok {
		check(expr.UnexpectedInputIn(e, index, types.SQLName(accepted)))
	}
	return cast(child, to)
}

// signed gives the operand of a unary plus or minus.
func signed(e expr.Expr) expr.Expr {
	operand := e.Children()[0]
	to, ok := types.ImplicitNumber(operand.Type())
	if !ok && !to.Kind().IsInterval() {
		check(expr.UnexpectedInputIn(e, 0, "NUMERIC or INTERVAL"))
	}
	return cast(operand, to)
}

func checkOrderable(e expr.Expr, t types.DataType) {
	if !types.Orderable(t) {
		check(expr.MismatchIn("INVALID_ORDERING_TYPE", e, "Values of the type %q cannot be compared.", types.SQLName(t)))
	}
}

func differentTypes(e expr.Expr) error {
	operands := e.Children()
	return expr.MismatchIn("BINARY_OP_DIFF_TYPES", e, "the left and right operands of the binary operator have incompatible types (%q and %q).",
		types.SQLName(operands[0].Type()), types.SQLName(operands[1].Type()))
}

func wrongType(e expr.Expr, expected string, actual types.DataType) error {
	return expr.MismatchIn("BINARY_OP_WRONG_TYPE", e, "the binary operator requires the input type %q, not %q.", expected, types.SQLName(actual))
}

func comparison(e *expr.Comparison) expr.Expr {
	e = &expr.Comparison{Op: e.Op, Left: wholeBound(e.Right, e.Op.Flip(), e.Left), Right: wholeBound(e.Left, e.Op, e.Right)}
	left, right := narrowLiteral(e.Left, e.Right), narrowLiteral(e.Right, e.Left)
	common, ok := commonByPosition(left.Type(), right.Type())
	if !ok || common.Kind().IsNested() && !comparesInside(left.Type(), right.Type()) {
		check(differentTypes(e))
	}
	checkOrderable(e, common)
	return &expr.Comparison{Op: e.Op, Left: cast(e.Left, common), Right: cast(e.Right, common)}
}

// wholeBound rounds a decimal constant that an integer is ordered against, so that a > 1.5 is a > 1.
func wholeBound(value expr.Expr, op expr.ComparisonOp, bound expr.Expr) expr.Expr {
	literal, ok := bound.(*expr.Literal)
	if !ok || op <= expr.EqNullSafe || literal.Value == nil || literal.DataType.Kind() != types.Decimal || !value.Type().Kind().IsIntegral() {
		return bound
	}
	whole, fraction := new(big.Int).DivMod(literal.Value.(types.Int128).Big(), types.PowerOfTen(types.AsDecimal(literal.DataType).Scale), new(big.Int))
	if fraction.Sign() != 0 && (op == expr.Ge || op == expr.Lt) {
		whole.Add(whole, big.NewInt(1))
	}
	if !whole.IsInt64() {
		return bound
	}
	return long(whole.Int64())
}

// comparesInside reports whether two nested types compare, for which Spark converts no strings or decimals.
func comparesInside(a, b types.DataType) bool {
	x, y := a.Kind(), b.Kind()
	if x.IsNested() && x == y {
		_, namesMatch := types.Common(a, b)
		return types.SameShape(a, b) || namesMatch && slices.EqualFunc(types.Children(a), types.Children(b), comparesInside)
	}
	isStrict := func(kind types.Kind) bool { return kind == types.String || kind == types.Decimal }
	return a == b || x == types.Null || y == types.Null || !isStrict(x) && !isStrict(y)
}

func connective(e expr.Expr) expr.Expr {
	operands := e.Children()
	common, ok := types.Common(expr.TypesOf(operands)...)
	if !ok {
		check(differentTypes(e))
	}
	if common != types.Boolean && common != types.Null {
		check(wrongType(e, "BOOLEAN", common))
	}
	return e.WithChildren(castAll(operands, types.Boolean))
}

func in(e *expr.In) expr.Expr {
	operands := e.Children()
	ts := expr.TypesOf(operands)
	common, ok := commonOrSameShape(ts...)
	if !ok {
		check(expr.MismatchIn("DATA_DIFF_TYPES", e, "Input to `in` should all be the same type, but it's %s.", expr.QuoteTypes(ts)))
	}
	checkOrderable(e, common)
	if len(e.List) == 0 {
		return &expr.Spelled{Child: expr.NewLiteral(false, types.Boolean), SQL: expr.SQL(e)}
	}
	return e.WithChildren(mapped(operands, func(operand expr.Expr) expr.Expr {
		// A long list of integers is too costly to fold one cast at a time.
		if literal, ok := operand.(*expr.Literal); ok && literal.DataType.Kind().IsIntegral() && common.Kind().IsIntegral() {
			return expr.NewLiteral(literal.Value, common)
		}
		return cast(operand, common)
	}))
}

func caseWhen(e *expr.CaseWhen) expr.Expr {
	results := mapped(e.Branches, func(branch expr.Branch) expr.Expr { return branch.Then })
	if e.Else != nil {
		results = append(results, e.Else)
	}
	common, ok := types.Common(expr.TypesOf(results)...)
	if !ok {
		check(expr.MismatchIn("DATA_DIFF_TYPES", e, "Its results should all be the same type, but they are %s.", expr.QuoteTypes(expr.TypesOf(results))))
	}
	typed := &expr.CaseWhen{Branches: slices.Clone(e.Branches)}
	for i, branch := range e.Branches {
		if t := branch.When.Type(); t != types.Boolean && t != types.Null {
			check(expr.UnexpectedInputIn(e, 2*i, "BOOLEAN"))
		}
		typed.Branches[i] = expr.Branch{When: cast(branch.When, types.Boolean), Then: cast(branch.Then, common)}
	}
	if e.Else != nil {
		typed.Else = cast(e.Else, common)
	}
	return typed
}

func explicitCast(e *expr.Cast) expr.Expr {
	from := e.Child.Type()
	if types.CanCast(from, e.To) {
		return e
	}
	subclass, advice := "CAST_WITHOUT_SUGGESTION", ""
	switch {
	case from.Kind().IsNumeric() && e.To == types.Date:
		subclass, advice = "CAST_WITH_FUNC_SUGGESTION", " Use the function `date_from_unix_date` instead."
	case from == types.Date && e.To.Kind().IsNumeric():
		subclass, advice = "CAST_WITH_FUNC_SUGGESTION", " Use the function `unix_date` instead."
	}
	panic(bailout{expr.MismatchIn(subclass, e, "cannot cast %q to %q.%s", types.SQLName(from), types.SQLName(e.To), advice)})
}
