package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// sessionWindowCall resolves session_window(time, gap). Each row's window lasts for the gap, and GROUP BY joins those that meet.
func (s *scope) sessionWindowCall(call *expr.FunctionCall) expr.Expr {
	const name = "session_window"
	args := s.expandArguments(call.Args, false)
	check(expr.CheckArgCount(name, args, 2, 2))
	return s.timeWindowOf(name, args, func(w *timeWindow) {
		if gap := args[1].Type(); gap != types.String && gap != types.CalendarInterval {
			check(expr.UnexpectedInput(name, args, 1, "STRING"))
		}
		s.refuseSpecial(args[1], name+"()")
		w.sessionEnd = s.apply("+", w.time, &expr.Cast{Child: args[1], To: types.CalendarInterval, Try: true})
		w.column = expr.NewAttribute(name, types.AsNullable(s.span(w.time, w.sessionEnd).Type()), false)
	})
}

// sessions adds the window of session_window to input.
func (s *scope) sessions(input logical.Plan) logical.Plan {
	w, columns := s.timeWindow, input.Output()
	add := func(e expr.Expr) expr.Expr {
		alias := expr.NewAlias(e, "_session")
		input = s.project(append(expr.Exprs(input.Output()), alias), input)
		return expr.ToAttribute(alias)
	}
	start, end := add(w.time), add(w.sessionEnd)
	input = &logical.Filter{Condition: s.apply("<", start, end), Child: input}
	if expr.Index(w.grouped.keys, w.column) >= 0 {
		if w.grouped.sets != nil {
			check(sqlerr.Unsupported("session_window with grouping sets"))
		}
		keys := slices.DeleteFunc(slices.Clone(w.grouped.keys), expr.SetOf([]*expr.Attribute{w.column}).Touches)
		keys, order := mapped(keys, add), []*expr.SortOrder{expr.Ascending(start)}
		over := func(function string, arg expr.Expr, window expr.WindowCall) expr.Expr {
			window.Function, window.PartitionBy = expr.CallNamed(function, arg), keys
			return add(s.standIn(&window, append([]expr.Expr{arg, start}, keys...), clauses{}))
		}
		earlier := &expr.Frame{Upper: expr.Bound{Kind: expr.Preceding, Offset: expr.NewLiteral(int64(1), types.Integer)}}
		begins := s.apply(">", start, over("max", end, expr.WindowCall{OrderBy: order, Frame: earlier}))
		keys = append(keys, over("count_if", begins, expr.WindowCall{OrderBy: order}))
		first, last := over("min", start, expr.WindowCall{}), over("max", end, expr.WindowCall{})
		start, end = first, last
	}
	window := &expr.Alias{Child: cast(s.span(start, end), w.column.DataType), Name: w.column.Name, ID: w.column.ID}
	return &logical.Project{List: append(expr.Exprs(columns), window), Child: input}
}
