// Package json reads and writes JSON files. It may import content, scalar,
// format, storage, column, scan and plans.
package json

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
)

const maxDepth = 500

// scanner reads JSON from the left. After a failure it is at the end of its text, so every loop stops.
type scanner struct {
	text string
	at   int
	// expected, if not empty, is what should have been at failedAt.
	expected string
	failedAt int
	depth    int
	// crowded says that inference has met too many names.
	crowded bool
	// singleQuotes and nonNumbers allow 'text' and NaN, as Spark does unless told not to.
	singleQuotes, nonNumbers bool
	scratch                  column.Scratch
}

func (s *scanner) fail(expected string) {
	if s.expected == "" {
		s.expected, s.failedAt = expected, s.at
	}
	s.at = len(s.text)
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if b := s.text[s.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

func (s *scanner) isQuote(b byte) bool { return b == '"' || b == '\'' && s.singleQuotes }

// enter passes the bracket that opens an array or object.
func (s *scanner) enter() {
	if s.at, s.depth = s.at+1, s.depth+1; s.depth > maxDepth {
		s.fail("no more than 500 levels of nesting")
	}
}

// more reports whether an array or object has another item, and passes the comma before it or the closing bracket.
func (s *scanner) more(first bool, closing byte) bool {
	switch b := s.peek(); {
	case b == closing:
		s.at, s.depth = s.at+1, s.depth-1
		return false
	case b == ',' && !first:
		s.at++
	case !first || s.at == len(s.text):
		s.fail("a comma or " + string(closing))
		return false
	}
	return true
}

// key reads a member's name and the colon after it.
func (s *scanner) key() string {
	if !s.isQuote(s.peek()) {
		s.fail("a name in quotes")
		return ""
	}
	name := s.string()
	if s.peek() == ':' {
		s.at++
	} else {
		s.fail("a colon")
	}
	return name
}

const ones, tops = 0x0101010101010101, 0x8080808080808080

// wordAt reads eight bytes, which must all be in text.
func wordAt(text string, at int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

func wordsAt(text string, at int) *[3]uint64 {
	return (*[3]uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// specials has its lowest bit in the first byte that is a quote, a backslash or a control character.
func specials(word uint64, quote byte) uint64 {
	return (((word ^ ones*uint64(quote)) - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & tops
}

// plainUntil returns the position of the first quote, backslash or control character from at on, eight bytes at a step.
func plainUntil(text string, at int, quote byte) int {
	for ; at+8 <= len(text); at += 8 {
		if found := specials(wordAt(text, at), quote); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != quote && text[at] != '\\' && text[at] >= ' ' {
		at++
	}
	return at
}

// string reads the string whose quote is next. It points into the text or the scratch.
func (s *scanner) string() string {
	quote, start := s.text[s.at], s.at+1
	end := plainUntil(s.text, start, quote)
	if end < len(s.text) && s.text[end] == quote {
		s.at = end + 1
		return s.text[start:end]
	}
	for end < len(s.text) && s.text[end] != quote && s.text[end] != '\n' && s.text[end] != '\r' {
		if s.text[end] == '\\' {
			end++
		}
		end = plainUntil(s.text, min(end+1, len(s.text)), quote)
	}
	if end == len(s.text) || s.text[end] != quote {
		s.at = end
		s.fail("a closing quote")
		return ""
	}
	return s.unescape(start, end)
}

func (s *scanner) unescape(start, end int) string {
	plain := column.Alloc[byte](&s.scratch, end-start)[:0]
	for s.at = start; s.at < end; s.at++ {
		if b := s.text[s.at]; b != '\\' {
			plain = append(plain, b)
		} else if i := strings.IndexByte(`"\/'bfnrt`, s.text[s.at+1]); i >= 0 {
			plain, s.at = append(plain, "\"\\/'\b\f\n\r\t"[i]), s.at+1
		} else if r, ok := codeUnit(s.text[s.at:end]); ok {
			s.at += len(`\u000`)
			if low, ok := codeUnit(s.text[s.at+1 : end]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
				r, s.at = utf16.DecodeRune(r, low), s.at+len(`\u0000`)
			}
			plain = utf8.AppendRune(plain, r)
		} else {
			s.fail("an escape that JSON has")
			return ""
		}
	}
	s.at = end + 1
	return content.String(plain)
}

func codeUnit(text string) (rune, bool) {
	if len(text) < len(`\u0000`) || text[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}

// token is a kind of value that is neither a string nor nested.
type token uint8

const (
	nullToken token = iota
	boolToken
	integerToken
	floatToken
)

func skipDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// word reads a number or a keyword.
func (s *scanner) word() (string, token) {
	text, start := s.text, s.at
	first := start
	if first < len(text) && text[first] == '-' {
		first++
	}
	at, kind := skipDigits(text, first), integerToken
	if at == first {
		return s.keyword()
	}
	sound := at == first+1 || text[first] != '0'
	if at < len(text) && text[at] == '.' {
		end := skipDigits(text, at+1)
		at, kind, sound = end, floatToken, sound && end > at+1
	}
	if at < len(text) && text[at]|0x20 == 'e' {
		if at++; at < len(text) && (text[at] == '+' || text[at] == '-') {
			at++
		}
		end := skipDigits(text, at)
		at, kind, sound = end, floatToken, sound && end > at
	}
	if s.at = at; !sound {
		s.fail("a number with no zero before it and with all its digits")
	}
	return text[start:at], kind
}

func (s *scanner) keyword() (string, token) {
	for i, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity", "+Infinity"} {
		if kind := [...]token{nullToken, boolToken, boolToken, floatToken}[min(i, 3)]; strings.HasPrefix(s.text[s.at:], word) &&
			(kind != floatToken || s.nonNumbers) {
			s.at += len(word)
			return word, kind
		}
	}
	s.fail("a value")
	return "", nullToken
}

// skip checks the next value and returns it as it is written.
func (s *scanner) skip() string {
	b := s.peek()
	start := s.at
	switch {
	case s.isQuote(b):
		s.string()
	case b == '{':
		s.enter()
		for first := true; s.more(first, '}'); first = false {
			s.key()
			s.skip()
		}
	case b == '[':
		s.enter()
		for first := true; s.more(first, ']'); first = false {
			s.skip()
		}
	default:
		s.word()
	}
	return s.text[start:s.at]
}
