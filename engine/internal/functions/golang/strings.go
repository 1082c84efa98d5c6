package golang

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/functions/text"
	"gospark/plans/expr"
)

func stringsPackage() map[string]define.Body {
	return map[string]define.Body{
		"strings.ToUpper":    changeCase('a', strings.ToUpper),
		"strings.ToLower":    changeCase('A', strings.ToLower),
		"strings.TrimSpace":  define.Map1(strings.TrimSpace),
		"strings.Trim":       define.Map2(strings.Trim),
		"strings.TrimLeft":   define.Map2(strings.TrimLeft),
		"strings.TrimRight":  define.Map2(strings.TrimRight),
		"strings.TrimPrefix": define.Map2(strings.TrimPrefix),
		"strings.TrimSuffix": define.Map2(strings.TrimSuffix),
		"strings.ReplaceAll": define.Map3(strings.ReplaceAll),
		"strings.Replace":    define.Try(replace),
		"strings.Repeat":     define.Map2(func(s string, count int64) string { return strings.Repeat(s, int(count)) }),
		"strings.Join":       define.Append(join),

		"strings.EqualFold":    define.Map2(strings.EqualFold),
		"strings.ContainsAny":  define.Map2(strings.ContainsAny),
		"strings.ContainsRune": define.Map2(func(s string, r int64) bool { return strings.ContainsRune(s, rune(r)) }),
		"strings.Compare":      counting(strings.Compare),
		"strings.Count":        counting(strings.Count),
		"strings.Index":        counting(strings.Index),
		"strings.IndexAny":     counting(strings.IndexAny),
		"strings.LastIndex":    counting(strings.LastIndex),
		"strings.IndexByte":    define.Map2(func(s string, c int64) int64 { return int64(strings.IndexByte(s, byte(c))) }),
		"strings.IndexRune":    define.Map2(func(s string, r int64) int64 { return int64(strings.IndexRune(s, rune(r))) }),

		"strings.Split":  splitting(split),
		"strings.Fields": splitting(func(parts []string, s, _ string) []string { return appendAll(parts, strings.FieldsSeq(s)) }),

		"unicode/utf8.RuneCountInString": define.Map1(func(s string) int64 { return int64(utf8.RuneCountInString(s)) }),
		"unicode/utf8.ValidString":       define.Map1(utf8.ValidString),
		"unicode.IsDigit":                runeTest(unicode.IsDigit),
		"unicode.IsLetter":               runeTest(unicode.IsLetter),
		"unicode.IsLower":                runeTest(unicode.IsLower),
		"unicode.IsSpace":                runeTest(unicode.IsSpace),
		"unicode.IsUpper":                runeTest(unicode.IsUpper),
	}
}

func changeCase(from byte, change func(string) string) define.Body {
	return define.Write1(func(out []byte, s string) []byte {
		if flipped, isASCII := text.AppendFlipped(out, s, from); isASCII {
			return flipped
		}
		return append(out, change(s)...)
	})
}

func counting(f func(a, b string) int) define.Body {
	return define.Map2(func(a, b string) int64 { return int64(f(a, b)) })
}

func runeTest(f func(rune) bool) define.Body {
	return define.Map1(func(r int64) bool { return f(rune(r)) })
}

func replace(args []*column.Vector, row int) (string, error) {
	return strings.Replace(args[0].StringAt(row), args[1].StringAt(row), args[2].StringAt(row), int(args[3].IntAt(row))), nil
}

func join(out []byte, args []*column.Vector, row int) ([]byte, error) {
	lists, at := args[0].Locate(row)
	for i := range lists.Spans[at].Len {
		if i > 0 {
			out = append(out, args[1].StringAt(row)...)
		}
		out = append(out, lists.Children[0].StringAt(int(lists.Spans[at].Start+i))...)
	}
	return out, nil
}

func appendAll(parts []string, more iter.Seq[string]) []string {
	for part := range more {
		parts = append(parts, part)
	}
	return parts
}

// shortText is the length up to which a plain loop finds bytes sooner than a search for each does.
const shortText = 64

func split(parts []string, s, separator string) []string {
	if len(separator) != 1 || len(s) > shortText {
		return appendAll(parts, strings.SplitSeq(s, separator))
	}
	start, wanted := 0, separator[0]
	for i := range len(s) {
		if s[i] == wanted {
			parts, start = append(parts, s[start:i]), i+1
		}
	}
	return append(parts, s[start:])
}

// splitting is the body of a function that appends parts of its first argument, given its last.
func splitting(cut func(parts []string, s, last string) []string) define.Body {
	return define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
		var parts []string
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			texts, lasts, spans := args[0].Strings(s), args[len(args)-1].Strings(s), column.Alloc[column.Span](s, rows)
			parts = parts[:0]
			for row := range spans {
				start := len(parts)
				parts = cut(parts, texts[row], lasts[row])
				spans[row] = column.Span{Start: int32(start), Len: int32(len(parts) - start)}
			}
			kept := s.Strings(column.ElementCount(len(parts)))
			copy(kept, parts)
			return s.Vector(&column.Vector{
				Type: call.Type(), Len: rows, Valid: column.Intersect(args[0].Valid, args[len(args)-1].Valid, rows, s),
				Spans: spans, Children: []*column.Vector{column.OfStrings(call.Args[0].Type(), kept, nil, s)},
			}), nil
		}, nil
	})
}
