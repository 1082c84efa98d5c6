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
	parts := urlParts{wanted: name}
	if !splitURL(text, &parts) {
		return "", sqlerr.New("INVALID_URL", "The URL '%.200s' is invalid. Use `try_parse_url` to get NULL instead.", text)
	}
	part, ok := parts.part, parts.found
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
	return uint32(r|0x20-'a') < 26 || uint32(r-'0') < 10
}

func consistsOf(s, marks string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(marks, r) })
}

// urlBytes has the ASCII that RFC 2396 allows, which is stricter than net/url.
var urlBytes = func() (allowed [utf8.RuneSelf]bool) {
	for c := range allowed {
		allowed[c] = consistsOf(string(rune(c)), "_-!.~'()*,;:$&+=?/@%")
	}
	return allowed
}()

// isEscaped reports whether s has only what a URL may, and these marks.
func isEscaped(s, marks string) bool {
	for _, r := range s {
		if r < utf8.RuneSelf && !urlBytes[r] && !strings.ContainsRune(marks, r) || r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.IsControl(r)) {
			return false
		}
	}
	if !strings.Contains(s, "%") {
		return true
	}
	_, err := url.PathUnescape(s)
	return err == nil
}

// urlParts keeps the one part of a URL that is wanted.
type urlParts struct {
	wanted, part string
	found        bool
}

func (p *urlParts) set(name, part string) {
	if name == p.wanted {
		p.part, p.found = part, true
	}
}

// splitURL sets the parts that a URL has, as written, by java.net.URI's rules.
func splitURL(text string, parts *urlParts) (ok bool) {
	text, fragment, hasFragment := strings.Cut(text, "#")
	if hasFragment {
		parts.set("REF", fragment)
	}
	ok = isEscaped(text, "[]") && isEscaped(fragment, "[]")
	if at := strings.IndexAny(text, ":/?"); at >= 0 && text[at] == ':' {
		scheme := text[:at]
		parts.set("PROTOCOL", scheme)
		text = text[at+1:]
		ok = ok && at > 0 && unicode.IsLetter(rune(scheme[0])) && consistsOf(scheme, "+-.") && text != ""
		if !strings.HasPrefix(text, "/") {
			return ok
		}
	}
	if rest, found := strings.CutPrefix(text, "//"); found {
		at := strings.IndexAny(rest, "/?")
		if at < 0 {
			at = len(rest)
		}
		text, ok = rest[at:], ok && (rest != "" || hasFragment) && splitAuthority(rest[:at], parts)
	}
	path, query, hasQuery := strings.Cut(text, "?")
	parts.set("PATH", path)
	if parts.set("FILE", text); hasQuery {
		parts.set("QUERY", query)
	}
	return ok && strings.IndexByte(path, '[') < 0 && strings.IndexByte(path, ']') < 0
}

// splitAuthority leaves out the host and user of an authority that is not a server's address.
func splitAuthority(authority string, parts *urlParts) (ok bool) {
	if authority == "" {
		return true
	}
	parts.set("AUTHORITY", authority)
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
	if parts.set("HOST", host); hasUser {
		parts.set("USERINFO", user)
	}
	return true
}

func isHost(host string) bool {
	if isHostName(host) {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.Is6() == (host[0] == '[' && strings.HasSuffix(host, "]"))
}

func isHostName(host string) bool {
	host = strings.TrimSuffix(host, ".")
	for label := range strings.SplitSeq(host, ".") {
		if label == "" || !consistsOf(label, "-") || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
	}
	last := strings.LastIndexByte(host, '.')
	return last < 0 || unicode.IsLetter(rune(host[last+1]))
}
