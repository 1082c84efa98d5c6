package parser

import (
	"strings"

	"gospark/plans/expr"
	"gospark/plans/types"
)

func (p *parser) primary() expr.Expr {
	t := p.peek()
	switch t.kind {
	case numberToken:
		return p.number("")
	case stringToken:
		return stringLiteral(p.stringValue())
	case wordToken:
		if e := p.keywordExpression(); e != nil {
			return e
		}
		return p.reference()
	case quotedNameToken:
		return p.reference()
	}
	switch {
	case t.key == "(":
		return p.group()
	case p.accept("*"):
		return p.star(t, nil)
	case t.key == "?", t.key == ":" && p.ahead(1).isName():
		return p.parameter()
	}
	p.unexpected("expected an expression")
	return nil
}

func (p *parser) parameter() expr.Expr {
	t := p.advance()
	parameter := &expr.Parameter{Index: p.markers, At: p.position(t)}
	if t.key == "?" {
		p.markers++
	} else {
		parameter.Name, p.hasNamed = p.name(), true
	}
	if p.hasNamed && p.markers > 0 {
		p.fail(t, "INVALID_QUERY_MIXED_QUERY_PARAMETERS", "Parameterized query must either use positional, or named parameters, but not both.")
	}
	return parameter
}

// keywordExpression gives nil if the next word is only a name.
func (p *parser) keywordExpression() expr.Expr {
	t, after := p.peek(), p.ahead(1)
	switch {
	case after.key == ".":
	case p.accept("NULL"):
		return expr.NewLiteral(nil, types.Null)
	case t.is("TRUE", "FALSE"):
		return expr.NewLiteral(p.advance().key == "TRUE", types.Boolean)
	case t.key == "CASE" && after.kind != endToken && !after.is(",", ")", "FROM", "AS", "="):
		return p.located(t, p.caseWhen())
	case t.key == "INTERVAL" && (after.kind == stringToken || p.atIntervalAmount(1)):
		return p.interval()
	case after.kind == stringToken:
		return p.typedLiteral()
	case t.key == "EXISTS" && after.key == "(" && p.atQuery(2):
		p.advance()
		return p.located(t, &expr.Subquery{Kind: expr.ExistsSubquery, Plan: p.subquery()})
	case after.key == "(":
		return p.specialCall()
	}
	return nil
}

func (p *parser) caseWhen() expr.Expr {
	p.expect("CASE")
	var operand expr.Expr
	if !p.at("WHEN") {
		operand = p.expression()
	}
	e := &expr.CaseWhen{}
	for more := true; more; more = p.at("WHEN") {
		p.expect("WHEN")
		when := p.expression()
		if operand != nil {
			when = &expr.Comparison{Op: expr.Eq, Left: operand, Right: when}
		}
		p.expect("THEN")
		e.Branches = append(e.Branches, expr.Branch{When: when, Then: p.expression()})
	}
	if p.accept("ELSE") {
		e.Else = p.expression()
	}
	p.expect("END")
	return e
}

// group parses what starts with a parenthesis.
func (p *parser) group() expr.Expr {
	at := p.peek()
	switch {
	case p.atSubquery():
		return p.located(at, &expr.Subquery{Kind: expr.ScalarSubquery, Plan: p.subquery()})
	case p.afterGroup(0).key == "->":
		return p.lambda(parenthesized(p, p.name))
	}
	items := parenthesized(p, p.rowItem)
	if _, named := items[0].(*expr.Alias); len(items) == 1 && !named {
		return items[0]
	}
	return p.callAt(at, expr.RowConstructor, items...)
}

func (p *parser) rowItem() expr.Expr {
	e := p.expression()
	if p.accept("AS") || p.atAlias() && p.ahead(1).is(",", ")") {
		return &expr.Alias{Child: e, Name: p.definedName()}
	}
	return e
}

func (p *parser) lambda(names []string) expr.Expr {
	p.expect("->")
	lambda := &expr.Lambda{Body: p.expression()}
	for _, name := range names {
		lambda.Params = append(lambda.Params, &expr.LambdaVariable{Name: name})
	}
	return lambda
}

// reference parses what starts with a name: a column, t.*, a call or a lambda.
func (p *parser) reference() expr.Expr {
	at := p.peek()
	parts := []string{p.name()}
	if p.at("->") {
		return p.lambda(parts)
	}
	for p.accept(".") {
		if p.accept("*") {
			return p.star(at, parts)
		}
		parts = append(parts, p.name())
	}
	if p.at("(") {
		return p.call(at, strings.Join(parts, "."))
	}
	return &expr.UnresolvedAttribute{Parts: parts, At: p.position(at)}
}

func (p *parser) star(at token, target []string) expr.Expr {
	star := &expr.Star{Target: target, At: p.position(at)}
	if p.at("EXCEPT", "(") && !p.atQuery(2) {
		p.advance()
		star.Except = parenthesized(p, p.qualifiedName)
	}
	return star
}
