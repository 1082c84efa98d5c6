package document

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gospark/plans/types"
)

// kind is the sort of a JSON value.
type kind uint8

const (
	null kind = iota
	boolean
	whole
	fraction
	text
	array
	object
)

// value is a parsed JSON value: its own token, and then those inside it. An object's keys are tokens too.
type value []token

type token struct {
	kind kind
	// text is a string's content, or a number or a boolean as written.
	text string
	// size counts the tokens of the value that this one begins.
	size int
}

// items yields an array's elements, or an object's keys and values.
func (v value) items() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for rest := v[1:]; len(rest) > 0; rest = rest[rest[0].size:] {
			var key string
			if v[0].kind == object {
				key, rest = rest[0].text, rest[1:]
			}
			if !yield(key, rest[:rest[0].size]) {
				return
			}
		}
	}
}

// reader parses JSON as Spark does: strings may have single quotes, and what follows the first value is ignored.
type reader struct {
	// typed reads as from_json does, which takes NaN and Infinity but no raw control characters.
	typed  bool
	text   string
	at     int
	tokens value
}

const maxDepth = 1000

// parse gives nil for malformed text. The value is valid until the next call.
func (r *reader) parse(document string) value {
	r.text, r.at, r.tokens = document, 0, r.tokens[:0]
	if !r.value(0) {
		return nil
	}
	return r.tokens
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// peek skips spaces, and gives zero at the end.
func (r *reader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; !isSpace(c) {
			return c
		}
	}
	return 0
}

func (r *reader) accept(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.at++
	return true
}

func (r *reader) value(depth int) bool {
	switch r.peek() {
	case '[':
		return depth < maxDepth && r.container(array, ']', depth)
	case '{':
		return depth < maxDepth && r.container(object, '}', depth)
	case '"', '\'':
		return r.string()
	}
	rest, size := r.text[r.at:], 0
	for size < len(rest) && !isSpace(rest[size]) && rest[size] != ',' && rest[size]|0x20 != '}' {
		size++
	}
	found, ok := r.classify(rest[:size])
	r.tokens, r.at = append(r.tokens, token{found, rest[:size], 1}), r.at+size
	return ok
}

func (r *reader) classify(word string) (kind, bool) {
	switch word {
	case "null":
		return null, true
	case "true", "false":
		return boolean, true
	}
	digits := strings.TrimPrefix(word, "-")
	switch {
	case digits == "" || digits[0]-'0' > 9:
		_, special := nonFinite(word)
		return fraction, special && r.typed
	case digits[0] == '0' && len(digits) > 1 && digits[1]-'0' <= 9:
		return whole, false
	}
	rest, ok := cutDigits(digits)
	if rest == "" {
		return whole, true
	}
	if rest[0] == '.' {
		rest, ok = cutDigits(rest[1:])
	}
	if ok && len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest)
	}
	return fraction, ok && rest == ""
}

func cutDigits(s string) (rest string, found bool) {
	for rest = s; rest != "" && rest[0]-'0' <= 9; {
		rest = rest[1:]
	}
	return rest, len(rest) < len(s)
}

func nonFinite(word string) (float64, bool) {
	switch word {
	case "NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity", "+INF":
		return math.Inf(1), true
	case "-Infinity", "-INF":
		return math.Inf(-1), true
	}
	return 0, false
}

func (r *reader) container(k kind, closer byte, depth int) bool {
	start := len(r.tokens)
	r.tokens, r.at = append(r.tokens, token{kind: k}), r.at+1
	for !r.accept(closer) {
		if len(r.tokens) > start+1 && !r.accept(',') || k == object && (!r.string() || !r.accept(':')) || !r.value(depth+1) {
			return false
		}
	}
	r.tokens[start].size = len(r.tokens) - start
	return true
}

func (r *reader) string() bool {
	quote, escaped := r.peek(), false
	rest := r.text[r.at:]
	for end := 1; end < len(rest) && (quote == '"' || quote == '\''); end++ {
		switch c := rest[end]; {
		case c == '\\':
			escaped, end = true, end+1
		case c < ' ' && r.typed:
			return false
		case c == quote:
			content, ok := rest[1:end], true
			if r.at += end + 1; escaped {
				content, ok = unescape(content)
			}
			r.tokens = append(r.tokens, token{text, content, 1})
			return ok
		}
	}
	return false
}

func unescape(s string) (string, bool) {
	var out []byte
	for {
		before, after, found := strings.Cut(s, `\`)
		if out = append(out, before...); !found {
			return string(out), true
		}
		if at := strings.IndexByte(`"'\/bfnrt`, after[0]); at >= 0 {
			out, s = append(out, "\"'\\/\b\f\n\r\t"[at]), after[1:]
			continue
		}
		var units []uint16
		for s = s[len(before):]; strings.HasPrefix(s, `\u`) && len(s) >= 6; s = s[6:] {
			unit, err := strconv.ParseUint(s[2:6], 16, 16)
			if err != nil {
				return "", false
			}
			units = append(units, uint16(unit))
		}
		if out = append(out, string(utf16.Decode(units))...); units == nil {
			return "", false
		}
	}
}

func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	copied := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, copied = append(out, s[copied:i]...), i+1
		if at := strings.IndexByte("\"\\\b\f\n\r\t", c); at >= 0 {
			out = append(out, '\\', `"\bfnrt`[at])
		} else {
			out = fmt.Appendf(out, `\u%04X`, c)
		}
	}
	return append(append(out, s[copied:]...), '"')
}

// appendCopied is appendQuoted for a string from another document: Spark then escapes surrogate pairs too.
func appendCopied(out []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return utf16.RuneLen(r) == 2 }) {
		return appendQuoted(out, s)
	}
	for _, unit := range utf16.Encode([]rune(string(appendQuoted(nil, s)))) {
		if utf16.IsSurrogate(rune(unit)) {
			out = fmt.Appendf(out, `\u%04X`, unit)
		} else {
			out = utf8.AppendRune(out, rune(unit))
		}
	}
	return out
}

func appendFloat(out []byte, x float64, bits int) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(types.AppendFloat(append(out, '"'), x, bits), '"')
	}
	return types.AppendFloat(out, x, bits)
}

func (t token) float(bits int) float64 {
	x, special := nonFinite(t.text)
	if !special {
		x, _ = strconv.ParseFloat(t.text, bits) // Too large a number is infinite.
	}
	return x
}

// separate adds a comma unless out is where a value, an array or an object begins.
func separate(out []byte) []byte {
	if len(out) == 0 || strings.IndexByte("[{:", out[len(out)-1]) >= 0 {
		return out
	}
	return append(out, ',')
}

// appendJSON writes v without spaces, and with its fractions as doubles.
func (v value) appendJSON(out []byte) []byte {
	switch v[0].kind {
	case text:
		return appendCopied(out, v[0].text)
	case fraction:
		return appendFloat(out, v[0].float(64), 64)
	case array:
		out = append(out, '[')
		for _, item := range v.items() {
			out = item.appendJSON(separate(out))
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		for key, item := range v.items() {
			out = item.appendJSON(append(appendCopied(separate(out), key), ':'))
		}
		return append(out, '}')
	}
	if v[0].text == "-0" {
		return append(out, '0')
	}
	return append(out, v[0].text...)
}

// String gives a string's content, and anything else as JSON.
func (v value) String() string {
	if v[0].kind == text {
		return v[0].text
	}
	return string(v.appendJSON(nil))
}
