package parser

import (
	"strings"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// call parses a call from its opening parenthesis on.
func (p *parser) call(at token, name string) expr.Expr {
	call := p.callAt(at, name)
	p.expect("(")
	if !p.ahead(1).is(")", ",") {
		call.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	}
	if !p.at(")") {
		call.Args = list(p, p.argument)
	}
	if at.is("FIRST", "LAST", "ANY_VALUE") {
		call.IgnoreNulls = p.accept("IGNORE", "NULLS")
	}
	p.expect(")")
	return p.callClauses(at, call)
}

func (p *parser) argument() expr.Expr {
	if p.ahead(1).key == "=>" {
		p.unsupported(p.peek(), "named arguments")
	}
	return p.expression()
}

func (p *parser) callClauses(at token, call *expr.FunctionCall) expr.Expr {
	if p.accept("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.WithinGroup = list(p, p.sortOrder)
		p.expect(")")
	}
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		call.Filter = p.expression()
		p.expect(")")
	}
	if p.accept("IGNORE", "NULLS") {
		call.IgnoreNulls = true
	} else {
		p.accept("RESPECT", "NULLS")
	}
	if after := p.ahead(1); !p.at("OVER") || after.key != "(" && (!after.isName() || after.key == "FROM") {
		return call
	}
	p.advance()
	window := p.window()
	window.Function = call
	return p.located(at, window)
}

// specialCall parses the calls that have syntax of their own, and gives nil for the rest.
func (p *parser) specialCall() expr.Expr {
	at := p.peek()
	var arguments func(at token) expr.Expr
	switch at.key {
	case "CAST", "TRY_CAST":
		arguments = p.cast
	case "STRUCT":
		arguments = p.structCall
	case "EXTRACT":
		if p.ahead(3).key == "FROM" {
			arguments = p.unitCall
		}
	case "TIMESTAMPADD", "DATEADD", "DATE_ADD", "TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF":
		if p.takesUnit() {
			arguments = p.unitCall
		}
	case "SUBSTRING", "SUBSTR", "POSITION", "OVERLAY":
		arguments = p.keywordArguments
	case "TRIM":
		arguments = p.trim
	}
	if arguments == nil {
		return nil
	}
	p.next += 2
	e := arguments(at)
	p.expect(")")
	return e
}

var timeUnits = []string{"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND"}

// takesUnit reports whether the call that comes next is like date_add(DAY, n, x), rather than date_add(x, n).
func (p *parser) takesUnit() bool {
	const advice = "The unit of %s must be one of %s, without quotes."
	switch name, unit := p.peek().key, p.ahead(2); {
	case p.countArguments() != 3 || p.ahead(3).key != ",":
	case unit.kind == stringToken:
		p.fail(unit, "INVALID_PARAMETER_VALUE.DATETIME_UNIT", advice, name, strings.Join(timeUnits, ", "))
	case unit.is(timeUnits...):
		return true
	case strings.HasPrefix(name, "TIME"):
		p.fail(unit, "UNRESOLVED_ROUTINE", advice, name, strings.Join(timeUnits, ", "))
	}
	return false
}

// countArguments counts the arguments of the call that comes next.
func (p *parser) countArguments() int {
	count := 1
	for i := p.next + 2; i < int(p.ahead(1).closer); i = max(i, int(p.tokens[i].closer)) + 1 {
		if p.tokens[i].key == "," {
			count++
		}
	}
	return count
}

func (p *parser) cast(at token) expr.Expr {
	child := p.expression()
	p.expect("AS")
	return p.located(at, &expr.Cast{Child: child, To: p.dataType(), Try: at.key == "TRY_CAST"})
}

func (p *parser) structCall(at token) expr.Expr {
	if p.at(")") {
		return p.callAt(at, "struct")
	}
	return p.callAt(at, "struct", list(p, p.rowItem)...)
}

// unitCall parses the arguments of extract(YEAR FROM x) or timestampadd(DAY, n, x).
func (p *parser) unitCall(at token) expr.Expr {
	name := "timestampadd"
	if at.key == "EXTRACT" {
		name = "extract"
	} else if strings.HasSuffix(at.key, "DIFF") {
		name = "timestampdiff"
	}
	var unit string
	if p.peek().kind == stringToken {
		unit = p.stringValue()
	} else {
		unit = p.name()
	}
	p.expectAny("FROM", ",")
	return p.callAt(at, name, append([]expr.Expr{stringLiteral(unit)}, list(p, p.expression)...)...)
}

// keywordArguments parses arguments that keywords may separate, as in substring(s FROM 2 FOR 3).
func (p *parser) keywordArguments(at token) expr.Expr {
	p.enter()
	defer p.leave()
	call := p.callAt(at, strings.ToLower(at.key))
	argument, separators := p.expression, []string{",", "FROM", "FOR"}
	switch at.key {
	case "POSITION":
		argument, separators = p.value, []string{",", "IN"}
	case "OVERLAY":
		separators = append(separators, "PLACING")
	}
	for more := !p.at(")"); more; {
		call.Args = append(call.Args, argument())
		switch separator := p.acceptAny(separators...); {
		case separator == "":
			more = false
		case separator == "IN":
			call.Name = "locate"
		case separator == "FROM" && at.key == "SUBSTR":
			call.Name = "substring"
		}
	}
	return call
}

func (p *parser) trim(at token) expr.Expr {
	call := p.callAt(at, "trim")
	if !p.ahead(1).is(")", ",") {
		switch p.acceptAny("BOTH", "LEADING", "TRAILING") {
		case "LEADING":
			call.Name = "ltrim"
		case "TRAILING":
			call.Name = "rtrim"
		}
	}
	p.accept("FROM")
	for more := !p.at(")"); more; more = p.acceptAny(",", "FROM") != "" {
		call.Args = append(call.Args, p.expression())
	}
	return call
}

func (p *parser) sortOrder() *expr.SortOrder {
	order := &expr.SortOrder{Child: p.expression(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
	order.NullsFirst = !order.Descending
	if p.accept("NULLS") {
		order.NullsFirst = p.expectAny("FIRST", "LAST") == "FIRST"
	}
	return order
}

// window parses what follows OVER.
func (p *parser) window() *expr.WindowCall {
	if !p.accept("(") {
		return &expr.WindowCall{WindowName: p.name()}
	}
	window := &expr.WindowCall{}
	if p.peek().isName() && p.ahead(1).key == ")" {
		window.WindowName = p.name()
	}
	if p.acceptAny("PARTITION", "DISTRIBUTE", "CLUSTER") != "" {
		p.expect("BY")
		window.PartitionBy = list(p, p.expression)
	}
	if p.acceptAny("ORDER", "SORT") != "" {
		p.expect("BY")
		window.OrderBy = list(p, p.sortOrder)
	}
	if unit := p.acceptAny("ROWS", "RANGE"); unit != "" {
		between := p.accept("BETWEEN")
		window.Frame = &expr.Frame{Range: unit == "RANGE", Lower: p.bound(), Upper: expr.Bound{Kind: expr.CurrentRow}}
		if between {
			p.expect("AND")
			window.Frame.Upper = p.bound()
		}
	}
	p.expect(")")
	return window
}

func (p *parser) bound() expr.Bound {
	switch {
	case p.accept("CURRENT", "ROW"):
		return expr.Bound{Kind: expr.CurrentRow}
	case p.accept("UNBOUNDED", "PRECEDING"):
		return expr.Bound{Kind: expr.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return expr.Bound{Kind: expr.UnboundedFollowing}
	}
	bound := expr.Bound{Kind: expr.Following, Offset: p.expression()}
	if p.expectAny("PRECEDING", "FOLLOWING") == "PRECEDING" {
		bound.Kind = expr.Preceding
	}
	return bound
}

// ordinal turns an integer in GROUP BY or ORDER BY into a position.
func (p *parser) ordinal(at token, e expr.Expr) expr.Expr {
	if literal, ok := e.(*expr.Literal); ok && literal.DataType == types.Integer {
		return &expr.Ordinal{Position: int(literal.Value.(int64)), At: p.position(at)}
	}
	return e
}
