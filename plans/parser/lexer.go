package parser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedNameToken
	stringToken
	numberToken
	// symbolToken is also any character that SQL has no use for, and a quote or comment that is never closed.
	symbolToken
)

type token struct {
	kind       tokenKind
	start, end int32
	// closer is, for a (, the index of its ), or zero.
	closer int32
	// key is a word in upper case or a symbol, and empty for other tokens.
	key string
}

func (t token) is(choices ...string) bool { return slices.Contains(choices, t.key) }

func (t token) isName() bool { return t.kind == wordToken || t.kind == quotedNameToken }

// tokenize ends its tokens with an endToken.
func tokenize(text string) []token {
	var tokens []token
	var open []int
	for l := (lexer{text: text}); ; {
		t := l.scan()
		switch {
		case t.key == "(":
			open = append(open, len(tokens))
		case t.key == ")" && len(open) > 0:
			tokens[open[len(open)-1]].closer = int32(len(tokens))
			open = open[:len(open)-1]
		}
		if tokens = append(tokens, t); t.kind == endToken {
			return tokens
		}
	}
}

type lexer struct {
	text   string
	offset int
	inHint bool
}

func (l *lexer) scan() token {
	l.skipSpace()
	rest := l.text[l.offset:]
	kind, length := l.measure(rest)
	t := token{kind: kind, start: int32(l.offset), end: int32(l.offset + length)}
	l.offset += length
	if kind == wordToken || kind == symbolToken {
		t.key = upperASCII(rest[:length])
	}
	switch t.key {
	case "/*+", "*/":
		l.inHint = t.key == "/*+"
	case "/*", "'", `"`, "`":
		l.offset = len(l.text)
	}
	return t
}

func (l *lexer) skipSpace() {
	for {
		rest := strings.TrimLeftFunc(l.text[l.offset:], func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		l.offset = len(l.text) - len(rest)
		length := commentLength(rest)
		if length == 0 {
			return
		}
		l.offset += length
	}
}

// commentLength is zero unless text starts with a whole comment.
func commentLength(text string) int {
	if strings.HasPrefix(text, "--") {
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	opens := func(text string) bool { return strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*+") }
	if !opens(text) {
		return 0
	}
	for i, depth := 2, 1; i < len(text); i++ {
		if opens(text[i:]) {
			i, depth = i+1, depth+1
		} else if strings.HasPrefix(text[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// longSymbols leaves out >> and >>>, which would hide the ends of nested types.
var longSymbols = [...]string{"<=>", "/*+", "/*", "<=", ">=", "<>", "!=", "!<", "!>", "==", "||", "|>", "->", "=>", "::", "<<"}

func (l *lexer) measure(text string) (tokenKind, int) {
	if text == "" {
		return endToken, 0
	}
	if length := quotedLength(text); length > 0 {
		if text[0] == '`' {
			return quotedNameToken, length
		}
		return stringToken, length
	}
	if length := numberLength(text); length > 0 {
		return numberToken, length
	}
	if length := wordLength(text); length > 0 {
		return wordToken, length
	}
	if l.inHint && strings.HasPrefix(text, "*/") {
		return symbolToken, 2
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(text, symbol) {
			return symbolToken, len(symbol)
		}
	}
	_, length := utf8.DecodeRuneInString(text)
	return symbolToken, length
}

// quotedLength is zero unless text starts with a whole string or quoted name.
func quotedLength(text string) int {
	raw, start := text[0]|0x20 == 'r', 0
	if raw {
		start = 1
	}
	if start == len(text) || !strings.ContainsRune(`'"`, rune(text[start])) && text[0] != '`' {
		return 0
	}
	quote := text[start]
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && !raw && quote != '`':
			i++
		case text[i] != quote:
		case !raw && i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			return i + 1
		}
	}
	return 0
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
}

// upperASCII leaves other letters alone, since Unicode would make a keyword's S of ſ, and its I of ı.
func upperASCII(word string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToUpper(r)
	}, word)
}

func skipDigits(text string) string { return strings.TrimLeft(text, "0123456789") }

// numberLength is zero for a name that starts with digits, such as 1st.
func numberLength(text string) int {
	rest := skipDigits(text)
	whole := len(text) - len(rest)
	if fraction, ok := strings.CutPrefix(rest, "."); ok && (whole > 0 || skipDigits(fraction) != fraction) {
		rest = skipDigits(fraction)
	}
	if len(rest) == len(text) {
		return 0
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		exponent := rest[1:]
		if exponent[0] == '+' || exponent[0] == '-' {
			exponent = exponent[1:]
		}
		if after := skipDigits(exponent); len(after) < len(exponent) {
			rest = after
		}
	}
	length := len(text) - len(rest)
	switch suffix := upperASCII(rest[:wordLength(rest)]); suffix {
	case "", "F", "D", "BD":
		return length + len(suffix)
	case "L", "S", "Y":
		if length == whole {
			return length + 1
		}
	}
	return 0
}

// Piece is one statement of a script.
type Piece struct {
	Text string
	// Offset is where Text starts in the script, in bytes.
	Offset int
}

// Split cuts a script at the semicolons outside strings and comments, and leaves out empty statements.
func Split(script string) []Piece {
	var pieces []Piece
	start, end := -1, 0
	for l := (lexer{text: script}); ; {
		t := l.scan()
		if t.kind != endToken && t.key != ";" {
			if start < 0 {
				start = int(t.start)
			}
			end = l.offset
			continue
		}
		if start >= 0 {
			pieces = append(pieces, Piece{Text: script[start:end], Offset: start})
		}
		if start = -1; t.kind == endToken {
			return pieces
		}
	}
}
