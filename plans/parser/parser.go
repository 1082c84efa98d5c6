// Package parser turns Spark SQL text into unresolved expressions and plans.
// It may import logical, expr, types and sqlerr.
//
// As in Spark, no keyword is reserved: a word is a keyword only where one fits.
package parser

import (
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// The limits on SQL text.
const (
	// MaxLength is the most bytes in a statement.
	MaxLength = 10 << 20
	// MaxNesting is the most levels of parentheses, subqueries, calls and types inside one another.
	MaxNesting = 500
	// MaxChain is the most arithmetic operators, joins or set operations in a row.
	MaxChain = 5000
)

// Statement parses a query or a logical.Command.
func Statement(text string) (logical.Plan, error) {
	return parse(text, func(p *parser) logical.Plan {
		p.refuseEmpty()
		statement := p.statement()
		for p.accept(";") {
		}
		return statement
	})
}

// CountMarkers gives the number of ? markers in a statement.
func CountMarkers(text string) (count int) {
	for _, t := range tokenize(text) {
		if t.key == "?" {
			count++
		}
	}
	return count
}

// Expression parses an item of a select list: an expression and perhaps an alias.
func Expression(text string) (expr.Expr, error) {
	return parse(text, func(p *parser) expr.Expr {
		p.refuseEmpty()
		return p.namedExpression()
	})
}

func (p *parser) refuseEmpty() {
	if p.atEnd() {
		p.fail(p.peek(), "PARSE_EMPTY_STATEMENT", "Syntax error, unexpected empty statement.")
	}
}

// DataType parses a type such as "array<int>".
func DataType(text string) (types.DataType, error) { return parse(text, (*parser).dataType) }

// Schema parses "a INT, b STRING NOT NULL" or "struct<a:int>".
func Schema(ddl string) (*types.StructType, error) {
	return parse(ddl, func(p *parser) *types.StructType {
		if p.at("STRUCT", "<") || p.at("STRUCT", "<>") {
			return p.dataType().(*types.StructType)
		}
		return &types.StructType{Fields: list(p, p.field)}
	})
}

// TableName parses a name such as "global_temp.`my view`".
func TableName(text string) ([]string, error) { return parse(text, (*parser).qualifiedName) }

// parser reports the first error by panicking with a bailout, which parse recovers.
type parser struct {
	text   string
	tokens []token
	next   int
	depth  int
	// markers counts the ? parameters so far.
	markers  int
	hasNamed bool
}

type bailout struct{ err error }

func parse[T any](text string, rule func(*parser) T) (result T, err error) {
	if len(text) > MaxLength {
		return result, sqlerr.New("LIMIT_EXCEEDED", "The SQL text has %d bytes, and the limit is %d.", len(text), MaxLength)
	}
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(bailout)
			if !ok {
				panic(r)
			}
			err = failure.err
		}
	}()
	p := &parser{text: text, tokens: tokenize(text)}
	parsed := rule(p)
	if !p.atEnd() {
		p.unexpected("extra input")
	}
	return parsed, nil
}

func (p *parser) peek() token { return p.tokens[p.next] }

// ahead gives the token n places on, or the end.
func (p *parser) ahead(n int) token { return p.tokens[min(p.next+n, len(p.tokens)-1)] }

func (p *parser) atEnd() bool { return p.peek().kind == endToken }

func (p *parser) advance() token {
	current := p.peek()
	if !p.atEnd() {
		p.next++
	}
	return current
}

// at reports whether these keywords or symbols come next.
func (p *parser) at(sequence ...string) bool {
	for i, key := range sequence {
		if p.ahead(i).key != key {
			return false
		}
	}
	return true
}

// accept takes the whole sequence or none of it.
func (p *parser) accept(sequence ...string) bool {
	found := p.at(sequence...)
	if found {
		p.next += len(sequence)
	}
	return found
}

// acceptAny takes the next token if it is one of choices, and returns it, or else "".
func (p *parser) acceptAny(choices ...string) string {
	if p.peek().is(choices...) {
		return p.advance().key
	}
	return ""
}

func (p *parser) expect(sequence ...string) {
	for _, key := range sequence {
		p.expectAny(key)
	}
}

func (p *parser) expectAny(choices ...string) string {
	key := p.acceptAny(choices...)
	if key == "" {
		p.unexpected("expected '" + strings.Join(choices, "' or '") + "'")
	}
	return key
}

func (p *parser) source(t token) string { return p.text[t.start:t.end] }

func (p *parser) position(t token) sqlerr.Position {
	return sqlerr.Position{Text: p.text, Offset: int(t.start)}
}

func (p *parser) here() sqlerr.Position { return p.position(p.peek()) }

func (p *parser) check(at token, err error) {
	if err != nil {
		panic(bailout{p.position(at).Mark(err)})
	}
}

func (p *parser) fail(at token, condition, format string, args ...any) {
	p.check(at, sqlerr.New(condition, format, args...))
}

func (p *parser) unsupported(at token, feature string) {
	p.check(at, sqlerr.Unsupported("%s", feature))
}

// unexpected fails at the next token.
func (p *parser) unexpected(hint string) {
	const longest = 40
	t := p.peek()
	near := p.source(t)
	switch {
	case t.kind == endToken:
		p.fail(t, "PARSE_SYNTAX_ERROR", "Syntax error at or near end of input: %s.", hint)
	case t.key == "/*":
		p.fail(t, "UNCLOSED_BRACKETED_COMMENT", "Found an unclosed bracketed comment. Please, append */ at the end of the comment.")
	case t.is("'", `"`, "`"):
		hint = "the quote is never closed"
	case len(near) > longest:
		near = strings.ToValidUTF8(near[:longest], "") + "..."
	}
	p.fail(t, "PARSE_SYNTAX_ERROR", "Syntax error at or near '%s': %s.", near, hint)
}

// enter counts a level of nesting, which leave ends.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fail(p.peek(), "LIMIT_EXCEEDED", "The SQL text is nested more than %d levels deep.", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) checkChain(links int) {
	if links > MaxChain {
		p.fail(p.peek(), "LIMIT_EXCEEDED", "The SQL text has more than %d operations in a row.", MaxChain)
	}
}

// list parses one or more items with commas between.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenthesized parses a list in parentheses.
func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expect(")")
	return items
}

// optionalList is parenthesized for a list that may be empty.
func optionalList[T any](p *parser, item func() T) []T {
	if p.accept("(", ")") {
		return nil
	}
	return parenthesized(p, item)
}

// afterGroup gives the token after the ) that closes the ( that is n places on.
func (p *parser) afterGroup(n int) token {
	if closer := int(p.ahead(n).closer); closer > 0 {
		return p.tokens[closer+1]
	}
	return p.tokens[len(p.tokens)-1]
}
