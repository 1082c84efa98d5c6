package assist

import (
	"go/scanner"
	"go/token"
	"strings"
)

// Balance follows Go source a line at a time, to tell whether more must follow.
// The zero value has seen nothing.
type Balance struct {
	closers []token.Token
	// awaited ends the raw string or comment that the last line left open.
	awaited   string
	continued bool
	broken    bool
}

// Add reads one more line.
func (b *Balance) Add(line string) {
	if b.awaited != "" {
		_, rest, closed := strings.Cut(line, b.awaited)
		if !closed {
			return
		}
		b.awaited, line = "", rest
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(line)), []byte(line), b.scanError, 0)
	for {
		_, tok, _ := s.Scan()
		if tok == token.EOF {
			return
		}
		b.continued = tok != token.SEMICOLON
		b.bracket(tok)
	}
}

func (b *Balance) scanError(_ token.Position, message string) {
	switch message {
	case "raw string literal not terminated":
		b.awaited = "`"
	case "comment not terminated":
		b.awaited = "*/"
	default:
		b.broken = true
	}
}

func (b *Balance) bracket(tok token.Token) {
	switch tok {
	case token.LPAREN:
		b.closers = append(b.closers, token.RPAREN)
	case token.LBRACK:
		b.closers = append(b.closers, token.RBRACK)
	case token.LBRACE:
		b.closers = append(b.closers, token.RBRACE)
	case token.RPAREN, token.RBRACK, token.RBRACE:
		last := len(b.closers) - 1
		b.broken = b.broken || last < 0 || b.closers[last] != tok
		b.closers = b.closers[:max(last, 0)]
	}
}

// Open reports whether the last statement is unfinished.
func (b *Balance) Open() bool { return len(b.closers) > 0 || b.awaited != "" || b.continued }

// Broken reports whether the source has a mistake that no further line can mend.
func (b *Balance) Broken() bool { return b.broken }

// InRawString reports whether the next line would begin inside a raw string.
func (b *Balance) InRawString() bool { return b.awaited == "`" }

// Indent is the number of tabs that the next line should begin with.
func (b *Balance) Indent() int {
	if b.awaited != "" {
		return 0
	}
	levels := 0
	for i, closer := range b.closers {
		// A literal that is a call's argument shares the call's level.
		if closer != token.RPAREN || i == len(b.closers)-1 {
			levels++
		}
	}
	if levels == 0 && b.continued {
		return 1
	}
	return levels
}
