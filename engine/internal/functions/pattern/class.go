package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// runeSet is a set of characters: ranges, in order and apart.
type runeSet []runeRange

type runeRange struct{ low, high rune }

// setOf reads pairs of characters as ranges.
func setOf(pairs string) runeSet {
	var set runeSet
	for bounds := range slices.Chunk([]rune(pairs), 2) {
		set = append(set, runeRange{bounds[0], bounds[1]})
	}
	return union(set)
}

func union(sets ...runeSet) runeSet {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	var merged runeSet
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s runeSet) complement() runeSet {
	var rest runeSet
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			rest = append(rest, runeRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, runeRange{next, unicode.MaxRune})
	}
	return rest
}

func (s runeSet) intersect(other runeSet) runeSet {
	return union(s.complement(), other.complement()).complement()
}

func (s runeSet) has(r rune) bool {
	at, _ := slices.BinarySearchFunc(s, r, func(item runeRange, r rune) int { return cmp.Compare(item.high, r) })
	return at < len(s) && s[at].low <= r
}

// folded adds the other cases of the characters up to limit.
func (s runeSet) folded(limit rune) runeSet {
	var others runeSet
	for _, span := range s {
		for r := span.low; r <= min(span.high, limit); r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if other <= limit {
					others = append(others, runeRange{other, other})
				}
			}
		}
	}
	return union(s, others)
}

// String writes the set in the syntax that both of our engines read.
func (s runeSet) String() string {
	if len(s) == 0 {
		return `[^\x{0}-\x{10ffff}]`
	}
	if len(s) == 1 && s[0].low == s[0].high {
		return fmt.Sprintf(`\x{%x}`, s[0].low)
	}
	text := []byte{'['}
	for _, r := range s {
		text = fmt.Appendf(text, `\x{%x}-\x{%x}`, r.low, r.high)
	}
	return string(text) + "]"
}

func tableSet(tables ...*unicode.RangeTable) runeSet {
	var set runeSet
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(set)
}

const lineEnds = "\n\n\r\r\u0085\u0085\u2028\u2029"

// asciiClass gives the ranges of \d and its kind, and of the POSIX names.
func asciiClass(name string) (pairs string, ok bool) {
	pairs, ok = map[string]string{
		"d": "09", "w": "09AZ__az", "s": "\t\r  ", "v": "\n\r\u0085\u0085\u2028\u2029",
		"h":     "\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000",
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "AZaz", "Digit": "09", "Alnum": "09AZaz",
		"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1f\x7f\x7f",
		"XDigit": "09AFaf", "Space": "\t\r  ",
	}[name]
	return pairs, ok
}

// property gives the characters of \p{name}.
func property(name string) (runeSet, bool) {
	if pairs, ok := asciiClass(name); ok && len(name) > 1 {
		return setOf(pairs), true
	}
	bare := name
	for _, prefix := range []string{"Is", "gc=", "general_category=", "sc=", "script="} {
		bare = strings.TrimPrefix(bare, prefix)
	}
	if table := unicode.Categories[bare]; table != nil {
		return tableSet(table), true
	}
	if bare == name {
		return nil, false
	}
	for script, table := range unicode.Scripts {
		if strings.EqualFold(script, bare) {
			return tableSet(table), true
		}
	}
	tables, ok := map[string][]*unicode.RangeTable{
		"alphabetic": {unicode.L, unicode.Nl, unicode.Other_Alphabetic}, "letter": {unicode.L}, "digit": {unicode.Nd},
		"lowercase": {unicode.Ll, unicode.Other_Lowercase}, "uppercase": {unicode.Lu, unicode.Other_Uppercase},
		"punctuation": {unicode.P}, "control": {unicode.Cc}, "white_space": {unicode.White_Space},
		"whitespace": {unicode.White_Space}, "ideographic": {unicode.Ideographic},
	}[strings.ToLower(bare)]
	return tableSet(tables...), ok
}

// class reads a character class after its opening bracket.
func (t *translator) class() runeSet {
	t.descend()
	defer t.ascend()
	negated := t.accept("^")
	set := t.classUnion(true)
	for t.accept("&&") {
		if !strings.HasPrefix(t.rest, "]") {
			set = set.intersect(t.classUnion(false))
		}
	}
	if !t.accept("]") {
		t.fail("a character class is not closed")
	}
	if negated {
		return set.complement()
	}
	return set
}

func (t *translator) classUnion(opening bool) runeSet {
	var sets []runeSet
	for t.skipComments(); t.rest != "" && !strings.HasPrefix(t.rest, "&&") && (opening || t.rest[0] != ']'); t.skipComments() {
		opening = false
		if t.accept("[") {
			sets = append(sets, t.class())
		} else {
			sets = append(sets, t.cased(t.classRange()))
		}
	}
	return union(sets...)
}

func (t *translator) classRange() runeSet {
	low, single := t.character()
	if !single || len(t.rest) < 2 || t.rest[0] != '-' || t.rest[1] == ']' || t.rest[1] == '[' {
		return low
	}
	t.accept("-")
	high, single := t.character()
	if !single || high[0].low < low[0].low {
		t.fail("a character range is illegal")
		return nil
	}
	return runeSet{{low[0].low, high[0].low}}
}
