package text

import (
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/types"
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

// containing returns the rows that contain part, or nil unless v's strings lie together.
func containing(v *column.Vector, part string, s *column.Scratch) column.Bitmap {
	if v.Offsets == nil || part == "" {
		return nil
	}
	h, ok := newHaystack(v, s)
	if !ok {
		return nil
	}
	found := s.Bitmap(v.Len, false)
	for row, span := range h.byRow(h.occurrences(part, s), len(part), s) {
		found[row>>6] |= uint64(uint32(-span.Len)>>31) << (uint(row) & 63)
	}
	return found
}

// finding is body, with a shortcut that use makes of the matches in the first argument. The other arguments are constants that are not NULL.
func finding(body define.Body, find Finder, use func(v *column.Vector, h haystack, found matches, s *column.Scratch) *column.Vector) define.Body {
	if find == nil {
		return body
	}
	return define.Shortcut(body, func(args []*column.Vector, s *column.Scratch) *column.Vector {
		if h, ok := newHaystack(args[0], s); ok {
			return use(args[0], h, find(h, s), s)
		}
		return nil
	})
}

// Replacing is finding for a function that replaces every match.
func Replacing(body define.Body, find Finder, replacement string) define.Body {
	return finding(body, find, func(v *column.Vector, h haystack, found matches, s *column.Scratch) *column.Vector {
		parts, offsets := s.Strings(2*len(found.starts) + 1)[:0], column.Alloc[uint32](s, v.Len+1)
		copied, growth := int32(0), 0
		for row, span := range found.rows {
			offsets[row] = h.bounds[row] + uint32(growth)
			for i := span.Start; i < span.Start+span.Len; i++ {
				start, end := found.starts[i], found.ends[i]
				parts, copied, growth = append(parts, h.text[copied:start], replacement), end, growth+len(replacement)-int(end-start)
			}
		}
		size := len(h.text) + growth
		if offsets[v.Len] = uint32(size); size > define.MaxValueBytes {
			return nil
		}
		text := column.Alloc[byte](s, size)
		simd.Join(text, append(parts, h.text[copied:]))
		return s.Vector(&column.Vector{Type: str, Len: v.Len, Valid: v.Valid, Offsets: offsets, Data: text})
	})
}

// Splitting is finding for a function that gives an array of type t with all the parts between the matches.
func Splitting(body define.Body, find Finder, t types.DataType) define.Body {
	return finding(body, find, func(v *column.Vector, h haystack, found matches, s *column.Scratch) *column.Vector {
		parts, spans := s.Strings(column.ElementCount(len(found.starts) + v.Len))[:0], column.Alloc[column.Span](s, v.Len)
		for row, span := range found.rows {
			if spans[row] = (column.Span{Start: int32(len(parts))}); v.IsNull(row) {
				continue
			}
			from := int32(h.bounds[row])
			for i := span.Start; i < span.Start+span.Len; i++ {
				parts, from = append(parts, h.text[from:found.starts[i]]), found.ends[i]
			}
			parts, spans[row].Len = append(parts, h.text[from:h.bounds[row+1]]), span.Len+1
		}
		elements := append(s.Vectors(1)[:0], column.OfStrings(str, parts, nil, s))
		return s.Vector(&column.Vector{Type: t, Len: v.Len, Valid: v.Valid, Spans: spans, Children: elements})
	})
}

func splitPartFunction(call *expr.Call, _ *eval.Env) (define.Body, error) {
	delimiter, _ := define.Literal[string](call.Args[1])
	index, _ := define.Literal[int64](call.Args[2])
	if index == 0 {
		return define.Try3(splitPart), nil
	}
	return finding(define.Try3(splitPart), Literal(delimiter), func(v *column.Vector, h haystack, found matches, s *column.Scratch) *column.Vector {
		parts := s.Strings(v.Len)
		for row, span := range found.rows {
			from, to, before := int32(h.bounds[row]), int32(h.bounds[row+1]), index-1
			if index < 0 {
				before = index + int64(span.Len) + 1
			}
			if before < 0 || before > int64(span.Len) {
				parts[row] = ""
				continue
			}
			if before > 0 {
				from = found.ends[int64(span.Start)+before-1]
			}
			if before < int64(span.Len) {
				to = found.starts[int64(span.Start)+before]
			}
			parts[row] = h.text[from:to]
		}
		return column.OfStrings(str, parts, v.Valid, s)
	}), nil
}

func replaceFunction(call *expr.Call, _ *eval.Env) (define.Body, error) {
	search, _ := define.Literal[string](call.Args[1])
	if replacement, ok := define.Literal[string](call.Args[2]); ok {
		return Replacing(define.Append3(replace), Literal(search), replacement), nil
	}
	return define.Append3(replace), nil
}

func contains(call *expr.Call, _ *eval.Env) (define.Body, error) {
	if part, ok := define.Literal[string](call.Args[1]); ok {
		return Screened(part, nil), nil
	}
	return define.Map2(strings.Contains), nil
}
