package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func concatFunction() *define.Function {
	body := define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			return concat(call.Type(), args, rows, s)
		}, nil
	})
	return define.Takes(str).Repeated().Optional(1).Gives(str, body).
		Or(define.Takes(define.Exactly(binary)).Repeated().Gives(binary, body)).
		Rewrites(forArrays("array_concat")).NeverFails()
}

func concat(t types.DataType, args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	var valid column.Bitmap
	for _, arg := range args {
		valid = column.Intersect(valid, arg.Valid, rows, s)
	}
	parts := partsOf(args, rows, s)
	for row := range valid.Nulls(rows) {
		clear(parts[row*len(args):][:len(args)])
	}
	return joined(t, parts, rows, valid, s)
}

// partsOf lists the strings of args row by row.
func partsOf(args []*column.Vector, rows int, s *column.Scratch) []string {
	parts := s.Strings(rows * len(args))
	for i, arg := range args {
		for row, part := range arg.Strings(s)[:rows] {
			parts[row*len(args)+i] = part
		}
	}
	return parts
}

// joined gives each row an equal share of parts, end to end.
func joined(t types.DataType, parts []string, rows int, valid column.Bitmap, s *column.Scratch) (*column.Vector, error) {
	offsets, each, size := column.Alloc[uint32](s, rows+1), len(parts)/max(rows, 1), 0
	for row := range rows {
		offsets[row] = uint32(size)
		for _, part := range parts[row*each:][:each] {
			size += len(part)
		}
	}
	if offsets[rows] = uint32(size); size > define.MaxBatchBytes {
		return nil, define.TooMuchText("concat")
	}
	text := column.Alloc[byte](s, size)
	simd.Join(text, parts)
	return s.Vector(&column.Vector{Type: t, Len: rows, Valid: valid, Offsets: offsets, Data: text}), nil
}

func concatWithSeparatorFunction() *define.Function {
	item := define.OneOf(&types.ArrayType{Element: str, ContainsNull: true}, str)
	return define.Takes(str, item).Repeated().Optional(1).Gives(str, define.Append(concatWithSeparator)).Lenient().NeverFails().
		Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
			signature.Nullable = args[0].Nullable()
			return nil
		})
}

func concatWithSeparator(out []byte, args []*column.Vector, row int) ([]byte, error) {
	if args[0].IsNull(row) {
		return nil, define.ErrNull
	}
	separator := ""
	add := func(v *column.Vector, at int) {
		if !v.IsNull(at) && len(out) <= define.MaxBatchBytes {
			out = append(append(out, separator...), v.StringAt(at)...)
			separator = args[0].StringAt(row)
		}
	}
	for _, arg := range args[1:] {
		if arg.Type == str {
			add(arg, row)
		} else if !arg.IsNull(row) {
			list, at := arg.Locate(row)
			for i := range list.Spans[at].Len {
				add(list.Children[0], int(list.Spans[at].Start+i))
			}
		}
	}
	return out, nil
}

func eltFunction() *define.Function {
	body := define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		if args[0].IsNull(row) {
			return nil, define.ErrNull
		}
		index := args[0].IntAt(row)
		if index < 1 || index >= int64(len(args)) {
			return nil, sqlerr.New("INVALID_ARRAY_INDEX", "The index %d is out of bounds: elt has %d values.", index, len(args)-1)
		}
		if args[index].IsNull(row) {
			return nil, define.ErrNull
		}
		return append(out, args[index].StringAt(row)...), nil
	})
	return define.Takes(integer, str).Repeated().Gives(str, body).
		Or(define.Takes(integer, define.Exactly(binary)).Repeated().Gives(binary, body)).Lenient().Nullable()
}

func repeat(out []byte, s string, count int64) ([]byte, error) {
	if count*int64(len(s)) > define.MaxValueBytes {
		return nil, define.TooLong("repeat or space")
	}
	return append(out, strings.Repeat(s, int(max(count, 0)))...), nil
}

func padFunction(left bool) *define.Function {
	return define.Takes(str, integer, str).Gives(str, define.Append3(pad(left, substring, length))).
		Or(define.Takes(binary, integer, define.Exactly(binary)).Gives(binary, define.Append3(pad(left, subBytes, byteLength)))).
		Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
			if len(args) != 2 {
				return nil, nil
			}
			padding := define.Text(" ")
			if args[0].Type() == binary {
				padding = expr.NewLiteral("\x00", binary)
			}
			return expr.CallNamed(name, args[0], args[1], padding), nil
		})
}

func pad(left bool, part func(string, int64, int64) string, measure func(string) int64) func([]byte, string, int64, string) ([]byte, error) {
	return func(out []byte, s string, width int64, padding string) ([]byte, error) {
		missing, unit := width-measure(s), measure(padding)
		if missing <= 0 || unit == 0 {
			return append(out, part(s, 1, width)...), nil
		}
		if missing/unit*int64(len(padding)) > define.MaxValueBytes {
			return nil, define.TooLong("lpad or rpad")
		}
		if !left {
			out, s = append(out, s...), ""
		}
		for ; missing >= unit; missing -= unit {
			out = append(out, padding...)
		}
		return append(append(out, part(padding, 1, missing)...), s...), nil
	}
}

func quote(out []byte, s string) []byte {
	return append(append(append(out, '\''), strings.ReplaceAll(s, "'", `\'`)...), '\'')
}

func character(out []byte, code int64) []byte {
	if code < 0 {
		return out
	}
	return utf8.AppendRune(out, rune(code&0xff))
}

func reverse(out []byte, s string) []byte {
	if out = append(out, s...); length(s) == int64(len(s)) {
		slices.Reverse(out[len(out)-len(s):])
		return out
	}
	for out = out[:len(out)-len(s)]; s != ""; {
		_, size := utf8.DecodeLastRuneInString(s)
		out, s = append(out, s[len(s)-size:]...), s[:len(s)-size]
	}
	return out
}

func replace(out []byte, s, search, replacement string) ([]byte, error) {
	for start := len(out); search != ""; {
		before, after, found := strings.Cut(s, search)
		if !found {
			break
		}
		if out, s = append(append(out, before...), replacement...), after; len(out)-start > define.MaxValueBytes {
			return nil, define.TooLong("replace")
		}
	}
	return append(out, s...), nil
}

func translate(*expr.Call, *eval.Env) (define.Body, error) {
	asciiMembers := define.Memo(func(from string) (*[utf8.RuneSelf]bool, error) {
		var members [utf8.RuneSelf]bool
		for c := range members {
			members[c] = strings.IndexByte(from, byte(c)) >= 0
		}
		return &members, nil
	})
	return define.Append3(func(out []byte, s, from, to string) ([]byte, error) {
		members, _ := asciiMembers(from)
		for _, r := range s {
			if r < utf8.RuneSelf && !members[r] {
				out = append(out, byte(r))
			} else if at := strings.IndexRune(from, r); at < 0 {
				out = utf8.AppendRune(out, r)
			} else if counterpart := substring(to, length(from[:at])+1, 1); counterpart != "\x00" {
				out = append(out, counterpart...)
			}
		}
		return out, nil
	}), nil
}

func maskFunction() *define.Function {
	text := define.Exactly(str)
	return define.Takes(text, text, text, text, text).Gives(str, define.Append(mask)).
		Defaults(define.Text("X"), define.Text("x"), define.Text("n"), expr.NewLiteral(nil, str)).
		Constant(1, 2, 3, 4).Lenient().Nullable().NeverFails().
		Check(func(name string, args []expr.Expr, _ *expr.Signature) error {
			if slices.ContainsFunc(args[1:], func(arg expr.Expr) bool { s, ok := define.Literal[string](arg); return ok && length(s) != 1 }) {
				return expr.Mismatch("INPUT_SIZE_NOT_ONE", name, args, "Each replacement should be one character.")
			}
			return nil
		})
}
