package text

import (
	"math/bits"
	"strings"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
)

// Screened is the body of a test of the first argument that only strings which contain part can pass. A nil
// test passes all of those. The other arguments are constants that are not NULL.
func Screened(part string, test func(string) bool) define.Body {
	return define.Vectors(func(*expr.Call, *eval.Env) (eval.Kernel, error) {
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			v := args[0]
			candidates := containing(v, part, s)
			switch {
			case candidates == nil && test == nil:
				values := v.Strings(s)
				candidates = column.Test(rows, v.Valid, s, func(row int) bool { return strings.Contains(values[row], part) })
			case candidates == nil:
				values := v.Strings(s)
				candidates = column.Test(rows, v.Valid, s, func(row int) bool { return test(values[row]) })
			case test != nil:
				for _, row := range candidates.Selection(rows, s) {
					if !test(v.StringAt(int(row))) {
						candidates.Clear(int(row))
					}
				}
			}
			return column.OfBools(candidates, rows, v.Valid, s), nil
		}, nil
	})
}

// searchedAtOnce is a number of bytes that stay in the nearest cache.
const searchedAtOnce = 16 << 10

// containing searches the bytes of all rows as one text, for three bytes of part at their distances.
// It returns nil unless v's strings lie together.
func containing(v *column.Vector, part string, s *column.Scratch) column.Bitmap {
	if v.Offsets == nil || part == "" {
		return nil
	}
	found, row := s.Bitmap(v.Len, false), 0
	text, distances := unsafe.String(unsafe.SliceData(v.Data), len(v.Data)), [3]int{0, len(part) / 2, len(part) - 1}
	var hits [len(distances)][searchedAtOnce / 64]uint64
	for from, end := int(v.Offsets[0]), int(v.Offsets[v.Len])-len(part)+1; from < end; from += searchedAtOnce {
		size := min(searchedAtOnce, end-from)
		for i, distance := range distances {
			c := int64(int8(part[distance]))
			simd.Range(hits[i][:column.Words(size)], simd.Ints{Data: v.Data[from+distance:][:size], Width: 1}, c, c)
		}
		for i := range column.Words(size) {
			for word := hits[0][i] & hits[1][i] & hits[2][i]; word != 0; word &= word - 1 {
				at := from + i<<6 + bits.TrailingZeros64(word)
				if at >= end || len(part) > len(distances) && text[at:at+len(part)] != part {
					continue
				}
				for int(v.Offsets[row+1]) <= at {
					row++
				}
				if at+len(part) <= int(v.Offsets[row+1]) {
					found.Set(row)
				}
			}
		}
	}
	return found
}

func contains(call *expr.Call, _ *eval.Env) (define.Body, error) {
	if part, ok := define.Literal[string](call.Args[1]); ok {
		return Screened(part, nil), nil
	}
	return define.Map2(strings.Contains), nil
}
