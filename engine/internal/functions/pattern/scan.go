package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gospark/engine/internal/functions/text"
)

// scanners gives nil for a pattern that needs an engine.
func scanners(tree *syntax.Regexp) (func(string) (start, end int), text.Finder) {
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		literal := string(tree.Rune)
		return func(s string) (int, int) { at := strings.Index(s, literal); return at, at + len(literal) }, text.Literal(literal)
	}
	run := tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0
	if run {
		tree = tree.Sub[0]
	}
	var set runeSet
	switch {
	case tree.Op == syntax.OpCharClass:
		for bounds := range slices.Chunk(tree.Rune, 2) {
			set = append(set, runeRange{bounds[0], bounds[1]})
		}
	case tree.Op == syntax.OpLiteral && len(tree.Rune) == 1 && tree.Flags&syntax.FoldCase == 0:
		set = runeSet{{tree.Rune[0], tree.Rune[0]}}
	default:
		return nil, nil
	}
	return classScanner(set, run), classFinder(set, run)
}

// classFinder gives nil unless a byte is enough to tell whether its character is in a match.
func classFinder(set runeSet, run bool) text.Finder {
	var ranges []text.ByteRange
	for _, r := range set {
		if r.high >= utf8.RuneSelf {
			if !run || r.low > utf8.RuneSelf || r.high < unicode.MaxRune {
				return nil
			}
			ranges = append(ranges, text.ByteRange{Low: math.MinInt8, High: -1})
		}
		if r.low < utf8.RuneSelf {
			ranges = append(ranges, text.ByteRange{Low: int8(r.low), High: int8(min(r.high, math.MaxInt8))})
		}
	}
	return text.Class(ranges, run)
}

func classScanner(set runeSet, run bool) func(string) (start, end int) {
	// Each byte is known to be out of the set, known to be in it, or part of a longer character.
	const out, in, longer = 0, 1, 2
	var kinds [256]uint8
	for c := range kinds {
		if c >= utf8.RuneSelf {
			kinds[c] = longer
		} else if set.has(rune(c)) {
			kinds[c] = in
		}
	}
	skip := func(s string, at int, kind uint8) int {
		for {
			for at < len(s) && kinds[s[at]] == kind {
				at++
			}
			if at == len(s) || kinds[s[at]] != longer {
				return at
			}
			r, size := utf8.DecodeRuneInString(s[at:])
			if set.has(r) != (kind == in) {
				return at
			}
			at += size
		}
	}
	return func(s string) (start, end int) {
		if start = skip(s, 0, out); start == len(s) {
			return -1, -1
		}
		if run {
			return start, skip(s, start, in)
		}
		_, size := utf8.DecodeRuneInString(s[start:])
		return start, start + size
	}
}
