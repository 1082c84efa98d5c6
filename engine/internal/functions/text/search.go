package text

import (
	"math/bits"
	"strings"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
)

// Test says which of values pass.
type Test func(values []string, passed []bool)

// Each returns the Test that calls test for each value.
func Each(test func(string) bool) Test {
	return func(values []string, passed []bool) {
		for i, value := range values {
			passed[i] = test(value)
		}
	}
}

func passing(v *column.Vector, rows []int32, part string, test Test, s *column.Scratch) column.Bitmap {
	if test == nil {
		test = Each(func(value string) bool { return strings.Contains(value, part) })
	}
	passed, bitmap := column.Alloc[bool](s, len(rows)), s.Bitmap(v.Len, false)
	test(v.Take(rows, s).Strings(s), passed)
	for i, flag := range memory.Cast[uint8](passed) {
		bitmap[rows[i]>>6] |= uint64(flag) << (uint(rows[i]) & 63)
	}
	return bitmap
}

// Screened is the body of a test of the first argument that only strings which contain part can pass. A nil
// test passes all of those. The other arguments are constants that are not NULL.
func Screened(part string, test Test) define.Body {
	return define.Vectors(func(*expr.Call, *eval.Env) (eval.Kernel, error) {
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			v := args[0]
			candidates := containing(v, part, s)
			if candidates == nil || test != nil {
				listed := s.Sequence(0, rows)
				if candidates = column.Intersect(candidates, v.Valid, rows, s); candidates != nil {
					listed = candidates.Selection(rows, s)
				}
				candidates = passing(v, listed, part, test, s)
			}
			return column.OfBools(candidates, rows, v.Valid, s), nil
		}, nil
	})
}

// searchedAtOnce is a number of bytes that stay in the nearest cache.
const searchedAtOnce = 16 << 10

// containing returns the rows that contain part, or nil unless v's strings lie together.
func containing(v *column.Vector, part string, s *column.Scratch) column.Bitmap {
	if v.Offsets == nil || part == "" {
		return nil
	}
	found := s.Bitmap(v.Len, false)
	occurrences(v, part, func(row, _ int) { found.Set(row) })
	return found
}

// occurrences searches the bytes of all rows as one text, for three bytes of part at their distances. It gives
// each row that has part, and where in v.Data. Of two that overlap, it gives the first.
func occurrences(v *column.Vector, part string, each func(row, at int)) {
	text, distances := unsafe.String(unsafe.SliceData(v.Data), len(v.Data)), [3]int{0, len(part) / 2, len(part) - 1}
	var hits [len(distances)][searchedAtOnce / 64]uint64
	row, free := 0, 0
	for from, end := int(v.Offsets[0]), int(v.Offsets[v.Len])-len(part)+1; from < end; from += searchedAtOnce {
		size := min(searchedAtOnce, end-from)
		for i, distance := range distances {
			c := int64(int8(part[distance]))
			simd.Range(hits[i][:column.Words(size)], simd.Ints{Data: v.Data[from+distance:][:size], Width: 1}, c, c)
		}
		for i := range column.Words(size) {
			for word := hits[0][i] & hits[1][i] & hits[2][i]; word != 0; word &= word - 1 {
				at := from + i<<6 + bits.TrailingZeros64(word)
				if at >= end || at < free || len(part) > len(distances) && text[at:at+len(part)] != part {
					continue
				}
				for int(v.Offsets[row+1]) <= at {
					row++
				}
				if at+len(part) <= int(v.Offsets[row+1]) {
					free = at + len(part)
					each(row, at)
				}
			}
		}
	}
}

// Replacing is body, with a shortcut for replacing one constant by another in the first argument. Its other arguments are not NULL.
func Replacing(body define.Body, search, replacement string) define.Body {
	if search == "" || len(replacement) > mostGrowth*len(search) {
		return body
	}
	r := &replacer{search: search, replacement: replacement}
	return define.Shortcut(body, func(args []*column.Vector, s *column.Scratch) *column.Vector { return r.replaceAll(args[0], s) })
}

// With no more than mostGrowth, only a huge batch could pass the limit on a result.
const mostGrowth = 16

type replacer struct {
	search, replacement string
	text                []byte
}

func (r *replacer) replaceAll(v *column.Vector, s *column.Scratch) *column.Vector {
	if v.Offsets == nil || v.Offsets[v.Len]-v.Offsets[0] > define.MaxValueBytes/mostGrowth {
		return nil
	}
	replaced := s.Vector(v)
	replaced.Offsets = column.Alloc[uint32](s, v.Len+1)
	text, search, replacement := r.text[:0], r.search, r.replacement
	// Until the end, each offset is how much the row before it has grown.
	clear(replaced.Offsets)
	copied := int(v.Offsets[0])
	occurrences(v, search, func(row, at int) {
		text, copied = append(append(text, v.Data[copied:at]...), replacement...), at+len(search)
		replaced.Offsets[row+1] += uint32(len(replacement) - len(search))
	})
	rest, shift := v.Data[copied:v.Offsets[v.Len]], -v.Offsets[0]
	replaced.Data = append(append(column.Alloc[byte](s, len(text)+len(rest))[:0], text...), rest...)
	for row, growth := range replaced.Offsets {
		shift += growth
		replaced.Offsets[row] = v.Offsets[row] + shift
	}
	r.text = text
	return replaced
}

func replaceFunction(call *expr.Call, _ *eval.Env) (define.Body, error) {
	search, _ := define.Literal[string](call.Args[1])
	if replacement, ok := define.Literal[string](call.Args[2]); ok {
		return Replacing(define.Append3(replace), search, replacement), nil
	}
	return define.Append3(replace), nil
}

func contains(call *expr.Call, _ *eval.Env) (define.Body, error) {
	if part, ok := define.Literal[string](call.Args[1]); ok {
		return Screened(part, nil), nil
	}
	return define.Map2(strings.Contains), nil
}
