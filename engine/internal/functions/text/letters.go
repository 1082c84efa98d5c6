package text

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/sqlerr"
)

// AppendFlipped appends s with the case of the 26 letters from first flipped, and reports whether it is all ASCII.
func AppendFlipped(out []byte, s string, first byte) (_ []byte, isASCII bool) {
	out = append(out, s...)
	return out, flipASCII(out[len(out)-len(s):], first)
}

func initcap(out []byte, s string) []byte {
	if lowered, isASCII := AppendFlipped(out, s, 'A'); isASCII {
		for i := len(out); i < len(lowered); i++ {
			if (i == len(out) || lowered[i-1] == ' ') && lowered[i]-'a' < 26 {
				lowered[i] -= 'a' - 'A'
			}
		}
		return lowered
	}
	for word := range strings.SplitAfterSeq(s, " ") {
		start := len(out)
		out = AppendLower(out, word)
		switch first, size := utf8.DecodeRuneInString(word); {
		case first >= utf8.RuneSelf && size > 1:
			rest := string(out[start+len(AppendLower(nil, word[:size])):])
			out = append(append(out[:start], cases.Title(language.Und).String(word[:size])...), rest...)
		case size == 1 && first < utf8.RuneSelf:
			out[start] = byte(unicode.ToUpper(first))
		}
	}
	return out
}

func mask(out []byte, args []*column.Vector, row int) ([]byte, error) {
	if args[0].IsNull(row) {
		return nil, define.ErrNull
	}
	for _, r := range args[0].StringAt(row) {
		replacement := args[4]
		switch {
		case unicode.IsUpper(r):
			replacement = args[1]
		case unicode.IsLower(r):
			replacement = args[2]
		case unicode.IsDigit(r):
			replacement = args[3]
		}
		if replacement.IsNull(row) {
			out = utf8.AppendRune(out, r)
			continue
		}
		// Spark hides each UTF-16 unit.
		for range utf16.RuneLen(r) {
			out = append(out, replacement.StringAt(row)...)
		}
	}
	return out, nil
}

func soundex(out []byte, s string) []byte {
	// A vowel (0) separates equal codes; H and W (7) do not.
	const codes = "01230127022455012623017202"
	letter := func(c byte) (index byte, ok bool) { index = c | 0x20 - 'a'; return index, index < 26 }
	if s == "" {
		return out
	}
	first, ok := letter(s[0])
	if !ok {
		return append(out, s...)
	}
	sound, count, previous := [4]byte{'A' + first, '0', '0', '0'}, 1, codes[first]
	for i := 1; i < len(s) && count < len(sound); i++ {
		code := byte('0')
		if index, ok := letter(s[i]); ok {
			code = codes[index]
		}
		if code == '7' {
			continue
		}
		if code != '0' && code != previous {
			sound[count] = code
			count++
		}
		previous = code
	}
	return append(out, sound[:]...)
}

func levenshtein(args []*column.Vector, row int) (int64, error) {
	const mostSteps = 1 << 31
	left, right := []rune(args[0].StringAt(row)), []rune(args[1].StringAt(row))
	if len(left)*len(right) > mostSteps {
		return 0, sqlerr.Unsupported("levenshtein of strings whose lengths multiply to more than %d", mostSteps)
	}
	costs := make([]int, len(right)+1)
	for j := range costs {
		costs[j] = j
	}
	for i, x := range left {
		diagonal := costs[0]
		costs[0] = i + 1
		for j, y := range right {
			if x != y {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
		}
	}
	distance := int64(costs[len(right)])
	if len(args) == 3 && distance > args[2].IntAt(row) {
		return -1, nil
	}
	return distance, nil
}

func luhnCheck(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if digit > 9 {
			return false
		}
		digit <<= i & 1
		sum += digit/10 + digit%10
	}
	return digits != "" && sum%10 == 0
}
