// Package text holds the functions on strings and binary values, and their
// encodings. It may import define, column, simd, eval and plans.
package text

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

const (
	str     = types.String
	binary  = types.Binary
	integer = types.Integer
)

// Definitions lists the functions on strings.
func Definitions() []define.Definition {
	return slices.Concat(measures(), searches(), slicings(), trims(), builders(), rewritings())
}

func measures() []define.Definition {
	bytesOf := define.OneOf(str, binary)
	return []define.Definition{
		define.New("length char_length character_length len", "str", "counts the characters of a string, or the bytes of a binary value.",
			define.Takes(str).Gives(integer, define.Map1(length)).Or(define.Takes(binary).Gives(integer, define.Map1(byteLength)))),
		define.New("octet_length", "str", "counts the bytes of str.", define.Takes(bytesOf).Gives(integer, define.Map1(byteLength))),
		define.New("bit_length", "str", "counts the bits of str.",
			define.Takes(bytesOf).Gives(integer, define.Map1(func(s string) int64 { return 8 * byteLength(s) }))),
		define.New("ascii", "str", "returns the code point of the first character, or 0 for an empty string.",
			define.Takes(str).Gives(integer, define.Map1(firstCodePoint))),
		define.New("levenshtein", "left, right, 'threshold?", "counts the edits that turn left into right, or gives -1 past threshold.",
			define.Takes(str, str, integer).Optional(1).Gives(integer, define.Try(levenshtein))),
		define.New("luhn_check", "digits", "reports whether a string of digits passes the Luhn checksum.",
			define.Takes(str).Gives(types.Boolean, define.Map1(luhnCheck)).Nullable()),
	}
}

func searches() []define.Definition {
	test := func(body define.Body) *define.Function {
		return define.Takes(str, str).Gives(types.Boolean, body).Or(define.Takes(binary, binary).Gives(types.Boolean, body)).NeverFails().
			Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
				signature.Nullable = signature.Params[0] == binary
				return nil
			})
	}
	return []define.Definition{
		define.New("startswith", "str, prefix", "reports whether str begins with prefix.", test(define.Map2(strings.HasPrefix))),
		define.New("endswith", "str, suffix", "reports whether str ends with suffix.", test(define.Map2(strings.HasSuffix))),
		define.New("contains", "str, part", "reports whether part occurs in str.", test(define.Prepare(contains))),
		define.New("instr", "str, 'part", "returns the position of part in str, counting from 1, or 0 if it is absent.",
			define.Takes(str, str).Gives(integer, define.Map2(func(s, part string) int64 { return locate(part, s, 1) }))),
		define.New("locate", "'part, str, 'start?", "returns the position of part in str from start on, or 0 if it is absent.", locateFunction()),
		define.New("position", "part, str, start?", "returns the position of part in str from start on, or 0 if it is absent.", locateFunction()),
		define.New("find_in_set", "str, list", "returns the position of str in a comma-separated list, or 0 if it is absent.",
			define.Takes(str, str).Gives(integer, define.Map2(findInSet))),
	}
}

func slicings() []define.Definition {
	return []define.Definition{
		define.New("substring substr", "str, start, length?", "returns length characters from start, which counts from 1, or from the end if negative.",
			define.Takes(str, integer, integer).Gives(str, define.Map3(substring)).
				Or(define.Takes(binary, integer, integer).Gives(binary, define.Map3(subBytes))).Defaults(define.Int(math.MaxInt32))),
		define.New("left", "str, length", "returns the first length characters.",
			define.Takes(str, integer).Gives(str, define.Map2(func(s string, n int64) string { return substring(s, 1, n) })).
				Or(define.Takes(binary, integer).Gives(binary, define.Map2(func(s string, n int64) string { return subBytes(s, 1, n) })))),
		define.New("right", "str, length", "returns the last length characters.",
			define.Takes(str, integer).Gives(str, define.Map2(func(s string, n int64) string { return s[retreat(s, n):] })).Nullable()),
		define.New("substring_index", "str, 'delimiter, 'count", "returns what precedes the count-th delimiter, or follows it from the end if count is negative.",
			define.Takes(str, str, integer).Gives(str, define.Map3(substringIndex))),
		define.New("split_part", "str, delimiter, index", "splits at delimiter and returns one part, counting from 1, or from the end if negative.",
			define.Takes(str, str, integer).Gives(str, define.Prepare(splitPartFunction)).Nullable()),
	}
}

func trims() []define.Definition {
	trim := func(side string, cut func(s, set string) string) *define.Function {
		return define.Takes(str).Gives(str, define.Map1(func(s string) string { return cut(s, " ") })).
			Or(define.Takes(str, str).Gives(str, define.Map2(func(set, s string) string { return cut(s, set) }))).
			Spelled(func(name string, args []string) string {
				if len(args) == 2 {
					return "TRIM(" + side + " " + args[0] + " FROM " + args[1] + ")"
				}
				return define.CallText(name, args)
			})
	}
	return []define.Definition{
		define.New("trim", "str", "removes spaces from both ends. TRIM(BOTH characters FROM str) removes others.", trim("BOTH", strings.Trim)),
		define.New("ltrim", "str", "removes leading spaces. TRIM(LEADING characters FROM str) removes others.", trim("LEADING", strings.TrimLeft)),
		define.New("rtrim", "str", "removes trailing spaces. TRIM(TRAILING characters FROM str) removes others.", trim("TRAILING", strings.TrimRight)),
		define.New("btrim", "str, characters?", "removes spaces, or the given characters, from both ends.",
			define.Macro(1, 2, func(args []expr.Expr) (expr.Expr, error) {
				reversed := slices.Clone(args)
				slices.Reverse(reversed)
				return expr.CallNamed("trim", reversed...), nil
			})),
	}
}

func builders() []define.Definition {
	return []define.Definition{
		define.New("concat", "cols...", "joins strings, binary values or arrays end to end.", concatFunction()),
		define.New("concat_ws", "'separator, cols...", "joins strings and arrays of strings with separator, skipping NULLs.", concatWithSeparatorFunction()),
		define.New("elt", "index, cols...", "returns the argument at index, counting from 1.", eltFunction()),
		define.New("repeat", "str, count", "repeats str count times.", define.Takes(str, integer).Gives(str, define.Append2(repeat))),
		define.New("space", "count", "returns count spaces.",
			define.Takes(integer).Gives(str, define.Append1(func(out []byte, n int64) ([]byte, error) { return repeat(out, " ", n) }))),
		define.New("lpad", "str, 'length, 'padding?", "pads str on the left, or cuts it, to length characters.", padFunction(true)),
		define.New("rpad", "str, 'length, 'padding?", "pads str on the right, or cuts it, to length characters.", padFunction(false)),
		define.New("char chr", "code", "returns the character whose code is code modulo 256.", define.Takes(types.Long).Gives(str, define.Write1(character))),
		define.New("overlay", "str, replacement, start, length?", "puts replacement in place of length characters from start, by default as many as it has.",
			define.Takes(str, str, integer, integer).Gives(str, define.Append(overlay(substring, length))).
				Or(define.Takes(binary, binary, integer, integer).Gives(binary, define.Append(overlay(subBytes, byteLength)))).Defaults(define.Int(-1)).Check(checkOverlay)),
	}
}

func rewritings() []define.Definition {
	return []define.Definition{
		define.New("upper ucase", "str", "converts str to upper case.", define.Takes(str).Gives(str, upperCase.body())),
		define.New("lower lcase", "str", "converts str to lower case.", define.Takes(str).Gives(str, lowerCase.body())),
		define.New("initcap", "str", "capitalizes each word that follows a space, and lowers the other letters.", define.Takes(str).Gives(str, define.Write1(initcap))),
		define.New("reverse", "col", "reverses a string or an array.",
			define.Takes(str).Gives(str, define.Write1(reverse)).Rewrites(forArrays("array_reverse"))),
		define.New("replace", "str, search, replacement?", "replaces every occurrence of search, by default with nothing.",
			define.Takes(str, str, str).Gives(str, define.Prepare(replaceFunction)).Defaults(define.Text(""))),
		define.New("translate", "str, 'from, 'to", "replaces each character in from with its counterpart in to, or drops it if there is none.",
			define.Takes(str, str, str).Gives(str, define.Prepare(translate)).NeverFails()),
		define.New("mask", "str, upper?, lower?, digit?, other?", "hides letters and digits behind X, x and n or the given characters; NULL leaves a kind as it is.", maskFunction()),
		define.New("soundex", "str", "returns the four-character Soundex code of str.", define.Takes(str).Gives(str, define.Write1(soundex))),
		define.New("quote", "str", "puts str in single quotes, with a backslash before those inside.",
			define.Takes(str).Gives(str, define.Write1(quote)).Nullable()),
	}
}

// forArrays hands the calls that have an array argument to another function.
func forArrays(target string) func(string, []expr.Expr) (expr.Expr, error) {
	return func(_ string, args []expr.Expr) (expr.Expr, error) {
		if slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Type().Kind() == types.Array }) {
			return expr.CallNamed(target, args...), nil
		}
		return nil, nil
	}
}

func length(s string) int64 {
	if ascii := nextNonASCII(unsafe.Slice(unsafe.StringData(s), len(s)), 0); ascii < len(s) {
		return int64(ascii + utf8.RuneCountInString(s[ascii:]))
	}
	return int64(len(s))
}

func byteLength(s string) int64 { return int64(len(s)) }

func checkOverlay(name string, args []expr.Expr, _ *expr.Signature) error {
	if (args[0].Type() == binary) == (args[1].Type() == binary) {
		return nil
	}
	return expr.Mismatch("DATA_DIFF_TYPES", name, args, "The input and the replacement must both be strings, or both binary.")
}
