package golang

import (
	"math"
	"strconv"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
)

// strconvPackage has two functions for each of Go's that returns an error: its value, and whether it fails.
func strconvPackage() map[string]define.Body {
	return map[string]define.Body{
		"strconv.FormatInt": define.Append2(func(out []byte, n, base int64) ([]byte, error) {
			return strconv.AppendInt(out, n, int(base)), nil
		}),
		"strconv.FormatUint": define.Append2(func(out []byte, n, base int64) ([]byte, error) {
			return strconv.AppendUint(out, uint64(n), int(base)), nil
		}),
		"strconv.FormatFloat": define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
			return strconv.AppendFloat(out, args[0].FloatAt(row), byte(args[1].IntAt(row)), int(args[2].IntAt(row)), int(args[3].IntAt(row))), nil
		}),
		"strconv.Quote": define.Write1(strconv.AppendQuote),

		"strconv.ParseInt":       define.Map3(func(s string, base, bits int64) int64 { return value(parseInt(s, base, bits)) }),
		"strconv.ParseInt.fails": define.Map3(func(s string, base, bits int64) bool { return fails(parseInt(s, base, bits)) }),
		"strconv.ParseUint": define.Map3(func(s string, base, bits int64) int64 {
			return int64(value(strconv.ParseUint(s, int(base), int(bits))))
		}),
		"strconv.ParseUint.fails":  define.Map3(func(s string, base, bits int64) bool { return fails(strconv.ParseUint(s, int(base), int(bits))) }),
		"strconv.ParseFloat":       define.Map2(func(s string, bits int64) float64 { return value(parseFloat(s, bits)) }),
		"strconv.ParseFloat.fails": define.Map2(func(s string, bits int64) bool { return fails(parseFloat(s, bits)) }),
		"strconv.ParseBool":        define.Map1(func(s string) bool { return value(strconv.ParseBool(s)) }),
		"strconv.ParseBool.fails":  define.Map1(func(s string) bool { return fails(strconv.ParseBool(s)) }),
	}
}

func value[T any](v T, _ error) T      { return v }
func fails[T any](_ T, err error) bool { return err != nil }

func parseInt(s string, base, bits int64) (int64, error) {
	if base == 10 && (bits == 64 || bits == 0) {
		n, err := strconv.Atoi(s) // It has a fast path.
		return int64(n), err
	}
	return strconv.ParseInt(s, int(base), int(bits))
}

func parseFloat(s string, bits int64) (float64, error) {
	if value, ok := plainDecimal(s); ok && bits == 64 {
		return value, nil
	}
	return strconv.ParseFloat(s, int(bits))
}

// plainDecimal reads up to 15 digits with perhaps a point among them. They
// and the power of ten are exact as floats, so one division rounds rightly.
func plainDecimal(s string) (float64, bool) {
	powers := &[...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
	if len(s) == 0 || len(s) >= len(powers) || s == "." {
		return 0, false
	}
	digits, point := int64(0), -1
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			digits = 10*digits + int64(digit)
		} else if s[i] == '.' && point < 0 {
			point = i
		} else {
			return 0, false
		}
	}
	if point < 0 {
		return float64(digits), true
	}
	return float64(digits) / powers[len(s)-1-point], true
}

func mathPackage() map[string]define.Body {
	bodies := map[string]define.Body{}
	for name, f := range map[string]func(float64) float64{
		"Abs": math.Abs, "Acos": math.Acos, "Asin": math.Asin, "Atan": math.Atan, "Cbrt": math.Cbrt, "Ceil": math.Ceil,
		"Cos": math.Cos, "Cosh": math.Cosh, "Erf": math.Erf, "Exp": math.Exp, "Exp2": math.Exp2, "Expm1": math.Expm1,
		"Floor": math.Floor, "Log": math.Log, "Log10": math.Log10, "Log1p": math.Log1p, "Log2": math.Log2,
		"Round": math.Round, "RoundToEven": math.RoundToEven, "Sin": math.Sin, "Sinh": math.Sinh, "Sqrt": math.Sqrt,
		"Tan": math.Tan, "Tanh": math.Tanh, "Trunc": math.Trunc,
	} {
		bodies["math."+name] = define.Map1(f)
	}
	for name, f := range map[string]func(a, b float64) float64{
		"Atan2": math.Atan2, "Dim": math.Dim, "Hypot": math.Hypot, "Max": math.Max, "Min": math.Min,
		"Mod": math.Mod, "Pow": math.Pow, "Remainder": math.Remainder,
	} {
		bodies["math."+name] = define.Map2(f)
	}
	bodies["math.Pow10"] = define.Map1(func(n int64) float64 { return math.Pow10(int(n)) })
	return bodies
}
