package pattern

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"gospark/plans/sqlerr"
)

// translator rewrites a Java regular expression for Go's regexp and for regexp2.
// It spells out flags and classes, so that neither engine's own meaning of them matters.
type translator struct {
	source, rest string
	// exact writes for regexp2, with look-around for $ and \b.
	exact bool
	flags string
	depth int
	err   error

	groups int
	names  map[string]int
	// backtracks marks what Go's regexp lacks. hasEnd marks a $, which also matches before a last line end.
	backtracks, hasEnd bool
}

const (
	maxNesting     = 200
	maxTranslation = 4 << 20
)

func translate(source string, exact bool) (string, *translator) {
	t := &translator{source: source, rest: unquote(source), exact: exact, names: map[string]int{}}
	text := t.alternatives()
	if t.rest != "" {
		t.fail("a parenthesis closes nothing")
	}
	return text, t
}

// unquote replaces \Q…\E with escapes.
func unquote(source string) string {
	var out []byte
	for i := 0; i < len(source); i++ {
		switch {
		case strings.HasPrefix(source[i:], `\Q`):
			quoted, _, _ := strings.Cut(source[i+2:], `\E`)
			for _, r := range quoted {
				out = fmt.Appendf(out, `\x{%x}`, r)
			}
			i += len(quoted) + 3
		case source[i] == '\\' && i+1 < len(source):
			out = append(out, source[i:i+2]...)
			i++
		default:
			out = append(out, source[i])
		}
	}
	return string(out)
}

func (t *translator) stop(err error) {
	if t.rest = ""; t.err == nil {
		t.err = err
	}
}

func (t *translator) fail(why string) { t.stop(invalidPattern(t.source, why)) }

func (t *translator) refuse(what string) {
	t.stop(sqlerr.Unsupported("%s in a regular expression", what))
}

func invalidPattern(source, why string) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "The regular expression '%.200s' is invalid: %s.", source, why)
}

func (t *translator) descend() {
	if t.depth++; t.depth > maxNesting {
		t.refuse(fmt.Sprintf("more than %d levels of nesting", maxNesting))
	}
}

func (t *translator) ascend() { t.depth-- }

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) until(closer string) string {
	inside, rest, closed := strings.Cut(t.rest, closer)
	if t.rest = rest; !closed {
		t.fail(closer + " is missing")
	}
	return inside
}

func (t *translator) has(flag rune) bool { return strings.ContainsRune(t.flags, flag) }

func (t *translator) skipComments() {
	for t.has('x') {
		if t.rest = strings.TrimLeft(t.rest, " \t\n\v\f\r"); !t.accept("#") {
			return
		}
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	}
}

func (t *translator) alternatives() string {
	var out strings.Builder
	for t.skipComments(); t.rest != "" && t.rest[0] != ')'; t.skipComments() {
		if t.accept("|") {
			out.WriteByte('|')
		} else if out.WriteString(t.repeated(t.atom())); out.Len() > maxTranslation {
			t.refuse("so many characters and classes")
		}
	}
	return out.String()
}

// repeated applies the quantifier that follows atom, if one does.
func (t *translator) repeated(atom string) string {
	t.skipComments()
	var quantifier string
	switch {
	case t.rest == "" || atom == "":
		return atom
	case strings.IndexByte("*+?", t.rest[0]) >= 0:
		quantifier, t.rest = t.rest[:1], t.rest[1:]
	case t.accept("{"):
		bounds := t.until("}")
		least, most, _ := strings.Cut(bounds, ",")
		if least == "" || strings.Trim(least+most, "0123456789") != "" {
			t.fail("a repetition is illegal")
		}
		quantifier = "{" + bounds + "}"
	default:
		return atom
	}
	text := "(?:" + atom + ")" + quantifier
	if t.accept("+") {
		t.backtracks = true
		return "(?>" + text + ")"
	}
	if t.accept("?") {
		text += "?"
	}
	return text
}

func (t *translator) atom() string {
	switch {
	case t.accept("("):
		return t.group()
	case t.accept("["):
		return t.class().String()
	case t.accept("."):
		if t.has('s') {
			return runeSet{}.complement().String()
		}
		return setOf(lineEnds).complement().String()
	case t.accept(`\R`):
		return `(?:\r\n|` + setOf("\n\r\u0085\u0085\u2028\u2029").String() + ")"
	case t.accept(`\k<`):
		number, ok := t.names[t.until(">")]
		if !ok {
			t.fail("a named group does not exist")
		}
		return t.backReference(number)
	case len(t.rest) > 1 && t.rest[0] == '\\' && t.rest[1]-'1' < 9:
		return t.numberedReference()
	case strings.IndexByte("*+?{", t.rest[0]) >= 0:
		t.fail("a quantifier has nothing to repeat")
		return ""
	}
	if anchor := t.anchor(); anchor != "" {
		return anchor
	}
	set, _ := t.character()
	return t.cased(set).String()
}

func (t *translator) anchor() string {
	const (
		lineEnd  = `[\n\r\x{85}\x{2028}\x{2029}]`
		unsplit  = `(?!(?<=\r)\n)`
		word     = `[0-9A-Z_a-z]`
		boundary = `(?:(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `))`
	)
	choose := func(simple, exact string) string {
		if t.exact {
			return exact
		}
		return simple
	}
	switch {
	case t.has('m') && t.accept("^"):
		t.backtracks = true
		return `(?:\A|(?<=` + lineEnd + `))(?!\z)` + unsplit
	case t.has('m') && t.accept("$"):
		t.backtracks = true
		return `(?=` + lineEnd + `|\z)` + unsplit
	case t.accept("^"), t.accept(`\A`):
		return `\A`
	case t.accept(`\z`):
		return `\z`
	case t.accept("$"), t.accept(`\Z`):
		t.hasEnd = true
		return choose(`\z`, `(?=(?:\r\n|`+lineEnd+`)?\z)`+unsplit)
	case t.accept(`\b`):
		return choose(`\b`, boundary)
	case t.accept(`\B`):
		return choose(`\B`, `(?!`+boundary+`)`)
	}
	return ""
}

// numberedReference takes further digits only while they name a group.
func (t *translator) numberedReference() string {
	number := int(t.rest[1] - '0')
	for t.rest = t.rest[2:]; t.rest != "" && t.rest[0]-'0' < 10 && number*10+int(t.rest[0]-'0') <= t.groups; t.rest = t.rest[1:] {
		number = number*10 + int(t.rest[0]-'0')
	}
	return t.backReference(number)
}

func (t *translator) backReference(number int) string {
	if t.backtracks = true; t.has('i') {
		return fmt.Sprintf(`(?i:\%d)`, number)
	}
	return fmt.Sprintf(`(?:\%d)`, number)
}

// group reads a group after its opening parenthesis. It gives nothing for one that only sets flags.
func (t *translator) group() string {
	t.descend()
	defer t.ascend()
	outer := t.flags
	opener := t.groupOpener()
	if opener == "" {
		return ""
	}
	text := opener + t.alternatives() + ")"
	if t.flags = outer; !t.accept(")") {
		t.fail("a group is not closed")
	}
	return text
}

func (t *translator) groupOpener() string {
	for _, special := range []string{"?=", "?!", "?<=", "?<!", "?>"} {
		if t.accept(special) {
			t.backtracks = true
			return "(" + special
		}
	}
	if t.accept("?<") {
		t.names[t.until(">")] = t.groups + 1
	} else if t.accept("?") {
		if t.readFlags(); t.accept(")") {
			return ""
		}
		if !t.accept(":") {
			t.fail("an inline modifier is unknown")
		}
		return "(?:"
	}
	t.groups++
	return "("
}

func (t *translator) readFlags() {
	for on := true; t.rest != "" && strings.IndexByte("imsuxdUc-", t.rest[0]) >= 0; {
		flag := t.rest[:1]
		switch t.rest = t.rest[1:]; {
		case flag == "-":
			on = false
		case !on:
			t.flags = strings.ReplaceAll(t.flags, flag, "")
		case strings.Contains("dUc", flag):
			t.refuse("the flag " + flag)
		default:
			t.flags += flag
		}
	}
}

// cased applies the flag i, which covers only ASCII unless u is set too.
func (t *translator) cased(set runeSet) runeSet {
	const lastCased = 0x1e943
	switch {
	case !t.has('i'):
		return set
	case t.has('u'):
		return set.folded(lastCased)
	}
	return set.folded(unicode.MaxASCII)
}

// character reads one character, plain or escaped, or else a class such as \d.
func (t *translator) character() (set runeSet, single bool) {
	escaped := t.accept(`\`)
	r, size := utf8.DecodeRuneInString(t.rest)
	if t.rest = t.rest[size:]; size == 0 {
		t.fail("it ends too soon")
	}
	if escaped && r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		if set, ok := t.classEscape(unicode.ToLower(r)); ok && unicode.IsUpper(r) {
			return set.complement(), false
		} else if ok {
			return set, false
		}
		r = t.escape(r)
	}
	return runeSet{{r, r}}, true
}

func (t *translator) classEscape(letter rune) (runeSet, bool) {
	if letter != 'p' {
		pairs, ok := asciiClass(string(letter))
		return setOf(pairs), ok
	}
	name := t.take(1)
	if name == "{" {
		name = t.until("}")
	}
	set, ok := property(name)
	if !ok {
		t.refuse(`the class \p{` + name + `}`)
	}
	return t.cased(set), true
}

func (t *translator) take(count int) string {
	if len(t.rest) < count {
		t.fail("it ends too soon")
		return strings.Repeat("0", count)
	}
	taken := t.rest[:count]
	t.rest = t.rest[count:]
	return taken
}

func (t *translator) escape(letter rune) rune {
	if at := strings.IndexRune("tnrfae", letter); at >= 0 {
		return rune("\t\n\r\f\a\x1b"[at])
	}
	switch letter {
	case 'c':
		return rune(t.take(1)[0] ^ 64)
	case 'x':
		if t.accept("{") {
			return t.code(t.until("}"), 16)
		}
		return t.code(t.take(2), 16)
	case 'u':
		r := t.code(t.take(4), 16)
		if utf16.IsSurrogate(r) && t.accept(`\u`) {
			return utf16.DecodeRune(r, t.code(t.take(4), 16))
		}
		return r
	case '0':
		digits := min(3, len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")))
		if digits == 3 && t.rest[0] > '3' {
			digits--
		}
		return t.code(t.take(digits), 8)
	case 'G', 'X', 'N':
		t.refuse(`\` + string(letter))
	}
	t.fail(`the escape \` + string(letter) + " is illegal")
	return 0
}

func (t *translator) code(digits string, base int) rune {
	code, err := strconv.ParseUint(digits, base, 32)
	if err != nil || code > unicode.MaxRune {
		t.fail("a character's code is illegal")
		return 0
	}
	return rune(code)
}
