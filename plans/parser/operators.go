package parser

import (
	"strings"
	"unicode/utf8"

	"gospark/plans/expr"
	"gospark/plans/types"
)

func (p *parser) located(at token, e expr.Expr) expr.Expr {
	return &expr.Located{Child: e, At: p.position(at)}
}

func (p *parser) callAt(at token, name string, args ...expr.Expr) *expr.FunctionCall {
	return &expr.FunctionCall{Name: name, Args: args, At: p.position(at)}
}

func (p *parser) namedExpression() expr.Expr {
	e := p.expression()
	explicit := p.accept("AS")
	switch {
	case p.at("(") && (explicit || p.ahead(2).key == ","):
		return &expr.MultiAlias{Child: e, Names: parenthesized(p, p.definedName)}
	case explicit || p.atAlias():
		return &expr.Alias{Child: e, Name: p.definedName()}
	}
	return e
}

func (p *parser) expression() expr.Expr {
	p.enter()
	defer p.leave()
	return p.connective("OR", func() expr.Expr { return p.connective("AND", p.negation) })
}

func (p *parser) connective(keyword string, operand func() expr.Expr) expr.Expr {
	first, at := operand(), p.peek()
	if at.key != keyword {
		return first
	}
	operands := []expr.Expr{first}
	for p.accept(keyword) {
		operands = append(operands, operand())
	}
	return p.located(at, balance(operands, keyword == "AND"))
}

// balance joins operands in a shallow tree, whose shape shows in Spark's column names.
func balance(operands []expr.Expr, and bool) expr.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	middle := (len(operands) + 1) / 2
	left, right := balance(operands[:middle], and), balance(operands[middle:], and)
	if and {
		return &expr.And{Left: left, Right: right}
	}
	return &expr.Or{Left: left, Right: right}
}

func (p *parser) negation() expr.Expr {
	at := p.peek()
	if p.ahead(1).is(",", ")") || p.acceptAny("NOT", "!") == "" {
		return p.predicate()
	}
	p.enter()
	defer p.leave()
	return p.located(at, &expr.Not{Child: p.negation()})
}

func negateIf(negated bool, e expr.Expr) expr.Expr {
	if negated {
		return &expr.Not{Child: e}
	}
	return e
}

func (p *parser) predicate() expr.Expr {
	value, at := p.value(), p.peek()
	if p.accept("IS") {
		return p.located(at, p.isTest(value))
	}
	negated := at.is("NOT", "!") && p.ahead(1).is("BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP")
	if negated {
		p.advance()
	}
	switch keyword := p.acceptAny("BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP"); keyword {
	case "BETWEEN":
		low := p.value()
		p.expect("AND")
		value = p.callAt(at, "between", value, low, p.value())
	case "IN":
		value = p.located(at, p.in(value))
	case "LIKE", "ILIKE":
		return p.like(at, strings.ToLower(keyword), value, negated)
	case "RLIKE", "REGEXP":
		value = p.callAt(at, "rlike", value, p.value())
	}
	return negateIf(negated, value)
}

func (p *parser) isTest(value expr.Expr) expr.Expr {
	negated := p.accept("NOT")
	switch keyword := p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"); keyword {
	case "NULL":
		return &expr.IsNull{Child: value, Negated: negated}
	case "UNKNOWN":
		if negated {
			return expr.CallNamed(expr.IsNotUnknown, value)
		}
		return expr.CallNamed(expr.IsUnknown, value)
	case "DISTINCT":
		p.expect("FROM")
		return negateIf(!negated, &expr.Comparison{Op: expr.EqNullSafe, Left: value, Right: p.value()})
	default:
		truth := expr.NewLiteral(keyword == "TRUE", types.Boolean)
		return negateIf(negated, &expr.Comparison{Op: expr.EqNullSafe, Left: value, Right: truth})
	}
}

func (p *parser) in(value expr.Expr) expr.Expr {
	if !p.atSubquery() {
		return &expr.In{Value: value, List: parenthesized(p, p.expression)}
	}
	return &expr.Subquery{Kind: expr.InSubquery, Plan: p.subquery(), Values: rowItems(value)}
}

// rowItems gives the items of (a, b), and any other expression alone.
func rowItems(e expr.Expr) []expr.Expr {
	if call, ok := e.(*expr.FunctionCall); ok && (call.Name == expr.RowConstructor || call.Name == "struct") {
		return call.Args
	}
	return []expr.Expr{e}
}

func (p *parser) like(at token, function string, value expr.Expr, negated bool) expr.Expr {
	if p.peek().is("ANY", "SOME", "ALL") && p.ahead(1).key == "(" {
		return p.likeList(at, function, value, negated)
	}
	call := p.callAt(at, function, value, p.value())
	if p.accept("ESCAPE") {
		start, escape := p.peek(), p.stringValue()
		if utf8.RuneCountInString(escape) != 1 {
			p.fail(start, "INVALID_ESC", "Found an invalid escape string: '%s'. The escape string must contain only one character.", escape)
		}
		call.Args = append(call.Args, stringLiteral(escape))
	}
	return negateIf(negated, call)
}

// likeList parses ANY (…) or ALL (…). Spark names a list of strings as one call, and any other as its tests.
func (p *parser) likeList(at token, function string, value expr.Expr, negated bool) expr.Expr {
	all, onlyStrings := p.advance().key == "ALL", true
	test := balance(parenthesized(p, func() expr.Expr {
		pattern := p.expression()
		literal, ok := pattern.(*expr.Literal)
		onlyStrings = onlyStrings && ok && literal.DataType == types.String
		return negateIf(negated, p.callAt(at, function, value, pattern))
	}), all)
	if !onlyStrings {
		return test
	}
	if function == "ilike" {
		value = expr.CallNamed("lower", value)
	}
	name := map[bool]string{true: "not"}[negated] + map[bool]string{false: "likeany", true: "likeall"}[all]
	return expr.CallNamed(expr.LikeList, test, stringLiteral(name), value)
}

// operator gives the binary operator that comes next, how many tokens it has,
// and how tightly it binds: zero if there is none.
func (p *parser) operator() (symbol string, length, precedence int) {
	symbol = p.peek().key
	switch symbol {
	case "*", "/", "%", "DIV":
		return symbol, 1, 7
	case "+", "-", "||":
		return symbol, 1, 6
	case "<<":
		return symbol, 1, 5
	case "&":
		return symbol, 1, 4
	case "^":
		return symbol, 1, 3
	case "|":
		return symbol, 1, 2
	case ">":
		for _, shift := range [...]string{">>>", ">>"} {
			if strings.HasPrefix(p.text[p.peek().start:], shift) {
				return shift, len(shift), 5
			}
		}
		return symbol, 1, 1
	case "=", "==", "<=>", "<>", "!=", "<", "<=", ">=", "!<", "!>":
		return symbol, 1, 1
	}
	return "", 0, 0
}

func (p *parser) value() expr.Expr { return p.binary(0) }

// binary parses operands joined by the operators that bind tighter than floor.
func (p *parser) binary(floor int) expr.Expr {
	left := p.unary()
	for links := 1; ; links++ {
		symbol, length, precedence := p.operator()
		if precedence <= floor {
			return left
		}
		p.checkChain(links)
		at := p.peek()
		p.next += length
		if precedence == 1 && p.peek().is("ANY", "SOME", "ALL") && p.ahead(1).key == "(" && p.atQuery(2) {
			p.fail(p.peek(), "PARSE_SYNTAX_ERROR", "Spark SQL has no %s %s (subquery). Use IN, EXISTS, min or max.", symbol, p.peek().key)
		}
		left = p.located(at, operation(symbol, left, p.binary(precedence)))
	}
}

func operation(symbol string, left, right expr.Expr) expr.Expr {
	switch symbol {
	case "||":
		return expr.CallNamed("concat", left, right)
	case "<<", ">>", ">>>":
		return expr.CallNamed(symbol, left, right)
	case "!<":
		symbol = ">="
	case "!>":
		symbol = "<="
	}
	return expr.Operation(strings.ToLower(symbol), left, right)
}

func (p *parser) unary() expr.Expr {
	at := p.peek()
	if p.acceptAny("-", "+", "~") == "" {
		return p.postfix(p.primary())
	}
	if at.key == "-" && p.peek().kind == numberToken {
		return p.postfix(p.number("-"))
	}
	p.enter()
	defer p.leave()
	switch at.key {
	case "-":
		return p.located(at, &expr.Negate{Child: p.unary()})
	case "+":
		return p.callAt(at, "positive", p.unary())
	}
	return p.callAt(at, "~", p.unary())
}

func (p *parser) postfix(e expr.Expr) expr.Expr {
	for links := 1; ; links++ {
		p.checkChain(links)
		p.refuseCollation()
		at := p.peek()
		switch p.acceptAny("[", ".", "::") {
		case "[":
			e = &expr.Extract{Child: e, Key: p.expression()}
			p.expect("]")
		case ".":
			if column, ok := e.(*expr.UnresolvedAttribute); ok {
				e = &expr.UnresolvedAttribute{Parts: append(column.Parts, p.name()), At: column.At}
				continue
			}
			e = &expr.Extract{Child: e, Key: stringLiteral(p.name())}
		case "::":
			e = &expr.Cast{Child: e, To: p.dataType()}
		default:
			return e
		}
		e = p.located(at, e)
	}
}
