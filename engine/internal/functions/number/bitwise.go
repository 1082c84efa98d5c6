package number

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// bitmapBits is the size of a bucket of the bitmap functions.
const bitmapBits = 32768

func bitwise() []define.Definition {
	whole := define.Exactly(integer, long, types.Short, types.Byte)
	shift := func(narrow, wide func(x, count int64) int64) *define.Function {
		return define.Takes(integer, integer).Gives(nil, define.Map2(narrow)).Or(define.Takes(long, integer).Gives(nil, define.Map2(wide)))
	}
	return []define.Definition{
		define.New("~", "col", "flips every bit of an integer.",
			define.Takes(whole).Gives(nil, define.Map1(func(x int64) int64 { return ^x })).
				Spelled(func(name string, args []string) string { return name + strings.Join(args, "") })),
		define.New("shiftleft", "col, 'count", "shifts the bits left; count is taken modulo the width.",
			shift(func(x, n int64) int64 { return int64(int32(x) << (n & 31)) }, func(x, n int64) int64 { return x << (n & 63) })),
		define.New("shiftright", "col, 'count", "shifts the bits right, keeping the sign.",
			shift(func(x, n int64) int64 { return x >> (n & 31) }, func(x, n int64) int64 { return x >> (n & 63) })),
		define.New("shiftrightunsigned", "col, 'count", "shifts the bits right, filling with zeros.",
			shift(func(x, n int64) int64 { return int64(int32(uint32(x) >> (n & 31))) }, func(x, n int64) int64 { return int64(uint64(x) >> (n & 63)) })),
		define.New("bit_count", "col", "counts the set bits of an integer or a boolean.",
			define.Takes(define.Exactly(integer, long, types.Short, types.Byte, types.Boolean)).
				Gives(integer, define.Map1(func(x int64) int64 { return int64(bits.OnesCount64(uint64(x))) })).
				Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error { signature.Params[0] = long; return nil })),
		define.New("bit_get getbit", "col, position", "returns one bit, counting from 0 at the right.", define.Takes(whole, integer).Gives(types.Byte, define.Prepare(getBit))),
		define.New("bin", "col", "writes a BIGINT in base 2.",
			define.Takes(long).Gives(str, define.Write1(func(out []byte, x int64) []byte { return strconv.AppendUint(out, uint64(x), 2) }))),
		define.New("conv", "digits, 'fromBase, 'toBase", "converts a number between bases from 2 to 36, as unsigned unless toBase is negative.",
			define.Takes(str, integer, integer).Gives(str, define.Append3(convertBase)).Nullable()),
		define.New("bitmap_bucket_number", "col", "returns the bitmap that a number belongs in.", define.Takes(long).Gives(long, define.Map1(bucketNumber))),
		define.New("bitmap_bit_position", "col", "returns the position of a number within its bitmap.", define.Takes(long).Gives(long, define.Map1(bitPosition))),
		define.New("bitmap_count", "bitmap", "counts the set bits of a binary value.", define.Takes(define.Exactly(types.Binary)).Gives(long, define.Map1(countBits))),
	}
}

func getBit(call *expr.Call, _ *eval.Env) (define.Body, error) {
	_, high := cast.IntegerRange(call.Args[0].Type().Kind())
	width := int64(bits.Len64(uint64(high))) + 1
	return define.Try2(func(x, position int64) (int64, error) {
		if position < 0 || position >= width {
			return 0, sqlerr.New("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "The position of a bit should be from 0 to %d, not %d.", width-1, position)
		}
		return x >> position & 1, nil
	}), nil
}

// convertBase reads digits up to the first that is not one.
func convertBase(out []byte, text string, from, to int64) ([]byte, error) {
	signed := to < 0
	if text, to = strings.Trim(text, " "), max(to, -to); text == "" || min(from, to) < 2 || max(from, to) > 36 {
		return nil, define.ErrNull
	}
	text, negative := strings.CutPrefix(strings.ToLower(text), "-")
	text = text[:len(text)-len(strings.TrimLeft(text, "0123456789abcdefghijklmnopqrstuvwxyz"[:from]))]
	value, err := strconv.ParseUint("0"+text, int(from), 64)
	switch large := value > math.MaxInt64; {
	case err != nil:
		return nil, sqlerr.New("ARITHMETIC_OVERFLOW", "The number %.100s overflows 64 bits in conv.", text)
	case signed && (large || negative):
		if out = append(out, '-'); large {
			value = -value
		}
	case negative && large:
		value = math.MaxUint64
	case negative:
		value = -value
	}
	return append(out, bytes.ToUpper(strconv.AppendUint(nil, value, int(to)))...), nil
}

func bucketNumber(x int64) int64 {
	if x > 0 {
		return 1 + (x-1)/bitmapBits
	}
	return x / bitmapBits
}

func bitPosition(x int64) int64 {
	if x > 0 {
		return (x - 1) % bitmapBits
	}
	return -x % bitmapBits
}

func countBits(bitmap string) int64 {
	count := 0
	for i := range len(bitmap) {
		count += bits.OnesCount8(bitmap[i])
	}
	return int64(count)
}
