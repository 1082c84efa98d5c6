package assist

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gospark/interp"
)

// cursor describes the place where unfinished source ends.
type cursor struct {
	source    string
	inComment bool
	inImport  bool
	// quote is the offset of the quote of a string that is still open, or -1.
	quote int
	// open holds the brackets and statement headers that are still open.
	open []opening
	// names holds the source's identifiers; those from statement on are in the
	// last top-level statement.
	names     []string
	statement int
	// aliases holds the column names that calls in the source introduce.
	aliases []string
}

type opening struct {
	offset int
	closer string
}

const headerCloser = " {}"

func scanToCursor(source string) *cursor {
	c := &cursor{source: source, quote: -1}
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), c.scanError, scanner.ScanComments)
	for {
		pos, tok, text := s.Scan()
		offset := file.Offset(pos)
		switch tok {
		case token.EOF:
			return c
		case token.COMMENT:
			c.inComment = c.inComment || text[1] == '/' && !strings.Contains(source[offset:], "\n")
		case token.IDENT:
			c.names = append(c.names, text)
		case token.STRING:
			c.noteAlias(offset, text)
		case token.SEMICOLON:
			if len(c.open) == 0 && offset < len(source) {
				c.statement, c.inImport = len(c.names), false
			}
		case token.IMPORT:
			c.inImport = true
		default:
			c.track(tok, offset)
		}
	}
}

func (c *cursor) scanError(position token.Position, message string) {
	onLastLine := !strings.Contains(c.source[position.Offset:], "\n")
	switch {
	case message == "comment not terminated":
		c.inComment = true
	case message == "raw string literal not terminated", message == "string literal not terminated" && onLastLine:
		c.quote = position.Offset
	}
}

func (c *cursor) noteAlias(offset int, literal string) {
	for _, call := range []string{".Alias(", ".WithColumn("} {
		if offset != c.quote && len(literal) > 2 && strings.HasSuffix(c.source[:offset], call) {
			c.aliases = append(c.aliases, literal[1:len(literal)-1])
		}
	}
}

func (c *cursor) track(tok token.Token, offset int) {
	last := len(c.open) - 1
	switch tok {
	case token.IF, token.FOR, token.SWITCH:
		c.open = append(c.open, opening{offset, headerCloser})
	case token.LPAREN:
		c.open = append(c.open, opening{offset, ")"})
	case token.LBRACK:
		c.open = append(c.open, opening{offset, "]"})
	case token.LBRACE:
		if last >= 0 && c.open[last].closer == headerCloser {
			c.open = c.open[:last]
		}
		c.open = append(c.open, opening{offset, "}"})
	case token.RPAREN, token.RBRACK, token.RBRACE:
		c.open = c.open[:max(last, 0)]
	}
}

// check type-checks the source with the ending added and everything closed.
// It returns the nodes around the offset, innermost first.
func (c *cursor) check(in *interp.Interpreter, ending string, offset int) (interp.Checked, []ast.Node) {
	for _, open := range slices.Backward(c.open) {
		ending += open.closer
	}
	checked := in.Check(c.source + ending)
	pos := checked.Pos(offset)
	var path []ast.Node
	for _, file := range checked.Files {
		ast.Inspect(file, func(node ast.Node) bool {
			if node != nil && node.Pos() <= pos && pos < node.End() {
				path = append(path, node)
			}
			return true
		})
	}
	slices.Reverse(path)
	return checked, path
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordStart is the offset of the identifier that text ends with.
func wordStart(text string) int { return len(strings.TrimRightFunc(text, isWordRune)) }

func startsWithDigit(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(first)
}
