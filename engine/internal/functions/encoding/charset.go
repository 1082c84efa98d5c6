package encoding

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func charsets() []define.Definition {
	validate := define.Try1(func(s string) (string, error) {
		if !utf8.ValidString(s) {
			return "", sqlerr.New("INVALID_UTF8_STRING", "The string %.100q is not valid UTF-8.", s)
		}
		return s, nil
	})
	return []define.Definition{
		define.New("encode", "str, 'charset", "returns the bytes of str in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
			define.Takes(str, str).Gives(binary, define.Try2(encode)).Nullable()),
		define.New("decode", "bytes, 'charset", "reads bytes as text. In SQL, decode(x, search, result, ..., default) is a CASE in which NULL equals NULL.",
			define.Takes(binary, str).Gives(str, define.Try2(decode)).Nullable().Rewrites(decodeCase)),
		define.New("is_valid_utf8", "str", "reports whether str is valid UTF-8.", define.Takes(str).Gives(types.Boolean, define.Map1(utf8.ValidString)).Nullable()),
		define.New("make_valid_utf8", "str", "replaces what is not valid UTF-8 with U+FFFD.", define.Takes(str).Gives(str, define.Map1(makeValid)).Nullable()),
		define.New("validate_utf8", "str", "returns str, and fails if it is not valid UTF-8.", define.Takes(str).Gives(str, validate).Nullable()),
		define.New("try_validate_utf8", "str", "returns str, or NULL if it is not valid UTF-8.", define.Takes(str).Gives(str, define.OrNull(validate)).Nullable()),
	}
}

func decodeCase(_ string, args []expr.Expr) (expr.Expr, error) {
	if len(args) < 3 {
		return nil, nil
	}
	choice, rest := &expr.CaseWhen{}, args[1:]
	for ; len(rest) >= 2; rest = rest[2:] {
		choice.Branches = append(choice.Branches, expr.Branch{When: expr.Operation("<=>", args[0], rest[0]), Then: rest[1]})
	}
	if len(rest) == 1 {
		choice.Else = rest[0]
	}
	return choice, nil
}

func makeValid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	valid, _ := unicode.UTF8.NewDecoder().String(s)
	return valid
}

// findCharset also reports whether the set holds s, which matters only for ASCII.
func findCharset(name, s string) (_ encoding.Encoding, holds bool, _ error) {
	switch strings.ToUpper(name) {
	case "UTF-8":
		return encoding.Nop, true, nil
	case "US-ASCII":
		return encoding.Nop, !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }), nil
	case "ISO-8859-1":
		return charmap.ISO8859_1, true, nil
	case "UTF-16":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), true, nil
	case "UTF-16BE":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), true, nil
	case "UTF-16LE":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), true, nil
	case "UTF-32":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), true, nil
	}
	return nil, false, sqlerr.New("INVALID_PARAMETER_VALUE.CHARSET",
		"The character set should be US-ASCII, ISO-8859-1, UTF-8, UTF-16BE, UTF-16LE, UTF-16 or UTF-32, not %s.", name)
}

func miscoded(charset string) error {
	return sqlerr.New("MALFORMED_CHARACTER_CODING", "A value cannot be converted to or from %s.", charset)
}

func encode(s, name string) (string, error) {
	charset, holds, err := findCharset(name, s)
	if err != nil || s == "" {
		return "", err
	}
	if s, err = charset.NewEncoder().String(makeValid(s)); err != nil || !holds {
		return "", miscoded(name)
	}
	return s, nil
}

func decode(bytes, name string) (string, error) {
	charset, holds, err := findCharset(name, bytes)
	if err != nil {
		return "", err
	}
	s, err := charset.NewDecoder().String(bytes)
	// Decoders put U+FFFD for what they cannot read.
	if charset != encoding.Nop && strings.ContainsRune(s, utf8.RuneError) {
		again, _ := charset.NewEncoder().String(s)
		holds = strings.HasSuffix(again, bytes)
	}
	if err != nil || !holds || !utf8.ValidString(s) {
		return "", miscoded(name)
	}
	return s, nil
}
