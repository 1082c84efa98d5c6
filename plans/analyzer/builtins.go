package analyzer

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// builtin is a function that stands for expression nodes, and so needs nothing from the engine.
type builtin struct {
	least, most int
	// build takes resolved arguments, and may give unresolved nodes around them.
	build func(args []expr.Expr) expr.Expr
	// keepsName names the column as the call was written, rather than after what build gives.
	keepsName bool
	// special, if set, resolves the whole call instead.
	special func(s *scope, call *expr.FunctionCall) expr.Expr
}

// BuiltinNames lists the functions that the analyzer resolves without the Environment.
func BuiltinNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(builtins())), func(name string) bool { return name[0] == '(' })
}

var (
	builtinTable map[string]builtin
	builtinOnce  sync.Once
)

func builtins() map[string]builtin {
	builtinOnce.Do(func() {
		builtinTable = map[string]builtin{}
		addConditionals(builtinTable)
		addOperators(builtinTable)
		addSpecials(builtinTable)
	})
	return builtinTable
}

func (f builtin) call(s *scope, name string, call *expr.FunctionCall) expr.Expr {
	if f.special != nil {
		return f.special(s, call)
	}
	args := s.expandArguments(call.Args, false)
	check(expr.CheckArgCount(name, args, f.least, f.most))
	var inherited clauses
	if s.rewriting != nil {
		inherited = s.rewriting.clauses
	}
	resolved := s.standIn(f.build(args), args, inherited)
	if f.keepsName {
		return s.spelledAs(resolved, name, args...)
	}
	return resolved
}

func ifElse(condition, then, otherwise expr.Expr) expr.Expr {
	return &expr.CaseWhen{Branches: []expr.Branch{{When: condition, Then: then}}, Else: otherwise}
}

// once gives body over value, which it evaluates a single time even if body uses it twice.
func once(value expr.Expr, body func(value expr.Expr) expr.Expr) expr.Expr {
	if !expr.Volatile(value) {
		return body(value)
	}
	parameter := &expr.LambdaVariable{Name: "(value)"}
	results := expr.CallNamed("transform", expr.CallNamed("array", value), &expr.Lambda{Params: []*expr.LambdaVariable{parameter}, Body: body(parameter)})
	return &expr.Extract{Child: results, Key: expr.NewLiteral(int64(0), types.Integer)}
}

func nullIf(value, other expr.Expr) expr.Expr {
	t := value.Type()
	return once(value, func(value expr.Expr) expr.Expr { return ifElse(expr.Operation("=", value, other), null(t), value) })
}

func addConditionals(table map[string]builtin) {
	coalesce := func(args []expr.Expr) expr.Expr { return &expr.Coalesce{Args: args} }
	zero := expr.NewLiteral(int64(0), types.Integer)
	named := func(count int, build func(args []expr.Expr) expr.Expr) builtin {
		return builtin{least: count, most: count, build: build, keepsName: true}
	}
	table["coalesce"] = builtin{least: 1, most: expr.Unbounded, build: coalesce}
	table["nvl"], table["ifnull"] = named(2, coalesce), named(2, coalesce)
	table["nvl2"] = named(3, func(a []expr.Expr) expr.Expr { return ifElse(&expr.IsNull{Child: a[0], Negated: true}, a[1], a[2]) })
	table["nullif"] = named(2, func(a []expr.Expr) expr.Expr { return nullIf(a[0], a[1]) })
	table["nullifzero"] = named(1, func(a []expr.Expr) expr.Expr { return nullIf(a[0], zero) })
	table["zeroifnull"] = named(1, func(a []expr.Expr) expr.Expr { return coalesce([]expr.Expr{a[0], zero}) })
	table["equal_null"] = named(2, func(a []expr.Expr) expr.Expr { return expr.Operation("<=>", a[0], a[1]) })
	table["between"] = named(3, func(a []expr.Expr) expr.Expr {
		return once(a[0], func(value expr.Expr) expr.Expr {
			return &expr.And{Left: expr.Operation(">=", value, a[1]), Right: expr.Operation("<=", value, a[2])}
		})
	})
}

func addOperators(table map[string]builtin) {
	unary := func(build func(operand expr.Expr) expr.Expr) builtin {
		return builtin{least: 1, most: 1, build: func(a []expr.Expr) expr.Expr { return build(a[0]) }}
	}
	binary := func(keepsName bool, build func(left, right expr.Expr) expr.Expr) builtin {
		return builtin{least: 2, most: 2, keepsName: keepsName, build: func(a []expr.Expr) expr.Expr { return build(a[0], a[1]) }}
	}
	table["isnull"] = unary(func(e expr.Expr) expr.Expr { return &expr.IsNull{Child: e} })
	table["isnotnull"] = unary(func(e expr.Expr) expr.Expr { return &expr.IsNull{Child: e, Negated: true} })
	table["not"] = unary(func(e expr.Expr) expr.Expr { return &expr.Not{Child: e} })
	table["!"] = table["not"]
	table["negative"] = builtin{least: 1, most: 1, keepsName: true, build: func(a []expr.Expr) expr.Expr { return &expr.Negate{Child: a[0]} }}
	table["and"] = binary(false, func(left, right expr.Expr) expr.Expr { return &expr.And{Left: left, Right: right} })
	table["or"] = binary(false, func(left, right expr.Expr) expr.Expr { return &expr.Or{Left: left, Right: right} })
	table["in"] = builtin{least: 1, most: expr.Unbounded, build: func(a []expr.Expr) expr.Expr { return &expr.In{Value: a[0], List: a[1:]} }}
	for symbol := range strings.FieldsSeq("+ - * / div % & | ^ = == <=> <> != < <= > >=") {
		table[symbol] = binary(false, func(left, right expr.Expr) expr.Expr { return expr.Operation(symbol, left, right) })
	}
	for name, op := range map[string]expr.ArithmeticOp{
		"mod": expr.Remainder, "try_mod": expr.Remainder, "try_add": expr.Add, "try_subtract": expr.Subtract,
		"try_multiply": expr.Multiply, "try_divide": expr.Divide,
	} {
		table[name] = binary(true, func(left, right expr.Expr) expr.Expr {
			return &expr.Arithmetic{Op: op, Left: left, Right: right, Try: name != "mod"}
		})
	}
	for _, to := range []types.DataType{
		types.Boolean, types.Byte, types.Short, types.Integer, types.Long, types.Float, types.Double,
		types.DecimalType{Precision: 10}, types.Date, types.Timestamp, types.Binary, types.String,
	} {
		table[to.Kind().String()] = unary(func(e expr.Expr) expr.Expr { return &expr.Cast{Child: e, To: to, Implicit: true} })
	}
}

func addSpecials(table map[string]builtin) {
	// fixed gives resolve exactly count resolved arguments.
	fixed := func(count int, resolve func(s *scope, args []expr.Expr) expr.Expr) builtin {
		return builtin{special: func(s *scope, call *expr.FunctionCall) expr.Expr {
			args := s.expandArguments(call.Args, false)
			check(expr.CheckArgCount(call.Name, args, count, count))
			return resolve(s, args)
		}}
	}
	table["struct"] = builtin{special: (*scope).structCall}
	table[expr.RowConstructor] = table["struct"]
	table["grouping"] = builtin{special: (*scope).groupingCall}
	table["grouping_id"] = table["grouping"]
	table["window"] = builtin{special: (*scope).timeWindowCall}
	table["session_window"] = builtin{special: (*scope).sessionWindowCall}
	table["typeof"] = fixed(1, (*scope).typeOf)
	table["identifier"] = fixed(1, func(s *scope, args []expr.Expr) expr.Expr {
		return s.attribute(&expr.UnresolvedAttribute{Parts: s.identifier(args[0])})
	})
	table["if"] = fixed(3, func(s *scope, args []expr.Expr) expr.Expr {
		return &expr.Spelled{Child: s.typed(ifElse(args[0], args[1], args[2])), SQL: "(" + s.printer.Text(expr.CallNamed("IF", args...)) + ")"}
	})
	table["positive"] = fixed(1, func(s *scope, args []expr.Expr) expr.Expr {
		return &expr.Spelled{Child: signed(expr.CallNamed("positive", args...)), SQL: "(+ " + s.printer.Text(args[0]) + ")"}
	})
	table[expr.IsUnknown] = fixed(1, func(_ *scope, args []expr.Expr) expr.Expr {
		return &expr.IsNull{Child: implicitChild(&expr.IsNull{Child: args[0]}, 0, types.Boolean)}
	})
	table[expr.IsNotUnknown] = fixed(1, func(s *scope, args []expr.Expr) expr.Expr {
		return &expr.Spelled{Child: &expr.Not{Child: s.apply(expr.IsUnknown, args...)}, SQL: "(" + s.printer.Text(args[0]) + " IS NOT UNKNOWN)"}
	})
	table[expr.LikeList] = fixed(3, (*scope).likeList)
	for symbol, function := range map[string]string{"<<": "shiftleft", ">>": "shiftright", ">>>": "shiftrightunsigned"} {
		table[symbol] = fixed(2, func(s *scope, args []expr.Expr) expr.Expr {
			return &expr.Spelled{Child: s.apply(function, args...), SQL: "(" + strings.Join(s.printer.Texts(args), " "+symbol+" ") + ")"}
		})
	}
}

func (s *scope) likeList(args []expr.Expr) expr.Expr {
	test := args[0]
	if !test.Nullable() {
		// Spark's schema always allows NULL. The optimizer folds this away.
		test = ifElse(&expr.Not{Child: expr.NewLiteral(false, types.Boolean)}, test, null(types.Boolean))
	}
	return s.spelledAs(test, s.printer.Text(args[1]), args[2])
}

func (s *scope) typeOf(args []expr.Expr) expr.Expr {
	var name expr.Expr = expr.NewLiteral(args[0].Type().SimpleString(), types.String)
	if hasSpecial(args[0]) {
		// The argument stays, because an aggregate in it decides how many rows there are.
		name = ifElse(&expr.IsNull{Child: args[0]}, name, name)
	}
	return s.spelledAs(name, "typeof", args...)
}
