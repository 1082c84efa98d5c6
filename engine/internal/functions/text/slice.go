package text

import (
	byteorder "encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
)

// Advance gives the offset in bytes that lies count characters into s, or its length.
func Advance(s string, count int64) int {
	if count >= int64(len(s)) {
		return len(s)
	}
	at := 0
	// Eight bytes of ASCII at a time, and a last few if they are ASCII too.
	for ; count > 0 && at+8 <= len(s) && byteorder.LittleEndian.Uint64([]byte(s[at:at+8]))&topBits == 0; at, count = at+8, count-8 {
		if count <= 8 {
			return at + int(count)
		}
	}
	for ; count > 0 && at < len(s); count-- {
		if s[at] < utf8.RuneSelf {
			at++
		} else {
			_, size := utf8.DecodeRuneInString(s[at:])
			at += size
		}
	}
	return at
}

// retreat gives the offset of the last count characters.
func retreat(s string, count int64) int {
	at := len(s)
	for ; count > 0 && at > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	return at
}

func substring(s string, start, count int64) string {
	if start < 0 {
		// A start before the string uses up part of count.
		start += length(s)
		count, start = count+min(start, 0), start+1
	}
	s = s[Advance(s, start-1):]
	return s[:Advance(s, count)]
}

func subBytes(s string, start, count int64) string {
	size := int64(len(s))
	if start < 0 {
		start += size
	} else if start > 0 {
		start--
	}
	from, to := max(start, 0), min(start+count, size)
	if from >= to {
		return ""
	}
	return s[from:to]
}

func substringIndex(s, delimiter string, count int64) string {
	if delimiter == "" || count == 0 {
		return ""
	}
	if count > 0 {
		at := -1
		for ; count > 0; count-- {
			next := strings.Index(s[at+1:], delimiter)
			if next < 0 {
				return s
			}
			at += next + 1
		}
		return s[:at]
	}
	at := len(s) - len(delimiter) + 1
	for ; count < 0; count++ {
		if at = strings.LastIndex(s[:at+len(delimiter)-1], delimiter); at < 0 {
			return s
		}
	}
	return s[at+len(delimiter):]
}

func splitPart(s, delimiter string, index int64) (string, error) {
	if index == 0 {
		return "", sqlerr.New("INVALID_INDEX_OF_ZERO", "The index 0 is invalid. The first part has index 1, and the last -1.")
	}
	if index < 0 {
		if index += 2; delimiter != "" {
			index += int64(strings.Count(s, delimiter))
		}
	}
	if index < 1 || index > 1 && delimiter == "" {
		return "", nil
	}
	for ; index > 1 && s != ""; index-- {
		_, s, _ = strings.Cut(s, delimiter)
	}
	if delimiter != "" {
		s, _, _ = strings.Cut(s, delimiter)
	}
	return s, nil
}

func overlay(part func(string, int64, int64) string, measure func(string) int64) func([]byte, []*column.Vector, int) ([]byte, error) {
	return func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		s, replacement, start, count := args[0].StringAt(row), args[1].StringAt(row), args[2].IntAt(row), args[3].IntAt(row)
		if count < 0 {
			count = measure(replacement)
		}
		out = append(append(out, part(s, 1, start-1)...), replacement...)
		return append(out, part(s, int64(int32(start+count)), math.MaxInt32)...), nil
	}
}

// locateFunction gives 0, not NULL, for a NULL start.
func locateFunction() *define.Function {
	body := define.Rows(func(out *column.Builder, args []*column.Vector, row int) error {
		if args[2].IsNull(row) {
			out.AppendInt(0)
		} else if !args[0].IsNull(row) && !args[1].IsNull(row) {
			out.AppendInt(locate(args[0].StringAt(row), args[1].StringAt(row), args[2].IntAt(row)))
		}
		return nil
	})
	return define.Takes(str, str, integer).Gives(integer, body).Defaults(define.Int(1)).Lenient().NeverFails().
		Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
			signature.Nullable = slices.ContainsFunc(args[:2], expr.Expr.Nullable)
			return nil
		})
}

func locate(part, s string, start int64) int64 {
	if start < 1 {
		return 0
	}
	if part == "" {
		return 1
	}
	s = s[Advance(s, start-1):]
	at := strings.Index(s, part)
	if at < 0 {
		return 0
	}
	return start + length(s[:at])
}

func findInSet(s, list string) int64 {
	position := int64(0)
	for item := range strings.SplitSeq(list, ",") {
		if position++; item == s {
			return position
		}
	}
	return 0
}

func firstCodePoint(s string) int64 {
	for _, r := range s {
		return int64(r)
	}
	return 0
}
