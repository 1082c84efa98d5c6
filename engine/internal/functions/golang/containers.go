package golang

import (
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func containers() map[string]define.Body {
	return map[string]define.Body{
		expr.GoLen:      vectors(length),
		expr.GoIndex:    stringOrList(define.Map2(byteAt), vectors(elementAt)),
		expr.GoSlice:    define.Map3(substring),
		expr.GoRune:     define.Write1(appendRune),
		expr.GoPosition: define.Prepare(position),
		expr.GoHasNull:  vectors(hasNull),
	}
}

func stringOrList(ofString, ofList define.Body) define.Body {
	return define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		if call.Args[0].Type().Kind().IsNested() {
			return ofList, nil
		}
		return ofString, nil
	})
}

func length(t types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector {
	v := args[0].Flatten(s)
	out := column.Alloc[int32](s, v.Len)
	switch {
	case v.Class() == column.Lists:
		for row := range out {
			out[row] = v.Spans[row].Len
		}
	case v.Offsets != nil:
		for row := range out {
			out[row] = int32(v.Offsets[row+1] - v.Offsets[row])
		}
	default:
		for row := range out {
			out[row] = int32(len(v.Strs[row]))
		}
	}
	return column.Of(t, out, nil, s)
}

func byteAt(text string, index int64) int64 {
	if uint64(index) >= uint64(len(text)) {
		return 0
	}
	return int64(text[index])
}

func elementAt(_ types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector {
	lists, elements := args[0].Flatten(s), column.Alloc[int32](s, args[0].Len)
	for row, index := range args[1].Int64s(s)[:len(elements)] {
		if span := lists.Spans[row]; uint64(index) < uint64(span.Len) {
			elements[row] = span.Start + int32(index)
		} else {
			elements[row] = -1
		}
	}
	return lists.Children[0].TakeOrNull(elements, s)
}

func substring(text string, from, to int64) string {
	if from < 0 || from > to || to > int64(len(text)) {
		return ""
	}
	return text[from:to]
}

func appendRune(out []byte, code int64) []byte {
	if code != int64(rune(code)) {
		code = utf8.RuneError
	}
	return utf8.AppendRune(out, rune(code))
}

func position(call *expr.Call, _ *eval.Env) (define.Body, error) {
	values, _ := define.Literal[[]types.Value](call.Args[1])
	if call.Args[0].Type() == types.String {
		return positionAmong[string](values), nil
	}
	return positionAmong[int64](values), nil
}

func positionAmong[T int64 | string](values []types.Value) define.Body {
	next := make(map[T]int64, len(values))
	for i, value := range values {
		next[value.(T)] = int64(i) + 1
	}
	return define.Map1(func(value T) int64 { return next[value] - 1 })
}

func hasNull(_ types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector {
	lists := args[0].Flatten(s)
	elements := lists.Children[len(lists.Children)-1]
	if elements.Valid == nil {
		return column.OfBools(s.Bitmap(lists.Len, false), lists.Len, nil, s)
	}
	return column.OfBools(column.Test(lists.Len, nil, s, func(row int) bool {
		span := lists.Spans[row]
		for at := span.Start; at < span.Start+span.Len; at++ {
			if elements.IsNull(int(at)) {
				return true
			}
		}
		return false
	}), lists.Len, nil, s)
}
