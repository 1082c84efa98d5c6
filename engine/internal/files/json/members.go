package json

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// maxNames bounds the memory spent on objects whose names are data.
const maxNames = 20_000

// scalars is a set of plain values: keywords, strings without escapes and numbers without an exponent.
type scalars struct {
	null, strings, booleans bool
	// digits is the most that an integer may have, and whole and places the most before and after a point.
	digits, whole, places int
}

var anyScalar = scalars{true, true, true, math.MaxInt, math.MaxInt, math.MaxInt}

// member is a name that objects at one place have, with what is kept about its values.
type member[T any] struct {
	// follower came after this member last time, and gap was the text between their values.
	follower *member[T]
	gap      gap
	// dull values are passed over.
	dull  scalars
	value T
}

// members finds the members of objects. Objects mostly repeat the same names in
// the same order, and then one comparison takes the place of parsing and looking up a name.
type members[T any] struct {
	head   member[T]
	byName map[string]*member[T]
	// admit gives the value for a new name.
	admit func(name string) T
}

// gap is the text between two values.
type gap struct {
	// words has the start of text, in the bytes that masks picks.
	words, masks [3]uint64
	text         []byte
}

const gapBytes = len(gap{}.words) * 8

func (g *gap) set(text string) {
	var start [gapBytes]byte
	copy(start[:], text)
	for i := range g.words {
		g.words[i], g.masks[i] = binary.LittleEndian.Uint64(start[8*i:]), 1<<(8*max(0, len(text)-8*i))-1
	}
	g.text = append(g.text[:0], text...)
}

func (g *gap) starts(words *[3]uint64) bool {
	return (words[0]^g.words[0])&g.masks[0]|(words[1]^g.words[1])&g.masks[1]|(words[2]^g.words[2])&g.masks[2] == 0
}

// margin is the text that must follow a gap for it, and a number after it, to be read a word at a time.
const margin = 64

// next moves to the value of the member after previous, which is head at an object's start. It is nil at the end.
// If the value is known to be a plain string or number, end is where it ends, and otherwise zero.
// Reading JSON is mostly this loop, so it makes no call for a usual value.
func (m *members[T]) next(s *scanner, previous *member[T]) (found *member[T], end int) {
	text, at := s.text, s.at
	for ; previous.follower != nil; at = end {
		value := at + len(previous.gap.text)
		if value+margin > len(text) || !previous.gap.starts(wordsAt(text, at)) || value-at > gapBytes && text[at:value] != string(previous.gap.text) {
			break
		}
		previous, end = previous.follower, 0
		dull := &previous.dull
		switch word := wordAt(text, value); {
		case byte(word) == '"':
			for end = value + 1; specials(wordAt(text, end), '"') == 0 && end+16 <= len(text); {
				end += 8
			}
			if end += bits.TrailingZeros64(specials(wordAt(text, end), '"')) / 8; end == len(text) || text[end] != '"' {
				end = 0
			} else if end++; dull.strings {
				continue
			}
		case byte(word)-'0' <= 9 || byte(word) == '-':
			var within bool
			if whole := leadingDigits(word); endsMember(byte(word>>(8*whole&63))) && (whole == 1 || byte(word) != '0') {
				end, within = value+whole, whole <= dull.digits
			} else {
				end, within = plainNumberEnd(text, value, dull)
			}
			if within {
				continue
			}
		case dull.null && text[value:value+4] == "null", dull.booleans && text[value:value+4] == "true":
			end = value + 4
			continue
		case dull.booleans && text[value:value+5] == "false":
			end = value + 5
			continue
		}
		s.at = value
		return previous, end
	}
	s.at = at
	return m.search(s, previous), 0
}

func endsMember(b byte) bool { return b == ',' || b == '}' }

// leadingDigits counts the digits that a word starts with.
func leadingDigits(word uint64) int {
	word ^= ones * '0'
	return bits.TrailingZeros64((word|(word+ones*(0x80-10)))&tops) / 8
}

// plainNumberEnd returns the position after a number that ends a member, or zero unless it is plain, and whether it is in a set.
func plainNumberEnd(text string, at int, set *scalars) (end int, within bool) {
	if text[at] == '-' {
		at++
	}
	whole := leadingDigits(wordAt(text, at))
	if whole == 8 {
		whole += leadingDigits(wordAt(text, at+8))
	}
	end, within = at+whole, whole <= set.digits
	sound := whole == 1 || whole > 1 && text[at] != '0'
	if text[end] == '.' {
		places := leadingDigits(wordAt(text, end+1))
		for read := 8; places == read && read < 24; read += 8 {
			places += leadingDigits(wordAt(text, end+1+read))
		}
		end, within, sound = end+1+places, whole <= set.whole && places <= set.places, sound && places > 0
	}
	if !sound || !endsMember(text[end]) {
		return 0, false
	}
	return end, within
}

// search parses the next name, and remembers it as what follows previous.
func (m *members[T]) search(s *scanner, previous *member[T]) *member[T] {
	start := s.at
	if !s.more(previous == &m.head, '}') {
		return nil
	}
	name := s.key()
	if s.peek(); s.expected != "" {
		return nil
	}
	found := m.byName[name]
	if found == nil {
		if name = strings.Clone(name); m.byName == nil || len(m.byName) > 2*maxNames {
			m.byName = map[string]*member[T]{}
		}
		found = &member[T]{value: m.admit(name)}
		m.byName[name] = found
	}
	previous.follower = found
	previous.gap.set(s.text[start:s.at])
	return found
}
