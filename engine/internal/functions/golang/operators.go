package golang

import (
	"cmp"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func operators() map[string]define.Body {
	return map[string]define.Body{
		expr.GoDivideUnsigned:     define.Map2(func(a, b int64) int64 { return int64(uint64(a) / uint64(cmp.Or(b, 1))) }),
		expr.GoRemainderUnsigned:  define.Map2(func(a, b int64) int64 { return int64(uint64(a) % uint64(cmp.Or(b, 1))) }),
		expr.GoShiftLeft:          vectors(shiftLeft),
		expr.GoShiftRight:         define.Map2(func(a, count int64) int64 { return a >> uint64(count) }),
		expr.GoShiftRightUnsigned: define.Map2(func(a, count int64) int64 { return int64(uint64(a) >> uint64(count)) }),
		expr.GoMin:                define.Map2(func(a, b float64) float64 { return min(a, b) }),
		expr.GoMax:                define.Map2(func(a, b float64) float64 { return max(a, b) }),

		expr.GoInt8:            vectors(toInteger),
		expr.GoInt16:           vectors(toInteger),
		expr.GoInt32:           vectors(toInteger),
		expr.GoInt64:           vectors(toInteger),
		expr.GoUint64:          define.Map1(func(x float64) int64 { return int64(uint64(x)) }),
		expr.GoUnsignedDecimal: define.Map1(func(x int64) types.Int128 { return types.Int128{Lo: uint64(x)} }),
		expr.GoUnsignedDouble:  define.Map1(func(x int64) float64 { return float64(uint64(x)) }),
		expr.GoUnsignedFloat:   define.Map1(func(x int64) float64 { return float64(float32(uint64(x))) }),
	}
}

// vectors is the body of a function that computes a value of type t for every row, NULL or not.
func vectors(f func(t types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector) define.Body {
	return define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
		return func(args []*column.Vector, _ int, s *column.Scratch) (*column.Vector, error) {
			result := f(call.Type(), args, s)
			for _, arg := range args {
				result = result.WithValid(arg.Valid, s)
			}
			return result, nil
		}, nil
	})
}

func shiftLeft(t types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector {
	out := column.Alloc[int64](s, args[0].Len)
	values, counts := args[0].Int64s(s)[:len(out)], args[1].Int64s(s)[:len(out)]
	for row := range out {
		out[row] = values[row] << uint64(counts[row])
	}
	return eval.Wrapped(t, out, nil, s)
}

func toInteger(t types.DataType, args []*column.Vector, s *column.Scratch) *column.Vector {
	v := args[0]
	out := column.Alloc[int64](s, v.Len)
	switch {
	case v.Class() == column.Floats && t == types.Long:
		for row, value := range v.Float64s(s)[:len(out)] {
			out[row] = int64(value)
		}
	case v.Class() == column.Floats:
		for row, value := range v.Float64s(s)[:len(out)] {
			out[row] = int64(int32(value))
		}
	case v.IsNarrow():
		copy(out, v.Int64s(s))
	default:
		for row, value := range v.Int128s(s)[:len(out)] {
			out[row] = int64(value.Lo)
		}
	}
	return eval.Wrapped(t, out, nil, s)
}
