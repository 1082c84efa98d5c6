package encoding

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/sqlerr"
)

func urls() []define.Definition {
	decoder := func(body define.Body) *define.Function { return define.Takes(str).Gives(str, body).Nullable() }
	parser := func(body define.Body) *define.Function {
		return define.Takes(str, str, str).Optional(1).Gives(str, body).Nullable()
	}
	return []define.Definition{
		define.New("url_encode", "str", "escapes str as an HTML form does.", decoder(define.Write1(encodeURL))),
		define.New("url_decode", "str", "undoes url_encode.", decoder(define.Try1(decodeURL))),
		define.New("try_url_decode", "str", "is url_decode, but gives NULL for a malformed escape.", decoder(define.OrNull(define.Try1(decodeURL)))),
		define.New("parse_url", "url, part, key?", "returns the HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO, or one key of the QUERY.",
			parser(define.Try(partOfURL))),
		define.New("try_parse_url", "url, part, key?", "is parse_url, but gives NULL for an invalid URL.", parser(define.OrNull(define.Try(partOfURL)))),
	}
}

func encodeURL(out []byte, s string) []byte {
	return append(out, strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(s), "%2A", "*"), "~", "%7E")...)
}

func decodeURL(s string) (string, error) {
	decoded, err := url.QueryUnescape(s)
	if err != nil {
		return "", sqlerr.New("CANNOT_DECODE_URL", "Cannot decode the URL '%.200s': %v.", s, err)
	}
	return makeValid(decoded), nil
}

func partOfURL(args []*column.Vector, row int) (string, error) {
	text, name := args[0].StringAt(row), args[1].StringAt(row)
	if len(args) == 3 && name != "QUERY" {
		return "", define.ErrNull
	}
	parts, ok := splitURL(text)
	if !ok {
		return "", sqlerr.New("INVALID_URL", "The URL '%.200s' is invalid. Use `try_parse_url` to get NULL instead.", text)
	}
	part, ok := parts[name]
	if ok && len(args) == 3 {
		_, part, ok = strings.Cut("&"+part, "&"+args[2].StringAt(row)+"=")
		part, _, _ = strings.Cut(part, "&")
	}
	if !ok {
		return "", define.ErrNull
	}
	return part, nil
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func consistsOf(s, marks string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(marks, r) })
}

// isEscaped reports whether s has only what RFC 2396 allows, which is stricter than net/url, and these marks.
func isEscaped(s, marks string) bool {
	_, err := url.PathUnescape(s)
	return err == nil && !strings.ContainsFunc(s, func(r rune) bool {
		if r >= utf8.RuneSelf {
			return unicode.IsSpace(r) || unicode.IsControl(r)
		}
		return !isAlphanumeric(r) && !strings.ContainsRune("_-!.~'()*,;:$&+=?/@%", r) && !strings.ContainsRune(marks, r)
	})
}

// splitURL gives the parts that a URL has, as written, by java.net.URI's rules.
func splitURL(text string) (parts map[string]string, ok bool) {
	parts = make(map[string]string, 8)
	text, fragment, hasFragment := strings.Cut(text, "#")
	if hasFragment {
		parts["REF"] = fragment
	}
	ok = isEscaped(text, "[]") && isEscaped(fragment, "[]")
	if at := strings.IndexAny(text, ":/?"); at >= 0 && text[at] == ':' {
		scheme := text[:at]
		parts["PROTOCOL"], text = scheme, text[at+1:]
		ok = ok && at > 0 && unicode.IsLetter(rune(scheme[0])) && consistsOf(scheme, "+-.") && text != ""
		if !strings.HasPrefix(text, "/") {
			return parts, ok
		}
	}
	if rest, found := strings.CutPrefix(text, "//"); found {
		at := strings.IndexAny(rest+"/", "/?")
		text, ok = rest[at:], ok && (rest != "" || hasFragment) && splitAuthority(rest[:at], parts)
	}
	path, query, hasQuery := strings.Cut(text, "?")
	if parts["PATH"], parts["FILE"] = path, text; hasQuery {
		parts["QUERY"] = query
	}
	return parts, ok && isEscaped(path, "")
}

// splitAuthority leaves out the host and user of an authority that is not a server's address.
func splitAuthority(authority string, parts map[string]string) (ok bool) {
	if authority == "" {
		return true
	}
	parts["AUTHORITY"] = authority
	user, host, hasUser := strings.Cut(authority, "@")
	if !hasUser {
		host = user
	}
	if at := strings.LastIndexByte(host, ':'); at >= 0 && strings.Trim(host[at+1:], "0123456789") == "" {
		host = host[:at]
	}
	if !isHost(host) {
		return isEscaped(authority, "")
	}
	if parts["HOST"] = host; hasUser {
		parts["USERINFO"] = user
	}
	return true
}

func isHost(host string) bool {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.Is6() == (host[0] == '[' && strings.HasSuffix(host, "]"))
	}
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	for _, label := range labels {
		if label == "" || !consistsOf(label, "-") || strings.Trim(label, "-") != label {
			return false
		}
	}
	return len(labels) == 1 || unicode.IsLetter(rune(labels[len(labels)-1][0]))
}
