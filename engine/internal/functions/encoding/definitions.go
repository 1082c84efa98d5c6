// Package encoding holds the functions that turn bytes into text and back:
// character sets, hex, base 64, URLs and AES. It may import define, column, eval and plans.
package encoding

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	str    = types.String
	binary = types.Binary
)

// Definitions lists the encodings.
func Definitions() []define.Definition {
	return slices.Concat(digits(), charsets(), urls(), ciphers())
}

func digits() []define.Definition {
	return []define.Definition{
		define.New("hex", "col", "writes a BIGINT, or the bytes of a string, in hexadecimal.",
			define.Takes(types.Long).Gives(str, define.Write1(hexOfNumber)).Or(define.Takes(define.OneOf(binary, str)).Gives(str, define.Write1(hexOfBytes)))),
		define.New("unhex", "str", "reads hexadecimal digits as bytes, or gives NULL.", define.Takes(str).Gives(binary, define.OrNull(define.Append1(unhex))).Nullable()),
		define.New("base64", "bytes", "writes bytes in base 64, in lines of 76 characters.", define.Takes(binary).Gives(str, define.Write1(toBase64))),
		define.New("unbase64", "str", "reads base 64 as bytes, skipping other characters.", define.Takes(str).Gives(binary, define.Append1(fromBase64))),
		define.New("to_binary", "str, format?", "reads str as bytes by the format 'hex', which is the default, 'base64' or 'utf-8'.",
			toBinary(define.Append(decodeAs)).Check(checkBinaryFormat)),
		define.New("try_to_binary", "str, format?", "is to_binary, but gives NULL for malformed text.", toBinary(define.OrNull(define.Append(decodeAs)))),
	}
}

const hexDigits = "0123456789ABCDEF"

func hexOfNumber(out []byte, x int64) []byte {
	for shift := max(bits.Len64(uint64(x))-1, 0) &^ 3; shift >= 0; shift -= 4 {
		out = append(out, hexDigits[uint64(x)>>shift&15])
	}
	return out
}

func hexOfBytes(out []byte, s string) []byte {
	for i := range len(s) {
		out = append(out, hexDigits[s[i]>>4], hexDigits[s[i]&15])
	}
	return out
}

func malformed(s, format string) error {
	return sqlerr.New("CONVERSION_INVALID_INPUT", "The value '%.100s' is not valid %s. Use `try_to_binary` to get NULL instead.", s, format)
}

func unhex(out []byte, s string) ([]byte, error) {
	out, err := hex.AppendDecode(out, []byte("0"[:len(s)%2]+s))
	if err != nil {
		return nil, malformed(s, "hexadecimal")
	}
	return out, nil
}

func toBase64(out []byte, s string) []byte {
	const bytesPerLine = 57
	for ; len(s) > bytesPerLine; s = s[bytesPerLine:] {
		out = append(base64.StdEncoding.AppendEncode(out, []byte(s[:bytesPerLine])), "\r\n"...)
	}
	return base64.StdEncoding.AppendEncode(out, []byte(s))
}

func isBase64(r rune) bool {
	return uint32(r|0x20-'a') < 26 || uint32(r-'0') < 10 || r == '+' || r == '/' || r == '='
}

func fromBase64(out []byte, s string) ([]byte, error) {
	digits := slices.DeleteFunc([]byte(s), func(c byte) bool { return !isBase64(rune(c)) })
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(digits, '=') >= 0 {
		encoding = base64.StdEncoding
	}
	out, err := encoding.AppendDecode(out, digits)
	if err != nil {
		return nil, malformed(s, "base 64")
	}
	return out, nil
}

func toBinary(body define.Body) *define.Function {
	return define.Takes(str, str).Optional(1).Gives(binary, body).Constant(1).Nullable()
}

func checkBinaryFormat(name string, args []expr.Expr, _ *expr.Signature) error {
	format, ok := define.Literal[string](args[len(args)-1])
	if len(args) == 2 && ok && !slices.Contains([]string{"hex", "base64", "utf-8", "utf8"}, strings.ToLower(format)) {
		return expr.Mismatch("INVALID_ARG_VALUE", name, args, "The format should be 'hex', 'base64' or 'utf-8', not '%s'.", format)
	}
	return nil
}

func decodeAs(out []byte, args []*column.Vector, row int) ([]byte, error) {
	s, format := args[0].StringAt(row), "hex"
	if len(args) == 2 {
		format = strings.ToLower(args[1].StringAt(row))
	}
	switch format {
	case "hex":
		return unhex(out, s)
	case "utf-8", "utf8":
		return append(out, s...), nil
	case "base64":
		if !strings.ContainsFunc(s, func(r rune) bool { return !isBase64(r) && !unicode.IsSpace(r) }) {
			return fromBase64(out, s)
		}
	}
	return nil, malformed(s, format)
}
