package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/functions/text"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// The wildcards of a parsed LIKE pattern, which are no characters.
const (
	anyCharacter rune = -1 - iota
	anyRun
)

func likeFunction(ignoreCase bool) *define.Function {
	body := define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		compile := func(pattern string) (func(string) bool, error) {
			return compileLike(pattern, escapeOf(call.Args), ignoreCase)
		}
		if pattern, ok := define.Literal[string](call.Args[1]); ok {
			if matches, err := compile(pattern); err == nil {
				return screenedLike(pattern, escapeOf(call.Args), ignoreCase, matches), nil
			}
		}
		compile = define.Memo(compile)
		return define.Try2(func(s, pattern string) (bool, error) {
			matches, err := compile(pattern)
			return err == nil && matches(s), err
		}), nil
	})
	return define.Takes(str, str, str).Optional(1).Gives(types.Boolean, body).Folds(1).Constant(2).Check(checkLike).Spelled(spellLike)
}

// screenedLike tests only the rows that contain the longest run of plain characters, unless the pattern is quicker to match.
func screenedLike(pattern string, escape rune, ignoreCase bool, matches func(string) bool) define.Body {
	items, _ := parseLike(pattern, escape)
	if ignoreCase || len(items) < 3 || items[0] != anyRun || items[len(items)-1] != anyRun {
		return define.Map1(matches)
	}
	var longest []rune
	for start, end := 0, 0; end < len(items); end++ {
		if items[end] < 0 {
			start = end + 1
		} else if end+1-start > len(longest) {
			longest = items[start : end+1]
		}
	}
	switch {
	case len(longest) == 0 || slices.Contains(longest, utf8.RuneError):
		return define.Map1(matches)
	case len(longest) == len(items)-2:
		return text.Screened(string(longest), nil)
	}
	return text.Screened(string(longest), text.Each(matches))
}

func checkLike(_ string, args []expr.Expr, signature *expr.Signature) error {
	if len(args) == 3 {
		if escape, _ := define.Literal[string](args[2]); utf8.RuneCountInString(escape) != 1 {
			return sqlerr.New("INVALID_ESCAPE_CHAR", "The escape of LIKE should be one character, not %s.", expr.Quote(args[2]))
		}
	}
	if pattern, ok := define.Literal[string](args[1]); ok {
		_, err := parseLike(pattern, escapeOf(args))
		signature.MayFail = err != nil
	}
	return nil
}

func spellLike(name string, args []string) string {
	if name == "ilike" {
		return define.CallText(name, args[:2])
	}
	if len(args) == 3 && args[2] != `\` {
		return args[0] + " LIKE " + args[1] + " ESCAPE '" + args[2] + "'"
	}
	return args[0] + " LIKE " + args[1]
}

func escapeOf(args []expr.Expr) rune {
	if len(args) < 3 {
		return '\\'
	}
	escape, _ := define.Literal[string](args[2])
	r, _ := utf8.DecodeRuneInString(escape)
	return r
}

func parseLike(pattern string, escape rune) ([]rune, error) {
	var items []rune
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped && r != '_' && r != '%' && r != escape:
			return nil, sqlerr.New("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "The pattern '%s' is invalid: the escape character may not precede '%c'.", pattern, r)
		case escaped:
			escaped = false
		case r == escape:
			escaped = true
			continue
		case r == '_':
			r = anyCharacter
		case r == '%':
			r = anyRun
		}
		items = append(items, r)
	}
	if escaped {
		return nil, sqlerr.New("INVALID_FORMAT.ESC_AT_THE_END", "The pattern '%s' is invalid: it may not end with the escape character.", pattern)
	}
	return items, nil
}

func compileLike(pattern string, escape rune, ignoreCase bool) (func(string) bool, error) {
	if ignoreCase {
		matches, err := compileLike(string(text.AppendLower(nil, pattern)), escape, false)
		var lowered []byte
		return func(s string) bool {
			lowered = text.AppendLower(lowered[:0], s)
			return matches(unsafe.String(unsafe.SliceData(lowered), len(lowered)))
		}, err
	}
	items, err := parseLike(pattern, escape)
	if err != nil {
		return nil, err
	}
	if slices.Contains(items, anyCharacter) {
		return func(s string) bool { return matchWildcards(s, items) }, nil
	}
	var pieces []string
	for at := slices.Index(items, anyRun); at >= 0; at = slices.Index(items, anyRun) {
		pieces, items = append(pieces, string(items[:at])), items[at+1:]
	}
	return piecesMatcher(append(pieces, string(items))), nil
}

// piecesMatcher matches a pattern whose only wildcard is %, from the text between those.
func piecesMatcher(pieces []string) func(string) bool {
	prefix, suffix := pieces[0], pieces[len(pieces)-1]
	switch {
	case len(pieces) == 1:
		return func(s string) bool { return s == prefix }
	case len(pieces) == 2 && suffix == "":
		return func(s string) bool { return strings.HasPrefix(s, prefix) }
	case len(pieces) == 2 && prefix == "":
		return func(s string) bool { return strings.HasSuffix(s, suffix) }
	}
	middle := pieces[1 : len(pieces)-1]
	return func(s string) bool {
		if len(prefix)+len(suffix) > 0 {
			if len(s) < len(prefix)+len(suffix) || !strings.HasPrefix(s, prefix) || !strings.HasSuffix(s, suffix) {
				return false
			}
			s = s[len(prefix) : len(s)-len(suffix)]
		}
		for _, piece := range middle {
			at := strings.Index(s, piece)
			if at < 0 {
				return false
			}
			s = s[at+len(piece):]
		}
		return true
	}
}

// skipTo gives the first offset from at on where item can match, or the end.
func skipTo(s string, at int, item rune) int {
	if item < 0 {
		return at
	}
	if found := strings.IndexRune(s[at:], item); found >= 0 {
		return at + found
	}
	return len(s)
}

// matchWildcards goes back only to the latest %, which is enough.
func matchWildcards(s string, items []rune) bool {
	at, item := 0, 0
	retryAt, retryItem := 0, -1
	for at < len(s) {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case item < len(items) && items[item] == anyRun:
			item++
			if item == len(items) {
				return true
			}
			at = skipTo(s, at, items[item])
			retryAt, retryItem = at, item
		case item < len(items) && (items[item] == r || items[item] == anyCharacter):
			at, item = at+size, item+1
		case retryItem < 0:
			return false
		default:
			retryAt = skipTo(s, retryAt+text.Advance(s[retryAt:], 1), items[retryItem])
			at, item = retryAt, retryItem
		}
	}
	return !slices.ContainsFunc(items[item:], func(r rune) bool { return r != anyRun })
}
